"""Symmetric equilibria with continuous draws."""

from fractions import Fraction

import mpmath
import pytest

from derive import InputError, LimitError, games
from derive.games import Position
from derive.games.language import from_text
from tests.hidden_games import BLACKJACK, HIGHER, NO_MEMORY, hidden

LATEST = 'score = "latest"; max_draws = 2'


@pytest.mark.parametrize(
    ("game", "known"),
    [
        ((HIGHER, 2), {"stop_at": "0.6180339887498948482045868"}),
        (
            (HIGHER.replace("2", "3"), 2),
            {"stop_at.draw.1": "0.7428072688088396129377643"}
            | {"stop_at.draw.2": "0.6571739278513525610555462"},
        ),
        (
            (f"{BLACKJACK}; max_draws = 3", 3),
            {"stop_at": "0.6898417847499786308123280", "win": "0.3193616035922613162144152"}
            | {"turn_bust_chance": "0.3473685349837876836941765"},
        ),
        (
            (NO_MEMORY, 3),
            {"stop_at": "2.3690552757979540487187201", "win": "0.2831185828579485568938627"}
            | {"turn_bust_chance": "0.5320888862379560704047853"},
        ),
    ],
)
def test_known_answers(game, known):
    found = games.solved_game(hidden(*game), 25)
    values = {q.name: q.find() for q in found.quantities()} | dict(found.thresholds)
    assert {name: str(values[name]) for name in known} == known


def is_near(number, find):
    with mpmath.workdps(50):
        return abs(number - find()) < 1e-30


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize("all_bust", ["nobody", "shared"])
def test_hidden_blackjack_by_quadrature(players, all_bust):
    def gap(t):
        busts = 1 - mpmath.exp(t) * (1 - t)
        drawing = mpmath.quad(lambda s: (1 - mpmath.exp(t) * (1 - s)) ** (players - 1), [t, 1])
        shared = t * busts ** (players - 1) / players if all_bust == "shared" else 0
        return busts ** (players - 1) - drawing - shared

    found = games.solved_game(hidden(BLACKJACK, players, all_bust), 30)
    assert is_near(found.thresholds["stop_at"], lambda: mpmath.findroot(gap, 0.75))
    assert found.unique == "play"
    assert found.equation.sides


@pytest.mark.parametrize(
    ("law", "draw_of"),
    [
        ("uniform(2, 6)", lambda rank: 2 + 4 * rank),
        ("exponential(3)", lambda rank: -mpmath.log(1 - rank) / 3),
        ("normal(5, 2)", lambda rank: 5 + mpmath.sqrt(8) * mpmath.erfinv(2 * rank - 1)),
        (
            "lognormal(1, 3)",
            lambda rank: mpmath.exp(1 + mpmath.sqrt(18) * mpmath.erfinv(2 * rank - 1)),
        ),
    ],
)
def test_only_the_rank_of_a_latest_draw_matters(law, draw_of):
    best = games.certify(hidden(f'draw = "{law}"; {LATEST}', 2), 30)
    threshold = best.table()[-1]["low"]
    assert is_near(threshold, lambda: draw_of((mpmath.sqrt(5) - 1) / 2))
    below, above = (
        Position(threshold.lower + step, draws=1) for step in (-Fraction(1, 99), Fraction(1, 99))
    )
    assert (best.action(below), best.play(above)) == ("draw", {"stop": 1})
    assert is_near(best.action_values(below)["draw"], lambda: (3 - mpmath.sqrt(5)) / 2)


@pytest.mark.parametrize(
    ("keys", "all_bust", "threshold"),
    [
        ('bust = "draw < 0.1"', "nobody", lambda: 1 - mpmath.sqrt(2) / 10),
        ('bust = "draw < 0.1"', "shared", lambda: mpmath.mpf(9) / 10),
        ('must_stop = "draw < 0.1"', "nobody", lambda: mpmath.mpf(9) / 10),
    ],
)
def test_a_game_with_no_memory_has_a_threshold_but_no_unique_play(keys, all_bust, threshold):
    found = games.solved_game(
        hidden(f'draw = "uniform(0, 1)"; score = "latest"; {keys}', 2, all_bust), 30
    )
    assert is_near(found.thresholds["stop_at"], threshold)
    assert found.unique != "play"
    assert found.best_actions(Position(0.5)) == ("stop", "draw")
    assert found.play(Position(0.5)) == {"draw": 1}


def test_a_draw_that_is_sure_to_bust_is_as_good_as_none():
    rules = f"{BLACKJACK}; max_draws = 3", BLACKJACK.replace("> 1", "> 1 or draws > 3")
    assert len({str(games.certify(hidden(keys, 3), 15).value) for keys in rules}) == 1


def test_a_risky_first_draw_is_always_kept():
    best = games.certify(hidden('draw = "uniform(0, 1)"; score = "latest"; bust = "draw < 0.7"', 2))
    assert [row["action"] for row in best.table()] == ["stop"]
    assert abs(best.turn_bust_chance - Fraction(7, 10)) < 1e-30


@pytest.mark.parametrize(
    ("keys", "error", "cause"),
    [
        (
            'draw = "uniform(0, 1)"; score = "sum"; bust = "draw < 0.25"; must_stop = "score > 3"',
            LimitError,
            "no equilibrium of thresholds was found, which does not show that there is none",
        ),
        ('draw = "uniform(0, 1)"; score = "latest"', LimitError, "no reason to stop"),
        (f"{BLACKJACK}; start = 0.2", InputError, "start"),
        (f'{BLACKJACK}; payoff = "-score"', InputError, "compare their scores"),
        (f'draw = "normal(0, 1)"; {LATEST}; bust = "draw < 0"', InputError, "use uniform"),
    ],
)
def test_refusals(keys, error, cause):
    with pytest.raises(error, match=cause):
        games.certify(hidden(keys, 2))


def test_seats_do_not_ignore_a_payoff_either():
    text = f'{BLACKJACK}; players = 2; payoff = "-score"'.replace("; ", "\n")
    with pytest.raises(InputError, match="compare their scores"):
        games.certify(from_text(text, "game.toml"))
