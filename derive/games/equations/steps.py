"""The inequality or the equation that is particular to a finite game file, derived by SymPy.

Each is read from the rules alone and then held against the solver's answer, so it is a check too.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr

from derive.errors import ProofError
from derive.games.equations.roots import positive_factors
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
    formula: Expr | None  # for the score at which the two are equal, in the parameters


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
        near, far = (
            _one_step(spec, Terms(horizon + gap, ())) for gap in (Fraction(1, _FAR), Fraction(_FAR))
        )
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
    return LookAhead(
        drawing, stopping, is_sharp, _in_parameters(spec, horizon) if is_sharp else None
    )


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


def _in_parameters(spec: Spec, horizon: Number) -> Expr | None:
    """Those that decide which states exist keep their values."""
    terms = Terms(horizon + Fraction(1, _FAR), spec.parameters.keys() - spec.structural)
    try:
        drawing, stopping = _one_step(spec, terms)
    except NeedsNumbers:
        return None
    gain = sympy.Poly(drawing - stopping, t)
    if gain.degree() != 1 or not terms.parameters:
        return None
    number, factors = positive_factors(-gain.TC() / gain.LC(), terms.numbers)
    root = sympy.Mul(number, *(base**power for base, power in factors))
    if terms.value(root) != rational(horizon):
        raise ProofError("the horizon differs from the formula that the rules give for it")
    return root if root.free_symbols else None


def _one_step(spec: Spec, terms: Terms) -> tuple[Expr, Expr]:
    def read(formula: Formula, score: Expr, face: Number = 0) -> Expr:
        return terms.read(formula.tree, score=score, draw=rational(face))

    weights = {face: terms.read(tree) for face, tree in spec.weight_trees.items()}
    weights = weights or {face: rational(weight) for face, weight in spec.faces.items()}
    shares = []
    for face, weight in weights.items():
        score = read(spec.new_score, t, face) if spec.new_score else t + rational(face)
        if weight != 0 and not (spec.bust and read(spec.bust, score, face)):
            shares.append(weight * read(spec.payoff, score))
    mean = sympy.Add(*shares) / sympy.expand(sympy.Add(*weights.values()))
    drawing = terms.read(spec.trees["discount"]) * mean - terms.read(spec.trees["cost"])
    return sympy.expand(drawing), sympy.expand(read(spec.payoff, t))
