"""The checker of formulas must reject every doctored claim."""

from dataclasses import replace

import pytest
from flint import fmpq, fmpq_poly, fmpz_poly

from derive.errors import ProofError
from derive.games.check import parametric as checker
from derive.games.check.parametric import ClaimedStretch, End, RerollPiece
from derive.games.language import DRAW, STOP
from derive.games.parametric import ask, horizon, solver, walk
from derive.games.parametric.layout import lay_out
from tests.parametric import COIN_PIG, PIG, PRIZE, REROLL, ROLLS, WAITING, game

CASES = [
    (ROLLS, "discount", 0, 1),
    (REROLL.format(6), "cost", 0, 3),
    (PRIZE, "x", 0, 2),
    (COIN_PIG, "x", "1/5", 1),
]


class Proof:
    """A claim that the checker accepts, and the means to offer it others."""

    def __init__(self, keys, name, low, high):
        self.question = question = ask(game(keys), name, low, high)
        layout = lay_out(question, horizon.find(question))
        self.claim = solver.claim_of(layout, walk.runs(question, layout))
        self.pieces = self.claim.pieces
        self.offer()

    def offer(self, program=None, **changes):
        asked = self.question
        ends = asked.low.ends[0], asked.high.ends[0]
        checker.confirm(program or asked.program, asked.name, *ends, self.claim._replace(**changes))

    def is_rejected(self, reason=None, **changes):
        with pytest.raises(ProofError, match=reason):
            self.offer(**changes)

    def with_piece(self, place, **changes):
        pieces = list(self.pieces)
        pieces[place] = pieces[place]._replace(**changes)
        return pieces

    def moving(self, old, new):
        def move(stretch):
            low, high = (new if end == old else end for end in stretch[:2])
            return stretch._replace(low=low, high=high)

        return [piece._replace(stretches=[*map(move, piece.stretches)]) for piece in self.pieces]


def end(number):
    return End(fmpz_poly([-number.p, number.q]), number, number)


@pytest.fixture(params=CASES, ids=["rolls", "reroll", "prize", "pig"])
def proof(request):
    return Proof(*request.param)


def test_a_moved_breakpoint(proof):
    for piece in proof.pieces[:-1]:
        old = piece.stretches[-1].high
        for number in old.low - fmpq(1, 10**30), old.high + fmpq(1, 10**30):
            proof.is_rejected("beats|changes within|attain", pieces=proof.moving(old, end(number)))


def test_a_missing_or_repeated_piece(proof):
    pieces = proof.pieces
    for place in range(len(pieces)):
        proof.is_rejected("gap", pieces=pieces[:place] + pieces[place + 1 :])
        proof.is_rejected("overlap", pieces=pieces[: place + 1] + pieces[place:])
    proof.is_rejected("empty", pieces=[])


def test_a_piece_stretched_over_the_next(proof):
    first, second, *rest = proof.pieces
    last = first.stretches[-1]
    longer = second.stretches[-1]._replace(low=last.high, values=last.values)
    proof.is_rejected(pieces=[first._replace(stretches=[*first.stretches, longer]), *rest])


def test_a_missing_point(proof):
    others = proof.pieces[-1].stretches[:-1]
    proof.is_rejected("gap", pieces=proof.with_piece(-1, stretches=others))
    proof.is_rejected("gap", pieces=proof.with_piece(0, stretches=proof.pieces[0].stretches[1:]))


def test_a_doctored_formula_or_value(proof):
    for place, piece in enumerate(proof.pieces):
        numerator, denominator = piece.value
        doctored = numerator + denominator / 10**30, denominator
        proof.is_rejected("not the value", pieces=proof.with_piece(place, value=doctored))
        for shift in 1, -1:
            stretches = [
                stretch._replace(values=[(t + shift * b, b) for t, b in stretch.values])
                for stretch in piece.stretches
            ]
            shifted = {
                "value": (numerator + shift * denominator, denominator),
                "stretches": stretches,
            }
            proof.is_rejected("beats|attain", pieces=proof.with_piece(place, **shifted))


def test_a_doctored_play(proof):
    play = proof.pieces[1].play
    for position, action in play.items():
        other = play | {position: STOP if action == DRAW else DRAW}
        without = {key: value for key, value in play.items() if key != position}
        for doctored in other, without:
            proof.is_rejected("attain", pieces=proof.with_piece(1, play=doctored))


