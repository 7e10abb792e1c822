"""A piece's play as a strategy: runs of scores, for the fewest other fields that settle it."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations, groupby
from typing import Any

from derive.games.language import Position
from derive.games.rules import Number
from derive.games.strategy import Line, Span, Strategy

_FIELDS = ("draws", "draw", "deck")


def strategy(play: Mapping[Position, str]) -> Strategy:
    choices = (some for size in range(len(_FIELDS)) for some in combinations(_FIELDS, size))
    fields = next((some for some in choices if _settles(play, some)), _FIELDS)
    lines: dict[tuple[Any, ...], dict[Number, str]] = defaultdict(dict)
    for position, action in play.items():
        assert position.score is not None
        lines[_context(position, fields)][position.score] = action
    # The start has no latest draw, and comes first.
    contexts = sorted(lines, key=lambda context: [(part is not None, part) for part in context])
    return Strategy(True, fields, [Line(context, _spans(lines[context])) for context in contexts])


def _settles(play: Mapping[Position, str], fields: tuple[str, ...]) -> bool:
    actions: dict[tuple[Any, ...], str] = {}
    return all(
        actions.setdefault(_context(position, ("score", *fields)), action) == action
        for position, action in play.items()
    )


def _context(position: Position, fields: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple(getattr(position, field) for field in fields)


def _spans(actions: dict[Number, str]) -> list[Span]:
    runs = [(action, list(run)) for action, run in groupby(sorted(actions), actions.__getitem__)]
    return [Span(scores[0], scores[-1], (action,)) for action, scores in runs]
