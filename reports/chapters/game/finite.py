"""The answers and tables of a game."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from typing import cast

from derive import games
from derive.errors import LimitError
from derive.games.finite import FiniteAnalysis
from reports.chapters.checks import Check
from reports.chapters.finite import drawings, maps
from reports.chapters.finite.crib import Crib, crib
from reports.chapters.finite.evidence import Evidence
from reports.chapters.finite.listing import listed
from reports.chapters.finite.slices import Slice, slice_of
from reports.chapters.game import tables
from reports.chapters.game.chapter import OwnGame, table_lines
from reports.chapters.game.derivation import Derivation
from reports.chapters.game.figures import seats
from reports.request import Request
from reports.request.sources import Source
from reports.typesetting import terminal
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell

_MOST_ROWS = 30


class FiniteGame(OwnGame):
    template = "chapters/finite.j2"

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        # A game that was handed to ``reports.build`` cannot be named in a command.
        self.whole_strategy = "report solve --strategy" if source.argument else "Solution.table"

    @cached_property
    def analysis(self) -> FiniteAnalysis:
        return FiniteAnalysis(self.game, self.digits, no_limits=self.request.no_limits)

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
        with suppress(LimitError):
            return self.analysis.may_never_end and isinstance(self.best.expected_draws, float)
        return False

    def strategy_table(self) -> list[list[str]]:
        """Every decision."""
        return listed(self.best.table(), self.digits, self.spec)

    @property
    def distribution_rows(self) -> list[list[Cell]]:
        if not self.distribution or len(self.distribution) > _MOST_ROWS:
            return []
        return tables.distribution(self.distribution, self.table_places)

    @cached_property
    def worths(self) -> drawings.Worths:
        return drawings.Worths(self.best, self.slice)

    @cached_property
    def slice(self) -> Slice:
        return slice_of(self.analysis.section, is_file=self.spec is not None)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.game, self.analysis, self.request.seed)

    def _play_lines(self, places: int, headline: bool) -> Iterator[str]:
        yield self.play.sentence
        yield from table_lines(self.play)
        for label, loss in self.play.losses:
            yield f"{label}: {terminal.amount(loss, places, whole_in='')}"
        if not self.play.is_whole:
            yield f"{self.whole_strategy} gives the whole of the best play."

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
            yield "seats", partial(seats, best.seat_values, measure)
        elif self.distribution:
            shown = self.distribution, best.value, "chance"
            yield "distribution", partial(drawings.distribution, *shown)
        elif (played := self._evidence.played) is not None:
            counts = Counter(played[:, 0].tolist())
            shares = {result: count / len(played) for result, count in counts.items()}
            measure = "share of simulated games"
            yield "distribution", partial(drawings.distribution, shares, best.value, measure)
