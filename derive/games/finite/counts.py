"""How often a policy meets some outcomes, as the value of a game in which each of them pays 1."""

from dataclasses import replace

import numpy as np

from derive.games.arrays import Flags
from derive.games.finite.endings import STUCK, ways_out
from derive.games.finite.structure import searched
from derive.games.graph import UNPAID, Graph, Ratios


def paying_for(played: Graph, counted: Flags) -> Graph | None:
    """That game, with no discount. None if the count is infinite. ``played`` has no choices."""
    graph = replace(
        played,
        rewards=np.where(counted, 0, UNPAID),
        amounts=Ratios.of([1], 1),
        discount=1,
        sign=1,
        players=1,
        seats=None,
        routes=None,
    )
    if played.discount == 1:
        return graph
    # Discounted play may go on for ever. Where it will never count again, it may as well end.
    inner = np.where(graph.targets < graph.size, graph.targets, graph.sources)
    is_over = _stuck(replace(graph, targets=np.where(counted, graph.size, inner)))
    graph = searched(
        replace(graph, targets=np.where(is_over[graph.sources], graph.size, graph.targets))
    )
    return None if _stuck(graph).any() else graph


def may_never_end(played: Graph) -> bool:
    return played.discount < 1 and bool(_stuck(searched(played)).any())


def _stuck(played: Graph) -> Flags:
    return np.asarray(ways_out(played, np.ones(played.size, bool)) == STUCK)
