import pickle
from fractions import Fraction
from typing import NamedTuple

import pytest

import numeric
from derive import InputError, LimitError, games
from derive.games import Game, Position, end, go, solved_game, uniform
from derive.games.language import from_text
from tests import oracles
from tests.limits import lower_limit

EXAMPLES = oracles.ROOT / "reports" / "examples"
PIG = games.load(EXAMPLES / "pig.toml")
D20 = games.load(EXAMPLES / "d20-puzzle.toml")


def thresholds(game):
    game = from_text(game, "game.toml") if isinstance(game, str) else game
    return solved_game(game, 10).thresholds


def test_the_table_of_a_file():
    rows = games.solve(games.load(EXAMPLES / "three-rolls.toml")).table()
    assert len(rows) == 12
    assert rows[3] == {
        "state": Position(4, None, 1),
        "score": 4,
        "draws": 1,
        "action": "draw",
        "best_actions": ("draw",),
        "value": Fraction(17, 4),
    }


def test_the_table_uses_the_states_own_names():
    class Purse(NamedTuple):
        coins: int
        tosses: int

    def actions(purse):
        toss = uniform([go(Purse(purse.coins + 2, 1)), end()])
        return {"keep": end(purse.coins)} | ({} if purse.tosses else {"toss": toss})

    (row,) = games.solve(Game(Purse(2, 0), actions)).table()
    assert (row["coins"], row["tosses"], row["best_actions"]) == (2, 0, ("keep", "toss"))


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        (PIG, {"stop_at": 20}),
        (D20, {"stop_at": 15}),
        (games.load(EXAMPLES / "three-rolls.toml"), {"stop_at.draw.1": 5, "stop_at.draw.2": 4}),
        (
            games.load(EXAMPLES / "wheel.toml"),
            {"stop_at.seat.1": 70, "stop_at.seat.2": 55, "stop_at.seat.3": 5},
        ),
        (games.load(EXAMPLES / "avoid-the-squares.toml"), {}),
        ('draw = [0.5, 1.5, 2.5]\nscore = "latest"\ncost = 0.5', {"stop_at": Fraction(3, 2)}),
        ('draw = "d6"\nscore = "sum"\nmax_draws = 3', {}),
        ('draw = "d6"\nscore = "latest"\nmax_draws = 1', {}),
        (
            Game(1, lambda n: {"take": end(n % 5), "on": go(n + 1) if n < 4 else end()}),
            {"stop_at": 4},
        ),
    ],
)
def test_thresholds(game, expected):
    assert thresholds(game) == expected


class TestRulesInPython:
    @pytest.mark.parametrize(
        ("game", "stops", "condition"),
        [
            (PIG, lambda p: p.draws >= 5, "draws >= 5"),
            (PIG, lambda p: p.draw == 6 or p.score > 30, "draw == 6 or score > 30"),
            (D20, lambda p: p.draw > 12, "draw > 12"),
            (D20, lambda p: p.score + p.draws > 17, "score + draws > 17"),
            (D20, lambda p: p[0] > 14 and bool(str(p)), "score > 14"),
        ],
    )
    def test_they_read_what_a_condition_reads(self, game, stops, condition):
        def rule(position):
            return "stop" if stops(position) else "draw"

        found = games.score(game, rule)
        assert found == games.score(game, condition)
        (played,) = numeric.games.simulate(game, rule, trials=20_000)
        assert abs(played.mean - found.value) < 5 * played.standard_error

    def test_a_solution_or_a_dict_of_its_states_is_a_rule(self):
        best = games.solve(D20)
        for rule in best.action, {state: best.action(state) for state in best.states}.get:
            assert games.score(D20, rule).loss == 0


class TestLookUps:
    def test_fields_that_the_game_forgets_make_no_difference(self):
        assert games.solve(PIG).action(Position(19, draw=4, draws=6)) == "draw"

    @pytest.mark.parametrize(
        "state",
        [Position(1), Position(2.5), Position(10**30), Position("a"), Position(5, seat=2), 5, [5]],
    )
    def test_unknown_states(self, state):
        with pytest.raises(InputError, match="not among the states"):
            games.solve(PIG).action(state)

    def test_any_seats_may_lead_at_a_large_table(self, monkeypatch):
        text = 'draw = "d6"\nscore = "sum"\nbust = "score > 6"\nplayers = 20'
        best = games.solve(from_text(text, "game.toml"))
        level = Position(5, seat=20, best=5, leaders=(3, 11, 19))
        assert best.action_values(level) == {"stop": Fraction(1, 4), "draw": Fraction(1, 6)}
        for leaders in (3, 3), (20,), (11, 3), ():
            with pytest.raises(InputError, match="not among"):
                best.action(level._replace(leaders=leaders))
        lower_limit(monkeypatch, "STATES", 10_000)
        with pytest.raises(LimitError, match="one by one"):
            best.table()


@pytest.mark.parametrize("solve", [games.solve, games.certify])
def test_a_solution_passes_between_processes(solve):
    best = pickle.loads(pickle.dumps(solve(PIG)))
    assert (best.value, best.action(Position(19))) == (solve(PIG).value, "draw")
