"""Asking a continuous solution about positions, and what is refused."""

import math
import pickle
import subprocess
import sys
from fractions import Fraction

import pytest

from derive import InputError, LimitError, games
from derive.games import Position
from numeric.games import value_iteration
from tests.continuous_games import EXPONENTIAL, NORMAL, UNIFORM, game, holds, scored


def test_the_worth_of_each_action_follows_the_rules():
    rules = game(bust="score > 1")
    best = games.certify(rules)
    worths = best.action_values(Position("0.5"))
    assert worths["stop"].lower == Fraction(1, 2)
    assert holds(worths["draw"], Fraction(3, 8))
    assert [best.action(Position(score)) for score in (0.414, 0.415, 1)] == ["draw", "stop", "stop"]
    assert str(best.action_values(rules.start)["draw"]) == str(best.value)
    assert pickle.loads(pickle.dumps(best.value)) == best.value
    assert repr(best).startswith('Solution("game", value=Certified(0.626779')


def test_ties_forced_stops_and_the_start():
    rules = game(UNIFORM, "latest", max_draws=3, start=0.8)
    best = games.certify(rules)
    assert (best.action(rules.start), best.value.lower) == ("stop", Fraction(4, 5))
    assert best.expected_draws.upper == 0
    assert best.best_actions(Position(0.5, draws=2)) == ("stop", "draw")
    assert best.best_actions(Position(0.1, draws=3)) == ("stop",)
    assert [(row["draws"], row["low"], row["action"]) for row in best.table()] == [
        (1, 0, "draw"),
        (1, Fraction(5, 8), "stop"),
        (2, 0, "draw"),
        (2, Fraction(1, 2), "stop"),
    ]


def test_an_income_can_make_the_best_play_endless():
    best = games.certify(game(UNIFORM, "latest", discount=0.5, cost=-1))
    assert (best.value.lower, best.expected_draws, best.bust_chance.upper) == (2, math.inf, 0)


def test_a_score_far_past_the_horizon_has_its_worths():
    worths = games.certify(game(discount=0.5), 10).action_values(Position(1000))
    assert holds(worths["draw"], Fraction(2001, 4))


def test_a_later_seat_behind_and_ahead():
    best = games.certify(game(bust="score > 1", max_draws=2, players=2))
    behind, ahead = (Position(score, draws=1, seat=2, best=0.6) for score in (0.25, 1))
    assert (best.action(behind), best.action(ahead)) == ("draw", "stop")
    assert holds(best.action_values(behind)["draw"], Fraction(2, 5))
    assert holds(best.action_values(behind)["stop"], 0)
    assert holds(best.action_values(ahead)["stop"], 1)
    assert holds(best.action_values(Position(0.5, draws=1))["stop"], Fraction(1, 4))


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (0.5, "games.Position"),
        (Position(0.5), "needs draws"),
        (Position(1.5, draws=2), "bust or out of reach"),
        (Position(-1, draws=1), "bust or out of reach"),
        (Position(0.5, draws=3), "bust or out of reach"),
        (Position(0.5, draws=1, seat=3), "no such seat"),
        (Position(0.5, draws=1, seat=2, best=0.5), "level"),
    ],
)
def test_impossible_states_are_refused(state, words):
    with pytest.raises(InputError, match=words):
        games.certify(game(bust="score > 1", max_draws=2, players=2)).action(state)


