"""Conditions and formulas: parsed against an allow-list, and evaluated exactly without ``eval``."""

import ast
import math
import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from derive import inputs, limits
from derive.errors import InputError, LimitError
from derive.games.language.evaluation import (
    BINARY,
    COMPARISONS,
    FUNCTIONS,
    UNARY,
    Evaluator,
    Scope,
    arithmetic,
    chain,
)
from derive.games.language.syntax import CURLY_QUOTES
from derive.games.rules import number
from derive.inputs import listing, quote, suggest

NAMES = ("draw", "score", "draws")
_SYMBOLS = {"≥": ">=", "≤": "<=", "≠": "!=", "×": "*", "÷": "/", "−": "-"}
_SLIPS = {
    f"[{CURLY_QUOTES}]": "curly quotes do not belong in a formula.",
    r"\^": "write ** for a power, not ^.",
    r"=>|=<|<>": "write >=, <= or != to compare.",
    r"(?<![=<>!])=(?!=)": "write == to compare, not =.",
    r"&|\||!(?!=)": "write and, or and not as words.",
    r"(?<![\w.])[\d.]++(?!e[-+]?\d)[a-z(]": "put * or a space after a number, as in 2*score.",
    r"[^a-z0-9_ .,+\-*/%<>=!()\[\]{}]": "it has a character that formulas do not use.",
}


class Formula:
    """A checked formula. Call it with a ``Scope``."""

    def __init__(self, text: str, place: str, *, condition: bool) -> None:
        limits.check(place, len(text), limits.FORMULA_CHARACTERS, "characters")
        self.text = " ".join(text.lower().translate(str.maketrans(_SYMBOLS)).split())
        self.place, self.condition = place, condition
        tree = self._parse()
        self._evaluate = self._compile(tree, 0)
        if condition:
            self._require_condition(tree)
        nodes = list(ast.walk(tree))
        self.size = sum(isinstance(node, ast.expr) for node in nodes)
        self.names = {node.id for node in nodes if isinstance(node, ast.Name)} & set(NAMES)
        self.draws_cap = self._draws_cap(nodes)

    def __call__(self, scope: Scope) -> Any:
        scope.work += self.size
        try:
            return self._evaluate(scope)
        except ArithmeticError as error:
            cause = "divides by zero" if isinstance(error, ZeroDivisionError) else str(error)
            values = [f"{name} is {quote(getattr(scope, name))}" for name in sorted(self.names)]
            when = f" when {listing(values)}" if values else ""
            kind = LimitError if isinstance(error, OverflowError) else InputError
            raise kind(self.place, f"{quote(self.text)} {cause}{when}.") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Formula, condition=self.condition), (self.text, self.place)

    def _refusal(self, problem: str) -> InputError:
        return InputError(self.place, f"in {quote(self.text)}, {problem}")

    def _parse(self) -> ast.expr:
        for pattern, problem in _SLIPS.items():
            if re.search(pattern, self.text):
                raise self._refusal(problem)
        try:
            return ast.parse(self.text, mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            problem = 'Write something like "score > 21", with every bracket closed.'
            raise InputError(self.place, f"cannot read {quote(self.text)}. {problem}") from None

    def _source(self, node: ast.expr) -> str:
        return self.text[node.col_offset : node.end_col_offset]

    def _compile(self, node: ast.expr, depth: int) -> Evaluator:
        limits.check(self.place, depth, limits.FORMULA_DEPTH, "levels of nesting")

        def each(*children: ast.expr) -> list[Evaluator]:
            return [self._compile(child, depth + 1) for child in children]

        match node:
            case ast.Constant(int() | float()):
                constant = self._constant(node)
                return lambda scope: constant
            case ast.Name("true" | "false" as word):
                return lambda scope: word == "true"
            case ast.Name(name) if name in NAMES:
                return operator.attrgetter(name)
            case ast.Name(name):
                raise InputError(self.place, f"unknown name {quote(name)}. {suggest(name, NAMES)}")
            case ast.UnaryOp(op, operand) if type(op) in UNARY:
                sign, (inner,) = UNARY[type(op)], each(operand)
                return lambda scope: sign(inner(scope))
            case ast.BinOp(left, op, right) if type(op) in BINARY:
                return arithmetic(BINARY[type(op)], *each(left, right))
            case ast.BoolOp(op, operands):
                for operand in operands:
                    self._require_condition(operand)
                join, parts = all if isinstance(op, ast.And) else any, each(*operands)
                return lambda scope: join(part(scope) for part in parts)
            case ast.IfExp(test, body, otherwise):
                holds, then, other = each(test, body, otherwise)
                return lambda scope: then(scope) if holds(scope) else other(scope)
            case ast.Compare(left, [ast.In() | ast.NotIn() as op], [group]):
                listed = (
                    group.elts if isinstance(group, ast.Tuple | ast.List | ast.Set) else [group]
                )
                needle, *options = each(left, *listed)
                wanted = isinstance(op, ast.In)
                return lambda scope: (needle(scope) in [o(scope) for o in options]) == wanted
            case ast.Compare(left, ops, rest) if all(type(op) in COMPARISONS for op in ops):
                return chain([COMPARISONS[type(op)] for op in ops], each(left, *rest))
            case ast.Call(ast.Name(name), arguments, []):
                function, parts = self._function(name, len(arguments)), each(*arguments)
                return lambda scope: function(*[part(scope) for part in parts])
        raise self._refusal(f"{quote(self._source(node))} is not something a formula can do.")

    def _constant(self, node: ast.expr) -> Any:
        value = inputs.amount(self.place, self._source(node))
        limits.check_length(self.place, value.height_bits(), limits.FORMULA_DIGITS)
        return number(value)

    def _function(self, name: str, count: int) -> Callable[..., Any]:
        if name not in FUNCTIONS:
            problem = f"unknown function {quote(name)}. {suggest(name, FUNCTIONS)}"
            raise InputError(self.place, problem)
        several = name in ("min", "max")
        if count < 2 if several else count != 1:
            raise self._refusal(
                f"{name} takes {'two or more numbers' if several else 'one number'}."
            )
        return FUNCTIONS[name]

    def _require_condition(self, node: ast.expr) -> None:
        """This catches "draw == 1 or 2", which would otherwise always hold."""
        match node:
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Name("true" | "false"):
                return
            case ast.IfExp(_, body, otherwise):
                self._require_condition(body)
                self._require_condition(otherwise)
            case _:
                part = quote(self._source(node))
                raise self._refusal(
                    f'{part} is a number, not a condition such as "draw in (1, 2)".'
                )

    def _draws_cap(self, nodes: list[ast.AST]) -> float:
        """A count from which on the formula cannot tell ``draws`` apart. It may be infinite."""
        uses = sum(isinstance(node, ast.Name) and node.id == "draws" for node in nodes)
        cap = 1
        for node in nodes:
            match node:
                case ast.Compare(ast.Name("draws"), _, [ast.Constant() as bound]) | ast.Compare(
                    ast.Constant() as bound, _, [ast.Name("draws")]
                ):
                    uses, cap = uses - 1, max(cap, math.floor(self._constant(bound)) + 1)
        return math.inf if uses else cap
