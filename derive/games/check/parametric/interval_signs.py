"""The signs that a polynomial takes on a whole interval whose ends are algebraic numbers.

Sturm's theorem counts the roots between two points from the signs of a chain of remainders. Mostly
there is no need for it: a polynomial whose Bernstein coefficients on a slightly wider interval
share a sign is a weighted mean of them, and so has that sign too.
"""

from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz_poly

from derive.errors import ProofError


class End(NamedTuple):
    """The only root of an irreducible polynomial from ``low`` to ``high``."""

    polynomial: fmpz_poly
    low: fmpq
    high: fmpq


class Interval:
    """A single point if its ends are the same. Otherwise it is open below, and perhaps above."""

    def __init__(self, low: End, high: End, includes_high: bool) -> None:
        self.low = low
        self.high = high
        self.includes_high = includes_high
        self.is_point = low == high
        if not (_is_a_number(low) and _is_a_number(high)):
            raise ProofError("a breakpoint is not the only root between its bounds")
        if not (includes_high if self.is_point else low.high < high.low):
            raise ProofError("a piece of a formula is empty, or runs backwards")

    def sign(self, polynomial: fmpq_poly) -> int | None:
        """The sign that it has throughout, or None if it has several."""
        if self.is_point or polynomial.degree() < 1:
            return _sign_at(polynomial, self.low)
        if self.includes_high and not _sign_at(polynomial, self.high):
            return None
        if sign := _plain_sign(polynomial, self.low.low, self.high.high):
            return sign
        factors = [factor for factor, _ in polynomial.factor()[1]]
        return None if any(map(self._holds_a_root_of, factors)) else self._sign_inside(polynomial)

    def is_never_positive(self, polynomial: fmpq_poly) -> bool:
        if self.is_point or polynomial.degree() < 1:
            return _sign_at(polynomial, self.low) <= 0
        if sign := _plain_sign(polynomial, self.low.low, self.high.high):
            return sign < 0
        odd = [factor for factor, order in polynomial.factor()[1] if order % 2]
        return not any(map(self._holds_a_root_of, odd)) and self._sign_inside(polynomial) < 0

    def _holds_a_root_of(self, irreducible: fmpq_poly) -> bool:
        ends = self.low, self.high
        is_root = [_sign_at(irreducible, end) == 0 for end in ends]
        # Where the bound on the roots is used up by the ends themselves, none is left for inside.
        known = sum(flag and end.low < end.high for flag, end in zip(is_root, ends, strict=True))
        if _bernstein_changes(irreducible, self.low.low, self.high.high) == known:
            return False
        chain = _chain(irreducible)
        below, above = ([_sign_at(link, end) for link in chain] for end in ends)
        return _changes(below) - _changes(above) > is_root[1]

    def _sign_inside(self, polynomial: fmpq_poly) -> int:
        point = (self.low.high + self.high.low) / 2
        while not polynomial(point):
            point = (self.low.high + point) / 2
        return _sign(polynomial(point))


def _is_a_number(end: End) -> bool:
    polynomial = fmpq_poly(end.polynomial)
    if polynomial.degree() == 1:
        return bool(end.low == end.high and polynomial(end.low) == fmpq(0))
    if [order for _, order in end.polynomial.factor()[1]] != [1] or end.low >= end.high:
        return False
    if _bernstein_changes(polynomial, end.low, end.high) == 1:
        return True
    chain = _chain(polynomial)
    below, above = ([_sign(link(point)) for link in chain] for point in (end.low, end.high))
    return _changes(below) - _changes(above) == 1


def _sign_at(polynomial: fmpq_poly, end: End) -> int:
    own, low, high = end
    if low == high or polynomial.degree() < 1:
        return _sign(polynomial(low))
    if (polynomial % fmpq_poly(own)).is_zero():
        return 0
    while not (sign := _plain_sign(polynomial, low, high)):
        for _ in range(8):
            middle = (low + high) / 2
            low, high = (low, middle) if own(low) * own(middle) < 0 else (middle, high)
    return sign


def _plain_sign(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """The sign strictly between two fractions, or 0 if the coefficients do not show it."""
    signs = set(_bernstein_signs(polynomial, low, high)) - {0}
    return signs.pop() if len(signs) == 1 else 0


def _bernstein_changes(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """The number of roots strictly between two fractions, or that and an even number more."""
    return _changes(_bernstein_signs(polynomial, low, high))


def _bernstein_signs(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> list[int]:
    if polynomial.degree() < 2:
        return [_sign(polynomial(low)), _sign(polynomial(high))]
    stretched = polynomial(fmpq_poly([high, low - high])).numer().coeffs()
    return [(c > 0) - (c < 0) for c in fmpz_poly(stretched[::-1])(fmpz_poly([1, 1])).coeffs()]


def _chain(squarefree: fmpq_poly) -> list[fmpq_poly]:
    chain = [squarefree, squarefree.derivative()]
    while remainder := chain[-2] % chain[-1]:
        chain.append(-remainder / abs(remainder.leading_coefficient()))
    return chain


def _changes(signs: list[int]) -> int:
    return sum(one != other for one, other in pairwise(filter(None, signs)))


def _sign(number: fmpq) -> int:
    return (number > 0) - (number < 0)
