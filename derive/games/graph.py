"""A finite game in flat arrays, and its stages.

Each node owns a run of actions, and each action a run of outcomes. An outcome has a whole weight, a
target and perhaps a reward. A ``Graph`` stores them, with the two endings as the targets ``size``
(an end) and ``size + 1`` (a bust). Other ``Choices`` make them again when a stage is asked for.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol, Self

import numpy as np
from flint import fmpq

from derive.games.arrays import (
    Flags,
    Indices,
    Integers,
    changes,
    integers,
    members,
    owners,
)
from derive.games.budget import Budget
from derive.games.rules import ActionName, Number, State
from derive.games.stage import Block, Stage
from derive.inputs import quote

UNPAID = -1  # in place of a row of the amounts
NO_STATE = -1  # the origin of a node that only holds a large draw, for states to share

_MOST_SLOTS = 64  # a node's further actions share their blocks
_STRETCH = 100_000  # nodes
_FEW_NODES = 8  # after a cycle, which are not worth a stage of their own
_MOST_LAYERS = 1024  # in a stage without cycles


class Ratios(NamedTuple):
    """Rows of exact numbers. The last is zero, so that ``UNPAID`` can be read as any other."""

    numerators: Integers  # by column and row
    denominators: Integers  # by row

    @classmethod
    def of(cls, rows: Sequence[Number] | Sequence[tuple[Number, ...]], columns: int) -> "Ratios":
        numerators = np.zeros((len(rows) + 1, columns), object)
        numerators[:-1] = np.array(rows, object).reshape(len(rows), columns)
        denominators = [1] * len(numerators)
        if not set(map(type, numerators.flat)) <= {int}:
            for at, row in enumerate(numerators):
                denominators[at] = common = math.lcm(*[amount.denominator for amount in row])
                row[:] = [amount.numerator * (common // amount.denominator) for amount in row]
        return cls(integers(numerators.T), integers(denominators))

    def at(self, row: int, column: int = 0) -> fmpq:
        return fmpq(self.numerators.item(column, row), self.denominators.item(row))


class Branch(NamedTuple):
    """One outcome of an action. The endings are the targets from ``size`` up."""

    target: int
    chance: fmpq
    reward: fmpq
    fade: Number  # by which the target's value is multiplied


class States(Protocol):
    """The states behind a graph. Each has a number, its origin, that outlasts any reordering."""

    def representatives(self, origins: Indices) -> list[State]:
        """One state for each origin."""

    def origin(self, state: State) -> int | None: ...

    def listed(self, origins: Indices, budget: Budget) -> Iterator[State]:
        """Every state that has one of these origins."""

    def fields(self, states: Sequence[State]) -> list[str]:
        """The names of the parts that these states are made of, if they have any."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Choices(ABC):
    """A game's nodes and their actions. Every outcome leads forward, unless it closes a cycle."""

    title: str
    states: States
    origins: Indices  # by node
    first_action: Indices  # by node, and one more
    kinds: Integers  # by action: a place in ``names``
    names: Sequence[ActionName]
    start: int = 0
    discount: Number = 1
    sign: int = 1  # -1 for a player who wants a low result
    players: int = 1
    seats: Indices | None = None  # by node: the column that its player wants to be high
    counted: Literal["draws", "busts"] | None = None  # each of these pays 1, and nothing else does

    @property
    def size(self) -> int:
        return len(self.origins)

    @property
    @abstractmethod
    def outcome_count(self) -> int: ...

    @property
    @abstractmethod
    def has_cycles(self) -> bool:
        """Whether a player may be able to keep play going for ever."""

    @property
    @abstractmethod
    def can_bust(self) -> bool: ...

    @property
    @abstractmethod
    def cuts(self) -> Indices:
        """Where each layer starts, and where the last ends. Its nodes do not lead to each other."""

    @abstractmethod
    def outcomes(self, action: int, column: int = 0) -> list[Branch]: ...

    @abstractmethod
    def stage(self, high: int, outcomes: int) -> Stage:
        """The nodes just below ``high`` that have about so many outcomes, or else a whole cycle."""

    @abstractmethod
    def reach(self, low: int) -> int:
        """The nodes below ``low`` lead to none from this one up."""

    @abstractmethod
    def reached(self, roots: Indices) -> Flags:
        """By node, whether play from one of these can come to it."""

    @abstractmethod
    def keeping(self, actions: Flags) -> Self:
        """The same nodes with only these actions."""

    @abstractmethod
    def part(self, nodes: Flags) -> Self:
        """These nodes, which must lead to no others."""

    @abstractmethod
    def stored(self, budget: Budget) -> "Graph": ...

    @cached_property
    def _nodes(self) -> Indices:
        """By origin, with one more place at the end for all that have no state."""
        nodes = np.full(int(self.origins.max()) + 2, -1, self.origins.dtype)
        nodes[self.origins] = np.arange(self.size, dtype=nodes.dtype)
        return nodes

    def node(self, state: State) -> int | None:
        origin = self.states.origin(state)
        is_here = origin is not None and origin < len(self._nodes) - 1 and self._nodes[origin] >= 0
        return int(self._nodes[origin]) if is_here else None

    def actions(self, node: int) -> range:
        return range(self.first_action[node], self.first_action[node + 1])

    def name(self, action: int) -> ActionName:
        return self.names[self.kinds.item(action)]

    def source_column(self, action: int, column: int) -> int:
        """That of its outcomes, from which this column of its worth is read. -1 stands for zero."""
        return column

    def name_one_of(self, nodes: Indices | list[int]) -> str:
        origins = self.origins[nodes]
        (state,) = self.states.representatives(np.sort(origins[origins != NO_STATE])[:1])
        return quote(state)

    def flags(self, actions: Indices) -> Flags:
        """By action, whether it is one of these."""
        flags = np.zeros(len(self.kinds), bool)
        flags[actions] = True
        return flags

    def counts(self, actions: Flags) -> Integers:
        """By node, how many of these actions it has."""
        counts = np.empty(self.size, self.first_action.dtype)
        for nodes, first in self._stretches():
            counts[nodes] = np.add.reduceat(actions[first[0] : first[-1]], first[:-1] - first[0])
        return counts

    def flagged_before(self, actions: Flags) -> Indices:
        """By node, and one more: how many of these actions the earlier nodes have."""
        before = np.zeros(self.size + 1, self.first_action.dtype)
        np.cumsum(self.counts(actions), dtype=before.dtype, out=before[1:])
        return before

    def firsts(self, actions: Flags) -> Flags:
        """The first of these actions in each node, which must have one."""
        firsts = np.zeros_like(actions)
        for _, first in self._stretches():
            places = first[:-1]
            while places.size:
                is_found = actions[places]
                firsts[places[is_found]] = True
                places = places[~is_found] + 1
        return firsts

    def _stretches(self) -> Iterator[tuple[slice, Indices]]:
        """So that little memory is needed at once: some nodes, and where their actions start."""
        for low in range(0, self.size, _STRETCH):
            first = self.first_action[low : low + _STRETCH + 1]
            yield slice(low, low + _STRETCH), first.astype(np.intp)


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph(Choices):
    is_draw: Flags  # by action
    is_discounted: Flags  # by action: whether the discount applies to the values that follow
    first_outcome: Indices  # by action, and one more
    targets: Indices  # by outcome
    weights: Integers  # by outcome
    rewards: Indices  # by outcome: a row of ``amounts``
    amounts: Ratios
    # By action and column: the column of the outcomes that this one is read from, or -1 for zero.
    routes: Integers | None = None

    @property
    def outcome_count(self) -> int:
        return len(self.targets)

    @cached_property
    def has_cycles(self) -> bool:
        return bool((self.targets <= self.sources).any())

    @property
    def can_bust(self) -> bool:
        return bool((self.targets == self.size + 1).any())

    @cached_property
    def action_nodes(self) -> Indices:
        return owners(self.first_action)

    @cached_property
    def sources(self) -> Indices:
        """The node that each outcome comes from."""
        return owners(self._first_of_node)

    def outcomes(self, action: int, column: int = 0) -> list[Branch]:
        span = slice(self.first_outcome[action], self.first_outcome[action + 1])
        weights = self.weights[span].tolist()
        total = sum(weights)
        fade = self.discount if self.is_discounted[action] else 1
        listed = zip(self.targets[span].tolist(), weights, self.rewards[span].tolist(), strict=True)
        return [
            Branch(target, fmpq(weight, total), self.amounts.at(row, column), fade)
            for target, weight, row in listed
        ]

    def source_column(self, action: int, column: int) -> int:
        return column if self.routes is None or column < 0 else int(self.routes[action, column])

    def stage(self, high: int, outcomes: int) -> Stage:
        cuts = self.cuts
        last = int(cuts.searchsorted(high))
        place = int(self._cycles.searchsorted(high))
        if place and place % 2 == 0 and self.seats is None:
            place -= high - self._cycles.item(place - 1) <= _FEW_NODES
        low = int(self._cycles[place - 1]) if place else 0
        if place % 2 == 0:
            first = self._first_of_node
            wanted = min(int(first.searchsorted(first[high] - outcomes)), high - 1)
            low = max(low, wanted, int(cuts[max(last - _MOST_LAYERS, 0)]))
        inner = cuts[cuts.searchsorted(low, side="right") : last]
        stage = Stage.of(low, np.concatenate([[low], inner, [high]]) - low, self._blocks(low, high))
        if self.seats is None:
            return stage
        return replace(stage, columns=len(self.amounts.numerators), seats=self.seats[low:high])

    def reach(self, low: int) -> int:
        return self.size

    def reached(self, roots: Indices) -> Flags:
        from scipy import sparse  # which takes longer to import than most games take to solve

        # One more node, in the place of the first ending, leads to all the roots.
        targets = np.append(np.where(self.targets < self.size, self.targets, self.size), roots)
        first = np.append(self._first_of_node, len(targets))
        edges = sparse.csr_array(
            (np.ones(len(targets), bool), targets, first), (self.size + 1,) * 2
        )
        flags = np.zeros(self.size + 1, bool)
        found = sparse.csgraph.breadth_first_order(edges, self.size, return_predecessors=False)
        flags[found] = True
        return flags[:-1]

    def keeping(self, actions: Flags) -> Self:
        return self._with_actions(np.flatnonzero(actions), self.flagged_before(actions))

    def part(self, nodes: Flags) -> Self:
        return self.reordered(np.flatnonzero(nodes))

    def stored(self, budget: Budget) -> "Graph":
        return self

    def reordered(self, nodes: Indices) -> Self:
        """These nodes, in this order. They must lead to no others."""
        places = np.zeros(self.size + 2, np.intp)
        places[nodes] = np.arange(len(nodes))
        places[-2:] = (len(nodes), len(nodes) + 1)
        graph = self._with_actions(*members(self.first_action, nodes))
        return replace(
            graph,
            origins=self.origins[nodes],
            targets=places[graph.targets],
            start=int(places[self.start]),
            seats=None if self.seats is None else self.seats[nodes],
        )

    def _with_actions(self, actions: Indices, first_action: Indices) -> Self:
        outcomes, first_outcome = members(self.first_outcome, actions)
        return replace(
            self,
            first_action=first_action,
            kinds=self.kinds[actions],
            is_draw=self.is_draw[actions],
            is_discounted=self.is_discounted[actions],
            first_outcome=first_outcome,
            targets=self.targets[outcomes],
            weights=self.weights[outcomes],
            rewards=self.rewards[outcomes],
            routes=None if self.routes is None else self.routes[actions],
        )

    def _blocks(self, low: int, high: int) -> list[Block]:
        first = self.first_action[low]
        shapes = self._shapes[first : self.first_action[high]]
        order = np.argsort(shapes, kind="stable")
        edges = [*np.flatnonzero(changes(shapes[order])).tolist(), len(order)]
        return [self._block(first + order[begin:end], low) for begin, end in pairwise(edges)]

    def _block(self, actions: Indices, low: int) -> Block:
        one = actions.item(0)
        faces = self.first_outcome.item(one + 1) - self.first_outcome.item(one)
        cells = self.first_outcome[actions] + np.arange(faces)[:, None]
        targets = self.targets[cells]
        block = Block(
            self.action_nodes[actions] - low,
            actions,
            self.is_draw.item(one),
            self.is_discounted.item(one),
            targets - np.where(targets < self.size, low, self.size + 2),
            self.weights[cells],
            routes=None if self.routes is None else self.routes[actions].T,
        )
        rows = self.rewards[cells]
        if self.counted or rows.max() == UNPAID:
            return block
        return block.paying(self.amounts.numerators[:, rows], self.amounts.denominators[rows])

    @cached_property
    def _shapes(self) -> Indices:
        """By action, a number that is the same for those of one block, and in the blocks' order."""
        slots = np.arange(len(self.kinds)) - self.first_action[self.action_nodes]
        slots = np.minimum(slots, _MOST_SLOTS) if self.seats is None else slots
        faces = np.diff(self.first_outcome)
        return np.asarray(((slots << 32) + faces) * 4 + 2 * self.is_draw + self.is_discounted)

    @cached_property
    def _first_of_node(self) -> Indices:
        return self.first_outcome[self.first_action]

    @cached_property
    def cuts(self) -> Indices:
        """Each layer is as long as it can be, from the last node backwards."""
        forward = np.where(self.targets > self.sources, self.targets, self.size)
        nearest = np.minimum.reduceat(forward, self._first_of_node[:-1])
        nearest_from_here = np.minimum.accumulate(nearest[::-1])[::-1]
        starts = np.searchsorted(nearest_from_here, np.arange(self.size + 1))
        cuts = [self.size]
        while cuts[-1]:
            cuts.append(starts.item(cuts[-1]))
        return np.array(cuts[::-1])

    @cached_property
    def _cycles(self) -> Indices:
        """The first node of each stretch that holds cycles, and then the first node after it."""
        back = np.flatnonzero(self.targets < self.sources)
        opened = np.bincount(self.targets[back], minlength=self.size)
        is_open = np.cumsum(opened - np.bincount(self.sources[back], minlength=self.size)) > 0
        turns = np.flatnonzero(np.diff(is_open, prepend=False))
        turns[1::2] += 1
        return turns
