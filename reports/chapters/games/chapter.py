"""The answers, checks and tables of a game."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial

import numeric.games as evidence
from derive import digits, games, limits
from derive.errors import LimitError
from derive.games.finite import engine
from derive.games.finite.horizon import stopping_horizon
from derive.games.language.loading import FileGame
from derive.games.rules import Number
from derive.inputs import one_line
from numeric.estimate import estimate
from numeric.games import Floats
from reports.chapters import checks
from reports.chapters.base import Chapter
from reports.chapters.checks import Check
from reports.chapters.games import drawings, wording
from reports.chapters.games import phrases as strategy
from reports.chapters.games.phrases import Strategy
from reports.chapters.games.slices import Slice, slice_of
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting import terminal, typeset
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell, Math, signed

_LARGEST_FLOAT = 1e100  # squares of results must still fit
_MOST_ROWS = 30


class OwnGame(Chapter):
    template = "chapters/games.j2"
    table_places = 12
    words = wording

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        assert source.game
        self.game, self.title = (
            source.game,
            one_line(source.game.title)[: limits.TITLE_CHARACTERS] or source.name,
        )
        self.spec = source.game.spec if isinstance(source.game, FileGame) else None

    @cached_property
    def best(self) -> games.Solution:
        return games.solve(self.game)

    @cached_property
    def rule(self) -> games.Score | None:
        if not (self.spec and self.spec.rule):
            return None
        value = engine.rule_value(self.game, None)
        return games.Score(value, engine.loss(value, self.best.value))

    @cached_property
    def play(self) -> Strategy:
        return strategy.describe_play(self._choices, self.spec)

    @cached_property
    def distribution(self) -> dict[Fraction, Fraction] | None:
        try:
            return self.best.distribution()
        except LimitError:
            return None

    @property
    def play_rows(self) -> list[list[Cell]]:
        return [list(map(signed, row)) for row in self.play.rows]

    @property
    def play_alignment(self) -> str:
        """Columns of words may wrap, and columns of numbers are set flush right."""
        lengths = [max(map(len, column)) for column in zip(*self.play.rows, strict=True)]
        sides = ["p" if length > 30 else "r" if self.spec else "l" for length in lengths]
        return "".join(sides[:-1]) + sides[-1].replace("r", "l")

    @property
    def horizon(self) -> Number | None:
        return stopping_horizon(self.spec) if self.spec else None

    @property
    def value_rows(self) -> list[list[Cell]]:
        return [
            [
                label,
                Math(digits.ratio(value))
                if max(abs(value.numerator), value.denominator) < 10**13
                else "too long",
                typeset.cell(value, self.table_places),
            ]
            for _, label, value in self._labelled
        ]

    @property
    def distribution_rows(self) -> list[list[Cell]]:
        if not self.distribution or len(self.distribution) > _MOST_ROWS:
            return []
        return [
            [
                Math(digits.tex(result) if digits.is_long(result) else strategy.plain(result)),
                typeset.cell(chance, self.table_places),
            ]
            for result, chance in self.distribution.items()
        ]

    @cached_property
    def slice(self) -> Slice:
        return slice_of(list(self._choices))

    @cached_property
    def _choices(self) -> strategy.Choices:
        return strategy.choices(self.best)

    @cached_property
    def _labelled(self) -> list[tuple[str, str, Fraction]]:
        return list(self._find_labelled())

    def _find_labelled(self) -> Iterator[tuple[str, str, Fraction]]:
        best, several = self.best, self.game.players > 1
        if several:
            measure = "chance of winning" if self.spec else "expected result"
            for seat, value in enumerate(best.seat_values, start=1):
                yield f"{'win' if self.spec else 'value'}.{seat}", f"Seat {seat}'s {measure}", value
        else:
            yield "value", "Value of the best play", best.value
        if self.rule:
            yield "rule_value", "Value of the rule", self.rule.value
            yield "rule_loss", "Loss from the rule", self.rule.loss
        with suppress(LimitError):  # the value stands even if these are too costly
            yield "expected_draws", "Expected draws" + " in all" * several, best.expected_draws
            label = "Chance that all go bust" if several and self.spec else "Chance of bust"
            yield "bust_chance", label, best.bust_chance

    def _values(self) -> Iterator[tuple[str, Value]]:
        if self.game.players > 1:
            yield "value", self.best.value
        yield from ((key, value) for key, _, value in self._labelled)

    def _summary(self, places: int, headline: bool) -> Iterator[str]:
        yield self.title
        yield self.play.sentence
        if self.play.rows and not headline:
            yield from terminal.table([self.play.columns, *self.play.rows])
            if self.play.rows_left_out:
                yield f"and {self.play.rows_left_out:,} more rows"
        for key, label, value in self._labelled:
            if key == "rule_value" and self.spec and self.spec.rule:
                label += f' "{self.spec.rule.text}"'
            if not headline or key not in ("expected_draws", "bust_chance"):
                yield f"{label}: {terminal.amount(value, places)}"

    @cached_property
    def _scale(self) -> float | None:
        """The size of the results that play can meet, or None if floats cannot hold them."""
        size = self.best._largest_amount()
        return float(size) if size < _LARGEST_FLOAT else None

    @cached_property
    def _played(self) -> Floats | None:
        with suppress(LimitError):
            trials = checks.affordable_trials(self.best.expected_draws * self.game.players)
            if self._scale is not None and trials:
                return evidence.play(self.game, self.best.action, trials, self.request.seed)
        return None

    def _checks(self) -> Iterator[Check]:
        if self._scale is None:
            yield from (
                Check(r, skipped=checks.TOO_LARGE) for r in ("Value iteration", "Simulation")
            )
            return
        truths, seed = self.best.seat_values, self.request.seed
        seats = [f", seat {seat}" * (len(truths) > 1) for seat in range(1, len(truths) + 1)]
        try:
            for seat, found, truth in zip(
                seats, evidence.value_iteration(self.game), truths, strict=True
            ):
                yield checks.approximate(f"Value iteration{seat}", found, truth, 1e-9 * self._scale)
        except LimitError as error:
            yield Check("Value iteration", skipped=error.problem)
        if self._played is None:
            yield Check("Simulation", skipped="the game is too large or too long to simulate")
            return
        for seat, column, truth in zip(seats, self._played.T, truths, strict=True):
            spread = max(float(column.max() - column.min()), self._scale)
            yield checks.simulated(f"Simulation{seat}", estimate(column, seed), truth, spread)

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if self._scale is None:
            return
        best, is_contest = self.best, self.spec is not None and self.game.players > 1
        if self._choices and self.slice.states:
            measure = "chance of winning" if is_contest else "worth"
            yield "actions", partial(drawings.actions, best, self.slice, measure)
        if self.game.players > 1:
            measure = "chance of winning" if is_contest else "expected result"
            yield "seats", partial(drawings.seats, best.seat_values, measure)
        elif self.distribution:
            yield (
                "distribution",
                partial(drawings.distribution, self.distribution, best.value, "chance"),
            )
        elif self._played is not None:
            counts = Counter(self._played[:, 0].tolist())
            shares = {result: count / len(self._played) for result, count in counts.items()}
            measure = "share of simulated games"
            yield "distribution", partial(drawings.distribution, shares, best.value, measure)
