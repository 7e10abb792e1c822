"""A formula that is printed in the parameters is true wherever its printed conditions hold."""

import math
import re
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from derive import InputError, games
from reports import chapters, request
from tests.continuous_games import analysis, game, text

SEARCHES = [
    ({"cost": "c", "payoff": "score * k**2"}, {"c": 0.02, "k": 1}),
    ({"draw": "exponential(1)", "cost": "c", "payoff": "(1 - k) * score"}, {"c": 0.1, "k": 0.2}),
    ({"draw": "uniform(a, 1 + k**2)", "cost": "c"}, {"c": 0.02, "k": 1, "a": 0.2}),
    ({"cost": "c", "payoff": "a * k * score"}, {"c": 0.02, "k": 1, "a": 1}),
    ({"cost": "c", "payoff": "min(score, a)"}, {"c": 0.02, "a": 0.9}),
    ({"cost": "c", "bust": "score < a"}, {"c": 0.02, "a": 0.2}),
]
SPINS = [
    ({"cost": 0.245, "payoff": "-abs(score - a)"}, {"a": 0.5}),
    ({"cost": "c", "payoff": "-abs(score - a)"}, {"a": 0.4, "c": 0.01}),
    ({"payoff": "k * score + a"}, {"k": 2, "a": 1}),
    ({"payoff": "max(score, a)", "cost": "c"}, {"a": 0.3, "c": 0.01}),
    ({"bust": "score > a", "must_stop": "score < k"}, {"a": 0.9, "k": 0.1}),
    ({"draw": "exponential(k**2)", "payoff": "min(score, a)"}, {"a": 3, "k": 1}),
]
tenths = st.integers(-15, 15).filter(bool).map(lambda count: count / 10)
others = st.fixed_dictionaries({"a": tenths, "k": tenths, "c": st.sampled_from([0.01, 0.1, 0.6])})


def summary(keys, parameters, **more):
    asked = request.make([game(score="latest", parameters=parameters, **keys, **more)], digits=6)
    return chapters.of(asked)[0].summary(headline=False)


def evaluated(formula, names):
    return eval(formula, vars(math) | names)


@pytest.mark.slow
@pytest.mark.parametrize(("keys", "parameters"), SEARCHES)
def test_a_threshold(keys, parameters):
    printed = summary(keys, parameters)
    (condition,) = re.findall(r"shape of the rules, (.*), where t", printed)
    ((threshold, value),) = re.findall(
        r"shape, the threshold is (.*) and the value is (.*)\.", printed
    )
    held = []

    @settings(max_examples=40)
    @given(others)
    def holds(other):
        names = {name: other[name] for name in parameters}
        try:
            truth = analysis(score="latest", parameters=names, digits=12, **keys)
        except InputError:
            return
        spans = truth.strategy.lines[0].spans if truth.strategy.lines else []
        if [span.actions for span in spans] == [("draw",), ("stop",)]:
            stop_at = float(truth.thresholds["stop_at"])
            if evaluated(condition, names | {"t": round(stop_at, 9)}):
                held.append(names)
                assert evaluated(threshold, names) == pytest.approx(stop_at, abs=1e-9)
                assert games.Solution(truth).value == pytest.approx(
                    evaluated(value, names), abs=1e-9
                )

    holds()
    assert held


@pytest.mark.slow
@pytest.mark.parametrize(("keys", "parameters"), SPINS)
def test_a_recurrence(keys, parameters):
    printed = re.sub(r"V\([kj]\)", "v", summary(keys, parameters, max_draws=2))
    (first,) = re.findall(r"V\(1\) = (.*)", printed)
    ((step, again, condition),) = re.findall(
        r"\+ 1\) = (.*?)(?:, where w = (.*))?, as long as (.*)", printed
    )
    held = []

    @settings(max_examples=100)
    @example(parameters)
    @given(others)
    def holds(other):
        names = {name: other[name] for name in parameters}
        found = names | {"v": evaluated(first, names)}
        found["w"] = evaluated(again or "v", found)
        if evaluated(condition, found):
            held.append(names)
            truth = analysis(score="latest", parameters=names, digits=12, max_draws=2, **keys)
            assert games.Solution(truth).value == pytest.approx(evaluated(step, found), abs=1e-9)

    holds()
    assert held


def test_a_square_has_either_sign_and_a_logarithm_is_real():
    threshold = re.findall(r"shape, the threshold is (.*) and", summary(*SEARCHES[0]))[0]
    assert evaluated(threshold, {"c": 0.02, "k": -1}) == pytest.approx(0.8)
    assert "the threshold is log((1 - k)/c) and" in summary(*SEARCHES[1])


@pytest.mark.slow
def test_a_number_of_thousands_of_digits_is_no_crash(report):
    payoff = "score**23 * (score > 10**-200)"
    Path("g.toml").write_text(text(score="latest", max_draws=2, payoff=payoff))
    assert max(map(len, report("solve", "g.toml").out.splitlines())) < 100
    assert report("build", "g.toml").status == 0


@pytest.mark.slow
def test_a_name_with_an_underscore_stays_a_name(report):
    parameters = {"search_cost": 0.1}
    Path("g.toml").write_text(text("exponential(1)", "latest", parameters, cost="search_cost"))
    report("build", "g.toml", "--format", "html")
    formulas = re.findall("<math.*?</math>", Path("out/report.html").read_text())
    letters = [re.sub("<.*?>", "", formula) for formula in formulas]
    assert not any("\\" in formula for formula in letters)
    assert any("&#x0005F;" in formula or "_" in formula for formula in letters)
