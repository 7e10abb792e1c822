"""The d20 puzzle in its cost. The pieces have a closed form, so the sides may be many.

With S sides, banking the top m faces wins S - (m - 1)/2 - c (S - m)/m. One face more does as well
when c = m(m + 1)/(2S), so m is best from (m - 1)m/(2S) up to there, and m = S from then on.
"""

from fractions import Fraction
from itertools import pairwise

from flint import fmpq, fmpq_poly

from derive import d20, limits
from derive.algebra.ratio import Ratio
from derive.algebra.roots import Root
from derive.errors import InputError
from derive.exact import to_fmpq, to_fraction
from derive.games.check import parametric as checker
from derive.games.language import DRAW, STOP
from derive.games.parametric.pieces import Piece, Pieces
from derive.games.parametric.question import budget_for
from derive.games.parametric.solver import read_range
from derive.games.strategy import SCORE, Line, Span, Strategy
from derive.inputs import Amount


def costs_for(threshold: int, sides: int) -> tuple[Fraction, Fraction | None]:
    """The lowest and the highest cost at which a threshold is best. Only 0 has no highest.

    >>> costs_for(14, 20)
    (Fraction(3, 4), Fraction(21, 20))
    """
    banked = sides - threshold
    low, high = (to_fraction(fmpq(m * (m + 1), 2 * sides)) for m in (banked - 1, banked))
    return low, high if threshold else None


def reroll_formula(sides: int, *, low: Amount, high: Amount, no_limits: bool = False) -> Pieces:
    start, stop = (end.ends[0] for end in read_range("cost", low, high))
    if start < 0:
        raise InputError(
            "--formula", "the cost must be at least 0: being paid to roll has no best ending."
        )
    first = d20.solve(sides=sides, cost=to_fraction(start)).thresholds[0]
    last = d20.solve(sides=sides, cost=to_fraction(stop)).thresholds[-1]
    budget = budget_for("--formula", no_limits=no_limits)
    budget.advising("Narrow the range, or use fewer sides.").check(limits.PIECES, first - last + 1)
    claims = []
    for threshold in range(first, last - 1, -1):
        lowest, highest = costs_for(threshold, sides)
        ends = max(start, to_fmpq(lowest)), min(stop, to_fmpq(highest) if highest else stop)
        value = fmpq_poly([fmpq(threshold + 1 + sides, 2), fmpq(-threshold, sides - threshold)])
        claims.append(checker.RerollPiece(*ends, threshold, value))
    checker.confirm_reroll(sides, start, stop, claims)
    points = [Root.of(start), *(Root.of(claim.high) for claim in claims)]
    pieces = (
        Piece(ends, ends[0] is points[0], True, Ratio(value), _strategy(threshold, sides))
        for ends, (_, _, threshold, value) in zip(pairwise(points), claims, strict=True)
    )
    return Pieces("cost", tuple(pieces))


def _strategy(threshold: int, sides: int) -> Strategy:
    rolls_again = [Span(1, threshold, (DRAW,))] if threshold else []
    return Strategy(SCORE, (), [Line({}, [*rolls_again, Span(threshold + 1, sides, (STOP,))])])
