"""What a file draws from: dice, a list or a table of faces, a deck, or a continuous law."""

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from derive import limits
from derive.digits import ratio, readable
from derive.errors import InputError, doubt
from derive.games.language import commas, dice, expression
from derive.games.language.evaluate import Scope, as_number, evaluator, value_of
from derive.games.language.names import Names
from derive.games.language.numbers import Read, is_free_name, key_of
from derive.games.language.program import Face, Faces
from derive.games.language.spec import LAWS, NUMERIC_KEYS, Law, Typed
from derive.games.language.tree import Call, Constant, Formula
from derive.games.rules import Number
from derive.inputs import Written, describe, one_line, quote

_LAW = re.compile(rf"({'|'.join(LAWS)}) ?(?:\((.*)\))?")
_TWO_FACES = re.compile(r"(\d{1,2}),([1-9]\d?)")
_COUNT = re.compile(r"count\((-?\d+)\)")
_EXPONENT = re.compile(r"(?<=\d)[eE](?=[-+]?\d)")
_OWN_KEYS = ("value", "count", "weight")
_PLACES = 6  # of a total in a message


@dataclass
class DrawnFrom:
    faces: Faces | None = None  # None for a law
    text: str | None = None
    law: Law | None = None
    typed: list[Typed] = field(default_factory=list)
    structural: set[str] = field(default_factory=set)  # the parameters of faces and counts
    in_weights: set[str] = field(default_factory=set)


class _Entry(NamedTuple):
    """A face as it is typed."""

    face: Read
    weight: Formula
    label: str = ""
    fields: Mapping[str, Read] = {}


@dataclass(frozen=True)
class _DiceOfTheState(Faces):
    """Dice with a bracket that reads the state, as in (left)d6."""

    text: str = ""
    place: str = ""
    wanted: frozenset[str] = frozenset()
    names: Names | None = field(default=None, compare=False)
    _rolled: dict[tuple[Number, ...], Faces] = field(default_factory=dict, compare=False)

    def at(self, scope: Scope) -> Faces:
        def number(typed: str) -> Number:
            assert self.names
            return as_number(evaluator(self.names.formula(typed, self.place))(scope))

        key = tuple(scope[name] for formula in self.inputs for name in sorted(formula.names))
        if key not in self._rolled:
            try:
                self._rolled[key] = _dice(self.text, self.place, number, self.wanted)
            except InputError as error:
                way_out = "Do not offer the draw there, or mend the dice."
                raise self.refusal(error.problem, scope, way_out) from None
        return self._rolled[key]


def declare(value: Any, place: str, names: Names) -> None:
    """Make the names of a table's faces and fields known, before any formula is read."""
    for label, table in value.items() if isinstance(value, dict) else ():
        if _has_fields(label, table):
            names.add_face(label, place)
            for typed in table:
                if key_of(typed) not in _OWN_KEYS:
                    names.add_field(typed, f"{place}.{describe(label)}")
    limits.FIELDS.check(place, len(names.fields))


