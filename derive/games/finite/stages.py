"""Cutting an ordered graph into stages, each of which is solved over one denominator.

A layer is a run of nodes that do not lead to each other. Solving one divides by the total weight of
each action. If the values are first multiplied by all the divisors of a stage's layers, its growth,
then none of those divisions leaves a remainder, and no fraction has to be reduced on the way.
"""

import math
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import pairwise

import numpy as np
from flint import fmpz

from derive.games.arrays import Indices, Integers, Objects, changes, distinct, owners, ranks
from derive.games.graph import UNPAID, Graph, Ratios

_GROWTH_BITS = 256  # of a stage without cycles; more would lengthen its numbers needlessly


class Stage:
    """The nodes from ``low`` up to ``high``, numbered from 0. The ``outside`` targets follow them.

    An action is repeated for as long as it leads back to its own node, so such outcomes have no
    weight here. An action's worth is then its gain, plus its weighted values, over its divisor.
    """

    def __init__(self, graph: Graph, low: int, high: int, cuts: Indices) -> None:
        self.graph = graph
        self.low = low
        self.high = high
        self.size = high - low
        self.cuts = cuts  # where each layer starts, and where the last one ends
        first_action = graph.first_action[low : high + 1]
        first_outcome = graph.first_outcome[first_action[0] : first_action[-1] + 1]
        self.actions = slice(first_action[0], first_action[-1])
        self.first_action = first_action - first_action[0]
        self.first_outcome = first_outcome - first_outcome[0]
        outcomes = slice(first_outcome[0], first_outcome[-1])
        targets = graph.targets[outcomes]
        sources = graph.sources[outcomes]
        self.weights = np.where(targets == sources, 0, graph.weights[outcomes])
        self.divisors = np.add.reduceat(self.weights, self.first_outcome[:-1])
        self.goes_back = targets < sources
        self.targets = targets - low
        leaves = targets >= high
        self.outside, places = ranks(targets[leaves])
        self.targets[leaves] = self.size + places

        # Rewards are short numbers, so each action's are added up before they meet a long scale.
        paid = np.flatnonzero(graph.rewards[outcomes] != UNPAID)
        rows = graph.rewards[outcomes][paid]
        self.gain_bottom = common_denominator(graph.amounts, rows)
        amounts = scaled(graph.amounts, rows, self.gain_bottom)
        payers = np.searchsorted(self.first_outcome, paid, side="right") - 1
        firsts = np.flatnonzero(changes(payers))
        self.paid_actions = payers[firsts]
        self.gains = np.add.reduceat(amounts * graph.weights[outcomes][paid, None], firsts)

    @cached_property
    def heads(self) -> int:
        """How many nodes close a cycle."""
        return len(set(self.targets[self.goes_back].tolist()))

    @cached_property
    def factors(self) -> list[int]:
        """Their product is the growth."""
        layers = owners(self.first_action[self.cuts])
        factors: list[int] = self.divisors[_first_uses(layers, self.divisors)].tolist()
        return factors

    @property
    def growth(self) -> fmpz:
        return fmpz(math.prod(self.factors))


def stages(graph: Graph) -> Iterator[Stage]:
    """The last stage first."""
    cuts = _layer_cuts(graph)
    cycles = _cycle_spans(graph)
    weights = np.where(graph.targets == graph.sources, 0, graph.weights)
    divisors = np.add.reduceat(weights, graph.first_outcome[:-1])
    dividing = _first_uses(owners(graph.first_action[cuts]), divisors)
    bits = np.bincount(graph.action_nodes[dividing], _lengths(divisors[dividing]), graph.size)
    if len(graph.amounts.denominators) > 1:
        paid = np.flatnonzero(graph.rewards != UNPAID)
        used, first = np.unique(graph.amounts.over[graph.rewards[paid]], return_index=True)
        denominators = np.array(graph.amounts.denominators, object)[used]
        bits = bits + np.bincount(graph.sources[paid[first]], _lengths(denominators), graph.size)
    is_edge = np.append(changes(np.cumsum(bits) // _GROWTH_BITS), True)
    for low, high in cycles:
        is_edge[low:high] = False
    is_edge[cycles.ravel()] = True
    for high, low in pairwise(np.flatnonzero(is_edge)[::-1].tolist()):
        inner = cuts[np.searchsorted(cuts, low, side="right") : np.searchsorted(cuts, high)]
        yield Stage(graph, low, high, np.concatenate([[low], inner, [high]]) - low)


def _layer_cuts(graph: Graph) -> Indices:
    """Make each layer as long as it can be, from the last node backwards."""
    forward = np.where(graph.targets > graph.sources, graph.targets, graph.size)
    nearest = np.minimum.reduceat(forward, graph.first_outcome[graph.first_action[:-1]])
    nearest_from_here = np.minimum.accumulate(nearest[::-1])[::-1]
    starts = np.searchsorted(nearest_from_here, np.arange(graph.size + 1))
    cuts = [graph.size]
    while cuts[-1]:
        cuts.append(starts.item(cuts[-1]))
    return np.array(cuts[::-1])


def _cycle_spans(graph: Graph) -> Indices:
    """The first node of each stretch that holds cycles, and the first node after it."""
    back = np.flatnonzero(graph.targets < graph.sources)
    opened = np.bincount(graph.targets[back], minlength=graph.size)
    is_open = np.cumsum(opened - np.bincount(graph.sources[back], minlength=graph.size)) > 0
    turns = np.flatnonzero(np.diff(is_open, prepend=False))
    turns[1::2] += 1
    return turns.reshape(-1, 2)


def _first_uses(layers: Indices, divisors: Integers) -> Indices:
    """For each layer and each divisor above 1 in it, the first action that has that divisor."""
    actions = np.flatnonzero(divisors > 1)
    actions = actions[changes(layers[actions]) | changes(divisors[actions])]
    kinds, places = ranks(divisors[actions])
    return actions[np.unique(layers[actions] * len(kinds) + places, return_index=True)[1]]


def _lengths(numbers: Integers) -> list[int]:
    return [(number - 1).bit_length() for number in numbers.tolist()]


def common_denominator(ratios: Ratios, rows: Indices) -> fmpz:
    places = distinct(ratios.over[rows]).tolist()
    return reduce(fmpz.lcm, map(ratios.denominators.__getitem__, places), fmpz(1))


def scaled(ratios: Ratios, rows: Indices, scale: fmpz, *, up: bool = False) -> Objects:
    """The rows times ``scale``, rounded down or up."""
    numerators = ratios.numerators[rows]
    places, kinds = ranks(ratios.over[rows])
    denominators = [ratios.denominators[place] for place in places.tolist()]
    if all(denominator == scale for denominator in denominators):
        return numerators
    factors = [divmod(scale, denominator) for denominator in denominators]
    if not any(rest for _, rest in factors):
        multipliers = np.array([int(factor) for factor, _ in factors], object)
        return np.asarray(numerators * multipliers[kinds, None])
    divisors = np.array([int(denominator) for denominator in denominators], object)
    return divided(numerators * int(scale), divisors[kinds, None], up=up)


def divided(numerators: Objects, divisors: Objects | int | fmpz, *, up: bool) -> Objects:
    return -(-numerators // divisors) if up else numerators // divisors


def reduced(numerators: Objects, denominator: fmpz) -> tuple[Objects, fmpz]:
    """The same numbers over the lowest denominator that they can share."""
    common = math.gcd(int(denominator), *numerators.flat)
    return (
        (numerators // common, denominator // common) if common > 1 else (numerators, denominator)
    )
