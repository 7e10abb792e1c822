"""The answers and tables of a game."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from typing import cast

from derive import games
from derive.certified import Certified
from derive.errors import LimitError
from derive.games.language import FileGame
from reports.chapters.checks import Check
from reports.chapters.finite import drawings, maps
from reports.chapters.finite.crib import Crib, crib
from reports.chapters.finite.derivation import Derivation
from reports.chapters.finite.evidence import Evidence
from reports.chapters.finite.listing import listed
from reports.chapters.finite.slices import Slice, slice_of
from reports.chapters.own import tables
from reports.chapters.own.chapter import COUNTS, ENDLESS, Labelled, UserGame
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting import terminal
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell, signed

_MOST_ROWS = 30


class OwnGame(UserGame):
    template = "chapters/finite.j2"

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self.spec = self.game.spec if isinstance(self.game, FileGame) else None
        # A game that was handed to ``reports.build`` cannot be named in a command.
        self.whole_strategy = "report solve --strategy" if source.argument else "Solution.table"

    @cached_property
    def analysis(self) -> games.Analysis:
        return games.Analysis(self.game, self.digits, no_limits=self.request.no_limits)

    @property
    def best(self) -> "games.Solution[Fraction | Certified]":
        return self.analysis.solution

    @cached_property
    def derivation(self) -> Derivation | None:
        is_alone = self.game.players == 1 and not self.game.minimize
        return Derivation(self.spec, self.analysis) if self.spec and is_alone else None

    @cached_property
    def play(self) -> Crib:
        return crib(self.analysis, self.spec)

    @cached_property
    def distribution(self) -> Mapping[Fraction, Fraction] | None:
        with suppress(LimitError):
            exact = cast("games.Solution[Fraction]", self.best)
            return exact.distribution() if self.analysis.is_exact else None
        return None

    @property
    def draws_for_ever(self) -> bool:
        """Whether the best play has a chance of never ceasing to draw."""
        with suppress(LimitError):
            return self.analysis.may_never_end and isinstance(self.best.expected_draws, float)
        return False

    def strategy_table(self) -> list[list[str]]:
        """Every decision."""
        return listed(self.best.table(), self.digits, self.spec)

    @property
    def play_rows(self) -> list[list[Cell]]:
        return [list(map(signed, row)) for row in self.play.rows]

    @property
    def play_alignment(self) -> str:
        return tables.alignment([self.play.columns, *self.play.rows], is_numeric=bool(self.spec))

    @property
    def decimal_rows(self) -> list[list[Cell]]:
        return [[label, decimal] for label, _, decimal in self.value_rows]

    @property
    def value_rows(self) -> list[list[Cell]]:
        return [
            [label, tables.exact_cell(value), tables.decimal_cell(value, self.table_places)]
            for _, label, value in self._shown
        ]

    @property
    def distribution_rows(self) -> list[list[Cell]]:
        if not self.distribution or len(self.distribution) > _MOST_ROWS:
            return []
        return tables.distribution(self.distribution, self.table_places)

    @cached_property
    def worths(self) -> drawings.Worths:
        return drawings.Worths(self.best, self.slice)

    @property
    def _shown(self) -> list[Labelled]:
        """A count of what never happens is still a named value, but is not worth a line."""
        return [
            (key, label, value)
            for key, label, value in self._labelled
            if key not in COUNTS or any(tables.ends(value))
        ]

    @cached_property
    def slice(self) -> Slice:
        return slice_of(self.analysis.section, is_file=self.spec is not None)

    def _score_rule(self) -> games.Scored:
        return self.analysis.score_rule()

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.game, self.analysis, self.request.seed)

    @cached_property
    def _labelled(self) -> list[Labelled]:
        return [*self._worths(self.rule), *self._course_of_play()]

    def _worths(self, rule: games.Scored | None) -> Iterator[Labelled]:
        best, several = self.best, self.game.players > 1
        if several:
            key, measure = (
                ("win", "chance of winning") if self.spec else ("value", "expected result")
            )
            for seat, value in enumerate(best.seat_values, start=1):
                yield f"{key}.{seat}", f"Seat {seat}'s {measure}", value
        else:
            yield "value", "Value of the best play", best.value
        if rule:
            yield "rule_value", "Value of the rule", rule.value
            yield "rule_loss", "Loss from the rule", rule.loss

    def _course_of_play(self) -> Iterator[Labelled]:
        best, several = self.best, self.game.players > 1
        with suppress(LimitError):  # the value stands even if these are too costly
            label = "Expected draws in all" if several else "Expected draws"
            if not self.draws_for_ever:
                yield "expected_draws", label, best.expected_draws
            label = "Chance that all go bust" if several and self.spec else "Chance of bust"
            yield "bust_chance", label, best.bust_chance

    def main_values(self) -> dict[str, Value]:
        return self._main_values(self.rule)

    def main_values_under(self, variant: Source) -> dict[str, Value]:
        return self._main_values(self.analysis.score_rule(variant.game))

    def _main_values(self, rule: games.Scored | None) -> dict[str, Value]:
        worths = {key: value for key, _, value in self._worths(rule)}
        return {"value": self.best.value, **worths, **self.analysis.strategy.thresholds}

    def _summary(self, places: int, headline: bool) -> Iterator[str]:
        yield self.title
        yield self.play.sentence
        if self.play.rows:
            yield from terminal.table([self.play.columns, *self.play.rows])
        for label, loss in self.play.losses:
            yield f"{label}: {tables.loss_in_words(loss, places)}"
        if not self.play.is_whole:
            yield f"{self.whole_strategy} gives the whole of the best play."
        shown = (row for row in self._shown if not headline or row[0] not in COUNTS)
        yield from self._value_lines(shown, places)
        if self.draws_for_ever and not headline:
            yield ENDLESS
        if not self.analysis.is_exact:
            yield "The exact fractions would be too long."

    def _checks(self) -> Iterator[Check]:
        return self._evidence.checks()

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if not self._evidence.fits_floats:
            return
        best, is_contest = self.best, self.spec is not None and self.game.players > 1
        if (plane := self.analysis.map) and (patches := maps.patches(plane)):
            yield (
                "map",
                partial(maps.draw, plane, patches, self.spec is not None, self.analysis.is_exact),
            )
        if self.slice.states:
            measure = "chance of winning" if is_contest else "worth"
            yield "actions", partial(drawings.actions, self.worths, measure)
        if self.game.players > 1:
            measure = "chance of winning" if is_contest else "expected result"
            yield "seats", partial(drawings.seats, best.seat_values, measure)
        elif self.distribution:
            shown = self.distribution, best.value, "chance"
            yield "distribution", partial(drawings.distribution, *shown)
        elif (played := self._evidence.played) is not None:
            counts = Counter(played[:, 0].tolist())
            shares = {result: count / len(played) for result, count in counts.items()}
            measure = "share of simulated games"
            yield "distribution", partial(drawings.distribution, shares, best.value, measure)
