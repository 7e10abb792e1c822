"""One module for each game, where its answers meet their evidence."""

from collections.abc import Iterable

from reports.chapters.base import Chapter
from reports.chapters.blackjack import Blackjack
from reports.chapters.d20 import D20
from reports.chapters.games.chapter import OwnGame
from reports.chapters.new21 import New21
from reports.progress import announce
from reports.request import Request
from reports.store.results import Value

_BUILT_IN: dict[str, type[Chapter]] = {"new21": New21, "d20": D20, "blackjack": Blackjack}


def of(request: Request) -> list[Chapter]:
    """The chapters, not yet solved. One that is past a limit is refused here, before any work."""
    return [(OwnGame if s.game else _BUILT_IN[s.name])(s, request) for s in request.games]


def values(chapters: Iterable[Chapter]) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for chapter in chapters:
        announce(f"Solving {chapter.name}")
        found |= chapter.values
    return found
