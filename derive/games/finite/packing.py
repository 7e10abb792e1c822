"""The states of a ``Program`` in arrays: as a column of codes for each name, or as one key each.

A key's digits are, from the most significant down: the count of draws, the draw that is awaited,
the variables, the counts of the faces, the latest draw, its fields and ``seen``. A move nearly
always raises the key, so sorted keys are mostly in an order in which the game can be solved.
"""

import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse
from operator import attrgetter
from typing import Any

import numpy as np

from derive.games.arrays import Flags, Indices, Integers
from derive.games.language import Faces, Memory, Program, first_scope
from derive.games.language.evaluate import Scope

Columns = dict[str, Integers]

MOST_DRAWS = 2**24  # in a turn that has no bound of its own; it takes an hour to get there
_SMALL = 2**31
_LARGEST_KEY = 2**62
_ROOM = 4  # a digit that is outgrown gets this many times the room


def take(columns: Columns, rows: Indices | Flags | slice) -> Columns:
    return {name: codes[rows] for name, codes in columns.items()}


class Levels:
    """The values that one name takes. The code of a value is its place in ``values``.

    While they are all small, ``numerators`` holds them over one ``denominator``, for arithmetic.
    """

    def __init__(self, values: Iterable[Any]) -> None:
        self.values: list[Any] = []
        self.codes: dict[Any, int] = {}
        self.numerators: array[int] | None = array("q")
        self.denominator = 1
        self.largest = 0  # of the numerators' sizes
        self.add(list(values))

    def add(self, values: list[Any]) -> Indices:
        """The code of each of these values, which must differ from one another."""
        if fresh := list(filterfalse(self.codes.__contains__, values)):
            first = len(self.values)
            self.codes.update(zip(fresh, range(first, first + len(fresh)), strict=True))
            self.values += fresh
            self._add_numerators(fresh)
            if len(fresh) == len(values):
                return np.arange(first, len(self.values))
        return np.fromiter(map(self.codes.__getitem__, values), np.intp, len(values))

    def of(self, values: Sequence[Any]) -> Indices:
        """``add``, for values that may repeat."""
        different = list(dict.fromkeys(values))
        codes = self.add(different)
        if len(different) == len(values):
            return codes
        return np.fromiter(map(self.codes.__getitem__, values), np.intp, len(values))

    def _add_numerators(self, fresh: list[Any]) -> None:
        if self.numerators is None:
            return
        numbers = [value or 0 for value in fresh]  # there is no latest draw at the start
        denominator = math.lcm(self.denominator, *set(map(attrgetter("denominator"), numbers)))
        factor = denominator // self.denominator
        if denominator > 1:
            numbers = [int(number * denominator) for number in numbers]
        self.largest = max(factor * self.largest, max(numbers), -min(numbers))
        if max(self.largest, denominator) >= _SMALL:
            self.numerators = None
            return
        if factor > 1:
            self.numerators = array("q", [factor * old for old in self.numerators])
        self.numerators.extend(numbers)
        self.denominator = denominator


