"""Every proof has mutants: a doctored answer, horizon or bound that its checker must reject."""

from fractions import Fraction

import numpy as np
import pytest
from flint import fmpz
from hypothesis import given
from hypothesis import strategies as st

from derive import games
from derive.errors import ProofError
from derive.games import Game, check, end, go, horizon, uniform
from derive.games.budget import Budget
from derive.games.finite import from_python, structure
from derive.games.finite.engine import Engine
from derive.games.finite.induction import Induction
from derive.games.finite.model import model_of
from derive.games.language import from_text, position
from derive.games.stage import END, Block, Numbers, Stage

PIG = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"\n'
GAMES = [
    PIG,
    'draw = "d12"\nscore = "latest"\ncost = "2/3"',
    'deck = [1, 1, -1, -1, -1]\nscore = "sum"',
    'draw = [0, 1, 3]\nscore = "sum"\nbust = "score > 7"\npayoff = "score / 7"',
]


SEATS = 'draw = "d3"\nscore = "sum"\nmax_draws = 2\nplayers = 3'
DECK = 'deck = {1 = 100, -1 = 250}\nscore = "sum"\npayoff = "score / 3"'


class Pass:
    """An honest pass, whose claims can be put to a fresh proof with one of them changed."""

    def __init__(self, game, bits=None):
        ready = model_of(
            from_text(game, "g.toml") if isinstance(game, str) else game, no_limits=False
        )
        self.game, self.bits, self.claims = ready.choices, bits, []
        engine = Engine(self.game, bits, ready.budget)
        confirm = engine.proof.confirm
        engine.proof.confirm = lambda *claim: self.claims.append(claim) or confirm(*claim)
        engine.run(None)

    def put(self, place, *changed):
        proof = check.Proof(self.game.size, len(self.game.kinds), self.bits)
        for claim in self.claims[:place]:
            proof.confirm(*claim)
        proof.confirm(self.claims[place][0], *changed)

    def rejects(self, place, *changed, match=None):
        with pytest.raises(ProofError, match=match):
            self.put(place, *changed)


def moved(numbers, node, units, row=-1):
    digits = numbers.digits.copy()
    digits[row, node] += units
    return numbers._replace(digits=digits)


def constant(*columns, scale=1):
    return Numbers(np.array(columns, object), fmpz(scale))


def one_draw(weights, rewards):
    only = np.zeros(1, np.int64)
    weights, rewards = np.array([weights]).T, np.array([rewards]).T
    block = Block(only, only, True, True, np.full_like(weights, END), weights, rewards[None])
    return Stage(0, np.array([0, 1]), only[:0], [block])


