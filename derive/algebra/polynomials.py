"""Bounding and rounding one polynomial on one interval, in exact fractions.

Write the polynomial in a variable that runs from -1 to 1 across the interval. There no power
exceeds 1, so the sum of the coefficients' sizes bounds the polynomial, and rounding each
coefficient moves it by at most the sum of those roundings. Terms that round to zero drop out.
"""

from flint import fmpq, fmpq_poly

X = fmpq_poly([0, 1])
Limit = fmpq | None  # the end of an interval, or None where it has none

_FRAME_BITS = 7


def magnitude(number: fmpq) -> int:
    """The binary logarithm of the number's size, to within 1."""
    return int(number.p.bit_length() - number.q.bit_length())


def unit(bits: int) -> fmpq:
    return fmpq(2) ** -bits


def frame(low: fmpq, high: fmpq) -> tuple[fmpq, fmpq]:
    """The centre and radius of a slightly wider interval. Its short ends keep the numbers short."""
    step = unit(_FRAME_BITS - magnitude(high - low))
    left = (low / step).floor() * step
    right = (high / step).ceil() * step
    return (left + right) / 2, (right - left) / 2


def local(poly: fmpq_poly, low: fmpq, high: fmpq) -> fmpq_poly:
    """The polynomial in the variable that runs from -1 to 1 across the frame."""
    return poly(fmpq_poly(list(frame(low, high))))


def norm(poly: fmpq_poly) -> fmpq:
    """A bound on the polynomial's size between -1 and 1."""
    return fmpq(sum(map(abs, poly.numer().coeffs())), poly.denom())


def size(poly: fmpq_poly, low: Limit, high: Limit) -> fmpq:
    """A bound on the polynomial's size from ``low`` to ``high``."""
    if poly.degree() < 1:
        return abs(poly[0])
    if low is None or high is None:
        raise OverflowError("the polynomial has no bound")
    return abs(poly(low)) if low == high else norm(local(poly, low, high))


def shorten(number: fmpq, bits: int) -> tuple[fmpq, fmpq]:
    """The number to ``bits`` binary places, and a bound on the change. A short one stays exact."""
    if number.q.bit_length() <= bits:
        return number, fmpq(0)
    step = unit(bits)
    return (number / step).floor() * step, step


def rounded(poly: fmpq_poly, low: Limit, high: Limit, bits: int) -> tuple[fmpq_poly, fmpq]:
    """``shorten`` for a polynomial. One that runs to infinity can change only if it is constant."""
    if poly.degree() < 1:
        number, change = shorten(poly[0], bits)
        return fmpq_poly([number]), change
    if low is None or high is None or poly.denom().bit_length() <= bits:
        return poly, fmpq(0)
    centre, radius = frame(low, high)
    exact = poly(fmpq_poly([centre, radius]))
    units = exact.numer() * 2**bits // exact.denom()
    return fmpq_poly(units, 2**bits)((X - centre) / radius), exact.length() * unit(bits)


def derivatives(poly: fmpq_poly) -> list[fmpq_poly]:
    """The polynomial and each of its derivatives that is not zero."""
    found = []
    while not poly.is_zero():
        found.append(poly)
        poly = poly.derivative()
    return found
