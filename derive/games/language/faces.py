"""What a file draws from: dice, a list or a table of faces, a deck, or a continuous law."""

import math
import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any

from derive import limits
from derive.digits import ratio, readable
from derive.errors import InputError, doubt
from derive.games.language import commas, dice
from derive.games.language.numbers import Numbers, Read, key_of
from derive.games.language.spec import NUMERIC_KEYS, Law, Typed
from derive.games.language.tree import Call, Constant, Tree
from derive.games.rules import Number
from derive.inputs import Written, quote

_LAWS = {"uniform": ("low", "high"), "exponential": ("rate",), "normal": ("mean", "deviation")}
_LAW = re.compile(rf"({'|'.join(_LAWS)}) ?(?:\((.*)\))?")
_TWO_FACES = re.compile(r"(\d{1,2}),([1-9]\d?)")
_PLACES = 6  # of a total in a message


@dataclass
class DrawnFrom:
    faces: dict[Number, Number] = field(default_factory=dict)
    text: str | None = None
    law: Law | None = None
    weight_trees: dict[Number, Tree] = field(default_factory=dict)
    typed: list[Typed] = field(default_factory=list)
    structural: set[str] = field(default_factory=set)  # the parameters of faces and counts
    in_weights: set[str] = field(default_factory=set)


def read(value: Any, place: str, numbers: Numbers, *, is_deck: bool) -> DrawnFrom:
    if isinstance(value, str) and not is_deck:
        limits.FORMULA_CHARACTERS.check(place, len(value))
        text = " ".join(value.split())
        source = DrawnFrom(text=text)

        def whole(typed: str) -> Number:
            found = numbers.read(place, typed)
            source.structural |= found.parameters
            return found.value

        if law := _LAW.fullmatch(text.lower()):
            for _, problem in commas.doubts(text):
                doubt(place, problem)
            arguments = [numbers.read(place, part) for part in _split(law[2] or "")]
            source.structural.update(*(argument.parameters for argument in arguments))
            source.law = _law(law[1], arguments, place)
        else:
            source.faces = dice.faces(text, place, whole)
        return source
    if not isinstance(value, list | dict):
        example = "a list such as [1, 1, 2] or a table such as {1 = 2, 2 = 1}"
        raise InputError(place, f"must be {example}, not {quote(value)}.")
    pairs = [(face, 1) for face in value] if isinstance(value, list) else pairs_of(value)
    for face, _ in pairs if isinstance(value, dict) else ():
        if (two := _TWO_FACES.fullmatch(face)) and int(two[1]) < int(two[2]):
            way_out = f"List each face, or write {two[1]}.{two[2]}."
            doubt(place, f"the face {quote(face)} could be two faces or a decimal. {way_out}")
        if key_of(face) in NUMERIC_KEYS and key_of(face) not in numbers.given:
            doubt(
                place,
                f"{key_of(face)} is among the faces, so it counts as one. Move it above them.",
            )
    listed = [(numbers.read(place, f, is_face=True), numbers.read(place, w)) for f, w in pairs]
    source = _listed(listed, place, is_deck)
    if isinstance(value, dict) and not is_deck:
        written = [numbers.written(weight) for _, weight in pairs]
        _doubt_percentages(written, sum(source.faces.values()), place)
    return source


def _doubt_percentages(weights: list[Written | None], total: Number, place: str) -> None:
    """Weights in per cent are chances, so only rounding can keep their total from 1."""
    typed = [weight for weight in weights if weight is not None]
    if not any(weight.percent for weight in typed):
        return
    places = [max(weight.places, 2) for weight in typed if weight.places is not None]
    rounding = sum(Fraction(10) ** -count / 2 for count in places)
    if not 1 - rounding <= total <= 1 + rounding:
        percent = readable(100 * total, _PLACES).rstrip("0").rstrip(".")
        way_out = "Mend them, or drop every % to use them as weights in those proportions."
        doubt(place, f"the chances total {percent}%, not 100%. {way_out}")


def _listed(pairs: list[tuple[Read, Read]], place: str, is_deck: bool) -> DrawnFrom:
    source = DrawnFrom()
    by_value: dict[Number, list[tuple[Read, Read]]] = {}
    for face, weight in pairs:
        if weight.value < 0 or (is_deck and not isinstance(weight.value, int)):
            need = "a whole number of cards" if is_deck else "a weight of 0 or more"
            raise InputError(place, f"{quote(face.value)} needs {need}, not {quote(weight.value)}.")
        source.structural |= face.parameters
        (source.structural if is_deck else source.in_weights).update(weight.parameters)
        by_value.setdefault(face.value, []).append((face, weight))
    common = 1
    for value, alike in sorted(by_value.items()):
        weights = [weight for _, weight in alike]
        total = sum(weight.value for weight in weights)
        source.weight_trees[value] = _sum_of(weights, total, place)
        if total:
            source.faces[value] = total
            _keep_names(source, [pair for pair in alike if pair[1].value])
        common = math.lcm(common, total.denominator)
        limits.FACE_DIGITS.check_bits(place, common.bit_length())
    if not source.faces:
        raise InputError(place, "there is nothing to draw.")
    if is_deck:
        limits.DECK_KINDS.check(place, len(source.faces))
    return source


def _keep_names(source: DrawnFrom, alike: list[tuple[Read, Read]]) -> None:
    """Record the faces of one value as they were typed, each name by itself."""
    by_name: dict[str, list[tuple[Read, Read]]] = {}
    for face, weight in alike:
        name = face.text.lower() if face.parameters else ""
        by_name.setdefault(name, []).append((face, weight))
    for (face, weight), *others in by_name.values():
        total = weight.value + sum(other.value for _, other in others)
        weight_text = ratio(total) if others else weight.text
        source.typed.append(
            Typed(face.text, weight_text, face.value, total, face.tree, face.parameters)
        )


def _sum_of(parts: list[Read], total: Number, place: str) -> Tree:
    if not any(part.parameters for part in parts):
        return Constant(total)
    limits.WEIGHT_TERMS.check(place, len(parts))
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
    parts = [""]
    depth = 0
    for character in arguments:
        depth += (character in "([") - (character in ")]")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part for part in parts if part.strip()]


def pairs_of(table: dict[str, Any]) -> list[tuple[str, Any]]:
    """TOML takes the face in {0.5 = 1} for a dotted key, so put it back together."""
    pairs = []
    for face, weight in table.items():
        if isinstance(weight, dict) and weight:
            pairs += [(f"{face}.{decimals}", inner) for decimals, inner in weight.items()]
        else:
            pairs.append((face, weight))
    return pairs
