"""The answers and tables of a game with continuous draws."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from derive.certified import Certified
from derive.games.continuous import ContinuousAnalysis, Line
from derive.games.language import Spec
from derive.inputs import listing
from reports.chapters.checks import Check
from reports.chapters.continuous import drawings, phrases
from reports.chapters.continuous.evidence import Evidence
from reports.chapters.game.chapter import OwnGame, table_lines
from reports.chapters.game.figures import seats
from reports.chapters.game.play_text import Advice
from reports.typesetting import typeset
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Math

_LONGEST_FORMULA = 260  # characters of TeX; a longer one would not fit on a line


class ContinuousGame(OwnGame):
    template = "chapters/continuous.j2"
    spec: Spec

    @cached_property
    def analysis(self) -> ContinuousAnalysis:
        return ContinuousAnalysis(self.game, self.digits, no_limits=self.request.no_limits)

    @property
    def draws_for_ever(self) -> bool:
        return self.analysis.is_endless

    @property
    def busts_at_once(self) -> bool:
        return self.analysis.busts_at_once

    @cached_property
    def play(self) -> Advice:
        return phrases.advise(self.analysis.strategy, self.table_places)

    def strategy_table(self) -> list[list[str]]:
        """Every range of scores. An end that is left empty is infinite."""

        def written(entry: Any) -> str:
            if isinstance(entry, Certified | Fraction):
                return str(entry)
            return listing(entry, "or") if isinstance(entry, tuple) else str(entry or "")

        columns = ["seat", "draws", "low", "high", "action", "best_actions"]
        return [columns, *([written(row[key]) for key in columns] for row in self.best.table())]

    @property
    def has_close_call(self) -> bool:
        return not all(
            span.is_proved for line in self.analysis.strategy.lines for span in line.spans
        )

    @cached_property
    def plotted(self) -> Line | None:
        """The first seat's first line in which the best action changes, or else its first."""
        lines = [line for line in self.analysis.strategy.lines if line.seat == 1]
        return max(lines, key=lambda line: len(line.spans) > 1, default=None)

    def threshold_name(self, line: Line) -> str:
        return phrases.threshold_name(line, self.spec.players, self.analysis.counts_draws)

    @staticmethod
    def formula(*sides: Any) -> Math | None:
        """An equation between SymPy's terms, unless it is too long to show."""
        text = " = ".join(map(typeset.tex, sides)).replace(r"\log", r"\ln")
        shown = text.replace(r"\left", "").replace(r"\right", "").replace(" ", "")
        return Math(text) if len(shown) <= _LONGEST_FORMULA else None

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.spec, self.analysis, self.request.seed)

    def _play_lines(self, places: int, headline: bool) -> Iterator[str]:
        play = phrases.advise(self.analysis.strategy, places)
        yield play.sentence
        if not headline:
            yield from table_lines(play)

    def _summary(self, places: int, headline: bool) -> Iterator[str]:
        yield from super()._summary(places, headline)
        if not headline:
            yield from equation_text.lines(self.analysis, self.spec)

    def _checks(self) -> Iterator[Check]:
        return self._evidence.checks()

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if not self._evidence.fits_floats:
            return
        several = self.spec.players > 1
        if (line := self.plotted) and (curves := self.analysis.curves(line)):
            ends = list(map(float, line.changes))
            measure = "chance of winning" if several else "worth"
            yield "actions", partial(drawings.actions, curves, ends, measure)
        if several:
            yield "seats", partial(seats, self.best.seat_values, "chance of winning")
        elif played := self._evidence.played:
            shown = played.results[:, 0], float(self.best.value)
            yield "distribution", partial(drawings.distribution, *shown)
