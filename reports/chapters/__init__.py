"""One module for each game, where its answers meet their evidence."""

from collections.abc import Iterable, Iterator

from reports.chapters.base import Chapter, Section
from reports.chapters.blackjack import Blackjack
from reports.chapters.d20 import D20
from reports.chapters.games.chapter import OwnGame
from reports.chapters.new21 import New21
from reports.progress import announce
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value

_BUILT_IN: dict[str, type[Chapter]] = {"new21": New21, "d20": D20, "blackjack": Blackjack}


def of(request: Request) -> list[Chapter]:
    """The chapters, not yet solved. One that is past a limit is refused here, before any work."""
    chapters = [plain(source, request) for source in request.games]
    for chapter in chapters:
        chapter.extras = list(_extras(chapter.source, request))
    return chapters


def plain(source: Source, request: Request) -> Chapter:
    """The chapter of one game at one setting, without extra sections."""
    return (OwnGame if source.game else _BUILT_IN[source.name])(source, request)


def _extras(source: Source, request: Request) -> Iterator[Section]:
    """The sections that the request adds to a game's chapter."""
    yield from ()


def sections(chapters: Iterable[Chapter]) -> list[Section]:
    return [section for chapter in chapters for section in chapter.sections]


def values(chapters: Iterable[Chapter]) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for section in sections(chapters):
        announce(f"Solving {section.name}")
        found |= section.values
    return found
