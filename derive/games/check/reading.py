"""The checkers' own reading of a formula, for a whole range of scores and of a parameter at once.

A value is a number, or a quotient of polynomials in a parameter x and in some s > 0, by which a
score exceeds a bound. A comparison, a min or a divisor counts only if it has one sign for all those
x and s. By Descartes' rule it has, if the coefficients of the powers of s share a sign throughout.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from derive.errors import ProofError
from derive.exact import to_fmpq
from derive.games.language import Call, Comparison, Constant, Name, Tree
from derive.games.language.evaluate import ARITHMETIC, FUNCTIONS, RELATIONS
from derive.games.rules import Number, number

_RING = fmpq_mpoly_ctx.get(("x", "s"), "lex")
_X, _S = _RING.gens()
_ONE = _RING.constant(1)
_HIGHEST_DEGREE = 200
_MOST_BITS = 100_000


class Open(ProofError):
    """A formula is not one rational function, of a workable size, on the whole range."""


class Term:
    def __init__(self, numerator: fmpq_mpoly, denominator: fmpq_mpoly = _ONE) -> None:
        self.numerator = numerator
        self.denominator = denominator  # it never holds s

    def __add__(self, other: "Value") -> "Term":
        other = term(other)
        if self.denominator == other.denominator:
            return Term(self.numerator + other.numerator, self.denominator)
        common = self.denominator.gcd(other.denominator)
        own = other.denominator / common
        theirs = self.denominator / common
        return Term(self.numerator * own + other.numerator * theirs, self.denominator * own)

    def __mul__(self, other: "Value") -> "Term":
        other = term(other)
        return Term(self.numerator * other.numerator, self.denominator * other.denominator)

    def __neg__(self) -> "Term":
        return Term(-self.numerator, self.denominator)

    def __sub__(self, other: "Value") -> "Term":
        return self + -other

    def __rsub__(self, other: "Value") -> "Term":
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__


Value = Number | Term
Names = Mapping[str, Value]


def term(value: Value) -> Term:
    return value if isinstance(value, Term) else Term(_RING.constant(to_fmpq(value)))


def above(score: Number) -> Term:
    return Term(_S + to_fmpq(score))


def degree_in_score(value: Value) -> int:
    return max(int(term(value).numerator.degrees()[1]), 0)


def in_parameter(value: Value) -> tuple[fmpq_poly, fmpq_poly]:
    """The numerator and the denominator of a value that does not depend on the score."""
    (numerator,) = _by_power_of_s(term(value).numerator)
    (denominator,) = _by_power_of_s(term(value).denominator)
    return numerator, denominator


def as_number(value: Value) -> Number | None:
    if not isinstance(value, Term):
        return value
    if not (value.numerator.is_constant() and value.denominator.is_constant()):
        return None
    return number(value.numerator(0, 0) / value.denominator(0, 0))


@dataclass(frozen=True)
class Reading:
    """``sign_throughout`` is that of a polynomial on the parameter's range, or None for several."""

    parameter: str | None = None
    sign_throughout: Callable[[fmpq_poly], int | None] = lambda constant: _sign(constant[0])

    def value(self, tree: Tree, names: Names) -> Value:
        match tree:
            case Constant(value):
                return Term(_X) if tree.name and tree.name == self.parameter else value
            case Name(name):
                if name not in names:
                    raise Open(f"a formula reads {name}, which is not known")
                return names[name]
            case Call("if", (test, then, otherwise)):
                return self.value(then if self.is_true(test, names) else otherwise, names)
            case Call("and" | "or" as word, operands):
                join = all if word == "and" else any
                return join(self.is_true(operand, names) for operand in operands)
        values = [self.value(operand, names) for operand in tree.operands]
        if isinstance(tree, Comparison):
            signs = (self.sign(left - right) for left, right in pairwise(values))
            tests = zip(tree.relations, signs, strict=True)
            return all(RELATIONS[relation](sign, 0) for relation, sign in tests)
        return self._apply(tree.operator, values)

    def is_true(self, tree: Tree, names: Names) -> bool:
        return self.sign(self.value(tree, names)) != 0

    def sign(self, value: Value) -> int:
        if not isinstance(value, Term):
            return _sign(value)
        return self._sign(value.numerator) * self._sign(value.denominator)

    def quotient(self, value: Value, divisor: Value) -> Term:
        if degree_in_score(divisor) or not self.sign(divisor):
            raise Open("a formula divides by the score, or by zero")
        divisor = term(divisor)
        return value * Term(divisor.denominator, divisor.numerator)

    def may_fall(self, value: Value) -> bool:
        """Whether it may sink without bound as the score grows."""
        value = term(value)
        for coefficient in reversed(_by_power_of_s(value.numerator)[1:]):
            if (sign := self.sign_throughout(coefficient)) != 0:
                return sign != self._sign(value.denominator)
        return False

    def _apply(self, operator: str, values: Sequence[Value]) -> Value:
        first = values[0]
        last = values[-1]
        numbers = list(map(as_number, values))
        if None not in numbers:
            try:
                return (ARITHMETIC.get(operator) or FUNCTIONS[operator])(*numbers)  # type: ignore[no-any-return]
            except ArithmeticError as error:
                raise Open(f"a formula has no value: {error}") from None
        match operator:
            case "+":
                return first + last
            case "-":
                return first - last
            case "*":
                return first * last
            case "/":
                return self.quotient(first, last)
            case "**" if (exponent := numbers[-1]) is not None and exponent.denominator == 1:
                power = _power(term(first), abs(exponent.numerator))
                return power if exponent >= 0 else self.quotient(1, power)
            case "neg":
                return -first
            case "abs":
                return first * self.sign(first)
            case "not":
                return self.sign(first) == 0
            case "in":
                return any(self.sign(first - option) == 0 for option in values[1:])
            case "min" | "max":
                better = -1 if operator == "min" else 1
                return reduce(lambda a, b: b if self.sign(b - a) == better else a, values)
        raise Open(f"a formula applies {operator} to an unknown")

    def _sign(self, polynomial: fmpq_mpoly) -> int:
        signs: set[int | None]
        if polynomial.degrees()[0] < 1:
            signs = set(map(_sign, polynomial.coeffs()))
        else:
            signs = set(map(self.sign_throughout, _by_power_of_s(polynomial))) - {0}
        if None in signs or len(signs) > 1:
            raise Open("a sign that the rules depend on changes within the range")
        return (signs.pop() or 0) if signs else 0


def _power(base: Term, exponent: int) -> Term:
    bits = max((c.height_bits() for c in base.numerator.coeffs()), default=0)
    if degree_in_score(base) and (
        degree_in_score(base) * exponent > _HIGHEST_DEGREE or bits * exponent > _MOST_BITS
    ):
        raise Open("a power of the score is too high")
    return Term(base.numerator**exponent, base.denominator**exponent)


def _sign(value: Number | fmpq) -> int:
    return (value > 0) - (value < 0)


def _by_power_of_s(polynomial: fmpq_mpoly) -> list[fmpq_poly]:
    in_x, in_s = (max(int(degree), 0) + 1 for degree in polynomial.degrees())
    table = [[fmpq(0)] * in_x for _ in range(in_s)]
    for (power_of_x, power_of_s), coefficient in polynomial.terms():
        table[power_of_s][power_of_x] = coefficient
    return list(map(fmpq_poly, table))
