"""What callers can ask about a solved game."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, cast

import numpy as np
from flint import fmpq

from derive.certified import Certified, Enclosure
from derive.digits import brief, tex
from derive.errors import InputError
from derive.exact import from_coprime
from derive.games.arrays import Indices
from derive.games.finite import flow
from derive.games.finite.answer import Answer, Checked
from derive.games.graph import NO_STATE
from derive.games.rules import ActionName, State
from derive.inputs import quote

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    N = TypeVar("N", bound=Fraction | Certified, default=Fraction, covariant=True)
else:
    from typing import TypeVar

    N = TypeVar("N", covariant=True)


@dataclass(frozen=True)
class Score:
    """What a fixed rule is worth, and how far that falls short of the best play."""

    value: Fraction
    loss: Fraction

    def _repr_latex_(self) -> str:
        return rf"$\text{{Value }} {tex(self.value)}, \text{{ loss }} {tex(self.loss)}$"


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Generic[N]):
    """The best play. ``solve`` gives its numbers as fractions, ``certify`` as ``Certified``."""

    _answer: Answer

    @property
    def value(self) -> N:
        """The expected result. With several players it is the first seat's."""
        return self.seat_values[0]

    @cached_property
    def seat_values(self) -> tuple[N, ...]:
        """The expected result of each seat, first seat first."""
        graph = self._answer.graph
        return tuple(self._value(graph.start, seat) for seat in range(graph.players))

    @cached_property
    def states(self) -> tuple[State, ...]:
        """Every state that was solved, the start first."""
        return self._states(np.arange(self._answer.graph.size))

    def action(self, state: State) -> ActionName:
        """The action played in ``state``: the first of the best, provided that play then ends."""
        return self._answer.graph.names[self._answer.policy[self._node(state)]]

    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        """Every best action in ``state``. Several are a tie, or if certified a close call."""
        answer = self._answer
        actions = answer.graph.actions(self._node(state))
        return tuple(answer.graph.names[action] for action in actions if answer.may_be_best[action])

    def action_values(self, state: State) -> dict[ActionName, N]:
        """What each action in ``state`` is worth from here on, to the player who chooses."""
        graph, node = self._answer.graph, self._node(state)
        worth = partial(Checked.worth, column=self._seat(node))
        return {graph.names[a]: self._number(partial(worth, action=a)) for a in graph.actions(node)}

    @property
    def close_calls(self) -> tuple[State, ...]:
        """The states in which bounds cannot tell the best action. An exact solution has none."""
        answer = self._answer
        counts = np.bincount(answer.graph.action_nodes[answer.may_be_best])
        return () if answer.is_exact else self._states(np.flatnonzero(counts > 1))

    def table(self) -> list[dict[str, Any]]:
        """A row for each state with a choice, ready for ``pandas.DataFrame``."""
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
        """The expected number of draws, the first included. Endless play can make it math.inf."""
        return cast(N, self._answer.draws)

    @property
    def bust_chance(self) -> N:
        """The chance that the game ends in a bust."""
        return cast(N, self._answer.busts)

    def distribution(self) -> dict[Fraction, N] | None:
        """The chance of each result (the first seat's), or None if there are infinitely many."""
        answer = self._answer
        allowance = answer.allowance.advising("A simulation can estimate the distribution.")
        chances = flow.results(answer.played, allowance)
        if chances is None:
            return None
        return {
            from_coprime(result.numerator, result.denominator): self._number(
                partial(_point, chance)
            )
            for result, chance in sorted(chances.items())
        }

    def __repr__(self) -> str:
        value = self.value
        shown = repr(value) if isinstance(value, Certified) else brief(value)
        return f"Solution({quote(self._answer.graph.title)}, value={shown})"

    def _repr_latex_(self) -> str:
        value = self.value
        if isinstance(value, Certified):
            return rf"$\text{{Value }} {value._repr_latex_().strip('$')}$"
        return rf"$\text{{Value }} {', '.join(tex(cast(Fraction, v)) for v in self.seat_values)}$"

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
        return tuple(graph.states.listed(origins[origins != NO_STATE], self._answer.allowance))

    def _node(self, state: State) -> int:
        graph = self._answer.graph
        node = graph.node(state)
        if node is None:
            problem = f"{quote(state)} is not among the states of this solution. See its states."
            raise InputError("state", problem)
        return node


def _point(value: fmpq, checked: Checked) -> Enclosure:
    return value, value
