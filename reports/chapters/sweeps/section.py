"""The section that a sweep adds to a chapter."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from statistics import mode

from derive.errors import InputError
from derive.inputs import listing
from reports import progress
from reports.chapters import evidence
from reports.chapters.base import ChapterOf, Section, spaced
from reports.chapters.evidence import Check
from reports.chapters.sweeps import best_rule, rows, tables
from reports.chapters.sweeps.best_rule import BestRule
from reports.chapters.sweeps.drawing import Chart
from reports.chapters.sweeps.rows import Row
from reports.request import Request
from reports.request.settings import Grid, Setting, label
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting import terminal
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell, Code

_MOST_COLUMNS = 6  # of values
_MOST_IF_WIDE = 4
_PAGE = 85  # characters of headings
_MOST_ROWS = 200  # in a report
_MOST_SENTENCES = 12


class Sweep(Section):
    template = "chapters/sweep.j2"
    words = tables

    def __init__(self, source: Source, request: Request, grid: Grid, chapter_of: ChapterOf) -> None:
        super().__init__(source, request)
        self.grid = grid
        self.chapter_of = chapter_of
        self.table_places = min(self.digits, tables.REPORT_PLACES)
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
    def best_rules(self) -> list[BestRule]:
        return best_rule.find(self.rows, self.rule_only) if self.rule_only else []

    @cached_property
    def chart(self) -> Chart:
        key = "rule_value" if self.best_rules else self._plotted
        across = next(name for name in self.grid if name in (self.rule_only or self.grid))
        return Chart(self.rows, key, across, [row for best in self.best_rules for row in best.rows])

    @cached_property
    def listed(self) -> list[Row]:
        """The rows of the report's table: an even spread, and those that its text names."""
        named = [best.rows[0] for best in self.best_rules[:_MOST_SENTENCES]]
        kept = {id(row) for row in (*spaced(self.rows, _MOST_ROWS), *named, *self.failed[:1])}
        return [row for row in self.rows if id(row) in kept]

    @cached_property
    def columns(self) -> tuple[list[str], int]:
        """The keys of the report's table, and how many it has no room for."""
        shown, left_out = tables.columns(self.rows, _MOST_COLUMNS)
        width = sum(len(title) + 2 for title in (*self.grid, *map(tables.heading, shown)))
        return (shown, left_out) if width <= _PAGE else tables.columns(self.rows, _MOST_IF_WIDE)

    @property
    def table(self) -> tuple[list[Cell], str, list[list[Cell]]]:
        """Its headings, alignment and cells."""
        shown = self.columns[0]
        headings: list[Cell] = [*map(Code, self.grid), *map(tables.heading, shown)]
        alignment = "r" * len(headings)
        cells = tables.for_report(self.listed, shown, self.table_places)
        if any(remarks := list(map(self._remark, self.listed))):
            headings.append("Remark")
            alignment += "p" if self.failed else "l"
            cells = [[*line, remark] for line, remark in zip(cells, remarks, strict=True)]
        return headings, alignment, cells

    def spreadsheet_rows(self) -> list[list[str]]:
        return tables.for_spreadsheet(self.whole_rows, self.digits)

    def sentences(self, places: int, most: int | None = _MOST_SENTENCES) -> Iterator[str]:
        """What the rows show about the best rule."""
        named = self.best_rules[:most]
        yield from (best.sentence(places) for best in named)
        if left := len(self.best_rules) - len(named):
            yield f"The command report solve names the best rule at {left:,} more settings."

    def _values(self) -> Iterator[tuple[str, Value]]:
        for row in self.solved:
            at = label(row.setting)
            yield from ((key + at, value) for key, value in row.values.items())

    def _summary(self, places: int, headline: bool) -> Iterator[str]:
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
        yield from self.sentences(places, _MOST_SENTENCES if headline else None)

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
