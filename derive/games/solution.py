"""What callers can ask about a solved game."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from derive.digits import brief, tex
from derive.errors import InputError
from derive.exact import from_coprime, to_fraction
from derive.games.finite import flow
from derive.games.finite.cycles import best_of, worth
from derive.games.finite.graph import Graph, Value
from derive.games.rules import Number, State
from derive.inputs import quote


@dataclass(frozen=True)
class Score:
    """What a fixed rule is worth, and how far that falls short of the best play."""

    value: Fraction
    loss: Fraction

    def _repr_latex_(self) -> str:
        return rf"$\text{{Value }} {tex(self.value)}, \text{{ loss }} {tex(self.loss)}$"


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """The best play. ``solve`` makes these; callers only read them."""

    _graph: Graph
    _values: list[Value]
    _policy: list[int]

    @property
    def value(self) -> Fraction:
        """The expected result. With several players it is the first seat's."""
        return self.seat_values[0]

    @property
    def seat_values(self) -> tuple[Fraction, ...]:
        """The expected result of each seat, first seat first."""
        return tuple(self._share(self._values[0], seat) for seat in range(self._graph.players))

    @property
    def states(self) -> tuple[State, ...]:
        """Every state that was solved, the start first."""
        return tuple(self._graph.nodes)

    def action(self, state: State) -> str:
        """The action played in ``state``: the first of the best, provided that play then ends."""
        node = self._node(state)
        return self._graph.moves[node][self._policy[node]].name

    def best_actions(self, state: State) -> tuple[str, ...]:
        """Every best action in ``state``. There is more than one where they tie."""
        node = self._node(state)
        moves = self._graph.moves[node]
        best = best_of(self._graph, node, [worth(move, self._values) for move in moves])
        return tuple(moves[index].name for index in best)

    def action_values(self, state: State) -> dict[str, Fraction]:
        """What each action in ``state`` is worth from here on, to the player who chooses."""
        node = self._node(state)
        seat = self._graph.seats[node] if self._graph.players > 1 else 0
        moves = self._graph.moves[node]
        return {move.name: self._share(worth(move, self._values), seat) for move in moves}

    @property
    def expected_draws(self) -> Fraction:
        """The expected number of draws, the first one included."""
        return to_fraction(self._flow.draws)

    @property
    def bust_chance(self) -> Fraction:
        """The chance that the game ends in a bust."""
        return to_fraction(self._flow.bust)

    def distribution(self) -> dict[Fraction, Fraction] | None:
        """The chance of each result (the first seat's), or None if there are infinitely many."""
        counted = flow.follow(self._graph, self._policy, count_rewards=True)
        if counted is None:
            return None
        return {
            from_coprime(result.numerator, result.denominator): to_fraction(chance)
            for result, chance in sorted(counted.results.items())
        }

    def __repr__(self) -> str:
        return f"Solution({quote(self._graph.title)}, value={brief(self.value)})"

    def _repr_latex_(self) -> str:
        return rf"$\text{{Value }} {', '.join(map(tex, self.seat_values))}$"

    @cached_property
    def _flow(self) -> flow.Flow:
        counted = flow.follow(self._graph, self._policy, count_rewards=False)
        assert counted  # without rewards there is one result
        return counted

    def _with_a_choice(self) -> list[State]:
        return [state for state, node in self._graph.nodes.items() if self._graph.moves[node][1:]]

    def _largest_amount(self) -> Number:
        """A bound on the size of any single reward, and of the value of any state."""
        graph = self._graph
        seats = range(graph.players)
        amounts: list[Number] = [self._share(v, seat) for v in self._values for seat in seats]
        amounts += [r for moves in graph.moves for move in moves for r in move.rewards or ()]
        return max(max(amounts), -min(amounts))

    def _node(self, state: State) -> int:
        try:
            return self._graph.nodes[state]
        except (KeyError, TypeError):
            problem = f"{quote(state)} is not among the states of this solution. See its states."
            raise InputError("state", problem) from None

    def _share(self, value: Value, seat: int) -> Fraction:
        return to_fraction(value if self._graph.players == 1 else value[seat])
