"""The inequality or the equation that is particular to a finite game file, derived by SymPy.

Each is read from the rules alone and then held against the solver's answer, so it is a check too.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr

from derive.errors import ProofError
from derive.games.equations.terms import NeedsNumbers, Terms, rational, t
from derive.games.language import Formula, Spec
from derive.games.rules import Number

_SCORE, _VALUE = sympy.symbols("s V", real=True)
_MOST_FACES = 1_000
_FAR = 10**30


class LookAhead(NamedTuple):
    """Above the horizon, ``drawing`` once and then stopping is worth at most ``stopping``."""

    drawing: Expr
    stopping: Expr
    is_sharp: bool  # whether that fails for every score below the horizon


class Balance(NamedTuple):
    """A fresh draw is worth ``kept``, plus the chance ``again`` of having ``later`` instead."""

    kept: Expr
    again: Expr
    later: Expr
    value: Expr


def look_ahead(spec: Spec, horizon: Number) -> LookAhead | None:
    """None unless one inequality in the score says it all."""
    formulas = [*spec.at_the_draw(), spec.payoff]
    is_plain = spec.payoff.names <= {"score"} and all(
        f.names <= {"score", "draw"} for f in formulas
    )
    if not is_plain or len(spec.faces) > _MOST_FACES:
        return None
    try:
        near, far = (_one_step(spec, horizon + gap) for gap in (Fraction(1, _FAR), Fraction(_FAR)))
    except NeedsNumbers:
        return None
    if near != far:
        return None
    drawing, stopping = (side.subs(t, _SCORE) for side in near)
    holds = sympy.solveset(drawing - stopping <= 0, _SCORE, sympy.S.Reals)
    if not sympy.Interval.open(rational(horizon), sympy.oo).is_subset(holds):
        raise ProofError("the rules do not give an inequality that holds above the horizon")
    is_sharp = holds == sympy.Interval(rational(horizon), sympy.oo)
    top, bottom = sympy.fraction(sympy.together(drawing))
    if bottom != 1:  # SymPy would spread the divisor over the terms again
        drawing = sympy.Mul(top.expand(), sympy.Pow(bottom, -1, evaluate=False), evaluate=False)
    return LookAhead(drawing, stopping, is_sharp)


def balance(spec: Spec, stops: Callable[[Number], bool], value: Fraction) -> Balance | None:
    """For a game of re-rolls whose best play ``stops`` on some faces and has this ``value``."""
    if len(spec.faces) > _MOST_FACES:
        return None
    terms, total = Terms(Fraction(0), symbols=()), sum(spec.faces.values())
    kept = again = sympy.S.Zero
    for face, weight in spec.faces.items():
        names, chance = (
            dict.fromkeys(("score", "draw"), rational(face)),
            rational(Fraction(weight, total)),
        )
        if spec.bust and terms.read(spec.bust.tree, **names):
            continue
        if stops(face):
            kept += chance * terms.read(spec.payoff.tree, **names)
        else:
            again += chance
    later = rational(spec.discount) * _VALUE - rational(spec.cost)
    if sympy.solve(kept + again * later - _VALUE, _VALUE) != [rational(value)]:
        raise ProofError("the value does not solve the equation that the rules give for it")
    return Balance(kept, again, later, rational(value))


def _one_step(spec: Spec, near: Fraction) -> tuple[Expr, Expr]:
    terms, total = Terms(near, symbols=()), sum(spec.faces.values())

    def read(formula: Formula, score: Expr, face: Number = 0) -> Expr:
        return terms.read(formula.tree, score=score, draw=rational(face))

    shares = []
    for face, weight in spec.faces.items():
        score = read(spec.new_score, t, face) if spec.new_score else t + rational(face)
        if not (spec.bust and read(spec.bust, score, face)):
            shares.append(rational(Fraction(weight, total)) * read(spec.payoff, score))
    drawing = rational(spec.discount) * sympy.Add(*shares) - rational(spec.cost)
    return sympy.expand(drawing), sympy.expand(read(spec.payoff, t))
