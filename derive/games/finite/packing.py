"""The states of a ``Program`` in arrays: as a column of codes for each name, or as one key each.

A key's digits are, from the most significant down: the count of draws, the draw that is awaited,
the variables, the counts of the faces, the latest draw, its fields and ``seen``. A move nearly
always raises the key, so sorted keys are mostly in an order in which the game can be solved.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import count, filterfalse
from typing import Any

import numpy as np

from derive.games.arrays import LARGEST, Flags, Indices, Integers, distinct, integers
from derive.games.finite.columns import SMALL, Column, Fractions, Listed, column_of, listed
from derive.games.language import Memory, Program, first_scope
from derive.games.language.evaluate import Scope

Codes = dict[str, Integers]
Radices = dict[str, int]

MOST_DRAWS = 2**24  # in a turn that has no bound of its own; it takes an hour to get there
_SPARE = (4, 1.25)  # a digit that is outgrown gets this many times the room, or else that
_LONGEST_TABLE = 2**22
_UNKNOWN = -1


def take(columns: Codes, rows: Indices | Flags | slice) -> Codes:
    return {name: codes[rows] for name, codes in columns.items()}


class Levels:
    """The values that one name takes. The code of a value is its place in ``values``."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = list(values)
        self.codes = dict(zip(self.values, range(len(self.values)), strict=True))
        self._small: Fractions | None = Fractions(np.zeros(0, np.int64), 1, 0)  # with spare room
        self._converted = 0
        self._tables: dict[int, tuple[int, Indices]] = {}  # by denominator, from some numerator on

    @property
    def are_small(self) -> bool:
        if self._small and self._converted < len(self.values):
            self._convert(self._small)
        return self._small is not None

    def column(self, codes: Indices) -> Column:
        if not (self.are_small and (small := self._small)):
            return Listed(self.values, codes)
        return Fractions(small.numerators.take(codes), small.denominator, small.largest)

    def codes_of(self, column: Column) -> Indices:
        """Values that are new get the next codes."""
        if isinstance(column, Listed) or not np.ndim(column.numerators):
            return self._added(listed(column))
        numerators = column.numerators
        least = int(numerators.min())
        most = int(numerators.max())
        if most - least > _LONGEST_TABLE:
            return self._added(listed(column))
        first, table = self._table(column.denominator, least, most)
        codes: Indices = table.take(numerators - first)
        if codes.min() == _UNKNOWN:
            fresh = distinct(numerators[codes == _UNKNOWN]).astype(np.int64)
            table[fresh - first] = self._added(listed(column._replace(numerators=fresh)))
            codes = table.take(numerators - first)
        return codes

    def _table(self, denominator: int, least: int, most: int) -> tuple[int, Indices]:
        first, table = self._tables.get(denominator, (least, np.zeros(0, np.intp)))
        if first <= least and most < first + len(table):
            return first, table
        low = min(first, least)
        span = max(first + len(table), most + 1) - low
        if span > 2 * _LONGEST_TABLE:
            del self._tables[denominator]
            return self._table(denominator, least, most)
        wider = np.full(2 * span, _UNKNOWN)
        low -= span // 2
        wider[first - low :][: len(table)] = table
        self._tables[denominator] = low, wider
        return low, wider

    def _added(self, column: Listed) -> Indices:
        values, places = column
        if values is self.values:
            return places
        fresh = dict.fromkeys(filterfalse(self.codes.__contains__, values))
        self.codes.update(zip(fresh, count(len(self.values))))
        self.values += fresh
        return np.fromiter(map(self.codes.__getitem__, values), np.intp, len(values))[places]

    def _convert(self, small: Fractions) -> None:
        done = self._converted
        fresh = self.values[done:]
        fresh[0] = fresh[0] or 0  # there is no latest draw at the start
        column = column_of(fresh, slice(None))
        self._small = None
        if isinstance(column, Listed):
            return
        common = math.lcm(small.denominator, column.denominator)
        old = common // small.denominator
        new = common // column.denominator
        if max(size := max(old * small.largest, new * column.largest), common) >= SMALL:
            return
        numerators = small.numerators if old == 1 else small.numerators * old
        if len(numerators) < len(self.values):
            numerators = np.resize(numerators, 2 * len(self.values))
        numerators[done : len(self.values)] = column.numerators * new
        self._small = Fractions(numerators, common, size)
        self._converted = len(self.values)


