"""Typed input is read as it was meant, or refused. It never gets the answer to another game."""

import re
from fractions import Fraction

import pytest

from derive import InputError, games
from derive.errors import as_stored
from derive.games.language import from_text

ONCE = 'score = "latest"\nmax_draws = 1\n'
D6 = ONCE + 'draw = "d6"\n'
COURT = "[parameters]\njack = 10\nqueen = 10\nace = 11"
CARDS = 'deck = ["jack", "queen", "ace"]\nscore = "sum"\n'


def value(text):
    return games.solve(from_text(text, "g.toml")).value


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        (D6 + 'payoff = "score * 50% + 10"', "47/4"),
        (D6 + 'payoff = "score * 50 % - 1"', "3/4"),
        (D6 + 'payoff = "score / 12.5%"', "28"),
        (D6 + 'payoff = "50% if score > 3 else 50%**2"', "3/8"),
        (D6 + 'payoff = "max(10%, score * 10 %)"', "7/20"),
        (D6 + 'payoff = "score % 2 + (12%score) + 7 % 4 + score*2%4"', "29/6"),
        (D6 + 'payoff = "score % -3"', "-1"),
        (D6 + 'payoff = "score in (1,100)"', "1/6"),
        (D6 + 'payoff = "score in (1,2,3)"', "1/2"),
        (D6 + 'payoff = "min(score-1,500) + max(1,2*score)"', "19/2"),
        (D6 + 'payoff = "score in (n-1, n, 7 - n)"\n[parameters]\nn = 2', "1/2"),
        (D6 + 'payoff = "score * 1.025"', "287/80"),
        (D6 + 'payoff = "score * 1.500 + 0.25"', "11/2"),
        (D6 + "discount = 1.000", "7/2"),
        (D6 + "[parameters]\nspare = 1\nbonus = 2", "7/2"),
        (D6 + 'payoff = "score - costs"\n[parameters]\ncosts = 1', "5/2"),
        (ONCE + "draw = [1,2,3]", "2"),
        (ONCE + 'draw = ["n",1,2]\n[parameters]\nn = 6', "3"),
        (D6 + 'payoff = "score in (1,2,n)"\n[parameters]\nn = 6', "1/2"),
        (ONCE + 'draw = {"2,0" = 1, "7,5" = 1}', "19/4"),
        (ONCE + "draw = [5,100]", "105/2"),
        (ONCE + 'draw = {1 = "1/6", 0 = "1 - 1/6"}', "1/6"),
        (ONCE + 'draw = {1 = "0.3", 0 = "1-0.3"}', "3/10"),
        (ONCE + 'draw = {"1-f" = 1, "1+f" = 3}\n[parameters]\nf = 0.5', "5/4"),
        (ONCE + 'draw = {0 = "33%", 3 = "33%", 6 = "33%"}', "3"),
        (ONCE + 'draw = {0 = "66.7%", 3 = "33.4%"}', "1002/1001"),
        (ONCE + 'draw = {1 = "p", 0 = "100% - p"}\n[parameters]\np = "30%"', "3/10"),
        (ONCE + "draw = {0 = 50, 90 = 40}", "40"),
        (CARDS + 'bust = "draw == ace"\n' + COURT, "20/3"),
        (CARDS + 'bust = "draw == 10"\n' + COURT, "11/3"),
        (CARDS + 'bust = "draw in (jack, queen)"\n' + COURT, "11/3"),
        (CARDS + 'bust = "draw == jack or queen == draw"\n' + COURT, "11/3"),
    ],
)
def test_what_has_one_reading_keeps_it(text, truth):
    assert value(text) == Fraction(truth)


