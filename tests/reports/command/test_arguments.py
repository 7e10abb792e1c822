import json
from pathlib import Path

import pytest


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
    assert (asked["players"], err) == ("2..4, 7, 8, 100", "")


@pytest.mark.parametrize("first", ["abc", "1..", "3..10002"])
def test_a_list_that_cannot_be_added_is_refused(report, first):
    status, _, err = report("solve", "blackjack", "--players", first, "--players", "2")
    assert (status, err.split()[0]) == (2, "--players:")


@pytest.mark.parametrize(
    ("game", "key"),
    [("d20", "sides"), ("d20", "cost"), ("d20", "digits"), ("new21", "max_points"), ("new21", "k")],
)
def test_of_a_repeated_number_the_last_counts(report, game, key):
    option = "--" + key.replace("_", "-")
    asked, err = request_of(report, game, option, "x", option, "6")
    assert (asked[key], err) == ("6", "")


def test_of_repeated_folders_the_last_counts(report):
    report("build", "d20", "--format", "md", "--out", "a", "--out", "b")
    assert [path.name for path in Path().iterdir()] == ["b"]


@pytest.mark.parametrize(
    ("game", "option", "typed", "shown"),
    [
        ("d20", "--cost", "1,2", "a re-roll costs 6/5"),
        ("d20", "--cost", "0,5€", "a re-roll costs 1/2"),
        ("d20", "--sides", "6,100", "6100 sides"),
        ("d20", "--sides", "6，100", "6100 sides"),
        ("d20", "--set", "cost=0,5", "at 2 settings of cost"),
        ("new21", "--n", "21,100,200", "at 21100200 or less"),
        ("blackjack", "--players", "1,500", "\n  500 "),
    ],
)
def test_the_answer_shows_how_a_comma_was_read(report, game, option, typed, shown):
    _, out, err = report("solve", game, option, typed)
    assert (shown in out, err) == (True, "")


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


def test_digits_that_can_only_be_thousands_are_no_table(report):
    assert "Write 3020 " in report("solve", "blackjack", "--players", "2..3,020").err
