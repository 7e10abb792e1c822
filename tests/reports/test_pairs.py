"""Each kind of game meets each command and option. Every pair works, or is refused by name."""

import json
import re
from pathlib import Path

import pytest
import tomli_w

from tests import oracles

PARAMETER = "\n[parameters]\nc = 1"
PYTHON = """from derive import games

def game(c=1):
    roll = games.uniform(games.go(face) for face in range(1, 5))
    again = {"pay": games.go(0, -c)}
    return games.Game(0, lambda s: {"keep": games.end(s)} | again if s else {"roll": roll})
"""
ACTIONS = """
[state]
score = 0
[actions.bank]
end = true
[actions."roll $_&"]
each = {n = "1..2"}
when = "draws < 2"
draw = "(n)d3"
next = {score = "score + draw"}
bust = "count(1) > 0"
"""
VARIABLES = """score = "sum"
bust = "bad_luck > 1"
bust_payoff = "c * score / 4"
[deck]
skull = {count = 2, bad = 1}
gem = {count = 2, value = 3}
[state]
bad_luck = 0
[next]
bad_luck = "bad_luck + bad"
"""
KINDS = {
    "variables.toml": VARIABLES + PARAMETER,
    "actions.toml": 'minimize = true\ndiscount = 0.9\npayoff = "c - score"' + ACTIONS + PARAMETER,
    "action-seats.toml": 'players = 2\npayoff = "score // c"' + ACTIONS + PARAMETER,
    "action-race.toml": 'players = 2\ntarget = "6 * c"' + ACTIONS + PARAMETER,
    "finite.toml": 'draw = "d4"\nscore = "latest"\ncost = "c / 2"' + PARAMETER,
    "discounted.toml": 'draw = "d3"\nscore = "max"\ndiscount = 0.9\ncost = "-c / 9"' + PARAMETER,
    "seats.toml": 'deck = [1, 2, 2]\nscore = "sum"\nbust = "score > 2 + c"\nplayers = 2'
    + PARAMETER,
    "continuous.toml": 'draw = "uniform(0, 9)"\nscore = "latest"\ncost = "c"' + PARAMETER,
    "round.toml": 'draw = [0, 1, 2, 3]\nscore = "sum"\nbust = "draw == 1"\ntarget = "6 * c"\n'
    + 'players = 2\nending = "round"\nbanks = [1, 0]'
    + PARAMETER,
    "race.toml": 'draw = "d3"\nscore = "sum"\nbust = "draw == 1"\ntarget = "6 * c"\nplayers = 2'
    + PARAMETER,
    "hidden.toml": 'draw = "d4"\nscore = "sum"\nbust = "score > 4 + c"\nplayers = 3\nhidden = true'
    + PARAMETER,
    "hidden-actions.toml": 'players = 2\nhidden = true\npayoff = "score // c"'
    + ACTIONS
    + PARAMETER,
    "hidden-law.toml": 'draw = "exponential(c)"\nscore = "latest"\nmax_draws = 3\n'
    + "players = 2\nhidden = true"
    + PARAMETER,
    "program.py": PYTHON,
}
NO_FORMULA = {
    "action-seats.toml": "several players",
    "action-race.toml": "a target",
    "seats.toml": "several players",
    "continuous.toml": "a continuous draw",
    "race.toml": "a target",
    "round.toml": "a target",
    "hidden.toml": "several players",
    "hidden-actions.toml": "several players",
    "hidden-law.toml": "a continuous draw",
    "program.py": "Python",
}


@pytest.fixture(params=KINDS)
def file(request, report):
    Path(request.param).write_text(KINDS[request.param])
    return request.param


@pytest.mark.slow
def test_solve_and_check_agree_at_any_setting(report, file):
    name = Path(file).stem
    for options in [], ["--set", "c=2"], ["--no-limits"]:
        found = json.loads(report("solve", file, "--json", "--digits", "9", *options).out)
        claim = f"{name}.value={found['values'][f'{name}.value']['decimal']}"
        assert report("check", file, claim, *options).status == 0


