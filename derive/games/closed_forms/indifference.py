"""The equation that settles an equilibrium with hidden scores, where one number does.

Each is derived from the rules alone, and has to change sign within the certified interval.
"""

from fractions import Fraction
from typing import Literal, NamedTuple

import sympy
from flint import fmpq, fmpq_poly
from sympy import Expr

from derive.errors import ProofError
from derive.exact import to_fmpq, to_fraction
from derive.games.closed_forms import solutions
from derive.games.closed_forms.terms import rational, t
from derive.games.language import FileSpec, Spec

_MOST_DRAWS = 6
_BELOW = sympy.Function("F")(t)


class Indifference(NamedTuple):
    """It is about a threshold t, a chance p of the first action, or a chance of bust b."""

    unknown: Expr
    sides: tuple[Expr, Expr] | None  # what stopping wins, and what drawing does
    below: Expr | None  # F(t), if they are in terms of that
    polynomial: Expr | None  # with whole coefficients, of which the unknown is a root
    root: Expr | None
    threshold: Expr | None = None  # in terms of b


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
    terms = (rational(to_fraction(c)) * t**power for power, c in enumerate(gain.coeffs()))
    if gain(low) * gain(high) > 0:
        raise ProofError("a chance does not solve the equation that the rules give for it")
    return _solved("p", sympy.Add(*terms), ends)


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
    if (spec.max_draws or 0) > _MOST_DRAWS:
        return None
    if spec.law.name == "exponential":
        mean_draws = arguments[0] * t
        fading = sympy.exp(-mean_draws)
        survives = 1 - sympy.exp(mean_draws - arguments[0] * rational(top))
    elif arguments[0] == 0 and arguments[1] >= rational(top):
        mean_draws = t / arguments[1]
        fading = sympy.S.One
        survives = (rational(top) - t) / arguments[1]
    else:
        return None
    # Above t, the density of standing is that of one draw from t, times this.
    draws = spec.max_draws
    terms = (mean_draws**k / sympy.factorial(k) for k in range(draws or 0))
    passing = fading * (sympy.Add(*terms) if draws else sympy.exp(mean_draws))
    drawing = (1 - _BELOW**players) / (players * passing)
    if spec.all_bust == "shared":
        short: Expr = sympy.S.Zero
        if draws:
            short = 1 - passing if fading != 1 else mean_draws**draws / sympy.factorial(draws)
        drawing += (_BELOW - short) ** (players - 1) / players * (1 - survives)
    return _checked("t", (_BELOW ** (players - 1), drawing), ends, 1 - passing * survives)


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
