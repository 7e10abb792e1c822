"""Choosing a line of states along which a figure can compare a game's actions."""

from collections import defaultdict
from dataclasses import dataclass

from derive.games import Position
from derive.games.rules import Number, State
from derive.inputs import describe
from reports.chapters.base import spaced
from reports.chapters.games.phrases import along_lines, line_name, plain

_MOST_POINTS = 300
_MOST_LABELS = 16
_LARGEST = 1e100


@dataclass(frozen=True)
class Slice:
    states: list[State]
    places: list[float]  # on the horizontal axis
    labels: list[str]  # for states that are not numbers
    context: str = ""  # what these states have in common
    axis: str = "state"


def slice_of(states: list[State]) -> Slice:
    if isinstance(states[0], Position):
        return _by_score(states)
    if lines := along_lines(states):
        key, line = max(lines.items(), key=lambda item: len(item[1]))
        places = spaced(sorted(x for x in line if -_LARGEST < x < _LARGEST), _MOST_POINTS)
        context = f"in the states {line_name(key)}" if key else ""
        return Slice(
            [line[x] for x in places],
            list(map(float, places)),
            [],
            context,
            "x" if key else "state",
        )
    shown = states[:_MOST_LABELS]
    context = f"in the first {len(shown)} states with a choice" * (len(shown) < len(states))
    return Slice(shown, list(map(float, range(len(shown)))), list(map(describe, shown)), context)


def _by_score(positions: list[Position]) -> Slice:
    """The longest line of scores with all else equal, for the earliest seat that has a choice."""
    groups: defaultdict[Position, dict[Number, Position]] = defaultdict(dict)
    for position in positions:
        if position.score is not None and -_LARGEST < position.score < _LARGEST:
            groups[position._replace(score=0, draw=None, deck=None)].setdefault(
                position.score, position
            )
    if not groups:
        return Slice([], [], [])
    key = max(groups, key=lambda key: (-key.seat, len(groups[key])))
    scores = spaced(sorted(groups[key]), _MOST_POINTS)
    parts = []
    if any(position.seat > 1 for position in positions):
        parts.append(f"for seat {key.seat}")
    if key.best is not None:
        parts.append(f"with {plain(key.best)} to beat")
    if len({position.draws for position in positions}) > 1:
        parts.append(f"after draw {key.draws}")
    if len(positions) > sum(map(len, groups.values())):
        parts.append("taking one of the ways to reach each score")
    shown = [groups[key][score] for score in scores]
    return Slice(shown, list(map(float, scores)), [], ", ".join(parts), "score")
