"""The inequality or the equation that is particular to a finite game file, derived by SymPy.

Each is read from the rules alone and then held against the solver's answer, so it is a check too.
"""

from collections.abc import Callable, Collection
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr, Rel

from derive.errors import ProofError
from derive.games.closed_forms.solutions import factored
from derive.games.closed_forms.terms import NeedsNumbers, Terms, for_callers, rational, t
from derive.games.horizon import counts, steps
from derive.games.language import Program, Spec
from derive.games.language.evaluate import Unsettled
from derive.games.rules import Number

_SCORE, _VALUE, _FRESH_VALUE = sympy.symbols("s V W", real=True)
_MOST_FACES = 1_000
_MOST_COUNTS = 10
_FAR = 10**30


class LookAhead(NamedTuple):
    """Above the horizon, ``drawing`` once and then stopping is worth at most ``stopping``."""

    drawing: Expr
    stopping: Expr
    is_sharp: bool  # whether that fails for every score below the horizon
    formula: Expr | None  # for the score at which the two are equal, in the parameters

    @property
    def relation(self) -> Rel:
        return for_callers(sympy.Le(self.drawing, self.stopping, evaluate=False))


class Balance(NamedTuple):
    """A fresh draw is worth ``kept``, plus the chance ``again`` of having ``later`` instead."""

    symbol: Expr
    kept: Expr
    again: Expr
    later: Expr
    value: Expr

    @property
    def relation(self) -> Rel:
        return for_callers(sympy.Eq(self.symbol, self.kept + self.again * self.later))


def look_ahead(
    program: Program, horizon: Number, symbols: Collection[str] = ()
) -> LookAhead | None:
    """None unless one inequality in the score says it all. Its formula is in these parameters."""
    is_plain = program.payoff.names <= {"score", "draws"} and counts(program) <= _MOST_COUNTS
    if not (is_plain and program.counted) or len(program.counted.values) > _MOST_FACES:
        return None
    near = _one_step(program, Terms(horizon + Fraction(1, _FAR), ()))
    if near is None or near != _one_step(program, Terms(horizon + Fraction(_FAR), ())):
        return None
    drawing, stopping = (side.subs(t, _SCORE) for side in near)
    holds = sympy.solveset(drawing - stopping <= 0, _SCORE, sympy.S.Reals)
    if not sympy.Interval.open(rational(horizon), sympy.oo).is_subset(holds):
        raise ProofError("the rules do not give an inequality that holds above the horizon")
    is_sharp = holds == sympy.Interval(rational(horizon), sympy.oo)
    top, bottom = sympy.fraction(sympy.together(drawing))
    if bottom != 1:  # SymPy would spread the divisor over the terms again
        drawing = sympy.Mul(top.expand(), sympy.Pow(bottom, -1, evaluate=False), evaluate=False)
    return LookAhead(
        drawing, stopping, is_sharp, _in_parameters(program, horizon, symbols) if is_sharp else None
    )


def balance(spec: Spec, stops: Callable[[Number], bool], value: Fraction) -> Balance | None:
    """For a game of re-rolls whose best play ``stops`` on some faces and has this ``value``."""
    if len(spec.faces) > _MOST_FACES:
        return None
    terms = Terms(Fraction(0), symbols=())
    total = sum(spec.faces.values())
    kept = again = sympy.S.Zero
    for face, weight in spec.faces.items():
        names = {"score": rational(face), "draw": rational(face), "draws": 1}
        chance = rational(Fraction(weight, total))
        if spec.bust and terms.read(spec.bust.tree, **names):
            continue
        if stops(face):
            kept += chance * terms.read(spec.payoff.tree, **names)
        else:
            again += chance
    symbol = _VALUE if spec.start is None else _FRESH_VALUE  # only then is it the game's value
    later = rational(spec.discount) * symbol - rational(spec.cost)
    solutions = sympy.solve(kept + again * later - symbol, symbol)
    if solutions != [rational(value)]:
        raise ProofError("the value does not solve the equation that the rules give for it")
    return Balance(symbol, kept, again, later, rational(value))


def _in_parameters(program: Program, horizon: Number, symbols: Collection[str]) -> Expr | None:
    terms = Terms(horizon + Fraction(1, _FAR), symbols)
    if (sides := _one_step(program, terms)) is None:
        return None
    gain = sympy.Poly(sides[0] - sides[1], t)
    if gain.degree() != 1 or not terms.parameters:
        return None
    root = factored(-gain.TC() / gain.LC(), terms.numbers)
    if terms.value(root) != rational(horizon):
        raise ProofError("the horizon differs from the formula that the rules give for it")
    return root if root.free_symbols else None


def _one_step(program: Program, terms: Terms) -> tuple[Expr, Expr] | None:
    """Drawing and stopping, if they are exact and the same after any number of draws."""
    try:
        found = list(steps(program, terms, t))
    except (NeedsNumbers, Unsettled):
        return None
    sides = {(sympy.expand(step.drawing), sympy.expand(step.stopping)) for step in found}
    return sides.pop() if len(sides) == 1 and all(step.is_exact for step in found) else None
