"""The structure of a graph: the order in which to solve it, and whether play ends.

Nodes are numbered so that every outcome leads forward, except where it closes a cycle. A game can
then be solved from its last node to its first. Each cycle lies in one stretch of nodes, and nodes
that do not depend on each other stand together, so that they can be solved as an array.

A policy is proper if play under it is sure to end. A node that has none is a dead end, and every
action that risks one is dropped.

Several players may have cycles only in a constant-sum game for two, where play ends whatever they
do. That has one value, and strategy iteration finds it. Otherwise there may be several ways to play
that no player can improve on alone, or none without chance.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from flint import fmpq

from derive.errors import InputError
from derive.games import check
from derive.games.arrays import Flags, Indices, changes, offsets, owners
from derive.games.graph import Graph
from derive.games.stage import Edges

STUCK = -1  # in place of an action


def arranged(graph: Graph) -> Graph:
    """The graph in order, without any search if it already is."""
    is_back = graph.targets < graph.sources
    if graph.start == 0 and not graph.targets[is_back].any():  # all cycles pass through the start
        return graph
    return searched(graph)


def searched(graph: Graph) -> Graph:
    """The nodes that the start can reach, the furthest from the end first."""
    successors = Successors(graph)
    heights = [0] * (graph.size + 2)
    inner = [0] * graph.size
    height_of = heights.__getitem__
    found = []
    for nodes in components(successors, graph.start):
        if len(nodes) == 1:
            heights[nodes[0]] = 1 + max(map(height_of, successors(nodes[0])))
            found.append(nodes[0])
            continue
        height = 1 + max(max(map(height_of, successors(node))) for node in nodes)
        _set_inner_heights(nodes, successors, inner)
        for node in nodes:
            heights[node] = height
        found += sorted(nodes, key=inner.__getitem__)
    order = np.array(found[::-1])
    return graph.reordered(order[np.argsort(-np.array(heights)[order], kind="stable")])


class Successors:
    """The targets of a node, as a list."""

    def __init__(self, graph: Graph) -> None:
        self.size = graph.size
        self.targets = graph.targets.tolist()
        self.first = graph.first_outcome[graph.first_action].tolist()

    def __call__(self, node: int) -> list[int]:
        targets: list[int] = self.targets[self.first[node] : self.first[node + 1]]
        return targets


def components(successors: Successors, start: int) -> Iterator[list[int]]:
    """The strongly connected components that ``start`` reaches, each after all that it leads to.

    This is Tarjan's algorithm without recursion.
    """
    done = successors.size + 1
    low = [0] * successors.size + [done, done]
    clock = count(1)
    waiting = []

    def enter(node: int) -> tuple[int, int, int, list[int], Iterator[int]]:
        low[node] = next(clock)
        waiting.append(node)
        targets = successors(node)
        return node, low[node], len(waiting) - 1, targets, iter(targets)

    path = [enter(start)]
    while path:
        node, entered, position, targets, unseen = path[-1]
        for target in unseen:
            if not low[target]:
                path.append(enter(target))
                break
        else:
            path.pop()
            earliest = min(map(low.__getitem__, targets))
            if earliest < entered:
                low[node] = earliest
                continue
            component = waiting[position:]
            del waiting[position:]
            for member in component:
                low[member] = done
            yield component


def _set_inner_heights(nodes: list[int], successors: Successors, heights: list[int]) -> None:
    """Search a component from its most entered node, which then often closes all of its cycles."""
    unseen = set(nodes)
    within = {node: [t for t in successors(node) if t in unseen] for node in nodes}
    ((head, _),) = Counter([t for targets in within.values() for t in targets]).most_common(1)
    unseen.remove(head)
    path = [(head, iter(within[head]))]
    while path:
        for target in path[-1][1]:
            if target in unseen:
                unseen.remove(target)
                path.append((target, iter(within[target])))
                break
        else:
            node, _ = path.pop()
            heights[node] = 1 + max(map(heights.__getitem__, within[node]))


class DeadEnds(NamedTuple):
    """The proof that some nodes can be dropped.

    A node of round r > 0 is dead: each of its actions stays among the nodes of that round, or risks
    a node of an earlier round. The live nodes have round 0.
    """

    rounds: Indices
    safe_actions: Flags  # those of live nodes that risk no dead one


def proper_policy(
    graph: Edges,
    allowed: Flags,
    preferred: Indices | None = None,
    places: Indices | None = None,
) -> Indices:
    """An ``allowed`` action for each node under which play can get out, or else ``STUCK``.

    A node keeps its ``preferred`` action, by default the first allowed, if those get it out. The
    others take the shortest way to such a node, and are served in the order of their ``places``.
    """
    nodes = owners(graph.first_action)
    actions = owners(graph.first_outcome)
    is_preferred = np.zeros(len(allowed), bool)
    is_preferred[_first_of_each(allowed, nodes) if preferred is None else preferred] = True
    is_forward = graph.targets > nodes[actions]
    goes_forward = np.logical_or.reduceat(is_forward, graph.first_outcome[:-1])
    if np.count_nonzero(goes_forward & is_preferred) == graph.size:
        return np.flatnonzero(is_preferred)
    chosen = np.full(graph.size, STUCK)
    turns = nodes if places is None else places[nodes]
    for usable in is_preferred, allowed:
        outcomes = np.flatnonzero((usable & (chosen[nodes] == STUCK))[actions])
        into = np.minimum(graph.targets[outcomes], graph.size)
        into[np.append(chosen != STUCK, True)[into]] = graph.size
        arriving = actions[outcomes[np.lexsort((turns[actions[outcomes]], into))]].tolist()
        first = offsets(np.bincount(into, minlength=graph.size + 1)).tolist()
        node_of = nodes.tolist()
        taken = chosen.tolist()
        ready = arriving[first[-2] :]
        for action in ready:
            if taken[node := node_of[action]] == STUCK:
                taken[node] = action
                ready += arriving[first[node] : first[node + 1]]
        chosen = np.array(taken)
    return chosen


def first_that_ends(graph: Graph, allowed: Flags) -> Indices:
    """Each node's first ``allowed`` action, except where that would keep play in its component."""
    first = _first_of_each(allowed, graph.action_nodes)
    if np.array_equal(proper_policy(graph, allowed), first):
        return first
    labels = np.full(graph.size + 2, -1)
    for label, nodes in enumerate(components(Successors(graph), graph.start)):
        labels[nodes] = label
    within = np.where(labels[graph.targets] == labels[graph.sources], graph.targets, graph.size)
    return proper_policy(replace(graph, targets=within), allowed, places=graph.origins)


