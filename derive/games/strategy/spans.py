"""The best play as data. Sentences, tables, figures and thresholds are all made from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from derive.certified import Certified
from derive.games.rules import ActionName, Number, State
from derive.inputs import describe

CARD_ROWS = 20
# Of a game file. The lead is -1, 0 or 1, for behind, level or ahead.
SCORE, LEAD = "Score", "Lead over the best"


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


class Values(NamedTuple):
    """The values of one field that a row of a card is for."""

    words: tuple[str, ...]
    numbers: tuple[Number, Number | None] | None  # from and to, perhaps with no end
    is_negated: bool = False  # whether the row is for all words but these


class Plan(NamedTuple):
    """One action below a threshold, and another from there up. With no ``axis`` they are one."""

    below: ActionName
    above: ActionName
    axis: str | None = None
    last_below: Number = 0
    first_above: Number = 0


class Row(NamedTuple):
    cells: tuple[Values | None, ...]  # None stands for any value
    plan: Plan


@dataclass(frozen=True)
class Card:
    """A way to play in a few rows. Exactly one of them fits each position with a choice.

    If it has no ``losses``, it is the best play. Otherwise each is what one seat loses by following
    the card from the start, while any others keep to the best play.
    """

    fields: tuple[str, ...]
    rows: list[Row]
    opening: ActionName | None  # if the start offers a choice
    falls_back: bool  # whether it ever names an action not on offer, so that the first is taken
    has_close_calls: bool
    losses: tuple[Fraction | Certified, ...] = ()


class Run(NamedTuple):
    """A stretch of one column of a map."""

    across: Number
    span: Span


@dataclass(frozen=True)
class Map:
    """The best actions in a game where two numbers settle them."""

    across: str
    up: str
    runs: list[Run]
    step: Number  # the least distance between two positions of one column


def field_names(kind: type) -> Sequence[str]:
    """Those of a dataclass or a named tuple that tell states apart. Other types have none."""
    if is_dataclass(kind):
        return [part.name for part in fields(kind) if part.compare]
    return getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()


def named_parts(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in field_names(type(value))}


def as_text(value: Any, write: Callable[[Any], str] | None = None) -> str:
    """A state or a part of one, the same on every run: no order of a set, and no address.

    ``write`` is for what has no parts, which is otherwise kept short.
    """
    if named := named_parts(value):
        return f"({', '.join(f'{name}={as_text(part, write)}' for name, part in named.items())})"
    if isinstance(value, tuple | frozenset):
        parts = [as_text(part, write) for part in value]
        if isinstance(value, tuple):
            return f"({', '.join(parts)})"
        return f"{{{', '.join(sorted(parts, key=lambda text: (len(text), text)))}}}"
    if not isinstance(value, str | Number) and describe(value) == describe(object.__repr__(value)):
        return type(value).__name__
    return write(value) if write else "none" if value is None else describe(value)
