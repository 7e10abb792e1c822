"""Exact and certified values as people read them."""

from fractions import Fraction

from flint import fmpz

from derive import digits
from derive.certified import Certified, readable, shorter

Value = int | Fraction | Certified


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


def plain(number: int | Fraction, places: int = 4) -> str:
    """A decimal if one ends within ``places``, and otherwise a fraction."""
    is_short = ends(number, places) and not digits.is_long(number)
    return decimal(number, places) if is_short else digits.brief(number)