TO_1 = {"bust": "score > 1"}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"draw": NORMAL, **TO_1}, "negative draws"),
        ({"draw": "uniform(-1, 1)", **TO_1}, "negative draws"),
        ({}, "no ceiling"),
        ({"draw": EXPONENTIAL, "max_draws": 3}, "no ceiling"),
        ({"bust": "draw < 0.1", "players": 2}, "no ceiling"),
        ({"draw": EXPONENTIAL, "must_stop": "score > 1", "players": 2}, "bust at every high"),
        ({"score": "latest", "players": 2, "max_draws": 2}, 'need score = "sum"'),
        ({"score": "max", "max_draws": 2}, '"sum" or "latest"'),
        ({"score": "latest"}, "no best rule"),
        ({"score": "latest", "draw": NORMAL, "payoff": "max(score, 0)"}, "no best rule"),
        ({"start": 0.8, "players": 2, **TO_1}, "might stand"),
        ({"target": 5, **TO_1}, "a race needs"),
        ({"bust": "score == 1"}, "== on a continuous"),
        ({"bust": "draw in (1, 2)"}, "in on a continuous"),
        ({"bust": "draw in seen"}, "seen"),
        ({"payoff": "score % 1", **TO_1}, "% on a continuous"),
        ({"payoff": "score // 1", **TO_1}, "// on a continuous"),
        ({"payoff": "isqrt(score)", **TO_1}, "isqrt on a continuous"),
        ({"payoff": "1 / score", **TO_1}, "division by a continuous"),
        ({"payoff": "score / (draws - 1)", "max_draws": 2}, "division by zero"),
        ({"payoff": "2 ** score", **TO_1}, "whole power"),
        ({"payoff": "(score**5)**5", **TO_1}, "as a power"),
        ({"payoff": "score * max(score**2, 2)", **TO_1}, "corner"),
        ({"payoff": "score - draws", **TO_1}, "only be compared"),
        ({"payoff": "draw", **TO_1}, "only bust use draw"),
        ({"bust": "score**2 > 2"}, "irrational"),
        ({"bust": "score > 1 and draw > 0.5"}, 'only by "or"'),
    ],
)
def test_what_the_method_cannot_do_is_refused_by_name(keys, words):
    with pytest.raises(InputError, match=words):
        games.certify(game(**keys))


@pytest.mark.parametrize(
    ("keys", "digits", "words"),
    [
        ({"bust": "score > 1000"}, 30, "steps of work"),
        ({"draw": "uniform(0.137, 1)", "bust": "score > 60"}, 30, "steps of work"),
        (TO_1, 1500, "steps of work"),
        ({"score": "latest", "cost": 0.1}, 2001, "digits"),
        ({"score": "latest", "max_draws": 10**9}, 30, "draws"),
    ],
)
def test_limits_refuse_before_any_work(keys, digits, words):
    with pytest.raises(LimitError, match=words):
        games.certify(game(**keys), digits)


def test_limits_can_be_lifted():
    value = games.certify(game(UNIFORM, "latest", cost="1/8"), 2001, no_limits=True).value
    assert str(value) == "0.625".ljust(2003, "0")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"score": "latest", "cost": 0.1, "rule": "score > 2"}, "never stops"),
        ({"discount": 0.5, "rule": "score < 1"}, "every high score"),
    ],
)
def test_a_rule_that_may_not_end_is_not_scored(keys, words):
    with pytest.raises(InputError, match=words):
        scored(digits=5, **keys)


@pytest.mark.parametrize("finite", [games.solve, value_iteration])
def test_the_finite_solvers_name_certify(finite):
    with pytest.raises(InputError, match=r"games\.certify"):
        finite(game(rule="score > 0.5", **TO_1))


def test_what_is_not_worked_out_is_refused_by_name():
    ruled = game(rule="score > 0.5", **TO_1)
    with pytest.raises(InputError, match=r"reports\.build"):
        games.score(ruled)
    best = games.certify(ruled, 5)
    assert isinstance(best, games.Solution)
    for member in "states", "close_calls", "distribution":
        with pytest.raises(InputError, match=f"{member}: continuous draws"):
            getattr(best, member)()


@pytest.mark.slow
def test_solving_imports_nothing_slow():
    script = (
        "import sys; from reports.command import cli;"
        "cli.run(['solve', 'pig']); assert 'derive.games.continuous' not in sys.modules;"
        "cli.run(['solve', 'house-selling', '--json']);"
        "assert not {'sympy', 'scipy', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
