"""Making sure that play ends: the actions that lead out, and the dead ends to keep away from."""

from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from derive.errors import InputError
from derive.games.arrays import Flags, Indices, changes, offsets, owners
from derive.games.finite.structure import Successors, components, searched
from derive.games.graph import Graph

STUCK = -1  # in place of an action


class Network(Protocol):
    """A graph, or a stage of one. Any target from ``size`` up is a way out."""

    @property
    def size(self) -> int: ...
    @property
    def first_action(self) -> Indices: ...
    @property
    def first_outcome(self) -> Indices: ...
    @property
    def targets(self) -> Indices: ...


class DeadEnds(NamedTuple):
    """The proof that some nodes can be dropped.

    A node of round r > 0 is dead: each of its actions stays among the nodes of that round, or risks
    a node of an earlier round. The live nodes have round 0.
    """

    rounds: Indices
    safe_actions: Flags  # those of live nodes that risk no dead one


def ways_out(
    network: Network,
    allowed: Flags,
    preferred: Indices | None = None,
    places: Indices | None = None,
) -> Indices:
    """An ``allowed`` action for each node under which play can get out, or else ``STUCK``.

    A node keeps its ``preferred`` action, by default the first allowed, if those get it out. The
    others take the shortest way to such a node, and are served in the order of their ``places``.
    """
    nodes = owners(network.first_action)
    actions = owners(network.first_outcome)
    is_preferred = np.zeros(len(allowed), bool)
    is_preferred[_first_of_each(allowed, nodes) if preferred is None else preferred] = True
    is_forward = network.targets > nodes[actions]
    goes_forward = np.logical_or.reduceat(is_forward, network.first_outcome[:-1])
    if np.count_nonzero(goes_forward & is_preferred) == network.size:
        return np.flatnonzero(is_preferred)
    chosen = np.full(network.size, STUCK)
    turns = nodes if places is None else places[nodes]
    for usable in is_preferred, allowed:
        outcomes = np.flatnonzero((usable & (chosen[nodes] == STUCK))[actions])
        into = np.minimum(network.targets[outcomes], network.size)
        into[np.append(chosen != STUCK, True)[into]] = network.size
        arriving = actions[outcomes[np.lexsort((turns[actions[outcomes]], into))]].tolist()
        first = offsets(np.bincount(into, minlength=network.size + 1)).tolist()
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
    if np.array_equal(ways_out(graph, allowed), first):
        return first
    labels = np.full(graph.size + 2, -1)
    for label, nodes in enumerate(components(Successors(graph), graph.start)):
        labels[nodes] = label
    within = np.where(labels[graph.targets] == labels[graph.sources], graph.targets, graph.size)
    return ways_out(replace(graph, targets=within), allowed, places=graph.origins)


def dead_ends(graph: Graph) -> DeadEnds | None:
    """The nodes from which no play is sure to end, if there are any. The start must not be one."""
    furthest = np.maximum.reduceat(graph.targets, graph.first_outcome[graph.first_action[:-1]])
    if (furthest > np.arange(graph.size)).all():
        return None
    rounds = np.zeros(graph.size + 2, np.intp)
    safe = np.ones(len(graph.names), bool)
    while (dead := np.flatnonzero((ways_out(graph, safe) == STUCK) & (rounds[:-2] == 0))).size:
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
