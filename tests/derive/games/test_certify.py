"""Certified solutions are held against exact ones, for containment and for width."""

import math
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derive import Certified, InputError, LimitError, games
from derive.games import Game, Position, chance, end, go, uniform
from derive.games.finite import cycles, engine, float_cycles
from derive.games.language import from_text
from tests import oracles
from tests.limits import lower_limit
from tests.random_games import GAME_FILES, PYTHON_GAMES, in_python

ALONE = {
    **{name: kind.map(in_python) for name, kind in PYTHON_GAMES.items()},
    **{
        f"file: {name}": kind.map(lambda file: from_text(file.text, "game.toml"))
        for name, kind in GAME_FILES.items()
    },
}


def assert_encloses(number, truth, digits):
    if truth == math.inf:
        assert number == truth
        return
    assert isinstance(number, Certified)
    assert number.lower <= truth <= number.upper
    assert number.upper - number.lower < Fraction(1, 10**digits)
    assert number.digits == digits + (2 * truth * 10**digits % 2 == 1 and number.lower < truth)
    assert str(number) == oracles.rounded(truth, number.digits)


def assert_agrees(game, digits):
    exact, proved = games.solve(game), games.certify(game, digits)
    assert proved.states == exact.states
    for name in "value", "expected_draws", "bust_chance":
        assert_encloses(getattr(proved, name), getattr(exact, name), digits)
    ties = tuple(state for state in exact.states if len(exact.best_actions(state)) > 1)
    assert (proved.close_calls, exact.close_calls) == (ties, ())
    for state in exact.states[:: 1 + len(exact.states) // 20]:
        assert proved.action(state) == exact.action(state)
        for name, worth in exact.action_values(state).items():
            assert_encloses(proved.action_values(state)[name], worth, digits)


@pytest.mark.parametrize("floats_from", [cycles.FLOATS_FROM, 2])
@settings(max_examples=2 * settings.default.max_examples)
@given(game=st.one_of(*ALONE.values()), digits=st.integers(1, 60))
def test_random_games(floats_from, game, digits):
    assume(game.players == 1)
    try:
        games.solve(game)
    except InputError as error:
        with pytest.raises(InputError, match=error.problem[:12]):
            games.certify(game, digits)
        return
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cycles, "FLOATS_FROM", floats_from)
        patch.setattr(engine, "_LOOP_FROM", max(floats_from, 10**6 * (floats_from == 2)))
        assert_agrees(game, digits)


def wander(size):
    """A walk on a grid, with uneven chances and a small cost, that may stop anywhere."""

    def actions(place):
        x, y = place
        stop = {"stop": end((7 * x + 3 * y) % 23 + Fraction(x * y, size))}
        if not (0 < x < size and 0 < y < size):
            return stop
        steps = {"1/7": (x + 1, y), "2/7": (x - 1, y), "3/11": (x, y + 1), "23/77": (x, y - 1)}
        return stop | {"walk": chance((p, go(to, "-1/100")) for p, to in steps.items())}

    return Game((size // 2, size // 2 + 1), actions)


@pytest.mark.slow
def test_a_large_cycle_needs_no_fractions(monkeypatch):
    truth = games.solve(wander(20)).value
    lower_limit(monkeypatch, "FRACTION_STEPS", 0)
    with pytest.raises(LimitError, match=r"games\.certify"):
        games.solve(wander(20))
    assert_encloses(games.certify(wander(20), 50).value, truth, 50)


@pytest.mark.slow
def test_floats_that_fail_or_lie_prove_nothing(monkeypatch):
    truth, honest = games.solve(wander(20)).value, float_cycles.bounds
    monkeypatch.setattr(float_cycles, "bounds", lambda *given, up: None)
    assert_encloses(games.certify(wander(20), 9).value, truth, 9)
    monkeypatch.setattr(float_cycles, "bounds", lambda *given, up: honest(*given, up=not up))
    with pytest.raises(ArithmeticError):
        games.certify(wander(20), 9)


def test_a_gain_below_the_precision_is_too_close_to_call():
    tiny = Fraction(1, 10**200)
    game = Game(0, lambda _: {"less": end(Fraction(1, 3)), "more": end(Fraction(1, 3) + tiny)})
    assert games.certify(game, 10).close_calls == (0,)
    assert games.certify(game, 210).best_actions(0) == ("more",)


def test_an_exact_half_gets_one_more_place():
    game = Game(0, lambda _: {"toss": uniform([end("1/3"), end("11/30")])})
    assert str(games.certify(game, 1).value) == "0.35"


def test_a_certified_table_and_distribution():
    best = games.certify(games.load(oracles.ROOT / "reports/examples/pig.toml"), 3)
    assert best.close_calls == (Position(20),)
    exact = games.solve(games.load(oracles.ROOT / "reports/examples/pig.toml")).table()
    assert [str(row["value"]) for row in best.table()] == [
        oracles.rounded(row["value"], 3) for row in exact
    ]
    assert str(best.distribution()[0]) == "0.625"
    assert "Certified(8.142" in repr(best)


@pytest.mark.slow
def test_what_cannot_be_certified():
    with pytest.raises(InputError, match="takes one player"):
        games.certify(games.load(oracles.ROOT / "reports/examples/wheel.toml"))
    with pytest.raises(InputError, match="digits"):
        games.certify(wander(3), 0)
    with pytest.raises(LimitError, match="fewer digits"):
        games.certify(wander(60), 5_000_000)
