"""The answers and tables of a race."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from derive.errors import LimitError
from derive.games.language import FileGame
from derive.games.race_rules import rules_of
from derive.games.races import RaceAnalysis
from derive.games.solved import Scored
from derive.games.strategy.spans import CARD_ROWS
from reports.chapters.checks import Check
from reports.chapters.game import play_text
from reports.chapters.game.chapter import Labelled, OwnGame, table_lines
from reports.chapters.game.play_text import Advice
from reports.chapters.races import drawings, evidence, plays
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting.figures import Drawing


class Race(OwnGame):
    template = "chapters/races.j2"
    minor = ("win.2", "advantage", "head_start_value", "expected_turns")

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self.rules = rules_of(self.game)
        self.is_alone, turn = self.rules.players == 1, self.rules.turn
        # Only games.race lets a file's turn have a cost, and its play is then worded as Python's.
        self.spec = None
        if isinstance(turn, FileGame) and not turn.spec.cost:
            self.spec = replace(turn.spec, target=self.rules.target)

    @cached_property
    def analysis(self) -> RaceAnalysis:
        return RaceAnalysis(self.game, self.digits, no_limits=self.request.no_limits)

    @cached_property
    def play(self) -> Advice:
        advice = play_text.advise(self.analysis.opening, self.spec)
        if len(advice.rows) > CARD_ROWS:
            advice = Advice(plays.in_brief(self.analysis.opening, self.spec))
        first, rest = advice.sentence[0], advice.sentence[1:]
        return replace(advice, sentence=f"While nothing is banked, {first.lower()}{rest}")

    @property
    def expected_turns(self) -> Value | None:
        """For two players, unless it is withheld."""
        return self.values.get(f"{self.name}.expected_turns")

    @property
    def has_head_start(self) -> bool:
        return f"{self.name}.head_start" in self.values

    @cached_property
    def hold_range(self) -> tuple[int, int] | None:
        """The least and the most on the map, unless it is empty or past the limits."""
        with suppress(LimitError):
            if not np.isnan(holds := self.analysis.holds).all():
                return int(np.nanmin(holds)), int(np.nanmax(holds))
        return None

    def strategy_table(self) -> list[list[str]]:
        return plays.table(self.analysis.strategies(), self.spec, is_alone=self.is_alone)

    def _worths(self) -> Iterator[Labelled]:
        if self.is_alone:
            yield "value", "Expected turns with the best play", self.best.value
            return
        for seat, value in enumerate(self.best.seat_values, start=1):
            yield f"win.{seat}", f"Seat {seat}'s chance of winning", value
        yield "advantage", "Seat 1's advantage", self.analysis.advantage
        label = "Fairest head start for seat 2"
        yield from self._if_proved("head_start", label, lambda: self.analysis.head_start.points)
        if "head_start" not in self._withheld:
            label = "Seat 1's chance against that head start"
            yield "head_start_value", label, self.analysis.head_start.chance

    def _rule_label(self) -> str:
        return "Expected turns with the rule" if self.is_alone else "Seat 1's chance with the rule"

    def _counts(self) -> Iterator[Labelled]:
        if not self.is_alone:
            label = "Expected turns of both players"
            yield from self._if_proved(
                "expected_turns", label, lambda: self.analysis.expected_turns
            )

    def _main_values(self, rule: Scored | None) -> dict[str, Value]:
        """A sweep plots the first, and leaves out the last if it has no room."""
        found = super()._main_values(rule)
        first = {key: found.pop(key) for key in ["advantage"] if key in found}
        last = {key: found.pop(key) for key in ["head_start", "expected_turns"] if key in found}
        return first | found | last

    def _play_lines(self, places: int, headline: bool) -> Iterator[str]:
        yield self.play.sentence
        if not headline:
            yield from table_lines(self.play)
            yield "--strategy gives the best play with any points banked."

    def _checks(self) -> Iterator[Check]:
        yield evidence.iterated("Value iteration", self.rules, None, self.best.value)
        if self.rule:
            _, rules, rule = self.analysis.following
            yield evidence.iterated("Value iteration, with the rule", rules, rule, self.rule.value)
        yield from evidence.simulated(self.rules, self.best, self.expected_turns, self.request.seed)

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if self.hold_range:
            drawing = drawings.holds_alone if self.is_alone else drawings.holds
            yield "holds", partial(drawing, self.analysis.holds)
        if self.has_head_start and self.rules.target > 1:
            fairest = self.analysis.head_start.points
            yield "head-start", partial(drawings.head_start, self.analysis.chances(), fairest)
