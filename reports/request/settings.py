"""What --set and --formula ask for: parameters by name, held against the games of a request."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from derive import inputs, limits
from derive.digits import ratio
from derive.errors import InputError, doubt
from derive.games.rules import Number
from derive.inputs import THOUSANDS, as_one_number, describe, listing, quote, suggest
from reports.request.declared import DECLARED, flag
from reports.request.sources import Source

Values = inputs.lists.Values
Setting = Mapping[str, Number]  # one value for each of some parameters
Grid = dict[str, tuple[Number, ...]]  # it stands for every setting that its values combine into
Given = Mapping[str, Values] | Sequence[str] | str  # as in Python, or as NAME=VALUES

_BEFORE_A_NAME = re.compile(r"[,;\s]+(?=[^\W\d][\w-]*\s*=)")


class FormulaRange(NamedTuple):
    """The parameter of a formula, and the closed range over which it runs."""

    name: str
    low: Number
    high: Number

    def __str__(self) -> str:
        return f"{self.name}={ratio(self.low)}..{ratio(self.high)}"


def read_grid(given: Given, games: Sequence[Source]) -> Grid:
    """The values of each parameter, under a game's own spelling. Those of a repeated one add up."""
    grid: Grid = {}
    for typed, text in _pairs("--set", given, "cost=2 or cost=0..3:1/4"):
        name = _known("--set", typed, games)
        grid[name] = tuple(
            dict.fromkeys(grid.get(name, ()) + inputs.lists.read(f"--set {name}", text))
        )
    for source in games:
        limits.SETTINGS.check(
            "--set", math.prod(map(len, own(grid, source).values())), "Ask for fewer."
        )
    return grid


def read_option(
    option: str, typed: Values, games: Sequence[Source]
) -> tuple[str, tuple[Number, ...]]:
    """The option of a built-in game, as the name and the values of these games' own parameter."""
    place = flag(option)
    declared = DECLARED[option]
    name = _known(place, option, games)
    if isinstance(typed, str) and THOUSANDS.fullmatch(typed.strip()):
        way_out = (
            f"Write {listing(as_one_number(typed.strip()), 'or')}, or put a space after the comma."
        )
        raise InputError(place, f"{quote(typed)} could be one number or a list. {way_out}")
    try:
        as_option = declared.read(typed)
    except InputError:
        return name, inputs.lists.read(place, typed)
    row = inputs.lists.read(place, as_option)
    as_set = row
    with suppress(InputError):
        as_set = inputs.lists.read(place, typed)
    if set(as_set) != set(row):
        way_out = f"Write {ratio(row[0])}, or --set {name}={inputs.lists.write(as_set)}."
        raise InputError(place, f"{quote(typed)} could be one number or a list. {way_out}")
    return name, as_set


def require_read(place: str, names: Iterable[str], games: Sequence[Source]) -> None:
    """Refuse to set a parameter that would change nothing."""
    for name in names:
        owners = [source for source in games if source.spelling(name)]
        if all(source.spelling(name) in source.unread for source in owners):
            way_out = "Use it in the rules, or drop it."
            doubt(place, f"nothing in {describe(owners[0].name)} reads {name}. {way_out}")


def read_interval(given: Given, games: Sequence[Source]) -> FormulaRange:
    pairs = list(_pairs("--formula", given, "cost=0..3"))
    if len(pairs) != 1:
        raise InputError("--formula", "takes one parameter. Give the others a value with --set.")
    ((typed, span),) = pairs
    name = _known("--formula", typed, games)
    if isinstance(span, tuple | list):
        span = "..".join(ratio(inputs.lists.one("--formula", end)) for end in span)
    if isinstance(span, str) and ":" in span:
        raise InputError("--formula", f"covers the whole range, so {quote(span)} needs no step.")
    found = inputs.lists.ends("--formula", span.strip()) if isinstance(span, str) else None
    if found is None or found[0] == found[1]:
        raise InputError("--formula", f"{quote(span)} is not a range. Write {name}=0..3, say.")
    return FormulaRange(name, *found)


def read_one(place: str, text: str, source: Source) -> Setting:
    """The setting in the name of a value."""
    setting = {
        _known(place, name, [source]): inputs.lists.one(place, value)
        for name, value in _pairs(place, text, "[cost=1/2]")
    }
    require_read(place, setting, [source])
    return setting


def each(grid: Grid) -> list[Setting]:
    """Every setting of a grid, with the last parameter changing fastest."""
    return [dict(zip(grid, point, strict=True)) for point in product(*grid.values())]


def own(grid: Grid, source: Source) -> Grid:
    """The part of a grid that a game has, under its own spelling."""
    return {name: row for typed, row in grid.items() if (name := source.spelling(typed))}


def label(setting: Setting) -> str:
    """A setting as it stands in the name of a value.

    >>> label({"sides": 6, "cost": 2})
    '[sides=6,cost=2]'
    """
    return f"[{','.join(f'{name}={ratio(value)}' for name, value in setting.items())}]"


def _pairs(place: str, given: Given, example: str) -> Iterator[tuple[str, Values]]:
    if isinstance(given, Mapping):
        yield from ((str(name), text) for name, text in given.items())
        return
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    for text in given if is_list else [given]:
        for part in _BEFORE_A_NAME.split(str(text).strip()):
            name, equals, rest = part.partition("=")
            if not (equals and name.strip()):
                raise InputError(place, f"cannot read {quote(part)}. Write {example}, say.")
            yield name.strip(), rest


def _known(place: str, typed: str, games: Sequence[Source]) -> str:
    if name := next(filter(None, (source.spelling(typed) for source in games)), None):
        return name
    known = dict.fromkeys(name for source in games for name in source.settable)
    owner = f"{describe(games[0].name)} has no" if len(games) == 1 else "no game here has a"
    way_out = (
        suggest(typed, known)
        if known
        else "Those of a Python file are the numeric keyword arguments of its function game."
    )
    raise InputError(place, f"{owner} parameter {quote(typed)}. {way_out}")
