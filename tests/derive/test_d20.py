from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from derive import d20
from tests import oracles

costs = st.fractions(0, 30, max_denominator=12)


@pytest.mark.parametrize(
    ("sides", "thresholds", "value"),
    [(20, (14,), "91/6"), (6, (2, 3), "4"), (100, (86,), "1223/14"), (1000, (955,), "8611/9")],
)
def test_known_answers(sides, thresholds, value):
    best = d20.solve(sides=sides)
    assert (best.thresholds, best.value) == (thresholds, Fraction(value))
    assert (best.threshold, best.stop_at) == (thresholds[0], thresholds[0] + 1)


@pytest.mark.parametrize("cost", [Fraction(n, 4) for n in (0, 1, 2, 3, 4, 6, 10, 12, 14, 100)])
def test_the_closed_form_equals_trying_every_threshold(cost):
    for sides in range(1, 45):
        values = [oracles.d20_value(threshold, sides, cost) for threshold in range(sides)]
        best = d20.solve(sides=sides, cost=cost)
        assert best.value == max(values)
        assert list(best.thresholds) == [
            t for t, value in enumerate(values) if value == max(values)
        ]
        assert (
            d20.expected_value(threshold=sides // 2, sides=sides, cost=cost) == values[sides // 2]
        )


@given(st.integers(1, 10**100), costs, costs)
def test_a_dearer_re_roll_never_helps(sides, cost, extra):
    cheap, dear = d20.solve(sides=sides, cost=cost), d20.solve(sides=sides, cost=cost + extra)
    assert dear.value <= cheap.value
    assert dear.threshold <= cheap.threshold


@given(st.integers(1, 10**100), costs)
def test_the_best_play_banks_the_faces_that_beat_rolling_again(sides, cost):
    best = d20.solve(sides=sides, cost=cost)
    assert best.stop_at >= best.value - cost
    assert best.threshold == 0 or best.threshold <= best.value - cost


def test_the_derivation_can_be_used():
    steps = d20.derivation()
    game = {steps.S: 20, steps.c: 1}
    assert steps.value.subs(game).subs(steps.T, 14) == sympy.Rational(91, 6)
    assert steps.real_threshold.subs(game) == 20 - 2 * sympy.sqrt(10)
    assert sympy.simplify(steps.equation.rhs.subs(steps.E, steps.value) - steps.value) == 0
    assert sympy.simplify(steps.derivative.subs(steps.T, steps.real_threshold)) == 0
    assert sympy.expand(steps.quadratic.lhs.subs(steps.T, steps.real_threshold)) == 0
    assert steps.second_derivative.subs(game).subs(steps.T, 14) < 0
