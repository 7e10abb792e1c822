"""The figures of a game."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from derive.certified import bounds
from derive.decimals import Value
from derive.games.rules import ActionName, Number, State
from derive.games.strategy import Slice, Strategy, actions_in_words, as_text, held_in_words
from derive.inputs import describe
from derive.samples import spaced
from numeric.tables import Floats
from reports.chapters.evidence import FLOAT_RANGE, WHOLE_FLOATS
from reports.typesetting.figures import RING, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from derive.games.continuous import WorthCurve

Rectangle = tuple[Number, Number, Number, Number]  # left, right, bottom and top

_MARKERS = "os^Dv<"  # one for each action that is drawn
_MOST_MARKERS = 60
_MOST_POINTS = 300
_MOST_LABELS = 16
_HIDDEN = 0.4  # the share of the points that must overlap
_THICKNESS = 40  # curves overlap where this many of their gaps would not fill the figure
_MOST_RECTANGLES = 5_000
# They differ in lightness too, so a map survives printing in grey.
_COLOURS = ("#0072B2", "#F5C98B", "#222222", "#009E73", "#CC79A7", "#D55E00")
_MOST_STEMS = 120
_BARS = 60
_TAIL = 0.0005  # the share of the results that may be left out at each end of an endless range
_ATOM = 0.005  # the share from which a single result is drawn on its own
_HOLD = "holds from"

Worths = Callable[[list[State]], Iterable[dict[ActionName, Any]]]


class WorthChart:
    """The worth of each action along a slice of the states. It is empty if it could not be read."""

    def __init__(self, worths: Worths, part: Slice, states: list[State], *, is_file: bool) -> None:
        self.labels: list[str] = []  # for states that no number orders
        captions = list(held_in_words(part.held))
        if part.axis is None:
            self.axis = "state"
            self._is_even = False
            self.labels = list(map(as_text, states[:_MOST_LABELS]))
            if len(set(map(plain, self.labels))) < len(self.labels):
                self.labels = []
            points: list[tuple[Any, State]] = list(enumerate(states[: len(self.labels)]))
            if len(points) < len(states):
                captions.append(f"in the first {len(points)} states with a choice")
        else:
            self.axis = "score" if is_file else plain(part.axis.name)
            numbers = [part.axis.numbers[place] for place in part.axis.places[part.rows]]
            self._is_even = len({right - left for left, right in pairwise(numbers)}) <= 1
            pairs = zip(numbers, states, strict=True)
            points = spaced([pair for pair in pairs if abs(pair[0]) < FLOAT_RANGE], _MOST_POINTS)
        if part.is_sample:
            which = "ways to reach each score" if is_file else "states with each such number"
            captions.append(f"taking one of the {which}")
        self.context = ", ".join(captions)
        self.places = [float(place) for place, _ in points]
        self.series: defaultdict[ActionName, dict[float, Any]] = defaultdict(dict)
        for place, found in zip(self.places, worths([state for _, state in points]), strict=True):
            for name, worth in found.items():
                self.series[name][place] = bounds(worth)[0]

    @property
    def names(self) -> list[str]:
        return list(map(describe, self.series))

    @cached_property
    def gains(self) -> dict[float, float]:
        """The second of two actions less the first, if their curves largely lie on each other."""
        if [len(worths) for worths in self.series.values()] != [len(self.places)] * 2:
            return {}
        first, second = self.series.values()
        heights = [*first.values(), *second.values()]
        gains = {place: second[place] - first[place] for place in first}
        extent = max(heights) - min(heights)
        hidden = sum(_THICKNESS * abs(gain) < extent for gain in gains.values())
        if hidden <= _HIDDEN * len(gains):
            return {}
        return {place: float(gain) for place, gain in gains.items()}

    def _is_unbroken(self, curve: Mapping[float, Any]) -> bool:
        first = self.places.index(next(iter(curve)))
        return self._is_even and self.places[first : first + len(curve)] == list(curve)

    def draw(self, measure: str, axes: "Axes") -> None:
        style: dict[str, Any] = {"markersize": 3 if len(self.places) < 70 else 0}
        if self.labels:
            axes.set_xticks(self.places, map(plain, self.labels), rotation=45, ha="right")
        elif all(place.is_integer() for place in self.places):
            axes.locator_params(axis="x", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
        curves = list(zip(map(plain, self.names), self.series.values(), strict=True))
        if self.gains:
            (first, _), (second, _) = curves
            curves = [(f"{second} minus {first}", self.gains)]
            measure = f"difference in {measure}"
            axes.axhline(0, color="0.4", linewidth=0.6, linestyle="-")
        for (label, curve), marker in zip(curves, _MARKERS, strict=False):
            own = style
            if not self._is_unbroken(curve):  # a line would pass through states that do not exist
                own = {"markersize": style["markersize"] or 1.5, "linestyle": "none"}
            axes.plot([*curve], [*map(float, curve.values())], marker=marker, label=label, **own)
        axes.set(xlabel=self.axis, ylabel=measure)


class PlayMap:
    """The best actions in a game where two numbers decide: a column for each line of ``plane``."""

    def __init__(self, plane: Strategy, height: Number) -> None:
        (across,) = plane.fields
        columns = {line.context[across].lowest: line.spans for line in plane.lines}
        names = [across, str(plane.axis)]
        self.labels = [plain(name.lower() if plane.is_stop_or_draw else name) for name in names]
        self.height = height
        self.width = min(right - left for left, right in pairwise(columns))
        self.patches: defaultdict[str, list[Rectangle]] = defaultdict(list)
        self._ties = {}
        steps = {x: (x - count * self.width, columns[x]) for count, x in enumerate(columns)}
        for (_, spans), alike in groupby(columns, steps.__getitem__):  # only neighbours are joined
            places = list(alike)
            for span in spans:
                label = actions_in_words(span)
                self.patches[label].append((places[0], places[-1], span.low, span.high))
                self._ties[label] = len(span.actions)

    @property
    def is_faithful(self) -> bool:
        """Whether a figure can show every patch."""
        rectangles = [rectangle for group in self.patches.values() for rectangle in group]
        largest = max(max(-left, right, -bottom, top) for left, right, bottom, top in rectangles)
        is_resolved = largest < WHOLE_FLOATS * min(1, self.width, self.height)
        is_simple = len(self.patches) <= len(_COLOURS) and len(rectangles) <= _MOST_RECTANGLES
        return is_resolved and is_simple

    def draw(self, axes: "Axes") -> None:
        from matplotlib.collections import PolyCollection

        dx = float(self.width) / 2
        dy = float(self.height) / 2
        in_order = sorted(self.patches, key=lambda label: (self._ties[label], label))
        for label, colour in zip(in_order, _COLOURS, strict=False):
            corners = [
                [(x0 - dx, y0 - dy), (x1 + dx, y0 - dy), (x1 + dx, y1 + dy), (x0 - dx, y1 + dy)]
                for x0, x1, y0, y1 in (map(float, rectangle) for rectangle in self.patches[label])
            ]
            patch = PolyCollection(corners, color=colour, linewidth=0.2, label=plain(label))
            axes.add_collection(patch)
        axes.autoscale_view()
        axes.grid(visible=False)
        axes.locator_params(integer=True, steps=[1, 2, 5, 10])
        axes.set(xlabel=self.labels[0], ylabel=self.labels[1])


def worth_curves(
    curves: Sequence["WorthCurve"],
    ends: Sequence[float],
    measure: str,
    axes: "Axes",
    *,
    axis: str = "score",
) -> None:
    def broken(parts: Sequence[list[float]]) -> list[float]:
        return [number for part in parts for number in (np.nan, *part)][1:]

    scores, stop, draw = map(broken, zip(*curves, strict=True))
    axes.plot(scores, stop, label="stop")
    axes.plot(scores, draw, label="draw again")
    for index, end in enumerate(ends):
        axes.axvline(end, color="0.4", linestyle=":", label="" if index else "threshold")
    axes.set(xlabel=axis, ylabel=measure)


def distribution(shares: Mapping[Any, Any], mean: Value, measure: str, axes: "Axes") -> None:
    results = list(map(float, shares))
    heights = list(map(float, shares.values()))
    if len(results) > _MOST_STEMS:
        axes.hist(results, _BARS, weights=heights)
    else:
        axes.vlines(results, 0, heights, linewidth=4 if len(results) < 50 else 2)
    axes.axvline(float(mean), color="C1", linestyle="--", label="mean")
    axes.set(xlabel="result", ylabel=measure)
    axes.set_ylim(bottom=0)


def density(results: Floats, mean: float, axes: "Axes") -> None:
    """A density for the results that vary, and a stem for each that has a chance of its own."""
    distinct, counts = np.unique(results, return_counts=True)
    is_atom = counts >= _ATOM * len(results)
    rest = results[~np.isin(results, distinct[is_atom])]
    stems = axes
    if rest.size > _BARS:
        heights, edges = np.histogram(rest, _BARS, tuple(np.quantile(rest, [_TAIL, 1 - _TAIL])))
        axes.stairs(heights / len(results) / np.diff(edges), edges, fill=True, alpha=0.6)
        axes.set(ylabel="density")
        if is_atom.any():
            stems = axes.twinx()
            stems.spines.right.set_visible(True)
            stems.grid(False)
    if is_atom.any():
        shares = counts[is_atom] / len(results)
        stems.vlines(distinct[is_atom], 0, shares, color="C2")
        stems.plot(distinct[is_atom], shares, "o", color="C2")
        stems.set(ylabel="chance (stems)", ylim=(0, min(2 * shares.max(), 1.05)))
    axes.axvline(mean, color="C1", linestyle="--", label="mean")
    axes.set(xlabel="result")


def seats(values: Sequence[Value], measure: str, axes: "Axes") -> None:
    numbers = range(1, len(values) + 1)
    axes.bar(numbers, list(map(float, values)), 0.4)
    axes.set(xlabel="seat", ylabel=measure, xticks=numbers)


def holds(seats: Sequence[Floats], axes: "Axes") -> None:
    """A map for each seat, by own bank and the opponent's, with NaN where it never holds."""
    from matplotlib import colormaps
    from matplotlib.ticker import MaxNLocator

    low = np.nanmin(seats)
    high = np.nanmax(seats)
    colours = colormaps["viridis"].resampled(min(int(high - low) + 1, 256))
    panels = [axes]
    if seats[1:]:
        grid = axes.figure.add_gridspec(1, 2)
        axes.set_subplotspec(grid[0])
        panels.append(axes.figure.add_subplot(grid[1], sharey=axes))
    for seat, (points, panel) in enumerate(zip(seats, panels, strict=True), start=1):
        image = panel.imshow(
            points.T,
            colours.with_extremes(bad="0.88"),
            aspect="auto",
            interpolation="none",
            origin="lower",
            vmin=low - 0.5,
            vmax=high + 0.5,
        )
        panel.grid(False)
        panel.locator_params(integer=True, steps=[1, 2, 5, 10])
        panel.set(xlabel=f"points banked by seat {seat}" if seats[1:] else "points banked")
    ticks = MaxNLocator(6, integer=True, min_n_ticks=1)
    axes.figure.colorbar(image, ax=panels, label=_HOLD, ticks=ticks)
    axes.set(ylabel="opponent's points")


def holds_alone(seats: Sequence[Floats], axes: "Axes") -> None:
    (points,) = seats
    axes.plot(points[:, 0], marker="o", linestyle="none")
    axes.locator_params(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    axes.set(xlabel="points banked", ylabel=_HOLD, xlim=(-1, len(points)))


def head_start(chances: Mapping[int, float], fairest: int, axes: "Axes") -> None:
    """``chances`` is by the second seat's head start, which is negative if the first has it."""
    marker = "o" if len(chances) <= _MOST_MARKERS else ""
    axes.plot([*map(abs, chances)], [*chances.values()], marker=marker)
    axes.axhline(0.5, color="0.4", linestyle=":", linewidth=0.8)
    axes.plot(abs(fairest), chances[fairest], "o", color="C1", label="fairest", **RING)
    axes.locator_params(axis="x", integer=True, steps=[1, 2, 5, 10])
    axes.set(
        xlabel=f"head start for seat {1 if fairest < 0 else 2}", ylabel="seat 1's chance of winning"
    )
