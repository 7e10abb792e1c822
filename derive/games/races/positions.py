"""From the positions of a race to its starts and the nodes of its turn, and back."""

import operator
from collections import Counter
from functools import cached_property
from typing import Any

from derive.errors import InputError
from derive.games.language import FileGame, Position
from derive.games.race_rules import RacePosition, RaceRules
from derive.games.races.model import Race
from derive.games.rules import State
from derive.inputs import quote


class RacePositions:
    def __init__(self, rules: RaceRules, race: Race) -> None:
        self._rules = rules
        self._race = race
        self._turn = race.turn

    def position(self, start: int, node: int) -> RacePosition:
        state, collected = self._turn.states[node] or (None, 0)
        banked, opponent, seat = self._race.seated(start)
        return RacePosition(banked, opponent, state, seat, collected)

    @cached_property
    def nodes(self) -> dict[tuple[State, Any], int]:
        return {stage: node for node, stage in enumerate(self._turn.states) if stage}

    @cached_property
    def _by_score(self) -> dict[Any, Position]:
        """The positions of a game file's turn that share their score with no other, or open it."""
        counts = Counter(position.score for position, _ in self.nodes)
        found = {p.score: p for p, _ in self.nodes if counts[p.score] == 1}
        return found if counts[0] else found | {0: self._rules.turn.start}

    @cached_property
    def parts(self) -> dict[int, dict[str, Any]]:
        """By node, the columns that tell its state from the turn's others."""
        parts = {}
        for (state, collected), node in self.nodes.items():
            named = state._asdict() if isinstance(self._rules.turn, FileGame) else {"turn": state}
            parts[node] = named | {"collected": collected}
        varying = [
            key for key in parts[0] if any(p.get(key) != parts[0][key] for p in parts.values())
        ]
        return {node: {key: part.get(key) for key in varying} for node, part in parts.items()}

    def find(self, state: State) -> tuple[int, int]:
        """The start and the node. For a game file, a number stands for the turn's score."""
        race = self._race
        _, banks, opponents, _ = race.sides[0]
        try:
            banked, opponent, turn, seat, collected = RacePosition(*state)
            banked = operator.index(banked)
            opponent = operator.index(opponent)
            if isinstance(self._rules.turn.start, Position) and not isinstance(turn, tuple):
                turn = self._by_score.get(turn, Position(turn))
            node = self.nodes.get((turn, collected))
        except TypeError:
            problem = "is not a position of a race. Use RacePosition(banked, opponent, turn)."
            raise InputError("state", f"{quote(state)} {problem}") from None
        if seat == 2 and race.gaps:
            opponents = max(banked + race.gaps + 1, opponents)
        for name, value, values in (
            ("banked", banked, range(banks)),
            ("opponent", opponent, range(opponents)),
            ("seat", seat, range(1, self._race.players + 1)),
        ):
            if value not in values:
                span = f"from {values[0]} to {values[-1]}" if values[1:] else values[0]
                raise InputError(name, f"must be {span} in this race, not {quote(value)}.")
        if node is None:
            example = self.position(0, max(self.nodes.values())).turn
            problem = f"{quote(turn)} is not one of the turn's states, which are like {example!r}."
            raise InputError("turn", problem)
        start = race.start(banked, opponent, seat)
        if not self.is_solved(start, node):
            problem = "lies beyond the point at which the best play has stopped."
            raise InputError("state", f"{quote(RacePosition(*state))} {problem}")
        return start, node

    def is_solved(self, start: int, node: int) -> bool:
        """If the round is finished, one that lies beyond where play has to stop is not."""
        race = self._race
        needed = race.needed(start)
        if race.floors[node] < needed or race.tie is None:
            return True
        in_hand = self._turn.in_hand[node]
        banked, _, seat = race.seated(start)
        return in_hand >= needed and (seat == 2 or banked + in_hand <= race.gaps)
