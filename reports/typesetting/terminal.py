"""Numbers and tables as plain text. Nothing here wraps, so a long number can be piped whole."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpz

from derive import digits
from derive.certified import Certified, readable, shorter
from reports.store.results import Value

HEADLINE_PLACES = 30
_LONGEST_LEADING = 20  # characters of a fraction that is read before its decimal


def as_known(value: Value) -> Value:
    """A certified value for which nothing was rounded is shown as its fraction, if short."""
    if isinstance(value, Certified) and value.lower == value.upper:
        return value if value.lower.denominator > 1 and digits.is_long(value.lower) else value.lower
    return value


def decimal(value: Value, places: int) -> str:
    """Correctly rounded digits, without the trailing zeros of a decimal that ends."""
    if isinstance(value, Certified):
        return readable(shorter(value, places))
    text = digits.readable(value, places)
    return text.rstrip("0").rstrip(".") if ends(value, places) and "." in text else text


def ends(value: Value, places: int) -> bool:
    """Whether ``decimal`` gives the value itself."""
    if isinstance(value, Certified):
        return False
    return fmpz(10) ** places % value.denominator == 0


def amount(value: Value, places: int, whole_in: str = "--json") -> str:
    """A value with its kind, and a fraction with its decimal. A long fraction comes last.

    One that is too long to read is left to ``whole_in``, if there is such a place.
    """
    if isinstance(value := as_known(value), Certified):
        return f"{decimal(value, places)} (certified)"
    if value.denominator == 1:
        return f"{digits.ratio(value)} (exact)"
    rounded = decimal(value, places)
    is_whole = ends(value, places)
    if digits.is_long(value) and not whole_in:
        return f"{rounded} (exact, rounded)"
    if digits.is_long(value):
        return f"{'' if is_whole else 'about '}{rounded} (exact; {whole_in} gives the fraction)"
    fraction = f"{digits.ratio(value)} (exact)"
    if len(digits.ratio(value)) > _LONGEST_LEADING:
        return f"{rounded} = {fraction}" if is_whole else f"about {rounded}, or {fraction}"
    return f"{fraction} = {rounded}" if is_whole else f"{fraction}, about {rounded}"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def plain(number: int | Fraction, places: int = 4) -> str:
    """A decimal if one ends within ``places``, and otherwise a fraction."""
    is_short = ends(number, places) and not digits.is_long(number)
    return decimal(number, places) if is_short else digits.brief(number)
