"""The one number formatter. It works on FLINT's integers, so length is no obstacle."""

from fractions import Fraction

from flint import fmpq, fmpz

Rational = int | Fraction | fmpz | fmpq

LONGEST_WHOLE = 24  # digits of an integer that people are shown in full
_KEPT = 8  # digits kept at each end of a longer one


def rounded_units(value: Rational, digits: int) -> fmpz:
    """``value`` in units of the last decimal place. Exact halves round to even."""
    top, bottom = fmpz(value.numerator), fmpz(value.denominator)
    if digits >= 0:
        top *= fmpz(10) ** digits
    else:
        bottom *= fmpz(10) ** -digits
    units, rest = divmod(top, bottom)
    return units + 1 if 2 * rest > bottom or (2 * rest == bottom and units % 2) else units


def point(units: int | fmpz, digits: int) -> str:
    """Write a count of last-place units as a decimal."""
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
        units, exponent = units // 10, exponent + 1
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


def _shortened(value: Rational, power_of_ten: str, ends: str) -> list[str]:
    def shorten(text: str) -> str:
        if len(text) <= LONGEST_WHOLE:
            return text
        if text.rstrip("0") == "1":
            return power_of_ten.format(len(text) - 1)
        return ends.format(text[:_KEPT], text[-_KEPT:], len(text))

    return [shorten(str(abs(fmpz(part)))) for part in (value.numerator, value.denominator)]