class Packing:
    """The codes grow as states are found, and the digits of the keys have to grow with them."""

    def __init__(self, program: Program, memory: Memory) -> None:
        self.program = program
        self.memory = memory
        self.first = first_scope(program, memory)
        self.counts_draws = memory.draws_cap > 1
        self.draws_cap = int(min(memory.draws_cap, MOST_DRAWS + 1))
        self.levels = {name: Levels([start]) for name, start, _ in program.variables}
        self.levels |= {name: Levels([self.first[name]]) for name in ("draw", *program.fields)}
        self.levels = {name: each for name, each in self.levels.items() if name in memory.kept}
        # In the order of keys, an awaited draw follows its count, or else precedes every score.
        waiting = [a.name for a in program.actions if a.name in (program.opening, *memory.shared)]
        self.awaited = [None, *waiting] if self.counts_draws else [*waiting, None]
        self.deck = None if self.first["deck"] is None else _Deck(program, memory)
        self.radices: Radices = {}
        self.dtype: Any = np.int64
        self._lay_out(1, _SPARE)

    def make_room(self, draws: int) -> Radices | None:
        """Widen any digit that its codes have outgrown, and return the radices that it voids."""
        old = self.radices
        if min(draws, self.draws_cap) < old.get("draws", math.inf) and all(
            len(levels.values) <= old[name] for name, levels in self.levels.items()
        ):
            return None
        self._lay_out(draws, _SPARE)
        return old

    def _lay_out(self, draws: int, spares: Iterable[float]) -> None:
        variables = [variable.name for variable in self.program.variables]
        for spare in spares:
            room = {name: math.ceil(spare * len(each.values)) for name, each in self.levels.items()}
            counts = min(math.ceil(spare * draws), self.draws_cap) + 1
            radices = {"draws": counts} if self.counts_draws else {}
            radices["awaited"] = len(self.awaited)
            radices |= {name: room.pop(name) for name in variables if name in room}
            radices |= {"deck": self.deck.size} if self.deck else {}
            radices |= room
            radices |= {"seen": 2} if "seen" in self.memory.kept else {}
            if math.prod(radices.values()) < LARGEST:
                break
        self.radices = radices
        self.dtype = np.int64 if math.prod(radices.values()) < LARGEST else object

    def sort(self, codes: Codes) -> Codes:
        """Give each name's values their codes in order, and return the columns in those."""
        moved = dict(codes)
        for name, levels in self.levels.items():
            old = levels.values
            unset = [None] if old[0] is None else []  # as the latest draw is at the start
            if (ordered := unset + sorted(old[len(unset) :])) != old:
                self.levels[name] = Levels(ordered)
                moved[name] = self.levels[name].codes_of(Listed(old, codes[name]))
        return moved

    def pack(self, codes: Mapping[str, Any]) -> Integers:
        """Codes that are the same for a whole axis are added up before they are spread along it."""
        terms = []
        unit = 1
        for name, radix in reversed(self.radices.items()):
            if radix > 1:
                term = np.asarray(codes[name], self.dtype)
                terms.append(term * unit if unit > 1 else term)
            unit *= radix
        terms.sort(key=np.size)
        return np.atleast_1d(np.asarray(sum(terms[1:], terms[0]) if terms else 0, self.dtype))

    def unpack(self, keys: Integers, radices: Radices | None = None) -> Codes:
        radices = radices or self.radices
        (first, _), *rest = radices.items()
        codes = {}
        for name, radix in reversed(rest):
            higher = keys // radix
            codes[name] = keys - higher * radix
            keys = higher
        codes[first] = keys
        if keys.dtype == object:
            return {name: self._narrowed(name, each) for name, each in codes.items()}
        return codes

    def digit(self, keys: Integers, name: str) -> Integers:
        """One column of ``unpack``."""
        names = list(self.radices)
        radix = self.radices[name]
        codes = keys // math.prod(map(self.radices.__getitem__, names[names.index(name) + 1 :]))
        codes -= codes // radix * radix
        return self._narrowed(name, codes)

    def _narrowed(self, name: str, codes: Integers) -> Integers:
        is_long = name == "deck" and self.radices[name] >= LARGEST
        return codes if is_long else codes.astype(np.intp, copy=False)

    def frame(self, codes: Codes) -> dict[str, Column]:
        """What formulas can read."""
        frame = {name: levels.column(codes[name]) for name, levels in self.levels.items()}
        if "draws" in codes:
            frame["draws"] = Fractions(codes["draws"], 1, self.draws_cap)
        if "seen" in codes:
            frame["seen"] = Fractions(codes["seen"], 1, 1)
        return frame

    def code(self, name: str, value: Any) -> int | None:
        """None for a value that no state has."""
        if name in self.levels:
            return self.levels[name].codes.get(value)
        if name == "awaited":
            return self.awaited.index(value) if value in self.awaited else None
        if name == "deck":
            return self.deck.code(value) if self.deck else None
        times = min(value, self.draws_cap)
        return int(times) if times in range(self.draws_cap + 1) else None

    def key(self, scope: Scope) -> int | None:
        key = 0
        for name, radix in self.radices.items():
            if (code := self.code(name, scope[name])) is None or code >= radix:
                return None
            key = key * radix + code
        return key if self.deck or scope["deck"] is None else None

    def values(self, name: str, codes: Integers) -> list[Any]:
        if name == "deck" and self.deck:
            return list(map(tuple, self.deck.counts(codes).T.tolist()))
        known = self.levels[name].values if name in self.levels else None
        known = self.awaited if name == "awaited" else known
        return codes.tolist() if known is None else list(map(known.__getitem__, codes.tolist()))

    def scopes(self, columns: Mapping[str, Integers]) -> list[Scope]:
        rows = zip(*(self.values(name, codes) for name, codes in columns.items()), strict=True)
        return [self.first | dict(zip(columns, row, strict=True)) for row in rows]


