"""Real algebraic numbers: an irreducible polynomial, and an interval that holds just one root.

Descartes' rule bounds the number of roots in an interval, and is exact when it says 0 or 1. On a
small enough interval it says one of the two, so bisection isolates every root. An irreducible
polynomial shares a root with another only by dividing it, so every sign and order is decided.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from derive.certified import Certified, Enclosure, certify_patiently
from derive.exact import to_fraction

_FIRST_BITS = 24  # narrow enough to settle most signs, and short enough to be cheap
_SURD_BITS = 48  # of the discriminant, which has to be factored
_SHIFT = fmpz_poly([1, 1])


class Surd(NamedTuple):
    """(whole + multiple * sqrt(radicand)) / denominator."""

    whole: int
    multiple: int
    radicand: int
    denominator: int


class Root:
    """The ends are equal if the number is rational. Otherwise they close in as need arises."""

    def __init__(self, polynomial: fmpz_poly, low: fmpq, high: fmpq) -> None:
        self.polynomial = polynomial
        self.ends = (low, high)

    @staticmethod
    def of(number: fmpq) -> "Root":
        return Root(fmpz_poly([-number.p, number.q]), number, number)

    @property
    def fraction(self) -> Fraction | None:
        return to_fraction(self.ends[0]) if self.polynomial.degree() == 1 else None

    @property
    def surd(self) -> Surd | None:
        """The number as a square root, if that is short."""
        if self.polynomial.degree() != 2:
            return None
        constant, linear, leading = map(int, self.polynomial.coeffs())
        discriminant = linear**2 - 4 * leading * constant
        if discriminant.bit_length() > _SURD_BITS:
            return None
        square = math.prod(int(p) ** (power // 2) for p, power in fmpz(discriminant).factor())
        side = self.sign_of(fmpq_poly(self.polynomial.derivative()))
        common = math.gcd(linear, square, 2 * leading)
        return Surd(
            -linear // common,
            side * square // common,
            discriminant // square**2,
            2 * leading // common,
        )

    @property
    def rank(self) -> int:
        """How many real roots of the polynomial lie below this one."""
        leading, *others = (c.bit_length() for c in reversed(self.polynomial.coeffs()))
        # Fujiwara's bound, from the lengths of the coefficients.
        bound = fmpq(2) ** (2 + max((bits - leading) // k for k, bits in enumerate(others, 1)))
        return sum(root < self for root in _isolate(self.polynomial, -bound, self.ends[1]))

    def certified(self, digits: int) -> Certified:
        return certify_patiently(lambda bits: [self.within(bits)], digits)[0]

    def within(self, bits: int) -> Enclosure:
        """Ends at most 2^-bits apart. The secant picks one of ever more parts of the interval."""
        low, high = self.ends
        value = fmpq_poly(self.polynomial)
        parts = fmpz(4)
        while (high - low) * 2**bits > 1:
            parts = min(parts, fmpz(2) ** ((high - low) * 2**bits).floor().bit_length())
            step = (high - low) / parts
            at_low = value(low)
            guess = low + step * (parts * at_low / (at_low - value(high))).floor()
            if value(guess) * value(guess + step) < 0:
                low = guess
                high = guess + step
                parts = parts**2
            else:
                middle = (low + high) / 2
                parts = fmpz(4)
                low, high = (low, middle) if at_low * value(middle) < 0 else (middle, high)
        self.ends = low, high
        return self.ends

    def sign_of(self, polynomial: fmpq_poly) -> int:
        """The sign of the polynomial at this number."""
        if self.ends[0] == self.ends[1]:
            return _sign(polynomial(self.ends[0]))
        if (polynomial % fmpq_poly(self.polynomial)).is_zero():
            return 0
        while _variations(polynomial, *self.ends):
            self.narrow()
        return _sign(polynomial((self.ends[0] + self.ends[1]) / 2))

    def narrow(self) -> None:
        self.within((self.ends[1] - self.ends[0]).q.bit_length() + _FIRST_BITS)

    def __lt__(self, other: "Root") -> bool:
        """Afterwards, unequal numbers have intervals that do not meet."""
        while (low := max(self.ends[0], other.ends[0])) <= (
            high := min(self.ends[1], other.ends[1])
        ):
            value = fmpq_poly(self.polynomial)
            if self.polynomial == other.polynomial and value(low) * value(high) <= 0:
                return False
            # Only the wider, or a number that is compared with many would grow ever longer.
            max(self, other, key=lambda root: root.ends[1] - root.ends[0]).narrow()
        return bool(self.ends[1] < other.ends[0])

    def __float__(self) -> float:
        low, high = self.ends
        while (high - low) * 2**60 > abs(low):
            self.narrow()
            low, high = self.ends
        return float(to_fraction(low))

    def __repr__(self) -> str:
        return f"Root({self.polynomial}, near {self.certified(12)})"


def first_root(polynomial: fmpq_poly, after: Root, limit: Root, *, crossing: bool) -> Root:
    """The least root above ``after``, or else ``limit``. Only one of odd order is a crossing."""
    low = after.ends[0]
    high = limit.ends[1]
    if _variations(polynomial, low, high):
        for factor, order in polynomial.numer().factor()[1]:
            for root in () if crossing and order % 2 == 0 else _isolate(factor, low, high):
                if after < root < limit:
                    limit = root
    return limit


def _isolate(irreducible: fmpz_poly, low: fmpq, high: fmpq) -> Iterator[Root]:
    """The roots from ``low`` to ``high``, and perhaps a few just outside."""
    if irreducible.degree() == 1:
        yield Root.of(fmpq(-irreducible[0], irreducible[1]))
        return
    bound = fmpq(2 ** max(abs(low), abs(high)).ceil().bit_length())
    intervals = [(-bound, bound)]
    while intervals:
        start, stop = intervals.pop()
        if stop < low or start > high:
            continue
        count = _variations(fmpq_poly(irreducible), start, stop)
        if count == 1:
            root = Root(irreducible, start, stop)
            root.within(_FIRST_BITS)
            yield root
        elif count:
            intervals += [((start + stop) / 2, stop), (start, (start + stop) / 2)]


def _variations(polynomial: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """Descartes' bound on the number of roots strictly between ``low`` and ``high``."""
    if polynomial.degree() < 2:
        return int(polynomial(low) * polynomial(high) < 0)
    on_unit = polynomial(fmpq_poly([low, high - low])).numer()
    signs = [c > 0 for c in fmpz_poly(on_unit.coeffs()[::-1])(_SHIFT).coeffs() if c]
    return sum(one != other for one, other in pairwise(signs))


def _sign(number: fmpq) -> int:
    return (number > 0) - (number < 0)
