"""Confirming that play ends, in a graph or in a stage of one."""

from collections.abc import Iterable, Mapping

import numpy as np

from derive.errors import ProofError
from derive.games.arrays import Flags, Indices, offsets, owners
from derive.games.graph import Graph
from derive.games.stage import Edges


def confirm_ending(graph: Edges, allowed: Flags) -> None:
    """In a finite game, play is sure to end if an ending can be reached from every node."""
    is_usable = np.repeat(allowed, np.diff(graph.first_outcome))
    sources = owners(graph.first_outcome[graph.first_action])[is_usable]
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


def endless_nodes(graph: Edges) -> Indices:
    """The nodes from which some play is sure never to end.

    A node is safe if each of its actions has a chance of an ending, or of a node found safe before.
    """
    targets = np.minimum(graph.targets, graph.size)
    arriving = owners(graph.first_outcome)[np.argsort(targets, kind="stable")].tolist()
    first = offsets(np.bincount(targets, minlength=graph.size + 1)).tolist()
    node_of = owners(graph.first_action).tolist()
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


def leading_to(ends: Iterable[int], sources: Mapping[int, list[int]]) -> set[int]:
    """These nodes, and all from which one can be reached. ``sources`` lead to their key."""
    found = set(ends)
    waiting = list(found)
    while waiting:
        fresh = set(sources.get(waiting.pop(), ())) - found
        found |= fresh
        waiting += fresh
    return found
