"""The checker for continuous draws rejects doctored claims, and faults planted in the solver."""

from dataclasses import replace
from fractions import Fraction

import pytest
from flint import fmpq, fmpq_poly
from hypothesis import given
from hypothesis import strategies as st

from derive import games
from derive.algebra.piecewise import ONE, constant, interval
from derive.algebra.signs import Signed
from derive.errors import LimitError, ProofError
from derive.games.check.continuous import curves
from derive.games.continuous import (
    kernels,
    laws,
    model,
    one_player,
    ranges,
    reader,
    seats,
    verdicts,
)
from derive.games.continuous.induction import Induction
from derive.games.continuous.seats import Seating
from derive.games.continuous.verdicts import Verdict
from tests.continuous_games import EXPONENTIAL, NORMAL, UNIFORM, analysis

SEARCH = {"score": "latest", "cost": 0.1}
OFFERS = {"score": "latest", "max_draws": 3}
TO_1 = {"bust": "score > 1"}
PIG = {"bust": "draw < 1/4"}
WHEEL = {**TO_1, "max_draws": 2, "players": 3}
TABLE = {"draw": EXPONENTIAL, "bust": "score > 1", "players": 2}
ALONE = [
    SEARCH,
    {**SEARCH, "draw": NORMAL, "bust": "draw < -1", "start": 0.25},
    {**OFFERS, "draw": "lognormal(0, 1)", "discount": 0.9},
    TO_1,
    PIG,
    {"draw": EXPONENTIAL, "bust": "score > 1", "max_draws": 3, "cost": 0.01},
]
TINY = fmpq(1, 10**11)  # it would change the last digit that is printed


def solved(keys):
    found = analysis(digits=12, **keys)
    return games.Solution(found).table()


def rejects(keys, match=None):
    with pytest.raises(ProofError, match=match):
        solved(keys)


@pytest.fixture
def doctor(monkeypatch):
    """Change what a function returns. The change also gets its arguments."""

    def plant(owner, name, change):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: change(real(*a, **k), *a))

    return plant


def is_counting(turn):
    return turn.cost == -1


def is_standing(turn):
    return not turn.chooses and turn.stages[0].payoff == ONE


@pytest.mark.parametrize("keys", [*ALONE, WHEEL, TABLE])
def test_honest_claims_pass(keys):
    assert solved(keys)


@pytest.mark.parametrize("keys", ALONE)
@pytest.mark.parametrize("shift", [TINY, -TINY])
class TestOnePlayer:
    def test_a_wrong_value(self, keys, shift, doctor):
        def changed(worth, turn):
            return replace(worth, first=worth.first + constant(shift)) if turn.chooses else worth

        doctor(Induction, "solve", changed)
        rejects(keys, "differs")

    def test_a_wrong_worth_of_drawing(self, keys, shift, doctor):
        def changed(worth, turn):
            return replace(worth, onward=[worth.onward[0] + constant(shift), *worth.onward[1:]])

        doctor(Induction, "solve", changed)
        rejects(keys, "does not satisfy")

    def test_a_wrong_threshold(self, keys, shift, doctor):
        def changed(found, _):
            first, *others = found.stages[0]
            edge = first.high + shift
            stops = Signed(edge, others[-1].high, Verdict.STOP)
            return replace(found, stages=[[first._replace(high=edge), stops], *found.stages[1:]])

        doctor(verdicts, "best", changed)
        rejects(keys, "a range of the play|does not satisfy")

    def test_a_range_that_is_stated_wrongly(self, keys, shift, doctor):
        def changed(lines, *_):
            lines = list(lines)
            first, second = lines[0].spans
            edge = Fraction(float(first.high)) + Fraction(int(shift.p), int(shift.q))
            spans = first._replace(high=edge), second._replace(low=edge)
            return [lines[0]._replace(spans=spans), *lines[1:]]

        doctor(ranges, "lines", changed)
        rejects(keys, "states a range")

    def test_wrong_draws(self, keys, shift, doctor):
        def changed(worth, turn):
            return replace(worth, first=worth.first + constant(shift * is_counting(turn)))

        doctor(Induction, "solve", changed)
        rejects(keys, "differs")


