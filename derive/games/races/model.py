"""A race as data: one turn, and the banked scores from which a turn can start.

Solver and checker read nothing else. A start's value is the chance that its mover wins, or minus
the number of turns that a lone player still needs. So a turn that banks r points is worth

    offset + sign * value[after(start)[r]].

Offset and sign are 1 and -1 for two players, and -1 and 1 for one. Where the race is over,
``after`` gives one of three places past the starts, whose values are 0, 1/2 and 1. The *partner* of
a start is the one that follows a turn with no points.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import lcm
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from derive.certified import Enclosure
from derive.games.rules import ActionName, Number, State

OVER = 3  # places past the starts


class Move(NamedTuple):
    """An action. Each outcome leads to a later node, or to ``~r`` if it banks r points."""

    node: int
    name: ActionName
    outcomes: tuple[tuple[int, int], ...]  # weight and target
    total: int
    busts: int = 0  # of the weight that ends the turn, that which is a bust
    stays: Number = 0  # the chance that the state stays as it was, which has been divided out

    @property
    def is_sure_ending(self) -> bool:
        return self.total == 1 and self.outcomes[0][1] < 0 and not self.stays


@dataclass(frozen=True, eq=False)
class Turn:
    """Node 0 opens the turn. A player who can bank ``cap`` points does, and gets no more."""

    states: list[tuple[State, Number] | None]  # by node, with what was collected; None in a draw
    moves: list[Move]
    offered: list[range]  # by node: its moves
    in_hand: list[int]  # by node: the most points that a move is sure to bank at once
    banking: list[int]  # by node: that move
    cap: int

    @cached_property
    def results(self) -> list[int]:
        """The points that a turn can bank, and 0, lowest first."""
        return sorted({0} | {~to for move in self.moves for _, to in move.outcomes if to < 0})

    @cached_property
    def outcomes(self) -> int:
        return sum(len(move.outcomes) for move in self.moves)

    @cached_property
    def denominator(self) -> int:
        """A common denominator for the chance of anything in one turn, however it is played."""
        below = [1] * len(self.states)
        for node, _, outcomes, total, _, _ in reversed(self.moves):
            after = lcm(*[below[to] for _, to in outcomes if to >= 0])
            below[node] = lcm(below[node], total * after)
        return below[0]

    @cached_property
    def passed(self) -> list[int]:
        """By node, the most that has been in hand so far, on the way to it where that is least."""
        passed = [0, *[self.cap] * (len(self.states) - 1)]
        for node, moves in enumerate(self.offered):
            here = passed[node] = max(passed[node], self.in_hand[node])
            for move in moves:
                for _, to in self.moves[move].outcomes:
                    if to > 0 and here < passed[to]:
                        passed[to] = here
        return passed


class Side(NamedTuple):
    """Starts that are numbered from ``first``, by the mover's bank and then the opponent's."""

    first: int
    banks: int
    opponents: int
    stop_at: int  # the total at which the mover ends the turn, if that can be done

    @property
    def starts(self) -> range:
        return range(self.first, self.first + self.banks * self.opponents)


@dataclass(frozen=True, eq=False)
class Race:
    """Two free players whose race ends at once share one side. Otherwise each seat has its own.

    If the round is finished, a third side has the last turns. Their mover is behind by ``gaps``
    less the bank.
    """

    turn: Turn
    target: int
    players: int
    banks: tuple[int, ...] = (0, 0)
    tie: int | None = None  # the halves of a win that a tie gives seat 2, if the round is finished
    horizon: int = 0  # the total at which seat 1 then stops
    gaps: int = 0
    rule: NDArray[Any] | None = None  # by node and both banks: which of its moves seat 1 makes

    @cached_property
    def sides(self) -> list[Side]:
        target = self.target
        first = Side(0, target, target if self.players == 2 else 1, self.horizon or target)
        second = Side(target * target, target, target, target)
        if self.tie is None:
            return [first] if self.rule is None or self.players == 1 else [first, second]
        return [first, second, Side(2 * second.first, self.gaps, 1, self.gaps + (self.tie < 2))]

    @cached_property
    def size(self) -> int:
        return self.sides[-1].starts.stop

    @cached_property
    def last_turns(self) -> range:
        """The starts of the third side, by their gap, widest first."""
        return range(self.size - self.gaps, self.size)

    @cached_property
    def opening(self) -> int:
        return self.start(*self.banks)

    @cached_property
    def sign(self) -> int:
        return 1 if self.players == 1 else -1

    @cached_property
    def offset(self) -> int:
        return -self.sign

    @cached_property
    def floors(self) -> list[int]:
        """By node: a mover whose bank and this make ``stop_at`` has stopped there, or before."""
        return self.turn.in_hand if self.tie is None else self.turn.passed

    def start(self, banked: int, opponent: int, seat: int = 1) -> int:
        if opponent >= self.target:
            return self.size - (opponent - banked)
        side = self.sides[min(seat, len(self.sides)) - 1]
        return side.first + banked * side.opponents + opponent

    def seated(self, start: int) -> tuple[int, int, int]:
        """The mover's bank, the opponent's and the seat. A last turn has the least that give it."""
        number = min(start // len(self.sides[0].starts), len(self.sides) - 1)
        if number == 2:
            opponent = max(self.target, gap := self.size - start)
            return opponent - gap, opponent, 2
        side = self.sides[number]
        return *divmod(start - side.first, side.opponents), number + 1

    @cached_property
    def following(self) -> list[NDArray[np.intp]]:
        """By side, the total on which a turn ends, and the opponent's bank: what follows."""
        found = []
        for number, side in enumerate(self.sides):
            totals, opponents = np.indices((side.banks + self.turn.cap, side.opponents))
            other = self.sides[1 - number if self.sides[1:] else 0]
            onward = other.first + opponents * other.opponents + totals
            beyond: Any = self.size
            if number == 2:
                onward = beyond = self.size + np.where(totals < self.gaps, 2, 0)
                onward[self.gaps] = self.size + 2 - (self.tie or 0)
            elif number == 0 and self.tie is not None:
                # A wider gap is met only by a mover who should have stopped before.
                beyond = self.size - (totals - opponents).clip(1, self.gaps)
            found.append(np.where(totals < self.target, onward, beyond))
        return found

    def after(self, start: int) -> list[int]:
        """By the points that a turn banks."""
        column, banked, _ = self._places[start]
        return column[banked:]

    def is_last(self, start: int) -> bool:
        """Whether its turn ends the race, and loses it if it banks nothing."""
        return start >= self.last_turns.start

    def needed(self, start: int) -> int:
        """The points in hand on which its mover ends the turn."""
        return self._places[start][2]

    @cached_property
    def _places(self) -> list[tuple[list[int], int, int]]:
        places = []
        for side, following in zip(self.sides, self.following, strict=True):
            columns = following.T.tolist()
            places += [
                (c, bank, side.stop_at - bank) for bank in range(side.banks) for c in columns
            ]
        return places

    def pairs(self, starts: Iterable[int]) -> list[tuple[int, int]]:
        """Each start with its partner, in the order of solving. A last turn is its own."""
        places = self._places
        found = []
        for start in starts:
            column, banked, _ = places[start]
            if (partner := column[banked]) >= self.size:
                found.append((-2 * self.target, start, start))
            elif start <= partner:
                found.append((-banked - places[partner][1], start, partner))
        found.sort(key=itemgetter(0))
        return [pair[1:] for pair in found]

    def finished(self, scale: Any) -> dict[int, Any]:
        """The values past the starts, over an even scale."""
        return {self.size + halves: halves * scale // 2 for halves in range(OVER)}


class Bounds(NamedTuple):
    """A claim that the value of every start lies strictly between two multiples of 1 / scale."""

    lower: NDArray[Any]  # by start
    upper: NDArray[Any]
    scale: int


class Values(NamedTuple):
    """A claim: these starts are worth ``numerators``, give or take ``radius``, over ``scale``."""

    numerators: dict[int, Any]  # Python's integers or FLINT's, with those that are ``finished``
    scale: Any
    radius: int
    policies: dict[int, tuple[int, ...]]  # the moves that attain it, one for each node reached

    def enclosure(self, numerator: Any, finer: int = 1) -> Enclosure:
        """Ends for a mean of these values, which is ``numerator`` over ``scale * finer``."""
        denominator = self.scale * finer
        if not self.radius:
            return (exact := fmpq(numerator, denominator)), exact
        reach = self.radius * finer + 1
        return fmpq(numerator - reach, denominator), fmpq(numerator + reach, denominator)
