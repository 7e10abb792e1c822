"""Files that are valid as they stand, but that would get an exact answer to another game."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from derive.errors import doubt
from derive.games.language.faces import pairs_of
from derive.games.language.numbers import key_of
from derive.games.language.spec import NUMERIC_KEYS, Typed
from derive.games.language.tree import Call, Comparison, Formula, Name, Tree, walk
from derive.inputs import describe, doubt_points, listing

_COUNTS = ("max_draws", "players", "target", "deck")
_NEAR = 0.75  # by difflib's measure, as "cots" is to "cost"


def of_points(rules: Mapping[str, Any], place: str) -> None:
    """A point that could separate thousands. Nothing shows it to be decimal in a count."""
    for key in _COUNTS:
        doubt_points(_as_text(rules.get(key, "")), f"{place}: {key}")
    # A discount of 1000 is no reading.
    others = [value for key, value in rules.items() if (key, value) != ("discount", "1.000")]
    doubt_points(_as_text(others), place)


def of_unread(
    rules: Mapping[str, Any], keys: Sequence[str], numeric: Sequence[str], place: str
) -> None:
    """A parameter or a defined number that nothing reads, and that is nearly the name of a key."""
    declared = rules.get("parameters", {})
    defined = rules.get("define", {})
    formulas = [value for key, value in rules.items() if key not in ("parameters", "define")]
    formulas += [*declared.values(), *defined.values()]
    words = set(re.findall(r"\w+", _as_text(formulas).lower()))
    tables = dict.fromkeys(map(key_of, declared), "parameters")
    tables |= {key: "define" for key in map(key_of, defined) if key in NUMERIC_KEYS}
    for name, table in tables.items():
        if name in words or name in numeric:
            continue
        near = difflib.get_close_matches(name, keys, 1, _NEAR)
        if meant := near or [word for word in name.split("_") if word in keys]:
            way_out = f"Did you mean the key {meant[0]}? If not, remove it."
            doubt(f"{place}: {table}", f"nothing reads {describe(name)}. {way_out}")


def of_twins(formula: Formula, faces: Sequence[Typed], *, is_latest: bool = False) -> None:
    """A named face is only its number, so a formula cannot tell it from another of that value."""
    latest: list[Tree] = [Name("draw"), Name("score")] if is_latest else [Name("draw")]
    groups = list(_singled_out(formula.tree, latest))
    for value in {typed.value for typed in faces if typed.face.isidentifier()}:
        twins = [typed for typed in faces if typed.value == value]
        named = [
            [t for t in twins if t.tree in group and t.parameters <= formula.parameters]
            for group in groups
        ]
        is_split = any(any(t.parameters for t in some) and some != twins for some in named)
        if len(twins) > 1 and (is_split or "seen" in formula.names):
            names = listing(describe(typed.face) for typed in twins)
            problem = f"the faces {names} have the same value, so it cannot tell them apart."
            way_out = "Give them different values, or list them as one face."
            doubt(formula.place, f"{problem} {way_out}")


def of_the_last_score(formula: Formula) -> None:
    """Where the latest draw is the score, the author of "draw < score" means the score before."""
    for part in walk(formula.tree):
        if isinstance(part, Comparison) and {*part.operands} == {Name("draw"), Name("score")}:
            problem = "here score already has its new value, which is the draw itself."
            doubt(formula.place, f"{problem} Keep the old one in a variable, as rising-die does.")


def _singled_out(tree: Tree, latest: list[Tree]) -> Iterator[list[Tree]]:
    """For each test of which face came up, the faces that it names."""
    if faces := _named_faces(tree, latest):
        yield faces
    elif isinstance(tree, Call | Comparison):
        for operand in tree.operands:
            yield from _singled_out(operand, latest)


def _named_faces(tree: Tree, latest: list[Tree]) -> list[Tree]:
    match tree:
        case Call("in", (member, *options)) if member in latest:
            return options
        case Comparison(("==",) | ("!=",), sides) if any(side in latest for side in sides):
            return list(sides)
        case Call("or" | "and", operands):
            parts = [_named_faces(operand, latest) for operand in operands]
            return [face for part in parts for face in part] if all(parts) else []
    return []


def _as_text(value: Any) -> str:
    """Every face, weight, number and formula in a value."""
    if isinstance(value, dict):
        return _as_text([part for pair in pairs_of(value) for part in pair])
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    return value if isinstance(value, str) else ""
