"""The best play as data. Sentences, tables, figures and thresholds are all made from it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from derive.games.rules import ActionName, Number, State


class Span(NamedTuple):
    """The best actions at every score from ``low`` to ``high`` at which there is a choice."""

    low: Number
    high: Number
    actions: tuple[ActionName, ...]


class Line(NamedTuple):
    """The play along the score, lowest first, while all else that matters stays the same."""

    context: tuple[Any, ...]
    spans: list[Span]


@dataclass(frozen=True)
class Strategy:
    """Several actions in one place tie if the strategy is exact, and else are too close to call.

    In a game file, the context of a line holds the values of ``fields``. A span lies wholly below,
    at or above the score to beat. In a Python game a state's last number stands for the score, and
    the rest of it is the context. States that have no such number are ``scattered``.
    """

    is_exact: bool
    fields: tuple[str, ...] = ()
    lines: list[Line] = field(default_factory=list)
    scattered: dict[State, tuple[ActionName, ...]] = field(default_factory=dict)
    stop_above: Number | None = None  # stopping is best above it, even where no line says so
    # Where to start stopping, by names such as "stop_at" and "stop_at.draw.2".
    thresholds: dict[str, Number] = field(default_factory=dict)


class Section(NamedTuple):
    """States along which a figure can compare the actions."""

    states: list[State]
    scores: list[Number] | None  # None if the states have no order
    context: dict[str, Any]  # the fields that are held fixed, where the game lets them vary
    is_sample: bool  # whether other states share these scores and this context
