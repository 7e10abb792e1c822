"""What a finite game's chapter shows, and what it leaves out."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from reports.chapters.game import tables
from tests import oracles
from tests.brute_force import best_of_file
from tests.charts import curves, drawn, prose


@pytest.mark.slow
def test_what_never_happens_is_only_a_named_value(report):
    assert "bust" not in report("solve", "three-rolls").out
    assert "Chance of bust" not in prose(report, "three-rolls")
    assert "three-rolls.bust_chance" in json.loads(Path("out/results.json").read_text())["values"]
    assert "Chance of bust" in report("solve", "pig").out


@pytest.mark.slow
def test_the_rules_of_a_deck_name_only_what_can_happen(report):
    deck = 'deck = {"1" = 4, "2" = 4, "3" = 4}\nscore = "sum"\nbust = "score > 6"\n'
    Path("all.toml").write_text(deck)
    Path("four.toml").write_text(deck + "max_draws = 4")
    assert "deck is empty" in prose(report, "all.toml")
    text = prose(report, "four.toml")
    assert "deck is empty" not in text
    assert "Its cards are 4 of each of 1, 2 and 3." in text
    assert "taking one of the ways to reach each score" in text


@pytest.mark.slow
def test_tables_have_the_digits_asked_for_and_every_fraction_of_the_first_page(report):
    text = prose(report, "red-and-black --digits 4").replace(r"\,", "")
    value = Fraction(*map(int, re.search(r"V = \\frac\{(\d+)\}\{(\d+)\}", text).groups()))
    assert f"| {value} | {oracles.rounded(value, 4)} |" in text
    results = text[text.index("# Results") : text.index("# Independent checks")]
    assert {len(places) for places in re.findall(r"\| \d+\.(\d+) ", results)} == {4}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["pig-race --set target=10", "house-selling"])
def test_digits_reach_the_results_of_every_kind_of_game(report, game):
    text = prose(report, f"{game} --digits 4")
    results = text[text.index("# Results") : text.index("# Independent checks")]
    assert {len(places) for places in re.findall(r"\| \d+\.(\d+) ", results)} == {4}


@pytest.mark.slow
def test_digits_reach_the_table_of_a_sweep(report):
    assert "| 1 | 15.1667 |" in prose(report, "d20-puzzle --set cost=0..2 --digits 4")


@pytest.mark.slow
def test_the_first_page_has_the_rules_and_then_the_seats_in_line(report):
    page = prose(report, "wheel --digits 4").partition("The game and its solution")[0]
    rules = (
        "3 players in turn draw from 20 values (5 to 100), adding up, at most twice; "
        "it is a bust when the score is above 100; the highest score wins."
    )
    assert page.index(rules) < page.index("P_{1}")
    assert re.findall(r"P_\{(\d)\}[^&]+& \\approx", page) == ["1", "2", "3"]
    report("build", "wheel", "--format", "html")
    assert Path("out/report.html").read_text().count("<mtr>") >= 3


def test_a_column_keeps_to_one_notation():
    rare = Fraction(1, 10**9)
    rows = tables.distribution({Fraction(1, 3): rare, Fraction(1, 2): 1 - rare}, 4)
    assert [result for result, _ in rows] == ["1/3", "1/2"]
    assert all(r"\times" in chance for _, chance in rows)
    assert tables.distribution({Fraction(1, 2): Fraction(1)}, 2) == [["0.5", "1.00"]]
    awkward = {Fraction(0): Fraction(1, 2), Fraction(1750000, 104907): Fraction(1, 2)}
    assert [result for result, _ in tables.distribution(awkward, 4)] == ["0.0000", "16.6814"]
    assert tables.decimal_cell(rare, 4) == "{<}0.0001"
    assert tables.decimal_cell(Fraction(6, 10**5), 4) == "0.0001"


@pytest.mark.slow
def test_curves_that_overlap_give_way_to_their_difference(report):
    best = best_of_file(report("examples", "red-and-black").out)
    draws = int(re.search(r"afterwards, after draw (\d+)", prose(report, "red-and-black"))[1])
    worths = {spot.score: best.action_values(spot) for spot in best.states if spot.draws == draws}
    gains = {score: float(worth["draw"] - worth["stop"]) for score, worth in worths.items()}
    assert dict(curves(drawn("red-and-black", "actions"))["draw minus stop"]) == pytest.approx(
        gains
    )
