"""Ways to play one turn, each reduced to the chances of its results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from derive.games.check.race import Shortlist, law_of
from derive.games.races.model import Turn


class Policy(NamedTuple):
    """One move for each node that is reached. The chances are weights out of ``total``."""

    moves: tuple[int, ...]
    total: int
    idle: int  # the weight of banking nothing
    banks: tuple[tuple[int, int], ...]  # points and weight


@dataclass(frozen=True)
class Candidates:
    """The moves that are still in question at a start, and the results that they can lead to."""

    moves: Sequence[int]
    results: list[int]
    opening: Policy  # of these moves; it has a chance to bank if any such policy has
    close_outcomes: int  # of all the moves if there is any choice among them, and otherwise 0


class Planner:
    """Thousands of starts share a few hundred policies, so each is worked out once."""

    def __init__(self, turn: Turn, shortlist: Shortlist) -> None:
        self.turn = turn
        self._shortlist = shortlist
        self._policies: dict[tuple[int, ...], Policy] = {}

    def plan(self, moves: list[int]) -> Candidates:
        if len({self.turn.moves[move].node for move in moves}) == len(moves):
            only = self.making(tuple(moves))
            return Candidates(only.moves, [0, *dict(only.banks)], only, 0)
        opening = self.policy(eager(self.turn, moves))
        targets = [to for move in moves for _, to in self.turn.moves[move].outcomes]
        return Candidates(
            moves, sorted({0} | {~to for to in targets if to < 0}), opening, len(targets)
        )

    def policy(self, choices: Mapping[int, int]) -> Policy:
        """The policy that makes the move ``choices[node]``."""
        return self.making(reached(self.turn, choices))

    def making(self, moves: tuple[int, ...]) -> Policy:
        if moves not in self._policies:
            total, weights, _ = law_of(self.turn, self._shortlist, moves)
            banks = tuple(sorted(pair for pair in weights.items() if pair[0]))
            self._policies[moves] = Policy(moves, total, weights.get(0, 0), banks)
        return self._policies[moves]

    def best(self, plan: Candidates, worths: dict[int, Any]) -> dict[int, int]:
        """The best move by node. Adds each node, rounded down, to the ``worths`` of the results."""
        moves = self.turn.moves
        choices = {}
        for move in reversed(plan.moves):
            node, _, outcomes, total, _, _ = moves[move]
            if total == 1:
                worth = worths[outcomes[0][1]]
            else:
                worth = 0
                for weight, to in outcomes:
                    worth += weight * worths[to]
                worth //= total
            if node not in choices or worth >= worths[node]:
                worths[node] = worth
                choices[node] = move
        return choices


def eager(turn: Turn, moves: Iterable[int]) -> dict[int, int]:
    """By node, the first of these moves that can lead to points, or else just the first."""
    choices: dict[int, int] = {}
    hopeful: set[int] = set()
    for move in sorted(moves, reverse=True):
        node, _, outcomes, *_ = turn.moves[move]
        for _, to in outcomes:
            if to < ~0 or to in hopeful:
                hopeful.add(node)
                choices[node] = move
                break
        if node not in hopeful:
            choices[node] = move
    return choices


def reached(turn: Turn, choices: Mapping[int, int]) -> tuple[int, ...]:
    """The moves that can be made under these choices, in order."""
    nodes = [0]
    seen = {0}
    for node in nodes:
        for _, to in turn.moves[choices[node]].outcomes:
            if to > 0 and to not in seen:
                seen.add(to)
                nodes.append(to)
    return tuple(sorted(map(choices.__getitem__, nodes)))
