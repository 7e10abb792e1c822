"""The parts of a game file, restated in words."""

import re

from derive.games.language.formula import Formula
from derive.games.language.spec import Spec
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
_NUMBER = r"-?[\d.]+"
_COMPARISON = re.compile(rf"(score|draws?) ?({'|'.join(_RELATIONS)}) ?({_NUMBER})")
_MEMBERSHIP = re.compile(rf"(score|draws?) in ?[(\[] ?({_NUMBER}(?: ?, ?{_NUMBER})*) ?,? ?[)\]]")


def formula(source: Formula) -> Cell:
    """Plain comparisons in words, and anything more intricate as it was typed."""
    parts = re.split(r" (and|or) ", source.text)
    if len(set(parts[1::2])) > 1:
        return Code(source.text)
    for at in range(0, len(parts), 2):
        if match := _COMPARISON.fullmatch(parts[at]):
            parts[at] = f"{_SUBJECTS[match[1]]} {_RELATIONS[match[2]].format(match[3])}"
        elif match := _MEMBERSHIP.fullmatch(parts[at]):
            parts[at] = f"{_SUBJECTS[match[1]]} is {listing(re.findall(_NUMBER, match[2]), 'or')}"
        else:
            return _SUBJECTS.get(source.text) or Code(source.text)
    if not source.condition:
        return Code(source.text)
    return signed(" ".join(parts))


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
