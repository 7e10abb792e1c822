import json
from pathlib import Path

import pytest

import reports
from derive.errors import InputWarning


def request_of(report, *arguments):
    status, out, err = report("solve", "--json", *arguments)
    assert status == 0
    return json.loads(out)["request"], err


def test_repeated_formats_add_up(report):
    status, _, err = report("build", "d20", "--format", "html", "--format", "md")
    assert (status, err) == (0, "")
    assert {path.name for path in Path("out").glob("report.*")} == {"report.html", "report.md"}


def test_repeated_players_add_up(report):
    arguments = "--players 2 --players 100 --players=3..4 --players 7, 8 --digits 3"
    asked, err = request_of(report, "blackjack", *arguments.split())
    assert (asked["players"], err) == ("2..4,7..8,100", "")


@pytest.mark.parametrize("first", ["abc", "1..", "3..10002"])
def test_a_list_that_cannot_be_added_is_overruled(report, first):
    asked, err = request_of(report, "blackjack", "--players", first, "--players", "2")
    assert asked["players"] == "2"
    assert err.startswith('Note: --players: it is repeated, and only the last, "2", counts. Tog')


@pytest.mark.parametrize(
    ("game", "key"),
    [("d20", "sides"), ("d20", "cost"), ("d20", "digits"), ("new21", "max_points"), ("new21", "k")],
)
def test_of_a_repeated_number_the_last_counts(report, game, key):
    option = "--" + key.replace("_", "-")
    asked, err = request_of(report, game, option, "x", option, "6")
    assert asked[key] == "6"
    assert err == f'Note: {option}: it is repeated, and only the last, "6", counts.\n'
    assert request_of(report, game, option, "6", option, "6") == (asked, "")


def test_of_repeated_folders_the_last_counts(report):
    _, _, err = report("build", "d20", "--format", "md", "--out", "a", "--out", "b")
    assert err == 'Note: --out: it is repeated, and only the last, "b", counts.\n'
    assert [path.name for path in Path().iterdir()] == ["b"]


@pytest.mark.parametrize(
    ("game", "key", "typed", "read", "reading"),
    [
        ("d20", "cost", "1,2", "6/5", "the one number 6/5"),
        ("d20", "cost", "0,5€", "1/2", "the one number 1/2"),
        ("d20", "cost", "1,234.5", "2469/2", "the one number 2469/2"),
        ("d20", "sides", "6,100", "6100", "the one number 6100"),
        ("d20", "sides", "6，100", "6100", "the one number 6100"),
        ("d20", "sides", "6 100", "6100", "the one number 6100"),
        ("d20", "digits", "10,0", "10", "the one number 10"),
        ("new21", "n", "21,100,200", "21100200", "the one number 21100200"),
        ("blackjack", "players", "1,500", "1,500", "the list 1, 500"),
        ("blackjack", "players", "2..3,020", "2..3,20", "the list 2..3, 20"),
    ],
)
def test_a_comma_that_could_be_either_gets_a_note(report, game, key, typed, read, reading):
    asked, err = request_of(report, game, f"--{key}", typed)
    assert (asked[key], err.count("\n")) == (read, 1)
    assert err.startswith(f'Note: --{key}: "{typed}" was read as {reading}')


@pytest.mark.parametrize(
    "arguments",
    [
        ["d20", "--sides", "1,000,000"],
        ["d20", "--cost", "0,05"],
        ["d20", "--cost", "1 1/2"],
        ["blackjack", "--players", "2,4,100"],
        ["blackjack", "--players", "2,100,200"],
        ["blackjack", "--players", "2,1000"],
        ["blackjack", "--players", "2,", "100"],
    ],
)
def test_a_comma_with_one_meaning_gets_none(report, arguments):
    assert request_of(report, *arguments)[1] == ""


def test_python_is_told_too_but_a_stored_request_is_not_doubted(report):
    with pytest.warns(InputWarning, match="players: .* was read as the list 1, 500"):
        reports.build("d20", players="1,500", formats="md")
    assert report("verify").err == ""
