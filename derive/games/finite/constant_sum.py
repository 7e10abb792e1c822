"""Which games of several players may have cycles.

With two players whose results always add up to the same amount, one's gain is the other's loss. If
play also ends whatever they do, the game has one value, and strategy iteration finds it. Otherwise
there may be several ways to play that no player can improve on alone, or none without chance.
"""

import numpy as np
from flint import fmpq

from derive.errors import InputError
from derive.games import check
from derive.games.finite.discount import as_ending
from derive.games.graph import UNPAID, Graph


def check_cycles(graph: Graph, players: int) -> None:
    """Refuse cycles that have no one answer. For a file, ``graph`` is one turn."""
    returns = graph.targets <= graph.sources
    if not returns.any():
        return
    nodes = np.union1d(graph.sources[returns], graph.targets[returns])
    graph = as_ending(graph)
    if players > 2:
        reason = "with three or more players there may then be no one best play"
    elif (endless := check.endless_nodes(graph)).size:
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
        return not (graph.targets == graph.size + 1).any()
    arriving: dict[int, list[tuple[int, fmpq]]] = {}
    for source, target, row in np.column_stack(
        [graph.sources, graph.targets, graph.rewards]
    ).tolist():
        paid = fmpq(0) if row == UNPAID else graph.amounts.at(row, 0) + graph.amounts.at(row, 1)
        arriving.setdefault(min(target, graph.size), []).append((source, paid))
    still_to_pay = {graph.size: fmpq(0)}
    found = [graph.size]
    for node in found:
        for source, paid in arriving.get(node, ()):
            if source not in still_to_pay:
                found.append(source)
            if (
                still_to_pay.setdefault(source, paid + still_to_pay[node])
                != paid + still_to_pay[node]
            ):
                return False
    return True
