"""The solution of a race."""

import math
import operator
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, cast

from derive import limits
from derive.certified import Enclosure
from derive.errors import InputError
from derive.games.language import Position
from derive.games.race_rules import RacePosition, RaceRules
from derive.games.races.best_moves import Decisions
from derive.games.races.model import Values
from derive.games.rules import ActionName, State
from derive.games.solution import N, Solution, Value
from derive.inputs import quote


class RaceSolution(Solution[N]):
    """It answers for any banked scores. Both seats play alike, so only the first's are listed."""

    _lacking = "is not worked out for a race. Its report gives the expected turns."

    def __init__(self, rules: RaceRules, decisions: Decisions) -> None:
        self._rules, self._decisions, self._solved = rules, decisions, decisions.answer
        self._race, self._turn, self._title = decisions.race, decisions.turn, rules.place

    @cached_property
    def seat_values(self) -> tuple[N, ...]:
        if self._race.players == 1:
            return (cast(N, self._solved.value(0, times=-1)),)
        return cast(N, self._solved.value(0)), cast(N, self._solved.value(0, times=-1, plus=1))

    @cached_property
    def states(self) -> tuple[State, ...]:
        return tuple(self._position(start, node) for start, node in self._everywhere())

    def action(self, state: State) -> ActionName:
        return self._turn.moves[self._decisions.move(*self._find(state))].name

    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        return tuple(self._turn.moves[m].name for m in self._decisions.best(*self._find(state)))

    def action_values(self, state: State) -> dict[ActionName, N]:
        start, node = self._find(state)
        worths: dict[Any, dict[int, Any]] = {}
        return {
            self._turn.moves[move].name: cast(N, self._worth(start, move, worths))
            for move in self._decisions.allowed(start, node)
        }

    @property
    def close_calls(self) -> tuple[State, ...]:
        decisions = self._decisions
        starts = () if self._solved.is_exact else range(self._race.size)
        return tuple(
            self._position(start, node)
            for start in starts
            if not decisions.is_settled(start)
            for node in range(len(self._turn.offered))
            if len(decisions.best(start, node)) > 1
        )

    def table(self) -> list[dict[str, Any]]:
        decisions, rows = self._decisions, []
        choices = [place for place in self._everywhere() if len(decisions.allowed(*place)) > 1]
        if self._solved.digits is None:
            digits = len(choices) * self._solved.whole(None).scale.bit_length() * math.log10(2)
            budget = self._solved.budget.advising("games.certify gives a table of decimals.")
            budget.check(limits.RACE_ROW_DIGITS, digits)
        worths: dict[Any, dict[int, Any]] = {}
        for start, node in choices:
            state, move = self._position(start, node), decisions.move(start, node)
            best = tuple(self._turn.moves[each].name for each in decisions.best(start, node))
            rows.append(
                {"state": state, "banked": state.banked, "opponent": state.opponent}
                | self._parts[node]
                | {"action": self._turn.moves[move].name, "best_actions": best}
                | {"value": self._worth(start, move, worths)}
            )
        return rows

    def _worth(self, start: int, move: int, known: dict[Any, dict[int, Any]]) -> Value:
        """``known`` keeps the latest pass through a turn, for the next move of the same start."""

        def read(values: Values) -> Enclosure:
            if (key := (start, id(values))) not in known:
                known.clear()
                known[key] = self._decisions.worths(start, values)
            low, high = values.enclosure(known[key][move], self._turn.denominator)
            return (low, high) if self._race.players == 2 else (-high, -low)

        return self._solved.number(self._decisions.later(start), read)

    def _everywhere(self) -> Iterator[tuple[int, int]]:
        count = self._race.size * len(self._nodes)
        budget = self._solved.budget.advising("Look up the positions that you need.")
        budget.check(limits.RACE_ROWS, count)
        return ((start, node) for start in range(self._race.size) for node in self._nodes.values())

    def _position(self, start: int, node: int) -> RacePosition:
        state, collected = self._turn.states[node] or (None, 0)
        return RacePosition(*self._race.banks(start), state, collected=collected)

    @cached_property
    def _nodes(self) -> dict[tuple[State, Any], int]:
        return {stage: node for node, stage in enumerate(self._turn.states) if stage}

    @cached_property
    def _by_score(self) -> dict[Any, Position]:
        """The positions of a game file's turn that share their score with no other, or open it."""
        counts = Counter(position.score for position, _ in self._nodes)
        found = {p.score: p for p, _ in self._nodes if counts[p.score] == 1}
        return found if counts[0] else found | {0: self._rules.turn.start}

    @cached_property
    def _parts(self) -> dict[int, dict[str, Any]]:
        """By node, the columns that tell its state from the turn's others."""
        parts = {}
        for (state, collected), node in self._nodes.items():
            named = state._asdict() if isinstance(state, Position) else {"turn": state}
            parts[node] = named | {"collected": collected}
        varying = [
            key for key in parts[0] if any(p.get(key) != parts[0][key] for p in parts.values())
        ]
        return {node: {key: part.get(key) for key in varying} for node, part in parts.items()}

    def _find(self, state: State) -> tuple[int, int]:
        """The start and the node. For a game file, a number stands for the turn's score."""
        _, banks, opponents = self._race.shape
        try:
            banked, opponent, turn, seat, collected = RacePosition(*state)
            banked, opponent = operator.index(banked), operator.index(opponent)
            if isinstance(self._rules.turn.start, Position) and not isinstance(turn, tuple):
                turn = self._by_score.get(turn, Position(turn))
            node = self._nodes.get((turn, collected))
        except TypeError:
            problem = "is not a position of a race. Use RacePosition(banked, opponent, turn)."
            raise InputError("state", f"{quote(state)} {problem}") from None
        for name, value, values in (
            ("banked", banked, range(banks)),
            ("opponent", opponent, range(opponents)),
            ("seat", seat, range(1, self._race.players + 1)),
        ):
            if value not in values:
                span = f"from {values[0]} to {values[-1]}" if values[1:] else values[0]
                raise InputError(name, f"must be {span} in this race, not {quote(value)}.")
        if node is None:
            example = self._position(0, max(self._nodes.values())).turn
            problem = f"{quote(turn)} is not one of the turn's states, which are like {example!r}."
            raise InputError("turn", problem)
        return self._race.start(banked, opponent), node
