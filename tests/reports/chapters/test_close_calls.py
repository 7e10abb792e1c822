"""A number that hangs on a close call is resolved or withheld."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from derive import LimitError, games
from tests.continuous_games import game, text
from tests.limits import lower_limit

PIG = 'draw = "d6"\nscore = "sum"\nbust = "draw == 1"\n'


def far_below(top):
    return {"score": "latest", "max_draws": 3, "payoff": f"max({top} - score, 0)"}


def tiny_gain(zeros):
    """Drawing is better, but only by 10^-zeros, and it risks a bust."""
    draw = games.chance([("1/3", games.bust()), ("2/3", games.end(3 + Fraction(1, 10**zeros)))])
    return games.Game(0, lambda _: {"stop": games.end(2), "draw": draw})


def test_more_digits_resolve_a_continuous_one(report):
    Path("g.toml").write_text(text("normal(100, 1)", **far_below(78)))
    assert report("check", "g.expected_draws=3.00").status == 0
    values = json.loads(report("solve", "g.toml", "--json", "--digits", 8).out)["values"]
    assert values["g.expected_draws"]["decimal"] == "3.00000000"


def test_one_that_stays_close_is_withheld_in_every_output(report):
    Path("g.toml").write_text(text("normal(100, 1)", **far_below(10)))
    sentence = "Expected draws: not given, as it hangs on a choice that is too close to call."
    assert sentence in report("solve", "g.toml").out
    for options in ["--json"], ["--csv"], ["--json", "--set", "cost=0,1"]:
        out = report("solve", "g.toml", *options).out
        assert "value" in out
        assert "expected_draws" not in out.replace("expected_draws[cost=1]", "")
    status, _, err = report("check", "g.expected_draws=1")
    assert (status, "too close to call" in err) == (2, True)
    assert report("build", "g.toml", "--format", "md").status == 0
    assert sentence in Path("out/report.md").read_text()
    with pytest.raises(LimitError, match="too close to call"):
        float(games.certify(game("normal(100, 1)", **far_below(10))).expected_draws)


@pytest.mark.parametrize("zeros", [200, 2000])
def test_more_digits_or_fractions_resolve_a_finite_one(zeros):
    best = games.certify(tiny_gain(zeros), 6)
    assert best.close_calls == (0,)
    assert (str(best.expected_draws), str(best.bust_chance)) == ("1.000000", "0.333333")
    assert len(best.distribution()) == 2


def test_a_finite_one_is_withheld_where_fractions_are_past_the_limits(monkeypatch):
    lower_limit(monkeypatch, "VALUE_DIGITS", 1500)
    best = games.certify(tiny_gain(2000), 6)
    assert str(best.value) == "2.000000"
    for read in lambda: best.expected_draws, lambda: best.bust_chance, best.distribution:
        with pytest.raises(LimitError, match="too close to call"):
            read()


def test_a_race_withholds_its_length_only_for_a_tie_that_it_cannot_prove(report, monkeypatch):
    tied = 'draw = [0, 1, 1]\nscore = "max"\nmax_draws = 2\nplayers = 2\ntarget = 9'
    Path("tied.toml").write_text(tied)  # on a 1, another draw changes nothing
    Path("fives.toml").write_text(PIG + 'payoff = "5 * score"\nplayers = 2\ntarget = 103')

    def values(file):
        stored = json.loads(report("solve", file, "--json", "--digits", 9).out)["values"]
        return {name.partition(".")[2]: entry["decimal"] for name, entry in stored.items()}

    exact = {file: values(file) for file in ("tied.toml", "fives.toml")}
    lower_limit(monkeypatch, "RACE_FRACTION_DIGITS", 1)
    assert values("fives.toml") == exact["fives.toml"]
    assert exact["tied.toml"].keys() - values("tied.toml").keys() >= {"expected_turns"}
    assert "too close to call" in report("solve", "tied.toml").out
