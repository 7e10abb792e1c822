"""The d20 puzzle."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import arb

from derive import d20, digits
from derive.certified import Certified, Enclosure, certify, enclosure, precision
from derive.decimals import Places, Value
from derive.digits import brief
from derive.errors import LimitError
from derive.exact import to_fmpq
from derive.inputs import exact
from reports.chapters import evidence
from reports.chapters.base import Chapter
from reports.chapters.evidence import Found, Route
from reports.claims.judgements import Judgement, judge
from reports.request import Request
from reports.request.sources import Source
from reports.typesetting import terminal, typeset
from reports.typesetting.figures import RING, Drawing
from reports.typesetting.markup import Cell, Math

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from numeric import Estimate

ANNOUNCED = "15.67"  # what the article gives for 20 sides and a cost of 1


@dataclass(frozen=True)
class Reconciliation:
    announced: str
    judgement: Judgement
    whole: int
    part: Fraction
    real_threshold: Any
    real_value: Any
    real_threshold_digits: Certified
    real_value_digits: Certified
    mean_face: Fraction
    rounded_face: int
    slipped_value: Fraction


class D20(Chapter):
    template = "chapters/d20.j2"
    point_trials = 2_000

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self.sides, self.cost = request.parameters_of(source)
        self.title = f"The d{self.sides} puzzle" if self.sides < 10**9 else "The re-roll puzzle"
        self.best = d20.solve(sides=self.sides, cost=self.cost)
        self.rolls = Fraction(self.sides, self.sides - self.best.threshold)
        self.is_the_articles = self.sides == 20 and self.cost == 1
        self.has_interior_optimum = 0 < 2 * self.cost < self.sides
        self.fits_floats = self.sides + self.cost <= evidence.WHOLE_FLOATS
        self.chart_unit = 1 if self.sides < 10**6 else self.sides

    @property
    def steps(self) -> d20.Derivation:
        return d20.derivation()

    @property
    def cost_range(self) -> tuple[Fraction, Fraction | None]:
        from derive.games.parametric import costs_for

        return costs_for(self.best.threshold, self.sides)

    @property
    def neighbour_rows(self) -> list[list[Cell]]:
        """The thresholds around the best, with what each loses against it."""
        rows: list[list[Cell]] = []
        for threshold in range(
            max(self.best.threshold - 3, 0), min(self.best.threshold + 4, self.sides)
        ):
            value = self._value(threshold)
            row: list[Cell] = [typeset.cell(threshold)]
            if self.fits_floats and not digits.is_long(value):
                row.append(Math(digits.ratio(value)))
            else:
                row.append("")
            rows.append(
                [
                    *row,
                    *(typeset.cell(v, self.places) for v in (value, self.best.value - value)),
                ]
            )
        return rows if all(row[1] for row in rows) else [[row[0], *row[2:]] for row in rows]

    @property
    def leaves_the_chart(self) -> bool:
        """The winnings are concave, and the chart holds T = 0, so the last threshold decides."""
        return self._height(self.sides - 1) < self._frame[0]

    @cached_property
    def reconciliation(self) -> Reconciliation:
        steps = self.steps
        best = self.best
        game = {steps.S: self.sides, steps.c: self.cost}
        threshold = steps.real_threshold.subs(game)
        value = steps.real_value.subs(game)
        mean_face = Fraction(best.stop_at + self.sides, 2)
        rounded_face = math.ceil(mean_face)
        slipped = best.value - mean_face + rounded_face
        return Reconciliation(
            ANNOUNCED,
            judge(ANNOUNCED, best.value),
            math.floor(best.value),
            best.value % 1,
            threshold,
            value,
            _surd(threshold),
            _surd(value),
            mean_face,
            rounded_face,
            slipped,
        )

    @cached_property
    def simulated_points(self) -> dict[int, "Estimate"]:
        if not self.fits_floats:
            return {}
        thresholds = [t for t in self._thresholds(20) if self.sides <= 500 * (self.sides - t)]
        return {
            t: self._simulate(t, self.point_trials, self.request.seed + 1 + t) for t in thresholds
        }

    def strategy_table(self, *, as_csv: bool = True) -> list[tuple[str, str]]:
        low = self.best.thresholds[0]
        high = self.best.thresholds[-1]
        spans = (1, low, "roll again"), (low + 1, high, "either"), (high + 1, self.sides, "stop")
        rows = [
            (digits.ratio(first) + (f" to {digits.ratio(last)}" if first < last else ""), action)
            for first, last, action in spans
            if first <= last
        ]
        return [("Roll", "Best action"), *rows]

    def _values(self) -> Iterator[tuple[str, Value]]:
        yield "value", self.best.value
        yield "threshold", self.best.threshold
        yield "stop_at", self.best.stop_at
        if self.best.thresholds[1:]:
            yield "tied_threshold", self.best.thresholds[1]

    def _summary(self, places: Places, headline: bool) -> Iterator[str]:
        write = brief if headline else digits.ratio
        sides = "1 side" if self.sides == 1 else f"{brief(self.sides)} sides"
        yield f"{self.title}: {sides}, and a re-roll costs {brief(self.cost)}"
        stop_at = write(self.best.stop_at)
        plan = f"Stop at {stop_at} or more" if self.best.threshold else "Keep the first roll"
        tie = f"; at exactly {stop_at} it makes no difference" if self.best.thresholds[1:] else ""
        yield f"{plan}{tie}."
        yield f"Expected winnings: {terminal.amount(self.best.value, places)}"

    def _routes(self) -> Iterator[Route]:
        yield Route("Value iteration", self._iterated, [self.best.value])
        yield Route("Simulation", self._simulated, [self.best.value])

    def _iterated(self) -> list[Found]:
        from numeric.d20 import value_iteration

        if not self.fits_floats:
            evidence.skip(evidence.TOO_LARGE)
        try:
            found = value_iteration(sides=self.sides, cost=self.cost)
        except LimitError:
            evidence.skip("it would take too many steps with this many sides")
        return [Found(found, 1e-13 * self.sides * (10 + float(self.rolls)))]

    def _simulated(self) -> list[Found]:
        if not self.fits_floats:
            evidence.skip(evidence.TOO_LARGE)
        trials = evidence.affordable_trials(self.rolls)
        mean = self._simulate(self.best.threshold, trials, self.request.seed)
        # A game lasts more than 35 times its mean length less than once in 10^15.
        spread = self.sides + (35 * float(self.cost * self.rolls) if self.best.threshold else 0)
        return [evidence.simulated(mean, spread)]

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        yield "value", self._draw_value

    def _value(self, threshold: int) -> Fraction:
        return d20.expected_value(threshold=threshold, sides=self.sides, cost=self.cost)

    def _simulate(self, threshold: int, trials: int, seed: int) -> "Estimate":
        from numeric.d20 import simulate

        return simulate(
            threshold=threshold, sides=self.sides, cost=self.cost, trials=trials, seed=seed
        )

    def _thresholds(self, count: int) -> list[int]:
        spread = {(self.sides - 1) * step // (count - 1) for step in range(count)}
        return sorted(spread | set(self.best.thresholds))

    def _height(self, threshold: int) -> float:
        # A plunge far below the frame is drawn no deeper than floats can go.
        return float(max(to_fmpq(self._value(threshold)) / self.chart_unit, to_fmpq(-(10**9))))

    @property
    def _frame(self) -> tuple[float, float]:
        top = self._height(self.best.threshold)
        depth = max(top - self._height(0), self.sides / self.chart_unit / 4)
        return top - 1.15 * depth, top + 0.2 * depth

    def _draw_value(self, axes: "Axes") -> None:
        unit = self.chart_unit
        height = self._height
        scaled = "" if unit == 1 else " / $S$"
        thresholds = self._thresholds(200)
        axes.plot([t / unit for t in thresholds], list(map(height, thresholds)), label="exact")
        if points := self.simulated_points:
            means = [point.mean / unit for point in points.values()]
            errors = [2 * point.standard_error / unit for point in points.values()]
            places = [t / unit for t in points]
            axes.errorbar(
                places, means, errors, fmt="o", color="0.25", markersize=2, label="simulated"
            )
        best = self.best.thresholds
        top = height(self.best.threshold)
        axes.plot(
            [t / unit for t in best], [top] * len(best), "o", color="C1", label="best", **RING
        )
        if self.is_the_articles:
            axes.axhline(
                float(ANNOUNCED), color="C1", linestyle="--", label=f"{ANNOUNCED}, unreachable"
            )
        axes.set(xlabel=f"threshold $T${scaled}", ylabel=f"expected winnings $E${scaled}")
        axes.set_ylim(*self._frame)
        axes.locator_params(axis="x", integer=unit == 1, min_n_ticks=1, steps=[1, 2, 5, 10])


def _surd(expression: Any) -> Certified:
    """The digits of p - q * sqrt(r), from SymPy."""
    rational, rest = expression.as_coeff_Add()

    def enclose(bits: int) -> list[Enclosure]:
        with precision(bits + 8):
            return [enclosure(arb(exact("p", rational)) - arb(exact("q", rest**2)).sqrt())]

    return certify(enclose, 4)[0]
