"""A continuous sum that is drawn until it passes t, in closed form.

Its rules have no forced stop, and no bust but a score above the top. From any score below t, a draw
then lands above t with a density of one and the same shape. So the density of standing is that of
one draw from t, times a factor that counts the chances to get there.
"""

from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr

from derive.games.closed_forms.terms import rational, t
from derive.games.language import Spec

_MOST_DRAWS = 6


class Passing(NamedTuple):
    draws: Expr  # that factor
    survives: Expr  # the chance that one draw from t is no bust
    short: Expr  # the chance that the draws run out below t

    @property
    def failing(self) -> Expr:
        """The chance of a bust, or of a score below t."""
        return 1 - self.draws * self.survives


def passing(spec: Spec, top: Fraction) -> Passing | None:
    """None unless the law is exponential, or uniform from 0 to the top or beyond."""
    assert spec.law
    if spec.start or (spec.max_draws or 0) > _MOST_DRAWS:
        return None
    first, *others = map(rational, spec.law.arguments)
    is_exponential = spec.law.name == "exponential"
    if is_exponential:
        scaled = first * t
        fading = sympy.exp(-scaled)
        survives = 1 - sympy.exp(scaled - first * rational(top))
    elif first == 0 and others[0] >= rational(top):
        scaled = t / others[0]
        fading = sympy.S.One
        survives = (rational(top) - t) / others[0]
    else:
        return None
    if not spec.max_draws:
        return Passing(fading * sympy.exp(scaled), survives, sympy.S.Zero)
    *terms, last = (scaled**k / sympy.factorial(k) for k in range(spec.max_draws + 1))
    draws = fading * sympy.Add(*terms)
    return Passing(draws, survives, 1 - draws if is_exponential else last)
