"""What the chapters on a user's game share, whichever solver answers it."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from derive import limits
from derive.errors import InputError
from derive.games import Scored
from derive.games.language import Spec
from derive.inputs import one_line
from reports.chapters.base import Chapter
from reports.chapters.own import tables, wording
from reports.chapters.own.phrases import Advice
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting import terminal

Labelled = tuple[str, str, Value]  # a value's key, its label, and the value

COUNTS = ("expected_draws", "bust_chance")
ENDLESS = "Expected draws: infinite, as the best play may draw for ever."
_MOST_PLACES = 12  # in a table


class UserGame(Chapter):
    words = wording
    spec: Spec | None
    analysis: Any

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        assert source.game
        self.game = source.game
        self.title = one_line(self.game.title)[: limits.TITLE_CHARACTERS] or source.name
        self.table_places = min(self.digits, _MOST_PLACES)

    @property
    def rule(self) -> Scored | None:
        """The value and the loss of the file's rule."""
        return self._scoring if isinstance(self._scoring, Scored) else None

    @property
    def rule_problem(self) -> str | None:
        """Why the file's rule has no score."""
        return self._scoring if isinstance(self._scoring, str) else None

    def aligned(self, symbol: str, values: Sequence[Value]) -> str:
        return tables.aligned_seats(symbol, values, self.digits)

    @abstractmethod
    def _score_rule(self) -> Scored: ...

    @property
    @abstractmethod
    def _labelled(self) -> list[Labelled]: ...

    def _thresholds(self) -> Mapping[str, Value]:
        return dict(self.analysis.strategy.thresholds)

    def _values(self) -> Iterator[tuple[str, Value]]:
        if self.game.players > 1:
            yield "value", self.analysis.solution.value
        yield from ((key, value) for key, _, value in self._labelled)
        yield from self._thresholds().items()

    @cached_property
    def _scoring(self) -> Scored | str | None:
        _ = self.analysis  # a fault of the game is not to be blamed on its rule
        try:
            return self._score_rule() if self.spec and self.spec.rule else None
        except InputError as error:
            return error.problem

    def _value_lines(self, values: Iterable[Labelled], places: int) -> Iterator[str]:
        rule = f' "{self.spec.rule.text}"' if self.spec and self.spec.rule else ""
        for key, label, value in values:
            yield f"{label}{rule if key == 'rule_value' else ''}: {terminal.amount(value, places)}"
        if self.rule_problem:
            yield f"The rule{rule} could not be scored: {self.rule_problem}"


def advice_lines(advice: Advice) -> Iterator[str]:
    if advice.rows:
        yield from terminal.table([advice.columns, *advice.rows])
        if advice.rows_left_out:
            yield f"and {advice.rows_left_out:,} more rows"
