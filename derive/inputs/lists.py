"""The one grammar for lists and ranges of numbers: 2, 1,2,5, 6..20 or 0..3:1/4."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from derive import limits
from derive.digits import decimal, ratio
from derive.errors import InputError
from derive.exact import to_fraction
from derive.inputs import arguments
from derive.inputs.arguments import Amount
from derive.inputs.text import describe, listing, quote
from derive.inputs.typed_numbers import as_one_number, doubt_points

Number = int | Fraction
Values = Amount | Iterable[Amount]

_DOTS = re.compile(r"\s*(?:\.{2,3}|…|(?<![^\W\d])to(?![^\W\d]))\s*")
_DASHED = re.compile(r"([\d.]+) ?[-–—] ?([\d.]+(?: ?:.*)?)")
_BETWEEN = re.compile(r"[,;]|(?<=\d)\s+(?=\d++(?!/))")  # 1 1/2 is one number
_FINEST = 12  # places of a step that an error suggests
_TRUTHS = {"true": 1, "false": 0}
_SHORTEN = "Take a longer step or a shorter range."


def one(place: str, given: object) -> Number:
    """Any exact number, or true or false."""
    if isinstance(given, bool | str) and (word := str(given).strip().lower()) in _TRUTHS:
        return _TRUTHS[word]
    value = arguments.amount(place, given)
    return int(value.p) if value.q == 1 else to_fraction(value)


def read(
    place: str,
    given: Values,
    item: Callable[[str, Any], Number] = one,
    most: limits.Limit | None = None,
) -> tuple[Number, ...]:
    """The values in the order given, without repeats. ``item`` reads each of them.

    >>> [str(value) for value in read("cost", "5, 0..1:0.5")]
    ['5', '0', '1/2', '1']
    """
    most = most or limits.SETTINGS
    entries: Iterable[Any] = [given]
    if isinstance(given, Iterable) and not isinstance(given, str):
        entries = given
    found: dict[Number, None] = {}
    for count, entry in enumerate(entries, start=1):
        for part in _parts(place, entry) if isinstance(entry, str) else [entry]:
            found |= dict.fromkeys(_values(place, part, item, most))
            most.check(place, max(count, len(found)), _SHORTEN)
    if not found:
        raise InputError(place, "has no value. Write 2, 1,2,5, 6..20 or 1..9:2.")
    return tuple(found)


def write(values: Sequence[Number]) -> str:
    """Short text that ``read`` turns back into ``values``.

    >>> write(read("cost", "5, 0, 0.5, 1, 1.5"))
    '5,0..3/2:1/2'
    """
    parts = []
    first = 0
    while first < len(values):
        last = min(first + 1, len(values) - 1)
        step = values[last] - values[first]
        while last + 1 < len(values) and values[last + 1] - values[last] == step:
            last += 1
        by = "" if step == values[first].denominator == 1 else f":{ratio(step)}"
        if step > 0 and last - first > (2 if by else 1):
            parts.append(f"{ratio(values[first])}..{ratio(values[last])}{by}")
            first = last + 1
        else:
            parts.append(ratio(values[first]))
            first += 1
    text = ",".join(parts)
    return ", ".join(parts) if re.search(r"^0,\d+$|,\d{3}", text) else text  # not one number


def ends(
    place: str, text: str, item: Callable[[str, Any], Number] = one
) -> tuple[Number, Number] | None:
    """The two ends of LOW..HIGH, or None if the text is no range."""
    parts = _DOTS.split(_DASHED.sub(r"\1..\2", text) if _DASHED.fullmatch(text) else text)
    if len(parts) != 2 or not all(parts):
        return None
    low, high = (item(place, part) for part in parts)
    if low > high:
        way_out = f"Did you mean {describe(high)}..{describe(low)}?"
        raise InputError(place, f"{quote(text)} runs backwards. {way_out}")
    return low, high


def _parts(place: str, text: str) -> Iterator[str]:
    text = text.strip()
    if text[:1] + text[-1:] in ("[]", "()", "{}"):
        text = text[1:-1]
    if run := re.search(r"\d+,0\d+", text):
        problem = f"a comma separates values, so {quote(text)} is ambiguous."
        way_out = f"Write {listing(map(describe, as_one_number(run[0])), 'or')} without a comma."
        raise InputError(place, f"{problem} {way_out}")
    if re.search(r"(?<!\d)\d{1,3}\s\d{3}(?![\d/])", text):
        raise InputError(place, f"the space in {quote(text)} is ambiguous. Write a list as 1,2,5.")
    doubt_points(text, place)
    return filter(None, map(str.strip, _BETWEEN.split(text)))


def _values(
    place: str, part: Any, item: Callable[[str, Any], Number], most: limits.Limit
) -> list[Number]:
    if not isinstance(part, str):
        return [item(place, part)]
    span, colon, by = map(str.strip, part.partition(":"))
    if (found := ends(place, span, item)) is None:
        if colon or _DOTS.search(span):
            raise InputError(place, f"cannot read {quote(part)}. A range is 6..20 or 1..9:2.")
        return [item(place, part)]
    low, high = found
    if not colon and (low.denominator > 1 or high.denominator > 1):
        example = f"{describe(span)}:{_round_step(high - low)}"
        raise InputError(place, f"{quote(part)} needs a step, as in {example}.")
    step = one(place, by) if colon else 1
    if step <= 0:
        raise InputError(place, f"the step of {quote(part)} must be above 0.")
    count = (high - low) // step + 1
    most.check(place, count, _SHORTEN)
    return [item(place, one(place, low + step * taken)) for taken in range(count)]


def _round_step(width: Number) -> str:
    """A power of ten that fits into the range a few times."""
    places = next((count for count in range(_FINEST) if width * 10**count >= 2), _FINEST)
    return decimal(Fraction(1, 10**places), places)
