"""What a policy loses against the best play, found by the engine and confirmed by its checker."""

import numpy as np

from derive.errors import ProofError
from derive.exact import to_fraction
from derive.games.arrays import Flags, Indices
from derive.games.finite import order, solving
from derive.games.finite.endings import STUCK, ways_out
from derive.games.finite.results import Answer
from derive.games.solution import Value


def endless_nodes(best: Answer, policy: Indices) -> Flags:
    """Where play under ``policy`` can never end."""
    return np.asarray(ways_out(best.finest.graph, best.graph.flags(policy)) == STUCK)


def losses(best: Answer, policy: Indices) -> tuple[Value, ...]:
    """Each seat's, if it alone follows ``policy`` and the others keep to the best play."""
    graph = best.graph
    if graph.seats is None:
        return (solving.compare(_following(best, policy), best).loss,)
    found = []
    for seat in range(graph.players):
        ruled = _following(best, np.where(graph.seats == seat, policy, best.policy))
        most, got = (each.finest.lower.at(each.graph.start, seat) for each in (best, ruled))
        loss = most - got  # these are signed so that every player wants more
        if loss < 0:
            raise ProofError("a seat gains by leaving what was found as the best play")
        found.append(to_fraction(loss))
    return tuple(found)


def _following(best: Answer, policy: Indices) -> Answer:
    """The game with no other actions, and only the nodes that those lead to."""
    graph = best.graph.keeping(best.graph.flags(policy))
    targets, first = graph.targets.data, graph.first_outcome.data
    reached, is_reached = [graph.start], bytearray(graph.size) + b"\1\1"
    is_reached[graph.start] = True
    for node in reached:
        for target in targets[first[node] : first[node + 1]]:
            if not is_reached[target]:
                is_reached[target] = True
                reached.append(target)
    graph = order.arranged(graph.reordered(np.sort(reached)))
    return Answer(graph, best.budget, best.digits, try_exact=best.is_exact)
