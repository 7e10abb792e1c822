"""Random games, solved through the public API and by brute force, must agree in every detail.

``--hypothesis-show-statistics`` shows what kinds of game were met.
"""

import math
import re
from fractions import Fraction
from random import Random

import pytest
from hypothesis import assume, event, given, reject, settings
from hypothesis import strategies as st

import numeric
from derive import InputError, LimitError, games
from tests.brute_force import (
    Best,
    NeverEnds,
    Play,
    Unbounded,
    best_of_file,
    settled_draws,
)
from tests.random_games import GAME_FILES, PYTHON_GAMES, in_python

EXAMPLES = settings.default.max_examples


def assert_refused(solve, *arguments):
    with pytest.raises(InputError, match=r"no bound|cannot end|no best rule"):
        solve(*arguments)


def assert_same_decisions(solution, best, state_of):
    """``state_of`` gives the solution's name for each of the oracle's states to be compared."""
    first_can_end = best.ways_out(lambda state: best.best_actions(state)[:1])
    for ours, theirs in state_of.items():
        assert list(solution.action_values(theirs).items()) == list(
            best.action_values(ours).items()
        )
        assert solution.best_actions(theirs) == best.best_actions(ours)
        if ours in first_can_end or best.game.discount != 1:
            assert solution.action(theirs) == best.best_actions(ours)[0]
        else:
            assert solution.action(theirs) in best.best_actions(ours)
    event("cycles", best.has_cycles)
    event("ties", any(len(best.best_actions(state)) > 1 for state in state_of))
    event("a first best action would never end", len(first_can_end) < len(best.states))
    event("states", f"{len(str(len(solution.states)))} digits")


def assert_same_results(solution, best, play):
    assert solution.value == best.seat_values[0] == play.value()
    assert solution.seat_values == best.seat_values
    assert solution.expected_draws == play.expected_draws()
    assert solution.bust_chance == play.bust_chance()
    distribution = play.distribution()
    assert solution.distribution() == distribution
    event("results", "endless" if distribution is None else min(len(distribution), 3))


def assert_same_score(best, choose, *arguments):
    try:
        value = Play(best.game, choose).value()
    except NeverEnds:
        event("rule", "never ends")
        assert_refused(games.score, *arguments)
        return
    loss = value - best.seat_values[0] if best.game.minimize else best.seat_values[0] - value
    event("rule", "loses" if loss else "is best")
    score = games.score(*arguments)
    assert (score.value, score.loss) == (value, loss)


