"""One module for each game, where its answers meet their evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from derive.decimals import Value
from derive.errors import InputError
from derive.games import kind_of
from reports.chapters.base import Chapter, Section
from reports.progress import announce
from reports.request import Request
from reports.request.programs import errors_at_their_line
from reports.request.settings import Grid
from reports.request.sources import Source

if TYPE_CHECKING:
    from reports.chapters.sweeps.section import Sweep

# By built-in game or kind of game. Each is imported on first use, so that a command starts soon.
_CHAPTERS = {
    "new21": "new21:New21",
    "d20": "d20:D20",
    "blackjack": "blackjack:Blackjack",
    "finite": "game.finite:FiniteChapter",
    "continuous": "game.continuous:ContinuousChapter",
    "races": "game.race:RaceChapter",
    "hidden": "game.hidden:HiddenChapter",
}


def of(request: Request) -> list[Chapter]:
    """The chapters, with their extra sections. One that is past a limit is refused here."""
    return [_with_extras(source, request) for source in request.games]


def plain(source: Source, request: Request) -> Chapter:
    """The chapter of one game at one setting, without extra sections."""
    kind = kind_of(source.game) if source.game else source.name
    chapter: type[Chapter] = resolve_name(f"{__name__}.{_CHAPTERS[kind]}")
    return chapter(source, request)


def sweep(source: Source, request: Request, grid: Grid) -> "Sweep":
    from reports.chapters.sweeps.section import Sweep  # here, so that a plain solve starts sooner

    # Workers get this too, and need none of the other games.
    chapter_of = partial(plain, request=replace(request, games=()))
    return Sweep(source, request, grid, chapter_of)


def _with_extras(source: Source, request: Request) -> Chapter:
    swept = [sweep(source, request, grid)] if (grid := request.swept(source)) else []
    chapter = _solvable(swept[0]) if swept else plain(source, request)
    chapter.extras = [*swept, *_extras(chapter.source, request)]
    return chapter


def _solvable(swept: "Sweep") -> Chapter:
    """The game as it is given, or else at the first setting that can be solved."""
    try:
        with errors_at_their_line():
            values([chapter := swept.chapter_of(swept.source)])
    except InputError as error:
        setting = swept.solved[0].setting
        swept.stand_in = setting, error.problem
        return swept.chapter_of(swept.source.at(setting))
    return chapter


def _extras(source: Source, request: Request) -> Iterator[Section]:
    """The sections that the request adds to a game's chapter, after its sweep."""
    if request.formula and (parameter := source.spelling(request.formula.name)):
        from reports.chapters.formulas.section import FormulaSection

        yield FormulaSection(source, request, parameter, partial(plain, request=request))


def unsolved(chapters: Iterable[Chapter]) -> dict[str, str]:
    return {name: why for section in sections(chapters) for name, why in section.unsolved.items()}


def sections(chapters: Iterable[Chapter]) -> list[Section]:
    return [section for chapter in chapters for section in chapter.sections]


def values(chapters: Iterable[Chapter]) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for section in sections(chapters):
        announce(f"Solving {section.name}")
        found |= section.values
    return found
