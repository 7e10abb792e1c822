"""A game from a file or from Python."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numeric.games as evidence
from derive import digits, games
from derive.errors import LimitError
from derive.games import engine
from derive.games.files.horizon import stopping_horizon
from derive.games.files.loading import FileGame
from derive.games.rules import Number
from derive.text import describe, one_line
from numeric.estimate import estimate
from numeric.games import Floats
from reports import checks, strategy, terminal, typeset, wording
from reports.chapters.base import Chapter
from reports.checks import Check
from reports.figures import Drawing, plain
from reports.markup import Cell, Math, signed
from reports.request import Request
from reports.results import Value
from reports.slices import Slice, slice_of
from reports.sources import Source
from reports.strategy import Strategy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LARGEST_FLOAT = 1e100  # squares of results must still fit
_MOST_ROWS = 30


class OwnGame(Chapter):
    template = "chapters/games.j2"
    table_places = 12
    words = wording

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        assert source.game
        self.game, self.title = source.game, one_line(source.game.title)[:200] or source.name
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
            for _, label, value in self._labelled()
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

    def _labelled(self) -> Iterator[tuple[str, str, Fraction]]:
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
        yield "expected_draws", "Expected draws" + " in all" * several, best.expected_draws
        yield (
            "bust_chance",
            "Chance that all go bust" if several and self.spec else "Chance of bust",
            best.bust_chance,
        )

    def _values(self) -> Iterator[tuple[str, Value]]:
        if self.game.players > 1:
            yield "value", self.best.value
        yield from ((key, value) for key, _, value in self._labelled())

    def _summary(self, places: int, headline: bool) -> Iterator[str]:
        yield self.title
        yield self.play.sentence
        if self.play.rows and not headline:
            yield from terminal.table([self.play.columns, *self.play.rows])
            if self.play.rows_left_out:
                yield f"and {self.play.rows_left_out:,} more rows"
        for key, label, value in self._labelled():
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
        trials = checks.affordable_trials(self.best.expected_draws * self.game.players)
        if self._scale is None or not trials:
            return None
        try:
            return evidence.play(self.game, self.best.action, trials, self.request.seed)
        except LimitError:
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
        if self._choices and self.slice.states:
            yield "actions", self._draw_actions
        if self.game.players > 1:
            yield "seats", self._draw_seats
        elif self.distribution or self._played is not None:
            yield "distribution", self._draw_distribution

    def _draw_actions(self, axes: "Axes") -> None:
        part = self.slice
        series: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        for place, state in zip(part.places, part.states, strict=True):
            for name, worth in self.best.action_values(state).items():
                series[name].append((place, float(worth)))
        for (name, points), marker in zip(series.items(), "os^Dv<", strict=False):
            style = (
                {"linestyle": "none"}
                if part.labels
                else {"markersize": 3 if len(points) < 70 else 0}
            )
            axes.plot(
                *zip(*points, strict=True), marker=marker, label=plain(describe(name)), **style
            )
        if part.labels:
            axes.set_xticks(part.places, map(plain, part.labels), rotation=45, ha="right")
        elif all(place.is_integer() for place in part.places):
            axes.locator_params(axis="x", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
        worth_label = "chance of winning" if self.spec and self.spec.players > 1 else "worth"
        axes.set(xlabel=part.axis, ylabel=worth_label)

    def _draw_seats(self, axes: "Axes") -> None:
        seats = range(1, self.game.players + 1)
        axes.bar(seats, list(map(float, self.best.seat_values)), 0.5)
        axes.set(
            xlabel="seat",
            ylabel="chance of winning" if self.spec else "expected result",
            xticks=seats,
        )

    def _draw_distribution(self, axes: "Axes") -> None:
        if self.distribution:
            results, chances = (
                [float(x) for x in xs] for xs in zip(*self.distribution.items(), strict=True)
            )
        else:
            assert self._played is not None
            tally = sorted(Counter(self._played[:, 0].tolist()).items())
            results, chances = (
                [r for r, _ in tally],
                [count / len(self._played) for _, count in tally],
            )
        if len(results) > 120:
            axes.hist(results, 60, weights=chances)
        else:
            axes.vlines(results, 0, chances, linewidth=4 if len(results) < 50 else 2)
        axes.axvline(float(self.best.value), color="C1", linestyle="--", label="mean")
        axes.set(
            xlabel="result", ylabel="chance" if self.distribution else "share of simulated games"
        )
        axes.set_ylim(bottom=0)
