"""The one evaluator of formulas. A ``Domain`` says what their values are.

Exact numbers are the plain domain, which never builds a huge number. An ``Ordered`` one adds
unknowns that can be added, multiplied and given a sign, such as "any large score". Those three
settle every comparison, ``if``, ``min``, ``max`` and ``abs``.
"""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any

from derive import limits
from derive.errors import InputError, LimitError
from derive.games.language.tree import Call, Comparison, Constant, Formula, Name, Tree
from derive.games.rules import Number
from derive.inputs import listing, quote

Scope = Mapping[str, Any]
Evaluator = Callable[[Scope], Any]
Operation = Callable[..., Any]

_MOST_BITS = limits.FORMULA_DIGITS * 10 // 3
_BRANCHING = ("and", "or", "if")
_FRACTION_STEPS = 30  # an operation on fractions takes as long as this many on small integers


class Unsettled(Exception):
    """A formula has no one value in this domain, as with the parity of any large score."""


class Domain:
    """Exact numbers. A condition is a ``bool``, which counts as 1 or 0."""

    branches = True  # if not, "if", "and" and "or" are operations, which read all their operands

    def constant(self, constant: Constant) -> Any:
        return constant.value

    def is_true(self, value: Any) -> bool:
        return bool(value)

    def spend(self, steps: int) -> None:
        """Hear of the extra steps that fractions and long numbers take."""

    def operation(self, name: str) -> Operation:
        if name not in ARITHMETIC:
            return RELATIONS.get(name) or FUNCTIONS[name]
        plain = ARITHMETIC[name]

        def checked(left: Any, right: Any) -> Any:
            result = plain(left, right)
            if type(result) is not int or result.bit_length() > 64:
                require_size(bits := _bits(result))
                self.spend(_FRACTION_STEPS + bits // 4)
            return result

        return checked


EXACT = Domain()


class Ordered(Domain, ABC):
    """Exact numbers, and unknowns that have ``+``, ``-`` and ``*`` among themselves."""

    @abstractmethod
    def lift(self, number: Number) -> Any:
        """The number in the type of the unknowns."""

    @abstractmethod
    def lower(self, unknown: Any) -> Number | None:
        """The number that it is, if it depends on nothing."""

    @abstractmethod
    def sign(self, unknown: Any) -> int: ...

    @abstractmethod
    def divide(self, top: Any, bottom: Any) -> Any: ...

    def multiply(self, left: Any, right: Any) -> Any:
        """A domain refuses a product that has grown too large here."""
        return left * right

    def unknown(self, value: Any) -> Any:
        return self.lift(+value) if isinstance(value, int | Fraction) else value

    def number(self, value: Any) -> Number | None:
        return value if isinstance(value, int | Fraction) else self.lower(value)

    def is_true(self, value: Any) -> bool:
        return bool(value if isinstance(value, int | Fraction) else self.sign(value))

    def operation(self, name: str) -> Operation:
        on_numbers = super().operation(name)

        def apply(*values: Any) -> Any:
            numbers = list(map(self.number, values))
            if all(number is not None for number in numbers):
                return on_numbers(*numbers)
            return self._on_unknowns(name, list(map(self.unknown, values)), numbers[-1])

        return apply

    def _on_unknowns(self, name: str, values: Sequence[Any], last_number: Number | None) -> Any:
        first = values[0]
        last = values[-1]
        match name:
            case "+":
                return first + last
            case "-":
                return first - last
            case "neg":
                return -first
            case "*":
                return self.multiply(first, last)
            case "/":
                return self.divide(first, last)
            case "**" if last_number is not None and last_number.denominator == 1:
                return self._power(first, int(last_number))
            case "abs":
                return -first if self.sign(first) < 0 else first
            case "not":
                return self.sign(first) == 0
            case "in":
                return any(self.sign(first - option) == 0 for option in values[1:])
            case "min" | "max":
                better = -1 if name == "min" else 1
                return reduce(lambda a, b: b if self.sign(b - a) == better else a, values)
            case _ if name in RELATIONS:
                return RELATIONS[name](self.sign(first - last), 0)
        raise Unsettled

    def _power(self, base: Any, exponent: int) -> Any:
        power = self.lift(1)
        for bit in f"{abs(exponent):b}":
            power = self.multiply(power, power)
            if bit == "1":
                power = self.multiply(power, base)
        return power if exponent >= 0 else self.divide(self.lift(1), power)


def evaluator(formula: Formula, domain: Domain = EXACT) -> Evaluator:
    """A function from the values of the formula's names to its own. Its errors name them."""
    evaluate = compiled(formula.tree, domain)
    if isinstance(formula.tree, Constant | Name):
        return evaluate
    if domain is EXACT and not formula.names:
        with suppress(ArithmeticError):  # which counts only if the formula is ever read
            return compiled(Constant(evaluate({})))

    def explaining(scope: Scope) -> Any:
        try:
            return evaluate(scope)
        except ArithmeticError as error:
            cause = "divides by zero" if isinstance(error, ZeroDivisionError) else str(error)
            values = [f"{name} is {quote(scope.get(name))}" for name in formula.names]
            when = f" when {listing(sorted(values))}" if values else ""
            kind = LimitError if isinstance(error, OverflowError) else InputError
            raise kind(formula.place, f"{quote(formula.text)} {cause}{when}.") from None

    return explaining


def compiled(tree: Tree, domain: Domain = EXACT) -> Evaluator:
    if isinstance(tree, Constant):
        value = domain.constant(tree)
        return lambda scope: value
    if isinstance(tree, Name):
        return operator.itemgetter(tree.name)
    parts = [compiled(operand, domain) for operand in tree.operands]
    is_true = domain.is_true
    match tree:
        case Comparison((name,)) | Call(name) if name not in _BRANCHING or not domain.branches:
            return _call(domain.operation(name), parts)
        case Comparison(relations) if not domain.branches:
            tests = map(_call, map(domain.operation, relations), map(list, pairwise(parts)))
            return _call(domain.operation("and"), list(tests))
        case Comparison(relations):
            return _chain(list(map(domain.operation, relations)), parts, is_true)
        case Call("if"):
            test, then, otherwise = parts
            return lambda scope: then(scope) if is_true(test(scope)) else otherwise(scope)
    join = all if tree.operator == "and" else any
    return lambda scope: join(is_true(part(scope)) for part in parts)


def value_of(formula: Formula) -> Number:
    """That of a formula that reads no names."""
    if isinstance(formula.tree, Constant):
        return as_number(formula.tree.value)
    return as_number(evaluator(formula)({}))


def as_number(result: Number) -> Number:
    """A condition counts as 1 or 0, and a whole fraction as an integer."""
    if type(result) is int or result.denominator > 1:
        return result
    return int(result)


def require_size(bits: int) -> None:
    if bits > _MOST_BITS:
        raise OverflowError(f"is past the limit of {limits.FORMULA_DIGITS:,} digits")


def _call(operation: Operation, parts: list[Evaluator]) -> Evaluator:
    if len(parts) == 2:  # most are, and this is twice as quick
        left, right = parts
        return lambda scope: operation(left(scope), right(scope))
    return lambda scope: operation(*[part(scope) for part in parts])


def _chain(
    tests: list[Operation], terms: list[Evaluator], is_true: Callable[[Any], bool]
) -> Evaluator:
    def evaluate(scope: Scope) -> bool:
        sides = pairwise([term(scope) for term in terms])
        return all(is_true(test(*pair)) for test, pair in zip(tests, sides, strict=True))

    return evaluate


def _bits(value: Number) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _divide(top: Number, bottom: Number) -> Number:
    return Fraction(top) / bottom


def _power(base: Number, exponent: Number) -> Any:
    if exponent != (whole := math.floor(exponent)):
        raise ArithmeticError("has a power that is not a whole number")
    require_size((_bits(base) - 1) * abs(whole))
    return base**whole if whole >= 0 else _divide(1, base**-whole)


def _isqrt(value: Number) -> int:
    if value < 0:
        raise ArithmeticError("takes the square root of a negative number")
    return math.isqrt(math.floor(value))


ARITHMETIC: dict[str, Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
}
RELATIONS: dict[str, Operation] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
FUNCTIONS: dict[str, Operation] = {
    "neg": operator.neg,
    "not": operator.not_,
    "in": lambda member, *options: member in options,
    "min": min,
    "max": max,
    "abs": abs,
    "isqrt": _isqrt,
}
