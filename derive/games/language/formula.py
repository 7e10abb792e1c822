"""Reading a condition or a formula against an allow-list. Nothing here or later calls ``eval``."""

import ast
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from derive import inputs, limits
from derive.errors import InputError, note
from derive.games.language.evaluation import evaluator
from derive.games.language.syntax import CURLY_QUOTES
from derive.games.language.tree import (
    TURN_NAMES,
    Call,
    Comparison,
    Constant,
    Formula,
    Name,
    Tree,
)
from derive.games.rules import number
from derive.inputs import describe, quote, suggest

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
_THOUSANDS = re.compile(r"(?<![\w.])[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
FUNCTIONS = ("min", "max", "abs", "isqrt")
_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}
_RELATIONS: dict[type, str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


Lookup = Callable[[str], tuple[Tree, frozenset[str]] | None]  # a parameter, and those it needs


def read(
    typed: str,
    place: str,
    *,
    condition: bool,
    names: tuple[str, ...] = TURN_NAMES,
    lookup: Lookup = lambda name: None,
    parameters: Sequence[str] = (),
) -> Formula:
    """A formula in ``names``, and in whatever ``lookup`` knows. Errors offer the ``parameters``."""
    limits.check(place, len(typed), limits.FORMULA_CHARACTERS, "characters")
    shown = " ".join(typed.translate(str.maketrans(_SYMBOLS)).split())
    reader = partial(_Reader, place=place, names=names, lookup=lookup, offered=parameters)
    _question_commas(shown.lower(), place, lambda text: reader(text).tree(condition))
    reading = reader(shown.lower())
    tree, used = reading.tree(condition), frozenset(reading.used)
    text = shown if used else reading.text
    return Formula(text, place, tree, condition, used, frozenset(reading.counting))


def _question_commas(text: str, place: str, parse: Callable[[str], Tree]) -> None:
    """Refuse a comma that can only separate thousands, and note one that may."""

    def is_readable(reading: str) -> bool:
        with suppress(InputError):
            return bool(parse(reading))
        return False

    groups = list(_THOUSANDS.finditer(text))
    if not groups:
        return
    # Nobody writes 0 as 000, although Python's grammar allows it.
    certain = [group for group in groups if ",0" in group[0]]
    if not certain and is_readable(text):
        for group in groups:
            parts, joined = group[0].replace(",", ", "), group[0].replace(",", "")
            way_out = f'Write "{parts}" to say so, or {joined} for one number.'
            note(place, f"{group[0]} was read as separate numbers. {way_out}")
    elif certain or is_readable(_THOUSANDS.sub(lambda group: group[0].replace(",", ""), text)):
        typed = (certain or groups)[0][0]
        problem = f"the comma in {typed} separates thousands. Write {typed.replace(',', '')}."
        raise InputError(place, f"in {quote(text)}, {problem}")


class _Reader:
    def __init__(
        self, text: str, place: str, names: tuple[str, ...], lookup: Lookup, offered: Sequence[str]
    ) -> None:
        self.text, self.place, self.names = text, place, names
        self.lookup, self.offered = lookup, offered
        self.used: list[str] = []
        self.counting: list[str] = []

    def tree(self, condition: bool) -> Tree:
        for pattern, problem in _SLIPS.items():
            if re.search(pattern, self.text):
                raise self.refusal(problem)
        try:
            parsed = ast.parse(self.text, mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            problem = 'Write something like "score > 21", with every bracket closed.'
            raise InputError(self.place, f"cannot read {quote(self.text)}. {problem}") from None
        tree = self.convert(parsed, 0)
        if condition:
            self.require_condition(parsed)
        return tree

    def convert(self, node: ast.expr, depth: int) -> Tree:
        limits.check(self.place, depth, limits.FORMULA_DEPTH, "levels of nesting")

        def each(*children: ast.expr) -> tuple[Tree, ...]:
            return tuple(self.convert(child, depth + 1) for child in children)

        match node:
            case ast.Constant(int() | float()):
                value = inputs.amount(self.place, self.source(node))
                limits.check_length(self.place, value.height_bits(), limits.FORMULA_DIGITS)
                return Constant(number(value), text=self.source(node))
            case ast.Name("true" | "false" as word):
                return Constant(word == "true")
            case ast.Name(name) if name in self.names:
                return Name(name)
            case ast.Name(name):
                return self.parameter(name)
            case ast.UnaryOp(ast.UAdd(), operand):
                return each(operand)[0]
            case ast.UnaryOp(ast.USub() | ast.Not() as sign, operand):
                return Call("not" if isinstance(sign, ast.Not) else "neg", each(operand))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                # The terms of a + b + c stand side by side, although the parser nests them.
                return Call(_OPERATORS[type(operator)], (self.convert(left, depth), *each(right)))
            case ast.BoolOp(operator, operands):
                for operand in operands:
                    self.require_condition(operand)
                return Call("and" if isinstance(operator, ast.And) else "or", each(*operands))
            case ast.IfExp(test, body, otherwise):
                return Call("if", each(test, body, otherwise))
            case ast.Compare(left, [ast.In() | ast.NotIn() as relation], [group]):
                member = self.seen(left, group) or Call("in", each(left, *_options(group)))
                return member if isinstance(relation, ast.In) else Call("not", (member,))
            case ast.Compare(left, relations, rest) if {*map(type, relations)} <= {*_RELATIONS}:
                first_used, signs = len(self.used), tuple(_RELATIONS[type(r)] for r in relations)
                return self.with_counts_settled(Comparison(signs, each(left, *rest)), first_used)
            case ast.Call(ast.Name(name), arguments, []):
                self.require_function(name, len(arguments))
                return Call(name, each(*arguments))
        raise self.refusal(f"{quote(self.source(node))} is not something a formula can do.")

    def parameter(self, name: str) -> Tree:
        if found := self.lookup(name):
            self.used += found[1]
            return found[0]
        if name == "seen":
            way_out = "A game or a rule in Python can do more."
            raise self.refusal(f'seen works only in the condition "draw in seen". {way_out}')
        known = [*self.names, *self.offered]
        advice = f"{suggest(name, known)} " if known else ""
        own = f"To name a number, add {describe(name)} = 1, say, under [parameters]."
        if self.names and re.search("double|pair|^di(c?e)|^roll_?[12]|^d_?[12]$", name):
            own = (
                'To read two dice apart, write draw = "d6*10+d6", and use draw // 10 and draw % 10.'
            )
        raise InputError(self.place, f"unknown name {quote(name)}. {advice}{own}")

    def seen(self, left: ast.expr, group: ast.expr) -> Tree | None:
        is_seen = (self.source(left), self.source(group)) == ("draw", "seen") and self.names
        return Name("seen") if is_seen else None

    def with_counts_settled(self, comparison: Comparison, first_used: int) -> Comparison:
        """Work out the n - 1 in "draws > n - 1", so that counting can stop past it."""
        if Name("draws") not in comparison.operands or len(self.used) == first_used:
            return comparison
        self.counting += self.used[first_used:]
        parts = [Formula(self.text, self.place, tree, False) for tree in comparison.operands]
        operands = (
            Constant(evaluator(part)(()))
            if isinstance(part.tree, Call) and not part.names
            else part.tree
            for part in parts
        )
        return Comparison(comparison.relations, tuple(operands))

    def require_function(self, name: str, count: int) -> None:
        if name not in FUNCTIONS:
            problem = f"unknown function {quote(name)}. {suggest(name, FUNCTIONS)}"
            raise InputError(self.place, problem)
        takes_several = name in ("min", "max")
        if count < 2 if takes_several else count != 1:
            needs = "two or more numbers" if takes_several else "one number"
            raise self.refusal(f"{name} takes {needs}.")

    def require_condition(self, node: ast.expr) -> None:
        """This catches "draw == 1 or 2", which would otherwise always hold."""
        match node:
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Name("true" | "false"):
                return
            case ast.IfExp(_, body, otherwise):
                self.require_condition(body)
                self.require_condition(otherwise)
            case _:
                part = quote(self.source(node))
                raise self.refusal(f'{part} is a number, not a condition such as "draw in (1, 2)".')

    def source(self, node: ast.expr) -> str:
        return self.text[node.col_offset : node.end_col_offset]

    def refusal(self, problem: str) -> InputError:
        return InputError(self.place, f"in {quote(self.text)}, {problem}")


def _options(group: ast.expr) -> list[ast.expr]:
    return group.elts if isinstance(group, ast.Tuple | ast.List | ast.Set) else [group]