@pytest.mark.parametrize("keys", [keys for keys in ALONE if "bust" in keys])
def test_a_wrong_chance_of_bust(keys, doctor):
    def changed(worth, turn):
        return replace(worth, first=worth.first + constant(TINY * is_standing(turn)))

    doctor(Induction, "solve", changed)
    rejects(keys, "differs")


def test_a_bump_within_a_piece(doctor):
    bump = interval(fmpq(1, 8), fmpq(1, 7)) * constant(TINY)
    doctor(Induction, "solve", lambda worth, _: replace(worth, onward=[worth.onward[0] + bump]))
    rejects(TO_1, "does not satisfy")


def test_a_tie_that_is_none(doctor):
    def changed(found, _):
        stage = [
            each._replace(sign=Verdict.TIE) if each.sign > 0 else each for each in found.stages[0]
        ]
        return replace(found, stages=[stage])

    doctor(verdicts, "best", changed)
    rejects(TO_1)


@pytest.mark.parametrize(
    "keys", [PIG, {**PIG, "max_draws": 9}, {"draw": EXPONENTIAL, "discount": 0.5}]
)
def test_a_horizon_that_is_too_low(keys, doctor):
    doctor(model, "horizon", lambda *_: fmpq(1, 2))
    rejects(keys, "above the horizon")


def test_a_wrong_action_on_the_start(doctor):
    doctor(one_player, "best_of", lambda *_: ("stop",))
    rejects({**TO_1, "start": 0.25}, "on the start")


def test_a_false_tie_on_the_start_withholds_the_draws(doctor):
    doctor(one_player, "best_of", lambda *_: ("stop", "draw"))
    with pytest.raises(LimitError):
        assert games.Solution(analysis(**OFFERS, start=0.25)).expected_draws


def test_a_rule_that_is_taken_to_stop_on_the_start(doctor):
    found = analysis(digits=12, rule="score > 0.5", start=0.125, **TO_1)
    doctor(one_player, "_may_open", lambda *_: False)
    with pytest.raises(ProofError, match="on the start"):
        found.under(found._spec.rule)


@pytest.mark.parametrize(
    "shortened",
    [
        lambda lines: lines[:1],
        lambda lines: [each._replace(spans=each.spans[1:]) for each in lines],
    ],
)
def test_a_strategy_that_leaves_something_out(shortened, doctor):
    doctor(ranges, "lines", lambda lines, *_: shortened(list(lines)))
    rejects(OFFERS, "leaves out")


def test_endless_play_from_scores_that_cannot_occur(doctor):
    doctor(
        model.Model,
        "_reachable",
        lambda clipped, _, stage, draws, *__: clipped if draws > 1 else stage,
    )
    rejects({"score": "latest", "discount": 0.5, "payoff": "score + 1 if draws == 1 else -1"})


@pytest.mark.parametrize(
    ("keys", "last"),
    [
        ({"cost": 0.5}, "stop or draw"),
        ({"draw": "uniform(0.5, 1)", "payoff": "min(score, 1.5)"}, "stop or draw"),
        ({"start": -1, "payoff": "score if score > 1.5 and draws < 2 else -1"}, "stop or draw"),
        ({"draw": EXPONENTIAL, "bust": "score > 0.5 or draws > 2", "cost": -0.5}, "draw"),
        ({"draw": "lognormal(0, 5)", **SEARCH}, "stop"),
        ({"draw": "normal(100, 10)", "score": "latest", "bust": "score < 0"}, "stop"),
        ({"draw": EXPONENTIAL, "score": "latest", "bust": "score > 50"}, "stop"),
        ({"draw": "lognormal(0, 1)", "score": "latest", "payoff": "min(score, 2)"}, None),
        ({"score": "latest", "payoff": "min(score**2, 0.5)"}, None),
        ({"draw": NORMAL, "score": "latest", "payoff": "min(score**2, 2)"}, None),
        ({**TO_1, "max_draws": 2, "players": 12}, "stop"),
    ],
)
def test_ties_rare_stops_free_waiting_and_long_tables_pass(keys, last):
    row = solved(keys)[-1]
    assert last is None or " or ".join(row["best_actions"]) == last