def read(
    value: Any, place: str, names: Names, wanted: Collection[str], *, is_deck: bool
) -> DrawnFrom:
    """``wanted`` has the names that the formulas read of a face."""
    if isinstance(value, str) and not is_deck:
        return _from_text(value, place, names, wanted)
    if counts := [name for name in wanted if _COUNT.fullmatch(name)]:
        problem = f'{counts[0]} needs a sum of like dice, such as "5d6", and not a list of faces.'
        raise InputError(place, problem)
    numbers = names.numbers
    if not isinstance(value, list | dict):
        example = "a list such as [1, 1, 2] or a table such as {1 = 2, 2 = 1}"
        raise InputError(place, f"must be {example}, not {quote(value)}.")
    pairs = [(face, 1) for face in value] if isinstance(value, list) else pairs_of(value)
    for face, weight in pairs if isinstance(value, dict) else ():
        if isinstance(weight, dict):
            continue
        if (two := _TWO_FACES.fullmatch(face)) and int(two[1]) < int(two[2]):
            way_out = f"List each face, or write {two[1]}.{two[2]}."
            doubt(place, f"the face {quote(face)} could be two faces or a decimal. {way_out}")
        if key_of(face) in NUMERIC_KEYS and key_of(face) not in numbers.given:
            doubt(
                place,
                f"{key_of(face)} is among the faces, so it counts as one. Move it above them.",
            )
    entries = [_entry(face, weight, place, names, is_deck=is_deck) for face, weight in pairs]
    source = _listed(entries, place, wanted, is_deck=is_deck)
    if isinstance(value, dict) and not is_deck and not any(e.weight.names for e in entries):
        weights = [
            _weight_of(weight) if isinstance(weight, dict) else weight for _, weight in pairs
        ]
        total = sum(value_of(entry.weight) for entry in entries)
        _doubt_percentages(list(map(numbers.written, weights)), total, place)
    return source


def require_fixed(remembered: Faces, place: str, key: str) -> None:
    """For the faces that "draw in seen" tests."""
    limits.SEEN_FACES.check(place, len(remembered.values))
    if not remembered.values:
        problem = '"draw in seen" needs dice that are the same in every state.'
        raise InputError(f"{place}: {key}", problem)


def _from_text(typed: str, place: str, names: Names, wanted: Collection[str]) -> DrawnFrom:
    limits.FORMULA_CHARACTERS.check(place, len(typed))
    text = " ".join(typed.split())
    source = DrawnFrom(text=text)

    def whole(part: str) -> Number:
        found = names.constant(place, part)
        source.structural |= found.parameters
        return found.value

    if law := _LAW.fullmatch(text.lower()):
        for _, problem in commas.doubts(text):
            doubt(place, problem)
        arguments = [names.constant(place, part) for part in _split(law[2] or "")]
        source.structural.update(*(argument.parameters for argument in arguments))
        source.law = _law(law[1], arguments, place)
    elif names.moving_words(text):
        known = (word for word in expression.words(text) if names.numbers.named(word))
        parts = [*_moving_parts(text, place, names), *(names.formula(w, place) for w in known)]
        source.structural.update(*(part.parameters for part in parts))
        inputs = tuple(_before_the_draw(part, names) for part in parts if part.names)
        source.faces = _DiceOfTheState(
            values=(),
            weights=(),
            fields={name: () for name in wanted if _COUNT.fullmatch(name)},
            inputs=inputs,
            untold=_untold(wanted),
            text=text,
            place=place,
            wanted=frozenset(wanted),
            names=names,
        )
        if not inputs:  # its definitions are plain numbers
            source.faces = source.faces.at({})
    else:
        source.faces = _dice(text, place, whole, wanted)
    return source


def _moving_parts(text: str, place: str, names: Names) -> Iterator[Formula]:
    """A bracket is read whole, since it may tell fewer states apart than its names do."""
    rest = text.lower()
    for bracket in filter(names.moving_words, dice.brackets(text)):
        with suppress(InputError):  # the dice say what is wrong with it, if anything is
            yield names.formula(bracket, place)
            rest = rest.replace(bracket, " ")
    yield from (names.formula(word, place) for word in names.moving_words(rest))


def _dice(text: str, place: str, number: Callable[[str], Number], wanted: Collection[str]) -> Faces:
    sides = sorted(int(found[1]) for found in map(_COUNT.fullmatch, wanted) if found)
    if not sides:
        totals = dice.faces(text, place, number)
        return Faces(tuple(totals), tuple(map(int, totals.values())))
    ways = dice.counted(text, place, number, sides, adds="draw" in wanted or "seen" in wanted)
    if "seen" in wanted:
        problem = '"draw in seen" goes by the total, so it does not go with count.'
        raise InputError(place, f"{problem} Keep what has come up in variables.")
    values, *counts = zip(*ways, strict=True)
    fields = dict(zip(map(expression.count_of, sides), counts, strict=True))
    return Faces(values, tuple(ways.values()), fields=fields, untold=_untold(wanted))


