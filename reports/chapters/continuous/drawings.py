"""The figures of a continuous game."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from derive.games.continuous import Curve
from numeric.continuous import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BARS = 60
_TAIL = 0.0005  # the share of the results that may be left out at each end of an endless range
_ATOM = 0.005  # the share from which a single result is drawn on its own


def actions(curves: Sequence[Curve], ends: Sequence[float], measure: str, axes: "Axes") -> None:
    def broken(parts: Sequence[list[float]]) -> list[float]:
        return [number for part in parts for number in (np.nan, *part)][1:]

    scores, stop, draw = map(broken, zip(*curves, strict=True))
    axes.plot(scores, stop, label="stop")
    axes.plot(scores, draw, label="draw again")
    for index, end in enumerate(ends):
        axes.axvline(end, color="0.4", linestyle=":", label="" if index else "threshold")
    axes.set(xlabel="score", ylabel=measure)


def distribution(results: Floats, mean: float, axes: "Axes") -> None:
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
