from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from derive import InputError, games
from derive.errors import InputWarning


def law(chances):
    draw = games.chance((chance, games.end(face)) for face, chance in enumerate(chances))
    return list(games.solve(games.Game(0, lambda _: {"draw": draw})).distribution().values())


@pytest.mark.parametrize(
    ("chances", "meant"),
    [
        ([1 / 6] * 6, ["1/6"] * 6),
        ([np.float32(1 / 6)] * 6, ["1/6"] * 6),
        ([0.7, 1 - 0.7], ["7/10", "3/10"]),
        ([0.999999, 1 - 0.999999], ["0.999999", "0.000001"]),
        ([0.523456789, 1 - 0.523456789], ["0.523456789", "0.476543211"]),
        ([Fraction(1, 3), 2 / 3], ["1/3", "2/3"]),
        ([1 / 7] * 7 + [0.0], ["1/7"] * 7),
        (stats.binom.pmf(range(4), 3, 1 / 3), ["8/27", "12/27", "6/27", "1/27"]),
    ],
)
def test_floats_stand_for_their_simple_fractions(chances, meant):
    assert law(chances) == list(map(Fraction, meant))


@given(st.lists(st.integers(1, 200), min_size=2, max_size=12))
def test_any_small_weights_come_back_or_sum_to_one_as_decimals(weights):
    floats = [weight / sum(weights) for weight in weights]
    decimals = [Fraction(repr(chance)) for chance in floats]
    meant = [Fraction(weight, sum(weights)) for weight in weights]
    assert law(floats) == (decimals if sum(decimals) == 1 else meant)


def test_other_floats_are_scaled_with_a_warning():
    chances = stats.betabinom.pmf(range(51), 50, 200, 100)
    with pytest.warns(InputWarning, match="scaled to sum to exactly 1"):
        found = law(chances)
    assert sum(found) == 1
    assert list(map(float, found)) == pytest.approx(list(chances), rel=1e-12)


@pytest.mark.parametrize(
    "chances", [[0.333] * 3, [0.5, 0.4999999], ["0.1666666666666667"] * 6, [Fraction(1, 3)] * 2]
)
def test_chances_that_miss_by_more_or_are_exact_stay_an_error(chances):
    with pytest.raises(InputError, match="chances that sum to"):
        law(chances)


@pytest.mark.parametrize("shape", [(59, 600, 400), (1000, 60_000, 40_000)])
def test_a_pmf_from_logarithms_is_taken(shape):
    chances = stats.betabinom(*shape).pmf(range(shape[0] + 1))
    with pytest.warns(UserWarning, match="scaled"):
        draw = games.chance((chance, games.end(x)) for x, chance in enumerate(chances))
    value = games.solve(games.Game(0, lambda _: {"draw": draw})).value
    assert float(value) == pytest.approx(0.6 * shape[0])
