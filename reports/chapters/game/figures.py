"""The figure that any game for several players has."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reports.store.results import Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def seats(values: Sequence[Value], measure: str, axes: "Axes") -> None:
    numbers = range(1, len(values) + 1)
    axes.bar(numbers, list(map(float, values)), 0.4)
    axes.set(xlabel="seat", ylabel=measure, xticks=numbers)
