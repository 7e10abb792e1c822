"""Numbering the nodes so that every outcome leads forward, except where it closes a cycle.

A game can then be solved from its last node to its first. Each cycle lies in one stretch of nodes,
and nodes that do not depend on each other stand together, so that they can be solved as an array.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import count

import numpy as np

from derive.games.arrays import Indices
from derive.games.graph import Graph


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


def reached(graph: Graph) -> Indices:
    """The nodes that the start can reach."""
    from scipy import sparse  # which takes longer to import than most games take to solve

    first = np.append(graph.first_outcome[graph.first_action], [len(graph.targets)] * 2)
    edges = sparse.csr_array(
        (np.ones(len(graph.targets), bool), graph.targets, first), shape=(graph.size + 2,) * 2
    )
    nodes = sparse.csgraph.breadth_first_order(edges, graph.start, return_predecessors=False)
    return np.asarray(nodes[nodes < graph.size], np.intp)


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
