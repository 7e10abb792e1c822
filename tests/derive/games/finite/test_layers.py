"""Games that keep no outcomes, in limbs. A small game that is treated so must come out the same."""

import math
import pickle
from contextlib import contextmanager
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import assume, event, given, settings
from hypothesis import strategies as st

from derive import InputError, LimitError, games, progress
from derive.errors import ProofError
from derive.games import Position
from derive.games.finite import (
    aims,
    engine,
    from_program,
    induction,
    layers,
    moves,
    packing,
    results,
    search,
)
from derive.games.finite.arithmetic import Limbs
from derive.games.language import from_text
from derive.games.stage import Values
from tests.limits import lower_limit
from tests.random_games import GAME_FILES, PYTHON_GAMES, WIDE_FILES, in_python

FILES = GAME_FILES | {f"wide {name}": files for name, files in WIDE_FILES.items()}
GRID = """
payoff = "a * b % 7"
state = {a = 0, b = 0}
actions.stop = {end = true}
actions.left = {draw = "d4", when = "a < 9", next = {a = "a + draw"}, reward = -0.25}
actions.up = {draw = "d3", when = "b < 9", next = {b = "b + draw - 1"}, reward = "-1 / (b + 3)"}
"""


def load(text):
    return from_text(text, "game.toml")


def deck(red, black=None):
    return load(f'deck = {{1 = {red}, -1 = {black or red}}}\nscore = "sum"')


@contextmanager
def as_if_large(outcomes=9, *, has_long_keys=False):
    """``outcomes`` is the size of every stage and chunk."""
    with pytest.MonkeyPatch.context() as patch:
        for module, name in [
            (from_program, "_STORED_UP_TO"),
            (from_program, "_WIDE_FROM"),
            (induction, "_WIDE_FROM"),
            (results, "_SMALL_UP_TO"),
        ]:
            patch.setattr(module, name, 0)
        for module, name in [
            (aims, "OUTCOMES"),
            (from_program, "_STATES"),
            (layers, "_OUTCOMES"),
            (moves, "_OUTCOMES"),
            (search, "_STATES"),
            (search, "_MOST_REPEATS"),
        ]:
            patch.setattr(module, name, outcomes)
        if has_long_keys:
            patch.setattr(packing, "LARGEST", 4)
        yield patch


def everything(solution, states):
    decisions = [
        (solution.action_values(s), solution.best_actions(s), solution.action(s)) for s in states
    ]
    counts = solution.expected_draws, solution.bust_chance, solution.distribution()
    return solution.seat_values, set(solution.states), decisions, counts


def assert_encloses(number, truth):
    assert number == truth if truth == math.inf else number.lower <= truth <= number.upper


