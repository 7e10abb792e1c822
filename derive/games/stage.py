"""A stage: some nodes of a finite game with all their outcomes, and the numbers found for them.

This is all that the induction and the checker read. A stage numbers its own nodes from 0, and those
``outside`` that it leads to follow them. ``END`` and ``BUST`` count from the back, so an array of
values with two zeros at its end can be read at any target.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from flint import fmpz

from derive.errors import ProofError
from derive.games.arrays import (
    LARGEST,
    Flags,
    Indices,
    Integers,
    distinct,
    integers,
    largest,
    members,
    offsets,
    ranks,
    widened,
)

END = -2
BUST = -1

Selection = Indices | Flags | slice


def some(by_action: Integers, places: Selection) -> Integers:
    """For some of a block's actions. A last axis of length 1 serves them all."""
    return by_action if by_action.shape[-1] == 1 else by_action[..., places]


class Block(NamedTuple):
    """Actions with equally many faces. The last axis of each array is by action."""

    nodes: Indices  # in rising order
    actions: Indices  # as the whole game numbers them
    is_draw: bool
    is_discounted: bool  # whether the discount applies to the values that follow
    targets: Indices  # by face
    weights: Integers  # by face. A face that cannot come up has none, and leads to END
    rewards: Integers | None = None  # by column and face, over the denominators
    denominators: Integers = np.ones(1, np.int64)
    routes: Integers | None = None  # by column: the one that it is read from, or -1 for zero

    def only(self, places: Selection) -> "Block":
        return self._replace(
            nodes=self.nodes[places],
            actions=self.actions[places],
            targets=self.targets[:, places],
            weights=some(self.weights, places),
            rewards=None if self.rewards is None else some(self.rewards, places),
            denominators=some(self.denominators, places),
            routes=None if self.routes is None else self.routes[:, places],
        )

    def paying(self, numerators: Integers, denominators: Integers) -> "Block":
        """With rewards whose denominators are by face and action."""
        if not numerators.any():
            return self
        different = distinct(denominators).tolist()
        if len(different) == 1:
            return self._replace(rewards=numerators, denominators=integers(different))
        common = math.lcm(*different[-LARGEST.bit_length() :])
        if common <= max(different[-1], LARGEST) and not any(common % each for each in different):
            shared = integers([common])
        else:
            shared = np.lcm.reduce(denominators.astype(object))
        factors = integers(shared // denominators)
        rewards = widened(numerators, int(factors.max())) * factors
        return self._replace(rewards=rewards, denominators=shared)


@dataclass(frozen=True, eq=False)
class Stage:
    """The nodes from ``low`` on. A node's actions stand in the blocks in their own order."""

    low: int
    cuts: Indices  # where each layer starts, and where the last one ends
    outside: Indices
    blocks: list[Block]
    columns: int = 1
    seats: Indices | None = None  # by node: the column that its player wants to be high

    @classmethod
    def of(cls, low: int, cuts: Indices, blocks: list[Block]) -> "Stage":
        """From blocks whose targets all count from ``low``."""
        size = int(cuts[-1])
        beyond = max(size, *(int(block.targets.max()) + 1 for block in blocks))
        if beyond <= 3 * size:
            return cls(low, cuts, np.arange(low + size, low + beyond), blocks)
        leaves = [block.targets >= size for block in blocks]
        far = [block.targets[flags] for block, flags in zip(blocks, leaves, strict=True)]
        outside, places = ranks(np.concatenate(far))
        first = offsets(list(map(len, far)))
        for at, (block, flags) in enumerate(zip(blocks, leaves, strict=True)):
            if far[at].size:
                blocks[at] = block._replace(targets=block.targets.copy())
                blocks[at].targets[flags] = size + places[first[at] : first[at + 1]]
        return cls(low, cuts, low + outside, blocks)

    @cached_property
    def size(self) -> int:
        return int(self.cuts[-1])

    @cached_property
    def in_game(self) -> Indices:
        """By target, the game's own number of that node. The endings stay as they are."""
        return np.concatenate(
            [np.arange(self.low, self.low + self.size), self.outside, [END, BUST]]
        )

    @cached_property
    def rows(self) -> "Rows":
        return Rows(self)


class Edges(Protocol):
    """A graph, or a stage of one. Any target from ``size`` up is a way out."""

    @property
    def size(self) -> int: ...
    @property
    def first_action(self) -> Indices: ...
    @property
    def first_outcome(self) -> Indices: ...
    @property
    def targets(self) -> Indices: ...


class Rows:
    """A stage as a graph has it: node by node, and with the endings as its highest targets."""

    def __init__(self, stage: Stage) -> None:
        self.size = stage.size
        self._blocks = blocks = stage.blocks
        self._order = np.argsort(np.concatenate([block.actions for block in blocks]), kind="stable")
        self._possible = [np.broadcast_to(b.weights > 0, b.targets.shape).T for b in blocks]
        self.nodes = self.by_action([block.nodes for block in blocks])
        self.first_action = offsets(np.bincount(self.nodes, minlength=self.size))
        counts = np.concatenate([flags.sum(axis=1) for flags in self._possible])
        self._cells, self.first_outcome = members(offsets(counts), self._order)
        self.targets = self.by_outcome([block.targets for block in blocks]) % len(stage.in_game)

    def by_action(self, by_block: Sequence[Integers | bool]) -> Integers:
        pairs = zip(by_block, self._blocks, strict=True)
        spread = [np.broadcast_to(each, len(block.nodes)) for each, block in pairs]
        return np.concatenate(spread)[self._order]

    def by_outcome(self, by_block: Sequence[Integers | int]) -> Integers:
        pairs = zip(by_block, self._possible, strict=True)
        spread = [np.broadcast_to(each, flags.T.shape).T[flags] for each, flags in pairs]
        return np.concatenate(spread)[self._cells]


class Numbers(NamedTuple):
    """Multiples of 1 / ``scale``, by the last axis of ``digits``.

    Python's integers have a row for each seat. In int64 the rows are the limbs of one number, the
    highest first, and each is worth 2^``width`` times the next.
    """

    digits: Integers
    scale: fmpz
    width: int = 0

    def only(self, places: Selection) -> "Numbers":
        return self._replace(digits=self.digits[:, places])

    def largest(self) -> int:
        """The numerator of the largest of their sizes, or of one that is within 1 of it."""
        if not self.width:
            return largest(self.digits)
        return largest(
            self.only(np.array([self.digits[0].argmin(), self.digits[0].argmax()])).whole()
        )

    def whole(self) -> Integers:
        """With the limbs joined."""
        if not self.width:
            return self.digits
        joined = self.digits[:1].astype(object)
        for limb in self.digits[1:]:
            joined = (joined << self.width) + limb
        return joined


class Run(NamedTuple):
    """The values of the nodes from ``low`` to ``high``. Each may be ``slack`` units too low."""

    low: int
    high: int
    numbers: Numbers
    slack: int
    bound: int  # on their sizes


class Known(NamedTuple):
    """The values of some nodes, in stretches that each have one scale."""

    digits: Integers
    width: int
    scales: list[fmpz]
    counts: list[int]
    slack: int  # the most that any has
    bound: int

    def whole(self) -> Integers:
        return Numbers(self.digits, fmpz(1), self.width).whole()

    def is_like(self, scale: fmpz, limbs: int, width: int) -> bool:
        """Whether they are all in this form. Python's integers count as no limbs."""
        own = 0 if self.digits.dtype == object else len(self.digits)
        return (own, self.width) == (limbs, width) and all(each == scale for each in self.scales)


class Values:
    """Runs that are added from the last node backwards."""

    def __init__(self) -> None:
        self._runs: list[Run] = []
        self._released = 0

    def add(self, run: Run) -> None:
        self._runs.append(run)

    def release(self, reach: int, wanted: Indices) -> None:
        """Let go of those from ``reach`` up, but for the ``wanted`` nodes, which are in order."""
        while self._released < len(self._runs) and self._runs[self._released].low >= reach:
            run = self._runs[self._released]
            kept = wanted[slice(*wanted.searchsorted([run.low, run.high]))][::-1].tolist()
            self._runs[self._released : self._released + 1] = [
                run._replace(
                    low=node, high=node + 1, numbers=run.numbers.only(np.array([node - run.low]))
                )
                for node in kept
            ]
            self._released += len(kept)

    def run_of(self, node: int) -> Run | None:
        place = self._place(node)
        is_held = place < len(self._runs) and node < self._runs[place].high
        return self._runs[place] if is_held else None

    def read(self, nodes: Indices, columns: int) -> Known:
        """The nodes are in order."""
        if not nodes.size:
            return Known(np.zeros((columns, 0), object), 0, [], [], 0, 0)
        runs = self._runs[self._place(nodes.item(-1)) : self._place(nodes.item(0)) + 1][::-1]
        spans = nodes.searchsorted([(run.low, run.high) for run in runs]).tolist()
        read = [(run, a, b) for run, (a, b) in zip(runs, spans, strict=True) if a < b]
        counts = [end - begin for _, begin, end in read]
        if sum(counts) < len(nodes):
            raise ProofError("a value is read that has not been proved")
        runs = [run for run, _, _ in read]
        places = nodes - np.repeat([run.low for run in runs], counts)
        parts = [run.numbers.digits.take(places[begin:end], axis=1) for run, begin, end in read]
        width = runs[0].numbers.width
        if len({(len(run.numbers.digits), run.numbers.width) for run in runs}) > 1:
            pairs = zip(runs, parts, strict=True)
            parts = [run.numbers._replace(digits=part).whole() for run, part in pairs]
            width = 0
        return Known(
            np.concatenate(parts, axis=1),
            width,
            [run.numbers.scale for run in runs],
            counts,
            max(run.slack for run in runs),
            max(run.bound for run in runs),
        )

    def _place(self, node: int) -> int:
        return bisect_left(self._runs, True, key=lambda run: run.low <= node)
