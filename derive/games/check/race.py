"""Confirming the values of a race, and that it ends. This reads the race as data, and nothing more.

**Bounds.** Write turn(X) for what a start is worth with the best play of one turn, if later starts
are worth X. Suppose that L < turn(U) and turn(L) < U everywhere. Let a player reckon their chance
as L on their own turns and 1 - U on the other's, and play greedily by that. It then rises on
average by a fixed amount in every turn, whatever the other does. It is bounded, so the game ends,
and the player wins with a chance above L. The other can do the same, so the value lies between L
and U. A move whose upper bound is below another's lower bound is never best. All others make the
shortlist.

**Values.** Suppose that a policy is worth within d of V at each start, and that no shortlisted play
is worth more than V + d. Summing along a game shows that V is within d N of the value, where N
bounds the expected number of turns. A policy that can bank does so with at least the chance c of
the turn's rarest path, and twice the target is never banked, so N = 4 target / c. If d is 0, V is
exact.
"""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from functools import cache, partial
from math import gcd, prod
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from derive.certified import Enclosure
from derive.errors import ProofError

if TYPE_CHECKING:
    from derive.games.races.model import Bounds, Race, Turn, Values

_CELLS_AT_ONCE = 2_000_000
_BARRED = np.iinfo(np.int64).min


