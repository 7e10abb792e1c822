"""Typed input that has a plain meaning gets it, and input that has two is refused."""

from fractions import Fraction

import pandas as pd
import pytest

from derive import InputError, games

ONCE = {"score": "sum", "max_draws": 1}
THRICE = {"draw": "d6", "score": "sum", "max_draws": 3}
LAST = THRICE | {"state": {"last": 0}, "next": {"last": "draw"}}
RED_KING = ONCE | {"draw": {"Red King": {}, "jack": {}}}
ROLL = {"when": "draws < 1", "draw": "d6", "next": {"score": "draw"}}
FINAL = {"draw": "d6", "reward": "draw", "end": True}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("$100", 100),
        (".5", "1/2"),
        ("−1", -1),
        ("1 1/2", "3/2"),
        ("½", "1/2"),
        ("1e3", 1000),
        ("2c", 0),
    ],
)
def test_a_face_is_worth_the_number_that_names_it(name, value):
    game = games.define(draw={name: {"weight": 1}}, **ONCE)
    assert games.solve(game).value == Fraction(value)


def test_an_end_pays_a_score_that_is_defined():
    roll = ROLL | {"reward": -1, "next": {"face": "draw"}}
    actions = {"stop": {"end": True}, "roll": roll}
    game = games.define(state={"face": 0}, define={"score": "10 * face"}, actions=actions)
    assert games.solve(game).value == 34


def test_another_draw_never_shows_a_named_face():
    cards = FINAL | {"draw": {"jack": {"value": 1}, "queen": {"value": 2}}}
    game = games.define(actions={"cards": cards, "die": FINAL | {"reward": "draw == jack"}})
    best = games.solve(game)
    assert best.action_values(game.start) == {"cards": Fraction(3, 2), "die": 0}


@pytest.mark.parametrize("rule", ["draw >= 2", "draw in seen", lambda state: state.draw])
def test_a_rule_cannot_read_a_total_that_counted_dice_do_not_keep(rule):
    game = games.define(draw="2d2", score="score + count(2)", max_draws=2)
    with pytest.raises(InputError, match="as it counts its dice"):
        games.score(game, rule)


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        (ONCE | {"draw": "d6+coins", "parameters": {"coins": 10}}, "coins could be dice"),
        (ONCE | {"draw": "d6*(d2)", "parameters": {"d2": 10}}, "d2 could be dice"),
        (ONCE | {"draw": {"1,000": {"weight": 1}}}, "give it a value"),
        (ONCE | {"draw": pd.Series([10, 20, 20]).value_counts()}, "not the Series"),
        (ONCE | {"draw": b"d6"}, "not the bytes"),
        (THRICE | {"payoff": "score + 10%"}, "could be of the score"),
        (THRICE | {"bust": "q", "parameters": {"q": 0.1}}, "not a chance. Give a face"),
        (RED_KING | {"payoff": 'draw == "Red King"'}, "takes no quotes, and _ for each space"),
        (RED_KING | {"payoff": "draw == Red King"}, "spells that face as red_king"),
        (THRICE | {"score": "+draw"}, "could be added"),
        (LAST | {"next": {"last": "+1"}}, "could be added"),
        (THRICE | {"score": "latest", "bust": "draw < score"}, "already has its new value"),
        (LAST | {"bust": "abs(draw - last) == 1"}, "already has its new value"),
        (LAST | {"must_stop": "draw in (last, 1)"}, "already has its new value"),
        (
            {
                "actions": {
                    "play": FINAL | {"draw": {"win": {}, "draw": {}}, "reward": "draw == draw"}
                }
            },
            "Rename the face",
        ),
        (
            {
                "actions": {"go": FINAL | {"draw": ["jack", "queen"], "reward": "draw == jack"}},
                "parameters": {"jack": 10, "queen": 10},
            },
            "cannot tell them apart",
        ),
        (
            {
                "state": {"score": 0},
                "actions": {"bank": {"reward": "score", "end": True}, "roll": ROLL},
            },
            "paid twice",
        ),
        ({"actions": {"go": FINAL}, "parameters": {"cost": 1}}, "nothing reads cost"),
        ({"actions": {"go": FINAL}, "define": {"start": 1}}, "nothing reads start"),
        ({"actions": {"go": FINAL | {"each": {"n": "1..2", "when": 0}}}}, "stands within each"),
        ({"actions": {"go": FINAL | {"each": {"n": "1-k"}}}, "parameters": {"k": 4}}, "a range or"),
    ],
)
def test_what_could_be_meant_otherwise_is_refused(keys, problem):
    with pytest.raises(InputError, match=problem):
        games.solve(games.define(**keys))


def test_a_state_of_the_wrong_kind_is_told_the_right_fields():
    best = games.solve(games.define(**LAST, payoff="score + last"))
    with pytest.raises(InputError, match="with the fields score, last and draws"):
        best.action(games.Position(score=1, draws=1))
