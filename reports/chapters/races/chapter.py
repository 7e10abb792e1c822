"""The answers and tables of a race."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from derive import limits
from derive.errors import InputError, LimitError
from derive.games import races
from derive.games.language import Play
from derive.games.racing import RaceRules
from derive.inputs import one_line
from reports.chapters.base import Chapter
from reports.chapters.checks import Check
from reports.chapters.games import phrases, wording
from reports.chapters.games.phrases import Advice
from reports.chapters.games.tables import exact_cell
from reports.chapters.races import drawings, evidence, plays
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting import terminal, typeset
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell, signed


class Race(Chapter):
    template = "chapters/races.j2"
    table_places = 12
    words = wording

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        assert source.game
        assert isinstance(source.game.actions, RaceRules)
        self.game, self.rules = source.game, source.game.actions
        self.title = one_line(self.game.title)[: limits.TITLE_CHARACTERS] or source.name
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

    @property
    def rule(self) -> tuple[Value, Value] | None:
        """The value and the loss of the file's rule."""
        return self._scoring[0]

    @property
    def rule_problem(self) -> str | None:
        """Why the file's rule has no score."""
        return self._scoring[1]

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
            [label, exact_cell(value), typeset.cell(value, self.table_places)]
            for _, label, value in self._labelled
        ]

    def main_values(self) -> dict[str, Value]:
        """The advantage comes first, so that a sweep plots it."""
        found = super().main_values()
        return found if self.is_alone else {"advantage": self.analysis.advantage, **found}

    def strategy_table(self) -> list[list[str]]:
        return plays.table(self.analysis.strategies(), self.spec, is_alone=self.is_alone)

    @cached_property
    def _scoring(self) -> tuple[tuple[Value, Value] | None, str | None]:
        analysis = self.analysis
        try:
            return analysis.score_rule() if self.spec and self.spec.rule else None, None
        except InputError as error:
            return None, error.problem

    @cached_property
    def _labelled(self) -> list[tuple[str, str, Value]]:
        return list(self._find_labelled())

    def _find_labelled(self) -> Iterator[tuple[str, str, Value]]:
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
            yield "rule_value", f"{measure} with the rule", self.rule[0]
            yield "rule_loss", "Loss from the rule", self.rule[1]

    def _values(self) -> Iterator[tuple[str, Value]]:
        if not self.is_alone:
            yield "value", self.value
        yield from ((key, value) for key, _, value in self._labelled)
        if self.analysis.stop_at is not None:
            yield "stop_at", self.analysis.stop_at

    def _summary(self, places: int, headline: bool) -> Iterator[str]:
        yield self.title
        yield self.opening_sentence
        if self.opening.rows and not headline:
            yield from terminal.table([self.opening.columns, *self.opening.rows])
            if self.opening.rows_left_out:
                yield f"and {self.opening.rows_left_out:,} more rows"
        if not headline:
            yield "--strategy gives the best play with any points banked."
        rule = f' "{self.spec.rule.text}"' if self.spec and self.spec.rule else ""
        for key, label, value in self._labelled:
            if not headline or key not in ("win.2", "advantage", "head_start_value"):
                shown = label + rule if key == "rule_value" else label
                yield f"{shown}: {terminal.amount(value, places)}"
        if self.rule_problem:
            yield f"The rule{rule} could not be scored: {self.rule_problem}"
        if not self.analysis.is_exact:
            yield "The exact fractions would be too long."

    def _checks(self) -> Iterator[Check]:
        yield evidence.iterated("Value iteration", self.rules, None, self.value)
        if self.rule:
            _, rules, rule = self.analysis.following
            yield evidence.iterated("Value iteration, with the rule", rules, rule, self.rule[0])
        yield evidence.simulated(self.rules, self.analysis.solution, self.request.seed)

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if self.hold_range:
            drawing = drawings.holds_alone if self.is_alone else drawings.holds
            yield "holds", partial(drawing, self.analysis.holds)
        if not self.is_alone and self.rules.target > 1:
            fairest = self.analysis.head_start.points
            yield "head-start", partial(drawings.head_start, self.analysis.chances(), fairest)
