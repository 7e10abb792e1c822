"""The figures of a game."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from derive import games
from derive.inputs import describe
from reports.chapters.games.slices import Slice
from reports.store.results import Value
from reports.typesetting.figures import plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "os^Dv<"  # one for each action that is drawn
_MOST_BARS = 120


def actions(best: "games.Solution[Any]", part: Slice, measure: str, axes: "Axes") -> None:
    series: defaultdict[str, dict[float, float]] = defaultdict(dict)
    for place, state in zip(part.places, part.states, strict=True):
        for name, worth in best.action_values(state).items():
            series[name][place] = float(worth)
    style: dict[str, Any] = {"markersize": 3 if len(part.places) < 70 else 0}
    if part.labels:
        style["linestyle"] = "none"
        axes.set_xticks(part.places, map(plain, part.labels), rotation=45, ha="right")
    elif all(place.is_integer() for place in part.places):
        axes.locator_params(axis="x", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    for (name, worths), marker in zip(series.items(), _MARKERS, strict=False):
        label = plain(describe(name))
        axes.plot(list(worths), list(worths.values()), marker=marker, label=label, **style)
    axes.set(xlabel=part.axis, ylabel=measure)


def seats(values: Sequence[Value], measure: str, axes: "Axes") -> None:
    numbers = range(1, len(values) + 1)
    axes.bar(numbers, list(map(float, values)), 0.4)
    axes.set(xlabel="seat", ylabel=measure, xticks=numbers)


def distribution(shares: Mapping[Any, Any], mean: Value, measure: str, axes: "Axes") -> None:
    results, heights = list(map(float, shares)), list(map(float, shares.values()))
    if len(results) > _MOST_BARS:
        axes.hist(results, _MOST_BARS // 2, weights=heights)
    else:
        axes.vlines(results, 0, heights, linewidth=4 if len(results) < 50 else 2)
    axes.axvline(float(mean), color="C1", linestyle="--", label="mean")
    axes.set(xlabel="result", ylabel=measure)
    axes.set_ylim(bottom=0)
