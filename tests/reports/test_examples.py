"""The shipped examples give the answers that are known for them."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from tests import oracles


def values(report, name, *options):
    found = json.loads(report("solve", name, "--json", *options).out)["values"]
    return {key.partition(".")[2]: Fraction(entry["exact"]) for key, entry in found.items()}


@pytest.mark.parametrize(
    ("name", "options", "value"),
    [
        ("four-dice", [], "989065/52488"),
        ("flip-7", [], "154813132069/8338880550"),
        ("american-put", [], "19198168671640000/3486839332641291"),
        ("american-put", ["--set", "strike=130"], "30"),
        ("quacks", [], "712/105"),
        ("quacks", ["--set", "keep=0.5"], "1501/210"),
        ("best-candidate", [], "3407275/8868288"),
        ("rising-die", [], "49/12"),
        ("casino-blackjack", [], "-3714413372355523782086/19004963774880799438801"),
        ("casino-blackjack", ["--set", "up=6"], "102757436473187047/665416609183179841"),
        ("unknown-coin", [], "45667/27720"),
        ("exploding-die", [], "21/5"),
    ],
)
def test_exact_answers(report, name, options, value):
    assert values(report, name, *options)["value"] == Fraction(value)


def test_solitaire_pig_in_python_and_as_a_file(report):
    value = values(report, "solitaire-pig")["value"]
    assert oracles.rounded(value, 20) == "12.54523235195544278498"
    assert values(report, "pig-alone")["value"] == value


@pytest.mark.large
def test_hog(report):
    assert report("check", "hog.value=0.52986921891329236597").status == 0


@pytest.mark.slow
def test_farkle_has_the_published_figures(report):
    assert report("check", "farkle.value=446.57144", "farkle.bust_chance=0.205964").status == 0


def rows(printed):
    return [re.split(" {2,}", line.strip()) for line in printed.splitlines()[2:]]


@pytest.mark.slow
def test_incan_gold_has_a_card_by_hazards(report):
    printed = report("solve", "incan-gold").out
    assert "20839072607/1201800600" in printed
    heading, *card = (row for row in rows(printed) if len(row) == 2)
    assert heading == ["hazards", "Best play"]
    leaving = {row[0]: re.search(r"stop at (\d+) or more", row[1])[1] for row in card[-5:]}
    assert leaving == {"1": "42", "2": "25", "3": "18", "4": "14", "5": "12"}


@pytest.mark.parametrize(("up", "hard", "soft"), [(10, 17, 19), (6, 12, 18), (2, 13, 18)])
def test_blackjack_has_the_familiar_card(report, up, hard, soft):
    text = report("examples", "casino-blackjack").out
    unnamed = text.replace('soft = "ace and hand <= 11"\n', "")
    for text_of_file, heading in (text, "soft"), (unnamed, "ace and hand <= 11"):
        Path("game.toml").write_text(text_of_file.replace("if soft", f"if {heading}"))
        assert rows(report("solve", "game.toml", "--set", f"up={up}").out)[:3] == [
            [heading, "Best play"],
            ["no", f"stand if total is {hard} or more, else hit"],
            ["yes", f"stand if total is {soft} or more, else hit"],
        ]


def test_quacks_speaks_of_white(report):
    assert rows(report("solve", "quacks").out)[0] == ["white", "white3 left", "Best play"]


def test_the_reservation_wage(report):
    found = values(report, "job-search")
    assert float(found["value"] / 100) == pytest.approx(47.316499766526, abs=1e-11)
    assert found["stop_at"] == 48


@pytest.mark.slow
def test_pass_the_pigs_stops_where_the_risk_outweighs_the_gain(report):
    lines = report("examples", "pass-the-pigs").out.partition("[draw]\n")[2].split("\n\n")[0]
    pairs = (line.split(" = ") for line in lines.splitlines())
    weights = {int(face): Fraction(weight) for face, weight in pairs}
    break_even = sum(face * weight for face, weight in weights.items()) / weights[0]
    assert values(report, "pass-the-pigs")["stop_at"] - 1 < break_even < 23
    assert report("build", "pass-the-pigs", "--format", "md").status == 0
    assert "0 (weight 21.0796)" in Path("out/report.md").read_text()


@pytest.mark.slow
def test_the_secretary_wins_or_loses(report):
    found = values(report, "secretary")
    win = Fraction(7, 20) * sum(Fraction(1, seen) for seen in range(7, 20))
    assert (found["value"], found["bust_chance"], found["stop_at"]) == (win, 0, 8)
    assert report("build", "secretary", "--format", "md").status == 0
    results = Path("out/report.md").read_text().partition("| Result | Chance |")[2].split("\n\n")[0]
    assert [row.split("|")[1].strip(" $`") for row in results.splitlines()[2:]] == ["0", "1"]
