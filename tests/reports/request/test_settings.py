"""Reading --set and --formula."""

import json
import shlex
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reports
from derive import InputError, LimitError
from derive.inputs import lists
from reports import request
from reports.command import arguments


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2", [2]),
        ("5, 1;2, 1", [5, 1, 2]),
        ("[1, 2]", [1, 2]),
        ("6..8", [6, 7, 8]),
        ("6-8", [6, 7, 8]),
        ("6 to 8", [6, 7, 8]),
        ("-1 .. 1", [-1, 0, 1]),
        ("0..0.3:0.1", [0, F(1, 10), F(1, 5), F(3, 10)]),
        ("0..1:2/5, 9", [0, F(2, 5), F(4, 5), 9]),
        ("90%..100%:5%", [F(9, 10), F(19, 20), 1]),
        ("1 1/2, 1e-2, $3", [F(3, 2), F(1, 100), 3]),
        (range(3), [0, 1, 2]),
        ([0.1, "1/3", "2..3"], [F(1, 10), F(1, 3), 2, 3]),
    ],
)
def test_values_as_people_type_them(typed, expected):
    assert list(lists.read("x", typed)) == expected


@given(st.lists(st.fractions(-3, 3, max_denominator=2), min_size=1, unique=True), st.booleans())
def test_written_values_read_back(row, ascending):
    row = sorted(row) if ascending else row
    assert list(lists.read("x", lists.write(row))) == row


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--set cots=1", 'd20 has no parameter "cots". Did you mean cost?'),
        ("--set cost", 'cannot read "cost"'),
        ("--set cost=", "has no value"),
        ("--set cost=3..1", "Did you mean 1..3?"),
        ("--set cost=0.1..0.9", "needs a step"),
        ("--set cost=0:3:1", "A range is 6..20"),
        ("--set cost=0..3:0", "must be above 0"),
        ("--set sides=1,000", "ambiguous"),
        ("--set sides=6 100", "ambiguous"),
        ("--set sides=2.5", "--set sides: must be a whole number"),
        ("--set sides=1..10^50", "past the limit of 10,000"),
        ("--set sides=1..101 --set cost=1..100", "10,100 settings is past the limit"),
        ("--set cost=1..100 --digits 1000000", "digits in all"),
        ("--formula cost=1", "not a range"),
        ("--formula cost=1..1", "not a range"),
        ("--formula cost=0..3:1", "needs no step"),
        ("--formula cost=0..3 --formula sides=2..3", "takes one parameter"),
        ("--formula p=0..1", 'no parameter "p"'),
        ("--json --csv", "does not go with --json"),
        ("--strategy --set cost=1,2", "one value for cost"),
        ("--set cost=-2..-1", "no setting can be solved. At cost = -2"),
    ],
)
def test_bad_settings_are_refused_by_name(report, flags, message):
    status, out, err = report("solve", "d20", *flags.split())
    assert (status, out) == (2, "")
    assert message in err


def test_an_endless_list_is_refused():
    with pytest.raises(LimitError):
        lists.read("x", iter(lambda: 1, 0))
    with pytest.raises(InputError, match="must be a number"):
        lists.read("x", None)


@pytest.mark.parametrize(
    "flags",
    [
        "--set COST = 1, 2 --set sides=6",
        "--set cost=1 --set cost=2 --set sides=6",
        "--set cost=1..2,sides=6",
        "--set cost=1 to 2 --sides 6",
    ],
)
def test_ways_of_asking_for_one_sweep(report, flags):
    expected = report("solve", "d20", "--set", "cost=1,2", "--set", "sides=6")
    assert report("solve", *flags.split(), "d20") == expected
    assert expected.status == 0


def test_a_game_after_a_setting_stays_a_game():
    words = ["--set", "cost=1,", "../game.toml"]
    assert arguments.rejoined(words) == words


