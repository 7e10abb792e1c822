"""New 21."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NoReturn

import numeric.new21 as floats
from derive import decimals, limits, new21
from derive.certified import Certified
from derive.decimals import EXACT_PLACES, Places, Value
from derive.digits import LONGEST_WHOLE, brief, decimal, ratio
from derive.errors import InputError, ProofError
from derive.exact import to_fraction
from numeric.estimate import LARGEST_INTEGER
from reports.chapters import evidence
from reports.chapters.base import Chapter
from reports.chapters.evidence import Found, Route
from reports.request import Request
from reports.request.sources import Source
from reports.typesetting import terminal, typeset
from reports.typesetting.figures import Drawing
from reports.typesetting.markup import Cell, Math

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_VISITS = 3_000_000
_MOST_SEARCHED = 1_000_000  # a visit costs the memoised search three times as much
_MOST_ROWS = 30


class New21(Chapter):
    title = "New 21"
    template = "chapters/new21.j2"
    most_bars = 50
    slip_places = 6

    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self.n, self.k, self.points = request.parameters_of(source)
        self.highest = self.k + self.points - 1 if self.k else 0
        self.work_points = min(max(self.points, 2), 25)

    @cached_property
    def probability(self) -> Fraction | Certified:
        return self._at_most(self.n, self.digits)

    @cached_property
    def strict_reading(self) -> Fraction | Certified:
        """The chance of a score below n."""
        return self._at_most(max(self.n - 1, 0), self.slip_places)

    @property
    def limit(self) -> Fraction:
        return to_fraction(new21.limit(self.points, self.n - self.k + 1))

    @property
    def steps(self) -> new21.Derivation:
        return new21.derivation()

    @cached_property
    def visit_rows(self) -> list[list[Cell]]:
        """The terms of the chance, by the last score below k, if they are few and short."""
        k = self.k
        points = self.points
        is_short = new21.fraction_digits(k, points) < LONGEST_WHOLE - 1 and points <= _MOST_ROWS
        if not (k <= self.n < self.highest and is_short):
            return []
        counts = {s: min(self.n, s + points) - k + 1 for s in range(max(k - points, 0), k)}
        visits = {s: new21.visit_chance(s, points) for s in counts}
        if sum(counts[s] * visits[s] for s in counts) != points * self.probability:
            raise ProofError("the terms of the New 21 chance do not add up to it")
        return [
            [
                str(s),
                Math(self.exactly(visits[s])),
                str(count),
                Math(self.exactly(count * visits[s])),
            ]
            for s, count in counts.items()
        ]

    @property
    def table_places(self) -> int:
        return min(self.places or EXACT_PLACES, typeset.TABLE_PLACES)

    def exactly(self, value: Fraction) -> str:
        """As decimals of one length where the chances of this game end, and else as a fraction."""
        places = range(typeset.LINE_PLACES + 1)
        unit = Fraction(1, self.points ** (self.k - 1))
        needed = next((count for count in places if decimals.ends(unit, count)), None)
        return ratio(value) if needed is None else decimal(value, needed)

    @cached_property
    def distribution_rows(self) -> list[list[Cell]]:
        if self.points > _MOST_ROWS or new21.fraction_digits(self.k, self.points) > 10_000:
            return []
        chances = new21.distribution(k=self.k, max_points=self.points)
        return [
            [typeset.cell(value, self.places) for value in (score, chance, total)]
            for (score, chance), total in zip(
                chances.items(), accumulate(chances.values()), strict=True
            )
        ]

    def strategy_table(self, *, as_csv: bool = True) -> NoReturn:
        raise InputError("--strategy", "New 21 has no strategy, because its player has no choice.")

    def _values(self) -> Iterator[tuple[str, Value]]:
        yield "probability", self.probability

    def _summary(self, places: Places, headline: bool) -> Iterator[str]:
        yield f"New 21: draw from 1 to {brief(self.points)} until the score reaches {brief(self.k)}"
        chance = terminal.amount(self.probability, places)
        yield f"Chance of ending at {brief(self.n)} or less: {chance}"
        if isinstance(self.probability, Certified):
            yield f"The exact fraction is past the limit of {limits.FRACTION_DIGITS:,} digits."

    def _routes(self) -> Iterator[Route]:
        k = self.k
        points = self.points
        for name, algorithm, visits, most in (
            ("Recursion tree", floats.recursion_tree, _tree_size(k, points), _MOST_VISITS),
            ("Memoised search", floats.memoised_search, 1 + k * points, _MOST_SEARCHED),
            ("Sliding window", floats.sliding_window, k + points, _MOST_VISITS),
        ):
            yield Route(name, partial(self._counted, algorithm, visits, most), [self.probability])
        yield Route("Simulation", self._simulated, [self.probability])

    def _counted(self, algorithm: Callable[..., Any], visits: float, most: int) -> list[Found]:
        if visits > most:
            evidence.skip(f"it would visit over {most:,} scores")
        if self.points > LARGEST_INTEGER:
            evidence.skip(evidence.TOO_LARGE)
        found = algorithm(n=self.n, k=self.k, max_points=self.points)
        return [Found(found.probability, 1e-12 + 1e-15 * found.work)]

    def _simulated(self) -> list[Found]:
        trials = evidence.affordable_trials(2 * self.k // (self.points + 1) + 1)
        if self.k + self.points > LARGEST_INTEGER:
            evidence.skip(evidence.TOO_LARGE)
        game = {"n": self.n, "k": self.k, "max_points": self.points}
        mean = floats.simulate(**game, trials=trials, seed=self.request.seed)
        return [evidence.simulated(mean, 1)]

    def _figures(self) -> Iterator[tuple[str, Drawing]]:
        yield "distribution", self._draw_distribution
        yield "work", self._draw_work

    def _at_most(self, n: int, digits: int) -> Fraction | Certified:
        is_settled = not self.k <= n < self.highest
        if is_settled or new21.fraction_digits(self.k, self.points) <= limits.FRACTION_DIGITS:
            return new21.probability(n=n, k=self.k, max_points=self.points)
        return self._certified(n, digits)

    def _certified(self, n: int, digits: int) -> Certified:
        return new21.certified_probability(n=n, k=self.k, max_points=self.points, digits=digits)

    @cached_property
    def _bands(self) -> list[tuple[int, int, float]]:
        """The first overshoot of each band, the first of the next, and its chance."""
        count = self.highest - self.k + 1
        bands = min(count, self.most_bars)
        edges = [count * band // bands for band in range(bands + 1)]
        below = [0.0, *(float(self._certified(self.k + edge - 1, 8)) for edge in edges[1:])]
        return [
            (*ends, b - a) for ends, (a, b) in zip(pairwise(edges), pairwise(below), strict=True)
        ]

    def _draw_distribution(self, axes: "Axes") -> None:
        good = self.n - self.k + 1
        if self.highest - self.k >= self.most_bars:
            unit = self.points
            shift = self.k
            margin = 0.0
            width = 1.0
            name = "(n - k)/W"
            axes.set(xlabel="(final score $-$ $k$) / $W$", ylabel="density")
        else:
            unit = 1
            shift = 0 if self.k < 10**5 else self.k
            margin = 0.5
            width = 0.8
            name = "n - k" if shift else "n"
            axes.set(xlabel="final score" + (" $-$ $k$" if shift else ""), ylabel="chance")
            axes.locator_params(axis="x", integer=True, min_n_ticks=1, nbins=14)
        origin = self.k - shift - margin
        for counts, colour, label in (True, "C0", "at most $n$"), (False, "0.72", "above $n$"):
            first, last = (0, good) if counts else (good, self.points)
            # A band that holds n is drawn in two parts of one height.
            bars = [
                (max(low, first), min(high, last), chance / ((high - low) / unit))
                for low, high, chance in self._bands
                if max(low, first) < min(high, last)
            ]
            if bars:
                centres = [origin + (low + high) / (2 * unit) for low, high, _ in bars]
                widths = [width * ((high - low) / unit) for low, high, _ in bars]
                heights = [height for _, _, height in bars]
                axes.bar(centres, heights, widths, color=colour, label=label)
        if self.k <= self.n <= self.highest:
            label = f"${name} = {self.n - shift}$" if unit == 1 else f"${name}$"
            axes.axvline((self.n - shift) / unit, color="C1", linestyle="--", label=label)

    @cached_property
    def _work(self) -> dict[str, list[int]]:
        return {
            label: [algorithm(k=k, max_points=self.work_points).work for k in range(1, most + 1)]
            for label, algorithm, most in (
                ("recursion tree", floats.recursion_tree, 13),
                ("memoised search", floats.memoised_search, 25),
                ("sliding window", floats.sliding_window, 25),
            )
        }

    def _draw_work(self, axes: "Axes") -> None:
        for (label, work), marker in zip(self._work.items(), "os^", strict=True):
            axes.plot(range(1, len(work) + 1), work, marker=marker, linestyle="-", label=label)
        axes.set(xlabel="$k$", ylabel="scores visited", yscale="log")


def _tree_size(k: int, points: int) -> int:
    """How many scores the recursion tree visits, or a lower bound that is past the most allowed."""
    if points == 1:
        return k + 1
    sizes = [1]  # by the distance below k
    while len(sizes) <= k and sizes[-1] <= _MOST_VISITS:
        unfinished = sizes[1:][-min(points, len(sizes)) :]
        sizes.append(1 + sum(unfinished) + points - len(unfinished))
    return sizes[-1]