def assert_the_same_when_large(game, data):
    try:
        small = games.solve(game)
    except InputError:
        assume(False)
    assume(len(small.states) < 400)
    states = small.states[:: 1 + len(small.states) // 6]
    expected = everything(small, states)
    with as_if_large(
        data.draw(st.sampled_from([9, 60, 999])), has_long_keys=data.draw(st.booleans())
    ):
        large = games.solve(game)
        event(type(large._solved._choices).__name__)
        assert everything(large, states) == expected
        assert large._solved.strategy == small._solved.strategy
        if game.players > 1:
            return
        proved = games.certify(game, data.draw(st.sampled_from([9, 30, 70])))
        for name in "value", "expected_draws", "bust_chance":
            assert_encloses(getattr(proved, name), getattr(small, name))
        for state in states:
            assert set(small.best_actions(state)) <= set(proved.best_actions(state))
            for name, worth in proved.action_values(state).items():
                assert_encloses(worth, small.action_values(state)[name])


@pytest.mark.parametrize("family", FILES)
@settings(max_examples=settings.default.max_examples // 12)
@given(data=st.data())
def test_random_files(family, data):
    assert_the_same_when_large(load(data.draw(FILES[family]).text), data)


@settings(max_examples=settings.default.max_examples // 2)
@given(data=st.data())
def test_random_python_games(data):
    assert_the_same_when_large(in_python(data.draw(st.one_of(*PYTHON_GAMES.values()))), data)


@settings(max_examples=4)
@given(data=st.data())
def test_a_game_in_waves_with_draws_that_may_change_nothing(data):
    with as_if_large():
        assert isinstance(games.solve(load(GRID))._solved._choices, layers.Layers)
    assert_the_same_when_large(load(GRID), data)


@cache
def by_recursion(red, black):
    """What is still to be won, and the draws that it takes."""
    if not red:
        return Fraction(0), Fraction(0)
    if not black:
        return Fraction(red), Fraction(red)
    chance = Fraction(red, red + black)
    (won, first), (lost, second) = by_recursion(red - 1, black), by_recursion(red, black - 1)
    worth = chance * (1 + won) + (1 - chance) * (lost - 1)
    return (worth, 1 + chance * first + (1 - chance) * second) if worth > 0 else (Fraction(0),) * 2


@pytest.mark.slow
def test_a_deck_that_is_large_by_default(monkeypatch):
    for cards in range(200):
        value, draws = by_recursion(cards + 1, cards + 1)
    used = []
    monkeypatch.setattr(
        Limbs, "numbers", lambda *given, real=Limbs.numbers: used.append(1) or real(*given)
    )
    proved = games.certify(deck(200))
    assert used
    assert isinstance(proved._solved._choices, layers.Layers)
    assert_encloses(proved.value, value)
    assert_encloses(proved.expected_draws, draws)
    exact = pickle.loads(pickle.dumps(games.solve(deck(200))))
    assert (exact.value, exact.expected_draws) == (value, draws)
    later = Position(10, None, 30, (190, 180))
    assert exact.action_values(later)["stop"] == 10
    assert max(exact.action_values(later).values()) == 10 + by_recursion(180, 190)[0]


def test_values_are_dropped_and_found_again():
    expected = games.solve(deck(12)).table()
    with as_if_large() as patch:
        patch.setattr(results, "_MOST_HELD_BITS", 0)
        proved = games.certify(deck(12))
        kept = proved._solved._results
        for row in expected[::17]:
            assert sum(map(kept.finest.holds, range(kept.game.size))) < 12
            worths = proved.action_values(row["state"])
            assert_encloses(worths[row["action"]], row["value"])


@pytest.mark.parametrize(
    "payoff", ["score * 10**9", "score * 10**30", "score / 10**30", "3**score"]
)
def test_amounts_of_any_size(payoff):
    game = load(f'deck = {{1 = 25, -1 = 25}}\nscore = "sum"\npayoff = "{payoff}"')
    truth = games.solve(game).value
    with as_if_large(200):
        assert games.solve(game).value == truth
        assert_encloses(games.certify(game, 40).value, truth)


@pytest.mark.parametrize("weight", [2**20, 2**30, 2**45, 2**62, 10**40])
def test_weights_of_any_size(weight):
    game = load(f'draw = {{1 = {weight}, -1 = "{weight} + draws"}}\nscore = "sum"\nmax_draws = 9')
    truth = games.solve(games.Game(game.start, game.actions)).value
    with as_if_large(30):
        assert games.solve(game).value == truth
        assert_encloses(games.certify(game).value, truth)


def test_a_state_that_the_search_missed_is_a_failed_proof():
    with as_if_large() as patch:
        patch.setattr(search, "distinct", lambda keys, real=search.distinct: real(keys)[:3])
        with pytest.raises(ProofError, match="did not find"):
            games.solve(deck(5))


def test_a_value_that_is_dropped_too_soon_is_a_failed_proof():
    with as_if_large() as patch:
        honest = engine.Proof.__init__

        def forgetful(proof, *given):
            honest(proof, *given)
            proof.values.release = lambda reach, wanted: type(proof.values).release(
                proof.values, 0, wanted
            )

        patch.setattr(engine.Proof, "__init__", forgetful)
        with pytest.raises(ProofError, match="not been proved"):
            games.solve(deck(5))


@pytest.mark.parametrize(
    "text",
    [
        'deck = {1 = 8000, -1 = 8000}\nscore = "sum"',
        f'deck = {[*range(1, 14)] * 4}\nscore = "latest"',
        f'deck = {[*range(1, 41)] * 4}\nscore = "sum"\nmax_draws = 9',
        'draw = "d6"\nscore = "sum"\nmax_draws = 5000\npayoff = "score % 7"',
    ],
)
def test_a_count_that_can_be_made_beforehand_refuses_at_once(monkeypatch, text):
    monkeypatch.setattr(search.Search, "_move_on", pytest.fail)
    with pytest.raises(LimitError, match="50,000,000 states"):
        games.certify(load(text))


@pytest.mark.parametrize(
    "text",
    [
        'deck = {1 = 9, -1 = 6}\nscore = "sum"',
        'deck = [1, 1, 2, 2, 3, 4, 5]\nscore = "latest"\nmax_draws = 3',
        'draw = [0, 1]\nscore = "sum"\nmax_draws = 30\npayoff = "score % 7"',
    ],
)
def test_that_count_is_never_too_high(monkeypatch, text):
    size = len(games.solve(load(text)).states)
    lower_limit(monkeypatch, "FILE_STATES", size)
    assert len(games.solve(load(text)).states) == size


def test_only_a_file_without_cycles_may_pass_the_limit_on_stored_states(monkeypatch):
    lower_limit(monkeypatch, "STATES", 50)
    monkeypatch.setattr(from_program, "_STORED_UP_TO", 0)
    best = games.solve(load(GRID))
    with pytest.raises(LimitError, match=r"50 states\. Look the states up"):
        best.table()
    with pytest.raises(LimitError, match="50 states, which holds where states can repeat"):
        games.solve(load(GRID + 'actions.back = {when = "a > 8", next = {a = 0}, reward = -9}'))


def test_the_command_certifies_where_fractions_would_cost_far_more(monkeypatch, report, tmp_path):
    (tmp_path / "deck.toml").write_text('deck = {1 = 60, -1 = 60}\nscore = "sum"')
    assert "(exact" in report("solve", "deck.toml").out
    monkeypatch.setattr(aims, "OUTCOMES", 500)
    monkeypatch.setattr(engine, "_MOST_LONG_OUTCOMES", 1000)
    said = report("solve", "deck.toml").out
    assert "(exact" not in said
    assert "The exact fractions would cost far more." in said
    assert games.solve(deck(60)).value == by_recursion(60, 60)[0]


def test_long_work_tells_its_layers():
    told = []
    token = progress.LISTENER.set(lambda *news: told.append(news))
    with as_if_large():
        games.certify(deck(5))
    progress.LISTENER.reset(token)
    assert ("Finding the states", 10, 10) in told
    assert told[-1] == ("Finding the values", 11, 11)


def test_a_fault_in_the_store_that_solver_and_checker_share_is_caught():
    game = from_text('deck = {1 = 9, -1 = 9}\nscore = "sum"', "g.toml")
    read = Values.read

    def doubled(store, nodes, columns):
        known = read(store, nodes, columns)
        return known._replace(digits=known.digits * 2)

    with as_if_large(20) as patch:
        patch.setattr(Values, "read", doubled)
        with pytest.raises(ProofError, match="not the one that was proved"):
            games.solve(game)


def test_keys_from_before_a_repacking_forecast_nothing():
    steps = "-2 if score == 0 else -5 if score == -2 else 10**10 if score == -5 else -3"
    keys = f'draw = [1, 2]\nstart = 0\nscore = "{steps}"\nbust = "draw == 1"\n'
    game = from_text(f'{keys}must_stop = "score == -3"\nmax_draws = 100_000_000', "g.toml")
    assert games.solve(game).value == Fraction(10**10, 8)


@pytest.mark.parametrize("score", [math.inf, -math.inf, math.nan])
def test_a_score_that_is_no_number_is_no_state(score):
    best = games.solve(from_text('draw = "d3"\nscore = "sum"\nmax_draws = 3', "g.toml"))
    with pytest.raises(InputError):
        best.action_values(best.states[1]._replace(score=score))