DOUBTFUL = [
    (D6 + 'payoff = "score - 10%(score)"', "per cent or a remainder"),
    (ONCE + 'draw = {"1,2" = 1, "3,4" = 1}', "two faces or a decimal"),
    (ONCE + "draw = {1-2-3 = 1, 6 = 1}", '"1-2-3" could be a range'),
    (ONCE + 'draw = {"-3--1" = 1, 6 = 1}', '"-3--1" could be a range'),
    (ONCE + "draw = {lo-hi = 1}\n[parameters]\nlo = 1\nhi = 5", '"lo-hi" could be a range'),
    (ONCE + 'draw = "d{250,500,750,1,250}"', "could separate numbers"),
    (ONCE + 'draw = {0 = "50%", 100 = "35%", 5 = 0.1}', "total 95%"),
    (D6 + "[parameters]\ncost_per_draw = 1", "Did you mean the key cost?"),
    (D6 + 'payoff = "score * p% + 10"\n[parameters]\np = 50', "per cent or a remainder"),
    (D6 + 'payoff = "10% score"', "per cent or a remainder"),
    (D6 + 'payoff = "score * 50 % -10"', "per cent or a remainder"),
    (ONCE + "draw = {1-5 = 1, 6 = 1}", '"1-5" could be a range'),
    (ONCE + 'deck = ["2 - 10", 11]', '"2 - 10" could be a range'),
    (ONCE + "draw = {1-n = 1}\n[parameters]\nn = 5", '"1-n" could be a range'),
    (ONCE + 'draw = "d{1-5, 6}"', '"1-5" could be a range'),
    (D6 + 'bust = "draw in (1-3)"', '"1-3" could be a range'),
    (D6 + 'bust = "draw not in (-3-1, 6)"', '"-3-1" could be a range'),
    (D6 + 'bust = "draw == 1-3"', '"1-3" could be a range'),
    (ONCE + 'draw = {1 = "1/6", 0 = "1-1/6"}', "mixed number or subtract"),
    (D6 + "[parameters]\ncosts = 1", "Did you mean the key cost?"),
    (D6 + "[parameters]\nMax-Draw = 1", "Did you mean the key max_draws?"),
    (D6 + "[parameters]\nreroll_cost = 1", "Did you mean the key cost?"),
    (ONCE + "[draw]\n1 = 1\ncost = 1", "cost is among the faces"),
    (ONCE + 'draw = {0 = "50%", 100 = "40%"}', "total 90%"),
    (ONCE + 'draw = {0 = "33.0%", 3 = "66.0%"}', "total 99%"),
    (ONCE + 'draw = {0 = "50%", 100 = 50}', "total 5050%"),
    (ONCE + 'draw = {0 = "p", 1 = "q"}\n[parameters]\np = "50%"\nq = "60%"', "total 110%"),
    (D6 + 'payoff = "min(score, 1,500)"', "1500 or 1.500"),
    (D6 + 'payoff = "max(0, score - 2,5)"', "or 2.5 without"),
    (D6 + 'payoff = "max(score-2,5,0)"', "a comma in 2,5,0"),
    (D6 + 'bust = "draw in (1,500, 2,500)"', "a comma in 1,500"),
    (ONCE + 'draw = "d{1,500, 2,500}"', "a comma in 1,500"),
    (D6 + "target = 10.000", "target: the point in 10.000"),
    (D6 + 'target = 10.000\npayoff = "score * 2.0"', "target: the point in 10.000"),
    (ONCE + "deck = {1 = 1.000}", "deck: the point in 1.000"),
    (ONCE + "draw = [1.500, 2.500]", "Write 1.5 or 1500"),
    (ONCE + "draw = {1.500 = 1, 2 = 1}", "Write 1.5 or 1500"),
    (D6 + 'payoff = "min(score, 1.000)"', "Write 1 or 1000"),
    (CARDS + 'bust = "draw == jack"\n' + COURT, "jack and queen have the same value"),
    (CARDS + 'bust = "draw in seen"\n' + COURT, "jack and queen have the same value"),
    (CARDS + 'payoff = "(draw == jack) + 2 * (draw == queen)"\n' + COURT, "same value"),
    (ONCE + 'draw = [0, "skull"]\nbust = "score == skull"\n[parameters]\nskull = 0', "0 and skull"),
]


@pytest.mark.parametrize(("text", "cause"), DOUBTFUL)
def test_what_could_be_another_game_is_refused(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        from_text(text, "g.toml")


@pytest.mark.parametrize(("text", "cause"), DOUBTFUL)
def test_an_early_report_keeps_its_reading(text, cause):
    with as_stored(), pytest.warns(UserWarning, match="as it was for the build") as notes:
        from_text(text, "g.toml")
    assert cause.rpartition(": ")[2] in str(notes[0].message)


def test_a_rule_from_python_cannot_tell_twins_apart_either():
    with pytest.raises(InputError, match="same value"):
        games.score(from_text(CARDS + COURT, "g.toml"), "draw == jack")


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("score – 1", '"–" (U+2013 en dash)'),
        ("$5 * score", '"$" (U+0024 dollar sign)'),
        ("score\u2060 + 1", "character U+2060 word joiner"),
        ("score * 2,5", "the comma in 2,5 is a decimal one. Write 2.5"),
    ],
)
def test_an_error_names_the_character(formula, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        from_text(f'{D6}payoff = "{formula}"', "g.toml")
