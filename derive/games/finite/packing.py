"""The states of a ``Program`` in arrays: as a column of codes for each name, or as one key each.

A key's digits are, from the most significant down: the count of draws, the draw that is awaited,
the variables, the counts of the faces, the latest draw, its fields and ``seen``. A move nearly
always raises the key, so sorted keys are mostly in an order in which the game can be solved.
"""

import math
from collections.abc import Iterable, Mapping
from copy import copy
from functools import reduce
from itertools import accumulate, chain
from operator import add
from typing import Any, cast

import numpy as np

from derive.games.arrays import LARGEST, Flags, Indices, Integers, integers
from derive.games.finite.codes import Grid, Levels
from derive.games.finite.columns import SMALL, Column, Fractions, Frame
from derive.games.language import Memory, Program, first_scope
from derive.games.language.evaluate import Scope

Codes = dict[str, Integers]

MOST_DRAWS = 2**24  # in a turn that has no bound of its own; it takes an hour to get there
_SPARE = 4  # a digit that is outgrown gets this many times the room
_SPARE_IF_LONG = 1.25


def take(columns: Codes, rows: Indices | Flags | slice) -> Codes:
    return {name: codes[rows] for name, codes in columns.items()}


class Packing:
    """The codes grow as states are found, and the digits of the keys have to grow with them."""

    def __init__(self, program: Program, memory: Memory) -> None:
        self.program = program
        self.memory = memory
        self.first = first_scope(program, memory)
        self.counts_draws = memory.draws_cap > 1
        self.draws_cap = int(min(memory.draws_cap, MOST_DRAWS + 1))
        self.digits: dict[str, Grid | Levels] = {}
        for name, start, _ in program.variables:
            grid = Grid(start.numerator, start.numerator, start.denominator, _SPARE)
            is_small = max(abs(start.numerator), start.denominator) < SMALL
            self.digits[name] = grid if is_small else Levels([start])
        self.digits |= {name: Levels([self.first[name]]) for name in ("draw", *program.fields)}
        self.digits = {name: each for name, each in self.digits.items() if name in memory.kept}
        # In the order of keys, an awaited draw follows its count, or else precedes every score.
        waiting = [a.name for a in program.actions if a.name in (program.opening, *memory.shared)]
        self.awaited = [None, *waiting] if self.counts_draws else [*waiting, None]
        self.deck = None if self.first["deck"] is None else _Deck(program, memory)
        self.radices: dict[str, int] = {}
        self.dtype: Any = np.int64
        self._spare: float = _SPARE
        self._lay_out(1)

    def make_room(self, new: Frame, draws: int, keys: Iterable[Integers]) -> "Packing | None":
        """For these values and this count. If that voids the ``keys``, return the old packing."""
        digits: dict[str, Grid | Levels | None] = {}
        is_outgrown = min(draws, self.draws_cap) >= self.radices.get("draws", math.inf)
        for name, column in new.items():
            digit = self.digits[name]
            if isinstance(digit, Levels):
                digit.add(column)
                is_outgrown |= digit.size > self.radices[name]
            elif (wider := digit.holding(column, self._spare)) is not digit:
                digits[name] = wider
        if not (digits or is_outgrown):
            return None
        old = copy(self)
        self.digits = old.digits | {name: each for name, each in digits.items() if each}
        to_list = [name for name, each in digits.items() if not each]
        self._lay_out(draws)
        if self.dtype is object and old.dtype is not object:  # a grid may be mostly gaps
            self._spare = _SPARE_IF_LONG
            to_list = [name for name, each in old.digits.items() if isinstance(each, Grid)]
        self.digits |= {name: Levels([self.first[name]]) for name in to_list}
        for frame in chain([new], map(old.frame, map(old.unpack, keys))) if to_list else ():
            for name in frame.keys() & to_list:
                cast(Levels, self.digits[name]).add(frame[name])
        self._lay_out(draws)
        return old

    def repacked(self, keys: Integers, old: "Packing") -> Integers:
        codes = old.unpack(keys)
        for name, digit in self.digits.items():
            if digit is not old.digits[name]:
                codes[name] = digit.codes_of(old.digits[name].held(codes[name]))
        return self.pack(codes)

    def _lay_out(self, draws: int) -> None:
        room = {
            name: each.room if isinstance(each, Grid) else math.ceil(self._spare * each.size)
            for name, each in self.digits.items()
        }
        counts = min(math.ceil(self._spare * draws), self.draws_cap) + 1
        radices = {"draws": counts} if self.counts_draws else {}
        radices["awaited"] = len(self.awaited)
        radices |= {name: room.pop(name) for name, _, _ in self.program.variables if name in room}
        radices |= {"deck": self.deck.size} if self.deck else {}
        radices |= room
        radices |= {"seen": 2} if "seen" in self.memory.kept else {}
        self.radices = {name: 1 << (radix - 1).bit_length() for name, radix in radices.items()}
        widths = [radix.bit_length() - 1 for radix in reversed(self.radices.values())]
        self._shifts = dict(zip(reversed(radices), accumulate(widths, initial=0), strict=False))
        self.dtype = np.int64 if 1 << sum(widths) <= LARGEST else object

    def in_order(self, keys: Integers) -> Integers:
        """Give each name's values their codes in order, and return the keys in those."""
        old = copy(self)
        ordered = {
            n: each.in_order() for n, each in self.digits.items() if isinstance(each, Levels)
        }
        self.digits = old.digits | ordered
        return self.repacked(keys, old) if ordered else keys

    def pack(self, codes: Mapping[str, Any]) -> Integers:
        """Codes that are the same for a whole axis are added up before they are spread along it."""
        by_axes: dict[int, Any] = {0: 0}
        for name, shift in self._shifts.items():
            term = codes[name]
            if not (axes := getattr(term, "ndim", 0)):
                term = int(term)
            elif self.dtype is object:
                term = term.astype(object)
            term = term << shift if shift else term
            by_axes[axes] = by_axes[axes] + term if axes in by_axes else term
        keys = reduce(add, map(by_axes.__getitem__, sorted(by_axes)))
        return np.array(keys, self.dtype, ndmin=1, copy=None)

    def unpack(self, keys: Integers) -> Codes:
        return {name: self.digit(keys, name) for name in self.radices}

    def digit(self, keys: Integers, name: str) -> Integers:
        shift = self._shifts[name]
        codes: Integers = (keys >> shift if shift else keys) & (self.radices[name] - 1)
        is_long = name == "deck" and self.deck and not self.deck.is_short
        return codes if is_long or codes.dtype != object else codes.astype(np.intp)

    def frame(self, codes: Codes) -> dict[str, Column]:
        """What formulas can read."""
        frame = {name: digit.column(codes[name]) for name, digit in self.digits.items()}
        if "draws" in codes:
            frame["draws"] = Fractions(codes["draws"], 1, self.draws_cap)
        if "seen" in codes:
            frame["seen"] = Fractions(codes["seen"], 1, 1)
        return frame

    def code(self, name: str, value: Any) -> int | None:
        """None for a value that no state has."""
        if name in self.digits:
            return self.digits[name].code(value)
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
            return list(map(tuple, self.deck.counts(self.deck.times(codes)).T.tolist()))
        if name in self.digits:
            return self.digits[name].values(codes)
        plain: list[Any] = codes.tolist()
        return list(map(self.awaited.__getitem__, plain)) if name == "awaited" else plain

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
        self._radices = self.limits + 1
        self.units = np.cumprod(self._radices, axis=0) // self._radices
        self.is_short = self.size < LARGEST

    def times(self, codes: Integers) -> Integers:
        """By face and state."""
        times = codes // self.units
        times[:-1] -= times[1:] * self._radices[:-1]
        return np.asarray(times if self.is_short else integers(times))

    def times_of(self, face: int, codes: Integers) -> Integers:
        return np.asarray(codes // self.units.item(face) % (self.most[face] + 1))

    def counts(self, times: Integers) -> Integers:
        """As a state shows them: the cards left, or else the faces seen."""
        if not self.faces.is_deck:
            return times
        return self.limits - times if self.is_short else integers(self.limits - times)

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
