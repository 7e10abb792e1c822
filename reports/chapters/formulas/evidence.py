"""A formula held against value iteration in floats, at a point inside each of some pieces."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count

from derive.digits import brief
from derive.errors import LimitError
from derive.exact import to_fraction
from derive.games.parametric import Piece, Piecewise
from reports.chapters.base import ChapterOf, spaced
from reports.chapters.checks import Check, approximate
from reports.request.sources import Source

_MOST_CHECKS = 7


def checks(formula: Piecewise, source: Source, chapter_of: ChapterOf) -> Iterator[Check]:
    intervals = [piece for piece in formula.pieces if piece.ends[0] is not piece.ends[1]]
    for point in map(inside, spaced(intervals, _MOST_CHECKS)):
        route = (
            f"Value iteration, {formula.name}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{brief(point)}"
        )
        try:
            iterated = chapter_of(source.at({formula.name: point})).first_check()
        except LimitError as error:
            iterated = Check(route, skipped=error.problem.rstrip("."))
        if iterated.skipped:
            yield Check(route, skipped=iterated.skipped)
        else:
            yield approximate(route, iterated.found, formula(point), iterated.allowed)


def inside(piece: Piece) -> Fraction:
    """A short fraction in the middle half of a piece."""
    low, high = map(to_fraction, piece.inner_ends())
    middle = (low + high) / 2
    near = (middle.limit_denominator(2**bits) for bits in count())
    return next(point for point in near if 4 * abs(point - middle) <= high - low)
