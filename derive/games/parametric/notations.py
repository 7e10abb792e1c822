"""Formulas and their breakpoints as plain text or as TeX, written without SymPy."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from derive.algebra.ratio import Ratio
from derive.algebra.roots import Root, Surd
from derive.digits import ratio

_MOST_FRACTIONS = 3  # a longer polynomial stands over one denominator


class Notation(NamedTuple):
    """The parameter's symbol, and a pattern for each operation."""

    symbol: str
    product: str
    power: str
    root: str
    is_stacked: bool  # whether fractions are set with \frac

    def number(self, value: int | Fraction) -> str:
        return self._sum([(value, 0)])

    def polynomial(self, coefficients: Sequence[int | Fraction]) -> str:
        return " ".join(self.terms(coefficients))

    def vanishing(self, root: Root) -> str:
        """The polynomial of which this is a root, highest power first."""
        return self._sum(
            [(int(c), power) for power, c in enumerate(root.polynomial.coeffs())][::-1]
        )

    def terms(self, coefficients: Sequence[int | Fraction]) -> list[str]:
        """The terms of a polynomial, each but the first with its sign in front."""
        return self._terms([(c, power) for power, c in enumerate(coefficients)])

    def function(self, value: Ratio) -> str:
        numerator, denominator = value.whole()
        if denominator == [1] or (len(denominator) == 1 and len(numerator) <= _MOST_FRACTIONS):
            return self.polynomial([Fraction(c, denominator[0]) for c in numerator])
        return self._quotient(self.polynomial(numerator), self.polynomial(denominator))

    def surd(self, surd: Surd) -> str:
        whole, multiple, radicand, denominator = surd
        root = self._times(abs(multiple), self.root.format(radicand))
        if multiple > 0:
            numerator = f"{whole} + {root}" if whole > 0 else f"{root} - {-whole}"
            numerator = numerator if whole else root
        else:
            numerator = f"{whole} - {root}" if whole else f"-{root}"
        return numerator if denominator == 1 else self._quotient(numerator, str(denominator))

    def _sum(self, terms: Sequence[tuple[int | Fraction, int]]) -> str:
        return " ".join(self._terms(terms))

    def _terms(self, terms: Sequence[tuple[int | Fraction, int]]) -> list[str]:
        written = [
            ("-" if c < 0 else "+", self._term(max(c, -c), power)) for c, power in terms if c
        ]
        (sign, first), *rest = written or [("+", "0")]
        return [sign.strip("+") + first, *map(" ".join, rest)]

    def _term(self, size: int | Fraction, power: int) -> str:
        numerator = size.numerator
        denominator = ratio(size.denominator)
        if not power:
            written = ratio(numerator)
            return written if size.denominator == 1 else self._quotient(written, denominator)
        unknown = self.symbol if power == 1 else self.power.format(self.symbol, power)
        if size.denominator == 1:
            return self._times(numerator, unknown)
        if self.is_stacked:
            return self.product.format(self.number(size), unknown)
        return f"{self._times(numerator, unknown)}/{denominator}"

    def _times(self, factor: int, rest: str) -> str:
        return rest if factor == 1 else self.product.format(ratio(factor), rest)

    def _quotient(self, numerator: str, denominator: str) -> str:
        if self.is_stacked:
            return rf"\frac{{{numerator}}}{{{denominator}}}"
        numerator = f"({numerator})" if " " in numerator else numerator
        is_compound = " " in denominator or "*" in denominator
        return f"{numerator}/({denominator})" if is_compound else f"{numerator}/{denominator}"


def plain(name: str) -> Notation:
    """Powers and products as Python and game files write them."""
    return Notation(name, "{}*{}", "{}**{}", "sqrt({})", is_stacked=False)


def tex(symbol: str, *, is_stacked: bool) -> Notation:
    return Notation(symbol, r"{}\,{}", "{}^{{{}}}", r"\sqrt{{{}}}", is_stacked)
