"""Confirming a horizon from the formulas' trees, by Descartes' rule of signs.

Write the score as H + x with x > 0. A polynomial in x whose coefficients all have one sign has that
sign throughout. So each comparison is either settled for every score above H at once, or counts as
open. Stopping is best up there if one more draw never gains and no draw leads back down: the payoff
less the costs is then a supermartingale. docs/guarantees.md has the whole argument.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from flint import fmpq, fmpq_poly

from derive.errors import ProofError
from derive.exact import to_fmpq, to_fraction
from derive.games.language import Call, Comparison, Constant, Name, Spec, Tree
from derive.games.language.evaluation import ARITHMETIC, FUNCTIONS, RELATIONS
from derive.games.rules import Number
from derive.inputs import describe

Names = dict[str, fmpq_poly]


class _Open(Exception):
    """A formula is not one polynomial on all the scores above the horizon."""


def confirm(spec: Spec, horizon: Number) -> None:
    """Raise ``ProofError`` unless stopping is best at every score above ``horizon``."""
    try:
        holds = spec.grows and spec.players == 1 and _look_ahead_holds(spec, horizon)
    except (_Open, OverflowError):  # the second is an endless count of draws
        holds = False
    if not holds:
        raise ProofError(f"stopping is not proved best above a score of {describe(horizon)}")


def _look_ahead_holds(spec: Spec, horizon: Number) -> bool:
    score, last = fmpq_poly([to_fmpq(horizon), 1]), int(spec.draws_cap())
    total = sum(spec.faces.values())
    for draws in range(1, last + 1):
        drawing = _constant(-spec.cost)
        for face, weight in spec.faces.items():
            after = _names(score + to_fmpq(face), face, draws + 1)
            busts = _busts(spec, after)
            if busts:
                continue
            if face < 0:
                return False
            payoff = _value(spec.payoff.tree, after)
            # Where the bust is open, the player is granted the better of the payoff and nothing.
            if busts is False or _sign(payoff) > 0:
                drawing += payoff * to_fmpq(Fraction(weight, total))
        for face in spec.faces if "draw" in spec.payoff.names else [0]:
            if _sign(drawing - _value(spec.payoff.tree, _names(score, face, draws))) > 0:
                return False
    return True


def _busts(spec: Spec, names: Names) -> bool | None:
    try:
        return spec.bust is not None and _is_true(spec.bust.tree, names)
    except _Open:
        return None


def _value(tree: Tree, names: Names) -> fmpq_poly:
    match tree:
        case Constant(value):
            return _constant(value)
        case Name(name):
            return names[name]
        case Call("if", (test, then, otherwise)):
            return _value(then if _is_true(test, names) else otherwise, names)
        case Call("and" | "or" as word, operands):
            join = all if word == "and" else any
            return _constant(join(_is_true(operand, names) for operand in operands))
    values = [_value(operand, names) for operand in tree.operands]
    if isinstance(tree, Comparison):
        pairs = zip(tree.relations, values, values[1:], strict=False)
        return _constant(all(RELATIONS[r](_sign(left - right), 0) for r, left, right in pairs))
    return _apply(tree.operator, values)


def _apply(operator: str, values: Sequence[fmpq_poly]) -> fmpq_poly:
    first, last = values[0], values[-1]
    if all(value.degree() < 1 for value in values):
        try:
            function = ARITHMETIC.get(operator) or FUNCTIONS[operator]
            return _constant(function(*(to_fraction(value[0]) for value in values)))
        except ArithmeticError:
            raise _Open from None
    match operator:
        case "+" | "-" | "*":
            return fmpq_poly(ARITHMETIC[operator](first, last))
        case "/" if last.degree() == 0:
            return first * (1 / last[0])
        case "**" if last.degree() < 1 and last[0].q == 1 and last[0] >= 0:
            return first ** int(last[0].p)
        case "neg":
            return -first
        case "abs":
            return first * _sign(first)
        case "not":
            return _constant(_sign(first) == 0)
        case "in":
            return _constant(any(_sign(first - option) == 0 for option in values[1:]))
        case "min" | "max":
            better = -1 if operator == "min" else 1
            return reduce(lambda a, b: b if _sign(b - a) == better else a, values)
    raise _Open


def _is_true(tree: Tree, names: Names) -> bool:
    return _sign(_value(tree, names)) != 0


def _sign(polynomial: fmpq_poly) -> int:
    """The sign for every x > 0."""
    signs = {1 if c > 0 else -1 for c in polynomial.coeffs() if c != fmpq(0)}
    if len(signs) > 1:
        raise _Open
    return signs.pop() if signs else 0


def _names(score: fmpq_poly, draw: Number, draws: int) -> Names:
    return {"score": score, "draw": _constant(draw), "draws": _constant(draws)}


def _constant(value: Number) -> fmpq_poly:
    return fmpq_poly([to_fmpq(value)])
