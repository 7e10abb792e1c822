"""A formula held against value iteration in floats, at a point inside each of some pieces."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import count

from derive.digits import brief
from derive.exact import to_fraction
from derive.games.parametric import Piece, Piecewise
from reports.chapters import evidence
from reports.chapters.base import ChapterOf, spaced
from reports.chapters.evidence import Found, Route
from reports.request.sources import Source

_MOST_CHECKS = 7


def routes(formula: Piecewise, source: Source, chapter_of: ChapterOf) -> Iterator[Route]:
    intervals = [piece for piece in formula.pieces if piece.ends[0] is not piece.ends[1]]

    def iterated(point: Fraction) -> list[Found]:
        check = chapter_of(source.at({formula.name: point})).first_check()
        if check.skipped:
            evidence.skip(check.skipped)
        return [Found(check.found, check.allowed)]

    for point in map(inside, spaced(intervals, _MOST_CHECKS)):
        setting = f"{formula.name} = {brief(point)}".replace(" ", "\N{NO-BREAK SPACE}")
        yield Route(f"Value iteration, {setting}", partial(iterated, point), [formula(point)])


def inside(piece: Piece) -> Fraction:
    """A short fraction in the middle half of a piece."""
    low, high = map(to_fraction, piece.inner_ends())
    middle = (low + high) / 2
    near = (middle.limit_denominator(2**bits) for bits in count())
    return next(point for point in near if 4 * abs(point - middle) <= high - low)
