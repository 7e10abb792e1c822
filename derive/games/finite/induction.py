"""Backward induction over one stage, in integers that are all multiples of one small unit.

Every division rounds down. With a scale that has the stage's growth in it, nothing is lost and the
values are exact. With any other they are lower bounds, or upper ones if the gains were raised by
just under each divisor.
"""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpz

from derive.games.arrays import Indices, Objects, first_true, owners
from derive.games.finite.stages import Stage, divided
from derive.games.graph import Graph

_WIDE_FROM = 50  # outcomes in a layer; with fewer, NumPy's cost for each call outweighs its speed


def gains_at(stage: Stage, scale: fmpz, *, up: bool = False) -> Objects:
    """Each action's weighted rewards times ``scale``."""
    gains = np.zeros((len(stage.divisors), stage.graph.columns), object)
    factor, rest = divmod(scale, stage.gain_bottom)
    if rest:
        products = stage.gains * int(scale)
        gains[stage.paid_actions] = divided(products, int(stage.gain_bottom), up=up)
    else:
        gains[stage.paid_actions] = stage.gains * int(factor)
    return gains


def routed(graph: Graph, first_action: int, worths: Objects) -> Objects:
    """The worths of a run of actions, with each column read from where its route says."""
    if graph.routes is None:
        return worths
    routes = graph.routes[first_action : first_action + len(worths)]
    return np.where(routes < 0, 0, np.take_along_axis(worths, routes, axis=1))


class Induction:
    """An outcome that closes a cycle reads the last of the known values."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.targets = np.where(stage.goes_back, -1, stage.targets)
        layers = len(stage.cuts) - 1
        self.is_wide = stage.graph.columns > 1 or len(self.targets) >= _WIDE_FROM * layers

    def values(self, known: Objects, gains: Objects) -> Objects:
        """The value of each node, given the values of the outside targets."""
        if self.is_wide:
            return self._by_layers(known, gains, None)
        return self._by_nodes(known, gains, None)[0]

    def best(self, known: Objects, gains: Objects) -> tuple[Objects, Any]:
        """The values, and the first best action of each node."""
        if not self.is_wide:
            return self._by_nodes(known, gains, None)
        policy = np.empty(self.stage.size, np.intp)
        return self._by_layers(known, gains, policy), policy

    def following(self, policy: Any, known: Objects, gains: Objects) -> Objects:
        """The values when each node takes the action of ``policy``."""
        if self.is_wide:
            return self._by_layers(known, gains, policy, is_fixed=True)
        return self._by_nodes(known, gains, policy)[0]

    def _by_nodes(
        self, known: Objects, gains: Objects, policy: list[int] | None
    ) -> tuple[Objects, list[int]]:
        first_action, first_outcome, targets, weights, divisors = self._lists
        size = self.stage.size
        rewards = gains[:, 0].tolist()
        values = [0] * size + known[:, 0].tolist()
        chosen = [0] * size
        for node in reversed(range(size)):
            best = None
            offered = (
                (policy[node],) if policy else range(first_action[node], first_action[node + 1])
            )
            for action in offered:
                worth = rewards[action]
                for outcome in range(first_outcome[action], first_outcome[action + 1]):
                    weight = weights[outcome]
                    value = values[targets[outcome]]
                    worth += value if weight == 1 else weight * value
                if divisors[action] != 1:
                    worth //= divisors[action]
                if best is None or worth > best:
                    best = worth
                    chosen[node] = action
            values[node] = best
        return np.array(values[:size], known.dtype)[:, None], chosen

    def _by_layers(
        self, known: Objects, gains: Objects, policy: Indices | None, *, is_fixed: bool = False
    ) -> Objects:
        stage = self.stage
        graph = self.stage.graph
        values = np.concatenate([np.zeros((stage.size, known.shape[1]), known.dtype), known])
        weights = stage.weights[:, None]
        divisors = stage.divisors[:, None]
        is_weighted = weights != 1
        is_divided = divisors != 1
        is_paid = gains.astype(bool)
        divide: np.ufunc = np.floor_divide
        if known.dtype != object:  # a rough pass in floats
            divide, weights, divisors = np.divide, *self._floats
        for high, low in pairwise(stage.cuts[::-1].tolist()):
            first_action = stage.first_action[low : high + 1]
            actions = slice(first_action[0], first_action[-1])
            first_outcome = stage.first_outcome[actions.start : actions.stop + 1]
            outcomes = slice(first_outcome[0], first_outcome[-1])
            terms = values[self.targets[outcomes]]
            np.multiply(terms, weights[outcomes], out=terms, where=is_weighted[outcomes])
            worths = np.add.reduceat(terms, first_outcome[:-1] - outcomes.start)
            np.add(worths, gains[actions], out=worths, where=is_paid[actions])
            divide(worths, divisors[actions], out=worths, where=is_divided[actions])
            first = first_action - actions.start
            if graph.seats is not None:
                values[low:high] = self._by_seat(worths, first, low)
            elif policy is not None and is_fixed:
                values[low:high] = worths[policy[low:high] - actions.start]
            else:
                values[low:high] = best = np.maximum.reduceat(worths, first[:-1])
                if policy is not None:
                    is_best = worths[:, 0] == best[owners(first), 0]
                    policy[low:high] = actions.start + first_true(is_best, first)
        return values[: stage.size]

    def _by_seat(self, worths: Objects, first: Indices, low: int) -> Objects:
        """Each node's player takes the first action that is best in their own column."""
        graph = self.stage.graph
        node = self.stage.low + low
        assert graph.seats is not None
        worths = routed(graph, graph.first_action[node], worths)
        nodes = owners(first)
        own = worths[np.arange(len(worths)), graph.seats[node + nodes]]
        return worths[first_true(own == np.maximum.reduceat(own, first[:-1])[nodes], first)]

    @cached_property
    def _floats(self) -> tuple[Objects, Objects]:
        return self.stage.weights[:, None].astype(float), self.stage.divisors[:, None].astype(float)

    @cached_property
    def _lists(self) -> list[list[int]]:
        stage = self.stage
        arrays = (
            stage.first_action,
            stage.first_outcome,
            self.targets,
            stage.weights,
            stage.divisors,
        )
        return [array.tolist() for array in arrays]