class Packing:
    """The codes grow as states are found, and the digits of the keys have to grow with them."""

    def __init__(self, program: Program, memory: Memory) -> None:
        self.program = program
        self.memory = memory
        self.first = first_scope(program, memory)
        self.counts_draws = memory.draws_cap > 1
        self.draws_cap = int(min(memory.draws_cap, MOST_DRAWS + 1))
        self.levels = {name: Levels([start]) for name, start, _ in program.variables}
        self._of_the_face = ("draw", *program.fields)
        self.levels |= {name: Levels([self.first[name]]) for name in self._of_the_face}
        self._faces: dict[tuple[int, int], tuple[Columns, Faces]] = {}
        # In the order of keys, an awaited draw follows its count, or else precedes every score.
        waiting = [a.name for a in program.actions if a.name in (program.opening, *memory.shared)]
        self.awaited = [None, *waiting] if self.counts_draws else [*waiting, None]
        self.deck = None if self.first["deck"] is None else _Deck(program, memory)
        self.radices: dict[str, int] = {}
        self.dtype: Any = np.int64
        self.make_room()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_faces": {}}

    def of_faces(self, faces: Faces) -> Columns:
        """The codes of ``draw`` and of each field, by the place of the face."""
        key = id(faces.values), id(faces.fields)  # the faces are kept, so these stay theirs
        if key not in self._faces:
            zeros = (0,) * len(faces.values)
            columns = {"draw": faces.values, **faces.fields}
            codes = {
                name: self.levels[name].of(columns.get(name, zeros)) for name in self._of_the_face
            }
            self._faces[key] = codes, faces
        return self._faces[key][0]

    def make_room(self, *, spare: int = _ROOM) -> bool:
        """Widen any digit that its codes have outgrown. If one was, every earlier key is void."""
        sizes = {name: len(levels.values) for name, levels in self.levels.items()}
        if self.radices and all(sizes[name] <= self.radices.get(name, math.inf) for name in sizes):
            return False
        kept = self.memory.kept
        radices = {"draws": self.draws_cap + 1} if self.counts_draws else {}
        radices["awaited"] = len(self.awaited)
        variables = [variable.name for variable in self.program.variables]
        radices |= {name: spare * sizes[name] for name in variables if name in kept}
        radices |= {"deck": self.deck.size} if self.deck else {}
        radices |= {name: sizes[name] for name in self._of_the_face if name in kept}
        radices |= {"seen": 2} if "seen" in kept else {}
        self.radices = radices
        self.dtype = np.int64 if math.prod(radices.values()) < _LARGEST_KEY else object
        return True

    def sort(self, columns: Columns) -> Columns:
        """Give each name's values their codes in order, and return the columns in those."""
        moved = dict(columns)
        self._faces.clear()
        for name in columns.keys() & self.levels.keys():
            old = self.levels[name].values
            unset = [None] if old[0] is None else []  # as the latest draw is at the start
            if (ordered := unset + sorted(old[len(unset) :])) != old:
                self.levels[name] = Levels(ordered)
                moved[name] = self.levels[name].add(old)[columns[name]]
        self.radices = {}
        self.make_room(spare=1)
        return moved

    def pack(self, columns: Columns) -> Integers:
        (first, _), *rest = self.radices.items()
        keys = columns[first].astype(self.dtype)
        for name, radix in rest:
            keys *= radix
            keys += columns[name]
        return keys

    def unpack(self, keys: Integers) -> Columns:
        (first, _), *rest = self.radices.items()
        columns = {}
        for name, radix in reversed(rest):
            higher = keys // radix
            columns[name] = keys - higher * radix
            keys = higher
        columns[first] = keys
        if self.dtype is object:
            return {
                name: codes if self.radices[name] >= _LARGEST_KEY else codes.astype(np.intp)
                for name, codes in columns.items()
            }
        return columns

    def filled(self, scope: Scope, names: Iterable[str], size: int) -> Columns:
        """Columns in which every state is as this one."""
        codes = {name: self.code(name, scope[name]) for name in names}
        is_long = self.deck is not None and self.deck.size >= _LARGEST_KEY
        return {
            name: np.full(size, code, object if name == "deck" and is_long else np.intp)
            for name, code in codes.items()
        }

    def code(self, name: str, value: Any) -> int | None:
        """None for a value that no state has."""
        if name in self.levels:
            return self.levels[name].codes.get(value)
        if name == "awaited":
            return self.awaited.index(value) if value in self.awaited else None
        if name == "deck":
            return self.deck.code(value) if self.deck else None
        count = min(value, self.draws_cap)
        return int(count) if count in range(self.draws_cap + 1) else None

    def key(self, scope: Scope) -> int | None:
        key = 0
        for name, radix in self.radices.items():
            if (code := self.code(name, scope[name])) is None:
                return None
            key = key * radix + code
        return key if self.deck or scope["deck"] is None else None

    def values(self, name: str, codes: Integers) -> list[Any]:
        if name == "deck" and self.deck:
            return list(map(tuple, self.deck.counts(codes).tolist()))
        listed = self.levels[name].values if name in self.levels else None
        listed = self.awaited if name == "awaited" else listed
        return codes.tolist() if listed is None else list(map(listed.__getitem__, codes.tolist()))

    def scopes(self, columns: Mapping[str, Integers]) -> list[Scope]:
        rows = zip(*(self.values(name, codes) for name, codes in columns.items()), strict=True)
        return [self.first | dict(zip(columns, row, strict=True)) for row in rows]


class _Deck:
    """One number for how often each face has come up, with a digit for each face."""

    def __init__(self, program: Program, memory: Memory) -> None:
        assert program.counted
        self.faces = faces = program.counted
        self.most = faces.weights if faces.is_deck else (memory.seen_cap,) * len(faces.values)
        self.size = math.prod(count + 1 for count in self.most)
        self.radices = np.array(self.most, np.intp if self.size < _LARGEST_KEY else object) + 1
        self.units = np.cumprod(self.radices) // self.radices

    def times(self, codes: Integers, faces: Indices) -> Integers:
        return np.asarray(codes // self.units[faces] % self.radices[faces])

    def counts(self, codes: Integers) -> Integers:
        """A row for each, as a state shows it: the cards left, or else the faces seen."""
        times: Integers = codes[:, None] // self.units % self.radices
        return self.radices - 1 - times if self.faces.is_deck else times

    def code(self, counts: Any) -> int | None:
        if not isinstance(counts, tuple) or len(counts) != len(self.most):
            return None
        code = 0
        for count, most in zip(reversed(counts), reversed(self.most), strict=True):
            times = most - count if self.faces.is_deck else min(count, most)
            if times not in range(most + 1):
                return None
            code = code * (most + 1) + int(times)
        return code
