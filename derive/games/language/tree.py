"""A formula as a tree. Small interpreters read it as exact values, as polynomials or as prose."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from derive.games.rules import Number

TURN_NAMES = ("draw", "score", "draws")
RACE_NAMES = (*TURN_NAMES, "banked", "opponent")
NAMES = (*RACE_NAMES, "seen")  # the last stands for the whole condition "draw in seen"
_OPPOSITES = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">": "<=", ">=": "<"}


@dataclass(frozen=True)
class Constant:
    value: Number  # true and false are bools
    name: str | None = None  # of the parameter that has this value
    text: str | None = field(default=None, compare=False)  # as it was typed


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Call:
    """An operator or a function, as it is typed, or "neg" for a minus sign.

    The operands of "if" are the test and both branches. Those of "in" are a number and its options.
    """

    operator: str
    operands: tuple["Tree", ...]


@dataclass(frozen=True)
class Comparison:
    """A chain such as 1 < score <= 9, with one relation between each two operands."""

    relations: tuple[str, ...]
    operands: tuple["Tree", ...]


Tree = Constant | Name | Call | Comparison


@dataclass(frozen=True)
class Formula:
    """A checked formula, with its tidied text and the place that errors name."""

    text: str
    place: str
    tree: Tree
    is_condition: bool
    parameters: frozenset[str] = frozenset()
    counting: frozenset[str] = frozenset()  # parameters that are held against ``draws``, or counted

    def with_tree(self, tree: Tree) -> "Formula":
        """Something made from this formula, for which errors still name this one."""
        return replace(self, tree=tree)

    @property
    def is_test(self) -> bool:
        """Whether it can only hold or fail."""
        return isinstance(self.tree, Comparison) or (
            isinstance(self.tree, Call) and self.tree.operator in ("and", "or", "not", "in")
        )

    @cached_property
    def size(self) -> int:
        return sum(1 for _ in walk(self.tree))

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(part.name for part in walk(self.tree) if isinstance(part, Name))

    @cached_property
    def draws_cap(self) -> float:
        """A count from which on the formula cannot tell ``draws`` apart. It may be infinite."""
        uses = 0
        cap = 1
        for part in walk(self.tree):
            match part:
                case Name("draws"):
                    uses += 1
                case Comparison(
                    _, (Name("draws"), Constant(bound)) | (Constant(bound), Name("draws"))
                ):
                    uses -= 1
                    cap = max(cap, math.floor(bound) + 1)
        return math.inf if uses else cap


def walk(tree: Tree) -> Iterator[Tree]:
    """Every part of the tree."""
    parts = [tree]
    for part in parts:
        yield part
        if isinstance(part, Call | Comparison):
            parts.extend(part.operands)


def mentions(tree: Tree, parameter: str) -> bool:
    return any(isinstance(part, Constant) and part.name == parameter for part in walk(tree))


def substituted(tree: Tree, trees: Mapping[str, Tree]) -> Tree:
    """With each of these names replaced, all at once."""
    if isinstance(tree, Call | Comparison):
        return replace(tree, operands=tuple(substituted(part, trees) for part in tree.operands))
    return trees.get(tree.name, tree) if isinstance(tree, Name) else tree


def joined_by(word: str, tree: Tree) -> list[Tree]:
    """The parts of an "and" or an "or", in order. Anything else is its own only part."""
    if isinstance(tree, Call) and tree.operator == word:
        return [part for operand in tree.operands for part in joined_by(word, operand)]
    return [tree]


def opposite(condition: Tree) -> Tree:
    match condition:
        case Comparison((relation,), operands):
            return Comparison((_OPPOSITES[relation],), operands)
        case Call("not", (operand,)):
            return operand
    return Call("not", (condition,))