class TestValues:
    @pytest.mark.parametrize("text", [*GAMES, SEATS])
    @pytest.mark.parametrize("units", [1, -1])
    def test_any_changed_value_is_rejected(self, text, units):
        honest = Pass(text)
        for place, (stage, values, _) in enumerate(honest.claims):
            honest.put(place, values, values)
            for node in range(stage.size):
                doctored = moved(values, node, units, node % stage.columns)
                honest.rejects(place, doctored, doctored)

    @pytest.mark.parametrize("text", [*GAMES, DECK])
    @pytest.mark.parametrize("units", [1, -1])
    def test_a_rounded_value_that_is_off_by_one_unit_is_rejected(self, text, units):
        honest = Pass(text, 120)
        for place, (stage, lower, upper) in enumerate(honest.claims):
            honest.put(place, lower, upper)
            for node in range(0, stage.size, 1 + stage.size // 40):
                if upper is None:  # one that was rounded by nothing may be a unit lower
                    honest.rejects(place, moved(lower, node, 1 if units > 0 else -2), None)
                elif units > 0:
                    honest.rejects(place, moved(lower, node, 1), upper)
                else:
                    honest.rejects(place, lower, moved(upper, node, -1))

    @pytest.mark.parametrize("units", [1, -1, 2**20, -(2**40), 2**61, -(2**62)])
    def test_any_changed_limb_is_rejected(self, units):
        honest = Pass(DECK, 200)
        (stage, lower, _), *_ = honest.claims
        assert len(lower.digits) == 5
        for limb in range(4):
            for node in range(0, stage.size, 997):
                honest.rejects(0, moved(lower, node, units, limb), None)

    def test_limbs_that_only_agree_after_an_overflow_are_rejected(self):
        toss = uniform([end(1), end(1), end(1), end(1)])
        honest = Pass(Game(0, lambda _: {"toss": toss}))
        wrapped = Numbers(np.array([[1 + 2**62]]), fmpz(1))
        honest.rejects(0, wrapped, wrapped, match="no room")

    def test_an_excess_is_not_clipped_below_the_weights_that_it_is_held_against(self):
        zero = Numbers(np.zeros((3, 1), np.int64), fmpz(2) ** 80, 40)
        with pytest.raises(ProofError, match="no room"):
            check.Proof(1, 1, 80).confirm(one_draw([2**62, 2**60], [0, 1]), zero, None)

    @pytest.mark.parametrize("number", [1.0, np.int64(1 - 2**63)])
    def test_numbers_that_could_round_or_wrap_are_rejected(self, number):
        claim = constant([0])
        claim.digits[0, 0] = number
        with pytest.raises(ProofError):
            check.Proof(1, 1, None).confirm(one_draw([1, 1], [1, 1]), claim, claim)

    def test_values_in_a_cycle_cannot_just_be_rounded(self):
        honest = Pass('draw = "d20"\nscore = "latest"\ncost = 20', 40)
        ((_, lower, _),) = honest.claims
        rounded = Numbers(lower.digits * 2**40 // int(lower.scale), fmpz(2**40))
        honest.rejects(0, rounded, None, match="within a cycle")

    def test_stages_come_in_order_and_in_the_unit_of_the_proof(self):
        honest = Pass(DECK)
        assert len(honest.claims) > 1
        with pytest.raises(ProofError, match="next stage"):
            check.Proof(honest.game.size, len(honest.game.kinds), None).confirm(*honest.claims[1])
        honest = Pass(PIG, 40)
        honest.bits = 41
        honest.rejects(0, honest.claims[0][1], None, match="another unit")

    def test_a_worse_policy_with_its_true_values_is_rejected(self):
        values = constant([7, *range(2, 14, 2)], scale=2)
        Pass('draw = "d6"\nscore = "latest"\ncost = 1').rejects(0, values, values, match="beats")

    def test_a_constant_that_satisfies_the_equations_is_rejected(self):
        values = constant([25] * 21)
        Pass('draw = "d20"\nscore = "latest"').rejects(0, values, values, match="never end")

    @pytest.mark.parametrize("bits", [None, 10])
    def test_so_is_one_that_only_waiting_attains(self, bits):
        honest = Pass(Game(0, lambda _: {"wait": go(0), "end": end(1)}), bits)
        values = constant([5 * 2**10], scale=2**10)
        honest.rejects(0, values, None if bits else values, match="never end")

    def test_a_tie_must_go_to_the_action_listed_first(self):
        game = Game(0, lambda _: {"a": end((1, 0)), "b": end((1, 5))}, players=2, turn=lambda _: 1)
        values = constant([1], [5])
        Pass(game).rejects(0, values, values)

    @pytest.mark.parametrize("solve", [games.solve, games.certify])
    def test_every_solution_passes_through_it(self, monkeypatch, solve):
        monkeypatch.setattr(Induction, "values", lambda self, numbers, known, gains: gains[0])
        with pytest.raises(ProofError):
            solve(Game(0, lambda s: {"poor": end(1), "rich": end(2)}))


class TestHorizon:
    @pytest.mark.parametrize("wrong", [10, 19, Fraction(39, 2), -5])
    def test_one_that_is_too_low_fails_the_solve(self, monkeypatch, wrong):
        monkeypatch.setattr(horizon, "find", lambda program: wrong)
        with pytest.raises(ProofError, match="not proved best above"):
            games.solve(from_text(PIG, "pig.toml"))

    @pytest.mark.parametrize(
        "text",
        [
            PIG + 'payoff = "score + (999 if score > 500 else 0)"',
            PIG + 'payoff = "score + (999 if score == 500 else 0)"',
            PIG + 'payoff = "score * (9 if draws >= 40 else 1)"',
            PIG + 'payoff = "score * draw"',
            PIG + 'payoff = "score * draws"',
            PIG + 'payoff = "score % 1000"',
            PIG + 'payoff = "2**score"',
            PIG + "cost = -50",
            PIG.replace("== 1", "== 1 and score < 400"),
            PIG.replace("== 1", "== 1 and score % 2 == 0"),
            PIG.replace('"d6"', "[-1, 1, 2]"),
            PIG.replace('draw = "d6"', "deck = [1, 2, 3]"),
            PIG.replace("sum", "2 * score + draw") + 'payoff = "-score"\ndiscount = 0.9',
            PIG.replace("sum", "latest"),
        ],
    )
    def test_one_that_the_rules_do_not_support(self, text):
        check.confirm_horizon(from_text(PIG, "pig.toml").program, 100)
        with pytest.raises(ProofError):
            check.confirm_horizon(from_text(text, "game.toml").program, 100)

    @given(
        st.sampled_from(["score", "score**2 - 30 * score", "min(score, 12) / 2", "abs(score - 9)"]),
        st.sampled_from(["draw == 1", "draw < 3 and draws > 1", "draw == 1 or score % 7 == 0"]),
        st.integers(0, 60),
    )
    def test_whatever_it_accepts_is_true(self, payoff, bust, claimed):
        text = f'draw = "d4"\nscore = "sum"\nbust = "{bust}"\npayoff = "{payoff}"\n'
        program = from_text(text, "game.toml").program
        try:
            check.confirm_horizon(program, claimed)
        except ProofError:
            assert claimed < horizon.find(program)
        else:
            cut = from_text(text + 'must_stop = "score > 120"', "game.toml")
            best = games.solve(Game(cut.start, cut.actions))
            above = [state for state in best.states[1:] if state.score > claimed]
            assert {best.action(state) for state in above} == {"stop"}


@pytest.mark.parametrize(
    ("lines", "forgetting"),
    [
        ('payoff = "score + draw"', {"kept": frozenset({"score"})}),
        ('must_stop = "draw == 6"', {"kept": frozenset({"score"})}),
        ('must_stop = "draw in seen"', {"seen_cap": 1}),
        ('must_stop = "draws >= 3"', {"draws_cap": 3}),
        ('payoff = "score - draws"', {"draws_cap": 50}),
        ("max_draws = 3", {"draws_cap": 3}),
        ("max_draws = 3", {"shared": {"draw": frozenset()}}),
        ('must_stop = "draw == 6"\ntarget = 5', {"kept": frozenset({"score"})}),
    ],
)
def test_a_position_that_forgets_too_much_fails_the_solve(monkeypatch, lines, forgetting):
    enough = position.memory
    monkeypatch.setattr(position, "memory", lambda *read: enough(*read)._replace(**forgetting))
    with pytest.raises(ProofError, match="position"):
        games.solve(from_text(PIG + lines, "game.toml"))


def test_only_true_dead_ends_may_be_dropped():
    tree = {
        0: {"a": go(1), "b": go(2), "c": end()},
        1: {"a": go(1)},
        2: {"a": uniform([go(2), end()])},
    }
    graph = from_python.unfold(Game(0, tree.get), Budget("test", no_limits=False))
    rounds, safe = structure.dead_ends(graph)
    check.confirm_dead_ends(graph, rounds, safe)
    for doctored in ([0, 1, 1], [0, 1, 2], [0, 0, 0]):
        with pytest.raises(ProofError):
            check.confirm_dead_ends(graph, np.array(doctored), safe & (graph.kinds != 1))
