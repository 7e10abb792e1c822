"""The graph of a formula. Heights are found exactly, as long polynomials cancel in floats."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq

from derive.exact import to_fraction
from derive.games.parametric import Piece, Pieces
from reports.chapters.evidence import FLOAT_RANGE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SAMPLES = 240  # over the whole range
_FLOAT_RANGE = fmpq(FLOAT_RANGE)
_MOST_GUIDES = 40

Point = tuple[float, float]


class Curve(NamedTuple):
    arcs: list[list[Point]]  # one for each piece
    breakpoints: list[Point]  # with the value that is taken there
    holes: list[Point]  # limits that are not taken, where the value jumps


def trace(formula: Pieces) -> Curve | None:
    """None if floats cannot show it."""
    pieces = formula.pieces
    low = pieces[0].ends[0].ends[0]
    high = pieces[-1].ends[1].ends[0]
    if high - low < max(abs(low), abs(high)) / 10**9 or high - low < 1 / _FLOAT_RANGE:
        return None
    exact = [_arc(piece, high - low) for piece in pieces]
    if any(abs(number) > _FLOAT_RANGE for arc in exact for point in arc for number in point):
        return None
    arcs = [[(float(to_fraction(x)), float(to_fraction(y))) for x, y in arc] for arc in exact]
    breakpoints = []
    holes = []
    for left, right, before, after in zip(pieces, pieces[1:], arcs, arcs[1:], strict=False):
        taken, other = (before[-1], after[0]) if left.includes_high else (after[0], before[-1])
        breakpoints.append(taken)
        point = left.ends[1]
        difference = left.value - right.value
        has_limit = point.sign_of(difference.denominator) != 0
        if has_limit and point.sign_of(difference.numerator):
            holes.append(other)
    return Curve(arcs, list(dict.fromkeys(breakpoints)), holes)


def draw(curve: Curve, across: str, up: str, axes: "Axes") -> None:
    gap = math.nan, math.nan
    axes.plot(*zip(*(p for arc in curve.arcs for p in (*arc, gap)), strict=True), label="exact")
    is_sparse = len(curve.breakpoints) <= _MOST_GUIDES
    for place, _ in curve.breakpoints if is_sparse else ():
        axes.axvline(place, color="0.85", linewidth=0.5, linestyle="-", zorder=0)
    for points, label, face in (
        (curve.holes, "limit, not taken", "white"),
        (curve.breakpoints, "breakpoint", "C1"),
    ):
        if points:
            style: dict[str, Any] = {"markerfacecolor": face, "markersize": 3.2 if is_sparse else 1}
            axes.plot(*zip(*points, strict=True), "o", color="C1", label=label, **style)
    axes.set(xlabel=across, ylabel=up)


def _arc(piece: Piece, whole_width: fmpq) -> list[tuple[fmpq, fmpq]]:
    low, high = piece.inner_ends()
    steps = 2 + ((high - low) / whole_width * _SAMPLES).floor()
    places = (
        [low + (high - low) * step / steps for step in range(steps + 1)] if low < high else [low]
    )
    return [(x, piece.value.at(x)) for x in places if piece.value.denominator(x)]
