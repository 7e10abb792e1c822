"""The best moves at every start of a race.

One rule settles them all: a move stays until another is proved better. The checker's shortlist is
its first use. What remains is compared in long integers, and then exactly if the answer is exact.
Moves that are still left tie, or in a certified answer are too close to call.
"""

from typing import Any, NamedTuple

from derive.certified import bits_for
from derive.errors import FractionsTooLong, LimitError
from derive.games.races.model import Values
from derive.games.races.policies import eager, reached
from derive.games.races.results import FEWEST_BITS, Results
from derive.games.solved import HANGS_ON_A_CLOSE_CALL


class Best(NamedTuple):
    best: tuple[int, ...]  # moves, with one or more for every node
    is_exact: bool  # whether several at one node are proved to tie


class BestMoves:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.race = results.race
        self.turn = results.race.turn
        self._verdicts: dict[tuple[int, bool], Best] = {}
        self._policies: dict[int, dict[int, int]] = {}
        self._only_plays: dict[bytes, tuple[int, ...]] = {}  # empty where a choice is left

    def is_settled(self, start: int) -> bool:
        """Whether the shortlist has one move for each node."""
        count = int.from_bytes(self.results.shortlist.everywhere(start)).bit_count()
        return count == len(self.turn.offered)

    def verdict(self, start: int, *, at_once: bool = False) -> Best:
        """``at_once`` says that all the other starts will be asked about too."""
        shortlist = self.results.shortlist
        if self.is_settled(start):
            return Best(tuple(shortlist.moves(shortlist.everywhere(start))), True)
        if (start, at_once) not in self._verdicts:
            self._verdicts[start, at_once] = self._compared(start, at_once)
        return self._verdicts[start, at_once]

    def best(self, start: int, node: int) -> list[int]:
        offered = self.turn.offered[node]
        kept = self.results.shortlist.among(start, offered)
        return kept if len(kept) == 1 else [m for m in self.verdict(start).best if m in offered]

    def move(self, start: int, node: int) -> int:
        first, *others = self.best(start, node)
        if others and start not in self._policies:
            self._policies[start] = self.policy(self.verdict(start))
        return self._policies[start][node] if others else first

    def policy(self, verdict: Best) -> dict[int, int]:
        """By node, the first of the best moves, unless the turn could then never bank a point."""
        moves = self.turn.moves
        first = {moves[move].node: move for move in reversed(verdict.best)}
        banks = any(to < ~0 for move in reached(self.turn, first) for _, to in moves[move].outcomes)
        return first if banks else eager(self.turn, verdict.best)

    def played(self, start: int, *, at_once: bool = False) -> tuple[int, ...]:
        """The moves that the best play can come to make. It refuses to settle a close call."""
        shortlist = self.results.shortlist
        if (live := shortlist.live(start)) not in self._only_plays:
            moves = tuple(shortlist.moves(live))
            is_only = len({self.turn.moves[move].node for move in moves}) == len(moves)
            self._only_plays[live] = moves if is_only else ()
        if self._only_plays[live]:
            return self._only_plays[live]
        verdict = self.verdict(start, at_once=at_once)
        played = reached(self.turn, self.policy(verdict))
        nodes = {self.turn.moves[move].node for move in played}
        candidates = sum(self.turn.moves[move].node in nodes for move in verdict.best)
        if candidates > len(nodes) and not verdict.is_exact:
            raise LimitError(self.results.budget.title, HANGS_ON_A_CLOSE_CALL)
        return played

    def allowed(self, start: int, node: int) -> range:
        turn = self.turn
        if self.race.floors[node] < self.race.needed(start):
            return turn.offered[node]
        return range(turn.banking[node], turn.banking[node] + 1)

    def later(self, start: int) -> list[int]:
        """The starts that can come next, however the turn is played."""
        return list(map(self.race.after(start).__getitem__, self.turn.results))

    def worths(self, start: int, values: Values) -> dict[int, Any]:
        """Of each allowed move, over ``values.scale * turn.denominator``, so nothing is rounded."""
        race = self.race
        turn = self.turn
        after = race.after(start)
        won = race.offset * values.scale
        slots = {}
        worths = {}
        for points in turn.results:
            slots[~points] = (won + race.sign * values.numerators[after[points]]) * turn.denominator
        for node in reversed(range(len(turn.offered))):
            allowed = self.allowed(start, node)
            for move in allowed:
                _, _, outcomes, total, _, _ = turn.moves[move]
                worths[move] = sum([weight * slots[to] for weight, to in outcomes]) // total
            slots[node] = max(map(worths.__getitem__, allowed))
        return worths

    def _compared(self, start: int, at_once: bool) -> Best:
        results = self.results
        shortlist = self.results.shortlist

        def thinned(moves: list[int], bits: int | None) -> list[int]:
            values = results.whole(bits) if at_once else results.values(self.later(start), bits)
            worths = self.worths(start, values)
            doubt = 2 * values.radius * self.turn.denominator
            highest = {
                self.turn.moves[m].node: worths[m] for m in sorted(moves, key=worths.__getitem__)
            }
            return [m for m in moves if worths[m] + doubt >= highest[self.turn.moves[m].node]]

        bits = max(bits_for(results.digits or 0), FEWEST_BITS)
        moves = thinned(shortlist.moves(shortlist.everywhere(start)), bits)
        is_exact = len(moves) == len(self.turn.offered)
        if results.is_exact and not is_exact:
            try:
                moves = thinned(moves, None)
                is_exact = True
            except FractionsTooLong:
                if results.digits is None:
                    raise
        return Best(tuple(moves), is_exact)