def test_one_value_is_like_the_flag(report):
    for game, name, flag in ("d20", "sides", "--sides"), ("new21", "max-points", "--max-points"):
        assert report("solve", game, "--set", f"{name}=6") == report("solve", game, flag, 6)
    by_set = report("solve", "blackjack", "--set", "players=2..3")
    assert by_set == report("solve", "blackjack", "--players", "2..3")


@pytest.mark.slow
def test_the_option_of_an_absent_game_acts_as_set(report):
    for command, option, name in (
        ("solve pig --json", "--cost 1", "cost=1"),
        ("solve pig --json", "--cost 50c", "cost=1/2"),
        ("solve pig --json", "--cost -1/9", "cost=-1/9"),
        ("solve dice-21 --csv", "--players 1-3", "players=1..3"),
        ("check wheel.value=0.308", "--players 2", "players=2"),
    ):
        found = report(*command.split(), *option.split())
        assert found == report(*command.split(), "--set", name) != report(*command.split())
    assert report("check", "wheel.value=0.308", "--players", 2).status == 1
    assert reports.build("three-rolls", cost=9, formats="md").values["three-rolls.value"] == 3.5
    assert report("verify").status == 0


def test_it_stays_with_its_own_game_where_that_is_there(report):
    assert report("check", "d20.value=20", "pig.value=8.14", "--cost", 0).status == 0


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve d20 --players 3", '--players: d20 has no parameter "players"'),
        ("check pig.value=8 --sides 3", '--sides: pig has no parameter "sides"'),
        ("solve d20 --cost 3 --set cost=2", "--cost: --set gives cost another value"),
        ("solve pig --cost 3 --set cost=2", "--cost: --set gives cost another value"),
        ("solve pig --cost 0,5", '--cost: "0,5" could be one number or a list'),
        ("solve pig --set target=10.000", "--set target: the point in 10.000 could separate"),
        ("solve pig --set cost=1-1/6", '--set cost: the dash in "1-1/6"'),
        ("solve spare.toml --set n=1..3", "--set: nothing in spare reads n"),
        ("check spare.value[n=2]=1", "spare.value[n=2]: nothing in spare reads n"),
        ("solve spare.toml --set m=2 --set half=1", "--set: nothing in spare reads half"),
    ],
)
def test_a_setting_that_would_be_lost_or_misread_is_refused(report, command, message):
    parameters = 'n = 1\nm = "2 * half"\nhalf = 1'
    Path("spare.toml").write_text(f'draw = "d(m)"\nscore = "latest"\n[parameters]\n{parameters}')
    status, _, err = report(*command.split())
    assert (status, err[: len(message)]) == (2, message)


@pytest.mark.parametrize("formula", ["Cost=1/4..3", {"cost": (0.25, 3)}])
def test_the_request_survives_its_json_and_its_command(formula):
    given = {"sides": 6, "max_draws": "9,2..5", "players": 1}
    asked = request.make(["d20", "pig"], parameters=given, formula=formula)
    assert asked.formula == ("cost", F(1, 4), 3)
    again = request.from_json(json.loads(json.dumps(asked.to_json())), {})
    assert (again.grid, again.formula) == (asked.grid, asked.formula)
    assert again.parameters["sides"] == 6
    assert " ".join(shlex.split(" ".join(again.command()))) == (
        "report build d20 pig --seed 0 --set sides=6 --set max_draws=9,2..5 --set players=1 "
        "--formula cost=1/4..3"
    )


@pytest.mark.parametrize(
    ("game", "flags", "cause"),
    [
        ("d20", "--cost 1.000", "could separate thousands"),
        ("pig", "--cost 1.000", "could separate thousands"),
        ("pig", "--cost 1,500", "one number or a list"),
        ("spare.toml", "--formula price=0..2", "reads price"),
    ],
)
def test_every_way_to_set_a_number_has_the_same_doubts(report, game, flags, cause):
    Path("spare.toml").write_text(
        'draw = "d6"\nscore = "latest"\ncost = 1\n[parameters]\nprice = 1'
    )
    status, _, err = report("solve", game, *flags.split())
    assert status == 2
    assert cause in err