@pytest.mark.parametrize("family", PYTHON_GAMES)
@settings(max_examples=EXAMPLES // 3)
@given(data=st.data())
def test_python_games_agree_with_brute_force(family, data):
    table_game = data.draw(PYTHON_GAMES[family])
    game = in_python(table_game)
    try:
        best = Best(table_game)
    except Unbounded:
        event("unbounded")
        assert_refused(games.solve, game)
        return
    solution = games.solve(game)
    assert len(solution.states) == len(best.states)
    assert set(solution.states) == set(best.states)
    assert_same_decisions(solution, best, {state: state for state in best.states})
    if table_game.discount == 1:
        assert len(best.ways_out(lambda state: [solution.action(state)])) == len(best.states)
    assert_same_results(solution, best, Play(table_game, solution.action))
    if table_game.players == 1:
        rng = Random(data.draw(st.integers()))
        rule = {state: rng.choice(list(table_game.actions(state))) for state in best.states}
        assert_same_score(best, rule.get, game, rule.get)


def positions_of(best, solution):
    """The ``Position`` for each spot: a field that the rules do not use keeps its default."""
    keys = best.game.keys
    read_later = f"{keys.get('payoff')} {keys.get('must_stop')}"
    formulas = f"{read_later} {keys.get('bust')} {keys['score']}"
    is_limited = "deck" in keys or "max_draws" in keys
    keeps_draw = re.search(r"\bdraw\b", read_later)
    keeps_draws = is_limited or "draws" in formulas
    # The solver may stop counting wherever it likes, once more draws change nothing.
    last_count = max(state.draws or 0 for state in solution.states)
    if is_limited or last_count < settled_draws(formulas):
        last_count = math.inf

    def deck(spot):
        if "deck" in keys or "seen" not in formulas:
            return spot.deck
        most = 2 if "seen" in read_later else 1
        return tuple(min(spot.shown.count(face), most) for face in best.game.faces)

    return {
        spot: games.Position(
            spot.score,
            spot.draw if keeps_draw else None,
            min(spot.draws, last_count) if keeps_draws else None,
            deck(spot),
            spot.seat,
            spot.best,
            spot.leaders,
        )
        for spot in best.states
    }


def anonymous(position):
    """Which seats lead is nothing to the player who chooses, so the solver may list just one."""
    return position._replace(leaders=len(position.leaders))


def solved_positions(best, solution):
    """Hold the solution's states against the spots, and return the positions that it covers."""
    keys, positions = best.game.keys, positions_of(best, solution)
    assert len(set(solution.states)) == len(solution.states)
    listed = set(map(anonymous, solution.states))
    for extra in listed - set(map(anonymous, positions.values())):
        # Every spot that draws again may pass through one shared state, with no score.
        assert extra.score is None
        assert keys["score"] not in ("sum", "max")
        assert "score" not in keys["score"]
    covered = {spot: at for spot, at in positions.items() if anonymous(at) in listed}
    left_out = positions.keys() - covered.keys()
    event("cut short by a look-ahead", bool(left_out))
    for spot in left_out:
        assert keys["score"] not in ("latest", "max")
        assert best.game.players == 1
        assert "stop" in best.best_actions(spot)
    return covered


def assert_file_agrees(file, folder):
    path = folder / "game.toml"
    path.write_text(file.text)
    try:
        best = best_of_file(*file)
    except Unbounded:
        event("unbounded")
        assert_refused(lambda: games.solve(games.load(path)))
        return
    game = games.load(path)
    solution = games.solve(game)
    positions = solved_positions(best, solution)
    assert_same_decisions(solution, best, positions)
    play = Play(best.game, lambda spot: solution.action(positions[spot]))
    assert_same_results(solution, best, play)
    if rule := best.game.keys.get("rule"):
        assert_same_score(best, best.game.following_rule(rule), game)


@pytest.mark.parametrize("family", GAME_FILES)
@settings(max_examples=EXAMPLES * 2 // 3)
@given(data=st.data())
def test_game_files_agree_with_brute_force(family, tmp_path, data):
    assert_file_agrees(data.draw(GAME_FILES[family]), tmp_path)


def assert_floats_agree(game, best):
    rewards = [
        abs(reward)
        for state in best.states
        for action in best.game.actions(state).values()
        for outcome in action.outcomes
        for reward in outcome.rewards
    ]
    try:
        found = numeric.games.value_iteration(game)
    except LimitError:
        reject()
    assert found == pytest.approx(best.seat_values, abs=1e-9 * float(max(rewards)))


@settings(max_examples=EXAMPLES * 2)
@given(table_game=st.one_of(*(PYTHON_GAMES[name] for name in ("small", "discounted", "endless"))))
def test_floats_agree_on_python_games(table_game):
    assume(table_game.players == 1)  # rounding may break a tie, and so change the other seats
    assert_floats_agree(in_python(table_game), Best(table_game))


@pytest.mark.parametrize("family", GAME_FILES)
@settings(max_examples=EXAMPLES // 6)
@given(data=st.data())
def test_floats_agree_on_game_files(family, tmp_path, monkeypatch, data):
    monkeypatch.setattr(numeric.tables, "MOST_OUTCOMES", 3000)
    file, path = data.draw(GAME_FILES[family]), tmp_path / "game.toml"
    path.write_text(file.text)
    try:
        best = best_of_file(*file)
    except Unbounded:
        reject()
    assert_floats_agree(games.load(path), best)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "grows", "value"),
    [
        ('draw = "d6"\nscore = "sum"\nbust = "draw == 1"', True, Fraction(492303203, 60466176)),
        ('draw = "d20"\nscore = "latest"\ncost = 1', False, Fraction(91, 6)),
        ('draw = "d6"\nscore = "latest"\nmax_draws = 3', False, Fraction(14, 3)),
        ('deck = {"1" = 2, "-1" = 2}\nscore = "sum"', False, Fraction(2, 3)),
        ('draw = "d6"\nscore = "latest"\ndiscount = 0.9', False, Fraction(55, 12)),
        ('draw = "d6"\nscore = "sum"\nbust = "draw == 1"\nstart = 10', True, Fraction(115, 9)),
        ('draw = "d20"\nscore = "max"\ncost = 1\nmax_draws = 5', False, Fraction(9488339, 640000)),
        ('draw = "4d6kh3"\nscore = "latest"\nmax_draws = 3', False, Fraction(955839761, 68024448)),
    ],
)
def test_brute_force_gives_the_known_answers(text, grows, value):
    assert best_of_file(text, grows).seat_values == (value,)