def _untold(wanted: Collection[str]) -> frozenset[str]:
    is_counted = any(map(_COUNT.fullmatch, wanted))
    return frozenset({"draw", "seen"}.difference(wanted) if is_counted else ())


def _has_fields(face: str, value: Any) -> bool:
    """TOML also makes a table of the face in {0.5 = 1}."""
    if not isinstance(value, dict):
        return False
    return not (
        value and re.fullmatch(r"[-+]?\d+", face) and all(key[:1].isdigit() for key in value)
    )


def _weight_of(table: dict[str, Any]) -> Any:
    return next((value for key, value in table.items() if key_of(key) in ("count", "weight")), 1)


def _entry(face: Any, given: Any, place: str, names: Names, *, is_deck: bool) -> _Entry:
    numbers = names.numbers
    if isinstance(face, dict):
        problem = "a face with fields needs a name, as in {ace = {value = 1, high = 11}}."
        raise InputError(place, problem)
    if not isinstance(given, dict):
        key = key_of(str(face))
        if (
            str(face).strip().isidentifier()
            and is_free_name(key)
            and not (numbers.named(key) or names.moving_words(key))
        ):
            how_many = f"{'count' if is_deck else 'weight'} = {describe(given)}"
            way_out = f"write {describe(face)} = {{{how_many}, value = 1}}, say,"
            problem = f"unknown name {quote(face)}. For a named face, {way_out} or add a parameter."
            raise InputError(place, problem)
        if names.moving_words(face):
            problem = f"the face {quote(face)} cannot depend on the state, though its weight may."
            raise InputError(place, f"{problem} Work it out in next or in score.")
        return _Entry(
            numbers.read(place, face, is_face=True), _weight(given, place, names, is_deck)
        )
    place = f"{place}.{describe(face)}"
    own = {key_of(key): value for key, value in given.items()}
    if len(own) < len(given) or {"count", "weight"} <= own.keys():
        raise InputError(place, "a key is given twice. count and weight mean the same.")
    value = names.constant(place, own["value"]) if "value" in own else _as_named(face, place, names)
    fields = {
        key: names.constant(f"{place}.{key}", typed)
        for key, typed in own.items()
        if key not in _OWN_KEYS
    }
    weight = _weight(_weight_of(given), place, names, is_deck)
    return _Entry(value, weight, one_line(face), fields)


def _as_named(face: str, place: str, names: Names) -> Read:
    """The value of a face that is given none. A name with digits and no words has to be one."""
    letters = filter(str.isalpha, _EXPONENT.sub("", face))
    is_number = any(map(str.isnumeric, face)) and not any(letters)
    try:
        return names.constant(place, face if is_number else 0, is_face=True)
    except InputError:
        raise InputError(place, "its name is no plain number, so give it a value.") from None


def _weight(typed: Any, place: str, names: Names, is_deck: bool) -> Formula:
    if names.moving_words(typed) and not is_deck:
        return _before_the_draw(names.formula(typed, place), names)
    found = (
        names.constant(place, typed) if isinstance(typed, str) else names.numbers.read(place, typed)
    )
    return Formula(found.text, place, found.tree, False, found.parameters)


def _before_the_draw(formula: Formula, names: Names) -> Formula:
    if of_the_face := names.of_the_face(formula):
        problem = f"the chances of a draw cannot read {of_the_face[0]}, which that draw sets."
        raise InputError(formula.place, f"{problem} Keep the last one in a variable.")
    return formula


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


