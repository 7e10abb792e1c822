"""The states of a file with one score, and the seats that take its turn one after another."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn, TypeVar

from derive.games.language.classic import DRAW
from derive.games.language.evaluate import Scope
from derive.games.language.memory import Memory, memory
from derive.games.language.play import Play, first_scope
from derive.games.language.program import Program
from derive.games.language.tree import Formula, Name
from derive.games.race_rules import leading
from derive.games.rules import Effect, Ending, Number, Outcome, Rule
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


def play_of(program: Program, *watching: Formula) -> Play:
    """The plain rules over positions, which keep the score and whatever ``watching`` read."""
    kept = memory(program, _reading("score"), *watching)
    return Play(program, kept, AsPosition(program, kept))


@dataclass(frozen=True)
class Seats:
    """Each player takes one turn, and the highest result wins. A bust cannot win."""

    turn: Play
    players: int
    ties: str

    def __call__(self, position: Position) -> dict[str, Effect]:
        return {name: self.effect(position, name) for name in self.offered(position)}

    def offered(self, position: Position) -> list[str]:
        return self.turn.offered(position)

    def effect(self, position: Position, name: str, most_faces: int | None = None) -> Effect:
        effect: Effect = leading(
            self.turn.effect(position, name, most_faces),
            lambda outcome: self._after(position, outcome),
        )
        return effect

    def _after(self, position: Position, outcome: Outcome) -> Outcome:
        seat, best, leaders = position[4:]
        if isinstance(outcome.state, Position):
            return Outcome(Position(*outcome.state[:4], seat, best, leaders), 0)
        result: Any = outcome.reward
        if outcome.state is Ending.END:
            if best is None or result > best or (result == best and self.ties == "later"):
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
            return use(play, _watched(rule, play.memory))
        except _Forgotten as read:
            watching.append(_reading(read.name))


class _Forgotten(BaseException):
    """Not an ``Exception``, which the rule's own code might catch."""

    def __init__(self, name: str) -> None:
        self.name = name


def _watched(rule: Rule, kept: Memory) -> Rule:
    def forgotten(name: str) -> property:
        def read(position: Position) -> NoReturn:
            raise _Forgotten(name)

        return property(read)

    class Watched(Position):
        __slots__ = ()

    if "draw" not in kept.kept:
        setattr(Watched, "draw", forgotten("draw"))  # noqa: B010
    if kept.draws_cap < float("inf"):
        setattr(Watched, "draws", forgotten("draws"))  # noqa: B010
    return lambda position: rule(Watched(*position))


def _reading(name: str) -> Formula:
    return Formula(name, "", Name(name), is_condition=False)
