"""The best moves of one node, and policy iteration where nodes can repeat."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from operator import mul

from flint import fmpq

from derive.errors import InputError
from derive.games.finite import linear
from derive.games.finite.allowance import Budget
from derive.games.finite.graph import ZERO, Graph, Move, Value


def worth(move: Move, values: list[Value]) -> Value:
    """The expected result of making ``move`` and playing on with ``values``."""
    _, reward, targets, chances, rewards, _ = move
    if len(targets) == 1:
        if targets[0] < 0:
            return reward
        later = values[targets[0]]
    elif chances:
        later = sum(map(mul, chances, map(values.__getitem__, targets)))
    else:
        later = sum(map(values.__getitem__, targets)) / len(targets)
    return later + reward if rewards else later


def best_of(graph: Graph, node: int, worths: list[Value]) -> list[int]:
    """Which of a node's moves are best for the player who chooses there."""
    if graph.players > 1:
        worths = [value[graph.seats[node]] for value in worths]
    best = min(worths) if graph.minimize else max(worths)
    return [index for index, value in enumerate(worths) if value == best]


def stuck(graph: Graph, policy: dict[int, int]) -> list[int]:
    """The nodes from which ``policy`` never leaves the nodes that it covers."""
    sources: defaultdict[int, list[int]] = defaultdict(list)
    leaving = []
    for node, index in policy.items():
        for target in graph.moves[node][index].targets:
            if target not in policy:
                leaving.append(node)
                break
            sources[target].append(node)
    for node in leaving:
        if node in sources:
            leaving += sources.pop(node)
    return sorted(policy.keys() - leaving)


def unstick(
    graph: Graph, policy: dict[int, int], options: Mapping[int, Sequence[int]] | None = None
) -> list[int]:
    """Give each stuck node a move that gets out, from its ``options`` or from all its moves.

    The result lists the nodes that have no such move.
    """
    remaining = set(stuck(graph, policy))
    sources: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    ready: list[tuple[int, int]] = []
    for node in sorted(remaining):
        moves = graph.moves[node]
        for index in options[node] if options else range(len(moves)):
            for target in moves[index].targets:
                (sources[target] if target in remaining else ready).append((node, index))
    for node, index in ready:
        if node in remaining:
            remaining.remove(node)
            policy[node] = index
            ready += sources[node]
    return sorted(remaining)


def iterate(graph: Graph, policy: dict[int, int], values: list[Value], budget: Budget) -> None:
    """Improve a ``policy`` that ends until it is best, and fill in its nodes' ``values``.

    Moves change only for a strict gain. So a policy that no longer ends has found a cycle that
    gains on average, and the value has no bound.
    """
    while True:
        _evaluate(graph, policy, values, budget)
        best = {
            node: _best_moves(graph, node, index, values, budget) for node, index in policy.items()
        }
        changes = {node: ties[0] for node, ties in best.items() if policy[node] not in ties}
        if not changes:
            break
        policy |= changes
        if endless := stuck(graph, policy):
            state = graph.name_one_of(endless)
            raise InputError(
                graph.title,
                f"the value has no bound: from {state}, playing on for ever keeps gaining, as "
                "with a negative cost. Charge for playing on, or limit the draws.",
            )
    if first_listed := {node: ties[0] for node, ties in best.items() if policy[node] != ties[0]}:
        policy |= first_listed
        unstick(graph, policy, best)


def _best_moves(
    graph: Graph, node: int, current: int, values: list[Value], budget: Budget
) -> list[int]:
    moves = graph.moves[node]
    if len(moves) == 1:
        return [0]
    worths, operations = [], 0
    for index, move in enumerate(moves):
        worths.append(values[node] if index == current else worth(move, values))
        operations += len(move.targets)
    budget.spend(operations, values[node].height_bits())
    return best_of(graph, node, worths)


def _evaluate(graph: Graph, policy: dict[int, int], values: list[Value], budget: Budget) -> None:
    """Solve for the values under ``policy``. Only the moves that branch need an unknown."""
    moves = {node: graph.moves[node][index] for node, index in policy.items()}
    shortcuts = _shortcuts(moves)
    rows: linear.Rows = {}
    constants: dict[int, fmpq] = {}
    for node, move in moves.items():
        if node in shortcuts:
            continue
        row: dict[int, Value] = {}
        known: Value = 0
        weights: Iterable[Value] = move.chances or repeat(1)
        for target, weight in zip(move.targets, weights, strict=False):
            if target in shortcuts:
                reward, target = shortcuts[target]
                known += weight * reward
            if target in moves:
                row[target] = row.get(target, 0) + weight
            elif target >= 0:
                known += weight * values[target]
        scale = fmpq(1, 1 if move.chances else len(move.targets))
        rows[node] = {target: scale * weight for target, weight in row.items()}
        constants[node] = move.mean_reward + scale * known
        budget.spend(2 * len(move.targets), constants[node].height_bits())
    for node, value in linear.solve(rows, constants, budget).items():
        values[node] = value
    for node, (reward, target) in shortcuts.items():
        values[node] = reward + values[target]


def _shortcuts(moves: dict[int, Move]) -> dict[int, tuple[fmpq, int]]:
    """Where each run of moves that do not branch leads, and what it collects on the way."""
    found: dict[int, tuple[fmpq, int]] = {}
    for node in moves:
        run = []
        while node in moves and node not in found and len(moves[node].targets) == 1:
            run.append(node)
            node = moves[node].targets[0]
        reward, target = found.get(node, (ZERO, node))
        for step in reversed(run):
            reward += moves[step].mean_reward
            found[step] = reward, target
    return found
