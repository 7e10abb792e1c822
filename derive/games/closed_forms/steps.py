"""The inequality or the equation that is particular to a finite game file, derived by SymPy.

Each is read from the rules alone and then held against the solver's answer, so it is a check too.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr

from derive.errors import ProofError
from derive.games.closed_forms.conditions import NeedsNumbers
from derive.games.closed_forms.roots import factored
from derive.games.closed_forms.terms import Terms, rational, t
from derive.games.language import Formula, Spec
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


class Balance(NamedTuple):
    """A fresh draw is worth ``kept``, plus the chance ``again`` of having ``later`` instead."""

    symbol: Expr
    kept: Expr
    again: Expr
    later: Expr
    value: Expr


def look_ahead(spec: Spec, horizon: Number) -> LookAhead | None:
    """None unless one inequality in the score says it all."""
    is_plain = spec.payoff.names <= {"score", "draws"} and spec.draws_cap() <= _MOST_COUNTS
    if not is_plain or len(spec.faces) > _MOST_FACES:
        return None
    if any("seen" in formula.names for formula in spec.at_the_draw()):
        return None
    try:
        near, *others = (
            _one_step(spec, Terms(horizon + gap, ()), draws)
            for gap in (Fraction(1, _FAR), Fraction(_FAR))
            for draws in _counts(spec)
        )
    except NeedsNumbers:
        return None
    if any(other != near for other in others):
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


def _in_parameters(spec: Spec, horizon: Number) -> Expr | None:
    """Those that decide which states exist keep their values."""
    terms = Terms(horizon + Fraction(1, _FAR), spec.parameters.keys() - spec.structural)
    try:
        (drawing, stopping), *others = {_one_step(spec, terms, draws) for draws in _counts(spec)}
    except NeedsNumbers:
        return None
    gain = sympy.Poly(drawing - stopping, t)
    if others or gain.degree() != 1 or not terms.parameters:
        return None
    root = factored(-gain.TC() / gain.LC(), terms.numbers)
    if terms.value(root) != rational(horizon):
        raise ProofError("the horizon differs from the formula that the rules give for it")
    return root if root.free_symbols else None


def _counts(spec: Spec) -> range:
    """The numbers of draws made that the formulas can tell apart."""
    return range(1 if spec.start is None else 0, int(spec.draws_cap()) + 1)


def _one_step(spec: Spec, terms: Terms, draws: int) -> tuple[Expr, Expr]:
    def read(formula: Formula, score: Expr, face: Number = 0, made: int = draws + 1) -> Expr:
        return terms.read(formula.tree, score=score, draw=rational(face), draws=made)

    weights = {face: terms.read(tree) for face, tree in spec.weight_trees.items()}
    weights = weights or {face: rational(weight) for face, weight in spec.faces.items()}
    shares = []
    for face, weight in weights.items():
        score = read(spec.new_score, t, face) if spec.new_score else t + rational(face)
        if weight != 0 and not (spec.bust and read(spec.bust, score, face)):
            shares.append(weight * read(spec.payoff, score))
    mean = sympy.Add(*shares) / sympy.expand(sympy.Add(*weights.values()))
    drawing = terms.read(spec.trees["discount"]) * mean - terms.read(spec.trees["cost"])
    return sympy.expand(drawing), sympy.expand(read(spec.payoff, t, made=draws))
