"""A proof of each solution, which shares no code with the solver.

If no move beats a node's value, no policy that ends can beat the values. If the policy's own moves
attain them and its play ends, the values are attained. The equations alone are too weak: with free
re-rolls of a d20, every constant from 20 up satisfies them.
"""

from derive.games.finite.graph import Graph, Move, Value


def confirm(graph: Graph, values: list[Value], policy: list[int]) -> None:
    """Raise ``ArithmeticError`` unless ``policy`` is best and ``values`` are its values."""
    for node, moves in enumerate(graph.moves):
        value = values[node]
        if _expected(moves[policy[node]], values) != value:
            raise ArithmeticError(f"the policy does not attain the value of node {node}")
        for index, move in enumerate(moves):
            if index != policy[node]:
                other, own = _expected(move, values), value
                if graph.players > 1:
                    other, own = other[graph.seats[node]], own[graph.seats[node]]
                if other < own if graph.minimize else other > own:
                    raise ArithmeticError(f"a move beats the value of node {node}")
    if not _always_ends(graph, policy):
        raise ArithmeticError("play under the policy may never end")


def _expected(move: Move, values: list[Value]) -> Value:
    if move.chances:
        later = [p * values[t] for p, t in zip(move.chances, move.targets, strict=True) if t >= 0]
    else:
        later = [values[target] for target in move.targets if target >= 0]
    if not later:
        return move.mean_reward
    total = sum(later[1:], later[0])
    return move.mean_reward + (total if move.chances else total / len(move.targets))


def _always_ends(graph: Graph, policy: list[int]) -> bool:
    """In a finite game, play ends for certain if an ending can be reached from every node."""
    sources: list[list[int]] = [[] for _ in policy]
    ending: list[int] = []
    for node, index in enumerate(policy):
        for target in graph.moves[node][index].targets:
            (sources[target] if target >= 0 else ending).append(node)
    reached = set(ending)
    while ending:
        for node in sources[ending.pop()]:
            if node not in reached:
                reached.add(node)
                ending.append(node)
    return len(reached) == len(policy)
