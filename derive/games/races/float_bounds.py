"""Guessing bounds on every value of a race for two, in floats. The checker decides if they hold.

Let one player pay the other a small toll for every turn that is played. The payer's values are then
a little too low and the other's a little too high, each by the margin that the checker asks for.
Padding a single guess would not do, because tied actions can lead to games of different lengths.

Banked points never fall, so the starts are solved by their sum of banks, highest first. Within such
a layer a start and its partner depend only on each other. One pass back through the turn gives the
worth of a start, and its slope against the partner's value, which is all that Newton's method
needs. A few layers are solved together as a band, as few turns lead from one of them to another.

In that pass, values have a row for each node and then for each result, and a column for each start.
Each carries a slope as its imaginary part. NumPy orders complex numbers by their real parts, so the
slope of the best move comes along for free.
"""

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from derive.games.arrays import offsets, owners
from derive.games.races.model import Bounds, Race, Turn

Array = NDArray[Any]

_MOST_DENSE = 16  # nodes in a level
_WIDEST_BAND = 4  # layers; with more, the extra rounds tell
_BAND_WORK = 10_000  # outcomes times banks in a level; with fewer, NumPy's overhead tells
_NEWTON_ROUNDS = 8  # then the players improve in turn, which is slower but cannot cycle
_MOST_ROUNDS = 200
_GAPS_AT_ONCE = 64
_EPSILON = 2.0**-53
_NOISE = 8 * _EPSILON  # which even a short pass may not get below


class _Option(NamedTuple):
    """One move for each node of a level."""

    moves: Array
    rows: Any  # of the values that they lead to, or None if the chances are sparse
    chances: Any  # by move and row; None if each move is sure to lead to its own row


class Level(NamedTuple):
    """Nodes that do not lead to each other. One with fewer moves than the rest repeats its last."""

    nodes: slice
    options: list[_Option]
    floor: int  # the least of any node


def best(values: Array, levels: list[Level], barred: Array | None) -> Array:
    """Fill in the nodes' rows, and return the first. ``barred`` is by move and column."""
    parts = values.view(float)
    for nodes, options, _ in levels:
        worths = []
        for moves, rows, chances in options:
            if chances is None:
                worth = values[rows]
            else:
                worth = chances.dot(parts if rows is None else parts.take(rows, 0)).view(complex)
            worths.append(worth if barred is None else np.where(barred[moves], -np.inf, worth))
        highest = np.maximum(worths[0], worths[-1], out=values[nodes])
        for worth in worths[1:-1]:
            np.maximum(highest, worth, out=highest)
    return np.asarray(values[0])


def levels_of(turn: Turn, floors: list[int]) -> list[Level]:
    """The last level comes first."""
    size = len(turn.states)
    row_of = [*range(size), *[0] * (turn.cap + 1)]  # a result counts from the back
    for row, points in enumerate(turn.results, start=size):
        row_of[~points] = row
    ends = [0] * size
    end = size
    for node in reversed(range(size)):
        targets = (to for move in turn.offered[node] for _, to in turn.moves[move].outcomes)
        if any(node < to < end for to in targets):
            end = node + 1
        ends[node] = end
    levels = []
    for end, group in groupby(range(size), ends.__getitem__):
        nodes = slice(next(group), end)
        offered = turn.offered[nodes]
        options = [
            _option(turn, [own[min(place, len(own) - 1)] for own in offered], row_of)
            for place in range(max(map(len, offered)))
        ]
        levels.append(Level(nodes, options, min(floors[nodes])))
    return levels[::-1]


def _option(turn: Turn, numbers: list[int], row_of: list[int]) -> _Option:
    moves = [turn.moves[number] for number in numbers]
    rows = [row_of[to] for move in moves for _, to in move.outcomes]
    if len(rows) == len(moves):
        return _Option(np.array(numbers), _index(rows), None)
    shares = [weight / move.total for move in moves for weight, _ in move.outcomes]
    first = offsets([len(move.outcomes) for move in moves])
    if len(moves) > _MOST_DENSE:
        from scipy import sparse  # which a turn with few states need not wait for

        shape = len(moves), len(turn.states) + len(turn.results)
        return _Option(np.array(numbers), None, sparse.csr_array((shares, rows, first), shape))
    used, columns = np.unique(rows, return_inverse=True)
    chances = np.zeros((len(moves), len(used)))
    chances[owners(first), columns] = shares
    return _Option(np.array(numbers), used, chances)


