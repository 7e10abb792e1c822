"""The solution of a finite game."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
from flint import fmpq

from derive.certified import Enclosure
from derive.errors import InputError
from derive.exact import from_coprime
from derive.games.arrays import Indices
from derive.games.finite import distribution
from derive.games.finite.results import Answer, Checked
from derive.games.graph import NO_STATE
from derive.games.rules import ActionName, State
from derive.games.solution import N, Solution
from derive.inputs import quote


class FiniteSolution(Solution[N]):
    def __init__(self, answer: Answer) -> None:
        self._answer, self._title = answer, answer.graph.title

    @cached_property
    def seat_values(self) -> tuple[N, ...]:
        graph = self._answer.graph
        return tuple(self._value(graph.start, seat) for seat in range(graph.players))

    @cached_property
    def states(self) -> tuple[State, ...]:
        return self._states(np.arange(self._answer.graph.size))

    def action(self, state: State) -> ActionName:
        return self._answer.graph.names[self._answer.policy[self._node(state)]]

    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        answer = self._answer
        actions = answer.graph.actions(self._node(state))
        return tuple(answer.graph.names[action] for action in actions if answer.may_be_best[action])

    def action_values(self, state: State) -> dict[ActionName, N]:
        graph, node = self._answer.graph, self._node(state)
        worth = partial(Checked.worth, column=self._seat(node))
        return {graph.names[a]: self._number(partial(worth, action=a)) for a in graph.actions(node)}

    @property
    def close_calls(self) -> tuple[State, ...]:
        answer = self._answer
        counts = np.bincount(answer.graph.action_nodes[answer.may_be_best])
        return () if answer.is_exact else self._states(np.flatnonzero(counts > 1))

    def table(self) -> list[dict[str, Any]]:
        graph = self._answer.graph
        states = self._states(np.flatnonzero(np.diff(graph.first_action) > 1))
        fields = graph.states.fields(states)
        return [
            {"state": state}
            | {name: getattr(state, name, None) for name in fields if name != "state"}
            | {
                "action": self.action(state),
                "best_actions": self.best_actions(state),
                "value": self._value(node := self._node(state), self._seat(node)),
            }
            for state in states
        ]

    @property
    def expected_draws(self) -> N:
        return cast(N, self._answer.draws)

    @property
    def bust_chance(self) -> N:
        return cast(N, self._answer.busts)

    def distribution(self) -> dict[Fraction, N] | None:
        answer = self._answer
        budget = answer.budget.advising("A simulation can estimate the distribution.")
        chances = distribution.results(answer.proved_play, budget)
        if chances is None:
            return None
        return {
            from_coprime(result.numerator, result.denominator): self._number(
                partial(_point, chance)
            )
            for result, chance in sorted(chances.items())
        }

    def _number(self, read: Callable[[Checked], Enclosure]) -> N:
        return cast(N, self._answer.number(read))

    def _value(self, node: int, seat: int) -> N:
        return self._number(lambda checked: checked.value(node, seat))

    def _seat(self, node: int) -> int:
        seats = self._answer.graph.seats
        return 0 if seats is None else int(seats[node])

    def _states(self, nodes: Indices) -> tuple[State, ...]:
        graph = self._answer.graph
        origins = graph.origins[nodes]
        origins = origins[np.lexsort((origins, nodes != graph.start))]
        return tuple(graph.states.listed(origins[origins != NO_STATE], self._answer.budget))

    def _node(self, state: State) -> int:
        graph = self._answer.graph
        node = graph.node(state)
        if node is None:
            problem = f"{quote(state)} is not among the states of this solution. See its states."
            raise InputError("state", problem)
        return node


def _point(value: fmpq, checked: Checked) -> Enclosure:
    return value, value
