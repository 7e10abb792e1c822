"""A slip in variables, named faces or actions gets its place, its cause and a way out."""

import re

import pytest

from derive import InputError, games
from derive.games.language import from_text

SUM = 'draw = "d6" | score = "sum" | '
WHITE = '[state] | white = 0 | [next] | white = "white + draw"'
COUNTED = 'score = "sum" | max_draws = 9 | [state] | n = 0 | [next] | n = "n + 1"'
ROLL = '[state] | score = 0 | [actions.roll] | draw = "d6" | end = true | '
ONCE = ROLL + 'next = {score = "draw"}'
SKULLS = 'score = "sum" | bust = "bad" | [deck] | skull = {count = 2, bad = true} | '
STOP_OR_ROLL = '[actions.stop] | end = true | [actions.roll] | draw = "d6" | '


def solve(lines):
    return games.solve(from_text(lines.replace(" | ", "\n"), "game.toml"))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (SUM + 'bust = "wite > 7" | ' + WHITE, 'bust: unknown name "wite". Did you mean white?'),
        (SUM + "[state] | white = 0", "state.white: nothing reads or changes it."),
        (SUM + 'bust = "a > 1" | [state] | a = 0', "state.a: nothing changes it. Give it a next"),
        (SUM + WHITE + ' | whit = "1"', 'next: "whit" is no variable. Did you mean white?'),
        (SUM + "[state] | a = 0 | A = 1", 'state: "A" is given twice, as a variable. Rename'),
        (SUM + WHITE + " | [parameters] | white = 2", "as a parameter and as a variable"),
        (SUM + "[state] | draws = 0", 'state: "draws" cannot name a variable.'),
        (SUM + "[state] | größe = 0", "line 4: a name has only the letters a to z"),
        (SUM + '[define] | a = "a + 1"', "define.a: it is defined in terms of itself."),
        (SUM + '[define] | a = "b" | b = "a"', "define.a: b is defined only further down."),
        (SUM + WHITE + ' | payoff = "score"', "payoff: is below the line [next]"),
        (SUM + '[state] | bust = "draw == 1"', "bust: is below the line [state]"),
        (ONCE + " | discount = 0.5", "discount: is below the line [actions.roll]"),
        ('draw = {1 = "3 - n", 2 = 1} | ' + COUNTED, "draw: when n is 4, the weight of 1 is -1."),
        ('draw = {1 = "max(3 - n, 0)"} | ' + COUNTED, "draw: when n is 3, every weight is 0"),
        ('draw = "(2 - n)d6" | ' + COUNTED, "draw: when n is 2, "),
        ('draw = {1 = "draw"} | ' + COUNTED, "the chances of a draw cannot read draw"),
        (SKULLS + "gem = {cuont = 3}", 'deck.gem: nothing reads the field "cuont". Did you mean'),
        (SKULLS + "Skull = {count = 1}", "deck: a face is given twice."),
        (SUM + "bust_payoff = 1", "bust_payoff: the file has no bust."),
        ("cost = 1 | " + ONCE, "cost: describes stop and draw, so it does not go with actions."),
        ('rule = "score > 3" | ' + ONCE, "rule: with actions, a rule is a table"),
        (ONCE + " | [rule] | rol = true", 'rule: there is no action "rol". Did you mean roll?'),
        (ONCE + " | cost = 1", 'actions.roll: unknown key "cost". A cost is a negative reward'),
        (ONCE + ' | when = "draw > 1"', "when: it reads draw outside the move that draws it."),
        (ONCE + ' | bust = "draw < score"', "bust: here score already has its new value"),
        (
            ONCE + ' | each = {n = "1..score"}',
            "each: it is fixed before play, so it cannot read score.",
        ),
        (ROLL + "next = {score = draw}", "line 6: anything but a plain number"),
        (ROLL + 'next = "draw"', "actions.roll.next: must be a table"),
        (ONCE.replace("d6", "uniform(0, 1)"), "a continuous draw does not go with actions."),
        (ONCE.replace("d6", "deck"), 'deck: an action has draw = "deck", but the file has no'),
        (ONCE.replace("d6", "4d6kh3") + ' | bust = "count(1) > 0"', "count needs a sum of like"),
        (ONCE + ' | bust = "count(7) > 0"', "no die shows 7"),
        ('[actions.roll] | draw = "d6" | end = true', "nothing is ever paid."),
        ('draw = "uniform(0, 1)" | score = "latest" | minimize = true', "minimize: does not go"),
        ("target = 9 | minimize = true | " + ONCE, "minimize: makes no sense with a target"),
        (ONCE + ' | each = {n = "1..100000"}', "100,000 actions is past the limit of 500."),
        (SUM + "[state]" + "".join(f" | v{n} = 0" for n in range(51)), "51 variables is past"),
        (
            SUM
            + '[define] | a0 = "score"'
            + "".join(f' | a{n + 1} = "a{n} + a{n}"' for n in range(40)),
            "parts is past the limit",
        ),
    ],
)
def test_refusals(lines, message):
    with pytest.raises(InputError, match=f"^game.toml.*{re.escape(message)}"):
        solve(lines)


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines",
    [
        '[actions.roll] | draw = "d6" | next = {total = "total + draw"} | end = "draw != 6"',
        STOP_OR_ROLL + 'next = {total = "total + draw"}',
        STOP_OR_ROLL + 'next = {total = "total * draw"} | bust = "draw == 1"',
    ],
)
def test_an_endless_game_names_the_variable_that_grows(lines):
    with pytest.raises(InputError, match=r"as total keeps growing\. .* an action's reward"):
        solve('payoff = "total" | [state] | total = 1 | ' + lines)


@pytest.mark.parametrize(
    "lines",
    [
        ROLL + 'next.score = "draw"',
        ROLL + '[actions.roll.next] | score = "draw"',
        ONCE.upper().replace("TRUE", '"True"'),
        '[state] | score = 0 | done = false | [actions.roll] | when = "not done" | draw = "d6" | '
        'next = {score = "draw", done = true}',
    ],
)
def test_spellings_of_one_roll(lines):
    assert solve(lines).value == 3.5
