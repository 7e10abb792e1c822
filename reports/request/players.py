"""Lists of table sizes, such as 1..5 or 2..4,10."""

import re
from collections.abc import Iterable
from itertools import groupby

from derive import inputs, limits
from derive.digits import ratio
from derive.errors import InputError, LimitError
from derive.inputs import describe, quote

Players = int | str | Iterable[int]

_RANGE = re.compile(r"(?<=\d)\s*(?:\.{2,3}|[-–—…]|to)\s*(?=\d)")


def read(value: Players) -> tuple[int, ...]:
    """The sizes, ascending and without repeats.

    >>> read("2 .. 4, 10")
    (2, 3, 4, 10)
    """
    counts: set[int] = set()
    for low, high in _spans(value):
        limits.check_length("players", high.bit_length(), limits.PLAYERS_DIGITS)
        limits.check("players", high - low + 1, limits.TABLE_SIZES, "table sizes")
        counts.update(range(low, high + 1))
        limits.check("players", len(counts), limits.TABLE_SIZES, "table sizes")
    if not counts:
        raise InputError("players", "is empty. Write 3, 1..5 or 2,4,8.")
    return tuple(sorted(counts))


def write(counts: tuple[int, ...]) -> str:
    """The shortest text that ``read`` turns back into ``counts``."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(counts), lambda p: p[1] - p[0])]
    return ",".join(ratio(run[0]) + (f"..{ratio(run[-1])}" if run[1:] else "") for run in runs)


def _spans(value: Players) -> Iterable[tuple[int, int]]:
    if not isinstance(value, str):
        for item in value if isinstance(value, Iterable) else [value]:
            count = inputs.integer("players", item, least=1)
            yield count, count
        return
    if thousands := re.search(r"(\d+),(0\d\d)(?!\d)", value):
        problem = f"{quote(value)} has a table of {int(thousands[2])}"
        way_out = f"Write {describe(thousands[1] + thousands[2])} without a comma."
        raise InputError("players", f"a comma separates table sizes, so {problem}. {way_out}")
    for part in filter(None, re.split(r"[,;\s]+", _RANGE.sub("..", value))):
        ends = [_size(end, value) for end in part.split("..", 1)]
        low, high = ends[0], ends[-1]
        if low > high:
            way_out = f"Did you mean {describe(high)}..{describe(low)}?"
            raise InputError("players", f"{quote(part)} runs backwards. {way_out}")
        yield low, high


def _size(text: str, whole_list: str) -> int:
    try:
        inputs.read_number(text, "players", whole=True)
    except LimitError:
        raise
    except InputError:
        problem = f"cannot read {quote(whole_list)}. Write 3, 1..5 or 2,4,8."
        raise InputError("players", problem) from None
    return inputs.whole("players", text, least=1)
