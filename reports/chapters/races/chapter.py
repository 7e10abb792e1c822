"""The answers and tables of a race."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from derive.errors import LimitError
from derive.games import Scored, races
from derive.games.language import Play
from derive.games.racing import RaceRules
from reports.chapters.checks import Check
from reports.chapters.own import phrases
from reports.chapters.own.chapter import Labelled, UserGame, advice_lines
from reports.chapters.own.phrases import Advice
from reports.chapters.own.tables import decimal_cell, exact_cell
from reports.chapters.races import drawings, evidence, plays
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell, signed


class Race(UserGame):
    template = "chapters/races.j2"

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        assert isinstance(self.game.actions, RaceRules)
        self.rules = self.game.actions
        self.is_alone, turn = self.rules.players == 1, self.rules.turn.actions
        # Only games.race lets a file's turn have a cost, and its play is then worded as Python's.
        self.spec = None
        if isinstance(turn, Play) and not turn.spec.cost:
            self.spec = replace(turn.spec, target=self.rules.target)

    @cached_property
    def analysis(self) -> races.Analysis:
        return races.Analysis(self.rules, self.digits, no_limits=self.request.no_limits)

    @property
    def value(self) -> Value:
        return self.analysis.solution.value

    @cached_property
    def opening(self) -> Advice:
        return phrases.advise(self.analysis.opening, self.spec)

    @property
    def opening_sentence(self) -> str:
        first, rest = self.opening.sentence[0], self.opening.sentence[1:]
        return f"While nothing is banked, {first.lower()}{rest}"

    @property
    def opening_rows(self) -> list[list[Cell]]:
        return [list(map(signed, row)) for row in self.opening.rows]

    @cached_property
    def hold_range(self) -> tuple[int, int] | None:
        """The least and the most on the map, unless it is empty or past the limits."""
        with suppress(LimitError):
            if not np.isnan(holds := self.analysis.holds).all():
                return int(np.nanmin(holds)), int(np.nanmax(holds))
        return None

    @property
    def value_rows(self) -> list[list[Cell]]:
        return [
            [label, exact_cell(value), decimal_cell(value, self.table_places)]
            for _, label, value in self._labelled
        ]

    def main_values(self) -> dict[str, Value]:
        """The advantage comes first, so that a sweep plots it."""
        found = super().main_values()
        return found if self.is_alone else {"advantage": self.analysis.advantage, **found}

    def strategy_table(self) -> list[list[str]]:
        return plays.table(self.analysis.strategies(), self.spec, is_alone=self.is_alone)

    def _score_rule(self) -> Scored:
        return Scored(*self.analysis.score_rule())

    @cached_property
    def _labelled(self) -> list[Labelled]:
        return list(self._find_labelled())

    def _find_labelled(self) -> Iterator[Labelled]:
        analysis = self.analysis
        if self.is_alone:
            yield "value", "Expected turns with the best play", self.value
        else:
            for seat, value in enumerate(analysis.solution.seat_values, start=1):
                yield f"win.{seat}", f"Seat {seat}'s chance of winning", value
            yield "advantage", "Seat 1's advantage", analysis.advantage
            yield "head_start", "Fairest head start for seat 2", analysis.head_start.points
            yield "head_start_value", "Seat 1's chance against it", analysis.head_start.chance
        if self.rule:
            measure = "Expected turns" if self.is_alone else "Seat 1's chance"
            yield "rule_value", f"{measure} with the rule", self.rule.value
            yield "rule_loss", "Loss from the rule", self.rule.loss

    def _thresholds(self) -> Mapping[str, Value]:
        return {} if self.analysis.stop_at is None else {"stop_at": self.analysis.stop_at}

    def _summary(self, places: int, headline: bool) -> Iterator[str]:
        yield self.title
        yield self.opening_sentence
        if not headline:
            yield from advice_lines(self.opening)
            yield "--strategy gives the best play with any points banked."
        minor = ("win.2", "advantage", "head_start_value") if headline else ()
        yield from self._value_lines((row for row in self._labelled if row[0] not in minor), places)
        if not self.analysis.is_exact:
            yield "The exact fractions would be too long."

    def _checks(self) -> Iterator[Check]:
        yield evidence.iterated("Value iteration", self.rules, None, self.value)
        if self.rule:
            _, rules, rule = self.analysis.following
            yield evidence.iterated("Value iteration, with the rule", rules, rule, self.rule.value)
        yield evidence.simulated(self.rules, self.analysis.solution, self.request.seed)

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if self.hold_range:
            drawing = drawings.holds_alone if self.is_alone else drawings.holds
            yield "holds", partial(drawing, self.analysis.holds)
        if not self.is_alone and self.rules.target > 1:
            fairest = self.analysis.head_start.points
            yield "head-start", partial(drawings.head_start, self.analysis.chances(), fairest)
