"""Exact and certified values as people read them."""

from fractions import Fraction

from flint import fmpz

from derive import digits
from derive.certified import Certified, readable, shorter

Value = int | Fraction | Certified
Places = int | None  # None is as many as are usual for the kind of value

EXACT_PLACES = 6
CERTIFIED_PLACES = 12


def places_for(value: Value, places: Places) -> int:
    """An exact value has its fraction too, so it needs fewer."""
    if places is not None:
        return places
    return CERTIFIED_PLACES if isinstance(as_known(value), Certified) else EXACT_PLACES


def at_most(places: Places, most: int) -> Places:
    return places and min(places, most)


def as_known(value: Value) -> Value:
    """A certified value for which nothing was rounded is shown as its fraction, if short."""
    if isinstance(value, Certified) and value.lower == value.upper:
        return value if value.lower.denominator > 1 and digits.is_long(value.lower) else value.lower
    return value


def decimal(value: Value, places: Places) -> str:
    """Correctly rounded digits, without the trailing zeros of a decimal that ends."""
    places = places_for(value, places)
    if isinstance(value, Certified):
        return readable(shorter(value, places))
    text = digits.readable(value, places)
    return text.rstrip("0").rstrip(".") if ends(value, places) and "." in text else text


def ends(value: Value, places: Places) -> bool:
    """Whether ``decimal`` gives the value itself."""
    if isinstance(value, Certified):
        return False
    return fmpz(10) ** places_for(value, places) % value.denominator == 0


def plain(number: int | Fraction, places: int = 4) -> str:
    """A decimal if one ends within ``places``, and otherwise a fraction."""
    is_short = ends(number, places) and not digits.is_long(number)
    return decimal(number, places) if is_short else digits.brief(number)
