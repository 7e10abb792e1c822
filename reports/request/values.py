"""The values of a parameter as people type them: 2, 1,2,5, 6..20 or 0..3:1/4."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from derive import inputs, limits
from derive.digits import decimal, ratio
from derive.errors import InputError
from derive.games.rules import Number, number
from derive.inputs import Amount, describe, quote

Values = Amount | Iterable[Amount]

MOST_SETTINGS = 10_000
_DOTS = re.compile(r"\s*(?:\.{2,3}|…|\bto\b)\s*")
_DASHED = re.compile(r"([\d.]+) ?[-–—] ?([\d.]+(?: ?:.*)?)")
_FINEST = 12  # places of a step that an error suggests
_TRUTHS = {"true": 1, "false": 0}


def read(place: str, given: Values) -> tuple[Number, ...]:
    """The values in the order given, without repeats.

    >>> [str(value) for value in read("cost", "5, 0..1:0.5")]
    ['5', '0', '1/2', '1']
    """
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    found: dict[Number, None] = {}
    for count, item in enumerate(given if is_list else [given], start=1):  # type: ignore[arg-type]
        for value in _typed(place, item) if isinstance(item, str) else [one(place, item)]:
            found[value] = None
            check_count(place, max(count, len(found)))
    if not found:
        raise InputError(place, "has no value. Write 2, 1,2,5, 6..20 or 0..3:1/4.")
    return tuple(found)


def write(values: Sequence[Number]) -> str:
    """Short text that ``read`` turns back into ``values``.

    >>> write(read("cost", "5, 0, 0.5, 1, 1.5"))
    '5,0..3/2:1/2'
    """
    parts, first = [], 0
    while first < len(values):
        last = min(first + 1, len(values) - 1)
        step = values[last] - values[first]
        while last + 1 < len(values) and values[last + 1] - values[last] == step:
            last += 1
        if step > 0 and last - first > 2:
            by = "" if step == values[first].denominator == 1 else f":{ratio(step)}"
            parts.append(f"{ratio(values[first])}..{ratio(values[last])}{by}")
            first = last + 1
        else:
            parts.append(ratio(values[first]))
            first += 1
    text = ",".join(parts)
    return ", ".join(parts) if re.search(r"^0,\d+$|,\d{3}", text) else text  # not one number


def one(place: str, given: object) -> Number:
    if isinstance(given, bool | str) and (word := str(given).strip().lower()) in _TRUTHS:
        return _TRUTHS[word]
    return number(inputs.amount(place, given))


def ends(place: str, text: str) -> tuple[Number, Number] | None:
    """The two ends of LOW..HIGH, or None if the text is no range."""
    parts = _DOTS.split(_DASHED.sub(r"\1..\2", text) if _DASHED.fullmatch(text) else text)
    if len(parts) != 2 or not all(parts):
        return None
    low, high = (one(place, part) for part in parts)
    if low > high:
        way_out = f"Did you mean {describe(high)}..{describe(low)}?"
        raise InputError(place, f"{quote(text)} runs backwards. {way_out}")
    return low, high


def check_count(place: str, count: int) -> None:
    limits.check(place, count, MOST_SETTINGS, "settings", "Take a longer step or a shorter range.")


def _typed(place: str, text: str) -> Iterator[Number]:
    text = text.strip()
    if text[:1] + text[-1:] in ("[]", "()", "{}"):
        text = text[1:-1]
    if re.search(r"\d,0\d", text):
        problem = f"a comma separates values, so {quote(text)} is ambiguous."
        raise InputError(place, f"{problem} Write 1000 or 0.05 without one.")
    if re.search(r"\d\s+\d+(?![\d/])", text):  # 6 100 could be one number, as 1 1/2 is
        raise InputError(place, f"the space in {quote(text)} is ambiguous. Write a list as 1,2,5.")
    inputs.doubt_points(text, place)
    for part in filter(None, map(str.strip, re.split("[,;]", text))):
        yield from _range(place, part)


def _round_step(width: Number) -> str:
    """A power of ten that fits into the range a few times."""
    places = next(
        count for count in range(_FINEST + 1) if width * 10**count >= 2 or count == _FINEST
    )
    return decimal(Fraction(1, 10**places), places)


def _range(place: str, text: str) -> list[Number]:
    span, colon, by = map(str.strip, text.partition(":"))
    if (found := ends(place, span)) is None:
        if colon or _DOTS.search(span):
            raise InputError(place, f"cannot read {quote(text)}. A range is 6..20 or 0..3:1/4.")
        return [one(place, text)]
    low, high = found
    if not colon and (low.denominator > 1 or high.denominator > 1):
        example = f"{describe(span)}:{_round_step(high - low)}"
        raise InputError(place, f"{quote(text)} needs a step, as in {example}.")
    step = one(place, by) if colon else 1
    if step <= 0:
        raise InputError(place, f"the step of {quote(text)} must be above 0.")
    check_count(place, count := (high - low) // step + 1)
    return [one(place, low + step * taken) for taken in range(count)]
