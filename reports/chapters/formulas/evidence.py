"""A formula held against value iteration in floats, at a point inside each of some pieces."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count

import numeric.d20
from derive import d20
from derive.digits import brief
from derive.errors import LimitError
from derive.exact import to_fraction
from derive.games import Analysis
from derive.games.language import FileGame, with_parameters
from derive.games.symbolic import Piece, Piecewise
from reports.chapters.base import spaced
from reports.chapters.checks import TOO_LARGE, Check, approximate
from reports.chapters.finite.evidence import Evidence

_MOST_CHECKS = 7
_LARGEST_FLOAT_INPUT = 10**15
_DIGITS = 20  # of the solution that tells the floats how far to look


def checks(formula: Piecewise, game: FileGame | int) -> Iterator[Check]:
    """The built-in d20 puzzle is given by its sides."""
    intervals = [piece for piece in formula.pieces if piece.ends[0] is not piece.ends[1]]
    for point in map(inside, spaced(intervals, _MOST_CHECKS)):
        route = (
            f"Value iteration, {formula.name}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{brief(point)}"
        )
        try:
            if isinstance(game, int):
                found, allowed = _of_d20(game, point)
            else:
                found, allowed = _of_file(with_parameters(game, {formula.name: point}))
        except LimitError as error:
            yield Check(route, skipped=error.problem.rstrip("."))
        else:
            yield approximate(route, found, formula(point), allowed)


def inside(piece: Piece) -> Fraction:
    """A short fraction in the middle half of a piece."""
    low, high = map(to_fraction, piece.inner_ends())
    middle = (low + high) / 2
    near = (middle.limit_denominator(2**bits) for bits in count())
    return next(point for point in near if 4 * abs(point - middle) <= high - low)


def _of_d20(sides: int, cost: Fraction) -> tuple[float, float]:
    if sides + cost > _LARGEST_FLOAT_INPUT:
        raise LimitError("sides", TOO_LARGE)
    # Its last step is small, but what remains is that times the number of rolls.
    rolls = sides / (sides - d20.solve(sides=sides, cost=cost).threshold)
    return numeric.d20.value_iteration(sides=sides, cost=cost), 1e-13 * sides * (10 + rolls)


def _of_file(game: FileGame) -> tuple[float, float]:
    iterated = next(Evidence(game, Analysis(game, _DIGITS), seed=0).checks())
    if iterated.skipped:
        raise LimitError(game.title, iterated.skipped)
    return iterated.found, iterated.allowed