@pytest.mark.parametrize("keys", [WHEEL, TABLE])
class TestSeats:
    def test_a_wrong_chance_or_count(self, keys, doctor):
        doctor(Seating, "_total", lambda total, *_: total + constant(TINY))
        rejects(keys, "differs")

    def test_a_wrong_chance_of_failing(self, keys, doctor):
        doctor(Seating, "_failing", lambda found, *_: (found[0] * constant(1 + TINY), found[1]))
        rejects(keys)

    def test_a_wrong_density(self, keys, doctor):
        doctor(seats, "densities", lambda found, *_: [f * constant(1 + TINY) for f in found])
        rejects(keys)

    def test_a_player_who_is_behind_and_does_not_draw(self, keys, doctor):
        doctor(Seating, "_moving", lambda _, __, play, behind, at, density: density.on(play[at]))
        rejects(keys)


class TestPlantedFaults:
    @pytest.mark.parametrize(
        ("law", "draw"),
        [
            (laws.Uniform, UNIFORM),
            (laws.Exponential, EXPONENTIAL),
            (laws.Normal, NORMAL),
            (laws.Lognormal, "lognormal(0, 1)"),
        ],
    )
    @pytest.mark.parametrize("keys", [SEARCH, OFFERS])
    def test_in_each_law(self, law, draw, keys, doctor):
        doctor(law, "_tail", lambda mean, *_: mean * constant(1 - TINY))
        rejects({**keys, "draw": draw})

    @pytest.mark.parametrize("draw", [UNIFORM, EXPONENTIAL])
    @pytest.mark.parametrize("keys", [TO_1, {**TO_1, "max_draws": 3}, WHEEL])
    @pytest.mark.parametrize("method", ["mean", "mean_at"])
    def test_in_the_kernel_of_a_sum(self, draw, keys, method, doctor):
        doctor(kernels.Sum, method, lambda mean, *_: mean * constant(1 - TINY))
        rejects({**keys, "draw": draw})

    @pytest.mark.parametrize(("kernel", "keys"), [(kernels.Sum, TO_1), (kernels.Latest, SEARCH)])
    def test_in_a_fixed_point(self, kernel, keys, doctor):
        doctor(kernel, "fixed_point", lambda found, *_: found * constant(1 + TINY))
        rejects(keys)

    def test_in_the_cost(self, doctor):
        doctor(Induction, "net", lambda net, *_: net - constant(TINY))
        rejects(SEARCH)

    @pytest.mark.parametrize("keys", [TO_1, PIG, WHEEL, {**SEARCH, "must_stop": "score < 0.2"}])
    def test_in_the_reading_of_a_condition(self, keys, doctor):
        doctor(reader, "read", lambda read, rule, *_: read.shifted(TINY * (rule.text != "score")))
        rejects(keys)

    def test_in_the_reading_of_the_payoff(self, doctor):
        doctor(reader, "read", lambda read, rule, *_: read.shifted(TINY * ("max" in rule.text)))
        rejects({**TO_1, "payoff": "max(score, 0.25)"})

    def test_in_the_value_of_a_rule(self, doctor):
        found = analysis(digits=12, rule="score > 0.5", **TO_1)
        doctor(Induction, "net", lambda net, *_: net + constant(TINY))
        with pytest.raises(ProofError):
            found.under(found._spec.rule)


_FRACTIONS = st.builds(fmpq, st.integers(-40, 40), st.integers(1, 8))


@given(st.lists(_FRACTIONS, min_size=1, max_size=5), _FRACTIONS, _FRACTIONS, st.booleans())
def test_a_polynomial_is_positive_just_where_it_has_no_root(roots, one, other, is_endless):
    low, high = min(one, other), None if is_endless else max(one, other) + 1
    poly = fmpq_poly([1])
    for root in roots:
        poly *= fmpq_poly([-root, 1])
    inside = [root for root in roots if low < root and (high is None or root < high)]
    truth = not inside and poly(low + fmpq(1, 1000)) > 0
    if len(set(inside)) == len(inside):  # a double root is refused too, but only at length
        assert curves.is_positive(poly, low, high) == truth
    if high is not None:
        points = [low + (high - low) * fmpq(step, 16) for step in range(17)]
        assert max(abs(poly(point)) for point in points) <= curves.bound(poly, low, high)
