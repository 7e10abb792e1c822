"""Races whose round is finished, or that start from banks, against the general engine."""

import runpy
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import InputError, LimitError, digits, games
from reports.request import sources
from tests import races
from tests.races import PIG, PIGLET, ROUND, file, turns, unfolded

TIES = ["split", "earlier", "later"]
ENDINGS = [{}, *({"ending": "round", "ties": ties} for ties in TIES)]


def by_the_engine(race):
    return games.solve(unfolded(race))


@pytest.mark.parametrize(
    ("more", "target", "value"),
    [
        (["max_draws = 3"], 10, "0.48479732852255351337"),
        (["max_draws = 3", 'ties = "earlier"'], 10, "0.50632194444659176544"),
        ([], 30, "0.439134430773"),
        ([], 100, "0.456420429651"),
    ],
)
def test_known_answers(more, target, value):
    assert str(games.certify(file(PIG + ROUND, target, *more), len(value) - 2).value) == value


def test_the_narrow_bands_of_a_large_turn_give_bounds_that_hold(monkeypatch):
    monkeypatch.setattr("derive.games.races.float_bounds._BAND_WORK", 0)
    solved = games.solved_game(file(PIG + ROUND, 30), 12, try_exact=False)
    assert (solved.has_bounds, str(solved.value)) == (True, "0.439134430773")


@settings(max_examples=60)
@given(turns(may_stall=False), st.integers(1, 5), st.sampled_from(ENDINGS), st.data())
def test_every_position_is_worth_what_the_general_engine_finds(turn, target, ending, data):
    banks = [data.draw(st.integers(0, target - 1)) for _ in range(2)]
    race = games.race(turn, target, banks=banks, **ending)
    ours, theirs = games.solve(race), by_the_engine(race)
    assert ours.seat_values == theirs.seat_values
    assert str(games.certify(race, 9).value) == digits.decimal(ours.value, 9)
    for position in races.positions(race):
        assert ours.action_values(position) == theirs.action_values(position)


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("turn", [PIG, PIGLET])
def test_a_horizon_changes_nothing(turn, ties):
    """With a limit on the draws that the best play never comes to, the turn is finite."""
    endless = file(turn + ROUND, 4, f'ties = "{ties}"')
    best = games.solved_game(endless, None)
    finite = file(turn + ROUND, 4, f'ties = "{ties}"', f"must_stop = 'score > {best.horizon + 8}'")
    assert best.value == by_the_engine(finite).value


def test_the_first_seat_plays_on_past_the_target():
    best = games.solve(file(PIG + ROUND, 30))
    assert best.action((20, 29, 10)) == "draw"
    assert best.action((29, 30, 2, 2)) == "stop"
    assert best.action((0, 30, 30, 2)) == "draw"  # level, and a roll wins five times in six
    assert best.action_values((0, 30, 30, 2)) == {"stop": Fraction(1, 2), "draw": Fraction(5, 6)}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("target", [1, 7, 12])
def test_the_head_start_is_the_fairest_of_all_banks(ending, target):
    turn = races.turn_of(PIG)

    def chance(lead):
        race = games.race(turn, target, banks=(max(-lead, 0), max(lead, 0)), **ending)
        return games.solve(race).value

    leads = range(1 - target, target)
    fairest = min(leads, key=lambda lead: (abs(chance(lead) - Fraction(1, 2)), abs(lead)))
    found = games.solved_game(games.race(turn, target, **ending), None).head_start
    assert found == (fairest, chance(fairest))


@pytest.mark.slow
def test_in_pig_it_is_the_first_seat_that_needs_one():
    assert games.solved_game(file(PIG + ROUND, 100), 9, try_exact=False).head_start.points == -6