def _index(rows: list[int]) -> slice | Array:
    """A slice if possible, as that copies nothing."""
    step = rows[1] - rows[0] if rows[1:] else 1
    stop = rows[-1] + step
    is_even = step and stop >= 0 and rows == list(range(rows[0], stop, step))
    return slice(rows[0], stop, step) if is_even else np.array(rows)


class Floats:
    """A turn, ready for passes in floats."""

    def __init__(self, turn: Turn, floors: list[int]) -> None:
        self.turn = turn
        self.spare = 61 - max(move.total for move in turn.moves).bit_length()  # of 64 bits
        self.error = _rounding_error(turn, 2.0 ** -max(self.spare, 0))
        self.levels = levels_of(turn, floors)
        self.results = np.array(turn.results)

    def catching_up(self, gaps: int, tie: int) -> Array:
        """By gap, from 0: the chance of winning in a last turn."""
        found = []
        for first in range(0, gaps + 1, _GAPS_AT_ONCE):
            lead = self.results[:, None] - np.arange(first, min(first + _GAPS_AT_ONCE, gaps + 1))
            values = np.empty((len(self.turn.states) + len(lead), lead.shape[1]), complex)
            values[-len(lead) :] = np.where(lead, lead > 0, tie / 2)
            found.append(best(values, self.levels, None).real)
        return np.concatenate(found)


def guess(race: Race, floats: Floats | None = None) -> Bounds | None:
    """None for a lone player, who needs no help, and where floats are too coarse to give any."""
    if race.players == 1:
        return None
    floats = floats or Floats(race.turn, race.floors)
    if floats.spare < 1:
        return None
    sides = race.sides[:2]
    ends = np.empty((2, race.size))
    last = floats.catching_up(race.gaps, race.tie or 0)[:0:-1] if race.gaps else np.empty(0)
    ends[:, race.last_turns.start :] = last + 2 * floats.error * np.array([[-1], [1]])
    tables = None
    for payer, side in enumerate(sides):
        tables = _Tolled(race, floats, payer, ends[1 - payer], tables).solve()
        if tables is None or abs(tables).max() > 2:
            return None
        ends[0, side.starts], ends[1, sides[-1 - payer].starts] = tables.reshape(2, -1)
    lower, upper = (ends * 2**floats.spare).astype(np.int64)
    return Bounds(lower, upper, 2**floats.spare)


def _rounding_error(turn: Turn, unit: float) -> float:
    """The most that one pass can lose, here in floats and in the checker's units together."""
    errors = [0.0] * len(turn.states)
    for node, _, outcomes, total, _, _ in reversed(turn.moves):
        later = sum(weight / total * errors[to] for weight, to in outcomes if to >= 0)
        # Each sum is below 1, and the chances and the products each lose a unit in all.
        rounding = (len(outcomes) / 2 + 1.5) * _EPSILON if total > 1 else 0
        errors[node] = max(errors[node], later + rounding + unit)
    return errors[0] + 2 * (_EPSILON + unit)


