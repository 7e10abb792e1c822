"""Models for Storm, whose exact answers must be ours."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derive import InputError, games
from derive.games.finite import drn
from derive.games.language import from_text
from tests.random_games import GAME_FILES, PYTHON_GAMES, WIDE_FILES, in_python

EXAMPLES = """
american-put avoid-the-squares best-candidate casino-blackjack d20-puzzle exploding-die
four-dice job-search pass-the-pigs pig pig-alone quacks red-and-black rising-die
secretary solitaire-pig three-rolls unknown-coin
"""
FILES = GAME_FILES | {f"wide {name}": files for name, files in WIDE_FILES.items()}


@pytest.fixture(scope="module")
def storm(stormpy, tmp_path_factory):
    """The value that a model's comments and Storm's answer give."""
    path = tmp_path_factory.mktemp("storm") / "game.drn"

    def value(text):
        path.write_text(text, encoding="utf-8")
        query, constant, formula = (
            re.search(f"^// {name}: (.*)", text, re.M)[1] for name in ("Query", "Constant", "Value")
        )
        model = stormpy.build_model_from_drn[stormpy.Rational](str(path))
        (asked,) = stormpy.parse_properties(query)
        found = stormpy.model_checking(model, asked, environment=stormpy.environments.exact())
        gap = Fraction(constant) - Fraction(str(found.get_value(model.initial_states[0])))
        return {"constant - answer": gap, "answer - constant": -gap}[formula]

    return value


def assert_agrees(storm, game):
    assume(game.players == 1)
    try:
        value = games.solve(game).value
    except InputError:
        assume(False)
    assert storm("\n".join(drn(game)) + "\n") == value


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES.split())
def test_the_examples(name, storm, report):
    solved = json.loads(report("solve", name, "--json").out)
    (value,) = (each for key, each in solved["values"].items() if key.endswith(".value"))
    assert storm(report("export", name).out) == Fraction(value["exact"])


@pytest.mark.parametrize("family", [name for name in FILES if "contests" not in name])
@settings(max_examples=settings.default.max_examples // 8)
@given(data=st.data())
def test_random_files(family, storm, data):
    assert_agrees(storm, from_text(data.draw(FILES[family]).text, "g.toml"))


@given(st.one_of(*PYTHON_GAMES.values()))
def test_random_python_games(storm, table):
    assert_agrees(storm, in_python(table))


def test_a_setting_reaches_the_model(storm, report):
    Path("g.toml").write_text('draw = "d(n)"\nscore = "latest"\nmax_draws = 2\n[parameters]\nn = 6')
    assert storm(report("export", "g.toml", "--set", "n=4").out) == 3


def test_a_title_cannot_leave_its_comment(storm, report):
    Path("g.toml").write_text('title = "a\\n@model"\ndraw = "d6"\nscore = "sum"\nmax_draws = 1')
    assert storm(report("export", "g.toml").out) == Fraction(7, 2)


@pytest.mark.parametrize(
    ("name", "is_assumed"), [("pig", True), ("three-rolls", False), ("quacks", False)]
)
def test_a_horizon_is_named_as_assumed(name, is_assumed, report):
    assert ("// Assumed: stopping is best where" in report("export", name).out) == is_assumed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["wheel"], "several players"),
        (["pig-race"], "a race"),
        (["house-selling"], "continuous draws"),
        (["d20"], "built in"),
        (["d20-puzzle", "--set", "cost=1..3"], "one setting"),
    ],
)
def test_other_kinds_are_refused_by_name(arguments, cause, report):
    status, out, err = report("export", *arguments)
    assert (status, out) == (2, "")
    assert cause in err
