"""A game with continuous draws by backward induction on a grid of floats, from the plain rules."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from derive.errors import LimitError
from derive.games.language import Call, Formula, Spec
from numeric.continuous import Flags, Floats, evaluate, on_the_start
from numeric.laws import in_floats

_CELLS_ALONE = 36_000
_CELLS_AT_A_TABLE = 300  # its states are pairs of cells
_MOST_WORK = 400_000_000  # cells, over all the steps


class Grid:
    """Every score is moved to the middle of its cell. In a sum, nobody draws above ``top``."""

    def __init__(self, spec: Spec, top: float | None, share: float = 1) -> None:
        """It has this ``share`` of the usual number of cells."""
        assert spec.law
        self.spec = spec
        self.law = in_floats(spec.law)
        self.work = 0
        low = self.law.low
        high = self.law.high
        count = round(share * (_CELLS_ALONE if spec.players == 1 else _CELLS_AT_A_TABLE))
        if top is not None:
            self.top = top
            low = float(spec.start or 0)
            reach = high
            high = top + reach if spec.players == 1 else top
        else:
            self.top = math.inf
        self.width = (high - low) / count
        self.scores = np.asarray(low + self.width * (np.arange(count) + 0.5), float)
        self.first_draws = np.asarray(self.scores - (low if spec.is_sum else 0), float)
        self.first_chances = self._chances(self.first_draws)
        self.scores = self.law.draw(self.scores)
        self.first_draws = self.law.draw(self.first_draws)
        self.steps = np.asarray(self.width * np.arange(count), float)
        self.step_chances = self._chances(self.steps)

    @cached_property
    def largest(self) -> float:
        """The size of the largest payoff, which may be far too rare for a simulation to meet."""
        if self.spec.players > 1:
            return 1.0
        counts = {1, int(self.spec.max_draws or self.spec.draws_cap())}
        payoffs = ((evaluate(self.spec.payoff, self.scores, self.scores, n), n) for n in counts)
        living = (
            self._surviving(payoff, self.scores, self.first_chances, n) for payoff, n in payoffs
        )
        return max(float(np.abs(payoff).max()) for payoff, _ in living)

    def values(self) -> tuple[float, ...]:
        """The value to each seat."""
        spec = self.spec
        scores = self.scores
        if spec.players > 1:
            return self._seats()
        mean = self._turn(lambda draws: evaluate(spec.payoff, scores, scores, draws)[None], 0.0)
        if spec.start is None:
            return (float(mean[0]),)
        stop = on_the_start(spec.payoff, spec)
        draw = float(self._net(mean[0]))
        return (stop if on_the_start(spec.must_stop, spec) else max(stop, draw),)

    def _seats(self) -> tuple[float, ...]:
        """The state is the score and the best score, which in the first row is nobody's.

        ``wins`` has the chances of the leader and of each later seat, for each best score.
        """
        count = len(self.scores)
        ahead = np.sign(np.arange(count) - np.arange(-1, count)[:, None]) / 2 + 0.5
        wins = np.ones((1, count + 1))
        for _ in range(self.spec.players):
            leading = np.insert(wins[:, 1:], 1, 0.0, axis=0)[:, None, :]
            losing = np.insert(wins, 0, 0.0, axis=0)[:, :, None]
            stop = ahead * leading + (1 - ahead) * losing
            means = self._turn(partial(_always, stop), losing, ahead == 0)
            if self.spec.start is not None and len(wins) == 1:
                means[:, 0] = 1, 0  # facing nobody, the last seat need not draw
            wins = means[[1, 0, *range(2, len(means))]]
        return tuple(map(float, wins[1:, 0]))

    def _turn(
        self, stop: Callable[[int], Floats], bust: Floats | float, behind: Flags | bool = False
    ) -> Floats:
        """The mean results after the first draw. The player chooses by the first of them."""
        spec = self.spec
        scores = self.scores
        last = int(spec.max_draws or spec.draws_cap())
        # One seat's ties decide the others' chances, so rounding must not break them.
        slack = 1e-14 if spec.players > 1 else 0

        def choose(draws: int, following: Floats) -> Floats:
            draw = self._net(self._mean(following, bust, draws + 1))
            stopping = stop(draws)
            is_free = (evaluate(spec.must_stop, scores, scores, draws) == 0) & (scores < self.top)
            return np.where(is_free & (behind | (draw[0] > stopping[0] + slack)), draw, stopping)

        value = stop(last)
        noise = 1e-15 * np.abs(value).max()
        while not spec.max_draws:
            before = value
            value = choose(last, value)
            if np.abs(value - before).max() <= 1e-11 * np.abs(value).max() + noise:
                break
        for draws in reversed(range(1, last)):
            value = choose(draws, value)
        gain, chances = self._surviving(value - bust, self.first_draws, self.first_chances, 1)
        return np.asarray((bust + (gain @ chances)[..., None])[..., 0])

    def _mean(self, value: Floats, bust: Floats | float, draws: int) -> Floats:
        """The mean from each score. In a sum, what passes the last cell is a bust."""
        self.work += value.size * (8 if self.spec.is_sum else 1)
        if self.work > _MOST_WORK:
            raise LimitError(self.spec.place, "the grid would take too many steps")
        if not self.spec.is_sum:
            gain, chances = self._surviving(value - bust, self.scores, self.first_chances, draws)
            return np.asarray(bust + (gain @ chances)[..., None])
        gain, chances = self._surviving(value - bust, self.steps, self.step_chances, draws)
        size = 2 * len(chances)
        product = np.fft.rfft(gain, size) * np.fft.rfft(chances, size).conj()
        return np.asarray(bust + np.fft.irfft(product, size)[..., : len(chances)])

    def _surviving(
        self, gain: Floats, draw: Floats, chances: Floats, draws: int
    ) -> tuple[Floats, Floats]:
        """The gains and the chances, with 0 for the scores and the draws that bust."""
        for part in _alternatives(self.spec.bust):
            if self.spec.is_sum and "draw" in part.names:
                chances = chances * (evaluate(part, draw, draw, draws) == 0)
            else:
                gain = gain * (evaluate(part, self.scores, self.scores, draws) == 0)
        return gain, chances

    def _net(self, mean: Floats) -> Floats:
        return float(self.spec.discount) * mean - float(self.spec.cost)

    def _chances(self, middles: Floats) -> Floats:
        edges = np.append(middles - self.width / 2, middles[-1] + self.width / 2)
        return np.diff(self.law.below(edges))


def _always(stop: Floats, draws: int) -> Floats:
    return stop


def _alternatives(condition: Formula | None) -> list[Formula]:
    if condition and isinstance(condition.tree, Call) and condition.tree.operator == "or":
        parts = (replace(condition, tree=tree) for tree in condition.tree.operands)
        return [each for part in parts for each in _alternatives(part)]
    return [condition] if condition else []
