"""A discounted game as one without a discount, in which each move may end play instead.

Each outcome that goes on keeps the share ``discount`` of its chance, and its reward is raised to
make up for that. The rest of the chance ends the game with nothing. So every action has the same
worth, and play is sure to end whatever the player does.
"""

from dataclasses import replace

import numpy as np

from derive.games.arrays import offsets, owners, weights_array
from derive.games.graph import UNPAID, Graph, Ratios


def as_ending(graph: Graph) -> Graph:
    """The same nodes and actions."""
    if graph.discount == 1:
        return graph
    kept = graph.discount.numerator
    whole = graph.discount.denominator
    actions = owners(graph.first_outcome)
    first = graph.first_outcome
    fades = graph.is_discounted[actions] & (graph.targets < graph.size)
    weights = graph.weights.astype(object)
    lost = np.add.reduceat(np.where(fades, weights, 0), first[:-1]) * (whole - kept)
    leaks = lost > 0
    weights *= np.array([1, whole, kept], object)[leaks[actions].astype(np.intp) + fades]
    # The raised rewards are a second copy of the table.
    amounts = graph.amounts
    rows = len(graph.amounts.over)
    both = Ratios(
        np.concatenate([amounts.numerators, amounts.numerators * whole]),
        np.concatenate([amounts.over, amounts.over + len(amounts.denominators)]),
        [*amounts.denominators, *(denominator * kept for denominator in amounts.denominators)],
    )
    rewards = graph.rewards + rows * (fades & (graph.rewards != UNPAID))
    after = first[1:][leaks]
    return replace(
        graph,
        first_outcome=first + offsets(leaks),
        targets=np.insert(graph.targets, after, graph.size),
        weights=weights_array(np.insert(weights, after, lost[leaks]).tolist()),
        rewards=np.insert(rewards, after, UNPAID),
        amounts=both,
        discount=1,
    )
