"""A continuous game's answers held against a grid and a simulation of the plain rules."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

import numpy as np

from derive.errors import LimitError
from derive.games.continuous import ContinuousAnalysis
from derive.games.language import STOP, Spec
from numeric import continuous
from numeric.continuous import Flags, Floats, Played
from numeric.continuous_grid import Grid
from reports.chapters import checks
from reports.chapters.checks import Check

_FLOAT_RANGE = 10**60  # powers of scores must still fit, and must not round to zero
_RESOLUTION = 10**8  # scores may be this many times the width of the law
_MOST_DRAWS = 20_000  # in one simulated game, on average
_ROUNDING = 1e-12  # of the largest payoff on the grid
_COARSEST = 0.1  # of the largest amount; a check that allows more says nothing


class Evidence:
    def __init__(self, spec: Spec, analysis: ContinuousAnalysis, seed: int) -> None:
        assert spec.law
        self.spec, self.analysis, self.best, self.seed = spec, analysis, analysis.solution, seed
        sizes = analysis.largest_amount or 1, analysis.scale
        place = max(abs(Fraction(n)) for n in (spec.start or 0, *spec.law.arguments[:-1]))
        self.fits_floats = place < _RESOLUTION * analysis.scale and all(
            Fraction(1, _FLOAT_RANGE) < size < _FLOAT_RANGE for size in sizes
        )
        self.draws: float | None = None
        if analysis.draws_as_played is not None:
            self.draws = float(min(analysis.draws_as_played, Fraction(_FLOAT_RANGE)))

    @cached_property
    def played(self) -> Played | None:
        """Simulated games, unless they are too costly."""
        if not self.fits_floats or self.draws is None or self.draws > _MOST_DRAWS:
            return None
        trials = checks.affordable_trials(2 * math.ceil(self.draws))
        return continuous.play(self.spec, self._stops, trials, self.seed) if trials else None

    def checks(self) -> Iterator[Check]:
        if not self.fits_floats:
            for route in "Grid", "Simulation":
                yield Check(route, skipped="the numbers do not fit floats")
            return
        truths, largest = self.best.seat_values, float(self.analysis.largest_amount)
        try:
            values, allowed = self._on_a_grid(largest)
            routes = checks.by_seat("Grid", len(truths))
            for route, found, truth in zip(routes, values, truths, strict=True):
                yield checks.approximate(route, found, truth, allowed)
        except LimitError as error:
            yield Check("Grid", skipped=error.problem)
        if (played := self.played) is None:
            yield Check("Simulation", skipped=checks.TOO_LONG)
            return
        routes, largest = (
            checks.by_seat("Simulation", len(truths)),
            max(largest, self._grid.largest),
        )
        for route, column, truth in zip(routes, played.results.T, truths, strict=True):
            yield checks.sampled(route, column, truth, largest, self.seed)
        with suppress(LimitError):  # what is not given needs no check
            draws = self.best.expected_draws
            yield checks.sampled("Simulation, draws", played.draws, draws, 1, self.seed)
            if self.spec.bust:
                busts = played.busts.astype(float)
                yield checks.sampled(
                    "Simulation, busts", busts, self.best.bust_chance, 1, self.seed
                )

    @cached_property
    def _grid(self) -> Grid:
        top = self.analysis.top
        if top is not None and self.analysis.horizon is not None:
            top += top - (self.spec.start or 0)
        return Grid(self.spec, None if top is None else float(top))

    def _on_a_grid(self, largest: float) -> tuple[tuple[float, ...], float]:
        """The values, and their allowance: each draw may be put on the wrong side of a jump."""
        grid = self._grid
        share = grid.width / float(self.analysis.scale)
        if self.spec.players == 1:
            lasting = 1 / (1 - self.spec.discount) if self.spec.discount < 1 else math.inf
            share *= 1 + float(min(math.inf if self.draws is None else self.draws, lasting))
        allowed = share * largest + _ROUNDING * grid.largest
        if allowed > _COARSEST * largest:
            raise LimitError(self.spec.place, "its cells would be too coarse for this game")
        return grid.values(), allowed

    def _stops(self, seat: int, draws: int, scores: Floats) -> Flags:
        strategy, found = self.analysis.strategy, np.zeros(scores.shape, bool)
        if not draws:
            return ~found if STOP in strategy.opening or seat == strategy.players > 1 else found
        if line := strategy.line(seat, draws):
            for low, high in line.stops:
                least = -np.inf if low is None else float(low)
                found |= (least <= scores) & (scores <= (np.inf if high is None else float(high)))
        horizon = self.analysis.horizon
        return found if horizon is None else found | (scores >= float(horizon))