@settings(max_examples=30)
@given(turns(), st.integers(1, 5), st.sampled_from(ENDINGS))
def test_the_chance_of_bust_is_that_of_the_play(turn, target, ending):
    best = games.solve(games.race(turn, target, **ending))

    def busting(position):
        action = turn.actions(position.turn)[best.action(position)]
        return sum(
            chance * (state is games.bust().state)
            if isinstance(state, races.Ending)
            else chance
            * busting(position._replace(turn=state, collected=position.collected + reward))
            for chance, state, reward in races.outcomes(action)
        )

    assert best.turn_bust_chance == busting(games.RacePosition(0, 0, turn.start))


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_draw_that_changes_nothing(ending):
    turn = races.turn_of('draw = [0, 0, 1, 2, 3]\nscore = "sum"\nbust = "score > 3"')
    risky = races.turn_of(
        'draw = [0, 0, 1, 2, 9]\nscore = "sum"\nbust = "draw == 9"\nmust_stop = "score > 4"'
    )
    race = games.race(risky, 5, **ending)
    ours, theirs = games.solve(race), by_the_engine(race)
    assert ours.value == theirs.value
    for position in races.positions(race):
        assert ours.action_values(position) == theirs.action_values(position)
    assert 0 < games.solve(games.race(turn, 5, **ending)).value < 1


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("hold", [2, 5, 11])
def test_a_rule_meets_the_best_reply(ties, hold):
    def rule(position):
        return "stop" if position.turn.score >= hold else "draw"

    race = file(PIG + ROUND, 6, f'ties = "{ties}"')
    assert games.score(race, rule).value == races.best_reply(race, rule, seat=1)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (['ties = "later"'], "ties"),
        (['ending = "last"'], "ending: must be"),
        (["banks = [0, 10]"], "below the target of 10"),
        (["banks = [-1, 0]"], "banks"),
        (["banks = [1, 2, 3]"], r"as in \[0, 3\]"),
        (["banks = 3"], r"as in \[0, 3\]"),
    ],
)
def test_refusals(lines, message):
    with pytest.raises(InputError, match=message):
        file(PIG, 10, *lines)


def test_a_first_seat_with_nothing_to_lose_never_stops():
    with pytest.raises(LimitError, match="No total was proved at which the first seat should stop"):
        games.solve(file('draw = "d6"\nscore = "sum"' + ROUND, 100))


@pytest.mark.large
def test_zombie_dice_that_ends_at_once():
    """The gallery holds the value with the round finished."""
    zombie = runpy.run_path(str(sources.examples()["zombie-dice"]))["game"]
    assert str(games.certify(zombie(finish_round=False), 4).value) == "0.5657"


def with_a_bonus(cash):
    roll = {"draw": [0, 1, 6], "next": {"score": "score + draw"}, "bust": "draw == 0 or score > 6"}
    cash = cash | {"when": "score > 0", "next": {"score": "score + 1"}, "end": True}
    actions = {"hold": {"when": "score > 0", "end": True}, "roll": roll, "cash": cash}
    return games.define(players=2, target=1, ending="round", state={"score": 0}, actions=actions)


def test_a_draw_with_one_sure_result_may_beat_stopping_at_any_total():
    for cash in {}, {"draw": "d2"}:
        assert games.solve(with_a_bonus(cash)).value == Fraction(1943, 3888)


def test_the_strategy_stops_at_the_horizon():
    keys = {"draw": "d3", "score": "score + 1", "bust": "draws > 1 and draw > 1", "ties": "later"}
    best = games.solve(games.define(**keys, players=2, target=1, ending="round"))
    assert "stop at 2 or more" in best._repr_html_()


def test_a_rule_that_stalls_or_never_stops_in_a_finished_round():
    flip = {"draw": [0, 1], "next": {"score": "score + 1"}, "bust": "draw == 0"}
    actions = {"hold": {"end": True}, "flip": flip}
    race = games.define(players=2, target=4, ending="round", state={"score": 0}, actions=actions)
    assert games.score(race, {"hold": "banked + score > opponent"}).value == 0
    with pytest.raises(LimitError, match="Make the rule stop"):
        games.score(race, {"hold": "false"})
