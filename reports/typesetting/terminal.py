"""Numbers and tables as plain text. Nothing here wraps, so a long number can be piped whole."""

from collections.abc import Sequence

from derive import digits
from derive.certified import Certified
from derive.decimals import Places, Value, as_known, decimal, ends

HEADLINE_PLACES = 30
_LONGEST_LEADING = 20  # characters of a fraction that is read before its decimal


def amount(value: Value, places: Places, whole_in: str = "--json") -> str:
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
