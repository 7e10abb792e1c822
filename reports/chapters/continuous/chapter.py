"""The answers and tables of a game with continuous draws."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from derive.certified import Certified
from derive.errors import LimitError
from derive.games import Scored
from derive.games.continuous import Analysis, Line, Solution
from derive.games.language import FileGame, Spec
from derive.inputs import listing
from reports.chapters.checks import Check
from reports.chapters.continuous import drawings, phrases
from reports.chapters.continuous.evidence import Evidence
from reports.chapters.finite.drawings import seats
from reports.chapters.own.chapter import COUNTS, ENDLESS, Labelled, UserGame, advice_lines
from reports.chapters.own.phrases import Advice
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting import typeset
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell, Math, signed

_LONGEST_ADVICE = 50
_LONGEST_FORMULA = 260  # characters of TeX; a longer one would not fit on a line


class ContinuousGame(UserGame):
    template = "chapters/continuous.j2"
    spec: Spec

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        assert isinstance(self.game, FileGame)
        self.spec = self.game.spec

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.spec, self.digits, no_limits=self.request.no_limits)

    @property
    def best(self) -> Solution:
        return self.analysis.solution

    @cached_property
    def play(self) -> Advice:
        return phrases.advise(self.analysis.strategy, self.table_places)

    def main_values_under(self, variant: Source) -> dict[str, Value]:
        other = ContinuousGame(variant, self.request)
        other.analysis = self.analysis
        return other.main_values()

    def strategy_table(self) -> list[list[str]]:
        """Every range of scores. An end that is left empty is infinite."""

        def written(entry: Any) -> str:
            if isinstance(entry, Certified | Fraction):
                return str(entry)
            return listing(entry, "or") if isinstance(entry, tuple) else str(entry or "")

        columns = ["seat", "draws", "low", "high", "action", "best_actions"]
        return [columns, *([written(row[key]) for key in columns] for row in self.best.table())]

    @property
    def play_rows(self) -> list[list[Cell]]:
        return [list(map(signed, row)) for row in self.play.rows]

    @property
    def play_alignment(self) -> str:
        """The advice may wrap if it is long."""
        is_long = any(len(row[-1]) > _LONGEST_ADVICE for row in self.play.rows)
        return "r" * (len(self.play.columns) - 1) + ("p" if is_long else "l")

    @property
    def value_rows(self) -> list[list[Cell]]:
        return [[label, typeset.cell(n, self.table_places)] for _, label, n in self._shown]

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

    @staticmethod
    def formula(*sides: Any) -> Math | None:
        """An equation between SymPy's terms, unless it is too long to show."""
        text = " = ".join(map(typeset.tex, sides)).replace(r"\log", r"\ln")
        shown = text.replace(r"\left", "").replace(r"\right", "").replace(" ", "")
        return Math(text) if len(shown) <= _LONGEST_FORMULA else None

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.spec, self.analysis, self.request.seed)

    @cached_property
    def _labelled(self) -> list[Labelled]:
        best, several = self.best, self.spec.players > 1
        found: list[Labelled] = [("value", "Value of the best play", best.value)]
        if several:
            wins = enumerate(best.seat_values, start=1)
            found = [(f"win.{seat}", f"Seat {seat}'s chance of winning", n) for seat, n in wins]
        if self.rule:
            found.append(("rule_value", "Value of the rule", self.rule.value))
            found.append(("rule_loss", "Loss from the rule", self.rule.loss))
        with suppress(LimitError):  # the value stands even if this cannot be proved
            label = "Expected draws in all" if several else "Expected draws"
            if not self.analysis.is_endless:
                found.append(("expected_draws", label, best.expected_draws))
        with suppress(LimitError):
            label = "Chance that all go bust" if several else "Chance of bust"
            found.append(("bust_chance", label, best.bust_chance))
        return found

    @property
    def _shown(self) -> list[Labelled]:
        """A game with no bust has no line for its chance."""
        return [row for row in self._labelled if self.spec.bust or row[0] != "bust_chance"]

    def _score_rule(self) -> Scored:
        assert self.spec.rule
        return Scored(*self.analysis.score_rule(self.spec.rule))

    def _summary(self, places: int, headline: bool) -> Iterator[str]:
        play = phrases.advise(self.analysis.strategy, places)
        yield self.title
        yield play.sentence
        if not headline:
            yield from advice_lines(play)
        shown = (row for row in self._shown if not headline or row[0] not in COUNTS)
        yield from self._value_lines(shown, places)
        if self.analysis.is_endless and not headline:
            yield ENDLESS

    def _checks(self) -> Iterator[Check]:
        return self._evidence.checks()

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if not self._evidence.fits_floats:
            return
        several = self.spec.players > 1
        if line := self.plotted:
            curves, ends = self.analysis.curves(line), list(map(float, line.changes))
            measure = "chance of winning" if several else "worth"
            yield "actions", partial(drawings.actions, curves, ends, measure)
        if several:
            yield "seats", partial(seats, self.best.seat_values, "chance of winning")
        elif played := self._evidence.played:
            shown = played.results[:, 0], float(self.best.value)
            yield "distribution", partial(drawings.distribution, *shown)
