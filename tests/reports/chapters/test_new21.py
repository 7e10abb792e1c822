from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import numeric
from reports import chapters, request
from reports.chapters.new21 import _tree_size
from tests import oracles
from tests.charts import curves, drawn, prose


def bars(axes):
    return [(bar, group.get_label()) for group in axes.containers for bar in group]


@pytest.mark.parametrize(
    ("n", "k", "points"), [(21, 17, 10), (0, 0, 90), (5, 0, 3), (3, 9, 1), (2, 3, 50), (99, 3, 7)]
)
def test_a_bar_for_each_score(n, k, points):
    axes = drawn("new21", "distribution", n=n, k=k, max_points=points)
    chances = oracles.new21_distribution(k, points)
    found = {round(bar.get_center()[0], 9): (bar.get_height(), label) for bar, label in bars(axes)}
    assert found == {
        score: (pytest.approx(chance, abs=1e-9), "at most $n$" if score <= n else "above $n$")
        for score, chance in chances.items()
    }
    dashed = [(line.get_xdata()[0], line.get_label()) for line in axes.lines]
    assert dashed == ([(n, f"$n = {n}$")] if n in chances else [])


@pytest.mark.slow
@pytest.mark.parametrize("n", [170, 171, 250, 342])
def test_the_bands_have_the_right_areas_and_change_colour_at_n(n):
    k, points = 170, 173
    axes = drawn("new21", "distribution", n=n, k=k, max_points=points)
    chances, bands = oracles.new21_distribution(k, points), {}
    for bar, label in bars(axes):
        ends = bar.get_x(), bar.get_x() + bar.get_width()
        scores = range(*(k + round(end * points) for end in ends))
        assert {score <= n for score in scores} == {label == "at most $n$"}
        bands.setdefault(bar.get_height(), []).extend(scores)
    assert len(bands) == 50
    assert [score for scores in bands.values() for score in scores] == sorted(chances)
    for height, scores in bands.items():
        area = height * len(scores) / points
        assert area == pytest.approx(sum(chances[score] for score in scores), abs=1e-9)
    assert axes.lines[0].get_xdata()[0] == pytest.approx((n - k) / points)
    assert axes.lines[0].get_label() == "$(n - k)/W$"


def test_far_out_the_bars_follow_the_printed_limit():
    axes = drawn("new21", "distribution", n=10**18, k=10**18, max_points=9)
    limit = [Fraction(2 * (9 - j), 9 * 10) for j in range(9)]
    assert [bar.get_height() for bar, _ in bars(axes)] == pytest.approx(limit)
    assert (axes.lines[0].get_xdata()[0], axes.lines[0].get_label()) == (0, "$n - k = 0$")


@pytest.mark.parametrize(("points", "counted"), [(1, 2), (10, 10), (99, 25)])
def test_the_work_curves(points, counted):
    ways = [1]  # to reach each score
    for _ in range(25):
        ways.append(sum(ways[-counted:]))
    assert curves(drawn("new21", "work", max_points=points)) == {
        "recursion tree": [(k, 1 + counted * sum(ways[:k])) for k in range(1, 14)],
        "memoised search": [(k, 1 + k * counted) for k in range(1, 26)],
        "sliding window": [(k, k + counted) for k in range(1, 26)],
    }


@pytest.mark.parametrize("points", [1, 2, 3, 10, 60])
def test_every_pole_but_1_lies_outside_the_unit_circle(points):
    nearest, *others = sorted(np.roots([1] * points + [-points]), key=abs)
    assert nearest == pytest.approx(1)
    assert len(others) == points - 1
    assert all(abs(pole) > 1.01 for pole in others)


@given(st.integers(0, 11), st.integers(1, 14))
def test_the_size_of_the_tree_is_known_before_it_is_walked(k, points):
    assert _tree_size(k, points) == numeric.new21.recursion_tree(k=k, max_points=points).work


@pytest.mark.parametrize(
    ("k", "points", "skipped"),
    [
        (21, 2, [None, None, None]),
        (0, 10**7, [None, None, "it would visit over 3,000,000 scores"]),
        (40, 2, ["it would visit over 3,000,000 scores", None, None]),
    ],
)
def test_a_check_is_skipped_only_for_the_reason_given(k, points, skipped):
    (chapter,) = chapters.of(request.make(["new21"], n=k, k=k, max_points=points))
    assert [check.skipped for check in chapter.checks[:3]] == skipped


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--n 0 --k 0 --max-points 1e30", "The final score is at most 0, so it cannot pass n."),
        ("--n 4 --k 5 --max-points 1", "The final score is at least k, which is above n."),
        ("--n 18 --max-points 3", r"it tends to \frac{5}{6}."),
    ],
)
def test_each_game_gets_the_sentence_that_holds_for_it(report, options, said):
    assert said in prose(report, f"new21 {options}")
