"""Crossing between Python's fractions, which callers get, and FLINT's, which do the work."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, Self, cast

from flint import fmpq, fmpz

from derive import digits

_PRINTABLE_BITS = 14_000


class ExactFraction(Fraction):
    """A ``Fraction`` that prints and pickles at any size, and is typeset in Jupyter."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Fraction({digits.brief(self.numerator)}, {digits.brief(self.denominator)})"

    def __str__(self) -> str:
        return digits.ratio(self)

    def __format__(self, spec: str, /) -> str:
        # Fraction's own formatting goes through int's, which stops at 4,300 digits.
        if padding := re.fullmatch(r"(?s)(.?[<>^])?([1-9]\d*)?", spec):
            return format(str(self), (padding[1] or ">") + (padding[2] or ""))
        if fixed := re.fullmatch(r"\.(\d+)f", spec):
            return digits.decimal(self, int(fixed[1]))
        floating = re.fullmatch(r".*?(?:\.(\d+))?([eEgG])", spec)
        if floating and max(abs(self.numerator), self.denominator).bit_length() > _PRINTABLE_BITS:
            figures = int(floating[1] or 6) + (1 if floating[2] in "eE" else 0)
            return format(Decimal(digits.scientific(self, max(figures, 1))), spec)
        return super().__format__(spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return from_coprime, (self.numerator, self.denominator)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _repr_latex_(self) -> str:
        return f"${digits.tex(self)}$"


@Rational.register
@dataclass(slots=True)
class _Coprime:
    """``Fraction`` copies any ``Rational`` as it is, which spares it a quadratic gcd."""

    numerator: int
    denominator: int


def from_coprime(numerator: int | fmpz, denominator: int | fmpz) -> Fraction:
    """The fraction of two integers that are known to be in lowest terms."""
    return ExactFraction(cast(Rational, _Coprime(int(numerator), int(denominator))))


def to_fraction(value: fmpq) -> Fraction:
    return from_coprime(value.p, value.q)


def to_fmpq(value: int | Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)
