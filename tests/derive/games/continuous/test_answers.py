"""Certified answers against formulas, the blackjack solver, more digits and a grid."""

from contextlib import suppress
from fractions import Fraction

import mpmath
import pytest
from flint import fmpq
from hypothesis import given, settings

from benchmarks import continuous as bench
from derive import blackjack, games
from derive.algebra import piecewise
from derive.errors import ProofError
from derive.exact import to_fraction
from derive.games.continuous import results
from derive.games.continuous.kernels import Sum
from derive.games.continuous.verdicts import Verdicts
from derive.games.language import DRAW, STOP
from numeric.continuous_grid import Grid
from tests.continuous_games import (
    ALONE,
    EXPONENTIAL,
    NORMAL,
    TABLES,
    UNIFORM,
    analysis,
    game,
    holds,
    scored,
)


def exactly(formula):
    with mpmath.workdps(250):
        return Fraction(mpmath.nstr(formula(mpmath), 250, min_fixed=-200))


def numbers(found):
    best = games.Solution(found)
    named = {f"win.{seat}": value for seat, value in enumerate(best.seat_values)}
    return named | {"draws": best.expected_draws, "busts": best.bust_chance}


def ends(end):
    return (end, end) if isinstance(end, Fraction) else (end.lower, end.upper)


@pytest.mark.slow
@pytest.mark.parametrize("name", bench.KNOWN)
def test_known_values(name):
    keys, known = bench.KNOWN[name]
    assert bench.rounds_to(known, bench.seats(keys)[0])


