"""The states of a file as callers see them, and the seats that take its turn one after another."""

import math
import re
from collections import namedtuple
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, NoReturn, TypeVar

from derive.errors import InputError
from derive.games.language.classic import DRAW
from derive.games.language.evaluate import Scope
from derive.games.language.memory import Memory, memory
from derive.games.language.play import Play, first_scope
from derive.games.language.program import Program
from derive.games.language.tree import Formula, Name
from derive.games.race_rules import leading
from derive.games.rules import Effect, Ending, Number, Outcome, Rule, State
from derive.inputs import describe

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


class AsPosition:
    """The ``View`` of a program whose one variable is the score."""

    has_seats = True

    def __init__(self, program: Program, memory: Memory) -> None:
        self._first = first_scope(program, memory)
        self._faces = program.counted
        self._keeps_draw = "draw" in memory.kept
        self._keeps_seen = "seen" in memory.kept
        self._counts_draws = memory.draws_cap > 1

    def state(self, scope: Scope) -> Position:
        draws = scope["draws"] if self._counts_draws else None
        if scope["awaited"]:
            return Position(None, None, draws, scope["deck"])
        draw = scope["draw"] if self._keeps_draw else None
        return Position(scope["score"], draw, draws, scope["deck"])

    def scope(self, state: Position) -> dict[str, Any]:
        score, draw, draws, deck = state[:4]
        scope = self._first.copy()
        scope["deck"] = deck
        scope["awaited"] = DRAW if score is None else None
        if score is not None:
            scope["score"] = score
        if self._counts_draws:
            scope["draws"] = draws
        if self._keeps_draw:
            scope["draw"] = draw
        if self._keeps_seen and self._faces and deck and draw is not None:
            place = self._faces.values.index(draw)
            times = self._faces.weights[place] - deck[place] if self._faces.is_deck else deck[place]
            scope["seen"] = times > 1
        return scope


class AsRecord:
    """The ``View`` in which a state is a named tuple of the variables, and of what else matters.

    A variable that makes no difference keeps its start. While a draw is awaited, those that it will
    replace are None.
    """

    def __init__(self, program: Program, memory: Memory) -> None:
        self._first = first_scope(program, memory)
        self.has_seats = program.states == "seated records"
        labels = {name: label or name for name, _, label in program.variables}
        own = [name for name in ("draw", *program.fields, "seen") if name in memory.kept]
        own += ["draws"] if memory.draws_cap > 1 else []
        own += ["deck"] if self._first["deck"] else []
        self._names = [*labels, *own]
        self._forgotten = {name: self._first[name] for name in labels if name not in memory.kept}
        fields = [label if label.isidentifier() else name for name, label in labels.items()]
        fields += [re.sub(r"\W+", "_", name).strip("_") for name in own]
        self._seats = tuple(Position(0)[-3:]) if self.has_seats else ()
        self._fields = (*fields, *Position._fields[len(Position._fields) - len(self._seats) :])
        self._awaited = next(iter(memory.shared), program.opening)
        needed = memory.shared.get(str(self._awaited))
        self._unknown = (
            ["score"] if needed is None else sorted(memory.kept & labels.keys() - needed)
        )

    def state(self, scope: Scope) -> State:
        if self._forgotten or scope["awaited"]:
            unknown = dict.fromkeys(self._unknown if scope["awaited"] else ())
            scope = {**scope, **self._forgotten, **unknown}
        return record(self._fields, (*map(scope.__getitem__, self._names), *self._seats))

    def scope(self, state: State) -> dict[str, Any]:
        scope = self._first | dict(zip(self._names, state, strict=False))
        scope["awaited"] = None
        if self._awaited and scope[self._unknown[0]] is None:
            scope |= {name: self._first[name] for name in self._unknown}
            scope["awaited"] = self._awaited
        return scope


def record(fields: tuple[str, ...], values: Iterable[Any]) -> State:
    return tuple.__new__(_record_type(fields), values)


