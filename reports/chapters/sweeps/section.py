"""The section that a sweep adds to a chapter.

Its figure shows one value against one parameter, with lines for the others.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import median, mode
from typing import TYPE_CHECKING

from derive.certified import bounds
from derive.decimals import Places, Value
from derive.errors import InputError
from derive.inputs import listing
from derive.samples import spaced
from reports import progress
from reports.chapters import evidence
from reports.chapters.base import ChapterOf, Section
from reports.chapters.evidence import FLOAT_RANGE, Check
from reports.chapters.sweeps import best_rule, rows, tables
from reports.chapters.sweeps.best_rule import BestRule
from reports.chapters.sweeps.rows import Row
from reports.request import Request
from reports.request.settings import Grid, Setting, label
from reports.request.sources import Source
from reports.typesetting import terminal
from reports.typesetting.figures import RING, Drawing, plain
from reports.typesetting.markup import Cell, Code

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_COLUMNS = 6  # of values
_PAGE = 92  # characters in a row
_GAP = 2
_FOR_PROBLEMS = 46
_MOST_ROWS = 200  # in a report
_MOST_SENTENCES = 12
_MOST_LINES = 6
_MOST_MARKED = 50


class Sweep(Section):
    template = "chapters/sweep.j2"
    words = tables

    def __init__(self, source: Source, request: Request, grid: Grid, chapter_of: ChapterOf) -> None:
        super().__init__(source, request)
        self.grid = grid
        self.chapter_of = chapter_of
        self.parameters = listing(grid) if grid else ""
        self.rule_only = source.rule_only & grid.keys()
        # The chapter's setting, if the game cannot be solved as it is given, and why it cannot.
        self.stand_in: tuple[Setting, str] | None = None

    @cached_property
    def whole_rows(self) -> list[Row]:
        found = rows.solve(self.source, self.grid, self.chapter_of)
        if all(row.problem for row in found):
            first = f"At {tables.in_words(found[0].setting)}: " if self.grid else ""
            raise InputError(self.name, f"no setting can be solved. {first}{found[0].problem}")
        return found

    @cached_property
    def rows(self) -> list[Row]:
        """As people are shown them."""
        return tables.for_people(self.whole_rows)

    @cached_property
    def solved(self) -> list[Row]:
        return [row for row in self.whole_rows if not row.problem]

    @property
    def unsolved(self) -> dict[str, str]:
        rows = {self.name + label(row.setting): row.problem for row in self.failed}
        return {self.name: self._instead, **rows} if self.stand_in else rows

    @property
    def failed(self) -> list[Row]:
        return [row for row in self.rows if row.problem]

    @property
    def _instead(self) -> str:
        assert self.stand_in
        setting, problem = self.stand_in
        instead = f"Its chapter and its plain names are for {tables.in_words(setting)}"
        return f"{instead}, because as it is given it fails: {problem}"

    @cached_property
    def remark(self) -> str:
        return self.chapter_of(self.source.at(self.solved[0].setting)).sweep_remark

    @cached_property
    def best_rules(self) -> list[BestRule]:
        return best_rule.find(self.rows, self.rule_only) if self.rule_only else []

    @cached_property
    def chart(self) -> "Chart":
        key = "rule_value" if self.best_rules else self._plotted
        across = next(name for name in self.grid if name in (self.rule_only or self.grid))
        return Chart(self.rows, key, across, [row for best in self.best_rules for row in best.rows])

    @cached_property
    def listed(self) -> list[Row]:
        """The rows of the report's table: an even spread, and those that its text names."""
        named = [best.rows[0] for best in self.best_rules[:_MOST_SENTENCES]]
        kept = {id(row) for row in (*spaced(self.rows, _MOST_ROWS), *named, *self.failed[:1])}
        return [row for row in self.rows if id(row) in kept]

    @property
    def columns_left_out(self) -> int:
        return tables.columns(self.rows, _MOST_COLUMNS)[1]

    @cached_property
    def report_tables(self) -> list[tuple[list[Cell], str, list[list[Cell]]]]:
        """The headings, alignment and cells of each. Columns that do not fit go in the next."""
        remarks = list(map(self._remark, self.listed))
        room = _PAGE - sum(len(name) + _GAP for name in self.grid)
        width = _FOR_PROBLEMS if self.failed else max(map(len, remarks))
        groups: list[list[str]] = [[]]
        for key in tables.columns(self.rows, _MOST_COLUMNS)[0]:
            needed = tables.width(self.listed, key, self.places) + _GAP
            if groups[-1] and width + needed > room:
                groups.append([])
                width = 0
            groups[-1].append(key)
            width += needed
        first, *others = groups
        return [self._table(first, remarks), *(self._table(keys, []) for keys in others)]

    def _table(
        self, keys: list[str], remarks: list[str]
    ) -> tuple[list[Cell], str, list[list[Cell]]]:
        headings: list[Cell] = [*map(Code, self.grid), *map(tables.heading, keys)]
        alignment = "r" * len(headings)
        cells = tables.for_report(self.listed, keys, self.places)
        if any(remarks):
            headings.append("Remark")
            alignment += "p" if self.failed else "l"
            cells = [[*line, remark] for line, remark in zip(cells, remarks, strict=True)]
        return headings, alignment, cells

    def spreadsheet_rows(self) -> list[list[str]]:
        return tables.for_spreadsheet(self.whole_rows, self.digits)

    def sentences(
        self, places: Places, most: int | None = _MOST_SENTENCES, whole_in: str = ""
    ) -> Iterator[str]:
        """What the rows show about the best rule."""
        named = self.best_rules[:most]
        yield from (best.sentence(places, whole_in) for best in named)
        if left := len(self.best_rules) - len(named):
            yield f"The command report solve names the best rule at {left:,} more settings."

    def _values(self) -> Iterator[tuple[str, Value]]:
        for row in self.solved:
            at = label(row.setting)
            yield from ((key + at, value) for key, value in row.values.items())

    def _summary(self, places: Places, headline: bool) -> Iterator[str]:
        failed = f", of which {len(self.failed):,} cannot be solved" if self.failed else ""
        yield f"{self.name} at {len(self.rows):,} settings of {self.parameters}{failed}"
        if self.stand_in:
            yield self._instead
        if not headline:
            shown, left_out = tables.columns(self.rows, _MOST_COLUMNS)
            lines = tables.for_terminal(self.rows, shown, places)
            remarks = ["", *map(self._remark, self.rows)]
            yield from terminal.table([[*a, b] for a, b in zip(lines, remarks, strict=True)])
            if left_out:
                yield f"--csv gives every column: {left_out:,} more."
            if self.remark:
                yield self.remark
        yield from self.sentences(places, _MOST_SENTENCES if headline else None, "--json")

    def _checks(self) -> Iterator[Check]:
        """The chapter's own checks at both ends, where a method is most likely to break."""
        for row in spaced(self.solved, 2):
            with progress.silenced():
                found = self.chapter_of(self.source.at(row.setting)).checks
            made = [check for check in found if not check.skipped]
            where = tables.in_words(row.setting).replace(" = ", "\xa0=\xa0")  # on one line
            for check in [evidence.worst(made)] if made else found[:1]:
                yield replace(check, route=f"{check.route}, at {where}")

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if self.chart.fits_floats:
            yield "sweep", self.chart.draw

    @property
    def _plotted(self) -> str:
        """The first value of most rows."""
        return mode(next(iter(row.values)) for row in self.rows if row.values)

    @cached_property
    def _marks(self) -> dict[int, str]:
        return {
            id(row): "best rule" if best.is_decided else "too close to call"
            for best in self.best_rules
            for row in best.rows
        }

    def _remark(self, row: Row) -> str:
        return row.problem or self._marks.get(id(row), "")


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
