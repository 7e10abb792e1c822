"""The strategy of a Python game, along the last number of its states if they have one."""

from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from derive.games.finite.results import Answer
from derive.games.rules import Number, State
from derive.games.strategy import table
from derive.games.strategy.spans import Section, Strategy


class Choices:
    """The nodes with a choice, in the order in which their states were found."""

    def __init__(self, answer: Answer) -> None:
        self.answer, graph = answer, answer.graph
        nodes = np.flatnonzero(np.diff(graph.first_action) > 1)
        nodes = nodes[np.argsort(graph.origins[nodes])]
        states = graph.states.listed(graph.origins[nodes], answer.budget)
        self.nodes: dict[State, int] = dict(zip(states, nodes.tolist(), strict=True))

    @cached_property
    def strategy(self) -> Strategy:
        graph, is_exact = self.answer.graph, self.answer.is_exact
        names, flags = graph.names.tolist(), self.answer.may_be_best.tolist()
        first = graph.first_action.tolist()
        best = {
            state: tuple(compress(names[first[n] : first[n + 1]], flags[first[n] : first[n + 1]]))
            for state, n in self.nodes.items()
        }
        strategy = table.of_states(best, self._lines, is_exact=is_exact)
        is_proved = is_exact or all(len(actions) == 1 for actions in best.values())
        return replace(strategy, thresholds=self._thresholds()) if is_proved else strategy

    @cached_property
    def section(self) -> Section:
        if not self._lines:
            return Section(list(self.nodes), None, {}, False)
        context, states = max(self._lines.items(), key=lambda line: len(line[1]))
        return Section([*states.values()], [*states], {"state": context} if context else {}, False)

    @cached_property
    def _lines(self) -> table.Groups:
        return table.by_last_number(self.nodes)

    def _thresholds(self) -> dict[str, Number]:
        """Where states are numbers, and play goes on below one and simply ends from there up."""
        graph = self.answer.graph
        if list(self._lines) != [()] or graph.players > 1:
            return {}
        line = self._lines[()]
        played = self.answer.policy[[self.nodes[state] for state in line.values()]]
        ends = np.minimum.reduceat(graph.targets, graph.first_outcome[:-1])[played] >= graph.size
        is_one_way = len(set(graph.names[played[ends]])) == 1
        if ends[0] or np.count_nonzero(np.diff(ends)) != 1 or not is_one_way:
            return {}
        return {"stop_at": list(line)[ends.argmax()]}
