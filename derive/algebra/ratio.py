"""Rational functions of one parameter, in lowest terms."""

from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from derive.exact import to_fmpq

_ONE = fmpq_poly([1])


class Whole(NamedTuple):
    """Whole coefficients with no common factor, constant term first."""

    numerator: list[int]
    denominator: list[int]


class Ratio:
    """``top / bottom``. The bottom is monic, so equal functions have equal parts."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: fmpq_poly, bottom: fmpq_poly = _ONE) -> None:
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top = top // common
            bottom = bottom // common
        self.top = top
        self.bottom = bottom

    @staticmethod
    def of(number: int | Fraction | fmpq) -> "Ratio":
        return Ratio(fmpq_poly([number if isinstance(number, fmpq) else to_fmpq(number)]))

    @property
    def degree(self) -> int:
        return max(self.top.degree(), self.bottom.degree())

    @property
    def bits(self) -> int:
        return max(
            max(part.numer().height_bits(), part.denom().bit_length())
            for part in (self.top, self.bottom)
        )

    def whole(self) -> Whole:
        """The lowest term of the denominator is positive, as in 1 / (1 - p)."""
        scale = self.top.denom().lcm(self.bottom.denom())
        if next(c for c in self.bottom.coeffs() if c) < 0:
            scale = -scale
        top, bottom = ((part * scale).numer().coeffs() for part in (self.top, self.bottom))
        return Whole([int(c) for c in top] or [0], [int(c) for c in bottom])

    def at(self, point: fmpq) -> fmpq:
        return self.top(point) / self.bottom(point)

    def __add__(self, other: "Ratio") -> "Ratio":
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.bottom, self.bottom * other.top)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and (self.top, self.bottom) == (other.top, other.bottom)


ZERO = Ratio.of(0)
ONE = Ratio.of(1)
PARAMETER = Ratio(fmpq_poly([0, 1]))
