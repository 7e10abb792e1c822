"""A game's answers held against floats and a simulation, both of which play the plain rules."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

from derive.errors import LimitError
from derive.games import Game
from derive.games.finite import FiniteAnalysis
from derive.games.language import STOP, FileGame
from derive.games.rules import ActionName, State
from numeric import games as floats
from numeric.tables import MOST_OUTCOMES, Floats
from reports.chapters import checks
from reports.chapters.checks import Check

_FLOAT_RANGE = 10**100  # squares of results must still fit, and must not round to zero
_ENDLESS = 10**9  # moves
_PAST_THE_HORIZON = 30_000  # outcomes, at the least, by which floats look further than the solver


class Evidence:
    def __init__(self, game: Game, analysis: FiniteAnalysis, seed: int) -> None:
        self.game, self.analysis, self.best, self.seed = game, analysis, analysis.solution, seed
        size = analysis.largest_amount or 1
        self.fits_floats = Fraction(1, _FLOAT_RANGE) < size < _FLOAT_RANGE
        self.scale = float(size) if self.fits_floats else 0
        self.misfit = checks.TOO_LARGE if size > 1 else "the numbers are too small for floats"

    @cached_property
    def played(self) -> Floats | None:
        """The results of simulated games, unless they are too costly."""
        if not self.fits_floats or self.analysis.outcomes > 4 * MOST_OUTCOMES:
            return None
        try:
            trials = checks.affordable_trials(self._moves() * self.game.players)
            return floats.play(self.game, self._action, trials, self.seed) if trials else None
        except (LimitError, OverflowError):
            return None

    def checks(self) -> Iterator[Check]:
        if not self.fits_floats:
            yield from (Check(r, skipped=self.misfit) for r in ("Value iteration", "Simulation"))
            return
        truths = self.best.seat_values
        try:
            routes = checks.by_seat("Value iteration", len(truths))
            for route, found, truth in zip(routes, self._iterated(), truths, strict=True):
                yield checks.approximate(route, found, truth, 1e-9 * self.scale)
        except LimitError as error:
            yield Check("Value iteration", skipped=error.problem)
        if self.played is None:
            yield Check("Simulation", skipped="the game is too large or too long to simulate")
            return
        routes = checks.by_seat("Simulation", len(truths))
        for route, column, truth in zip(routes, self.played.T, truths, strict=True):
            yield checks.sampled(route, column, truth, self.scale, self.seed)

    def _moves(self) -> int:
        """About how long a simulated game is."""
        discount = float(self.game.discount)
        fading = math.log(floats.FADED) / math.log(discount) if discount < 1 else math.inf
        moves = fading if self.analysis.may_never_end else self.analysis.draws_as_played
        return math.ceil(min(moves, fading, _ENDLESS))

    def _action(self, state: State) -> ActionName:
        horizon = self.analysis.horizon
        return STOP if horizon is not None and state.score > horizon else self.best.action(state)

    def _iterated(self) -> tuple[float, ...]:
        size, stop_after = self.analysis.outcomes, None
        if isinstance(self.game, FileGame) and self.analysis.horizon is not None:
            faces = len(self.game.spec.faces)
            size = stop_after = 2 * self.analysis.states * (faces + 2) + _PAST_THE_HORIZON
        if size > MOST_OUTCOMES:
            raise LimitError(self.game.title, f"it would take over {MOST_OUTCOMES:,} outcomes")
        return floats.value_within(self.game, stop_after)
