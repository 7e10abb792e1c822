"""The values, tables and summary that every solver's chapter has."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property

from derive import limits
from derive.certified import Certified, bounds
from derive.errors import InputError, LimitError
from derive.games.language import FileGame, busts_at_once
from derive.games.solution import Solution
from derive.games.solved import Analysis, Scored
from derive.inputs import one_line
from reports.chapters.base import Chapter
from reports.chapters.game import rules_text, tables
from reports.chapters.game.play_text import Advice
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting import terminal
from reports.typesetting.markup import Cell, signed

Labelled = tuple[str, str, Value]  # a value's key, its label, and the value
_COUNTS = ("expected_draws", "bust_chance")
_MOST_PLACES = 12  # in a table


class OwnGame(Chapter):
    words = rules_text
    minor: tuple[str, ...] = _COUNTS  # the keys that a headline leaves out

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        assert source.game
        self.game = source.game
        self.spec = self.game.spec if isinstance(self.game, FileGame) else None
        self.title = one_line(self.game.title)[: limits.TITLE_CHARACTERS] or source.name
        self.table_places = min(self.digits, _MOST_PLACES)
        self._withheld: dict[str, tuple[str, str]] = {}  # by key: the label, and the reason

    @property
    @abstractmethod
    def analysis(self) -> Analysis: ...

    @property
    @abstractmethod
    def play(self) -> Advice:
        """The strategy that the report shows."""

    @property
    def best(self) -> Solution[Fraction | Certified]:
        return self.analysis.solution

    @property
    def draws_for_ever(self) -> bool:
        """Whether the best play has a chance of never ceasing to draw."""
        return False

    @property
    def busts_at_once(self) -> bool:
        """Whether every first draw of a game file goes bust, which is seldom meant."""
        return isinstance(self.game, FileGame) and busts_at_once(self.game.program)

    @property
    def withheld(self) -> dict[str, str]:
        return {f"{self.name}.{key}": reason for key, (_, reason) in self._left_out.items()}

    @property
    def withheld_sentences(self) -> list[str]:
        return [f"{label}: not given, as {reason}" for label, reason in self._left_out.values()]

    @property
    def rule(self) -> Scored | None:
        """The value and the loss of the file's rule."""
        return self._scoring if isinstance(self._scoring, Scored) else None

    @property
    def rule_problem(self) -> str | None:
        """Why the file's rule has no score."""
        return self._scoring if isinstance(self._scoring, str) else None

    @property
    def play_rows(self) -> list[list[Cell]]:
        return [list(map(signed, row)) for row in self.play.rows]

    @property
    def play_alignment(self) -> str:
        return tables.alignment([self.play.columns, *self.play.rows], is_numeric=bool(self.spec))

    @property
    def value_rows(self) -> list[list[Cell]]:
        return [
            [label, tables.exact_cell(value), tables.decimal_cell(value, self.table_places)]
            for _, label, value in self._shown
        ]

    @property
    def decimal_rows(self) -> list[list[Cell]]:
        return [[label, decimal] for label, _, decimal in self.value_rows]

    def aligned(self, symbol: str, values: Sequence[Value]) -> str:
        return tables.aligned_seats(symbol, values, self.digits)

    def main_values(self) -> dict[str, Value]:
        return self._main_values(self.rule)

    def main_values_under(self, variant: Source) -> dict[str, Value]:
        assert variant.game
        return self._main_values(self.analysis.score_rule(variant.game))

    @abstractmethod
    def _play_lines(self, places: int, headline: bool) -> Iterator[str]: ...

    def _worths(self) -> Iterator[Labelled]:
        if self.game.players == 1:
            yield "value", "Value of the best play", self.best.value
            return
        key, measure = ("win", "chance of winning") if self.spec else ("value", "expected result")
        for seat, value in enumerate(self.best.seat_values, start=1):
            yield f"{key}.{seat}", f"Seat {seat}'s {measure}", value

    def _rule_label(self) -> str:
        return "Value of the rule"

    def _counts(self) -> Iterator[Labelled]:
        several = self.game.players > 1
        if not self.draws_for_ever:
            label = "Expected draws in all" if several else "Expected draws"
            yield from self._if_proved("expected_draws", label, lambda: self.best.expected_draws)
        label = "Chance that all go bust" if several and self.spec else "Chance of bust"
        yield from self._if_proved("bust_chance", label, lambda: self.best.bust_chance)

    def _if_proved(self, key: str, label: str, find: Callable[[], Value]) -> Iterator[Labelled]:
        """The game's value stands even where this one is too costly, or hangs on a close call."""
        try:
            yield key, label, find()
        except LimitError as error:
            self._withheld[key] = label, error.problem

    def _values(self) -> Iterator[tuple[str, Value]]:
        if self.game.players > 1:
            yield "value", self.best.value
        yield from ((key, value) for key, _, value in self._labelled)
        yield from self.analysis.thresholds.items()

    def _main_values(self, rule: Scored | None) -> dict[str, Value]:
        labelled = *self._worths(), *self._of_rule(rule)
        worths = {key: value for key, _, value in labelled}
        counts = {key: value for key, _, value in self._counted}
        return {"value": self.best.value, **worths, **self.analysis.thresholds, **counts}

    def _summary(self, places: int, headline: bool) -> Iterator[str]:
        yield self.title
        yield from self._play_lines(places, headline)
        rule = rules_text.rule_as_typed(self.spec)
        for key, label, value in self._shown:
            if not (headline and key in self.minor):
                label += rule if key == "rule_value" else ""
                yield f"{label}: {terminal.amount(value, places)}"
        if self.spec and self.busts_at_once:
            yield self.spec.why_it_busts
        if not headline:
            yield from self.withheld_sentences
        if self.rule_problem:
            yield f"The rule{rule} could not be scored: {self.rule_problem}"
        if self.draws_for_ever and not headline:
            yield "Expected draws: infinite, as the best play may draw for ever."
        if not (self.analysis.is_exact or (self.spec and self.spec.law)):
            yield "The exact fractions would be too long."

    def _of_rule(self, rule: Scored | None) -> Iterator[Labelled]:
        if rule:
            yield "rule_value", self._rule_label(), rule.value
            yield "rule_loss", "Loss from the rule", rule.loss

    @cached_property
    def _labelled(self) -> list[Labelled]:
        return [*self._worths(), *self._of_rule(self.rule), *self._counted]

    @property
    def _left_out(self) -> dict[str, tuple[str, str]]:
        found = {key for key, _, _ in self._labelled}
        return {key: why for key, why in self._withheld.items() if key not in found}

    @cached_property
    def _counted(self) -> list[Labelled]:
        return list(self._counts())

    @property
    def _shown(self) -> list[Labelled]:
        """A count of what never happens is still a named value, but is not worth a line."""
        return [row for row in self._labelled if row[0] not in _COUNTS or any(bounds(row[2]))]

    @cached_property
    def _scoring(self) -> Scored | str | None:
        analysis = self.analysis  # a fault of the game is not to be blamed on its rule
        try:
            return analysis.score_rule(self.game) if self.spec and self.spec.rule else None
        except InputError as error:
            return error.problem


def table_lines(advice: Advice) -> Iterator[str]:
    if advice.rows:
        yield from terminal.table([advice.columns, *advice.rows])
    if advice.rows_left_out:
        yield f"and {advice.rows_left_out:,} more rows"
