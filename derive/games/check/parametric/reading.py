"""The formulas of a file on one interval of the parameter, read from their trees.

A value is a quotient of polynomials in the parameter x and in some s > 0, which only a horizon
uses. A comparison, a min or a divisor counts only if it has one sign for all those x and s at once.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from derive.errors import ProofError
from derive.exact import to_fmpq, to_fraction
from derive.games.check.parametric.intervals import Interval
from derive.games.language import Call, Comparison, Constant, Name, Tree
from derive.games.language.evaluate import ARITHMETIC, FUNCTIONS, RELATIONS
from derive.games.rules import Number

_RING = fmpq_mpoly_ctx.get(("x", "s"), "lex")
_X, _S = _RING.gens()
_ONE = _RING.constant(1)


class Unsettled(ProofError):
    """A formula is not one rational function on the whole interval."""


class Term(NamedTuple):
    top: fmpq_mpoly
    bottom: fmpq_mpoly = _ONE

    def plus(self, other: "Term") -> "Term":
        common = self.bottom.gcd(other.bottom)
        own, theirs = other.bottom / common, self.bottom / common
        return Term(self.top * own + other.top * theirs, self.bottom * own)

    def minus(self, other: "Term") -> "Term":
        return self.plus(Term(-other.top, other.bottom))

    def times(self, other: "Term") -> "Term":
        return Term(self.top * other.top, self.bottom * other.bottom)

    def in_parameter(self) -> tuple[fmpq_poly, fmpq_poly]:
        (top,), (bottom,) = _by_power_of_s(self.top), _by_power_of_s(self.bottom)
        return top, bottom


def constant(value: Number) -> Term:
    return Term(_RING.constant(to_fmpq(value)))


def above(score: Number) -> Term:
    return Term(_S + to_fmpq(score))


class Reading:
    def __init__(self, name: str, interval: Interval) -> None:
        self.name, self.interval = name, interval

    def sign(self, term: Term) -> int:
        return self._sign(term.top) * self._sign(term.bottom)

    def quotient(self, term: Term, divisor: Term) -> Term:
        if not self.sign(divisor):
            raise Unsettled("a formula divides by zero")
        return term.times(Term(divisor.bottom, divisor.top))

    def value(self, tree: Tree, names: Mapping[str, Term]) -> Term:
        match tree:
            case Constant(value):
                return Term(_X) if tree.name == self.name else constant(value)
            case Name(name) if name in names:
                return names[name]
            case Name(name):
                raise Unsettled(f"a formula reads {name}, which is not known")
            case Call("if", (test, then, otherwise)):
                return self.value(then if self.is_true(test, names) else otherwise, names)
            case Call("and" | "or" as word, operands):
                join = all if word == "and" else any
                return constant(join(self.is_true(operand, names) for operand in operands))
        terms = [self.value(operand, names) for operand in tree.operands]
        if isinstance(tree, Comparison):
            pairs = zip(tree.relations, terms, terms[1:], strict=False)
            return constant(all(RELATIONS[r](self.sign(a.minus(b)), 0) for r, a, b in pairs))
        return self._apply(tree.operator, terms)

    def is_true(self, tree: Tree, names: Mapping[str, Term]) -> bool:
        return self.sign(self.value(tree, names)) != 0

    def _apply(self, operator: str, terms: Sequence[Term]) -> Term:
        first, last, numbers = terms[0], terms[-1], list(map(_number, terms))
        if None not in numbers:
            try:
                return constant((ARITHMETIC.get(operator) or FUNCTIONS[operator])(*numbers))
            except ArithmeticError as error:
                raise Unsettled(f"a formula has no value: {error}") from None
        match operator:
            case "+":
                return first.plus(last)
            case "-":
                return first.minus(last)
            case "*":
                return first.times(last)
            case "/":
                return self.quotient(first, last)
            case "**" if (exponent := numbers[-1]) is not None and exponent.denominator == 1:
                power = Term(*(part ** abs(exponent.numerator) for part in first))
                return power if exponent >= 0 else self.quotient(constant(1), power)
            case "neg":
                return first.times(constant(-1))
            case "abs":
                return first.times(constant(self.sign(first)))
            case "not":
                return constant(self.sign(first) == 0)
            case "in":
                return constant(any(self.sign(first.minus(term)) == 0 for term in terms[1:]))
            case "min" | "max":
                better = -1 if operator == "min" else 1
                return reduce(lambda a, b: b if self.sign(b.minus(a)) == better else a, terms)
        raise Unsettled(f"a formula applies {operator} to an unknown")

    def _sign(self, polynomial: fmpq_mpoly) -> int:
        signs = set(map(self.interval.sign, _by_power_of_s(polynomial))) - {0}
        if None in signs or len(signs) > 1:
            raise Unsettled("a sign that the rules depend on changes within a piece")
        return (signs.pop() or 0) if signs else 0


def _number(term: Term) -> Fraction | None:
    if not (term.top.is_constant() and term.bottom.is_constant()):
        return None
    return to_fraction(term.top(0, 0) / term.bottom(0, 0))


def _by_power_of_s(polynomial: fmpq_mpoly) -> list[fmpq_poly]:
    in_x, in_s = (max(int(degree), 0) + 1 for degree in polynomial.degrees())
    table = [[fmpq(0)] * in_x for _ in range(in_s)]
    for (power_of_x, power_of_s), coefficient in polynomial.terms():
        table[power_of_s][power_of_x] = coefficient
    return list(map(fmpq_poly, table))
