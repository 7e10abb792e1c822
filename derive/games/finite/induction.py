"""Backward induction over one stage.

An action is repeated for as long as it leads back to its own node. Its worth is then its weighted
rewards and values, over its *divisor*, the weight of its other outcomes. Every division rounds
down. If the values are first multiplied by all the divisors of the stage's layers, its *growth*,
then none leaves a remainder, and no fraction has to be reduced on the way.
"""

import math
from collections.abc import Iterator
from functools import cached_property, reduce
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from derive.games.arrays import (
    Flags,
    Indices,
    Integers,
    changes,
    distinct,
    integers,
    largest,
    widened,
)
from derive.games.finite.arithmetic import Whole
from derive.games.stage import END, Block, Numbers, Selection, Stage, some

RETURN = -3  # an outcome that closes a cycle reads the last of the known values
_WIDE_FROM = 60  # outcomes in a step; with fewer, NumPy's cost for each call outweighs its speed

Gains = list[Integers | None]


class Part(NamedTuple):
    """A block, without the faces that read no value."""

    block: Block
    targets: Indices
    weights: Integers | None  # None if each is 1
    divisors: Integers  # 0 for an action that only waits
    heaviest: int  # of the total weights
    repeats: int  # a bound on how often an action is expected to be taken in a row
    gains: Integers | None  # by column: the weighted rewards, over the block's denominators
    heads: set[int]  # the nodes that it leads back to


class _Step(NamedTuple):
    """Actions that are worked out together, and what their arrays hold for them."""

    part: int
    span: slice
    nodes: Selection
    targets: Indices
    weights: Integers | None
    divisors: Any  # one number if they are alike, which divides several times as fast
    is_first: Flags | bool  # whether their nodes have no value yet


