"""The figures of a race."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from numeric.tables import Floats
from reports.typesetting.figures import RING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HOLD = "holds from"
_MOST_MARKERS = 60


def holds(points: Floats, axes: "Axes") -> None:
    """``points`` is by own bank and the opponent's, with NaN where the player never holds."""
    from matplotlib import colormaps
    from matplotlib.ticker import MaxNLocator

    low, high = np.nanmin(points), np.nanmax(points)
    colours = colormaps["viridis"].resampled(min(int(high - low) + 1, 256))
    image = axes.imshow(
        points.T,
        colours.with_extremes(bad="0.88"),
        aspect="auto",
        interpolation="none",
        origin="lower",
        vmin=low - 0.5,
        vmax=high + 0.5,
    )
    ticks = MaxNLocator(6, integer=True, min_n_ticks=1)
    axes.figure.colorbar(image, label=_HOLD, ticks=ticks)
    axes.grid(False)
    axes.locator_params(integer=True, steps=[1, 2, 5, 10])
    axes.set(xlabel="points banked", ylabel="opponent's points")


def holds_alone(points: Floats, axes: "Axes") -> None:
    axes.plot(points[:, 0], marker="o", linestyle="none")
    axes.locator_params(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    axes.set(xlabel="points banked", ylabel=_HOLD, xlim=(-1, len(points)))


def head_start(chances: Sequence[float], fairest: int, axes: "Axes") -> None:
    axes.plot(chances, marker="o" if len(chances) <= _MOST_MARKERS else "")
    axes.axhline(0.5, color="0.4", linestyle=":", linewidth=0.8)
    axes.plot(fairest, chances[fairest], "o", color="C1", label="fairest", **RING)
    axes.locator_params(axis="x", integer=True, steps=[1, 2, 5, 10])
    axes.set(xlabel="head start for seat 2", ylabel="seat 1's chance of winning")
