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
    """The denominator is monic, so equal functions have equal parts."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: fmpq_poly, denominator: fmpq_poly = _ONE) -> None:
        if not denominator.is_one():
            common = numerator.gcd(denominator) * denominator.leading_coefficient()
            numerator = numerator // common
            denominator = denominator // common
        self.numerator = numerator
        self.denominator = denominator

    @staticmethod
    def of(number: int | Fraction | fmpq) -> "Ratio":
        return Ratio(fmpq_poly([number if isinstance(number, fmpq) else to_fmpq(number)]))

    @property
    def degree(self) -> int:
        return max(self.numerator.degree(), self.denominator.degree())

    @property
    def bits(self) -> int:
        return max(
            max(part.numer().height_bits(), part.denom().bit_length())
            for part in (self.numerator, self.denominator)
        )

    def whole(self) -> Whole:
        """The lowest term of the denominator is positive, as in 1 / (1 - p)."""
        scale = self.numerator.denom().lcm(self.denominator.denom())
        if next(c for c in self.denominator.coeffs() if c) < 0:
            scale = -scale
        numerator, denominator = (
            (part * scale).numer().coeffs() for part in (self.numerator, self.denominator)
        )
        return Whole([int(c) for c in numerator] or [0], [int(c) for c in denominator])

    def at(self, point: fmpq) -> fmpq:
        return self.numerator(point) / self.denominator(point)

    def __add__(self, other: "Ratio") -> "Ratio":
        if self.denominator == other.denominator:
            return Ratio(self.numerator + other.numerator, self.denominator)
        return Ratio(
            self.numerator * other.denominator + other.numerator * self.denominator,
            self.denominator * other.denominator,
        )

    def __neg__(self) -> "Ratio":
        return Ratio(-self.numerator, self.denominator)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.numerator * other.numerator, self.denominator * other.denominator)

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.numerator * other.denominator, self.denominator * other.numerator)

    def __bool__(self) -> bool:
        return not self.numerator.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and (self.numerator, self.denominator) == (
            other.numerator,
            other.denominator,
        )


ZERO = Ratio.of(0)
ONE = Ratio.of(1)
PARAMETER = Ratio(fmpq_poly([0, 1]))
