"""Algebraic numbers and their notation, against SymPy and Python's own arithmetic."""

import math
from fractions import Fraction
from itertools import pairwise

import pytest
import sympy
from flint import fmpq, fmpq_poly
from hypothesis import assume, given
from hypothesis import strategies as st

from derive.algebra.ratio import Ratio
from derive.algebra.roots import Root, first_root
from derive.games.check.parametric.interval_signs import End, Interval
from derive.games.parametric import plain, tex
from derive.games.parametric.answer import _number

X = sympy.Symbol("x")
coefficients = st.lists(st.integers(-6, 6), min_size=1, max_size=4).filter(any)
factors = st.lists(st.tuples(coefficients, st.integers(1, 2)), min_size=1, max_size=2)
products = factors.map(lambda parts: math.prod(fmpq_poly(c) ** order for c, order in parts))


def roots_of(polynomial, *, crossing=False):
    found, limit = [Root.of(fmpq(-8))], Root.of(fmpq(8))
    while found[-1] is not limit:
        found.append(first_root(polynomial, found[-1], limit, crossing=crossing))
    return found


def by_sympy(polynomial):
    poly = sympy.Poly([int(c) for c in reversed(polynomial.coeffs())], X)
    return poly.real_roots(multiple=False, radicals=False) if poly.degree() else []


@given(products, st.booleans())
def test_the_roots_their_digits_and_their_closed_forms(polynomial, crossing):
    expected = [root for root, order in by_sympy(polynomial) if order % 2 or not crossing]
    found = roots_of(polynomial, crossing=crossing)[1:-1]
    for root, truth in zip(found, expected, strict=True):
        near = Fraction(str(truth if truth.is_Rational else truth.eval_rational(n=30)))
        assert abs(Fraction(str(root.certified(20))) - near) <= Fraction(1, 2 * 10**20)
        assert float(_number(root)) == pytest.approx(float(near), abs=1e-12)
        if root.surd:
            text = plain("x").surd(root.surd)
            assert eval(text, {"sqrt": math.sqrt}) == pytest.approx(float(near))


def test_roots_that_are_very_close():
    """Mignotte's polynomial has two roots within 10^-20 of 1/100."""
    _, low, high, _ = roots_of(fmpq_poly([0, 1]) ** 20 - 2 * fmpq_poly([-1, 100]) ** 2)[1:-1]
    assert low < Root.of(fmpq(1, 100)) < high
    assert (low.rank, high.rank) == (1, 2)
    assert str(low.certified(15)) == str(high.certified(15))
    assert str(low.certified(25)) != str(high.certified(25))


@given(products, products, st.data())
def test_the_checker_knows_the_signs_on_a_whole_interval(polynomial, other, data):
    """Between two neighbouring roots, one point shows the sign."""
    points = roots_of(polynomial * other)
    first, last = sorted(
        data.draw(st.sets(st.integers(0, len(points) - 1), min_size=2, max_size=2))
    )
    between = [(a.ends[1] + b.ends[0]) / 2 for a, b in pairwise(points)]
    signs = {(polynomial(x) > 0) - (polynomial(x) < 0) for x in between[first:last]}
    is_closed = data.draw(st.booleans())
    signs |= {point.sign_of(polynomial) for point in points[first + 1 : last + is_closed]}
    ends = [End(points[at].polynomial, *points[at].ends) for at in (first, last)]
    interval = Interval(*ends, is_closed)
    assert interval.is_never_positive(polynomial) == (1 not in signs)
    assert interval.sign(polynomial) == (min(signs) if len(signs) == 1 else None)


@given(coefficients, coefficients, st.fractions(-3, 3, max_denominator=20))
def test_plain_text_reads_back_as_the_function(numerator, denominator, point):
    above, below = (
        sum(c * point**k for k, c in enumerate(part)) for part in (numerator, denominator)
    )
    assume(below)
    text = plain("x").function(Ratio(fmpq_poly(numerator), fmpq_poly(denominator)))
    assert eval(text, {"x": point}) == pytest.approx(above / below)


def test_tex():
    write = tex("p", is_stacked=True).function
    assert write(Ratio(fmpq_poly([-3, 0, 14], 6))) == r"-\frac{1}{2} + \frac{7}{3}\,p^{2}"
    assert write(Ratio(fmpq_poly([0, 2]), fmpq_poly([-3, 3]))) == r"\frac{-2\,p}{3 - 3\,p}"
    assert write(Ratio.of(0)) == "0"
