"""A race as data: one turn, and the banked scores from which a turn can start.

Solver and checker read nothing else. A start's value is the chance that its mover wins, or minus
the number of turns that a lone player still needs. So a turn that banks r points is worth

    offset + sign * value[partner + r],

where the partner is the start that follows a turn with no points, and the value is 0 once the
target is reached. Offset and sign are 1 and -1 for two players, and -1 and 1 for one.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from derive.certified import Enclosure
from derive.games.rules import ActionName, Number, State


class Move(NamedTuple):
    """An action. Each outcome leads to a later node, or to ``~r`` if it banks r points."""

    node: int
    name: ActionName
    outcomes: tuple[tuple[int, int], ...]  # weight and target
    total: int

    @property
    def is_sure_ending(self) -> bool:
        return self.total == 1 and self.outcomes[0][1] < 0


@dataclass(frozen=True, eq=False)
class Turn:
    """Node 0 opens the turn. Results are cut off at the target."""

    states: list[tuple[State, Number] | None]  # by node, with what was collected; None in a draw
    moves: list[Move]
    offered: list[range]  # by node: its moves
    in_hand: list[int]  # by node: the most points that a move is sure to bank at once
    banking: list[int]  # by node: that move, which is compulsory if it reaches the target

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
        for node, _, outcomes, total in reversed(self.moves):
            after = lcm(*[below[to] for _, to in outcomes if to >= 0])
            below[node] = lcm(below[node], total * after)
        return below[0]


@dataclass(frozen=True, eq=False)
class Race:
    """Starts are numbered by side, then the mover's bank, then the opponent's.

    Two players who are both free share one side. A player who follows a rule is side 0, and the
    opponent is then side 1.
    """

    turn: Turn
    target: int
    players: int
    rule: NDArray[Any] | None = None  # by node and both banks: which of the node's moves it makes

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        if self.players == 1:
            return 1, self.target, 1
        return 1 if self.rule is None else 2, self.target, self.target

    @cached_property
    def size(self) -> int:
        sides, banks, opponents = self.shape
        return sides * banks * opponents

    @cached_property
    def sign(self) -> int:
        return 1 if self.players == 1 else -1

    @cached_property
    def offset(self) -> int:
        return -self.sign

    def start(self, banked: int, opponent: int) -> int:
        return banked * self.shape[2] + opponent

    def banks(self, start: int) -> tuple[int, int]:
        row, opponent = divmod(start, self.shape[2])
        return row % self.target, opponent

    @cached_property
    def onward(self) -> list[tuple[int, int]]:
        """By start: its partner, and the points that its mover needs."""
        starts = np.arange(self.size).reshape(self.shape)
        partners = starts if self.players == 1 else starts[::-1].transpose(0, 2, 1)
        needed = self.target - np.indices(self.shape)[1]
        return list(zip(partners.ravel().tolist(), needed.ravel().tolist(), strict=True))

    def pairs(self, starts: Iterable[int]) -> list[tuple[int, int]]:
        """Each start with its partner, which must be among them, in the order of solving."""
        onward = self.onward
        found = [(start, onward[start][0]) for start in starts if start <= onward[start][0]]
        return sorted(found, key=lambda pair: onward[pair[0]][1] + onward[pair[1]][1])


class Bounds(NamedTuple):
    """A claim that the value of every start lies strictly between two multiples of 1 / scale."""

    lower: NDArray[Any]  # in the race's shape
    upper: NDArray[Any]
    scale: int


class Values(NamedTuple):
    """A claim: these starts are worth ``numerators``, give or take ``radius``, over ``scale``."""

    numerators: dict[int, Any]  # Python's integers, or FLINT's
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
