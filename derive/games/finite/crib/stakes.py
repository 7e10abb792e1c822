"""What each slip would cost, in floats. These guide the search for a rule and are never printed.

A rule's loss is the sum, over the nodes, of how often it comes there times the regret of its
action: the node's value less that action's worth.
"""

from itertools import pairwise

import numpy as np

from derive.games.arrays import Indices, changes, members, owners
from derive.games.finite.results import Answer
from derive.games.graph import Ratios
from derive.games.strategy.boxes import Floats

_KEPT_BITS = 64
_LEAST_REGRET = 1e-13  # of the largest reward; floats cannot see a smaller one
_SETTLED = 1e-3  # the chance still going round a cycle when the count of visits ends
_NEGLIGIBLE = 1e-12
_LINGERING = 0.8
_MOST_STEPS = 1_000_000
_MOST_SWEEPS = 200


class Stakes:
    def __init__(self, answer: Answer) -> None:
        self.answer, self.graph = answer, answer.finest.graph
        weights, first = self.graph.weights, self.graph.first_outcome
        totals = np.repeat(np.add.reduceat(weights, first[:-1]), np.diff(first))
        self.chances: Floats = (weights / totals).astype(float)

    def regrets(self) -> Floats:
        """By action, in units of about the largest reward."""
        graph, amounts = self.graph, self.graph.amounts
        sizes = zip(abs(amounts.tops).max(axis=1, initial=0), amounts.over, strict=True)
        bits = [bottom.bit_length() for bottom in amounts.bottoms]
        exponent = max((top.bit_length() - bits[at] for top, at in sizes if top), default=0)
        values = _floats(self.answer.finest.lower, exponent)
        rewards = np.vstack([_floats(amounts, exponent), np.zeros(graph.columns)])
        own = np.zeros(len(graph.names), np.intp)
        if graph.seats is not None:
            own = graph.seats[graph.action_nodes]
        read = own if graph.routes is None else graph.routes[np.arange(len(own)), own]
        columns = read[owners(graph.first_outcome)]
        terms = self.chances * (values[graph.targets, columns] + rewards[graph.rewards, columns])
        worths = np.where(read < 0, 0, np.add.reduceat(terms, graph.first_outcome[:-1]))
        regrets = np.maximum(values[graph.action_nodes, own] - worths, _LEAST_REGRET)
        return np.where(self.answer.may_be_best, 0, regrets)

    def first_guess(self) -> Floats:
        """The visits of a player who often plays on where the best play ends, as a rule may."""
        graph, policy = self.graph, self.answer.policy
        first, last = graph.first_action[:-1], graph.first_action[1:] - 1
        ends = np.minimum.reduceat(graph.targets, graph.first_outcome[:-1])[policy] >= graph.size
        others = np.where(policy == first, last, first)
        return self.visits(np.where(ends, others, policy), np.where(ends, _LINGERING, 1))

    def visits(self, policy: Indices, staying: Floats | float = 1) -> Floats:
        """About how often play comes to each node, if only the share ``staying`` goes on."""
        graph = self.graph
        outcomes, offsets = members(graph.first_outcome, policy)
        shares = np.repeat(staying * np.ones(graph.size), np.diff(offsets))
        targets, first = graph.targets[outcomes].data, offsets.data
        chances = (self.chances[outcomes] * shares).data
        visits, arriving = [0.0] * graph.size, [0.0] * (graph.size + 2)
        arriving[graph.start] = 1.0
        for _ in range(min(_MOST_SWEEPS, 1 + _MOST_STEPS // len(outcomes))):
            for node in range(graph.size):
                if (mass := arriving[node]) > _NEGLIGIBLE:
                    arriving[node] = 0.0
                    visits[node] += mass
                    for outcome in range(first[node], first[node + 1]):
                        arriving[targets[outcome]] += mass * chances[outcome]
            if sum(arriving[:-2]) < _SETTLED:
                break
        return np.array(visits)


def _floats(ratios: Ratios, exponent: int) -> Floats:
    """The numbers over 2^exponent. Only the leading bits of long ones are read."""
    found = np.empty(ratios.tops.shape)
    for start, stop in pairwise([*np.flatnonzero(changes(ratios.over)).tolist(), len(found)]):
        bottom = int(ratios.bottoms[ratios.over[start]])
        bits, tops = bottom.bit_length(), ratios.tops[start:stop]
        dropped = max(0, bits + exponent - _KEPT_BITS)
        leading = (tops >> dropped if dropped else tops).astype(float)
        found[start:stop] = np.ldexp(leading, dropped - bits - exponent) * ((1 << bits) / bottom)
    return found
