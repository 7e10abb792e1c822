"""Guessing bounds on every value of a race for two, in floats. The checker decides if they hold.

Let one player pay the other a small toll for every turn that is played. The payer's values are then
a little too low and the other's a little too high, each by the margin that the checker asks for.
Padding a single guess would not do, because tied actions can lead to games of different lengths.

Banked points never fall, so the starts are solved by their sum of banks, highest first. Within such
a layer a start and its partner depend only on each other. One pass back through the turn gives the
worth of a start, and its slope against the partner's value, which is all that Newton's method
needs. A few layers are solved together as a band, as few turns lead from one of them to another.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from derive.games.races.levels import Array, best, levels_of
from derive.games.races.model import Bounds, Race, Turn

_BAND = 4  # layers; with fewer NumPy's overhead tells, and with more the extra rounds do
_NEWTON_ROUNDS = 8  # then the players improve in turn, which is slower but cannot cycle
_MOST_ROUNDS = 200
_EPSILON = 2.0**-53


def guess(race: Race) -> Bounds | None:
    """None for a lone player, who needs no help, and where floats are too coarse to give any."""
    spare = 60 - max(move.total for move in race.turn.moves).bit_length()  # in a 64-bit integer
    if race.players == 1 or spare < 0:
        return None
    scale = 2**spare
    sides = race.shape[0]
    error = _rounding_error(race.turn, 1 / scale)
    lower = np.empty(race.shape)
    upper = np.empty(race.shape)
    for payer in range(sides):
        if (tables := _Tolled(race, error, payer).solve()) is None or abs(tables).max() > 2:
            return None
        lower[payer], upper[sides - 1 - payer] = tables
    return Bounds((lower * scale).astype(np.int64), (upper * scale).astype(np.int64), scale)


def _rounding_error(turn: Turn, unit: float) -> float:
    """The most that one pass can lose, here in floats and in the checker's units together."""
    errors = [0.0] * len(turn.states)
    for node, _, outcomes, total in reversed(turn.moves):
        later = sum(weight / total * errors[to] for weight, to in outcomes if to >= 0)
        errors[node] = max(errors[node], later + len(outcomes) * _EPSILON + unit)
    return errors[0] + 2 * (_EPSILON + unit)


class _Tolled:
    """The race with a toll. Arrays of starts have a row for the payer's, and one for partners."""

    def __init__(self, race: Race, error: float, payer: int) -> None:
        self.race = race
        self.payer = payer
        self.tolerance = error
        self.toll = 2 * error
        self.levels = levels_of(race.turn)
        self.results = np.array(race.turn.results)
        self.tables = np.zeros((2, race.target + _BAND + 1, 2 * race.target + _BAND))
        self.tables[:, race.target :] = 1  # the mover has won there, and the opponent where it is 0
        self.flat = self.tables.reshape(-1)
        self.rows = len(race.turn.states) + len(self.results)
        self.room = np.empty(self.rows * _BAND * 2 * race.target, complex)

    def solve(self) -> Array | None:
        """The payer's values and the other's, each by own bank and the opponent's."""
        target = self.race.target
        bands = np.add.outer(range(target), range(target)).ravel() // _BAND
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
        later = sliding_window_view(flat, self.race.target + 1)
        partners = cells[::-1].ravel()
        values = self.room[: self.rows * cells.size].reshape(self.rows, -1)
        values[:nodes] = 1  # which stays where every start of the band has already won
        np.subtract(1, later[partners].T[self.results], out=values[nodes:])
        values.imag[nodes] = 1
        near = self.results[self.results < _BAND, None]
        levels = [level for level in self.levels if level.in_hand + own[0] < self.race.target]
        barred = self._barred(own, other)
        tolls = np.array([[-self.toll], [self.toll]])
        # A value changes least along the diagonal, where both players gain alike.
        diagonal = (_BAND + 1) // 2 * (row + 1)
        guesses = (2 * flat[cells + diagonal] - flat.take(cells + 2 * diagonal, mode="clip")).clip(
            0, 1
        )
        heights = slopes = guesses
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
        has_won = np.array(turn.in_hand)[:, None] + banked >= self.race.target
        ruled = (
            np.array([[moves[0]] for moves in turn.offered]) + self.race.rule[:, banked, opponent]
        )
        chosen = np.where(has_won, np.array(turn.banking)[:, None], ruled)
        barred = np.zeros((len(turn.moves), 2, len(own)), bool)
        barred[:, self.payer] = True
        barred[chosen, self.payer, np.arange(len(own))] = False
        return barred.reshape(len(turn.moves), -1)
