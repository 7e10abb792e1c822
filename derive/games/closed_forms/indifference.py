"""The equation that settles an equilibrium with hidden scores, where one number does.

Each is derived from the rules alone, and has to change sign within the certified interval.
"""

from fractions import Fraction
from typing import Literal, NamedTuple

import sympy
from flint import fmpq, fmpq_poly
from sympy import Expr, Rel

from derive.errors import ProofError
from derive.exact import to_fmpq
from derive.games.closed_forms import solutions
from derive.games.closed_forms.passing import passing
from derive.games.closed_forms.terms import for_callers, polynomial_of, rational, t
from derive.games.language import FileSpec, Spec

_BELOW = sympy.Function("F")(t)


class Indifference(NamedTuple):
    """It is about a threshold t, a chance p of the first action, or a chance of bust b."""

    unknown: Expr
    sides: tuple[Expr, Expr] | None  # what stopping wins, and what drawing does
    below: Expr | None  # F(t), if they are in terms of that
    polynomial: Expr | None  # with whole coefficients, of which the unknown is a root
    root: Expr | None
    threshold: Expr | None = None  # in terms of b

    @property
    def relation(self) -> Rel | None:
        if self.sides:
            known = {} if self.below is None else {_BELOW: self.below}
            return for_callers(sympy.Eq(*self.sides), known)
        return None if self.polynomial is None else sympy.Eq(self.polynomial, 0)


def of_a_mix(
    spec: FileSpec, first: list[fmpq], second: list[fmpq], ends: solutions.Ends
) -> Indifference | None:
    """Each list is the result's distribution function, if one of two actions is always taken."""
    gain = fmpq_poly()
    lower = fmpq_poly()
    for rank, (one, other) in enumerate(zip(first, second, strict=True)):
        own = fmpq_poly([other, one - other])
        if rank or spec.all_bust == "shared":
            ties = (own**k * lower ** (spec.players - 1 - k) for k in range(spec.players))
            gain += (own - lower)[1] * sum(ties, fmpq_poly())
        lower = own
    if not gain:
        return None
    low, high = map(to_fmpq, ends)
    if gain(low) * gain(high) > 0:
        raise ProofError("a chance does not solve the equation that the rules give for it")
    return _solved("p", polynomial_of(gain), ends)


def without_memory(spec: Spec, top: Fraction, busts: solutions.Ends) -> Indifference:
    """Standing on the threshold wins if all the others go bust, and drawing is playing anew."""
    players = spec.players
    sides = (
        t ** (players - 1),
        (1 - (t**players if spec.all_bust == "nobody" else 0)) / sympy.S(players),
    )
    found = _checked("b", sides, busts)
    if not spec.is_sum:
        return found
    assert spec.law
    rate = rational(spec.law.arguments[0])
    return found._replace(threshold=rational(top) + sympy.log(found.unknown) / rate)


def of_a_threshold(spec: Spec, top: Fraction, ends: solutions.Ends) -> Indifference | None:
    """For rules with no forced stop, and no bust but a sum's above ``top``."""
    assert spec.law
    players = spec.players
    arguments = list(map(rational, spec.law.arguments))
    if not spec.is_sum:
        rank = (t - arguments[0]) / (arguments[1] - arguments[0])
        kept = rank ** (2 * players - 1) / players
        better = (1 - rank ** (2 * players)) / (players * (1 + rank))
        sides = rank ** (2 * players - 2), kept + better
        return _checked("t", sides, ends) if spec.max_draws == 2 else None
    if (turn := passing(spec, top)) is None:
        return None
    drawing = (1 - _BELOW**players) / (players * turn.draws)
    if spec.all_bust == "shared":
        drawing += (_BELOW - turn.short) ** (players - 1) / players * (1 - turn.survives)
    return _checked("t", (_BELOW ** (players - 1), drawing), ends, turn.failing)


def _checked(
    name: Literal["t", "b"],
    sides: tuple[Expr, Expr],
    ends: solutions.Ends,
    below: Expr | None = None,
) -> Indifference:
    gap = (sides[0] - sides[1]).xreplace({} if below is None else {_BELOW: below})
    if not solutions.has_root(gap, ends):
        raise ProofError("the equilibrium does not solve the equation that the rules give for it")
    found = _solved(name, gap, ends)
    left, right = (side.xreplace({t: found.unknown}) for side in sides)
    return found._replace(sides=(left, right), below=below)


def _solved(name: str, gap: Expr, ends: solutions.Ends) -> Indifference:
    unknown = sympy.Symbol(name)
    if not gap.is_rational_function(t):
        return Indifference(unknown, None, None, None, None)
    factors = sympy.Poly(sympy.numer(sympy.together(gap)), t).factor_list()[1]
    whole = (factor.monic().clear_denoms()[1].as_expr() for factor, _ in factors)
    polynomial = next((each for each in whole if solutions.has_root(each, ends)), None)
    if polynomial is None:
        return Indifference(unknown, None, None, None, None)
    root = solutions.closed_form(polynomial, {}, ends)
    return Indifference(unknown, None, None, polynomial.xreplace({t: unknown}), root)
