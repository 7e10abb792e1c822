"""The one number formatter. It works on FLINT's integers, so length is no obstacle."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpz

Rational = int | Fraction | fmpz | fmpq

LONGEST_WHOLE = 24  # digits of an integer that people are shown in full
_KEPT = 8  # digits kept at each end of a longer one
_FORMAT = re.compile(r"(?s)(.?[<>^])?([-+ ]?)(0?)(\d*)([,_]?)(?:\.(\d+))?([eEfFgG%]?)")


def rounded_units(value: Rational, digits: int) -> fmpz:
    """``value`` in units of the last decimal place. Exact halves round to even."""
    top = fmpz(value.numerator)
    bottom = fmpz(value.denominator)
    if digits >= 0:
        top *= fmpz(10) ** digits
    else:
        bottom *= fmpz(10) ** -digits
    units, rest = divmod(top, bottom)
    return units + 1 if 2 * rest > bottom or (2 * rest == bottom and units % 2) else units


def point(units: int | fmpz, digits: int) -> str:
    """Write a count of last-place units as a decimal. Zeros never stand for unknown digits.

    >>> point(1517, 2), point(1517, -2)
    ('15.17', '1.517e5')
    """
    if digits < 0:
        places = len(str(abs(fmpz(units)))) - 1
        return f"{point(units, places)}e{places - digits}"
    text = str(abs(fmpz(units))).rjust(digits + 1, "0")
    sign = "-" if units < 0 else ""
    return f"{sign}{text[:-digits]}.{text[-digits:]}" if digits else sign + text


def decimal(value: Rational, digits: int) -> str:
    """``value`` correctly rounded to ``digits`` decimal places.

    >>> decimal(Fraction(91, 6), 2), decimal(Fraction(1, 8), 2)
    ('15.17', '0.12')
    """
    return point(rounded_units(value, digits), digits)


def scientific(value: Rational, figures: int = 3) -> str:
    """A non-zero ``value`` correctly rounded to significant figures.

    >>> scientific(Fraction(-1, 3000))
    '-3.33e-4'
    """
    size = abs(fmpq(value.numerator, value.denominator))
    exponent = (size.p.bit_length() - size.q.bit_length()) * 30103 // 100000 + 2
    while size < fmpq(10) ** exponent:
        exponent -= 1
    units = rounded_units(value, figures - 1 - exponent)
    if abs(units) == 10**figures:
        units = units // 10
        exponent = exponent + 1
    return f"{point(units, figures - 1)}e{exponent}"


def readable(value: Rational, digits: int) -> str:
    """Like ``decimal``, but never only zeros for a value that is not zero."""
    units = rounded_units(value, digits)
    return point(units, digits) if units or not value else scientific(value)


def ratio(value: Rational) -> str:
    """The whole of an integer or a fraction, however long."""
    top = str(fmpz(value.numerator))
    return top if value.denominator == 1 else f"{top}/{fmpz(value.denominator)}"


def is_long(value: Rational) -> bool:
    """Whether ``brief`` and ``tex`` shorten this value."""
    return max(abs(fmpz(value.numerator)), fmpz(value.denominator)) >= fmpz(10) ** LONGEST_WHOLE


def brief(value: Rational) -> str:
    """An integer or a fraction, with the middle of a long integer left out.

    >>> brief(Fraction(3**60, 10**100))
    '42391158...94433201 (29 digits)/10^100'
    """
    top, bottom = _shortened(value, "10^{}", "{}...{} ({:,} digits)")
    return ("-" if value < 0 else "") + (top if bottom == "1" else f"{top}/{bottom}")


def tex(value: Rational) -> str:
    """``brief`` as TeX mathematics."""
    top, bottom = _shortened(value, "10^{{{}}}", r"{}\ldots {}\ (\text{{{:,} digits}})")
    return ("-" if value < 0 else "") + (top if bottom == "1" else rf"\frac{{{top}}}{{{bottom}}}")


def tex_decimal(text: str) -> str:
    """The result of ``readable`` as TeX mathematics."""
    mantissa, marker, exponent = text.partition("e")
    if not marker:
        return text
    if bound := {"< 1": "{<} ", "> -1": "{>} {-}"}.get(mantissa):
        return f"{bound}10^{{{exponent}}}"
    return rf"{mantissa} \times 10^{{{exponent}}}"


class FormatSpec(NamedTuple):
    """A format specification, which means what it does for a float, at any precision."""

    align: str
    sign: str
    zeros: str
    width: str
    grouping: str
    precision: int
    kind: str

    @classmethod
    def of(cls, spec: str, places: int) -> "FormatSpec":
        """``places`` serves where the specification has neither a precision nor a kind."""
        if not (found := _FORMAT.fullmatch(spec)):
            raise ValueError(f"Invalid format specifier {spec!r} for a certified number")
        align, sign, zeros, width, grouping, precision, kind = found.groups("")
        if not (precision or kind):
            return cls(align, sign, zeros, width, grouping, places, "f")
        return cls(align, sign, zeros, width, grouping, int(precision or 6), kind or "g")

    def write(self, value: fmpq) -> str:
        """
        >>> specs = "09.2f", ",.0%", ".2e", ".4g"
        >>> [FormatSpec.of(spec, 0).write(fmpq(-2000, 3)) for spec in specs]
        ['-00666.67', '-66,667%', '-6.67e+02', '-666.7']
        """
        mantissa, suffix = self._parts(value)
        text = format(Decimal(mantissa), f"{self.sign}{',' * bool(self.grouping)}f")
        text = text.replace(",", self.grouping) + (
            suffix.upper() if self.kind.isupper() else suffix
        )
        if self.zeros and not self.align:
            return text.zfill(int(self.width or 0))
        return format(text, f"{self.align or '>'}{self.width}")

    def _parts(self, value: fmpq) -> tuple[str, str]:
        kind = self.kind.lower()
        if kind == "f":
            return decimal(value, self.precision), ""
        if kind == "%":
            return decimal(100 * value, self.precision), "%"
        figures = self.precision + 1 if kind == "e" else max(self.precision, 1)
        text = scientific(value, figures) if value else f"{point(0, figures - 1)}e0"
        mantissa, _, exponent = text.partition("e")
        suffix = f"e{int(exponent):+03}"
        if kind == "e":
            return mantissa, suffix
        if -4 <= int(exponent) < figures:
            mantissa = decimal(value, figures - 1 - int(exponent))
            suffix = ""
        return mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa, suffix


def _shortened(value: Rational, power_of_ten: str, ends: str) -> list[str]:
    def shorten(text: str) -> str:
        if len(text) <= LONGEST_WHOLE:
            return text
        if text.rstrip("0") == "1":
            return power_of_ten.format(len(text) - 1)
        return ends.format(text[:_KEPT], text[-_KEPT:], len(text))

    return [shorten(str(abs(fmpz(part)))) for part in (value.numerator, value.denominator)]
