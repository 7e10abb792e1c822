"""The exact operations that formulas may use, none of which can make a huge number."""

import ast
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from derive import limits

_MOST_BITS = limits.FORMULA_DIGITS * 10 // 3


@dataclass(slots=True)
class Scope:
    """The names that a formula can use, and a count of the work done with them."""

    score: Any = 0
    draw: Any = 0
    draws: Any = 0
    work: int = 0


Evaluator = Callable[[Scope], Any]


def arithmetic(
    operation: Callable[[Any, Any], Any], left: Evaluator, right: Evaluator
) -> Evaluator:
    def evaluate(scope: Scope) -> Any:
        result = operation(left(scope), right(scope))
        if type(result) is not int or result.bit_length() > 64:
            bits = _bits(result)
            _require_size(bits)
            scope.work += 30 + bits // 4
        return result

    return evaluate


def chain(tests: list[Callable[[Any, Any], bool]], terms: list[Evaluator]) -> Evaluator:
    test, left, right = tests[0], terms[0], terms[1]
    if len(tests) == 1:
        return lambda scope: test(left(scope), right(scope))

    def evaluate(scope: Scope) -> bool:
        values = [term(scope) for term in terms]
        return all(test(*pair) for test, pair in zip(tests, pairwise(values), strict=True))

    return evaluate


def _bits(value: Any) -> int:
    if isinstance(value, int | Fraction):
        return max(value.numerator.bit_length(), value.denominator.bit_length())
    return int(value.height_bits())


def _require_size(bits: int) -> None:
    if bits > _MOST_BITS:
        raise OverflowError(f"is past the limit of {limits.FORMULA_DIGITS:,} digits")


def _divide(top: Any, bottom: Any) -> Any:
    return (Fraction(top) if isinstance(top, int) else top) / bottom


def _power(base: Any, exponent: Any) -> Any:
    if exponent != (whole := math.floor(exponent)):
        raise ArithmeticError("has a power that is not a whole number")
    _require_size((_bits(base) - 1) * abs(whole))
    return base**whole if whole >= 0 else _divide(1, base**-whole)


def _isqrt(value: Any) -> int:
    if value < 0:
        raise ArithmeticError("takes the square root of a negative number")
    return math.isqrt(math.floor(value))


_Operations = dict[type, Callable[..., Any]]
UNARY: _Operations = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: operator.not_}
BINARY: _Operations = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
COMPARISONS: _Operations = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs, "isqrt": _isqrt}
