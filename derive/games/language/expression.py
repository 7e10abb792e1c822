"""Reading a condition or a formula against an allow-list. Nothing here or later calls ``eval``."""

import ast
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple, cast

from derive import inputs, limits
from derive.errors import InputError, doubt
from derive.games.language import commas
from derive.games.language.evaluate import value_of
from derive.games.language.syntax import CURLY_QUOTES
from derive.games.language.tree import (
    TURN_NAMES,
    Call,
    Comparison,
    Constant,
    Formula,
    Name,
    Tree,
    walk,
)
from derive.games.rules import number
from derive.inputs import describe, quote, suggest

_SYMBOLS = {"≥": ">=", "≤": "<=", "≠": "!=", "×": "*", "÷": "/", "−": "-"}
_SLIPS = {
    f"[{CURLY_QUOTES}]": "curly quotes do not belong in a formula.",
    "[\"']": "a name takes no quotes, and _ for each space, as in draw == red_king.",
    r"\^": "write ** for a power, not ^.",
    r"=>|=<|<>": "write >=, <= or != to compare.",
    r"(?<![=<>!])=(?!=)": "write == to compare, not =.",
    r"&|\||!(?!=)": "write and, or and not as words.",
    r"(?<![\w.])[\d.]++(?!e[-+]?\d)[a-z(]": "put * or a space after a number, as in 2*score.",
}
_FOREIGN = re.compile(r"[^a-z0-9_ .,+\-*/%<>=!()\[\]{}]")
# A % that no operand follows is no remainder. Nobody takes one by +3, or puts a space in -3.
_NO_OPERAND = r"(?= ?(?:$|[^\w(. -]|- |(?:if|else|and|or|not|in)\b))"
_PERCENTAGE = re.compile(rf"(?<![\w.])(\d+\.?\d*|\.\d+) ?%{_NO_OPERAND}")
_PERCENT_SIGN = re.compile(f"%{_NO_OPERAND}")
_UNCLEAR_PERCENT = re.compile(r"(?<![\w.])[\d.]+(?: ?% ?-|% [\w(.])|\S% ?-|[-+] ?[\d.]+%[a-z(]")
_MORE_PER_CENT = re.compile(r"score ?[-+] ?[\d.]+%")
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


class Own(NamedTuple):
    """What a file's own names add to the grammar."""

    flags: Collection[str] = ()  # names that may stand as conditions
    labels: Collection[str] = ()  # of faces
    shadowed: Collection[str] = ()  # labels that mean something else in a formula


_NO_NAMES = Own()


def is_face_named(label: str) -> str:
    """The field that is 1 for this face alone."""
    return f"draw == {label}"


def count_of(side: int) -> str:
    """The field that counts the dice which show this side."""
    return f"count({side})"


def read(
    typed: str,
    place: str,
    *,
    condition: bool,
    names: tuple[str, ...] = TURN_NAMES,
    lookup: Lookup = lambda name: None,
    parameters: Sequence[str] = (),
    is_face: bool = False,
    own: Own = _NO_NAMES,
) -> Formula:
    """A formula in ``names``, and in whatever ``lookup`` knows. Errors offer the ``parameters``."""
    limits.FORMULA_CHARACTERS.check(place, len(typed))
    shown = " ".join(typed.translate(str.maketrans(_SYMBOLS)).split())
    reader = partial(_Reader, place=place, names=names, lookup=lookup, offered=parameters, own=own)
    shown = _PERCENTAGE.sub(r"\1%", shown)
    _question_commas(shown.lower(), place, lambda text: reader(text).tree(condition))
    reading = reader(shown.lower())
    tree = reading.tree(condition, is_face=is_face)
    used = frozenset(reading.used)
    text = shown if used else reading.text
    return Formula(text, place, tree, condition, used, frozenset(reading.counting))


