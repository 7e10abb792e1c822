"""How the values of one name are told apart in a key: each has a code, from 0 up."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import count, filterfalse, repeat
from typing import Any

import numpy as np

from derive.games.arrays import Indices, extremes
from derive.games.finite.columns import SMALL, Column, Fractions, Listed, column_of, listed
from derive.games.language.evaluate import as_number
from derive.games.rules import Number

_LONGEST_GRID = 2**22


class Grid:
    """Evenly spaced numbers, whose codes are their numerators less the lowest that has room."""

    def __init__(self, least: int, most: int, denominator: int, spare: float) -> None:
        self.least = least  # of the numerators so far
        self.most = most
        self.denominator = denominator
        self.room = math.ceil((most - least + 1) * spare)
        self.low = least - (self.room - self.size) // 2
        self._largest = max(-self.low, self.low + self.room)

    @property
    def size(self) -> int:
        return self.most - self.least + 1

    def holding(self, column: Column, spare: float) -> "Grid | None":
        """Itself if it has room for these too, or else a wider one. None if no grid would do."""
        if isinstance(column, Listed):
            return None
        least, most = extremes(np.asarray(column.numerators))
        common = math.lcm(self.denominator, column.denominator)
        own = common // self.denominator
        least = min(least * (common // column.denominator), self.least * own)
        most = max(most * (common // column.denominator), self.most * own)
        if own == 1 and self.low <= least and most < self.low + self.room:
            self.least = least
            self.most = most
            return self
        is_small = most - least < _LONGEST_GRID and max(-least, most, common) < SMALL
        return Grid(least, most, common, spare) if is_small else None

    def column(self, codes: Indices) -> Column:
        return Fractions(codes + self.low, self.denominator, self._largest)

    held = column

    def codes_of(self, column: Column) -> Indices:
        """That of a value which it has no room for means nothing."""
        if isinstance(column, Listed) or self.denominator % column.denominator:
            values, places = listed(column)
            return np.array([self.code(value) or 0 for value in values], np.intp).take(places)
        factor = self.denominator // column.denominator
        numerators = column.numerators * factor if factor > 1 else column.numerators
        return np.asarray(numerators - self.low)

    def code(self, value: Any) -> int | None:
        exact = Fraction(value) if isinstance(value, float) else value
        code = exact * self.denominator - self.low
        return int(code) if code == int(code) and 0 <= code < self.room else None

    def values(self, codes: Indices) -> list[Number]:
        numerators: list[Number] = (codes + self.low).tolist()
        if self.denominator == 1:
            return numerators
        return [as_number(Fraction(numerator, self.denominator)) for numerator in numerators]


class Levels:
    """Any values. The code of each is its place in ``found``."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.found = list(values)
        self.codes = dict(zip(self.found, count()))
        self._small: Fractions | None = Fractions(np.zeros(0, np.int64), 1, 0)  # with spare room
        self._converted = 0

    @property
    def size(self) -> int:
        return len(self.found)

    @property
    def are_small(self) -> bool:
        if self._small and self._converted < self.size:
            self._convert(self._small)
        return self._small is not None

    def add(self, column: Column) -> None:
        fresh = dict.fromkeys(filterfalse(self.codes.__contains__, listed(column).values))
        self.codes.update(zip(fresh, count(self.size)))
        self.found += fresh

    def held(self, codes: Indices) -> Column:
        return Listed(self.found, codes)

    def column(self, codes: Indices) -> Column:
        """As formulas read them."""
        if not (self.are_small and (small := self._small)):
            return self.held(codes)
        return Fractions(small.numerators.take(codes), small.denominator, small.largest)

    def codes_of(self, column: Column) -> Indices:
        """That of a value which was never added means nothing."""
        values, places = listed(column)
        if values is self.found:
            return places
        return np.fromiter(map(self.codes.get, values, repeat(0)), np.intp, len(values))[places]

    def code(self, value: Any) -> int | None:
        return self.codes.get(value)

    def values(self, codes: Indices) -> list[Any]:
        return list(map(self.found.__getitem__, codes.tolist()))

    def in_order(self) -> "Levels":
        unset = [None] if None in self.codes else []  # as the latest draw is at the start
        return Levels(unset + sorted(self.found[len(unset) :]))

    def _convert(self, small: Fractions) -> None:
        done = self._converted
        fresh = self.found[done:]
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
        if len(numerators) < self.size:
            numerators = np.resize(numerators, 2 * self.size)
        numerators[done : self.size] = column.numerators * new
        self._small = Fractions(numerators, common, size)
        self._converted = self.size
