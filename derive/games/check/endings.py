"""The proof of a finite game's values, which shares no code with the solver.

It takes a lower and an upper value for each node. For an exact solution they are the same.

- No action is worth more than its node's upper value. So no strategy whose expected number of moves
  is finite does better than that.
- From every node an ending can be reached by actions that are worth at least their node's lower
  value. So some strategy ends, and gets that much.

The equations alone are too weak: with free re-rolls of a d20, every constant from 20 up satisfies
them. With several players, each takes the first action that is best in their own column, and play
has to end whatever they do.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

import numpy as np
from flint import fmpz

from derive.errors import ProofError
from derive.games.arrays import Flags, Indices, Objects, changes, first_true, offsets, owners, ranks
from derive.games.graph import UNPAID, Graph, Ratios

_SHORT_RUN = 64  # nodes over one denominator; shorter runs are checked together
_MOST_OUTCOMES = 8_000  # checked at a time, so that long numbers stay in the processor's cache


def confirm(graph: Graph, lower: Ratios, upper: Ratios) -> Flags:
    """Raise ``ProofError`` unless the values are proved. Flag the actions that may be best."""
    if any(
        values.numerators[graph.size :].any() or min(values.denominators) < 1
        for values in (lower, upper)
    ):
        raise ProofError("the endings are given a value, or a denominator is not positive")
    if graph.weights.min() < 1:
        raise ProofError("an outcome has no chance")
    attains = np.empty(len(graph.names), bool)
    may_be_best = np.empty(len(graph.names), bool)
    for low, high in _batches(graph, lower):
        batch = _Batch(graph, low, high)
        if lower is upper:
            found = batch.compare_exactly(lower)
        else:
            found = batch.compare_bounds(lower, upper)
        attains[batch.actions], may_be_best[batch.actions] = found
    if graph.seats is not None:
        if not np.logical_or.reduceat(may_be_best, graph.first_action[:-1]).all():
            raise ProofError("no action attains the value of a node")
        is_first = np.zeros_like(attains)
        is_first[first_true(may_be_best, graph.first_action)] = True
        attains &= is_first
        if (graph.targets <= graph.sources).any() and endless_nodes(graph).size:
            raise ProofError("a player could keep play going for ever")
    confirm_ending(graph, attains)
    return may_be_best


def _batches(graph: Graph, values: Ratios) -> Iterator[tuple[int, int]]:
    """Runs of nodes that mostly share a denominator."""
    outcomes = graph.first_outcome[graph.first_action]
    is_edge = changes(values.over[: graph.size]) | changes(outcomes[:-1] // _MOST_OUTCOMES)
    low = 0
    edges = [*np.flatnonzero(is_edge)[1:].tolist(), graph.size]
    for high, following in zip(edges, [*edges[1:], None], strict=True):
        if following is None or following - low > _SHORT_RUN:
            yield low, high
            low = high


class _Batch:
    """Some nodes. Their worths and values are compared times each action's total weight."""

    def __init__(self, graph: Graph, low: int, high: int) -> None:
        self.graph = graph
        self.nodes = np.arange(low, high)
        self.actions = slice(graph.first_action[low], graph.first_action[high])
        first = graph.first_outcome[self.actions.start : self.actions.stop + 1]
        outcomes = slice(first[0], first[-1])
        self.first = first[:-1] - first[0]
        self.weights = graph.weights[outcomes, None]
        self.totals = np.add.reduceat(self.weights, self.first)
        self.choosers = graph.action_nodes[self.actions] - low
        self.targets, self.places = ranks(graph.targets[outcomes])

        paid = np.flatnonzero(graph.rewards[outcomes] != UNPAID)
        rows = graph.rewards[outcomes][paid]
        self.reward_unit = _unit(graph.amounts, rows)
        rewards = _times(graph.amounts, rows, self.reward_unit, None) * self.weights[paid]
        payers = np.searchsorted(self.first, paid, side="right") - 1
        starts = np.flatnonzero(changes(payers))
        self.payers = payers[starts]
        self.rewards = np.add.reduceat(rewards, starts)

    def compare_exactly(self, values: Ratios) -> tuple[Flags, Flags]:
        """The actions that attain their node's values, and those that are best for its player."""
        unit = _unit(values, self.nodes).lcm(self.reward_unit)
        worths = self.worths(values, unit, None)
        own = self.own(values, unit, None)
        is_equal = worths == own
        seats = self.graph.seats
        actions = np.arange(len(own))
        columns = np.zeros_like(actions) if seats is None else seats[self.nodes][self.choosers]
        is_best = is_equal[actions, columns]
        others = actions[~is_best], columns[~is_best]
        if (worths[others] > own[others]).any():
            raise ProofError("an action beats the value of its node")
        return is_equal.all(axis=1), is_best

    def compare_bounds(self, lower: Ratios, upper: Ratios) -> tuple[Flags, Flags]:
        """The actions that surely attain the lower value, and those that may."""
        unit = _unit(upper, self.nodes)
        at_most = self.worths(upper, unit, True)
        if (at_most > self.own(upper, unit, None)).any():
            raise ProofError("an action may beat the upper bound of its node")
        may_attain = at_most >= self.own(lower, unit, False)
        unit = _unit(lower, self.nodes)
        attains = self.worths(lower, unit, False) >= self.own(lower, unit, None)
        return attains[:, 0], may_attain[:, 0]

    def own(self, values: Ratios, unit: fmpz, up: bool | None) -> Objects:
        own = _times(values, self.nodes, unit, up)[self.choosers]
        return np.multiply(own, self.totals, out=own, where=self.totals != 1)

    def worths(self, values: Ratios, unit: fmpz, up: bool | None) -> Objects:
        terms = _times(values, self.targets, unit, up)[self.places]
        np.multiply(terms, self.weights, out=terms, where=self.weights != 1)
        worths = np.add.reduceat(terms, self.first)
        worths[self.payers] += _rescaled(self.rewards, self.reward_unit, unit, up)
        if self.graph.routes is None:
            return worths
        routes = self.graph.routes[self.actions]
        return np.where(routes < 0, 0, worths[np.arange(len(worths))[:, None], routes])