class _Deck:
    """One number for how often each face has come up, with a digit for each face."""

    def __init__(self, program: Program, memory: Memory) -> None:
        assert program.counted
        self.faces = faces = program.counted
        self.most = faces.weights if faces.is_deck else (memory.seen_cap,) * len(faces.values)
        self.size = math.prod(most + 1 for most in self.most)
        self.limits = np.array(self.most, np.intp if self.size < LARGEST else object)[:, None]
        self._units = np.cumprod(np.append(1, self.limits + 1))[:, None]
        self.units = self._units[:-1]

    def times(self, codes: Integers) -> Integers:
        """By face and state."""
        higher = codes // self._units
        times = higher[:-1] - higher[1:] * (self.limits + 1)
        return np.asarray(times if times.dtype != object else integers(times))

    def counts(self, codes: Integers) -> Integers:
        """As a state shows them: the cards left, or else the faces seen."""
        times = self.times(codes)
        return integers(self.limits - times) if self.faces.is_deck else times

    def code(self, counts: Any) -> int | None:
        if not isinstance(counts, tuple) or len(counts) != len(self.most):
            return None
        code = 0
        for shown, most in zip(reversed(counts), reversed(self.most), strict=True):
            times = most - shown if self.faces.is_deck else min(shown, most)
            if times not in range(most + 1):
                return None
            code = code * (most + 1) + int(times)
        return code
