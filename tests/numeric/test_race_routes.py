import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import numeric
from derive import LimitError, games
from numeric import races as floats
from numeric.estimate import estimate
from tests.races import PIG, TO_TEN, file, turns


@settings(max_examples=25)
@given(turns(), st.integers(1, 6), st.sampled_from([1, 2]))
def test_floats_and_simulation_find_the_exact_value(turn, target, players):
    race = games.race(turn, target, players=players)
    best = games.solve(race)
    assert floats.value_iteration(race.actions) == pytest.approx(float(best.value), abs=1e-11)
    turns, wins = floats.play(race.actions, best.action, 4000, 1)
    played = estimate(wins if race.players == 2 else turns, 1)
    assert played.mean == pytest.approx(float(best.value), abs=5 * played.standard_error + 0.003)


@settings(max_examples=25)
@given(turns(), st.integers(2, 6), st.sampled_from(["split", "earlier", "later"]), st.data())
def test_so_they_do_if_the_round_is_finished(turn, target, ties, data):
    banks = [data.draw(st.integers(0, target - 1)) for _ in range(2)]
    race = games.race(turn, target, ending="round", ties=ties, banks=banks)
    best = games.solved_game(race, None)
    value, top = float(best.value), best.highest_total
    assert floats.value_iteration(race.actions, None, top) == pytest.approx(value, abs=1e-11)
    played = estimate(floats.play(race.actions, best.action, 4000, 1, top).wins, 1)
    assert played.mean == pytest.approx(value, abs=5 * played.standard_error + 0.003)


@pytest.mark.parametrize(("turn", "players"), [(PIG, 1), (PIG, 2), (TO_TEN, 2)])
def test_a_rule(turn, players):
    def rule(position):
        return "stop" if position.turn.score > position.opponent + 3 else "draw"

    race = file(turn, 16, players=players)
    expected = float(games.score(race, rule).value)
    assert floats.value_iteration(race.actions, rule) == pytest.approx(expected, abs=1e-11)


def test_each_seat_is_played_as_the_rule_says():
    def rule(position):
        return "stop" if position.seat == 2 else "draw"

    assert not floats.play(file(TO_TEN, 20).actions, rule, 100, 0).wins.any()


@pytest.mark.parametrize("players", [1, 2])
def test_the_general_routes_play_a_race_too(players):
    race = file(PIG, 12, players=players)
    best = games.solve(race)
    first, *_ = numeric.games.simulate(race, best.action, trials=20_000)
    assert first.mean == pytest.approx(float(best.value), abs=5 * first.standard_error)
    assert numeric.games.value_iteration(race)[0] == pytest.approx(float(best.value))


def test_limits(monkeypatch):
    with pytest.raises(LimitError, match="over 20,000,000 positions"):
        floats.value_iteration(file(PIG, 500).actions)
    monkeypatch.setattr(floats, "_MOST_PLAYED", 50_000)
    with pytest.raises(LimitError, match="too long to simulate"):
        floats.play(file(TO_TEN, 20).actions, lambda position: "draw", 10, 0)
    monkeypatch.setattr(floats, "_MOST_SWEPT", 200_000)
    with pytest.raises(LimitError, match="too many sweeps"):
        floats.value_iteration(file(PIG, 20).actions)
