from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive import d20
from reports import chapters, request
from tests import oracles
from tests.charts import curves, drawn, prose

GAMES = [(20, 1), (6, 1), (1, 0), (1, 5), (20, 0), (4, 10**12), (3000, Fraction(1, 3))]


@pytest.mark.parametrize(("sides", "cost"), GAMES)
def test_the_curve_the_rings_and_the_simulated_points(sides, cost):
    axes = drawn("d20", "value", sides=sides, cost=cost)
    values = [oracles.d20_value(threshold, sides, cost) for threshold in range(sides)]
    lines, (bottom, top) = curves(axes), axes.get_ylim()
    assert (lines["exact"][0][0], lines["exact"][-1][0]) == (0, sides - 1)
    for threshold, height in lines["exact"]:
        value = values[int(threshold)]
        assert height == pytest.approx(value) or max(height, value) < bottom
    best = max(values)
    assert lines["best"] == [(t, float(best)) for t, value in enumerate(values) if value == best]
    assert bottom < best < top

    ((means, _, (bars,)),) = axes.containers
    for (threshold, mean), ends in zip(means.get_xydata(), bars.get_segments(), strict=True):
        standard_error = (ends[1][1] - ends[0][1]) / 4
        assert abs(mean - values[int(threshold)]) <= 5 * standard_error

    (chapter,) = chapters.of(request.make(["d20"], sides=sides, cost=cost))
    assert chapter.leaves_the_chart == (min(values) < bottom)


def test_a_vast_die_is_drawn_to_scale():
    """With a cost of S / 8, a threshold of tS wins about S ((1 + t) / 2 - t / (8 (1 - t)))."""
    lines = curves(drawn("d20", "value", sides=8 * 10**400, cost=10**400))
    for t, height in lines["exact"][:-1]:
        assert height == pytest.approx((1 + t) / 2 - t / (8 * (1 - t)))
    assert lines["best"] == [pytest.approx((1 / 2, 5 / 8))]


@given(st.integers(1, 200), st.fractions(0, 150, max_denominator=12))
def test_the_excess_of_a_roll_has_the_mean_that_the_proof_needs(sides, cost):
    value = d20.solve(sides=sides, cost=cost).value
    assert sum(max(face - value + cost, 0) for face in range(1, sides + 1)) == cost * sides


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ("--cost 0", "none can win more than the top face", ["V - c", "off the chart"]),
        ("--cost 1e30", "re-rolling never pays", ["next to that root", "simulated point"]),
        ("--cost 9.9", "next to that root", ["never pays"]),
        ("", r"as 18 and not 17.5, which gives \frac{47}{3} \approx 15.67.", []),
        ("--sides 1", "With 1 side and", ["off the chart"]),
    ],
)
def test_each_game_gets_the_argument_that_holds_for_it(report, options, said, unsaid):
    text = prose(report, f"d20 {options}")
    assert said in text
    assert [words for words in unsaid if words in text] == []


def test_one_side_is_singular(report):
    assert ": 1 side, and" in report("solve", "d20", "--sides", "1").out
