"""Sentences about unusual games, each held against what the rules allow."""

import csv
import json
from fractions import Fraction
from pathlib import Path

import pytest

import reports
from derive import games
from tests import oracles
from tests.continuous_games import text


def solved(report, *options, **keys):
    Path("g.toml").write_text(text(**keys))
    _, out, err = report("solve", "g.toml", *options)
    return out + err


def built(report, **keys):
    Path("g.toml").write_text(text(**keys))
    assert report("build", "g.toml", "--format", "md").status == 0
    return " ".join(Path("out/report.md").read_text().split())


def test_a_rule_that_mostly_stops_is_not_said_never_to(report):
    search = {"score": "latest", "cost": 0.02}
    assert "may never stop: from draw 2 on" in solved(
        report, rule="draws == 1 and score > 0.1", **search
    )
    assert "it never stops" in solved(report, rule="score > 2", **search)


def test_a_choice_in_a_tiny_range_is_a_choice(report):
    # One more draw from s is worth (e^2 - s^2)/2, so the threshold is nearly e^2/2.
    assert "Stop at 5.00e-141 or more." in solved(report, bust="score > 1e-70")


def test_a_dead_end_is_a_choice_to_avoid(report):
    def actions(state):
        risk = games.chance([("99/100", games.end(100)), ("1/100", games.go("trap"))])
        return {"wait": games.go("trap")} if state else {"stay": games.end(1), "risk": risk}

    reports.build(games.Game(0, actions), formats="md")
    page = Path("out/report.md").read_text()
    assert "risks a dead end" in page
    assert "at the start, stay" in page
    assert "never a choice" not in page


def test_no_threshold_is_out_of_reach(report):
    keys = {"draw": [0, 0, 1], "max_draws": 5, "payoff": "score >= 2"}
    assert "\n  1           always draw\n" in solved(report, **keys)
    assert "stop at 0 and 2 or more; at 0 and 2 it" in solved(report, **keys)
    values = json.loads(solved(report, "--json", **keys))["values"]
    named = {name: entry["exact"] for name, entry in values.items() if "stop_at" in name}
    assert named == {"g.stop_at.draw.2": "2", "g.stop_at.draw.3": "2"}


@pytest.mark.parametrize(
    ("keys", "absent"),
    [
        ({"draw": "d2", "must_stop": "score == 5"}, "Add must_stop"),
        ({"bust": "5 < score < 6", "must_stop": "score < 1"}, "Add a bust"),
        ({"score": "latest", "cost": -1}, "Add a cost"),
    ],
)
def test_no_advice_asks_for_what_the_file_has(report, keys, absent):
    refusal = solved(report, **keys)
    assert refusal.startswith("g.toml: ")
    assert absent not in refusal


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"draw": "d6"},
        {"draw": "d6", "start": 3},
        {"draw": "d6", "players": 2},
        {"draw": "d6", "target": 10},
        {"draw": "uniform(0, 1)", "max_draws": 2},
    ],
)
def test_a_game_that_always_busts_says_why(report, keys):
    why = "Every first draw goes bust. In bust, score is the new score"
    assert why in solved(report, score="latest", bust="draw - score <= 0", **keys)
    assert why not in solved(report, score="latest", bust="score > 3", **keys)
    if "target" not in keys:
        assert why in built(report, score="latest", bust="draw - score <= 0", **keys)


@pytest.mark.slow
def test_named_cards_are_counted_in_numbers(report):
    deck = 'deck = {1 = 6, skull = "skulls", dust = 1}\nscore = "sum"'
    Path("g.toml").write_text(f"{deck}\n[parameters]\nskull = 0\ndust = 0\nskulls = 2")
    report("build", "g.toml", "--format", "md")
    cards = "2 of value 0 (skull), 1 of value 0 (dust) and 6 of value 1"
    assert cards in Path("out/report.md").read_text()


@pytest.mark.slow
def test_a_start_costs_no_derivation(report):
    pig = built(report, draw="d6", start=0, bust="draws > 0 and draw == 1")
    assert r"\frac{5 s + 20}{6} \le s" in pig
    rerolls = built(report, draw="d20", score="latest", start=0, cost=1)
    assert r"W = \frac{91}{6}" in rerolls
    assert r"V = \frac{85}{6}" in rerolls


@pytest.mark.slow
def test_a_sweep_gives_every_value(report):
    for game, name, value in (
        ("pig", "cost", "1/10"),
        ("pig-race", "target", 9),
        ("d20", "sides", 6),
    ):
        alone = json.loads(report("solve", game, "--json", "--set", f"{name}={value}").out)[
            "values"
        ]
        sweep = "solve", game, "--set", f"{name}={value},12"
        swept = json.loads(report(*sweep, "--json").out)["values"]
        row = next(csv.DictReader(report(*sweep, "--csv").out.splitlines()))
        for key, entry in alone.items():
            assert swept[f"{key}[{name}={value}]"] == entry
            assert Fraction(row[key.partition(".")[2]]) == Fraction(entry["decimal"])
    assert "bust_chance" in report("solve", "pig", "--set", "cost=0,1").out
    assert "bust_chance" not in report("solve", "three-rolls", "--set", "cost=0,1").out


def test_a_spreadsheet_can_round_no_exact_cell(report):
    sides = 1234567890123456789
    out = report("solve", "d20", "--csv", "--set", f"sides={sides}", "--cost", 0).out
    (row,) = csv.DictReader(out.splitlines())
    assert row["sides_exact"] == row["value_exact"] == f"{sides}/1"
    assert row["sides"] == row["value"] == f"{sides}.0"


@pytest.mark.parametrize("span", ["0..100000", "-1..1"])
def test_a_formula_blames_its_own_option(report, span):
    err = report("solve", "d20", "--sides", 100000, "--formula", f"cost={span}").err
    assert err.startswith("--formula: ")


def test_the_search_for_roots_counts_as_work(report):
    err = report("solve", "three-rolls", "--set", "max_draws=190", "--formula", "discount=0..1").err
    assert "past the limit of 700,000 steps" in err


@pytest.mark.slow
def test_no_control_code_reaches_a_document(report):
    game = games.Game(0, lambda _: {"st\x1b[1m\x07op": games.end(1), "qu\nit": games.end(0)})
    for path in reports.build(game).paths:
        if path.suffix != ".pdf":
            assert not {"\x1b", "\x07"} & set(path.read_text())


@pytest.mark.slow
@pytest.mark.parametrize(("n", "k", "points"), [(21, 17, 10), (9, 8, 3), (4, 2, 6)])
def test_new_21_shows_where_its_fraction_comes_from(report, n, k, points):
    report("build", "new21", "--n", n, "--k", k, "--max-points", points, "--format", "md")
    page = Path("out/report.md").read_text()
    lines = page.partition("Nothing is rounded.")[2].split("\n\n")[1].splitlines()[2:]
    rows = [
        [cell.strip(" $`").replace(r"\,", "") for cell in line.split("|")[1:-1]] for line in lines
    ]
    for score, chance, count, product in (map(Fraction, row) for row in rows):
        assert chance == oracles.new21_distribution(int(score), points).get(score)
        assert count == sum(k <= score + draw <= n for draw in range(1, points + 1))
        assert product == count * chance
    total = sum(Fraction(row[3]) for row in rows)
    assert total / points == oracles.new21_probability(n, k, points)
    assert "reading gives the exact chance" in " ".join(page.split())
