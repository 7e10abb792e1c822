import json
import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reports
from derive import games
from derive.errors import InputWarning
from reports import request
from reports.request import sources

# Papers and programs hold these, so they can never change.
DICE, PLAY = "game-7e2c66c7", "game-847c5f68"


def one_roll(file, sides):
    """A game that is worth (sides + 1) / 2."""
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(f'draw = "d{sides}"\nscore = "latest"\nmax_draws = 1')
    return file


def test_two_files_in_another_script_keep_apart(report):
    files = one_roll("骰子.toml", 3), one_roll("游戏.toml", 5), one_roll("game.toml", 7)
    assert report("build", *files, "--format", "md,tex").status == 0
    values = json.loads(Path("out/results.json").read_text())["values"]
    for name, value in (DICE, "2"), (PLAY, "3"), ("game", "4"):
        assert values[f"{name}.value"]["exact"] == value
        assert f"{{exact}}{{{name}.value}}{{{value}}}" in Path("out/values.tex").read_text()
        assert Path(f"out/figures/{name}-distribution.pdf").exists()
    assert report("verify").status == 0
    claims = f"{DICE}.value=2", f"{PLAY}.value=3", "骰子.value=2", "游戏.value=3"
    for named in (), files:
        status, _, err = report("check", *named, *claims)
        assert (status, err) == (0, "")
    status, _, err = report("check", "game.value=4")
    assert status == 0
    assert 'this is "game.toml", not "游戏.toml" and "骰子.toml"' in err


def test_a_lone_file_has_both_its_names(report):
    built = reports.build(one_roll("骰子.toml", 3), formats="tex")
    assert built.values["game.value"] == built.values[f"{DICE}.value"] == 2
    assert Path("out/figures/game-distribution.pdf") in built.paths
    solved = json.loads(report("solve", "骰子.toml", "--json").out)
    assert solved["values"].keys() == built.values.keys()
    for name in built.values:
        assert f"{{{name}}}" in Path("out/values.tex").read_text()
    assert report("check", "game.value=2") == (0, "game.value = 2: exact.\n", "")


@pytest.mark.parametrize(
    "titles",
    [
        ("Кости", "Игра"),
        ("骰子 2", "游戏 2"),
        ("か", "が"),
        ("🎲", "🐷"),
        ("+", "!"),
        ("x" * 60 + "a", "x" * 60 + "b"),
    ],
)
def test_python_games_keep_apart_too(titles):
    asked = request.make([games.Game(0, lambda _: {}, title=title) for title in titles])
    assert [source.name for source in asked.games] == list(map(sources.full_name_of, titles))


def test_the_same_name_twice_is_still_refused(report):
    status, _, err = report("build", one_roll("骰子.toml", 3), one_roll("more/骰子.toml", 5))
    assert (status, err) == (2, f'GAME: two games are both called "{DICE}". Rename or drop one.\n')


@given(st.text())
def test_names_are_safe_and_alike_on_every_file_system(text):
    assert re.fullmatch(
        r"[a-z0-9_][a-z0-9_-]*", sources.full_name_of(text) or sources.name_of(text)
    )
    composed, apart = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert sources.full_name_of(composed) == sources.full_name_of(apart)


@pytest.mark.parametrize("name", [*sources.BUILT_IN, *sources.examples()])
def test_a_file_that_is_passed_over_gets_a_note(report, name):
    source = sources.resolve(name)
    sources.note_files_passed_over(source)
    one_roll(file := f"{name.title()}.toml", 7)
    with pytest.warns(InputWarning, match=f"{name}: this is the .* give {file} as an argument"):
        sources.note_files_passed_over(source)
    assert report("solve", file).err == ""


def test_every_way_of_naming_a_game_gives_that_note(report):
    one_roll("d20.toml", 7)
    expected = (
        "Note: d20: this is the built-in game. For your own file, give d20.toml as an argument.\n"
    )
    for arguments in "check d20.value=4 d20.stop_at=15", "solve d20", "build d20 --format md":
        assert report(*arguments.split()).err == expected
    with pytest.warns(InputWarning, match="built-in game"):
        reports.build("d20", formats="md")
    assert report("check", "d20.value=4", "d20.toml") == (0, "d20.value = 4: exact.\n", "")
    assert report("check", "new21.probability=0.73").err == ""
    assert report("verify").err == ""


def test_check_says_when_an_option_changes_nothing(report):
    assert "--cost belongs to d20" in report("check", "pig.value=8.14", "--cost", "2").err
