"""What is particular to the chapter on a finite game, from a file or from Python."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from typing import cast

from derive.decimals import Places
from derive.errors import LimitError
from derive.games import finite
from derive.games.language import FileGame, Spec
from numeric import games as floats
from numeric.tables import MOST_OUTCOMES, Floats
from reports.chapters import evidence
from reports.chapters.evidence import Found, Route
from reports.chapters.game import figures, tables
from reports.chapters.game.chapter import GameChapter
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell

_MOST_RESULTS = 30  # in a table
_ENDLESS = 10**9  # moves
_PAST_THE_HORIZON = 30_000  # outcomes, at the least, by which floats look further than the solver


class FiniteChapter(GameChapter[finite.Solver]):
    details = "chapters/finite.j2"

    @cached_property
    def distribution(self) -> Mapping[Fraction, Fraction] | None:
        """The exact one, unless it is too costly."""
        with suppress(LimitError):
            if self.solved.is_exact:
                return cast(Mapping[Fraction, Fraction] | None, self.solved.distribution())
        return None

    @property
    def distribution_rows(self) -> list[list[Cell]]:
        if not self.distribution or len(self.distribution) > _MOST_RESULTS:
            return []
        return tables.distribution(self.distribution, self.places)

    @cached_property
    def worths(self) -> figures.WorthChart:
        return figures.WorthChart(
            self.solved.worths_in, *self.solved.slice(), is_file=isinstance(self.spec, Spec)
        )

    def _every_decision(self, places: Places) -> list[list[str]]:
        return tables.decisions(self.solved.table(), places, is_file=self.spec is not None)

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if not evidence.fits_floats(self._scale):
            return
        plane = self.solved.decisions.plane()
        if plane and (found := figures.PlayMap(*plane)).is_faithful:
            yield "map", found.draw
        if self.worths.places:
            yield "actions", partial(self.worths.draw, self.worth_measure)
        if self.game.players > 1:
            yield from self._seats_figure()
        elif self.distribution:
            exact = self.distribution, self.solved.value, "chance"
            yield "distribution", partial(figures.distribution, *exact)
        else:
            with suppress(LimitError):
                counts = Counter(self._played[:, 0].tolist())
                shares = {result: count / len(self._played) for result, count in counts.items()}
                shown = shares, self.solved.value, "share of simulated games"
                yield "distribution", partial(figures.distribution, *shown)

    def _routes(self) -> Iterator[Route]:
        yield Route("Value iteration", self._iterated, self.solved.seat_values)
        yield Route("Simulation", self._simulated, self.solved.seat_values)

    def _iterated(self) -> list[Found]:
        evidence.require_floats(self._scale)
        if (self._reach or self.solved.outcomes) > MOST_OUTCOMES:
            evidence.skip(f"it would take over {MOST_OUTCOMES:,} outcomes")
        allowed = 1e-9 * float(self._scale)
        return [Found(value, allowed) for value in floats.value_within(self.game, self._reach)]

    @property
    def _reach(self) -> int | None:
        """For a game with endlessly many states, the outcomes that floats should look at."""
        solved = self.solved
        if not isinstance(self.game, FileGame) or (solved.horizon, solved.cap) == (None, None):
            return None
        actions = self.game.program.actions
        width = sum(len(each.faces.values) if each.faces else 2 for each in actions)
        return 2 * max(solved.state_count * width, solved.outcomes) + _PAST_THE_HORIZON

    def _simulated(self) -> list[Found]:
        return evidence.sampled(self._played.T, float(self._scale), self.request.seed)

    @cached_property
    def _played(self) -> Floats:
        """The results of simulated games."""
        evidence.require_floats(self._scale)
        if self.solved.outcomes > 4 * MOST_OUTCOMES:
            evidence.skip("the game is too large to simulate")
        try:
            trials = evidence.affordable_trials(self._moves() * self.game.players)
            reach = None if self.solved.cap is None else self._reach
            rule = self.solved.action_anywhere
            return floats.play(self.game, rule, trials, self.request.seed, reach)
        except OverflowError:
            evidence.skip(evidence.TOO_LARGE)

    @property
    def _scale(self) -> Fraction:
        return self.solved.largest_amount or Fraction(1)

    def _moves(self) -> int:
        """About how long a simulated game is."""
        discount = float(self.game.discount)
        fading = math.log(floats.FADED) / math.log(discount) if discount < 1 else math.inf
        moves = fading if self.solved.may_never_end else self.solved.draws_as_played
        return math.ceil(min(moves, fading, _ENDLESS))
