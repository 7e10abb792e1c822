"""Solving a game at each setting of a grid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derive.decimals import Value
from derive.errors import InputError
from derive.games.rules import Number
from derive.inputs import one_line
from reports import progress
from reports.chapters.base import Chapter, ChapterOf
from reports.chapters.sweeps import workers
from reports.request.programs import errors_at_their_line
from reports.request.settings import Grid, Setting, each
from reports.request.sources import Source

GamePart = tuple[tuple[str, Number], ...]  # a setting, less what only the rule reads


class Row(NamedTuple):
    setting: Setting
    values: dict[str, Value]
    problem: str  # why it has no values, or else empty


def solve(source: Source, grid: Grid, chapter_of: ChapterOf) -> list[Row]:
    settings = each(grid)
    solver = _Solver(source, source.rule_only & grid.keys(), chapter_of)
    order = list(range(len(settings)))
    if solver.rule_only:  # settings that share their game come together, so that it is solved once
        order.sort(key=lambda place: solver.game_part(settings[place]))
    progress.announce(f"Sweeping {source.name}")
    rows: dict[int, Row] = {}
    for place, row in zip(order, solver.spread([settings[place] for place in order]), strict=True):
        rows[place] = row
        progress.announce(f"Sweeping {source.name}: {len(rows):,} of {len(order):,} settings")
    return [rows[place] for place in sorted(rows)]


@dataclass
class _Solver:
    source: Source
    rule_only: frozenset[str]
    chapter_of: ChapterOf
    latest: tuple[GamePart, Chapter] | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"latest": None}  # a worker solves its own

    def game_part(self, setting: Setting) -> GamePart:
        return tuple(pair for pair in setting.items() if pair[0] not in self.rule_only)

    def spread(self, settings: Sequence[Setting]) -> Iterator[Row]:
        """The work of each is counted here, until it shows that the rest will pay for workers."""
        for done, setting in enumerate(settings, start=1):
            yield (row := self._row(setting))
            work = 0 if row.problem or not self.latest else self.latest[1].work
            if work * (len(settings) - done) >= workers.WORTH_SPREADING:
                yield from workers.each(self._row, settings[done:])
                return

    def _row(self, setting: Setting) -> Row:
        part = self.game_part(setting)
        try:
            with errors_at_their_line(), progress.silenced():
                if self.latest is None or self.latest[0] != part:
                    self.latest = part, self.chapter_of(self.source.at(dict(part)))
                _, chapter = self.latest
                if self.rule_only:
                    return Row(setting, chapter.main_values_under(self.source.at(setting)), "")
                return Row(setting, chapter.main_values(), "")
        except InputError as error:
            return Row(setting, {}, one_line(str(error).replace("\n", ", in ", 1)))
