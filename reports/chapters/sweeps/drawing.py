"""The figure of a sweep: one value against one parameter, with lines for the others."""

import math
from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING

from derive.certified import bounds
from reports.chapters.base import spaced
from reports.chapters.evidence import FLOAT_RANGE
from reports.chapters.sweeps import tables
from reports.chapters.sweeps.rows import Row
from reports.store.results import Value
from reports.typesetting.figures import RING, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 6
_MOST_MARKED = 50


class Chart:
    def __init__(self, rows: Sequence[Row], key: str, across: str, ringed: Sequence[Row]) -> None:
        self.key = key
        self.across = across
        self.others = [name for name in rows[0].setting if name != across]
        lines: dict[tuple[Value, ...], list[Row]] = {}
        for row in sorted(rows, key=lambda row: row.setting[self.across]):
            lines.setdefault(tuple(row.setting[name] for name in self.others), []).append(row)
        solved = [line for line in lines.values() if any(key in row.values for row in line)]
        self.lines = spaced(solved, _MOST_LINES)
        self.left_out = len(solved) - len(self.lines)
        drawn = {id(row) for line in self.lines for row in line}
        self.ringed = [row for row in ringed if id(row) in drawn]
        numbers = [n for row in rows for n in (row.setting[self.across], row.values.get(key, 0))]
        self.fits_floats = all(map(_fits_a_float, numbers))

    def draw(self, axes: "Axes") -> None:
        places = [float(row.setting[self.across]) for row in self.lines[0]]
        for line, marker in zip(self.lines, "os^Dv<", strict=False):
            words = tables.in_words({name: line[0].setting[name] for name in self.others})
            axes.plot(
                places,
                [float(row.values.get(self.key, math.nan)) for row in line],  # a gap if unsolved
                marker=marker if len(line) <= _MOST_MARKED else "",
                label=plain(words, longest=48) or None,
            )
        if self.ringed:
            across = [float(row.setting[self.across]) for row in self.ringed]
            heights = [float(row.values[self.key]) for row in self.ringed]
            axes.plot(across, heights, "o", color="0.1", label="best rule", **RING)
        axes.set(xlabel=plain(self.across), ylabel=tables.heading(self.key).lower())
        if places[0] > 0 and 10 * median(places) < places[-1]:
            axes.set_xscale("log")
        elif all(place.is_integer() for place in places):
            axes.locator_params(axis="x", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])


def _fits_a_float(value: Value) -> bool:
    return abs(bounds(value)[1]) < FLOAT_RANGE
