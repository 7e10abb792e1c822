"""The states of a game file, and how much of the past they have to remember."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, NoReturn, TypeVar

from derive.games.language.spec import Spec
from derive.games.language.tree import Formula
from derive.games.rules import Number, Rule
from derive.inputs import describe

STOP, DRAW = "stop", "draw"

T = TypeVar("T")


class Position(NamedTuple):
    """A state of a game file. A field that makes no difference to the game keeps its default."""

    score: Number | None  # None while a compulsory draw is awaited
    draw: Number | None = None  # the latest
    draws: int | None = None
    # How many of each card are left, lowest first. With dice and "draw in seen", it holds how often
    # each face has come up instead, as far as that matters.
    deck: tuple[int, ...] | None = None
    seat: int = 1
    best: Number | None = None  # the highest standing score
    leaders: tuple[int, ...] = ()  # the seats that would win with it

    def __str__(self) -> str:
        score, _, draws, *_ = self
        if score is None:
            return "the draw"
        return f"a score of {describe(score)}" + (f" after draw {draws}" if draws else "")


@dataclass(frozen=True)
class Memory:
    """What a position keeps besides the score and the deck."""

    keeps_draw: bool
    draws_cap: float  # where counting the draws stops; at 1 they are not counted at all
    seen_cap: int = 0  # where counting each face stops; a deck knows its cards anyway


def memory(spec: Spec, rule: Formula | None = None) -> Memory:
    """The least that the rules, and a ``rule`` for stopping, can be played from."""
    now = frozenset().union(*(formula.names for formula in spec.at_the_draw()))
    later = frozenset().union(*(formula.names for formula in spec.after_the_draw(rule)))
    keeps_draw = not later.isdisjoint({"draw", "seen"})
    cap = math.inf if spec.max_draws or spec.is_deck else spec.draws_cap(rule)
    if spec.start is not None and (keeps_draw or "draws" in now | later):
        cap = max(cap, 2)  # so that the start, with no draw yet, stays apart
    return Memory(keeps_draw, cap, 2 if "seen" in later else 1 if "seen" in now else 0)


def remembering(spec: Spec, rule: Rule, play: Callable[[Memory, Rule], T]) -> T:
    """Call ``play`` with a rule written in Python, and with as much memory as that rule reads.

    Keeping every field would make many games endless. So the rule sees positions that raise when
    it reads a forgotten field, and play then starts again with that field kept.
    """
    kept = memory(spec)
    while True:
        try:
            return play(kept, _watched(spec, rule, kept))
        except _Forgotten as needed:
            kept = needed.memory


class _Forgotten(BaseException):
    """Not an ``Exception``, which the rule's own code might catch."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory


def _watched(spec: Spec, rule: Rule, kept: Memory) -> Rule:
    fewest = 1 if spec.start is None else 2

    def needing(more: Memory) -> property:
        def read(position: Position) -> NoReturn:
            raise _Forgotten(more)

        return property(read)

    forgotten: dict[str, object] = {"__slots__": ()}
    if not kept.keeps_draw:
        forgotten["draw"] = needing(
            replace(kept, keeps_draw=True, draws_cap=max(kept.draws_cap, fewest))
        )
    if kept.draws_cap < math.inf:
        forgotten["draws"] = needing(replace(kept, draws_cap=math.inf))
    watched = type("Position", (Position,), forgotten)
    return lambda position: rule(watched(*position))