@cache
def _record_type(fields: tuple[str, ...]) -> Any:
    class State(namedtuple("State", fields, rename=True)):  # type: ignore[misc]
        __slots__ = ()

        def __reduce__(self) -> tuple[Any, ...]:
            return record, (fields, tuple(self))

        def __str__(self) -> str:
            named: Iterable[tuple[str, Any]] = zip(fields, self, strict=True)
            parts = [f"{name} = {describe(x)}" for name, x in named if isinstance(x, Number)]
            return ", ".join(parts) or "the start"

    return State


def play_of(program: Program, *watching: Formula) -> Play:
    """The plain rules, with states that keep the score and whatever ``watching`` read."""
    untold = {name for action in program.actions if action.faces for name in action.faces.untold}
    for name in sorted(untold & {name for formula in watching for name in formula.names}):
        problem = f"it reads {name}, which the file does not, as it counts its dice."
        raise InputError("rule", f"{problem} Put the rule in the file, or use a variable.")
    score = [_reading("score")] if program.is_stop_or_draw else []
    kept = memory(program, *score, *watching)
    view = AsPosition if program.states == "positions" else AsRecord
    return Play(program, kept, view(program, kept))


@dataclass(frozen=True)
class Seats:
    """Each player takes one turn, and the best result wins. A bust cannot win."""

    turn: Play
    players: int
    ties: str
    lowest_wins: bool = False

    def __call__(self, position: State) -> dict[str, Effect]:
        return {name: self.effect(position, name) for name in self.offered(position)}

    def offered(self, position: State) -> list[str]:
        return self.turn.offered(position)

    def effect(self, position: State, name: str, most_faces: int | None = None) -> Effect:
        effect: Effect = leading(
            self.turn.effect(position, name, most_faces),
            lambda outcome: self._after(position, outcome),
        )
        return effect

    def _after(self, position: State, outcome: Outcome) -> Outcome:
        seat, best, leaders = position[-3:]
        if not isinstance(outcome.state, Ending):
            turn: Any = outcome.state
            return Outcome(type(position)(*turn[:-3], seat, best, leaders), 0)
        result: Any = outcome.reward
        if outcome.state is Ending.END:
            is_better = best is None or (result < best if self.lowest_wins else result > best)
            if is_better or (result == best and self.ties == "later"):
                best = result
                leaders = (seat,)
            elif result == best and self.ties == "split":
                leaders += (seat,)
        if seat < self.players:
            return Outcome(self.turn.start._replace(seat=seat + 1, best=best, leaders=leaders), 0)
        if not leaders:
            return Outcome(Ending.BUST, 0)
        share = Fraction(1, len(leaders)) if len(leaders) > 1 else 1
        shares = (share if other in leaders else 0 for other in range(1, self.players + 1))
        return Outcome(Ending.END, tuple(shares))


def remembering(program: Program, rule: Rule, use: Callable[[Play, Rule], T]) -> T:
    """Call ``use`` with a rule written in Python, and with positions that keep all that it reads.

    Keeping every field would make many games endless. So the rule sees positions that raise when
    it reads a forgotten field, and play then starts again with that field kept.
    """
    watching: list[Formula] = []
    while True:
        play = play_of(program, *watching)
        try:
            return use(play, _watched(rule, play))
        except _Forgotten as read:
            watching.append(_reading(read.name))


class _Forgotten(BaseException):
    """Not an ``Exception``, which the rule's own code might catch."""

    def __init__(self, name: str) -> None:
        self.name = name


def _watched(rule: Rule, play: Play) -> Rule:
    def forgotten(name: str) -> property:
        def read(state: State) -> NoReturn:
            raise _Forgotten(name)

        return property(read)

    fields = {name: label or name for name, _, label in play.program.variables} | {"draw": "draw"}
    raising = {
        field: forgotten(name) for name, field in fields.items() if name not in play.memory.kept
    }
    if play.memory.draws_cap < math.inf:
        raising["draws"] = forgotten("draws")
    watched = type("Watched", (type(play.start),), {"__slots__": (), **raising})
    return lambda state: rule(watched(*state))


def _reading(name: str) -> Formula:
    return Formula(name, "", Name(name), is_condition=False)
