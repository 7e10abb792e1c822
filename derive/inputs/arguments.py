"""Checks on the arguments of public functions."""

import re
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real

from flint import fmpq

from derive import limits
from derive.errors import InputError
from derive.exact import to_fmpq
from derive.inputs.text import quote
from derive.inputs.typed_numbers import read_number

Amount = int | Fraction | Decimal | float | str


def integer(place: str, value: object, *, least: int) -> int:
    """An integer of any type but ``bool``, no smaller than ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(place, f"must be a whole number, not {quote(value)}.")
    number = int(value)
    if number < least:
        raise InputError(place, f"must be at least {least}, not {quote(number)}.")
    limits.INPUT_DIGITS.check_bits(place, number.bit_length())
    return number


def whole(place: str, value: object, *, least: int) -> int:
    """``integer``, which may also be typed as text: "20", "1,000,000", "1e6" or "10^100"."""
    if isinstance(value, str):
        written = read_number(value, place, whole=True)
        if written.value.denominator == 1 and not written.percent:
            value = written.value.numerator
    return integer(place, value, least=least)


def decimal_places(value: object) -> int:
    digits = integer("digits", value, least=1)
    limits.DIGITS.check("digits", digits)
    return digits


def exact(place: str, value: object) -> fmpq:
    """An exact number. A float stands for its shortest decimal, so 0.1 is one tenth."""
    if isinstance(value, bool) or not isinstance(value, Real | Decimal | str):
        raise InputError(place, f"must be a number, not {quote(value)}.")
    if isinstance(value, Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, Real) and hasattr(value, "lower") and hasattr(value, "upper"):
        if value.lower == value.upper:
            return to_fmpq(value.lower)
        way_out = "Give its digits, as str(x), or one of its ends, as x.lower."
        raise InputError(place, f"must be an exact number, not {value!r}. {way_out}")
    return to_fmpq(read_number(str(value), place).value)


def amount(place: str, value: object) -> fmpq:
    """``exact``, for a number that a solver has to work with."""
    number = exact(place, value)
    limits.INPUT_DIGITS.check_bits(place, number.height_bits())
    return number


def cost(value: object) -> fmpq:
    """The price of a re-roll, which must not be negative."""
    in_cents = isinstance(value, str) and re.fullmatch(
        r"(?is)(.*\d) ?(?:¢|c|cents?)", value.strip()
    )
    price = amount("cost", in_cents[1]) / 100 if in_cents else amount("cost", value)
    if price < 0:
        raise InputError(
            "cost",
            f"must be at least 0, not {quote(value)}: being paid to roll has no best ending.",
        )
    return price
