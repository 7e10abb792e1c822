"""Every operation keeps the true function within its error, even at a very low precision."""

from itertools import pairwise

import mpmath
import pytest
from flint import fmpq, fmpq_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.algebra import polynomials
from derive.algebra.piecewise import ONE, Piecewise, constant, interval, maximum
from derive.algebra.polynomials import X
from derive.algebra.signs import signs
from derive.games.budget import Budget
from derive.games.continuous import laws
from derive.games.continuous.kernels import Latest, Sum

BITS = 24
FREE = Budget("game", no_limits=False)
numbers = st.builds(fmpq, st.integers(-3000, 3000), st.sampled_from([997, 1009, 1013, 1024]))
polys = st.lists(numbers, max_size=7).map(fmpq_poly)
POINTS = [fmpq(2 * k + 1, 26) for k in range(-52, 52)]


@st.composite
def functions(draw):
    cuts = sorted(draw(st.sets(numbers, min_size=1, max_size=3)))
    inner = draw(st.lists(polys, min_size=len(cuts) + 1, max_size=len(cuts) + 1))
    return Piecewise(tuple(cuts), tuple(inner)).on(interval(fmpq(-4), fmpq(4)))


def real(number):
    return mpmath.mpf(int(number.p)) / int(number.q)


def quadrature(function, weight, low, high):
    def area(start, end, poly):
        terms = list(enumerate(map(real, poly.coeffs())))
        height = lambda y: weight(y) * sum(c * y**k for k, c in terms)  # noqa: E731
        return mpmath.quad(height, [real(start), real(end)], method="gauss-legendre")

    with mpmath.workdps(20):
        return sum(area(*piece) for piece in function.on(interval(low, high)) if piece[2])


@given(functions(), functions())
def test_rounding_products_and_maxima_stay_within_their_errors(f, g):
    short_f, short_g = f.rounded(BITS), g.rounded(BITS)
    product, larger = short_f * short_g, maximum(short_f, short_g, BITS + 8)
    edges = [cut + step for cut in larger.cuts for step in (-fmpq(1, 10**9), fmpq(1, 10**9))]
    assert short_f.error <= 8 * polynomials.unit(BITS)
    for x in POINTS + edges:
        assert abs(short_f(x) - f(x)) <= short_f.error
        assert abs(product(x) - f(x) * g(x)) <= product.error
        assert abs(larger(x) - max(f(x), g(x))) <= larger.error
        assert abs(f(x)) <= f.size
        assert f.shifted(fmpq(1, 3))(x) == f(x + fmpq(1, 3))


@given(st.lists(st.tuples(numbers, st.integers(1, 3)), max_size=3), polys, st.sampled_from([0, 1]))
def test_each_proved_sign_holds_and_the_stretches_cover_the_line(roots, factor, blur):
    poly, error = factor, fmpq(blur, 2**20)
    for root, order in roots:
        poly *= (X - root) ** order
    stretches = signs(poly, None, None, error, 48)
    assert (stretches[0].low, stretches[-1].high) == (None, None)
    assert all(one.high == other.low for one, other in pairwise(stretches))
    near = [root + fmpq(step, 10**7) for root, _ in roots for step in (-1, 0, 1)]
    for low, high, sign in stretches:
        for x in [*POINTS, *near, fmpq(10**9), fmpq(-(10**9))]:
            if sign and (low is None or low < x) and (high is None or x < high):
                assert sign * poly(x) > error


def test_doubt_is_narrow_at_a_crossing_and_ends_at_a_tangency():
    error = fmpq(1, 2**100)
    for poly, pattern, widest in ((X**2 - 2, [-1, 0, 1], 95), ((X**2 - 2) ** 2, [1, 0, 1], 45)):
        before, doubt, after = signs(poly, fmpq(0), fmpq(2), error, 120)
        assert [before.sign, doubt.sign, after.sign] == pattern
        assert doubt.low**2 < 2 < doubt.high**2
        assert doubt.high - doubt.low < fmpq(1, 2**widest)


DENSITIES = {
    ("uniform", fmpq(1, 3), fmpq(4, 3)): lambda x: 1,
    ("exponential", fmpq(3, 2)): lambda x: 1.5 * mpmath.exp(-1.5 * x),
    ("normal", fmpq(1, 2), fmpq(2)): lambda x: mpmath.npdf(x, 0.5, 2),
    ("lognormal", fmpq(-1, 4), fmpq(1, 2)): lambda x: mpmath.npdf(mpmath.log(x), -0.25, 0.5) / x,
}


@pytest.mark.parametrize("name", DENSITIES, ids=lambda name: name[0])
@settings(max_examples=8)
@given(f=functions())
def test_means_contain_those_of_quadrature(name, f):
    law, density = laws.LAWS[name[0]](*name[1:]), DENSITIES[name]
    mean = law.mean(f, BITS)
    assert mean.error < fmpq(1, 10**5)
    truth = quadrature(f, density, law.low, law.high)
    assert abs(real(mean(fmpq(0))) - truth) <= real(mean.error) + 1e-11
    if law.rate is not None:
        kernel, score = Sum(law, fmpq(-1), fmpq(1), BITS, FREE), fmpq(-2, 7)
        means = kernel.mean(f, ONE - interval(fmpq(1, 2), fmpq(1)), interval(fmpq(-1), fmpq(1)))
        spared = f.shifted(score).on(ONE - interval(fmpq(1, 2), fmpq(1)))
        truth = quadrature(spared, density, law.low, law.high)
        assert abs(real(means(score)) - truth) <= real(means.error) + 1e-11


def test_a_fixed_point_that_is_cut_short_still_contains_the_truth():
    """Uniform draws pass 1 after e of them, and at this precision few steps are taken."""
    window = interval(fmpq(0), fmpq(1))
    kernel = Sum(laws.Uniform(fmpq(0), fmpq(1)), fmpq(0), fmpq(1), 20, FREE)
    draws = kernel.fixed_point(lambda f: window + kernel.mean(f, ONE, window), window)
    assert 1e-4 < abs(real(draws(fmpq(0))) - mpmath.e) < real(draws.error) < 0.3


def test_a_step_without_a_fixed_point_is_not_given_one():
    kernel = Latest(laws.Uniform(fmpq(0), fmpq(1)), 40)
    with pytest.raises(ArithmeticError, match="could not be enclosed"):
        kernel.fixed_point(lambda f: f + ONE, constant(0))