def dead_ends(graph: Graph) -> DeadEnds | None:
    """The nodes from which no play is sure to end, if there are any. The start must not be one."""
    furthest = np.maximum.reduceat(graph.targets, graph.first_outcome[graph.first_action[:-1]])
    if (furthest > np.arange(graph.size)).all():
        return None
    rounds = np.zeros(graph.size + 2, np.intp)
    safe = np.ones(len(graph.kinds), bool)
    while (dead := np.flatnonzero((proper_policy(graph, safe) == STUCK) & (rounds[:-2] == 0))).size:
        rounds[dead] = rounds.max() + 1
        safe = ~np.logical_or.reduceat(rounds[graph.targets] > 0, graph.first_outcome[:-1])
        safe &= rounds[graph.action_nodes] == 0
    if rounds[graph.start]:
        # The first component that a search from a hopeless node completes has no way out at all.
        trap = next(components(Successors(graph), int(np.argmax(rounds == 1))))
        problem = f"play cannot end once it reaches {graph.name_one_of(trap)}. Add a way to stop."
        raise InputError(graph.title, problem)
    return DeadEnds(rounds[:-2], safe) if rounds.any() else None


def avoiding(graph: Graph, dead: DeadEnds) -> Graph:
    return searched(graph.keeping(dead.safe_actions))


def _first_of_each(allowed: Flags, nodes: Indices) -> Indices:
    actions = np.flatnonzero(allowed)
    return actions[changes(nodes[actions])]


def check_cycles(graph: Graph, players: int) -> None:
    """Refuse cycles that have no one answer. For a file, ``graph`` is one turn."""
    returns = graph.targets <= graph.sources
    if not returns.any():
        return
    nodes = np.union1d(graph.sources[returns], graph.targets[returns])
    if players > 2:
        reason = "with three or more players there may then be no one best play"
    elif graph.discount == 1 and (endless := check.endless_nodes(graph)).size:
        nodes = np.intersect1d(nodes, endless)
        reason = "the players can keep it going for ever, so the game may have no result"
    elif not _adds_up(graph):
        reason = "the two results do not always add up to the same amount, as when both go bust"
        reason += ", so there may be no one best play"
    else:
        return
    problem = f"play can return to {graph.name_one_of(nodes)}, and {reason}."
    raise InputError(graph.title, f"{problem} Limit the number of draws.")


def _adds_up(graph: Graph) -> bool:
    """Whether every way from a node to the end pays the two players the same in all."""
    if graph.players == 1:  # a file's turn: somebody wins unless both go bust
        return not graph.can_bust
    arriving: dict[int, list[tuple[int, fmpq]]] = {}
    for action, source in enumerate(graph.action_nodes.tolist()):
        for first, second in zip(graph.outcomes(action, 0), graph.outcomes(action, 1), strict=True):
            step = source, first.reward + second.reward
            arriving.setdefault(min(first.target, graph.size), []).append(step)
    # With a discount, play may also just fade away, so nothing more can be owed anywhere.
    if graph.discount < 1:
        return not any(paid for steps in arriving.values() for _, paid in steps)
    still_to_pay = {graph.size: fmpq(0)}
    found = [graph.size]
    for node in found:
        for source, paid in arriving.get(node, ()):
            if source not in still_to_pay:
                found.append(source)
            owed = paid + still_to_pay[node]
            if still_to_pay.setdefault(source, owed) != owed:
                return False
    return True
