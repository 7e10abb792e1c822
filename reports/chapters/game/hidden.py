"""What is particular to the chapter on a game with hidden scores."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

import numpy as np

from derive import decimals, games
from derive.decimals import Places
from derive.errors import InputError, LimitError
from derive.games.hidden import HiddenSolver
from derive.games.language import FileGame, FileSpec, Spec, spec_of, with_scores_seen
from derive.games.solved import Solved
from derive.games.strategy import Line
from derive.samples import spaced
from numeric import hidden as floats
from numeric.tables import Floats
from reports.chapters import evidence
from reports.chapters.evidence import Found, Route
from reports.chapters.game import figures, tables
from reports.chapters.game.chapter import GameChapter
from reports.typesetting import terminal, typeset
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell, signed

if TYPE_CHECKING:
    from derive.games.hidden import DiceSolver, LawSolver

_TURNS = 600_000  # that are simulated for the table
_MOST_GAMES = 200_000
_RIVALS = 8
_MOST_ROWS = 40
_SHARED = {
    "play": "It is the only symmetric equilibrium, wherever play can reach.",
    "mix": "Every symmetric equilibrium takes each action as often, on average, in each state.",
    "thresholds": "Every symmetric equilibrium plays like this, to the digits given.",
    "law": "The chance of each result is the same in every symmetric equilibrium.",
    "chances": "Every symmetric equilibrium has the same chances of a win and of a bust.",
    "win": "Other symmetric equilibria, if there are any, may have another chance of bust.",
    "no bust": "Other symmetric equilibria, if there are any, have the same chance of winning.",
}


class HiddenChapter(GameChapter[HiddenSolver]):
    details = "chapters/hidden.j2"
    game: FileGame
    spec: FileSpec

    @property
    def busts_at_once(self) -> bool:
        return not self.spec.law and super().busts_at_once

    @property
    def uniqueness(self) -> str:
        unique = self.solved.unique
        if unique == "play" and (self.spec.law or self.solved.mixes):
            return _SHARED["thresholds" if self.spec.law else "mix"]
        return _SHARED[unique if self.spec.can_bust or unique in ("play", "law") else "no bust"]

    @property
    def regret_exponent(self) -> int:
        """The regret, which is not zero, is at most this power of ten."""
        regret = self.solved.regret
        return -int(((regret.q // regret.p).bit_length() - 1) * 0.30102)

    @property
    def prize_rows(self) -> list[list[Cell]]:
        places = self.places
        return [
            [signed(decimals.plain(result)), *(tables.decimal_cell(x, places) for x in chances)]
            for result, *chances in spaced(self.solved.standings, _MOST_ROWS)
        ]

    @cached_property
    def seen(self) -> Solved | None:
        """The same turn, taken by seats in order, if that can be solved."""
        with suppress(InputError):
            if not self.solved.is_endless:
                seated = with_scores_seen(self.game)
                return games.solved_game(seated, self.digits, no_limits=self.request.no_limits)
        return None

    @property
    def seen_rows(self) -> list[list[Cell]]:
        assert self.seen
        places = self.places
        players = [
            ("Hidden, each player", self.solved.value, self.solved.thresholds.get("stop_at"))
        ]
        for seat, value in enumerate(self.seen.seat_values, start=1):
            players.append(
                (f"Seen, seat {seat}", value, self.seen.thresholds.get(f"stop_at.seat.{seat}"))
            )
        has_thresholds = any(threshold is not None for _, _, threshold in players)
        return [
            [name, tables.decimal_cell(value, places)]
            + (["" if stop is None else typeset.cell(stop, places)] if has_thresholds else [])
            for name, value, stop in players
        ]

    @cached_property
    def plotted(self) -> Line | None:
        """With continuous draws, the first line in which the action changes, or else the first."""
        return max(self.solved.strategy.lines, key=lambda line: len(line.spans) > 1, default=None)

    @cached_property
    def worths(self) -> figures.WorthChart:
        solved = cast("DiceSolver", self.solved)
        return figures.WorthChart(
            solved.worths_in, *solved.slice(), is_file=isinstance(self.spec, Spec)
        )

    def strategy_table(self, *, as_csv: bool = True) -> Sequence[Sequence[str]]:
        """Thresholds alone would leave out the chances."""
        if self.solved.mixes and not as_csv:
            return self._every_decision(self.places)
        return super().strategy_table(as_csv=as_csv)

    def _every_decision(self, places: Places) -> list[list[str]]:
        if self.spec.law:
            return tables.ranges(self.solved.table(), ["draws", "low", "high", "action"], places)
        return tables.decisions(self.solved.table(), places, is_file=True)

    def _play_lines(self, places: Places, headline: bool) -> Iterator[str]:
        yield f"Each player plays as follows, in a symmetric equilibrium. {self.uniqueness}"
        yield from super()._play_lines(places, headline)
        if chances := self.solved.advice(places).chances:
            yield from terminal.table([chances.columns, *chances.rows])
            if left_out := chances.rows_left_out:
                yield f"and {left_out:,} more rows. {self.whole_strategy} gives them all."

    def _summary(self, places: Places, headline: bool) -> Iterator[str]:
        yield from super()._summary(places, headline)
        if self.spec.law and not headline:
            from reports.chapters.game import equation_text  # it imports SymPy

            yield from equation_text.of_an_equilibrium(cast("LawSolver", self.solved))

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        if not self.spec.law:
            if self.worths.places:
                yield "actions", partial(self.worths.draw, self.worth_measure)
            return
        solved = cast("LawSolver", self.solved)
        with suppress(LimitError):
            self._require_floats()
            if line := self.plotted:
                axis = "share of the draws that are lower" if solved.is_ranked else "score"
                shown = solved.curves(line), solved.plotted_threshold(line), self.worth_measure
                yield "actions", partial(figures.worth_curves, *shown, axis=axis)

    def _routes(self) -> Iterator[Route]:
        win = self.solved.value
        yield Route("Simulation", lambda: self._sampled(self._shares(self._table[0])), [win])
        with suppress(LimitError):  # the route above has given the reason
            busts = (self._table[0] == floats.BUST).astype(float)
            if busts.any():
                truth = self.values[f"{self.name}.turn_bust_chance"]
                yield Route("Simulation, busts", partial(self._sampled, busts), [truth])
            yield Route("Best other threshold", self._best_rival, [win])

    def _best_rival(self) -> list[Found]:
        thresholds = floats.rival_thresholds(self._table[0], _RIVALS)
        if not thresholds:
            evidence.skip("no turn was stood on")
        count = self._table.shape[1]
        rivals = (self._turn.results(x, count, self.request.seed + 1) for x in thresholds)
        found = (self._sampled(self._shares(results))[0] for results in rivals)
        return [max(found)._replace(may_be_lower=True)]

    def _shares(self, own: Floats) -> Floats:
        return floats.shares(own, self._table[1:], is_bust_shared=self.spec.all_bust == "shared")

    def _sampled(self, results: Floats) -> list[Found]:
        return evidence.sampled([results], 1, self.request.seed)

    @cached_property
    def _table(self) -> Floats:
        """The results of simulated games, with a row for each player."""
        self._require_floats()
        players = self.spec.players
        count = min(_MOST_GAMES, _TURNS // players // 1000 * 1000)
        return np.reshape(
            self._turn.results(None, players * count, self.request.seed), (players, -1)
        )

    @cached_property
    def _turn(self) -> floats.WithDice | floats.WithLaw:
        if self.spec.law:
            return floats.WithLaw(spec_of(self.game), cast("LawSolver", self.solved).stops_from)
        return floats.WithDice(
            self.game,
            -1 if self.spec.minimize else 1,
            lambda state: {name: float(x) for name, x in self.solved.play(state).items()},
            2 * cast("DiceSolver", self.solved).explored,
        )

    def _require_floats(self) -> None:
        if self.spec.law:
            from reports.chapters.game.continuous import require_resolution

            require_resolution(spec_of(self.game), cast("LawSolver", self.solved).scale)
            return
        results = [Fraction(standing.result) for standing in self.solved.standings]
        evidence.require_floats(max(map(abs, results), default=1) or 1)
        if len(set(map(float, results))) < len(results):
            evidence.skip("floats cannot tell the results apart")