def test_a_missing_position(proof):
    proof.is_rejected("no value", positions=proof.claim.positions[1:])


def test_a_fault_strictly_inside_a_piece():
    """Drawing pays only within 10^-30 of 1/3, which no sample point would show."""
    keys = 'draw = [0, 2]; score = "latest"; max_draws = 2; cost = "1 + (x - 1/3)**2 - {}"'
    Proof(keys.format(0), "x", 0, 1).is_rejected(
        "beats", program=game(keys.format("1e-60")).program
    )


def test_play_that_never_ends():
    """At x = 0, values of 1 satisfy every equation, but the 1 never comes."""
    proof = Proof(WAITING, "x", 0, 1)
    point, rest = proof.pieces
    start = point.stretches[0]._replace(values=rest.stretches[0].values)
    proof.is_rejected("never end", pieces=[rest._replace(stretches=[start, *rest.stretches])])


@pytest.mark.parametrize("high", [2, "0.999"])
def test_a_horizon_that_does_not_hold(high):
    """It is 14 from a cost of 1 up. Below that, the values that it gives are still consistent."""
    proof, lower = Proof(PIG, "cost", 1, 2), ask(game(PIG), "cost", "0.99", high)
    assert proof.claim.horizon == 14
    proof.is_rejected("no value", horizon=None)
    layout = lay_out(lower, 14)
    claim = solver.claim_of(layout, walk.runs(lower, replace(layout, horizon=None)))
    with pytest.raises(ProofError, match="not proved best above"):
        checker.confirm(lower.program, "cost", lower.low.ends[0], lower.high.ends[0], claim)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (ROLLS + '; discount = "x*(x + 1) - 1/4"', "out of bounds"),
        (ROLLS + '; payoff = "score + 0/(3*x - 1)"', "changes within"),
        (ROLLS + '; payoff = "score + 0*(x // 1)"', "to an unknown"),
        (ROLLS + '; bust = "draw < x"', "which states exist"),
    ],
)
def test_rules_that_break_its_conditions(keys, reason):
    proof = Proof(ROLLS, "x", 0, 1)
    proof.is_rejected(reason, program=game(keys).program)


@pytest.mark.parametrize(
    "bad",
    [
        End(fmpz_poly([-1, 0, 2]), fmpq(1, 10), fmpq(1, 5)),  # no root
        End(fmpz_poly([1, -5, 5]), fmpq(1, 10), fmpq(9, 10)),  # two
        End(fmpz_poly([-1, 0, 4]), fmpq(2, 5), fmpq(3, 5)),  # not irreducible
        End(fmpz_poly([-1, 2]), fmpq(1, 3), fmpq(1, 3)),
        end(fmpq(2)),
    ],
)
def test_a_breakpoint_that_is_not_a_number_in_its_place(bad):
    proof = Proof(ROLLS, "x", 0, 1)
    start, whole, stop = proof.pieces[0].stretches
    halves = ClaimedStretch(whole.low, bad, True, whole.values), whole._replace(low=bad)
    stretches = [start, *halves, stop]
    proof.is_rejected("only root|backwards", pieces=proof.with_piece(0, stretches=stretches))


def test_the_d20_puzzle():
    low, middle, high, tiny = fmpq(3, 4), fmpq(21, 20), fmpq(7, 5), fmpq(1, 10**30)
    first = RerollPiece(low, middle, 14, fmpq_poly([fmpq(35, 2), fmpq(-7, 3)]))
    second = RerollPiece(middle, high, 13, fmpq_poly([17, fmpq(-13, 7)]))
    checker.confirm_reroll(20, low, high, [first, second])
    for reason, pieces in [
        ("gap", [first]),
        ("gap", [second]),
        ("beats", [first._replace(high=high)]),
        ("beats", [first._replace(high=middle + tiny), second._replace(low=middle + tiny)]),
        ("beats", [first._replace(high=middle - tiny), second._replace(low=middle - tiny)]),
        ("attain", [first._replace(value=first.value + tiny), second]),
        ("attain", [first._replace(threshold=13), second]),
    ]:
        with pytest.raises(ProofError, match=reason):
            checker.confirm_reroll(20, low, high, pieces)