def test_the_grid_in_the_benchmark_has_just_six_digits():
    ours = bench.seats(bench.WHEEL)
    assert bench.agree_to_six_digits(ours, bench.wheel_on_a_grid(3, bench.WHEEL_CELLS))
    assert not bench.agree_to_six_digits(ours, bench.wheel_on_a_grid(3, bench.WHEEL_CELLS // 2))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "name", "formula"),
    [
        ({"score": "latest", "discount": 0.9}, "stop_at", lambda m: (10 - m.sqrt(19)) / 9),
        (
            {"draw": EXPONENTIAL, "score": "latest", "cost": "1e-9"},
            "stop_at",
            lambda m: m.ln(10**9),
        ),
        (
            {"draw": NORMAL, "score": "latest", "max_draws": 3},
            "stop_at.draw.1",
            lambda m: m.npdf(0),
        ),
        (
            {"draw": "lognormal(-1, 0.5)", "score": "latest", "max_draws": 2},
            "stop_at",
            lambda m: m.exp(m.mpf(-7) / 8),
        ),
        ({"bust": "score > 1", "max_draws": 3}, "stop_at", lambda m: m.sqrt(2) - 1),
        ({"draw": EXPONENTIAL, "bust": "score > 3"}, "stop_at", lambda m: 3 - m.ln(4)),
        ({"draw": EXPONENTIAL, "bust": "score > 3"}, "busts", lambda m: m.mpf(1) / 4),
        ({"draw": EXPONENTIAL, "discount": 0.5}, "win.0", lambda m: 2 / m.sqrt(m.e)),
        ({"must_stop": "score > 1"}, "draws", lambda m: +m.e),
        ({"bust": "score > 1"}, "draws", lambda m: m.exp(m.sqrt(2) - 1)),
        ({"bust": "score > 1", "start": 0.25}, "draws", lambda m: m.exp(m.sqrt(2) - 1.25)),
        ({"draw": EXPONENTIAL, "bust": "score > 3", "players": 2}, "busts", lambda m: m.exp(-4)),
        ({"draw": EXPONENTIAL, "bust": "score > 3", "players": 2}, "draws", lambda m: 7 - 4 / m.e),
    ],
)
def test_formulas_lie_in_the_balls(keys, name, formula):
    found = analysis(**keys)
    number = (numbers(found) | found.thresholds)[name]
    assert holds(number, exactly(formula))
    assert number.upper - number.lower < Fraction(1, 10**33)


@pytest.mark.slow
@pytest.mark.parametrize("players", range(2, 7))
def test_the_blackjack_file_equals_the_blackjack_solver(players):
    found = analysis(bust="score > 1", players=players)
    chances = blackjack.win_probabilities(players=players)
    assert list(map(str, games.Solution(found).seat_values)) == list(map(str, chances))
    for seat in range(1, players):
        threshold = blackjack.threshold(players=players - seat + 1)
        assert str(found.thresholds[f"stop_at.seat.{seat}"]) == str(threshold)


@settings(max_examples=15)
@given(ALONE | TABLES)
def test_random_games_are_narrow_and_agree_with_more_digits_and_with_a_grid(keys):
    rough, fine = analysis(digits=5, **keys), analysis(digits=24, **keys)
    for name, number in numbers(rough).items():
        better = numbers(fine)[name]
        assert number.lower <= better.upper
        assert better.lower <= number.upper
        assert better.upper - better.lower < Fraction(1, 10**26)
    assert rough.thresholds.keys() == fine.thresholds.keys()
    grid = Grid(game(**keys).spec, None if fine.top is None else float(fine.top))
    truths = list(map(float, games.Solution(fine).seat_values))
    assert grid.values() == pytest.approx(truths, abs=5e-3)


def holds_when_coarse(keys, fine):
    """With so few bits the errors are real, so a forgotten one would show."""
    coarse = results.attempt_at(game(**keys).spec, 48, fine._results.budget)
    balls = [*coarse.values, coarse.draws, coarse.busts]
    found = [[to_fraction(n) for n in (ball.polys[0][0], ball.error)] for ball in balls]
    return all(
        truth.lower - error <= middle <= truth.upper + error and error < 1e-2
        for (middle, error), truth in zip(found, numbers(fine).values(), strict=True)
    )


@settings(max_examples=30)
@given(ALONE | TABLES)
def test_the_bounds_hold_where_the_rounding_is_coarse(keys):
    assert holds_when_coarse(keys, analysis(digits=15, **keys))


@pytest.mark.parametrize(
    ("owner", "name", "mutant", "keys"),
    [
        (Verdicts, "doubt", fmpq(0), {"bust": "score > 1", "max_draws": 2}),
        (Verdicts, "doubt", fmpq(0), {"bust": "score > 1", "max_draws": 2, "players": 2}),
        (Sum, "most_draws", fmpq(0), {"must_stop": "score > 1"}),
        (
            piecewise,
            "_above",
            lambda bound: fmpq(0),
            {"draw": NORMAL, "score": "latest", "max_draws": 3},
        ),
    ],
)
def test_an_error_that_the_solver_forgets_is_refused_or_made_good(
    owner, name, mutant, keys, monkeypatch
):
    fine = analysis(digits=15, **keys)
    monkeypatch.setattr(owner, name, mutant)
    with suppress(ProofError):
        assert holds_when_coarse(keys, fine)


@pytest.mark.parametrize("factor", [Fraction(7, 3), Fraction(1, 1000), 10**6])
@pytest.mark.parametrize(
    ("draw", "keys"),
    [
        (
            "uniform(k/4, k)",
            {"bust": "score > 2*k or draw > 0.9*k", "cost": "k/50", "start": "k/8"},
        ),
        ("exponential(1/k)", {"bust": "score > 2*k", "max_draws": 4}),
        ("normal(k, 2*k)", {"score": "latest", "cost": "k/10", "discount": 0.9}),
    ],
)
def test_scaling_the_draw_and_the_limits_scales_the_answer(draw, keys, factor):
    one, other = (
        analysis(draw=draw, digits=15, parameters={"k": str(k)}, **keys) for k in (1, factor)
    )
    small, large = (numbers(found) | found.thresholds for found in (one, other))
    assert small.keys() == large.keys()
    assert any(name.startswith("stop_at") for name in small)
    for name in small:
        scale = 1 if name in ("draws", "busts") else factor
        assert ends(small[name])[0] * scale <= ends(large[name])[1]
        assert ends(large[name])[0] <= ends(small[name])[1] * scale


def test_an_answer_on_a_rounding_boundary_is_exact_or_gets_one_more_place():
    assert str(games.certify(game(bust="score > 1", max_draws=3), 2).value) == "0.625"
    for keys in {"cost": "1/8"}, {"max_draws": 2}:
        exact = games.certify(game(UNIFORM, "latest", **keys), 2).value
        assert (str(exact), exact.lower, exact.upper) == ("0.62", Fraction(5, 8), Fraction(5, 8))
    thresholds = analysis(UNIFORM, "latest", max_draws=3).thresholds
    assert thresholds == {"stop_at.draw.1": Fraction(5, 8), "stop_at.draw.2": Fraction(1, 2)}


def test_two_stopping_ranges_are_found():
    found = analysis(bust="score > 2", payoff="2 if 0.5 <= score < 0.7 else score")
    named = found.thresholds
    assert holds(named.pop("stop_from.2"), exactly(lambda m: m.sqrt(5) - 1))
    assert named == {"stop_from.1": Fraction(1, 2), "stop_to.1": Fraction(7, 10), "stop_to.2": 2}


def shape(found):
    return [
        (round(float(span.low), 9), round(float(span.high), 9), span.actions, span.is_proved)
        for span in found.strategy.lines[-1].spans
    ]


@pytest.mark.parametrize(("keys", "is_exact"), [({"max_draws": 4}, True), ({}, False)])
def test_a_tie_over_a_range_is_reported(keys, is_exact):
    found = analysis(bust="score > 3", payoff="min(score, 1)", digits=15, **keys)
    assert shape(found) == [
        (0, 1, (DRAW,), True),
        (1, 2, (STOP, DRAW), is_exact),
        (2, 3, (STOP,), True),
    ]


def test_an_exact_tangency_is_a_tie_at_one_score():
    found = analysis(UNIFORM, "latest", max_draws=2, cost="1/12", payoff="(score - 1/2)**2")
    assert shape(found) == [
        (0, 0.5, (STOP,), True),
        (0.5, 0.5, (STOP, DRAW), True),
        (0.5, 1, (STOP,), True),
    ]


def test_a_tangency_that_rounding_hides_is_too_close_to_call():
    found = analysis(UNIFORM, "latest", cost="1/12", payoff="(score - 1/2)**2")
    assert holds(games.Solution(found).value, Fraction(1, 12))
    assert holds(games.Solution(found).expected_draws, 1)
    irrational = analysis(UNIFORM, "latest", max_draws=2, cost="7/60", payoff="(score**2 - 1/2)**2")
    assert shape(irrational)[1] == (0.707106781, 0.707106781, (STOP, DRAW), False)
    assert irrational.thresholds == {}


def test_a_contact_of_high_order_ends_with_the_value_and_a_close_call():
    payoff, mean = "(score**2 - 1/2)**12", mpmath.quad(lambda s: (s * s - 0.5) ** 12, [0, 1])
    cost = sum(
        Fraction(int(mpmath.binomial(12, k)), (2 * k + 1) * (-2) ** (12 - k)) for k in range(13)
    )
    found = analysis(UNIFORM, "latest", max_draws=2, cost=str(cost), payoff=payoff, digits=60)
    assert float(games.Solution(found).value) == pytest.approx(float(mean))
    assert shape(found)[1] == (0.707106, 0.707107, (STOP, DRAW), False)
    with pytest.raises(ValueError, match="expected draws cannot be proved"):
        _ = games.Solution(found).expected_draws


def test_free_waiting_stops_on_a_highest_payoff():
    found = analysis(EXPONENTIAL, "latest", payoff="min(score, 2)")
    assert (games.Solution(found).value.lower, found.thresholds) == (2, {"stop_at": 2})
    assert holds(games.Solution(found).expected_draws, exactly(lambda m: m.exp(2)))


def test_a_rule_is_scored():
    keys = {"bust": "score > 1", "rule": "score >= 1/2"}
    value, loss = scored(**keys)
    truth = exactly(lambda m: 3 * m.exp(m.mpf(1) / 2) / 8)
    assert holds(value, truth)
    assert holds(loss, exactly(lambda m: (m.sqrt(2) - 1) * m.exp(m.sqrt(2) - 1)) - truth)


def test_the_reservation_wage_for_lognormal_offers():
    keys = {"discount": 0.99, "cost": -25, "payoff": "100 * score"}
    found = analysis("lognormal(2.5, 0.5)", "latest", digits=20, **keys)
    assert str(found.thresholds["stop_at"]) == "36.15684699491980965847"


@pytest.mark.parametrize("keys", [{"cost": 0.5}, {"cost": 0.5, "payoff": "min(score, 3)"}])
def test_a_tie_is_stated_above_the_horizon_only_where_it_lasts(keys):
    best = games.Solution(analysis(**keys))
    *_, row = best.table()
    worths = best.action_values(games.Position(score=10))
    assert (len(row["best_actions"]) == 2) == (str(worths[STOP]) == str(worths[DRAW]))