class _Tolled:
    """The race with a toll. Arrays of starts have a row for the payer's, and one for partners."""

    def __init__(
        self, race: Race, floats: Floats, payer: int, known: Array, others: Array | None
    ) -> None:
        """``known`` has the last turns, and ``others`` are the tables if the other seat pays."""
        target = race.target
        self.race = race
        self.payer = payer
        # In a long pass, roundings mostly cancel. A lower toll gives closer bounds.
        self.tolerance = max(floats.error / 4, min(floats.error, _NOISE))
        self.toll = floats.error + self.tolerance
        self.levels = floats.levels
        self.results = floats.results
        work = race.turn.outcomes * target
        self.band = band = min(1 + _BAND_WORK * len(self.levels) // work, _WIDEST_BAND)
        self.tables = np.zeros((2, target + band + 1, target + race.turn.cap + band))
        self.tables[:, target:] = 1  # the mover has won there, and the opponent where it is 0
        if race.gaps:
            self.tables[1 - payer, :target, target:-band] = known[race.following[0][target:]].T
        self.is_warm = others is not None
        if others is not None:
            self.tables[:, :target, :target] = others[::-1]
        self.flat = self.tables.reshape(-1)
        self.rows = len(race.turn.states) + len(self.results)
        self.banking = np.searchsorted(self.results, race.turn.in_hand)
        self.room = np.empty(self.rows * band * 2 * target, complex)

    def solve(self) -> Array | None:
        """The payer's values and the other's, each by own bank and the opponent's."""
        target = self.race.target
        bands = np.add.outer(range(target), range(target)).ravel() // self.band
        ordered = np.split(np.argsort(bands, kind="stable"), np.bincount(bands).cumsum()[:-1])
        if all(self._settle(*np.divmod(starts, target)) for starts in reversed(ordered)):
            return self.tables[:, :target, :target]
        return None

    def _settle(self, own: Array, other: Array) -> bool:
        """Each start lies on a line, ``height - slope * partner``, while its play is unchanged."""
        flat = self.flat
        _, size, row = self.tables.shape
        nodes = len(self.race.turn.states)
        cells = np.array([own * row + other, (size + other) * row + own])
        later = sliding_window_view(flat, self.race.turn.cap + 1)
        partners = cells[::-1].ravel()
        values = self.room[: self.rows * cells.size].reshape(self.rows, -1)
        np.subtract(1, later[partners].T[self.results], out=values[nodes:])
        values.imag[nodes] = 1
        near = self.results[self.results < self.band, None]
        needed = self.race.sides[0].stop_at - own[0]
        levels = [level for level in self.levels if level.floor < needed]
        if self.race.gaps:
            for stopped in (level.nodes for level in self.levels if level.floor >= needed):
                values[stopped] = values[nodes + self.banking[stopped]]
        else:
            values[:nodes] = 1  # which stays where every start of the band has already won
        barred = self._barred(own, other)
        tolls = np.array([[-self.toll], [self.toll]])
        # A value changes least along the diagonal, where both players gain alike.
        diagonal = (self.band + 1) // 2 * (row + 1)
        trend = 2 * flat[cells + diagonal] - flat.take(cells + 2 * diagonal, mode="clip")
        heights = slopes = guesses = flat[cells] if self.is_warm else trend.clip(0, 1)
        for count in range(_MOST_ROUNDS):
            flat[cells] = guesses
            values.real[nodes : nodes + len(near)] = 1 - flat[partners + near]
            opening = best(values, levels, barred).reshape(2, -1)
            worths = opening.real + tolls
            is_off = abs(worths - guesses) > self.tolerance
            if not is_off.any():
                return True
            if count < _NEWTON_ROUNDS:
                is_off[:] = True
            else:
                is_off[0] &= ~is_off[1]
            slopes = np.where(is_off, opening.imag, slopes)
            heights = np.where(is_off, worths + opening.imag * guesses[::-1], heights)
            is_endless = 1 - slopes[0] * slopes[1] < self.toll
            heights[0, is_endless] = -1
            slopes[0, is_endless] = 0  # the payer had better resign
            payer = (heights[0] - slopes[0] * heights[1]) / (1 - slopes[0] * slopes[1])
            guesses = np.array([payer, heights[1] - slopes[1] * payer])
        return False

    def _barred(self, own: Array, other: Array) -> Array | None:
        """By move and column: what the follower of a rule does not do."""
        if self.race.rule is None:
            return None
        turn = self.race.turn
        banked, opponent = (other, own) if self.payer else (own, other)
        must_stop = np.array(self.race.floors)[:, None] + banked >= self.race.sides[0].stop_at
        ruled = (
            np.array([[moves[0]] for moves in turn.offered]) + self.race.rule[:, banked, opponent]
        )
        chosen = np.where(must_stop, np.array(turn.banking)[:, None], ruled)
        barred = np.zeros((len(turn.moves), 2, len(own)), bool)
        barred[:, self.payer] = True
        barred[chosen, self.payer, np.arange(len(own))] = False
        return barred.reshape(len(turn.moves), -1)
