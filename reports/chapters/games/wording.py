"""The parts of a game file, restated in words."""

import re

from derive.games.language import Call, Comparison, Constant, Formula, Name, Spec, Tree
from derive.inputs import listing
from reports.chapters.games.phrases import plain
from reports.typesetting.markup import Cell, Code, signed

_MOST_FACES = 30
_SUBJECTS = {"score": "the score", "draw": "the latest draw", "draws": "the number of draws"}
_RELATIONS = {
    "==": "is {}",
    "!=": "is not {}",
    ">=": "is {} or more",
    "<=": "is {} or less",
    ">": "is above {}",
    "<": "is below {}",
}


def formula(source: Formula) -> Cell:
    """Plain comparisons in words, and anything more intricate as it was typed."""
    match source.tree:
        case Name(name):
            return _SUBJECTS[name]
        case Call("and" | "or" as word, operands):
            clauses, joint = list(map(_clause, operands)), f" {word} "
        case tree:
            clauses, joint = [_clause(tree)], ""
    if source.is_condition and all(clauses):
        return signed(joint.join(clauses))
    return Code(source.text)


def _clause(tree: Tree) -> str:
    """A name held against numbers, in words. Anything else gives no words."""
    match tree:
        case Comparison((relation,), (Name(name), bound)) if number := _number(bound):
            return f"{_SUBJECTS[name]} {_RELATIONS[relation].format(number)}"
        case Call("in", (Name(name), *options)) if options and all(map(_number, options)):
            return f"{_SUBJECTS[name]} is {listing(map(_number, options), 'or')}"
    return ""


def _number(tree: Tree) -> str:
    match tree:
        case Constant(value) if not isinstance(value, bool):
            return plain(value)
        case Call("neg", (Constant(value),)):
            return plain(-value)
    return ""


def needs_glossary(spec: Spec) -> bool:
    formulas = filter(None, (spec.bust, spec.must_stop, spec.payoff, spec.rule))
    return any(isinstance(formula(f), Code) and f.names - {"score"} for f in formulas)


def draw(spec: Spec) -> Cell:
    """What one draw gives, or what the deck holds."""
    if spec.dice:
        if match := re.fullmatch(r"1?d(\d+)", spec.dice):
            return f"the roll of a fair die with faces 1 to {int(match[1])}"
        return "the total of the dice ", Code(spec.dice)
    weights = set(spec.faces.values())
    is_even = weights == {1} or (len(weights) == 1 and not spec.is_deck)
    pattern = (
        "{face}"
        if is_even
        else "{weight} of value {face}"
        if spec.is_deck
        else "{face} (weight {weight})"
    )
    parts = [pattern.format(face=plain(f), weight=plain(w)) for f, w in spec.faces.items()]
    if len(parts) > _MOST_FACES:
        parts[_MOST_FACES:] = [f"{len(parts) - _MOST_FACES:,} higher values"]
    if spec.is_deck:
        return listing(parts)
    return listing(parts, "or") + ", all equally likely" * (is_even and len(parts) > 1)
