"""Solving a game at each setting of a grid."""

from functools import lru_cache
from typing import NamedTuple

from derive.errors import InputError
from derive.games.rules import Number
from derive.inputs import one_line
from reports import progress
from reports.chapters.base import Chapter, ChapterOf
from reports.chapters.sweeps import workers
from reports.request.programs import errors_at_their_line
from reports.request.settings import Grid, Setting, each
from reports.request.sources import Source
from reports.store.results import Value

Outcome = tuple[dict[str, Value], str]


class Row(NamedTuple):
    setting: Setting
    values: dict[str, Value]
    problem: str  # why it has no values, or else empty


def solve(source: Source, grid: Grid, chapter_of: ChapterOf) -> list[Row]:
    settings = each(grid)
    rule_only = source.rule_only & grid.keys()

    def game_part(setting: Setting) -> tuple[tuple[str, Number], ...]:
        return tuple(pair for pair in setting.items() if pair[0] not in rule_only)

    @lru_cache(maxsize=1)
    def chapter_at(part: tuple[tuple[str, Number], ...]) -> Chapter:
        return chapter_of(source.at(dict(part)))

    def outcome(place: int) -> Outcome:
        setting = settings[place]
        try:
            with errors_at_their_line(), progress.silenced():
                if rule_only:
                    return chapter_at(game_part(setting)).main_values_under(source.at(setting)), ""
                return chapter_of(source.at(setting)).main_values(), ""
        except InputError as error:
            return {}, one_line(str(error).replace("\n", ", in ", 1))

    order = list(range(len(settings)))
    if rule_only:  # settings that share their game come together, so that it is solved once
        order.sort(key=lambda place: game_part(settings[place]))
    outcomes: dict[int, Outcome] = {}
    progress.announce(f"Sweeping {source.name}")
    for place, found in zip(order, workers.each(outcome, order), strict=True):
        outcomes[place] = found
        progress.announce(f"Sweeping {source.name}: {len(outcomes):,} of {len(order):,} settings")
    return [Row(setting, *outcomes[place]) for place, setting in enumerate(settings)]
