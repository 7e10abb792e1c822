"""Continuous blackjack."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numeric.blackjack as floats
from derive import blackjack, decimals, limits
from derive.certified import Certified, bits_for
from derive.decimals import CERTIFIED_PLACES, Places, Value
from derive.digits import brief
from derive.samples import spaced
from reports.chapters import evidence
from reports.chapters.base import Chapter
from reports.chapters.evidence import Check, Found, Route
from reports.progress import announce
from reports.request import Request
from reports.request.sources import Source
from reports.typesetting import terminal, typeset
from reports.typesetting.figures import RING, Drawing
from reports.typesetting.markup import Cell

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CHECKED = 1_000  # table sizes
_MOST_FOR_FLOATS = 10**9  # players; floats can hardly tell a higher threshold from 1
_MOST_CURVED = 20  # players at a table whose chance is drawn against the threshold
_CHECKED_THRESHOLDS = tuple(Fraction(tenths, 10) for tenths in (0, 3, 6, 9))
_LADDER = (2, 10, 100, 1_000, 10_000)


class Blackjack(Chapter):
    title = "Continuous blackjack"
    template = "chapters/blackjack.j2"
    most_listed = 12  # the largest table whose seats are given, and the most rows of a summary
    most_alone = 100  # the same for a table that is asked for by itself
    most_digits_alone = 100
    slip_places = 6

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        (self.players,) = request.parameters_of(source)
        self.threshold_places = min(self.digits, typeset.TABLE_PLACES)
        self.table_places = min(self.places or CERTIFIED_PLACES, typeset.TABLE_PLACES)
        self.seat_digits = min(self.digits, typeset.BLOCK_PLACES)
        is_alone = len(self.players) == 1 and self.digits <= self.most_digits_alone
        self.seated = [
            p for p in self.players if p <= (self.most_alone if is_alone else self.most_listed)
        ]
        self.curved = spaced([p for p in self.players if 1 < p <= _MOST_CURVED], 5) or [2, 3, 5]
        way_out = "Ask for fewer digits or fewer table sizes."
        size = self.digits * len(self.players)
        limits.RESULT_DIGITS.check("players", size, way_out)
        seconds = sum(blackjack.threshold_seconds(p, bits_for(self.digits)) for p in self.players)
        seconds += sum(blackjack.seats_seconds(p, bits_for(self.seat_digits)) for p in self.seated)
        what = f"{self.digits:,} digits for up to {brief(self.players[-1])} players"
        limits.check_seconds("digits", seconds, what, way_out)

    @cached_property
    def thresholds(self) -> dict[int, Certified]:
        found = {}
        for done, players in enumerate(self.players):
            announce(f"Threshold for {brief(players)} players ({done + 1} of {len(self.players)})")
            found[players] = blackjack.threshold(players=players, digits=self.digits)
        return found

    @cached_property
    def seats(self) -> dict[int, tuple[Certified, ...]]:
        found = {}
        for players in self.seated:
            announce(f"Seats for {_table(players)}")
            found[players] = blackjack.win_probabilities(players=players, digits=self.seat_digits)
        return found

    @property
    def steps(self) -> blackjack.Derivation:
        return blackjack.derivation()

    @property
    def renewal_slope(self) -> Any:
        renewal = self.steps.renewal
        return renewal.rhs.diff(renewal.lhs.args[0])

    @property
    def routes(self) -> blackjack.Routes:
        return blackjack.routes_at_any_threshold()

    @property
    def slip(self) -> tuple[Certified, Certified]:
        """The article's chance and the true one, for three players and a threshold of 0."""
        return (
            blackjack.chance_against_chasers(3, 0, self.slip_places),
            blackjack.win_chance(players=3, threshold=0, digits=self.slip_places),
        )

    @property
    def later_is_better(self) -> bool:
        """No argument shows this for every table, so it is read from the certified chances."""
        neighbours = (pair for chances in self.seats.values() for pair in pairwise(chances))
        return all(early.upper < late.lower for early, late in neighbours)

    @property
    def closed_forms(self) -> dict[int, Any]:
        return {players - 1: blackjack.closed_form(players=players) for players in (2, 3)}

    @property
    def threshold_rows(self) -> list[list[Cell]]:
        return [
            [typeset.cell(players), typeset.cell(players - 1), typeset.cell(value, self.digits)]
            for players, value in self.thresholds.items()
        ]

    @property
    def seat_rows(self) -> list[list[Cell]]:
        return [
            [str(players), str(seat), str(players - seat), typeset.cell(chance, self.table_places)]
            for players, chances in self.seats.items()
            for seat, chance in enumerate(chances, start=1)
        ]

    @property
    def approximation_rows(self) -> list[list[Cell]]:
        places = min(self.table_places, CERTIFIED_PLACES)
        return [
            [
                f"{players:,}",
                typeset.cell(
                    blackjack.threshold(players=players, digits=self.table_places),
                    self.table_places,
                ),
                f"{_approximation(players):.{places}f}",
                typeset.inexact(float(_rough(players)) - _approximation(players), 2),
            ]
            for players in _LADDER
        ]

    def main_values(self) -> dict[str, Value]:
        """Those of the largest table. A row of a sweep has only one."""
        players = self.players[-1]
        seats = enumerate(self.seats[players] if players <= self.most_listed else (), start=1)
        return {"threshold": self.thresholds[players], **{f"win.{n}": win for n, win in seats}}

    def strategy_table(self, *, as_csv: bool = True) -> list[tuple[str, str]]:
        """A seat's threshold depends only on how many follow it, so one list serves all tables."""
        limits.TABLE_SIZES.check("--strategy", self.players[-1])
        sizes = {"players": tuple(range(1, self.players[-1] + 1))}
        every = Blackjack(self.source, replace(self.request, parameters=sizes))
        rows = [(str(players - 1), str(value)) for players, value in every.thresholds.items()]
        return [("Opponents still to play", "Stop above the best total so far and above"), *rows]

    def _values(self) -> Iterator[tuple[str, Value]]:
        for players, threshold in self.thresholds.items():
            yield f"threshold.{players}", threshold
        for players, chances in self.seats.items():
            yield from ((f"win.{players}.{seat}", c) for seat, c in enumerate(chances, start=1))

    def _summary(self, places: Places, headline: bool) -> Iterator[str]:
        yield f"{self.title}: draw until past both the best total so far and your threshold"
        shown = self.players[: self.most_listed] if headline else self.players
        most = places or self.digits
        rows = [(brief(p), brief(p - 1), decimals.decimal(self.thresholds[p], most)) for p in shown]
        yield from terminal.table(
            [("Players", "Opponents", "First seat's threshold (certified)"), *rows]
        )
        if left := len(self.players) - len(shown):
            yield f"and {left:,} more in the report"
        if not headline:
            yield "A later seat uses the threshold for the opponents who are still to play."
            rows = [
                (str(players), str(seat), decimals.decimal(chance, places or CERTIFIED_PLACES))
                for players, chances in self.seats.items()
                for seat, chance in enumerate(chances, start=1)
            ]
            if rows:
                yield from terminal.table(
                    [("Players", "Seat", "Chance of winning (certified)"), *rows]
                )

    def _checks(self) -> Iterator[Check]:
        """For each route, the case that comes nearest to its allowance."""
        checked = spaced([p for p in self.players if p <= _MOST_FOR_FLOATS], _MOST_CHECKED)
        tables = [p for p in checked if p > 1] or checked  # a lone player has no choice
        for name, find, share, least in (
            ("Quadrature and root finding", floats.threshold_by_root, 1e-11, 1e-15),
            ("Maximising the chance", floats.threshold_by_maximising, 1e-6, 1e-12),
        ):
            routes = [self._threshold_route(name, find, share, least, p) for p in tables]
            yield from [evidence.worst(evidence.run(routes))] if routes else []
        if left := len(self.players) - len(checked):
            reason = f"floats check at most {_MOST_CHECKED:,} tables, of up to a billion players"
            yield Check(f"Quadrature for {left:,} of the table sizes", skipped=reason)
        routes = [_chance_route(p, a) for p in self.curved for a in _CHECKED_THRESHOLDS]
        yield evidence.worst(evidence.run(routes))
        if self.seats:
            yield evidence.worst(evidence.run(map(self._simulation, self.seats)))
        else:
            yield Check("Simulation", skipped="no table is small enough for its seats to be given")

    def _threshold_route(
        self, name: str, find: Callable[..., float], share: float, least: float, players: int
    ) -> Route:
        """Thresholds crowd towards 1, so an allowance is a share of the distance from there."""
        truth = self.thresholds[players]
        allowed = share * (1 - float(truth)) + least
        name = f"{name}, {_table(players)}"
        return Route(name, lambda: [Found(find(players=players), allowed)], [truth])

    def _simulation(self, players: int) -> Route:
        def play() -> list[Found]:
            thresholds = [float(_rough(left)) for left in range(players, 0, -1)]
            trials = evidence.affordable_trials(3 * players)
            means = floats.simulate(thresholds=thresholds, trials=trials, seed=self.request.seed)
            return [evidence.simulated(mean, 1) for mean in means]

        return Route(f"Simulation, {_table(players)}", play, self.seats[players])

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        yield "chance", self._draw_chance
        yield "thresholds", self._draw_thresholds
        if max(self.seated, default=0) > 1:
            yield "seats", self._draw_seats

    def _draw_chance(self, axes: "Axes") -> None:
        grid = [step / 200 for step in range(201)]
        for players in self.curved:
            chances = [floats.first_seat_chance(a, players) for a in grid]
            axes.plot(grid, chances, label=_table(players))
        peaks = [float(_rough(players)) for players in self.curved]
        axes.plot(
            peaks,
            list(map(floats.first_seat_chance, peaks, self.curved)),
            "o",
            color="0.1",
            **RING,
        )
        axes.set(xlabel="threshold $a$", ylabel="first seat's chance $p_n(a)$", xlim=(0, 1))
        axes.set_ylim(bottom=0)

    def _draw_thresholds(self, axes: "Axes") -> None:
        sizes = sorted({round(10 ** (step / 12)) for step in range(37)})
        grid = [2 * 500 ** (step / 100) for step in range(101)]
        axes.plot(sizes, [float(_rough(p)) for p in sizes], "o", label="certified threshold")
        axes.plot(grid, list(map(_approximation, grid)), "--", label="approximation", zorder=1)
        axes.set(xlabel="players", ylabel="first seat's threshold", xscale="log")
        axes.xaxis.set_major_formatter("{x:,.0f}")

    def _draw_seats(self, axes: "Axes") -> None:
        for players, marker in zip(
            spaced([p for p in self.seated if p > 1], 5), "os^Dv", strict=False
        ):
            shares = [players * float(chance) for chance in self.seats[players]]
            axes.plot(range(1, players + 1), shares, marker=marker, label=_table(players))
        axes.axhline(1, color="0.5", linewidth=0.6)
        axes.set(xlabel="seat", ylabel="chance $\\times$ players")
        axes.locator_params(axis="x", integer=True)


@cache
def _rough(players: int) -> Certified:
    """A threshold to the digits that floats can use, whatever the report was asked for."""
    return blackjack.threshold(players=players, digits=16)


def _approximation(players: float) -> float:
    return 1 - math.log(math.e * (players - 1) + 1) / (math.e * (players - 1))


def _table(players: int) -> str:
    return f"{players:,}\N{NO-BREAK SPACE}{'player' if players == 1 else 'players'}"


def _chance_route(players: int, threshold: Fraction) -> Route:
    return Route(
        f"Chance with threshold {float(threshold):g}, {_table(players)}",
        lambda: [Found(floats.first_seat_chance(float(threshold), players), 1e-12)],
        [blackjack.win_chance(players=players, threshold=threshold, digits=16)],
    )
