"""What is particular to the chapter on a game with continuous draws."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from derive.certified import bounds
from derive.decimals import Places
from derive.errors import LimitError
from derive.games import continuous
from derive.games.language import STOP, Spec
from derive.games.strategy import Line
from derive.samples import spaced
from numeric.continuous import Flags, Floats, Played, play
from numeric.continuous_grid import Grid
from reports.chapters import evidence
from reports.chapters.evidence import Found, Route
from reports.chapters.game import figures, tables
from reports.chapters.game.chapter import GameChapter
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Math

_RESOLUTION = 10**8  # scores may be this many times the width of the law
_ROUNDING = 1e-10  # of the largest payoff on the grid, for each draw
_LONGEST_ROUNDED = 1e9  # draws
# Their cells end in different places, so that all are very unlikely to err just as the finest does.
_COARSER = (0.9031, 0.7703, 0.6101, 0.4697)
_SAFETY = 12
_MOST_DERIVED = 3  # seats


class ContinuousChapter(GameChapter[continuous.Solver]):
    details = "chapters/continuous.j2"
    spec: Spec

    @property
    def busts_at_once(self) -> bool:
        return self.solved.busts_at_once

    @property
    def has_close_call(self) -> bool:
        return not all(line.is_proved for line in self.solved.strategy.lines)

    @cached_property
    def plotted(self) -> Line | None:
        """The first seat's first line in which the best action changes, or else its first."""
        lines = [line for line in self.solved.strategy.lines if line.seat == 1]
        return max(lines, key=lambda line: len(line.spans) > 1, default=None)

    def threshold_name(self, line: Line) -> str:
        """That of the line's highest threshold."""
        name = f"seat {line.seat}'s" if self.spec.players > 1 else "the"
        name += " highest threshold" if line.spans[2:] else " threshold"
        if not self.solved.counts_draws:
            return name
        draws = f"{line.draws[0]} or later" if line.is_open else line.draws[-1]
        return f"{name} after draw {draws}"

    @cached_property
    def balanced_seats(self) -> dict[int, Line]:
        """A few of the seats that have something to weigh, each with the line that is derived."""
        seats = spaced(range(1, max(self.spec.players, 2)), _MOST_DERIVED)
        return {seat: line for seat in seats if (line := self.solved.balanced(seat))}

    @property
    def chased_seats(self) -> list[int]:
        """Those of them that face only seats which stop as soon as they are ahead."""
        return list(filter(self.solved.faces_chasers, self.balanced_seats))

    @property
    def failing(self) -> list[tuple[Math | None, Fraction, Fraction]]:
        """The pieces of such a seat's chance of failing that the equations read, if all fit."""
        lowest = min(bounds(self.balanced_seats[n].spans[-1].low)[0] for n in self.chased_seats)
        pieces = [
            (self.formula(term), low, high)
            for (low, term), (high, _) in pairwise(self.solved.failing)
            if high > lowest
        ]
        return pieces if all(term for term, _, _ in pieces) else []

    def _every_decision(self, places: Places) -> list[list[str]]:
        columns = ["seat", "draws", "low", "high", "action", "best_actions"]
        return tables.ranges(self.solved.table(), columns, places)

    def _summary(self, places: Places, headline: bool) -> Iterator[str]:
        yield from super()._summary(places, headline)
        if not headline:
            from reports.chapters.game import equation_text  # it imports SymPy

            names = {seat: self.threshold_name(line) for seat, line in self.balanced_seats.items()}
            yield from equation_text.lines(self.solved, self.spec, names)

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        with suppress(LimitError):
            self._require_floats()
            if (line := self.plotted) and (curves := self.solved.curves(line)):
                ends = list(map(float, line.changes))
                yield "actions", partial(figures.worth_curves, curves, ends, self.worth_measure)
            if self.spec.players > 1:
                yield from self._seats_figure()
            else:
                shown = self._played.results[:, 0], float(self.solved.value)
                yield "distribution", partial(figures.density, *shown)

    def _routes(self) -> Iterator[Route]:
        yield Route("Grid", self._on_a_grid, self.solved.seat_values)
        yield Route("Simulation", self._simulated, self.solved.seat_values)
        with suppress(LimitError):  # what is not given needs no check
            counts = {"draws": ("expected_draws", self._played.draws)}
            if self.spec.bust:
                counts["busts"] = "bust_chance", self._played.busts.astype(float)
            for word, (name, counted) in counts.items():
                if (truth := self.values.get(f"{self.name}.{name}")) is not None:
                    find = partial(evidence.sampled, [counted], 1, self.request.seed)
                    yield Route(f"Simulation, {word}", find, [truth])

    def _require_floats(self) -> None:
        evidence.require_floats(self.solved.largest_amount or 1)
        require_resolution(self.spec, self.solved.scale)

    def _on_a_grid(self) -> list[Found]:
        """Its real error is judged by how far coarser grids stray from it, seat by seat."""
        self._require_floats()
        found = self._grid.values()
        coarser = np.array([self._grid_of(share).values() for share in _COARSER])
        strays = np.abs(coarser - found).max(axis=0)
        rounding = _ROUNDING * max(self._grid.largest, float(self.solved.largest_amount))
        rounding *= 1 + min(float(self._draws), _LONGEST_ROUNDED)
        return list(map(Found, found, (_SAFETY * strays + rounding).tolist()))

    def _simulated(self) -> list[Found]:
        results = self._played.results
        largest = max(float(self.solved.largest_amount), self._grid.largest)
        return evidence.sampled(results.T, largest, self.request.seed)

    @cached_property
    def _played(self) -> Played:
        self._require_floats()
        trials = evidence.affordable_trials(2 * math.ceil(self._draws))
        return play(self.spec, self._stops, trials, self.request.seed)

    @property
    def _draws(self) -> int | Fraction:
        """Those of a game on average, or very many."""
        draws = self.solved.draws_as_played
        return draws if draws is not None and draws < evidence.FLOAT_RANGE else evidence.FLOAT_RANGE

    @cached_property
    def _grid(self) -> Grid:
        return self._grid_of(1)

    def _grid_of(self, share: float) -> Grid:
        top = self.solved.top
        if top is not None and self.solved.horizon is not None:
            top += top - (self.spec.start or 0)
        return Grid(self.spec, None if top is None else float(top), share)

    def _stops(self, seat: int, draws: int, scores: Floats) -> Flags:
        found = np.zeros(scores.shape, bool)
        if not draws:
            is_last_of_several = seat == self.spec.players > 1
            return ~found if STOP in self.solved.strategy.opening or is_last_of_several else found
        if line := self.solved.line(seat, draws):
            for low, high in line.stops:
                least = -np.inf if low is None else float(low)
                found |= (least <= scores) & (scores <= (np.inf if high is None else float(high)))
        horizon = self.solved.horizon
        return found if horizon is None else found | (scores >= float(horizon))


def require_resolution(spec: Spec, scale: Fraction) -> None:
    """``scale`` is the width of the law."""
    assert spec.law
    evidence.require_floats(scale)
    numbers = spec.start or 0, *spec.law.arguments[:-1]
    if max(map(abs, map(Fraction, numbers))) >= _RESOLUTION * scale:
        evidence.skip("floats cannot tell the scores apart")
