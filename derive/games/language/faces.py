"""What a file draws from: dice, a list or a table of faces, a deck, or a continuous law."""

import math
import re
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from derive import limits
from derive.digits import ratio
from derive.errors import InputError
from derive.games.language import dice
from derive.games.language.numbers import Numbers, Read
from derive.games.language.spec import Law, Typed
from derive.games.language.tree import Call, Constant, Tree
from derive.games.rules import Number
from derive.inputs import quote

_LAWS = {"uniform": ("low", "high"), "exponential": ("rate",), "normal": ("mean", "deviation")}
_LAW = re.compile(rf"({'|'.join(_LAWS)}) ?(?:\((.*)\))?")
_MOST_TERMS = 100  # in the weight of one face, where that has parameters


@dataclass
class Source:
    faces: dict[Number, Number] = field(default_factory=dict)
    text: str | None = None
    law: Law | None = None
    weight_trees: dict[Number, Tree] = field(default_factory=dict)
    typed: dict[Number, Typed] = field(default_factory=dict)
    structural: set[str] = field(default_factory=set)  # the parameters of faces and counts
    in_weights: set[str] = field(default_factory=set)
    twins: dict[str, str] = field(default_factory=dict)  # a named face, and another of its value


def read(value: Any, place: str, numbers: Numbers, *, is_deck: bool) -> Source:
    if isinstance(value, str) and not is_deck:
        limits.check(place, len(value), limits.FORMULA_CHARACTERS, "characters")
        text = " ".join(value.split())
        source = Source(text=text)

        def whole(typed: str) -> Number:
            found = numbers.read(place, typed)
            source.structural |= found.parameters
            return found.value

        if law := _LAW.fullmatch(text.lower()):
            arguments = [numbers.read(place, part) for part in _split(law[2] or "")]
            source.structural.update(*(argument.parameters for argument in arguments))
            source.law = _law(law[1], arguments, place)
        else:
            source.faces = dice.faces(text, place, whole)
        return source
    if not isinstance(value, list | dict):
        example = "a list such as [1, 1, 2] or a table such as {1 = 2, 2 = 1}"
        raise InputError(place, f"must be {example}, not {quote(value)}.")
    pairs = [(face, 1) for face in value] if isinstance(value, list) else _pairs(value)
    read_pairs = [(numbers.read(place, f), numbers.read(place, w)) for f, w in pairs]
    return _listed(read_pairs, place, is_deck)


def _listed(pairs: list[tuple[Read, Read]], place: str, is_deck: bool) -> Source:
    source = Source()
    shares: dict[Number, list[Read]] = {}
    names: dict[Number, Read] = {}
    for face, weight in pairs:
        if weight.value < 0 or (is_deck and not isinstance(weight.value, int)):
            need = "a whole number of cards" if is_deck else "a weight of 0 or more"
            raise InputError(place, f"{quote(face.value)} needs {need}, not {quote(weight.value)}.")
        source.structural |= face.parameters
        (source.structural if is_deck else source.in_weights).update(weight.parameters)
        shares.setdefault(face.value, []).append(weight)
        first = names.setdefault(face.value, face)
        for one, other in (first, face), (face, first):
            if isinstance(one.tree, Constant) and one.tree.name and one.tree != other.tree:
                source.twins[one.tree.name] = other.text

    common = 1
    for value, parts in sorted(shares.items()):
        total = sum(part.value for part in parts)
        source.weight_trees[value] = _sum_of(parts, total, place)
        if total:
            source.faces[value] = total
            source.typed[value] = Typed(
                names[value].text, ratio(total) if parts[1:] else parts[0].text
            )
        common = math.lcm(common, total.denominator)
        limits.check_length(place, common.bit_length(), limits.FACE_DIGITS)
    if not source.faces:
        raise InputError(place, "there is nothing to draw.")
    if is_deck:
        limits.check(place, len(source.faces), limits.DECK_KINDS, "different cards")
    return source


def _sum_of(parts: list[Read], total: Number, place: str) -> Tree:
    if not any(part.parameters for part in parts):
        return Constant(total)
    limits.check(place, len(parts), _MOST_TERMS, "weights for one face")
    return reduce(lambda a, b: Call("+", (a, b)), [part.tree for part in parts])


def _law(name: str, arguments: list[Read], place: str) -> Law:
    values = tuple(argument.value for argument in arguments)
    if len(values) != len(_LAWS[name]):
        raise InputError(place, f"write {name}({', '.join(_LAWS[name])}).")
    if values[-1] <= (values[0] if name == "uniform" else 0):
        least = f"above its low, {quote(values[0])}" if name == "uniform" else "above 0"
        problem = f"the {_LAWS[name][-1]} of {name} must be {least}, not {quote(values[-1])}."
        raise InputError(place, problem)
    return Law(name, values, tuple(argument.tree for argument in arguments))


def _split(arguments: str) -> list[str]:
    """Split at the commas that are in no bracket."""
    parts, depth = [""], 0
    for character in arguments:
        depth += (character in "([") - (character in ")]")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part for part in parts if part.strip()]


def _pairs(table: dict[str, Any]) -> list[tuple[str, Any]]:
    """TOML takes the face in {0.5 = 1} for a dotted key, so put it back together."""
    pairs = []
    for face, weight in table.items():
        if isinstance(weight, dict) and weight:
            pairs += [(f"{face}.{decimals}", inner) for decimals, inner in weight.items()]
        else:
            pairs.append((face, weight))
    return pairs
