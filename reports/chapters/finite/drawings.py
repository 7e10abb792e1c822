"""The figures of a game."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from derive import games
from derive.certified import bounds
from derive.games.rules import ActionName
from derive.inputs import describe
from reports.chapters.finite.slices import Slice
from reports.store.results import Value
from reports.typesetting.figures import plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKERS = "os^Dv<"  # one for each action that is drawn
_MOST_BARS = 120
_HIDDEN = 0.4  # the share of the points that must overlap
_THICKNESS = 40  # curves overlap where this many of their gaps would not fill the figure


class Worths:
    """Those of each action along a slice, by place."""

    def __init__(self, best: "games.Solution[Any]", part: Slice) -> None:
        self.part = part
        self.series: defaultdict[ActionName, dict[float, Any]] = defaultdict(dict)
        for place, state in zip(part.places, part.states, strict=True):
            for name, worth in best.action_values(state).items():
                self.series[name][place] = bounds(worth)[0]

    @property
    def names(self) -> list[str]:
        return list(map(describe, self.series))

    @cached_property
    def gains(self) -> dict[float, float]:
        """The second of two actions less the first, if their curves largely lie on each other."""
        if [len(worths) for worths in self.series.values()] != [len(self.part.places)] * 2:
            return {}
        first, second = self.series.values()
        heights = [*first.values(), *second.values()]
        gains = {place: second[place] - first[place] for place in first}
        extent = max(heights) - min(heights)
        hidden = sum(_THICKNESS * abs(gain) < extent for gain in gains.values())
        return (
            {p: float(gain) for p, gain in gains.items()} if hidden > _HIDDEN * len(gains) else {}
        )


def actions(worths: Worths, measure: str, axes: "Axes") -> None:
    part = worths.part
    style: dict[str, Any] = {"markersize": 3 if len(part.places) < 70 else 0}
    if part.labels:
        style["linestyle"] = "none"
        axes.set_xticks(part.places, map(plain, part.labels), rotation=45, ha="right")
    elif all(place.is_integer() for place in part.places):
        axes.locator_params(axis="x", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    curves = list(zip(map(plain, worths.names), worths.series.values(), strict=True))
    if worths.gains:
        (first, _), (second, _) = curves
        curves, measure = [(f"{second} minus {first}", worths.gains)], f"difference in {measure}"
        axes.axhline(0, color="0.4", linewidth=0.6, linestyle="-")
    for (label, curve), marker in zip(curves, _MARKERS, strict=False):
        axes.plot([*curve], [*map(float, curve.values())], marker=marker, label=label, **style)
    axes.set(xlabel=part.axis, ylabel=measure)


def distribution(shares: Mapping[Any, Any], mean: Value, measure: str, axes: "Axes") -> None:
    results, heights = list(map(float, shares)), list(map(float, shares.values()))
    if len(results) > _MOST_BARS:
        axes.hist(results, _MOST_BARS // 2, weights=heights)
    else:
        axes.vlines(results, 0, heights, linewidth=4 if len(results) < 50 else 2)
    axes.axvline(float(mean), color="C1", linestyle="--", label="mean")
    axes.set(xlabel="result", ylabel=measure)
    axes.set_ylim(bottom=0)