def _listed(
    entries: list[_Entry], place: str, wanted: Collection[str], *, is_deck: bool
) -> DrawnFrom:
    """Plain faces of one value are one face, lowest first. Named ones follow, as they are given."""
    source = DrawnFrom()
    alike: dict[tuple[int, Number], list[_Entry]] = {}
    for number, entry in enumerate(entries):
        face, weight, label, fields = entry
        amount = 0 if weight.names else value_of(weight)
        if amount < 0 or (is_deck and not isinstance(amount, int)):
            need = "a whole number of cards" if is_deck else "a weight of 0 or more"
            raise InputError(
                place, f"{label or quote(face.value)} needs {need}, not {quote(amount)}."
            )
        source.structural.update(face.parameters, *(each.parameters for each in fields.values()))
        (source.structural if is_deck else source.in_weights).update(weight.parameters)
        alike.setdefault((1, number) if label else (0, face.value), []).append(entry)
    labels = [key_of(entry.label) for entry in entries if entry.label]
    if len(set(labels)) < len(labels):
        raise InputError(place, "a face is given twice. Letter case makes no difference.")
    faces = []
    common = 1
    for _, group in sorted(alike.items()):
        face, _, label, fields = group[0]
        total = _sum_of([entry.weight for entry in group], place)
        values = {key: each.value for key, each in fields.items()}
        if (own := expression.is_face_named(key_of(label))) in wanted:
            values[own] = 1
        faces.append(Face(face.value, total, values, label))
        if not total.names:
            common = math.lcm(common, value_of(total).denominator)
            limits.FACE_DIGITS.check_bits(place, common.bit_length())
        source.typed += [] if label or total.names else _by_name(group)
    source.faces = Faces.of(faces, is_deck=is_deck)
    if not source.faces.values:
        raise InputError(place, "there is nothing to draw.")
    if is_deck:
        limits.DECK_KINDS.check(place, len(source.faces.values))
    return source


def _by_name(alike: list[_Entry]) -> Iterator[Typed]:
    """The plain faces of one value as they were typed, each name by itself."""
    by_name: dict[str, list[_Entry]] = {}
    for entry in alike:
        if value_of(entry.weight):
            name = entry.face.text.lower() if entry.face.parameters else ""
            by_name.setdefault(name, []).append(entry)
    for group in by_name.values():
        face = group[0].face
        total = sum(value_of(entry.weight) for entry in group)
        weight = ratio(total) if group[1:] else group[0].weight.text
        yield Typed(face.text, weight, face.value, total, face.tree, face.parameters)


def _sum_of(parts: list[Formula], place: str) -> Formula:
    if len(parts) == 1:
        return parts[0]
    if not any(part.parameters or part.names for part in parts):
        total = sum(map(value_of, parts))
        return Formula(ratio(total), place, Constant(total), is_condition=False)
    limits.WEIGHT_TERMS.check(place, len(parts))
    tree = reduce(lambda a, b: Call("+", (a, b)), [part.tree for part in parts])
    return Formula(" + ".join(part.text for part in parts), place, tree, is_condition=False)


def _law(name: str, arguments: list[Read], place: str) -> Law:
    values = tuple(argument.value for argument in arguments)
    words = LAWS[name].arguments
    if len(values) != len(words):
        raise InputError(place, f"write {name}({', '.join(words)}).")
    if values[-1] <= (values[0] if words[0] == "low" else 0):
        least = f"above its low, {quote(values[0])}" if words[0] == "low" else "above 0"
        raise InputError(
            place, f"the {words[-1]} of {name} must be {least}, not {quote(values[-1])}."
        )
    if LAWS[name].are_exponents:
        way_out = "They belong to the logarithm of a draw, and not to the draw itself."
        size = max(math.ceil(max(value, -value)) for value in values)
        limits.LOGARITHM.check(place, size, way_out)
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
        if isinstance(weight, dict) and not _has_fields(face, weight):
            pairs += [(f"{face}.{decimals}", inner) for decimals, inner in weight.items()]
        else:
            pairs.append((face, weight))
    return pairs