class Induction:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.waiting: list[Part] = []
        self.parts = [part for part in map(self._leaving, stage.blocks) if part.block.nodes.size]
        self.heads = len(set().union(*(part.heads for part in self.parts)))

    def _leaving(self, block: Block) -> Part:
        part = _part(block)
        if part.divisors.all():
            return part
        waits = np.broadcast_to(part.divisors == 0, len(block.nodes))
        self.waiting.append(_part(block.only(waits)))
        return _part(block.only(~waits))

    @cached_property
    def outcomes(self) -> int:
        return sum(part.block.targets.size for part in self.parts)

    @cached_property
    def is_wide(self) -> bool:
        if self.stage.columns > 1:
            return True
        if self.outcomes < _WIDE_FROM * len(self.stage.cuts):
            return False
        steps = sum(int(np.count_nonzero(np.diff(bounds))) for bounds in self._bounds)
        is_apart = all(changes(part.block.nodes).all() for part in self.parts)
        return is_apart and self.outcomes >= _WIDE_FROM * steps

    @cached_property
    def factors(self) -> list[int]:
        """One for each layer that divides. Their product is the growth."""
        found: dict[int, int] = {}
        for part in self.parts:
            layers = self.stage.cuts.searchsorted(part.block.nodes, side="right")
            divisors = np.broadcast_to(part.divisors, len(layers))
            firsts = (changes(layers) | changes(divisors)) & (divisors > 1)
            for layer, divisor in zip(
                layers[firsts].tolist(), divisors[firsts].tolist(), strict=True
            ):
                found[layer] = math.lcm(found.get(layer, 1), divisor)
        return list(found.values())

    @cached_property
    def growth(self) -> fmpz:
        return fmpz(math.prod(self.factors))

    @cached_property
    def gain_denominator(self) -> fmpz:
        parts = *self.parts, *self.waiting
        paid = [part.block.denominators for part in parts if part.gains is not None]
        return reduce(fmpz.lcm, {each for d in paid for each in distinct(d).tolist()}, fmpz(1))

    @cached_property
    def largest_reward(self) -> fmpq:
        found = [fmpq(0)]
        for block in self.stage.blocks:
            if block.rewards is not None and len(block.denominators) == 1:
                found.append(fmpq(largest(block.rewards), block.denominators.item(0)))
            elif block.rewards is not None:
                sizes = np.broadcast_to(abs(block.rewards).max(axis=(0, 1)), len(block.nodes))
                found += map(fmpq, sizes.tolist(), block.denominators.tolist())
        return max(found)

    @cached_property
    def largest_total(self) -> int:
        return max(part.heaviest for part in (*self.parts, *self.waiting))

    @property
    def most_moves(self) -> int:
        """A bound on their expected number within the stage, if it has no cycles."""
        return (len(self.stage.cuts) - 1) * max(part.repeats for part in self.parts)

    def gains(self, numbers: Whole) -> Gains:
        return [
            None if part.gains is None else numbers.of(part.gains, part.block.denominators)
            for part in self.parts
        ]

    def solved(self, numbers: Whole, known: Integers) -> Numbers:
        return numbers.numbers(self.values(numbers, known, self.gains(numbers)))

    def values(self, numbers: Whole, known: Integers, gains: Gains) -> Integers:
        """The value of each node, given the values of the outside targets."""
        if self.is_wide:
            return self._by_layers(numbers, known, gains, None)
        return self._by_nodes(known, gains, None)[0]

    def best(self, numbers: Whole, known: Integers, gains: Gains) -> tuple[Integers, Any]:
        """The values, and a policy that attains them."""
        if not self.is_wide:
            return self._by_nodes(known, gains, None)
        policy = np.empty(self.stage.size, np.intp)
        return self._by_layers(numbers, known, gains, policy), policy

    def following(self, policy: Any, numbers: Whole, known: Integers, gains: Gains) -> Integers:
        if self.is_wide:
            return self._by_layers(numbers, known, gains, policy, is_fixed=True)
        return self._by_nodes(known, gains, policy)[0]

    def _by_layers(
        self,
        numbers: Whole,
        known: Integers,
        gains: Gains,
        policy: Indices | None,
        *,
        is_fixed: bool = False,
    ) -> Integers:
        """A policy holds the part of each node's action."""
        size = self.stage.size
        values = np.zeros((len(known), size + known.shape[1] + 2), known.dtype)
        values[:, size:-2] = known
        for part, span, nodes, targets, weights, divisors, is_first in self._steps:
            if len(targets):
                worths = numbers.weighted(values.take(targets, axis=1), weights)
                if (gain := gains[part]) is not None:
                    worths += some(gain, span)
            else:
                worths = np.zeros((len(known), targets.shape[1]), known.dtype)
                if (gain := gains[part]) is not None:
                    worths[:] = some(gain, span)
            worths = numbers.divided(worths, divisors)
            if (routes := self.parts[part].block.routes) is not None:
                routes = routes[:, span]
                worths = np.where(routes < 0, 0, np.take_along_axis(worths, routes, axis=0))
            is_taken = is_first
            if is_fixed and policy is not None:
                is_taken = policy[nodes] == part
            elif is_first is not True:
                is_taken = self._exceeds(numbers, worths, values[:, nodes], nodes)
                is_taken = is_taken if is_first is False else is_taken | is_first
            values[:, nodes] = (
                worths if is_taken is True else np.where(is_taken, worths, values[:, nodes])
            )
            if policy is not None and not is_fixed:
                policy[nodes] = np.where(is_taken, part, policy[nodes])
        return values[:, :size]

    def _exceeds(self, numbers: Whole, worths: Integers, values: Integers, nodes: Any) -> Flags:
        """Each node's player goes by their own column."""
        if self.stage.seats is None:
            return numbers.exceeds(worths, values)
        own = self.stage.seats[nodes], np.arange(worths.shape[1])
        return np.asarray(worths[own] > values[own])

    @cached_property
    def _bounds(self) -> list[Indices]:
        """By part, where each layer starts in it."""
        return [part.block.nodes.searchsorted(self.stage.cuts) for part in self.parts]

    @cached_property
    def _steps(self) -> list[_Step]:
        """The last layer first. A lone player's parts that read no value are taken whole."""
        is_set = np.zeros(self.stage.size, bool)
        by_layer: list[list[_Step]] = [[] for _ in self.stage.cuts]
        is_whole = [not len(part.targets) and self.stage.seats is None for part in self.parts]
        for place in sorted(range(len(self.parts)), key=lambda place: not is_whole[place]):
            nodes = self.parts[place].block.nodes
            bounds = self._bounds[place]
            if is_whole[place]:
                bounds = np.append(np.zeros_like(bounds), len(nodes))
            for layer, step in _steps_of(self.parts[place], place, bounds, ~is_set[nodes]):
                by_layer[layer].append(step)
            is_set[nodes] = True
        return [step for steps in reversed(by_layer) for step in steps]

    def _by_nodes(
        self, known: Integers, gains: Gains, policy: list[int] | None
    ) -> tuple[Integers, list[int]]:
        """A policy lists places among the ``_options``."""
        size = self.stage.size
        options, order = self._options
        paid: list[int] = []
        for part, gain in zip(self.parts, gains, strict=True):
            amounts = [0] if gain is None else gain[0].tolist()
            paid += amounts * (len(part.block.nodes) // len(amounts))
        values = [0] * size + known[0].tolist() + [0, 0]
        read = values.__getitem__
        chosen = {}
        for place in order if policy is None else policy:
            node, targets, weights, divisor = options[place]
            worth = paid[place]
            if weights:
                worth = sum(map(mul, weights, map(read, targets)), worth)
            elif targets:
                worth = sum(map(read, targets), worth)
            if divisor != 1:
                worth //= divisor
            if node not in chosen or worth > values[node]:
                values[node] = worth
                chosen[node] = place
        return np.array([values[:size]], known.dtype), list(chosen.values())

    @cached_property
    def _options(self) -> tuple[list[tuple[int, list[int], list[int] | None, int]], list[int]]:
        """Every action in plain lists, and their places from the last node backwards."""
        options: list[tuple[int, list[int], list[int] | None, int]] = []
        for block, targets, weights, divisors, *_ in self.parts:
            count = len(block.nodes)
            listed = [None] if weights is None else weights.T.tolist()
            options += zip(
                block.nodes.tolist(),
                targets.T.tolist(),
                listed * (count // len(listed)),
                divisors.tolist() * (count // len(divisors)),
                strict=True,
            )
        nodes = np.concatenate([part.block.nodes for part in self.parts])
        return options, np.argsort(-nodes, kind="stable").tolist()


def _part(block: Block) -> Part:
    targets = block.targets
    weights = integers(block.weights) if block.weights.dtype == object else block.weights
    weights = widened(weights, len(weights))
    divisors = np.add.reduce(weights)
    heaviest = largest(divisors)
    repeats = 1
    gains = None
    if block.rewards is not None:
        gains = np.add.reduce(widened(block.rewards, heaviest) * weights, axis=1)
    heads = set()
    if (targets.view(np.uintp) <= block.nodes.view(np.uintp)).any():  # so that an ending is far off
        stays = targets == block.nodes
        goes_back = (targets >= 0) & (targets < block.nodes)
        heads = set(distinct(targets[goes_back]).tolist())
        divisors = divisors - np.add.reduce(weights * stays)
        repeats = -(-heaviest // max(int(divisors.min()), 1))
        targets = np.where(stays, END, np.where(goes_back, RETURN, targets))
    reads = (targets >= 0) | (targets == RETURN) if heads else targets >= 0
    if not (faces := reads.any(axis=1)).all():
        targets = targets[faces]
        weights = weights[faces]
        reads = reads[faces]
    is_weighted = ((weights != 1) & reads).any()
    return Part(
        block, targets, weights if is_weighted else None, divisors, heaviest, repeats, gains, heads
    )


def _steps_of(
    part: Part, place: int, bounds: Indices, is_first: Flags
) -> Iterator[tuple[int, _Step]]:
    """With their layers."""
    (layers,) = np.diff(bounds).nonzero()
    begins = bounds[layers]
    ends = bounds[layers + 1]
    nodes = part.block.nodes
    divisors = np.broadcast_to(part.divisors, len(nodes))
    least = np.minimum.reduceat(divisors, begins)
    columns = (
        layers,
        begins,
        ends,
        nodes[begins],
        nodes[ends - 1] + 1,
        np.where(least == np.maximum.reduceat(divisors, begins), least, 0),
        np.logical_and.reduceat(is_first, begins),
        np.logical_or.reduceat(is_first, begins),
    )
    for layer, begin, end, low, high, divisor, are_first, is_any_first in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        span = slice(begin, end)
        yield (
            layer,
            _Step(
                place,
                span,
                slice(low, high) if high - low == end - begin else nodes[span],
                part.targets[:, span],
                None if part.weights is None else some(part.weights, span),
                None if divisor == 1 else divisor or divisors[span],
                are_first if are_first == is_any_first else is_first[span],
            ),
        )
