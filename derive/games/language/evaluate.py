"""The interpreter that reads a formula as exact values. It never builds a huge number."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any

from derive import limits
from derive.errors import InputError, LimitError
from derive.games.language.tree import NAMES, Call, Comparison, Constant, Formula, Name, Tree
from derive.games.rules import Number
from derive.inputs import listing, quote

Scope = tuple[Any, ...]  # the value of each of NAMES, as far as the formula reads
Evaluator = Callable[[Scope], Any]
Meter = Callable[[int], None]

_MOST_BITS = limits.FORMULA_DIGITS * 10 // 3
_FRACTION_STEPS = 30  # an operation on fractions takes as long as this many on small integers


def evaluator(formula: Formula, meter: Meter = lambda steps: None) -> Evaluator:
    """``meter`` hears of the extra steps that fractions and long numbers take."""
    evaluate = _compile(formula.tree, meter)
    if isinstance(formula.tree, Constant | Name):
        return evaluate

    def explaining(scope: Scope) -> Any:
        try:
            return evaluate(scope)
        except ArithmeticError as error:
            cause = "divides by zero" if isinstance(error, ZeroDivisionError) else str(error)
            values = [f"{name} is {quote(scope[NAMES.index(name)])}" for name in formula.names]
            when = f" when {listing(sorted(values))}" if values else ""
            kind = LimitError if isinstance(error, OverflowError) else InputError
            raise kind(formula.place, f"{quote(formula.text)} {cause}{when}.") from None

    return explaining


def as_number(result: Number) -> Number:
    """A condition counts as 1 or 0, and a whole fraction as an integer."""
    return (
        int(result) if isinstance(result, bool | Fraction) and result.denominator == 1 else result
    )


def require_no_draw(formula: Formula, start: Any) -> None:
    """Refuse a formula that reads the latest draw at the start, when there is none."""

    class Start(tuple[Any, ...]):
        def __getitem__(self, index: Any) -> Any:
            if NAMES[index] == "draw":
                way_out = 'Test draws first, as in "draws > 0 and draw == 6".'
                problem = f"with start, {quote(formula.text)} reads draw before there is one."
                raise InputError(formula.place, f"{problem} {way_out}")
            return start if NAMES[index] == "score" else 0

    with suppress(ArithmeticError):  # play reports it, if it gets there
        _compile(formula.tree, lambda steps: None)(Start())


def _compile(tree: Tree, meter: Meter) -> Evaluator:
    if isinstance(tree, Constant):
        return lambda scope: tree.value
    if isinstance(tree, Name):
        return operator.itemgetter(NAMES.index(tree.name))
    parts = [_compile(operand, meter) for operand in tree.operands]
    match tree:
        case Comparison(relations):
            return _chain([RELATIONS[relation] for relation in relations], parts)
        case Call("and" | "or" as word):
            join = all if word == "and" else any
            return lambda scope: join(part(scope) for part in parts)
        case Call("if"):
            holds, then, otherwise = parts
            return lambda scope: then(scope) if holds(scope) else otherwise(scope)
        case Call(sign) if sign in ARITHMETIC:
            return _arithmetic(ARITHMETIC[sign], parts[0], parts[1], meter)
    function = FUNCTIONS[tree.operator]
    return lambda scope: function(*[part(scope) for part in parts])


def _arithmetic(
    operation: Callable[[Any, Any], Any], left: Evaluator, right: Evaluator, meter: Meter
) -> Evaluator:
    def evaluate(scope: Scope) -> Any:
        result = operation(left(scope), right(scope))
        if type(result) is not int or result.bit_length() > 64:
            bits = _bits(result)
            _require_size(bits)
            meter(_FRACTION_STEPS + bits // 4)
        return result

    return evaluate


def _chain(tests: list[Callable[[Any, Any], bool]], terms: list[Evaluator]) -> Evaluator:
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


_Operations = dict[str, Callable[..., Any]]
ARITHMETIC: _Operations = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
}
RELATIONS: _Operations = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
FUNCTIONS: _Operations = {
    "neg": operator.neg,
    "not": operator.not_,
    "in": lambda member, *options: member in options,
    "min": min,
    "max": max,
    "abs": abs,
    "isqrt": _isqrt,
}
