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
the turn's rarest path, and twice the target is never banked before the last turn, so
N = (4 target + 1) / c. If d is 0, V is exact.

**The horizon.** If the round is finished, seat 1 may play on past the target. Let Z(g) be seat 2's
chance in a last turn that starts g behind. Against a bank of j, stopping on a total of H or more
wins at least 1 - Z(H - j). Any other move banks nothing with at least some chance q, and seat 2
then wins at least Z(target - j). So stopping is best from H up if Z(H - j) < q Z(target - j) for
every j.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise, starmap
from math import gcd
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from derive.certified import Enclosure
from derive.errors import ProofError
from derive.games.arrays import Flags

if TYPE_CHECKING:
    from derive.games.races.model import Bounds, Race, Side, Turn, Values

_CELLS_AT_ONCE = 2_000_000
_FEWEST_STARTS = 100  # at once, or NumPy's overhead would tell
_MOST_BATCHED = 1000  # starts; with more, gathering rows costs more than the overhead that it saves
_IS_UPPER = np.arange(2, dtype=np.int64).reshape(2, 1, 1)
_CERTAIN = 2**62
_BARRED = np.iinfo(np.int64).min


@dataclass(frozen=True)
class Shortlist:
    """For each start, as bits, the moves that the rules allow and no bound has ruled out."""

    kept: bytes
    reached: bytes  # only those that such moves can lead to
    width: int  # bytes for one start
    laws: dict[tuple[int, ...], "Law"] = field(default_factory=dict, compare=False)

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


class Law(NamedTuple):
    """The weights with which a policy banks each result, and goes bust."""

    total: int
    weights: dict[int, int]
    busts: int


