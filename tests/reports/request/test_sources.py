import json
import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reports
from derive import InputError, games
from reports import request
from reports.request import sources

# Papers and programs hold these, so they can never change.
DICE, PLAY = "game-7e2c66c7", "game-847c5f68"


def one_roll(file, sides):
    """A game that is worth (sides + 1) / 2."""
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(f'draw = "d{sides}"\nscore = "latest"\nmax_draws = 1')
    return file


@pytest.mark.slow
def test_two_files_in_another_script_keep_apart(report):
    files = one_roll("骰子.toml", 3), one_roll("游戏.toml", 5), one_roll("game.toml", 7)
    assert report("build", *files, "--format", "md,tex").status == 0
    values = json.loads(Path("out/results.json").read_text())["values"]
    for name, value in (DICE, "2"), (PLAY, "3"), ("game", "4"):
        assert values[f"{name}.value"]["exact"] == value
        assert f"{{decimal}}{{{name}.value}}{{{value}" in Path("out/values.tex").read_text()
        assert Path(f"out/figures/{name}-distribution.pdf").exists()
    assert report("verify").status == 0
    claims = f"{DICE}.value=2", f"{PLAY}.value=3", "骰子.value=2", "游戏.value=3"
    for named in (), files:
        status, _, err = report("check", *named, *claims)
        assert (status, err) == (0, "")
    assert report("check", "game.value=4").status == 0
    Path("game.toml").unlink()
    assert '"游戏.toml" or "骰子.toml"' in report("check", "game.value=4").err


@pytest.mark.slow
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


@pytest.mark.parametrize("name", ["d20", "new21", "pig", "pig-race", "secretary"])
def test_a_name_that_could_be_two_games_is_refused_by_every_command(report, name):
    one_roll(file := f"{name.title()}.toml", 7)
    for command in f"solve {name}", f"build {name}", f"check {name}.value=4":
        status, out, err = report(*command.split())
        assert (status, out, f"or {file} in this folder" in err) == (2, "", True)
    with pytest.raises(InputError, match="could be the"):
        reports.build(name)
    assert report("check", file, f"{name}.value=4").status == 0


def test_a_copy_or_a_script_leaves_no_doubt_until_it_is_another_game(report):
    Path("d20.py").write_text("import reports")
    assert report("solve", "d20").status == 0
    for file in Path("three-rolls.toml"), Path("secretary.py"):
        file.write_text(text := report("examples", file.stem).out)
        assert report("solve", file.stem).status == 0
        file.write_text(text.replace("= 3", "= 4").replace("=20", "=9"))
        assert report("solve", file.stem).status == 2


def test_a_file_in_this_folder_goes_by_its_name_in_every_command(report):
    one_roll("My Game.toml", 7)
    assert report("solve", "my-game") == report("solve", "My Game.toml")
    assert report("check", "my-game.value=4").status == 0


@pytest.mark.slow
def test_a_namesake_changes_neither_the_default_report_nor_a_stored_one(report):
    report("build", "d20", "secretary", "--format", "md")
    one_roll("d20.toml", 7), one_roll("secretary.toml", 7)
    assert report("verify").status == 0
    assert [source.game for source in request.make([]).games] == [None] * 3