@dataclass(frozen=True)
class Shortlist:
    """For each start, as bits, the moves that the rules allow and no bound has ruled out."""

    kept: bytes
    reached: bytes  # only those that such moves can lead to
    width: int  # bytes for one start

    def everywhere(self, start: int) -> bytes:
        return self.kept[start * self.width : (start + 1) * self.width]

    def live(self, start: int) -> bytes:
        return self.reached[start * self.width : (start + 1) * self.width]

    def among(self, start: int, moves: range) -> list[int]:
        bits = self.everywhere(start)
        return [move for move in moves if bits[move // 8] << move % 8 & 128]

    @staticmethod
    def moves(bits: bytes) -> list[int]:
        moves: list[int] = np.unpackbits(np.frombuffer(bits, np.uint8)).nonzero()[0].tolist()
        return moves


def confirm_bounds(race: "Race", bounds: "Bounds | None") -> Shortlist:
    """Without bounds, every move that the rules allow is kept."""
    turn = race.turn
    sides, target, opponents = race.shape
    if bounds:
        ends = bounds.lower, bounds.upper
        largest = bounds.scale + 1 + max(max(int(end.max()), -int(end.min())) for end in ends)
        overflows = largest * max(move.total for move in turn.moves) >= 2**63
        if overflows or bounds.scale < 1 or race.players != 2:
            raise ProofError("the bounds on the race are out of range")
    packed = np.empty((2, *race.shape, -(-len(turn.moves) // 8)), np.uint8)
    width = max(_CELLS_AT_ONCE // (len(turn.moves) * target), 1)
    for side in range(sides):
        for first in range(0, opponents, width):
            columns = slice(first, min(first + width, opponents))
            kept = _allowed(race, side, columns)
            if bounds:
                _confirm_block(race, bounds, side, columns, kept)
            for bits, flags in zip(packed, (kept, _reached(turn, kept)), strict=True):
                bits[side, :, columns] = np.packbits(flags, axis=0).transpose(1, 2, 0)
    return Shortlist(packed[0].tobytes(), packed[1].tobytes(), packed.shape[-1])


def _allowed(race: "Race", side: int, columns: slice) -> NDArray[np.bool_]:
    """By move, own bank and the opponent's."""
    turn = race.turn
    allowed = np.zeros((len(turn.moves), race.target, columns.stop - columns.start), bool)
    for node, moves in enumerate(turn.offered):
        short = race.target - turn.in_hand[node]  # with this much banked, the node wins at once
        allowed[turn.banking[node], short:] = True
        for place, move in enumerate(moves):
            if side or race.rule is None:
                allowed[move, :short] = True
            else:
                allowed[move, :short] = race.rule[node, :short, columns] == place
    return allowed


def _confirm_block(
    race: "Race", bounds: "Bounds", side: int, columns: slice, kept: NDArray[np.bool_]
) -> None:
    """Arrays here are by end (lower, upper), own bank and the opponent's. This thins ``kept``."""
    turn = race.turn
    target = race.target
    lower, upper, one = bounds
    banked = np.full((2, 2 * target, kept.shape[2]), one, np.int64)
    banked[0, :target] -= upper[-1 - side, columns].T
    banked[1, :target] -= lower[-1 - side, columns].T
    values: dict[int, NDArray[np.int64]] = {}
    readers = {to: move.node for move in turn.moves[::-1] for _, to in move.outcomes if to >= 0}
    last_read = defaultdict(list)  # dropping these keeps the arrays in the processor's cache
    for later, node in readers.items():
        last_read[node].append(later)
    for node, moves in reversed(list(enumerate(turn.offered))):
        short = target - turn.in_hand[node]
        worths = []
        for move in moves:
            _, _, outcomes, total = turn.moves[move]
            terms = [
                (weight, values[to][:, :short] if to >= 0 else banked[:, ~to : ~to + short])
                for weight, to in outcomes
            ]
            worth = _mean(terms, total)
            worths.append(
                worth if race.rule is None else np.where(kept[move, :short], worth, _BARRED)
            )
        values[node] = np.empty((2, target, kept.shape[2]), np.int64)
        values[node][:, short:] = one
        best = np.maximum(worths[0], worths[-1], out=values[node][:, :short])
        for worth in worths[1:-1]:
            np.maximum(best, worth, out=best)
        for later in last_read[node]:
            del values[later]
        for move, worth in zip(moves, worths, strict=True):
            kept[move, :short] &= worth[1] >= best[0]
    low, high = values[0]
    if not ((lower[side, :, columns] < low) & (high < upper[side, :, columns])).all():
        raise ProofError("one more turn does not lie strictly within the bounds on the race")


def _mean(terms: list[tuple[int, NDArray[np.int64]]], total: int) -> NDArray[np.int64]:
    """The lower end is rounded down, and the upper end up."""
    first, *rest = (term if weight == 1 else weight * term for weight, term in terms)
    if total == 1:
        return first
    mean: NDArray[np.int64] = first + np.array([0, total - 1], np.int64).reshape(2, 1, 1)
    for term in rest:
        mean += term
    mean //= total
    return mean


def _reached(turn: "Turn", kept: NDArray[np.bool_]) -> NDArray[np.bool_]:
    nodes = np.zeros((len(turn.offered), *kept.shape[1:]), bool)
    moves = np.empty_like(kept)
    nodes[0] = True
    for move, (node, _, outcomes, _) in enumerate(turn.moves):
        np.logical_and(kept[move], nodes[node], out=moves[move])
        for _, to in outcomes:
            if to >= 0:
                nodes[to] |= moves[move]
    return moves


def confirm_values(race: "Race", shortlist: Shortlist, values: "Values") -> None:
    if values.scale < 1 or values.radius < 0:
        raise ProofError("the values of the race are out of range")
    turn = race.turn
    numerators = values.numerators
    won = race.offset * values.scale
    slack = values.radius // (4 * race.target * _longest_odds(turn))
    plays: dict[tuple[bytes, tuple[int, ...]], tuple[list[int], int, dict[int, int]]] = {}
    idle = set()
    try:
        for start, numerator in numerators.items():
            key = shortlist.live(start), values.policies[start]
            if key not in plays:
                listed = shortlist.moves(key[0])
                plays[key] = listed, *_chances(turn, key[1], set(listed))
            listed, total, weights = plays[key]
            partner, needed = race.onward[start]
            later = sum([w * numerators[partner + r] for r, w in weights.items() if r < needed])
            shortfall = total * (numerator - won if race.sign > 0 else won - numerator) - later
            if shortfall and abs(shortfall) > total * slack:
                raise ProofError("a policy of the race does not attain its value")
            if (
                len(listed) > len(key[1])
                and _ceiling(race, values, start, listed) > numerator + slack
            ):
                raise ProofError("some play of the race is worth more than its value")
            if not any(weights):
                idle.add(start)
    except KeyError:
        raise ProofError("the race can reach a position that has no value") from None
    if any(race.rule is None or race.onward[start][0] in idle for start in idle):
        raise ProofError("the race may never end")


def bound_turns(
    race: "Race",
    shortlist: Shortlist,
    policies: dict[int, tuple[int, ...]],
    turns: dict[int, int],
    scale: int,
) -> Enclosure:
    """Ends for the expected turns under these policies, from a guess T of ``turns / scale``.

    Suppose that T is not negative, and that on average it falls by 1 in a turn, give or take d < 1.
    Summing along a game shows that the expected turns lie between T / (1 + d) and T / (1 - d).
    """
    chances = cache(partial(_chances, race.turn))
    doubt = 0
    listed = cache(lambda bits: frozenset(shortlist.moves(bits)))
    try:
        for start, guess in turns.items():
            total, weights = chances(policies[start], listed(shortlist.everywhere(start)))
            partner, needed = race.onward[start]
            later = sum([w * turns[partner + r] for r, w in weights.items() if r < needed])
            doubt = max(doubt, abs(total * (guess - scale) - later) // total + 1)
        if doubt < scale and all(guess > 0 for guess in turns.values()):
            return fmpq(turns[0], scale + doubt), fmpq(turns[0], scale - doubt)
    except KeyError:
        raise ProofError("the race can reach a position that has no length") from None
    raise ProofError("the length of the race does not solve its equations")


def _chances(turn: "Turn", policy: tuple[int, ...], listed: Set[int]) -> tuple[int, dict[int, int]]:
    """A total, and the weight of each result."""
    if not listed >= set(policy):
        raise ProofError("a policy of the race makes a move that is barred, or is not best")
    total = prod(turn.moves[move].total for move in policy)
    weights = defaultdict(int, {0: total})
    for move in sorted(policy):
        node, _, outcomes, parts = turn.moves[move]
        if node not in weights:
            raise ProofError("a policy of the race makes a move where it has not arrived")
        share = weights.pop(node) // parts
        for weight, to in outcomes:
            weights[to] += weight * share
    if any(to >= 0 for to in weights):
        raise ProofError("a policy of the race has no move somewhere that it arrives")
    common = gcd(total, *weights.values())
    return total // common, {~to: weight // common for to, weight in weights.items()}


def _ceiling(race: "Race", values: "Values", start: int, listed: list[int]) -> Any:
    """The worth of the best play among these moves, rounded up."""
    partner, needed = race.onward[start]
    won = race.offset * values.scale
    moves = race.turn.moves
    worths = dict[int, Any]()
    for move in reversed(listed):
        node, _, outcomes, total = moves[move]
        worth = total - 1
        for weight, to in outcomes:
            if to < 0 and to not in worths:
                worths[to] = (
                    won + race.sign * values.numerators[partner + ~to] if ~to < needed else won
                )
            worth += weight * worths[to]
        worth //= total
        if node not in worths or worth > worths[node]:
            worths[node] = worth
    return worths[0]


def _longest_odds(turn: "Turn") -> int:
    """No path through the turn has a chance below one in this many."""
    odds = [1] * len(turn.offered)
    for node, _, outcomes, total in reversed(turn.moves):
        for weight, to in outcomes:
            odds[node] = max(odds[node], -(-total * (odds[to] if to >= 0 else 1) // weight))
    return odds[0]