def confirm_bounds(race: "Race", bounds: "Bounds | None") -> Shortlist:
    """Without bounds, every move that the rules allow is kept."""
    turn = race.turn
    if bounds:
        ends = bounds.lower, bounds.upper
        largest = bounds.scale + 1 + max(max(int(end.max()), -int(end.min())) for end in ends)
        overflows = largest * max(move.total for move in turn.moves) >= 2**63
        is_misfit = bounds.scale % 2 or any(end.shape != (race.size,) for end in ends)
        if overflows or is_misfit or bounds.scale < 1 or race.players != 2:
            raise ProofError("the bounds on the race are out of range")
    batches = _batches(turn, are_single=race.size > _MOST_BATCHED) if bounds else []
    packed = np.empty((2, race.size, -(-len(turn.moves) // 8)), np.uint8)
    for side, following in zip(race.sides, race.following, strict=True):
        starts = np.reshape(side.starts, (side.banks, side.opponents))
        shorts = (side.stop_at - np.array(race.floors)).clip(0, side.banks)
        for columns in _blocks(turn, side):
            kept = _allowed(race, side, shorts, columns)
            if bounds:
                is_ruled = race.rule is not None and not side.first
                values = _with_results(race, bounds, following[:, columns], side.banks)
                for batch in batches:
                    _go_back(batch, values, shorts[batch.nodes], kept, is_ruled=is_ruled)
                low, high = values[0]
                own = starts[:, columns]
                if not ((bounds.lower[own] < low) & (high < bounds.upper[own])).all():
                    raise ProofError(
                        "one more turn does not lie strictly within the bounds on the race"
                    )
            for bits, flags in zip(packed, (kept, _reached(turn, kept)), strict=True):
                bits[starts[:, columns]] = np.packbits(flags.transpose(1, 2, 0).copy(), axis=2)
    if race.tie is not None:
        _confirm_horizon(race, bounds)
    return Shortlist(packed[0].tobytes(), packed[1].tobytes(), packed.shape[-1])


def _blocks(turn: "Turn", side: "Side") -> list[slice]:
    """The opponent's banks, in even parts that are worked at once."""
    starts = max(_CELLS_AT_ONCE // len(turn.moves), _FEWEST_STARTS)
    count = min(max(round(len(side.starts) / starts), 1), side.opponents)
    edges = (side.opponents * part // count for part in range(count + 1))
    return list(starmap(slice, pairwise(edges)))


def _confirm_horizon(race: "Race", bounds: "Bounds | None") -> None:
    """Seat 1 stops in time, and every gap that it can leave has its last turn."""
    turn = race.turn
    target = race.target
    horizon = race.horizon
    passed = [0, *[turn.cap] * (len(turn.offered) - 1)]  # as the model has it, but found anew
    highest = 0
    for node, _, outcomes, *_ in turn.moves:
        before = passed[node]
        here = max(before, turn.in_hand[node])
        for _, to in outcomes:
            if to >= 0:
                passed[to] = min(passed[to], here)
        ends = [~to for _, to in outcomes if to < 0] if here < horizon else []
        for points, held in (turn.in_hand[node], before), (max(ends, default=0), here):
            if held < horizon:
                highest = max(highest, points + min(target, horizon - held) - 1)
    if list(map(max, passed, turn.in_hand)) != race.floors:
        raise ProofError("a node of the turn is left out that play can come to")
    is_whole = turn.results[-1] < turn.cap
    if not target <= horizon or highest > race.gaps or not (is_whole or race.gaps < turn.cap):
        raise ProofError("a last turn is left out of the race")
    if race.rule is not None:
        _confirm_rule_stops(race, race.rule)
        return
    if (risk := _least_risk(turn, horizon - target + 1, race.gaps)) is None:
        return
    if bounds is None or horizon > race.gaps:
        raise ProofError("the first seat is made to stop without proof")
    for bank in range(target):
        catching_up = int(bounds.upper[race.start(bank, horizon)])
        if catching_up * _CERTAIN >= risk * int(bounds.lower[race.start(bank, target)]):
            raise ProofError("stopping is not proved best from the horizon up")


def _confirm_rule_stops(race: "Race", rule: NDArray[Any]) -> None:
    """A seat that follows a rule has to stop at the horizon of its own accord."""
    turn = race.turn
    reached = np.zeros(rule.shape, bool)
    reached[0] = True
    for number, (node, _, outcomes, *_) in enumerate(turn.moves):
        is_made = reached[node] & (rule[node] == number - turn.offered[node].start)
        is_beyond = is_made[max(race.horizon - turn.in_hand[node], 0) :]
        if number != turn.banking[node] and is_beyond.any():
            raise ProofError("the rule is made to stop where it would play on")
        for target in (to for _, to in outcomes if to >= 0):
            reached[target] |= is_made


def _least_risk(turn: "Turn", low: int, high: int) -> int | None:
    """The least chance of banking nothing after playing on with so much in hand, if that can be."""
    risks = [_CERTAIN] * len(turn.offered)
    least = None
    for move in reversed(turn.moves):
        node, _, outcomes, total = move[:4]
        risk = sum(w * (risks[to] if to >= 0 else _CERTAIN * (to == ~0)) for w, to in outcomes)
        risks[node] = min(risks[node], risk // total)
        is_no_better = move.is_sure_ending and ~outcomes[0][1] <= turn.in_hand[node]
        if low <= turn.in_hand[node] <= high and not is_no_better:
            least = min(_CERTAIN if least is None else least, risk // total)
    return least


def _allowed(race: "Race", side: "Side", shorts: NDArray[np.intp], columns: slice) -> Flags:
    """By move, own bank and the opponent's. From ``shorts`` up, a node's mover has had to stop."""
    turn = race.turn
    counts = np.fromiter(map(len, turn.offered), np.intp)
    is_open = np.arange(side.banks) < shorts[:, None]
    allowed = is_open.repeat(counts, axis=0)[..., None].repeat(columns.stop - columns.start, axis=2)
    if race.rule is not None and not side.first:
        places = np.arange(len(allowed)) - (counts.cumsum() - counts).repeat(counts)
        allowed &= race.rule[:, :, columns].repeat(counts, axis=0) == places[:, None, None]
    allowed[turn.banking] |= ~is_open[..., None]
    return allowed


class _Batch(NamedTuple):
    """Like nodes that do not lead to each other. A field is by node, or for one a number."""

    nodes: Any
    banking: Any  # the row of what is in hand
    moves: list[tuple[Any, list[tuple[Any, Any]], Any]]  # numbers, weights with rows, and totals


def _batches(turn: "Turn", *, are_single: bool) -> list[_Batch]:
    """The last first. Values have a row for each node, and then for each result."""
    size = len(turn.offered)
    rows = [*range(size), *[0] * (turn.cap + 1)]
    for row, points in enumerate(turn.results, start=size):
        rows[~points] = row
    heights = [0] * len(rows)
    alike = defaultdict(list)
    for node in reversed(range(size)):
        own = [turn.moves[move].outcomes for move in turn.offered[node]]
        heights[node] = 1 + max([heights[to] for outcomes in own for _, to in outcomes])
        likeness = (node,) if are_single else tuple(map(len, own))
        alike[heights[node], likeness].append(node)

    def column(entries: Any, *, is_factor: bool = False) -> Any:
        return (
            entries[0]
            if len(entries) == 1
            else np.reshape(entries, (-1, 1, 1, 1) if is_factor else -1)
        )

    batches = []
    for _, nodes in sorted(alike.items()):
        moves = []
        for numbers in zip(*map(turn.offered.__getitem__, nodes), strict=True):
            listed = list(map(turn.moves.__getitem__, numbers))
            terms = [
                (column([w for w, _ in face], is_factor=True), column([rows[to] for _, to in face]))
                for face in zip(*(move.outcomes for move in listed), strict=True)
            ]
            totals = column([move.total for move in listed], is_factor=True)
            moves.append((column(numbers), terms, totals))
        batches.append(
            _Batch(column(nodes), column([rows[~turn.in_hand[n]] for n in nodes]), moves)
        )
    return batches


def _with_results(
    race: "Race", bounds: "Bounds", following: NDArray[np.intp], banks: int
) -> NDArray[np.int64]:
    """By row, end (lower, upper), own bank and the opponent's. The nodes are left blank."""
    turn = race.turn
    lower, upper, one = bounds
    over = list(race.finished(one).values())
    banked = one - np.array([np.append(upper, over), np.append(lower, over)])[:, following]
    values = np.empty(
        (len(turn.offered) + len(turn.results), 2, banks, following.shape[1]), np.int64
    )
    for row, points in enumerate(turn.results, start=len(turn.offered)):
        values[row] = banked[:, points : points + banks]
    return values


def _go_back(
    batch: _Batch, values: NDArray[np.int64], shorts: Any, kept: Flags, *, is_ruled: bool
) -> None:
    """Fill in the values of these nodes, and drop their moves that are proved not to be best."""
    short = shorts.max()
    values[batch.nodes, :, short:] = values[batch.banking, :, short:]
    if not short:
        return
    worths = []
    for numbers, terms, totals in batch.moves:
        worth = _mean([(weights, values[rows, :, :short]) for weights, rows in terms], totals)
        if is_ruled or shorts.min() < short:
            worth = np.where(kept[numbers, :short][..., None, :, :], worth, _BARRED)
        worths.append(worth)
    values[batch.nodes, :, :short] = best = reduce(np.maximum, worths)
    if len(worths) == 1:
        return
    for (numbers, _, _), worth in zip(batch.moves, worths, strict=True):
        kept[numbers, :short] &= worth[..., 1, :, :] >= best[..., 0, :, :]


def _mean(terms: list[tuple[Any, NDArray[np.int64]]], totals: Any) -> NDArray[np.int64]:
    """The lower end is rounded down, and the upper end up."""
    first, *rest = (term if np.isscalar(w) and w == 1 else w * term for w, term in terms)
    if np.isscalar(totals) and totals == 1:
        return first
    mean: NDArray[np.int64] = first + (totals - 1) * _IS_UPPER
    for term in rest:
        mean += term
    mean //= totals
    return mean


def _reached(turn: "Turn", kept: Flags) -> Flags:
    """A set of starts is held as the bits of an integer."""
    packed = np.packbits(kept.reshape(len(kept), -1), axis=1)
    width = packed.shape[1]
    raw = packed.tobytes()
    nodes = [-1, *[0] * (len(turn.offered) - 1)]
    found = bytearray(len(raw))
    for number, move in enumerate(turn.moves):
        if starts := nodes[move.node]:
            own = slice(number * width, (number + 1) * width)
            starts &= int.from_bytes(raw[own])
            found[own] = starts.to_bytes(width)
            for _, to in move.outcomes if starts else ():
                if to >= 0:
                    nodes[to] |= starts
    bits = np.frombuffer(found, np.uint8).reshape(packed.shape)
    return np.unpackbits(bits, axis=1, count=kept[0].size).view(bool).reshape(kept.shape)


def confirm_values(race: "Race", shortlist: Shortlist, values: "Values") -> None:
    numerators = values.numerators
    over = race.finished(values.scale)
    is_misfit = values.scale % 2 or any(numerators.get(at) != over[at] for at in over)
    if values.scale < 1 or values.radius < 0 or is_misfit:
        raise ProofError("the values of the race are out of range")
    won = race.offset * values.scale
    slack = values.radius // ((4 * race.target + 1) * _longest_odds(race.turn))
    plays: dict[tuple[bytes, int], tuple[list[int], Law]] = {}
    idle = set()
    try:
        for start in numerators.keys() - over.keys():
            policy = values.policies[start]
            if (key := (shortlist.live(start), id(policy))) not in plays:
                listed = shortlist.moves(key[0])
                law = _listed_law(race.turn, shortlist, policy, listed)
                plays[key] = listed if len(listed) > len(policy) else [], law
            listed, (total, weights, _) = plays[key]
            after = race.after(start)
            numerator = numerators[start]
            later = sum([w * numerators[after[r]] for r, w in weights.items()])
            shortfall = total * (numerator - won if race.sign > 0 else won - numerator) - later
            if shortfall and abs(shortfall) > total * slack:
                raise ProofError("a policy of the race does not attain its value")
            if listed and _ceiling(race, values, start, listed) > numerator + slack:
                raise ProofError("some play of the race is worth more than its value")
            if after[0] < race.size and not any(weights):
                idle.add(start)
    except KeyError:
        raise ProofError("the race can reach a position that has no value") from None
    if any(race.rule is None or race.after(start)[0] in idle for start in idle):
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
    doubt = 0
    laws: dict[tuple[bytes, int], Law] = {}
    try:
        for start, guess in turns.items():
            later = 0
            total = 1
            if (after := race.after(start))[0] < race.size:  # or it is the last, however it goes
                if (key := (shortlist.everywhere(start), id(policies[start]))) not in laws:
                    laws[key] = _listed_law(
                        race.turn, shortlist, policies[start], shortlist.moves(key[0])
                    )
                total, weights, _ = laws[key]
                later = sum(
                    [w * turns[after[r]] for r, w in weights.items() if after[r] < race.size]
                )
            doubt = max(doubt, abs(total * (guess - scale) - later) // total + 1)
        if doubt < scale and all(guess > 0 for guess in turns.values()):
            opening = turns[race.opening]
            return fmpq(opening, scale + doubt), fmpq(opening, scale - doubt)
    except KeyError:
        raise ProofError("the race can reach a position that has no length") from None
    raise ProofError("the length of the race does not solve its equations")


def bust_chance(race: "Race", shortlist: Shortlist, policy: tuple[int, ...]) -> fmpq:
    """That of the first turn."""
    listed = shortlist.moves(shortlist.everywhere(race.opening))
    law = _listed_law(race.turn, shortlist, policy, listed)
    return fmpq(law.busts, law.total)


def _listed_law(
    turn: "Turn", shortlist: Shortlist, policy: tuple[int, ...], listed: list[int]
) -> Law:
    if not set(listed).issuperset(policy):
        raise ProofError("a policy of the race makes a move that is barred, or is not best")
    return law_of(turn, shortlist, policy)


def law_of(turn: "Turn", shortlist: Shortlist, policy: tuple[int, ...]) -> Law:
    """Each is worked out once. The solver may read it too."""
    if policy in shortlist.laws:
        return shortlist.laws[policy]
    total = turn.denominator
    weights = defaultdict(int, {0: total})
    busts = 0
    for move in sorted(policy):
        node, _, outcomes, parts, busting, _ = turn.moves[move]
        if node not in weights:
            raise ProofError("a policy of the race makes a move where it has not arrived")
        share, rest = divmod(weights.pop(node), parts)
        if rest:
            raise ProofError("the chances of a turn do not have its denominator")
        busts += busting * share
        for weight, to in outcomes:
            weights[to] += weight * share
    if any(to >= 0 for to in weights):
        raise ProofError("a policy of the race has no move somewhere that it arrives")
    common = gcd(total, busts, *weights.values())
    results = {~to: weight // common for to, weight in weights.items()}
    return shortlist.laws.setdefault(policy, Law(total // common, results, busts // common))


def _ceiling(race: "Race", values: "Values", start: int, listed: list[int]) -> Any:
    """The worth of the best play among these moves, rounded up."""
    after = race.after(start)
    won = race.offset * values.scale
    moves = race.turn.moves
    worths = dict[int, Any]()
    for move in reversed(listed):
        node, _, outcomes, total, _, _ = moves[move]
        worth = total - 1
        for weight, to in outcomes:
            if to < 0 and to not in worths:
                worths[to] = won + race.sign * values.numerators[after[~to]]
            worth += weight * worths[to]
        worth //= total
        if node not in worths or worth > worths[node]:
            worths[node] = worth
    return worths[0]


def _longest_odds(turn: "Turn") -> int:
    """No path through the turn has a chance below one in this many."""
    odds = [1] * len(turn.offered)
    for node, _, outcomes, total, _, _ in reversed(turn.moves):
        for weight, to in outcomes:
            odds[node] = max(odds[node], -(-total * (odds[to] if to >= 0 else 1) // weight))
    return odds[0]
