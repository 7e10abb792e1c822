"""A formula as a polynomial on all the scores above some bound H, by Descartes' rule of signs.

Write the score as H + x with x > 0. A polynomial in x whose coefficients all have one sign has that
sign throughout. So each comparison is either settled for every such score at once, or is open.
"""

from collections.abc import Sequence
from functools import reduce

from flint import fmpq, fmpq_poly

from derive.exact import to_fmpq, to_fraction
from derive.games.language import Call, Comparison, Constant, Name, Tree
from derive.games.language.evaluate import ARITHMETIC, FUNCTIONS, RELATIONS
from derive.games.rules import Number

Names = dict[str, fmpq_poly]

_HIGHEST_DEGREE = 200
_MOST_BITS = 100_000


class Open(Exception):
    """A formula is not one polynomial, of a workable size, on all those scores."""


def polynomial(tree: Tree, names: Names) -> fmpq_poly:
    match tree:
        case Constant(value):
            return constant(value)
        case Name(name):
            if name not in names:
                raise Open
            return names[name]
        case Call("if", (test, then, otherwise)):
            return polynomial(then if is_true(test, names) else otherwise, names)
        case Call("and" | "or" as word, operands):
            join = all if word == "and" else any
            return constant(join(is_true(operand, names) for operand in operands))
    values = [polynomial(operand, names) for operand in tree.operands]
    if isinstance(tree, Comparison):
        pairs = zip(tree.relations, values, values[1:], strict=False)
        return constant(all(RELATIONS[r](sign(left - right), 0) for r, left, right in pairs))
    return _apply(tree.operator, values)


def _apply(operator: str, values: Sequence[fmpq_poly]) -> fmpq_poly:
    first, last = values[0], values[-1]
    if all(value.degree() < 1 for value in values):
        try:
            function = ARITHMETIC.get(operator) or FUNCTIONS[operator]
            return constant(function(*(to_fraction(value[0]) for value in values)))
        except ArithmeticError:
            raise Open from None
    match operator:
        case "+" | "-" | "*":
            return fmpq_poly(ARITHMETIC[operator](first, last))
        case "/" if last.degree() == 0:
            return first * (1 / last[0])
        case "**" if last.degree() < 1 and last[0].q == 1 and last[0] >= 0:
            power = int(last[0].p)
            if first.degree() * power > _HIGHEST_DEGREE or _bits(first) * power > _MOST_BITS:
                raise Open
            return first**power
        case "neg":
            return -first
        case "abs":
            return first * sign(first)
        case "not":
            return constant(sign(first) == 0)
        case "in":
            return constant(any(sign(first - option) == 0 for option in values[1:]))
        case "min" | "max":
            better = -1 if operator == "min" else 1
            return reduce(lambda a, b: b if sign(b - a) == better else a, values)
    raise Open


def is_true(tree: Tree, names: Names) -> bool:
    return sign(polynomial(tree, names)) != 0


def sign(value: fmpq_poly) -> int:
    """The sign for every x > 0."""
    signs = {1 if c > 0 else -1 for c in value.coeffs() if c != fmpq(0)}
    if len(signs) > 1:
        raise Open
    return signs.pop() if signs else 0


def constant(value: Number) -> fmpq_poly:
    return fmpq_poly([to_fmpq(value)])


def _bits(value: fmpq_poly) -> int:
    return int(max(value.numer().height_bits(), value.denom().bit_length()))
