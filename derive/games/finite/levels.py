"""Whole numbers that stand for the scores of a game file, in the same order."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from derive.games.arrays import Indices, Integers
from derive.games.language import Spec
from derive.games.language.evaluate import as_number
from derive.games.rules import Number

_MOST_FOUND = 2**28  # scores that a formula may come up with; they would not fit in memory


class SumLevels:
    """A sum is counted in units, up from the lowest that so many draws could give."""

    def __init__(self, spec: Spec, most_draws: int) -> None:
        self.base = spec.start or 0
        self.unit = math.lcm(*{face.denominator for face in spec.faces})
        self.steps = [int(face * self.unit) for face in spec.faces]
        self.first = -most_draws * min(self.steps[0], 0)
        self.count = self.first + most_draws * max(self.steps[-1], 0) + 1

    def scores(self, levels: Integers) -> list[Number]:
        units: list[Any] = (levels - self.first).tolist()
        if self.unit == 1 and self.base == 0:
            return units
        return [as_number(self.base + Fraction(count, self.unit)) for count in units]

    def level(self, score: Number) -> int:
        return self.first + math.floor((score - self.base) * self.unit)


class ListedLevels:
    """Any other score is a place in a list. A formula adds to the list as it goes."""

    def __init__(self, spec: Spec) -> None:
        start = [] if spec.start is None else [spec.start]
        self.listed = start or [0] if spec.new_score else sorted({*spec.faces, *start})
        self.places = dict(zip(self.listed, range(len(self.listed)), strict=True))
        self.steps = [] if spec.new_score else list(map(self.places.__getitem__, spec.faces))
        self.first = self.places[start[0]] if start else 0
        self.count = _MOST_FOUND if spec.new_score else len(self.listed)

    def scores(self, levels: Integers) -> list[Number]:
        return list(map(self.listed.__getitem__, levels.tolist()))

    def level(self, score: Number) -> int:
        return self.places[score]

    def add(self, scores: list[Number]) -> Indices:
        for score in map(as_number, scores):
            if self.places.setdefault(score, len(self.listed)) == len(self.listed):
                self.listed.append(score)
        return np.array([self.places[score] for score in scores], np.intp)

    def sort(self) -> Indices:
        """Put the list in order, and give the new place of each old one."""
        old, self.listed = self.listed, sorted(self.listed)
        self.places = {score: place for place, score in enumerate(self.listed)}
        moved = np.array([self.places[score] for score in old])
        self.first = int(moved[self.first])
        return moved