def _unit(ratios: Ratios, rows: Indices) -> fmpz:
    """A denominator that serves all these rows."""
    places, _ = ranks(ratios.over[rows])
    return reduce(fmpz.lcm, [ratios.denominators[place] for place in places], fmpz(1))


def _times(ratios: Ratios, rows: Indices, unit: fmpz, up: bool | None) -> Objects:
    """The rows times ``unit``: rounded up, rounded down, or for None not rounded at all."""
    order = np.argsort(ratios.over[rows], kind="stable")
    places = ratios.over[rows][order]
    numerators = ratios.numerators[rows]
    edges = [*np.flatnonzero(changes(places)).tolist(), len(rows)]
    for start, stop in pairwise(edges):
        if (denominator := ratios.denominators[places[start]]) != unit:
            numerators[order[start:stop]] = _rescaled(
                numerators[order[start:stop]], denominator, unit, up
            )
    return numerators


def _rescaled(numerators: Objects, denominator: fmpz, unit: fmpz, up: bool | None) -> Objects:
    common = denominator.gcd(unit)
    products = numerators * int(unit // common)
    divisor = int(denominator // common)
    if divisor == 1:
        return np.asarray(products)
    if up is None and (products % divisor).any():
        raise ProofError("the denominator of a value does not hold what the value is made from")
    return np.asarray(-(-products // divisor) if up else products // divisor)


def confirm_ending(graph: Graph, allowed: Flags) -> None:
    """In a finite game, play is sure to end if an ending can be reached from every node."""
    is_usable = np.repeat(allowed, np.diff(graph.first_outcome))
    sources = graph.sources[is_usable]
    targets = np.minimum(graph.targets[is_usable], graph.size)
    # Mostly it is enough to follow each node's furthest target, in jumps that double.
    ahead = np.arange(graph.size + 1)
    ahead[sources] = 0
    np.maximum.at(ahead, sources, targets)
    for _ in range(graph.size.bit_length()):
        ahead = ahead[ahead]
    if (ahead == graph.size).all():
        return
    arriving = sources[np.argsort(targets, kind="stable")].tolist()
    first = offsets(np.bincount(targets, minlength=graph.size + 1)).tolist()
    reached = [graph.size]
    is_reached = [False] * graph.size
    for node in reached:
        for source in arriving[first[node] : first[node + 1]]:
            if not is_reached[source]:
                is_reached[source] = True
                reached.append(source)
    if not all(is_reached):
        raise ProofError("play that attains the values may never end")


def confirm_dead_ends(graph: Graph, rounds: Indices, safe_actions: Flags) -> None:
    """Confirm that only actions under which play may never end are dropped.

    Each action of a dead node stays within that node's round, or risks an earlier round.
    """
    never = rounds.max() + 1
    after = np.append(np.where(rounds > 0, rounds, never), [never, never])[graph.targets]
    earliest = np.minimum.reduceat(after, graph.first_outcome[:-1])
    latest = np.maximum.reduceat(after, graph.first_outcome[:-1])
    own = rounds[graph.action_nodes]
    is_justified = np.where(own > 0, (earliest < own) | (latest == own), earliest < never)
    if not (is_justified | (safe_actions & (own == 0))).all():
        raise ProofError("an action is dropped although play could end after it")


def endless_nodes(graph: Graph) -> Indices:
    """The nodes from which some play is sure never to end.

    A node is safe if each of its actions has a chance of an ending, or of a node found safe before.
    """
    targets = np.minimum(graph.targets, graph.size)
    arriving = owners(graph.first_outcome)[np.argsort(targets, kind="stable")].tolist()
    first = offsets(np.bincount(targets, minlength=graph.size + 1)).tolist()
    node_of = graph.action_nodes.tolist()
    open_actions = np.diff(graph.first_action).tolist()
    safe = [graph.size]
    settled: set[int] = set()
    for node in safe:
        for action in set(arriving[first[node] : first[node + 1]]) - settled:
            settled.add(action)
            open_actions[node_of[action]] -= 1
            if not open_actions[node_of[action]]:
                safe.append(node_of[action])
    return np.flatnonzero(open_actions)
