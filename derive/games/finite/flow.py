"""Where play under a policy goes: how often it visits each node, and how it ends."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from derive import limits
from derive.games.finite import linear
from derive.games.finite.allowance import Budget
from derive.games.finite.graph import BUST, END, ZERO, Graph, Move, components
from derive.games.rules import Number

# For each node, its chance (or its expected visits) by the total reward collected before it.
Masses = defaultdict[int, dict[Number, fmpq]]


@dataclass(frozen=True)
class Flow:
    draws: fmpq
    bust: fmpq
    results: dict[Number, fmpq]


def follow(graph: Graph, policy: list[int], *, count_rewards: bool) -> Flow | None:
    """Push the chances forward from the start. None if there are infinitely many results."""
    moves = [offered[index] for offered, index in zip(graph.moves, policy, strict=True)]
    if not count_rewards:
        moves = [move._replace(rewards=None) if move.rewards else move for move in moves]
    order = list(components(len(moves), lambda node: list(moves[node].targets)))[::-1]
    offsets = [_offsets(nodes, moves) if cyclic else {} for nodes, cyclic in order]
    if None in offsets:
        return None
    masses: Masses = defaultdict(dict, {0: {0: fmpq(1)}})
    budget, draws = Budget(graph.title), ZERO
    for (nodes, _), cycle in zip(order, offsets, strict=True):
        if cycle:
            _circulate(cycle, moves, masses, budget)
        for node in nodes:
            visits = masses.pop(node)
            if moves[node].is_draw:
                draws += sum(visits.values())
            bits = max(mass.height_bits() for mass in visits.values())
            budget.spend(2 * len(visits) * len(moves[node].targets), bits)
            for target, chance, reward in _branches(moves[node]):
                if not cycle or target not in cycle:
                    arrivals = masses[target]
                    for total, mass in visits.items():
                        arrivals[total + reward] = (
                            arrivals.get(total + reward, ZERO) + chance * mass
                        )
                    limits.check(graph.title, len(arrivals), limits.STATES, "different results")
    results = masses[END]
    for total, mass in masses[BUST].items():
        results[total] = results.get(total, ZERO) + mass
    return Flow(draws, sum(masses[BUST].values(), ZERO), results)


def _branches(move: Move) -> Iterator[tuple[int, fmpq, Number]]:
    rewards = move.rewards or [0] * len(move.targets)
    for (target, chance), reward in zip(move.branches(), rewards, strict=True):
        yield target, chance, reward


def _offsets(nodes: list[int], moves: list[Move]) -> dict[int, Number] | None:
    """The reward collected on the way from the first node to each. None if a cycle changes it."""
    inside, found = set(nodes), [nodes[0]]
    offsets: dict[int, Number] = {nodes[0]: 0}
    for node in found:
        for target, _, reward in _branches(moves[node]):
            if target in inside:
                if target not in offsets:
                    found.append(target)
                if offsets.setdefault(target, offsets[node] + reward) != offsets[node] + reward:
                    return None
    return offsets


def _circulate(
    offsets: dict[int, Number], moves: list[Move], masses: Masses, budget: Budget
) -> None:
    """Turn the chances of entering a component into expected visits."""
    for base in {total - offset for node, offset in offsets.items() for total in masses[node]}:
        rows: linear.Rows = {node: {} for node in offsets}
        for node in offsets:
            for target, chance in moves[node].branches():
                if target in offsets:
                    rows[target][node] = rows[target].get(node, ZERO) + chance
        entering = {node: masses[node].get(base + offset, ZERO) for node, offset in offsets.items()}
        for node, visits in linear.solve(rows, entering, budget).items():
            masses[node][base + offsets[node]] = visits