@pytest.mark.parametrize(
    "options", ["--strategy", "--strategy --csv", "--set c=1,2", "--set c=1..2 --csv"]
)
def test_tables(report, file, options):
    status, out, err = report("solve", file, *options.split())
    assert (status, err) == (0, "")
    assert len(out.splitlines()) > 1


def test_a_formula(report, file):
    status, out, err = report("solve", file, "--formula", "c=1..2")
    if file in NO_FORMULA:
        assert (status, err.count("\n")) == (2, 1)
        assert NO_FORMULA[file] in err
    else:
        assert (status, "exact formula in c" in out) == (0, True)


@pytest.mark.large
def test_all_kinds_in_one_swept_report_that_compiles_and_verifies(report, pdflatex):
    for name, text in KINDS.items():
        Path(name).write_text(text)
    assert report("build", *KINDS, "--set", "c=1,2", "--digits", "8").status == 0
    assert report("verify", "out", "program.py").status == 0
    log = pdflatex(Path("out/report.tex"))
    assert "Output written" in log
    assert "Overfull" not in log


DICE = {"draw": "d4", "score": "sum", "bust": "score > 5"}
LAW = DICE | {"draw": "uniform(0, 6)"}
COLUMNS = {
    "Alone": DICE,
    "Seats": DICE | {"players": 2},
    "Hidden": DICE | {"players": 2, "hidden": True},
    "Race": DICE | {"players": 2, "target": 6, "ending": "round"},
    "Continuous, alone": LAW,
    "Continuous, seats": LAW | {"players": 2},
    "Continuous, hidden": LAW | {"players": 2, "hidden": True},
}
KEYS = {
    "max_draws": {"max_draws": 2},
    "must_stop": {"must_stop": "score > 4.5"},
    "payoff": {"payoff": "2 * score"},
    "start": {"start": 1},
    "cost": {"cost": 1},
    "discount": {"discount": 0.9},
    "bust_payoff": {"bust_payoff": 1},
    "minimize": {"minimize": True},
    "rule": {"rule": "score >= 3"},
    "ties": {"ties": "later"},
    "[state]": {"state": {"n": 0}, "next": {"n": "1 - n"}},
    "[define]": {"define": {"high": "score > 5"}, "bust": "high"},
}
COMMANDS = {
    "--set": "solve game.toml --set c=1,2",
    "--formula": "solve game.toml --formula discount=1/2..1",
    "export": "export game.toml",
}


def with_feature(keys, feature):
    if feature == "[actions]":
        roll = {"draw": keys["draw"], "next": {"score": "score + draw"}, "bust": keys["bust"]}
        actions = {"bank": {"end": True}, "roll": roll}
        rest = {key: value for key, value in keys.items() if key not in DICE}
        return rest | {"state": {"score": 0}, "actions": actions}
    if feature == "--set":
        return keys | {"bust": "score > 4 + c", "parameters": {"c": 1}}
    return keys | KEYS.get(feature, {})


def table_of_features():
    manual = (oracles.ROOT / "docs" / "game-files.md").read_text(encoding="utf-8")
    table = re.search(r"(?m)^\| Feature .*\n.*\n(\|.*\n)+", manual)[0]
    headings, _, *rows = (
        [cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()
    )
    assert headings[1:] == list(COLUMNS)
    return {name: row[1:] for row in rows for name in re.findall("`(.*?)`", row[0])}


@pytest.mark.slow
@pytest.mark.parametrize("feature", [*KEYS, "[actions]", *COMMANDS])
def test_the_manuals_table_says_what_goes_with_what(report, feature):
    found = []
    for keys in COLUMNS.values():
        Path("game.toml").write_text(tomli_w.dumps(with_feature(keys, feature)))
        command = COMMANDS.get(feature, "solve game.toml").split()
        status, _, err = report(*command, *["--digits", "3"] * (feature != "export"))
        assert (status, err.count("\n")) in ((0, 0), (2, 1))
        found.append("" if status else "yes")
    assert found == table_of_features()[feature]
