"""The states along which a figure compares a game's actions, placed and captioned."""

from dataclasses import dataclass

from derive.games.rules import State
from derive.games.strategy.spans import Section, as_text, named_parts
from reports.chapters.base import spaced
from reports.chapters.game.play_text import line_name, plain
from reports.typesetting import figures

_MOST_POINTS = 300
_MOST_LABELS = 16
_LARGEST = 1e100


@dataclass(frozen=True)
class Slice:
    states: list[State]
    places: list[float]  # on the horizontal axis
    labels: list[str]  # for states that are not numbers
    context: str  # what these states have in common
    axis: str


_NOTHING = Slice([], [], [], "", "")


def slice_of(section: Section, *, is_file: bool) -> Slice:
    """It is empty if a figure could not tell its states apart, or had only one of many."""
    if section.scores is None:
        shown = section.states[:_MOST_LABELS]
        if len({figures.plain(as_text(state)) for state in shown}) < len(shown):
            return _NOTHING
        is_all = len(shown) == len(section.states)
        context = "" if is_all else f"in the first {len(shown)} states with a choice"
        places = list(map(float, range(len(shown))))
        return Slice(shown, places, list(map(as_text, shown)), context, "state")
    if len(section.states) == 1 and "state" in section.context:
        return _NOTHING
    pairs = zip(section.scores, section.states, strict=True)
    points = spaced([pair for pair in pairs if -_LARGEST < pair[0] < _LARGEST], _MOST_POINTS)
    axis = "score" if is_file else "x" if section.context else "state"
    states, places = [state for _, state in points], [float(score) for score, _ in points]
    if (
        states
        and not is_file
        and isinstance(states[0], tuple)
        and (named := named_parts(states[0]))
    ):
        *others, axis = named
        held = ", ".join(f"{name} = {as_text(named[name])}" for name in others)
        return Slice(states, places, [], held and f"with {held}", figures.plain(axis))
    return Slice(states, places, [], _context(section), axis)


def _context(section: Section) -> str:
    held, parts = section.context, []
    if "state" in held:
        parts.append(f"in the states {line_name(held['state'])}")
    if "seat" in held:
        parts.append(f"for seat {held['seat']}")
    if held.get("best") is not None:
        parts.append(f"with {plain(held['best'])} to beat")
    if "draws" in held:
        parts.append(f"after draw {held['draws']}")
    if section.is_sample:
        parts.append("taking one of the ways to reach each score")
    return ", ".join(parts)