def _question_commas(text: str, place: str, parse: Callable[[str], Tree]) -> None:
    """Refuse a comma that stands within a number, or that may."""

    def is_readable(reading: str) -> bool:
        with suppress(InputError):
            return bool(parse(reading))
        return False

    for run in commas.RUN.finditer(text):
        if not (readings := inputs.as_one_number(run[0])):
            continue
        mended = commas.RUN.sub(lambda each: [*inputs.as_one_number(each[0]), each[0]][0], text)
        # Nobody writes 0 as 000, although Python's grammar allows it.
        if re.search(r",0\d", run[0]) or (not is_readable(text) and is_readable(mended)):
            role = (
                "separates thousands" if inputs.THOUSANDS.fullmatch(run[0]) else "is a decimal one"
            )
            problem = f"the comma in {run[0]} {role}. Write {readings[0]}."
            raise InputError(place, f"in {quote(text)}, {problem}")
    for _, problem in commas.doubts(text):
        doubt(place, f"in {quote(text)}, {problem}")


class _Reader:
    def __init__(
        self,
        text: str,
        place: str,
        names: tuple[str, ...],
        lookup: Lookup,
        offered: Sequence[str],
        own: Own,
    ) -> None:
        self.own = own
        self.text = text
        self.place = place
        self.names = names
        self.lookup = lookup
        self.offered = offered
        self.used: list[str] = []
        self.counting: list[str] = []

    def tree(self, condition: bool, *, is_face: bool = False) -> Tree:
        for pattern, problem in _SLIPS.items():
            if re.search(pattern, self.text):
                raise self.refusal(problem)
        if foreign := _FOREIGN.search(self.text):
            raise self.refusal(f"formulas do not use the character {_named(foreign[0])}.")
        try:
            parsed = ast.parse(self.without_percentages(), mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            problem = 'Write something like "score > 21", with every bracket closed.'
            for label in sorted(self.own.labels):
                if "_" in label and label.replace("_", " ") in self.text:
                    problem = f"A formula spells that face as {label}."
            raise InputError(self.place, f"cannot read {quote(self.text)}. {problem}") from None
        tree = self.convert(parsed, 0)
        if condition:
            self.require_condition(parsed)
        if is_face:
            self.doubt_range(parsed, tree)
        return tree

    def without_percentages(self) -> str:
        """Python's grammar takes 50j as one number, in the same columns as 50%."""
        text = _PERCENTAGE.sub(r"\1j", self.text)
        way_out = 'Write "rate / 100" for a percentage, or "score % (-3)" for a remainder.'
        if _PERCENT_SIGN.search(text) or _UNCLEAR_PERCENT.search(text):
            self.doubt(f"a % could mean per cent or a remainder. {way_out}")
        return text

    def doubt_range(self, node: ast.expr, tree: Tree) -> None:
        """Where a face is expected, 1-5 is more likely a range than -4."""
        if not (isinstance(tree, Call) and tree.operator == "-"):
            return
        text = self.source(node)
        terms = _subtracted(tree)
        if None in terms:
            return
        numbers = [cast(Constant, term).value for term in terms]
        has_names = any(cast(Constant, term).name for term in terms)
        rises = all(low < high and high.denominator == 1 for low, high in pairwise(numbers))
        if not has_names or (" " not in text and rises):
            way_out = ", or put spaces around the minus" if has_names else ""
            self.doubt(f"{quote(text)} could be a range or a difference. List each value{way_out}.")

    def convert(self, node: ast.expr, depth: int) -> Tree:
        limits.FORMULA_DEPTH.check(self.place, depth)

        def each(*children: ast.expr) -> tuple[Tree, ...]:
            return tuple(self.convert(child, depth + 1) for child in children)

        def values(*children: ast.expr) -> tuple[Tree, ...]:
            trees = each(*children)
            for child, tree in zip(children, trees, strict=True):
                self.doubt_range(child, tree)
            return trees

        match node:
            case ast.Constant(int() | float() | complex()):
                value = inputs.amount(self.place, self.source(node))
                limits.FORMULA_DIGITS.check_bits(self.place, value.height_bits())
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
                if _MORE_PER_CENT.fullmatch(self.source(node)):
                    self.doubt("the percentage could be of the score, or of 1. Use * or a decimal.")
                # The terms of a + b + c stand side by side, although the parser nests them.
                return Call(_OPERATORS[type(operator)], (self.convert(left, depth), *each(right)))
            case ast.BoolOp(operator, operands):
                for operand in operands:
                    self.require_condition(operand)
                return Call("and" if isinstance(operator, ast.And) else "or", each(*operands))
            case ast.IfExp(test, body, otherwise):
                return Call("if", each(test, body, otherwise))
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as relation], [right]) if (
                is_it := self.named_face(left, right) or self.named_face(right, left)
            ):
                return is_it if isinstance(relation, ast.Eq) else Call("not", (is_it,))
            case ast.Compare(left, [ast.In() | ast.NotIn() as relation], [group]):
                named = {option: self.named_face(left, option) for option in _options(group)}
                tests = [test for test in named.values() if test]
                if seen := self.seen(left, group):
                    tests = [seen]
                elif not all(named.values()) or not named:
                    numbers = [option for option, test in named.items() if not test]
                    tests.append(Call("in", values(left, *numbers)))
                member = Call("or", tuple(tests)) if tests[1:] else tests[0]
                return member if isinstance(relation, ast.In) else Call("not", (member,))
            case ast.Compare(left, relations, rest) if {*map(type, relations)} <= {*_RELATIONS}:
                first_used = len(self.used)
                signs = tuple(_RELATIONS[type(r)] for r in relations)
                sides = (values if {*signs} <= {"==", "!="} else each)(left, *rest)
                return self.with_counts_settled(Comparison(signs, sides), first_used)
            case ast.Call(ast.Name("count"), arguments, []) if "draw" in self.names:
                return self.count(each(*arguments))
            case ast.Call(ast.Name(name), arguments, []):
                self.require_function(name, len(arguments))
                return Call(name, each(*arguments))
        raise self.refusal(f"{quote(self.source(node))} is not something a formula can do.")

    def parameter(self, name: str) -> Tree:
        if found := self.lookup(name):
            self.used += found[1]
            return found[0]
        if name in self.own.labels:
            raise self.refusal(f'{name} is a face, and not a number. Write "draw == {name}".')
        if name == "seen":
            way_out = "A game or a rule in Python can do more."
            raise self.refusal(f'seen works only in the condition "draw in seen". {way_out}')
        known = [*self.names, *self.offered]
        advice = f"{suggest(name, known)} " if known else ""
        own = f"To name a number, add {describe(name)} = 1, say, under [parameters]."
        if self.names:
            own += " One that changes in play goes under [state]."
        if self.names and re.search("double|pair|^di(c?e)|^roll_?[12]|^d_?[12]$", name):
            own = (
                'To read two dice apart, write draw = "d6*10+d6", and use draw // 10 and draw % 10.'
                " count(1) counts the dice that show a 1."
            )
        raise InputError(self.place, f"unknown name {quote(name)}. {advice}{own}")

    def named_face(self, subject: ast.expr, face: ast.expr) -> Tree | None:
        label = self.source(face)
        if self.source(subject) != "draw":
            return None
        if label in self.own.shadowed and label.isidentifier():
            raise self.refusal(f"{label} is a face, but also a word of formulas. Rename the face.")
        return Name(is_face_named(label)) if label in self.own.labels else None

    def count(self, arguments: tuple[Tree, ...]) -> Tree:
        sides = [Formula(self.text, self.place, tree, False) for tree in arguments]
        if len(sides) != 1 or sides[0].names or not isinstance(side := value_of(sides[0]), int):
            raise self.refusal("count takes one side of the dice, as in count(6).")
        self.counting += [c.name for c in walk(arguments[0]) if isinstance(c, Constant) and c.name]
        return Name(count_of(side))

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
            Constant(value_of(part))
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
            case ast.Name(name) if name in self.own.flags:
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

    def doubt(self, problem: str) -> None:
        doubt(self.place, f"in {quote(self.text)}, {problem}")


def _named(character: str) -> str:
    """Also one that cannot be seen, or that looks like another."""
    name = f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".strip()
    return f"{quote(character)} ({name})" if character.isprintable() else name


def _options(group: ast.expr) -> list[ast.expr]:
    return group.elts if isinstance(group, ast.Tuple | ast.List | ast.Set) else [group]


def _subtracted(tree: Tree) -> list[Constant | None]:
    """The terms of a - b - c, with None for any that is more than a number or a parameter."""
    match tree:
        case Constant():
            return [tree]
        case Call("neg", (Constant(value, name),)):
            return [Constant(-value, name)]
        case Call("-", (left, right)):
            return [*_subtracted(left), *_subtracted(right)]
    return [None]


def words(text: str) -> list[str]:
    return re.findall(r"(?<![\w.])[a-z_]\w*", text.lower(), re.ASCII)
