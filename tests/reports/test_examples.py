"""The shipped examples give the answers that are known for them."""

import json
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
    ],
)
def test_exact_answers(report, name, options, value):
    assert values(report, name, *options)["value"] == Fraction(value)


def test_solitaire_pig(report):
    assert oracles.rounded(values(report, "solitaire-pig")["value"], 15) == "12.545232351955443"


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
    assert (found["value"], found["bust_chance"], found["stop_at"]) == (win, 1 - win, 8)
    assert report("build", "secretary", "--format", "md").status == 0
    results = Path("out/report.md").read_text().partition("| Result | Chance |")[2].split("\n\n")[0]
    assert [row.split("|")[1].strip(" $`") for row in results.splitlines()[2:]] == ["0", "1"]
