"""The map of the best actions, in a game where two numbers decide."""

from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from derive.games.rules import ActionName, Number
from derive.games.strategy.spans import Map
from derive.inputs import describe, listing
from reports.typesetting.figures import plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Rectangle = tuple[Number, Number, Number, Number]  # left, right, bottom and top
Patches = dict[tuple[ActionName, ...], list[Rectangle]]

_MOST_RECTANGLES = 5_000
_LARGEST = 10**15  # floats still tell whole numbers apart
# They differ in lightness too, so a map survives printing in grey.
_COLOURS = ("#0072B2", "#F5C98B", "#222222", "#009E73", "#CC79A7", "#D55E00")


def patches(plane: Map) -> Patches:
    """Where each set of actions is best. Nothing, if a figure could not show that faithfully."""
    columns = {
        across: [run.span for run in runs]
        for across, runs in groupby(plane.runs, lambda run: run.across)
    }
    width = min(right - left for left, right in pairwise(columns))
    found: Patches = {}
    for spans, alike in groupby(columns, columns.__getitem__):
        places = list(alike)
        for low, high, actions in spans:
            found.setdefault(actions, []).append((places[0], places[-1], low, high))
    rectangles = [rectangle for group in found.values() for rectangle in group]
    largest = max(max(-left, right, -bottom, top) for left, right, bottom, top in rectangles)
    is_clear = largest < _LARGEST * min(1, width, plane.step) and len(found) <= len(_COLOURS)
    return found if is_clear and len(rectangles) <= _MOST_RECTANGLES else {}


def draw(plane: Map, found: Patches, is_file: bool, is_exact: bool, axes: "Axes") -> None:
    from matplotlib.collections import PolyCollection

    across = sorted({run.across for run in plane.runs})
    dx, dy = float(min(right - left for left, right in pairwise(across))) / 2, float(plane.step) / 2
    in_order = sorted(found, key=lambda actions: (len(actions), list(map(describe, actions))))
    for actions, colour in zip(in_order, _COLOURS, strict=False):
        corners = [
            [(x0 - dx, y0 - dy), (x1 + dx, y0 - dy), (x1 + dx, y1 + dy), (x0 - dx, y1 + dy)]
            for x0, x1, y0, y1 in (map(float, rectangle) for rectangle in found[actions])
        ]
        label = listing((plain(describe(name)) for name in actions), "or")
        if actions[1:] and not is_exact:
            label += " (too close to call)"
        axes.add_collection(PolyCollection(corners, color=colour, linewidth=0.2, label=label))
    axes.autoscale_view()
    axes.grid(visible=False)
    axes.locator_params(integer=True, steps=[1, 2, 5, 10])
    xlabel, ylabel = (plain(name.lower() if is_file else name) for name in (plane.across, plane.up))
    axes.set(xlabel=xlabel, ylabel=ylabel)
