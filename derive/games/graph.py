"""A finite game in flat arrays. Solvers and checkers read nothing else.

Each node owns a run of actions, and each action a run of outcomes. An outcome has a whole weight, a
target and perhaps a reward. The two endings are the targets ``size`` (an end) and ``size + 1`` (a
bust). Rewards are signed so that every player wants more.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from flint import fmpq, fmpz

from derive.games.arrays import Flags, Indices, Integers, Objects, members, offsets, owners
from derive.games.budget import Budget
from derive.games.rules import Number, State
from derive.inputs import quote

# While a graph is being built. Modulo size + 2, these are the endings.
END = -2
BUST = -1
UNPAID = -1  # in place of a row of the amounts
NO_STATE = -1  # the origin of a node that only holds a large draw, for states to share


@dataclass(frozen=True)
class Ratios:
    """Rows of exact numbers, not in lowest terms, with one denominator for many rows."""

    numerators: Objects  # by row and column
    over: Indices  # for each row, its place in ``denominators``
    denominators: list[fmpz]

    @classmethod
    def of(cls, rows: Sequence[Number] | Sequence[tuple[Number, ...]], columns: int) -> "Ratios":
        numerators = np.array(rows, object).reshape(len(rows), columns)
        if set(map(type, numerators.flat)) <= {int}:
            return cls(numerators, np.zeros(len(rows), np.intp), [fmpz(1)])
        places: dict[int, int] = {}
        over = []
        for row in numerators:
            denominator = math.lcm(*[amount.denominator for amount in row])
            row[:] = [amount.numerator * (denominator // amount.denominator) for amount in row]
            over.append(places.setdefault(denominator, len(places)))
        return cls(numerators, np.array(over), list(map(fmpz, places)))

    def at(self, row: int, column: int = 0) -> fmpq:
        return fmpq(self.numerators[row, column], self.denominators[self.over[row]])


class States(Protocol):
    """The states behind a graph. Each has a number, its origin, that outlasts any reordering."""

    def representatives(self, origins: Indices) -> list[State]:
        """One state for each origin."""

    def origin(self, state: State) -> int | None: ...

    def listed(self, origins: Indices, budget: Budget) -> Iterator[State]:
        """Every state that has one of these origins."""

    def fields(self, states: Sequence[State]) -> list[str]:
        """The names of the parts that these states are made of, if they have any."""


@dataclass(frozen=True, eq=False)
class Graph:
    title: str
    states: States
    origins: Indices  # by node
    first_action: Indices  # by node, and one more
    names: Objects  # by action
    is_draw: Flags  # by action
    is_discounted: Flags  # by action: whether the discount applies to the values that follow
    first_outcome: Indices  # by action, and one more
    targets: Indices  # by outcome
    weights: Integers  # by outcome
    rewards: Indices  # by outcome: a row of ``amounts``
    amounts: Ratios
    start: int = 0
    discount: Number = 1
    sign: int = 1  # what turns a value here into the game's own
    players: int = 1
    seats: Indices | None = None  # by node: the column that its player wants to be high
    # By action and column: the column of the outcomes that this one is read from, or -1 for zero.
    routes: Integers | None = None

    @property
    def size(self) -> int:
        return len(self.origins)

    @property
    def columns(self) -> int:
        return int(self.amounts.numerators.shape[1])

    @cached_property
    def action_nodes(self) -> Indices:
        return owners(self.first_action)

    @cached_property
    def sources(self) -> Indices:
        """The node that each outcome comes from."""
        return owners(self.first_outcome[self.first_action])

    @cached_property
    def _nodes(self) -> Indices:
        """By origin, with one more place at the end for all that have no state."""
        nodes = np.full(self.origins.max() + 2, -1)
        nodes[self.origins] = np.arange(self.size)
        return nodes

    def node(self, state: State) -> int | None:
        origin = self.states.origin(state)
        is_here = origin is not None and origin < len(self._nodes) - 1 and self._nodes[origin] >= 0
        return int(self._nodes[origin]) if is_here else None

    def actions(self, node: int) -> range:
        return range(self.first_action[node], self.first_action[node + 1])

    def outcomes(self, action: int) -> Iterator[tuple[int, fmpq, int]]:
        """The target, the chance and the reward's row of each outcome."""
        span = slice(self.first_outcome[action], self.first_outcome[action + 1])
        weights = self.weights[span].tolist()
        total = sum(weights)
        chances = (fmpq(weight, total) for weight in weights)
        return zip(self.targets[span].tolist(), chances, self.rewards[span].tolist(), strict=True)

    def source_column(self, action: int, column: int) -> int:
        return column if self.routes is None or column < 0 else int(self.routes[action, column])

    def name_one_of(self, nodes: Indices | list[int]) -> str:
        origins = self.origins[nodes]
        (state,) = self.states.representatives(np.sort(origins[origins != NO_STATE])[:1])
        return quote(state)

    def flags(self, actions: Indices) -> Flags:
        """By action, whether it is one of these."""
        flags = np.zeros(len(self.names), bool)
        flags[actions] = True
        return flags

    def keeping(self, actions: Flags) -> "Graph":
        """The same nodes with only these actions."""
        counts = np.bincount(self.action_nodes[actions], minlength=self.size)
        return self._with_actions(np.flatnonzero(actions), offsets(counts))

    def reordered(self, nodes: Indices) -> "Graph":
        """These nodes, in this order. They must lead to no others."""
        places = np.empty(self.size + 2, np.intp)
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

    def _with_actions(self, actions: Indices, first_action: Indices) -> "Graph":
        outcomes, first_outcome = members(self.first_outcome, actions)
        return replace(
            self,
            first_action=first_action,
            names=self.names[actions],
            is_draw=self.is_draw[actions],
            is_discounted=self.is_discounted[actions],
            first_outcome=first_outcome,
            targets=self.targets[outcomes],
            weights=self.weights[outcomes],
            rewards=self.rewards[outcomes],
            routes=None if self.routes is None else self.routes[actions],
        )
