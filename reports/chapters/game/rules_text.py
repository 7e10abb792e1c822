"""The parts of a game file, restated in words."""

import re
from collections.abc import Iterator

from derive.decimals import plain
from derive.games.language import (
    ALWAYS,
    NOTHING,
    ActionsSpec,
    Call,
    Comparison,
    Constant,
    Faces,
    FileSpec,
    Formula,
    ListedAction,
    Name,
    Spec,
    Tree,
    Typed,
    program_of,
    value_of,
)
from derive.inputs import listing
from reports.typesetting import typeset
from reports.typesetting.markup import Cell, Code, Math, signed

_MOST_FACES = 30
_SUBJECTS = {
    "score": "the score",
    "draw": "the latest draw",
    "draws": "the number of draws",
    "banked": "the banked score",
    "opponent": "the opponent's banked score",
}
_SCORES = {
    "sum": "the sum of the draws so far",
    "latest": "the latest draw",
    "max": "the highest draw so far",
}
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
        case Name(name) if name in _SUBJECTS and not source.is_condition:
            return _SUBJECTS[name]
        case Call("and" | "or" as word, operands):
            clauses = list(map(_clause, operands))
            joint = f" {word} "
        case tree:
            clauses = [_clause(tree)]
            joint = ""
    if source.is_condition and all(clauses):
        return signed(joint.join(clauses))
    return Code(source.text)


def _clause(tree: Tree) -> str:
    """A name held against numbers, in words. Anything else gives no words."""
    match tree:
        case Name("seen"):
            return "the latest draw has come up before"
        case Comparison((relation,), (Name(name), bound)) if name in _SUBJECTS and (
            number := _number(bound)
        ):
            return f"{_SUBJECTS[name]} {_RELATIONS[relation].format(number)}"
        case Call("in", (Name(name), *options)) if (
            name in _SUBJECTS and options and all(map(_number, options))
        ):
            return f"{_SUBJECTS[name]} is {listing(map(_number, options), 'or')}"
    return ""


def _number(tree: Tree) -> str:
    match tree:
        case Constant(value, name, text) if not isinstance(value, bool):
            return name or text or plain(value)
        case Call("neg", (Constant() as size,)):
            return f"-{_number(size)}"
    return ""


def rule(spec: FileSpec) -> Cell:
    """To follow the words "the rule"."""
    assert spec.rule
    if isinstance(spec, Spec) and spec.stop_when:
        return "that stops when ", *_parts(formula(spec.stop_when))
    return Code(spec.rule.text)


def needs_glossary(spec: FileSpec) -> bool:
    if isinstance(spec, Spec):
        formulas = [*spec.at_the_draw(), *spec.after_the_draw(spec.stop_when)]
    else:
        formulas = list(program_of(spec).formulas())
    known = {"draw", "draws", "seen"}
    return any(isinstance(formula(each), Code) and each.names & known for each in formulas)


def order_matters(spec: Spec) -> bool:
    """Whether one thing that a draw changes is read by the formula for another."""
    updates = {**spec.updates, "score": spec.new_score}
    return any(new.names & updates.keys() - {name} for name, new in updates.items() if new)


def variable_rows(spec: FileSpec) -> list[list[Cell]]:
    """Each with its start, and with stop and draw its next value."""
    updates = spec.updates if isinstance(spec, Spec) else {}
    return [
        [Code(label), signed(plain(start)), *([Code(updates[name].text)] if updates else [])]
        for name, start, label in spec.variables
    ]


def named_faces(spec: FileSpec) -> Faces | None:
    """The deck, or the draw of stop and draw, if its faces have names."""
    sources = [spec.source] if isinstance(spec, Spec) else []
    if isinstance(spec, ActionsSpec):
        sources = [each.faces for each in spec.actions if each.faces and each.faces.is_deck]
    return next((faces for faces in sources if faces and any(faces.labels)), None)


def face_table(faces: Faces) -> list[list[Cell]]:
    """The headings, and a row for each face."""
    fields = [name for name in faces.fields if name.isidentifier()]
    has_values = any(face.value for face in faces.typed)
    rows: list[list[Cell]] = [
        [
            face.label or signed(plain(face.value)),
            _weight(face.weight),
            *([signed(plain(face.value))] if has_values else []),
            *(signed(plain(face.fields.get(name, 0))) for name in fields),
        ]
        for face in faces.typed
    ]
    kind, how_many = ("Card", "Count") if faces.is_deck else ("Face", "Weight")
    return [[kind, how_many, *(["Value"] if has_values else []), *map(Code, fields)], *rows]


def action_rows(spec: ActionsSpec) -> list[list[Cell]]:
    return [
        [
            " ".join([listed.name, *listed.each]),
            _offered(listed),
            _joined(list(_effects(listed, spec)) or ["nothing"], "; "),
        ]
        for listed in spec.listed
    ]


def action_names(spec: ActionsSpec) -> str:
    return listing(f"“{listed.name}”" for listed in spec.listed)


def _offered(listed: ListedAction) -> Cell:
    parts: list[Cell] = [
        ("for each ", Code(name), " in ", Code(text)) for name, text in listed.each.items()
    ]
    if listed.when:
        parts.append(("when ", Code(listed.when.text)))
    if listed.first.faces and listed.first.faces.is_deck:
        parts.append("while a card is left")
    return _joined(parts or ["always"], ", ")


def _effects(listed: ListedAction, spec: ActionsSpec) -> Iterator[Cell]:
    action = listed.first
    labels = {name: label for name, _, label in spec.variables}
    if action.faces and action.faces.is_deck:
        yield "draw a card"
    elif action.faces:
        yield "draw ", *_parts(Code(listed.dice) if listed.dice else faces_in_words(action.faces))
    if action.reward != NOTHING:
        yield "collect ", Code(action.reward.text)
    for name, update in action.updates.items():
        yield "set ", Code(labels[name]), " to ", Code(update.text)
    for verb, condition in ("go bust", action.bust), ("end", action.end):
        if condition and condition.tree == ALWAYS.tree:
            yield verb
        elif condition:
            yield f"{verb} if ", Code(condition.text)


def faces_in_words(faces: Faces) -> Cell:
    """Each with its weight, and with any value and fields of its own."""
    is_even = len({face.weight.text for face in faces.typed}) == 1 and not faces.is_deck
    parts: list[Cell] = []
    for face in faces.typed[:_MOST_FACES]:
        details: list[Cell] = []
        if not is_even:
            details.append(
                ("count " if faces.is_deck else "weight ", *_parts(_weight(face.weight)))
            )
        own = {"value": face.value, **face.fields} if face.label else {}
        details += (signed(f"{name} {plain(x)}") for name, x in own.items() if name.isidentifier())
        name = face.label or signed(plain(face.value))
        parts.append((name, " (", *_joined(details, ", "), ")") if details else name)
    if left_out := len(faces.typed[_MOST_FACES:]):
        parts.append(f"{left_out:,} more")
    last = _parts(parts.pop())
    return (*_joined(parts, ", "), " and " if faces.is_deck else " or ", *last) if parts else last


def _weight(weight: Formula) -> Cell:
    if weight.parameters and not weight.names:
        return Code(weight.text), signed(f" = {plain(value_of(weight))}")
    return Code(weight.text) if weight.names else signed(weight.text)


def _parts(cell: Cell) -> tuple[str, ...]:
    return cell if isinstance(cell, tuple) else (cell,)


def _joined(cells: list[Cell], joint: str) -> tuple[str, ...]:
    return tuple(part for cell in cells for part in (joint, *_parts(cell)))[1:]


def amount(spec: FileSpec, key: str) -> Cell:
    """A numeric key as it was typed, with its value if that was a formula in parameters."""
    typed = spec.typed[key]
    value = getattr(spec, key)
    if typed.lower() in map(str.lower, spec.settable) or isinstance(spec.trees[key], Call):
        return _as_in_mathematics(typed), signed(f", that is, {plain(value)}")
    return signed(typed)


def _as_in_mathematics(typed: str) -> str:
    """A Greek name is given as its letter, and anything else as it was typed."""
    return Math(typeset.name(typed)) if typeset.is_greek(typed) else Code(typed)


def parameters(spec: FileSpec) -> Cell:
    cells: list[Cell] = [
        (_as_in_mathematics(name), signed(f" = {plain(x)}")) for name, x in spec.parameters.items()
    ]
    *rest, last = cells
    return (*_joined(rest, ", "), " and ", *_parts(last)) if rest else last


def rule_as_typed(spec: FileSpec | None) -> str:
    """With a space before it, and the values of its parameters."""
    if not (spec and spec.rule):
        return ""
    used = {name: value for name, value in spec.parameters.items() if name in spec.rule.parameters}
    settings = [f"{name} = {plain(value)}" for name, value in used.items()]
    return f' "{spec.rule.text}"' + (f" at {listing(settings)}" if used else "")


def free_letter(spec: FileSpec, letters: str) -> str:
    """The first that is not the name of a parameter, or else the last."""
    return next((letter for letter in letters if letter not in spec.parameters), letters[-1])


def scoring(spec: Spec) -> Cell:
    if spec.new_score:
        first = "" if spec.start is not None else "The score starts at 0. "
        return f"{first}Each draw makes the score ", Code(spec.new_score.text), "."
    if spec.start is not None and not spec.is_latest:
        return (
            "Each draw is added to the score."
            if spec.is_sum
            else "A higher draw replaces the score."
        )
    return f"The score is {_SCORES[str(spec.scoring)]}."


def draw_in_brief(spec: Spec) -> Cell:
    """What is drawn from, in a few words."""
    if spec.law:
        return "numbers that are ", str(draw(spec))
    if spec.dice:
        return "from ", Code(spec.dice)
    assert spec.source
    if not spec.is_narrow and any(spec.source.labels):
        size = sum(spec.source.weights) if spec.is_deck else len(spec.source.values)
        return f"from {size:,} {'card' if spec.is_deck else 'face'}{'' if size == 1 else 's'}"
    low = plain(min(spec.faces))
    high = plain(max(spec.faces))
    size = sum(spec.faces.values()) if spec.is_deck else len(spec.faces)
    kind = "card" if spec.is_deck else "value"
    values = low if low == high else f"{low} {'and' if len(spec.faces) == 2 else 'to'} {high}"
    return signed(f"from {size:,} {kind}{'' if size == 1 else 's'} ({values})")


def score_in_brief(spec: Spec) -> Cell:
    if spec.new_score:
        return "making the score ", Code(spec.new_score.text), " each time"
    return (
        "adding up" if spec.is_sum else f"keeping the {'latest' if spec.is_latest else 'highest'}"
    )


def draw(spec: Spec) -> Cell:
    """What one draw gives, or what the deck holds."""
    if spec.law:
        return signed(spec.law.wording.format(*map(plain, spec.law.arguments)))
    assert spec.source
    if spec.dice and spec.source.inputs:
        return "the total of the dice ", Code(spec.dice)
    if spec.source.inputs:
        return faces_in_words(spec.source)
    if spec.dice:
        if match := re.fullmatch(r"(?i)1? ?d ?([1-9]\d*)", spec.dice):
            return f"the roll of a fair die with faces 1 to {match[1]}"
        if spec.dice.lower() == "coin":
            return "the toss of a fair coin, counted as 0 or 1"
        if spec.source.fields:
            return "a roll of the dice ", Code(spec.dice), ", whose value is their total"
        low = plain(min(spec.faces))
        high = plain(max(spec.faces))
        return "the total of the dice ", Code(spec.dice), signed(f", from {low} to {high}")
    faces = spec.typed_faces
    copies = {typed.copies for typed in faces} if spec.is_deck else {1}
    is_even = len({typed.weight for typed in faces}) == 1
    is_even &= copies == {1} or (len(copies) == 1 and len(faces) > 2)
    if is_even:
        parts = [typed.face for typed in faces]
    elif spec.is_deck:
        parts = list(map(_cards, faces))
    else:
        parts = [f"{typed.face} (weight {typed.weight})" for typed in faces]
    if len(parts) > _MOST_FACES:
        parts[_MOST_FACES:] = [f"{len(parts) - _MOST_FACES:,} higher values"]
    if spec.is_deck:
        each = f"{max(copies)} of each of " if is_even and copies != {1} else ""
        return signed(each + listing(parts))
    return signed(listing(parts, "or") + (", all equally likely" if is_even and parts[1:] else ""))


def _cards(typed: Typed) -> str:
    """Those of one kind, counted in numbers whatever the file calls them."""
    if not typed.parameters:
        return f"{plain(typed.copies)} of value {typed.face}"
    return f"{plain(typed.copies)} of value {plain(typed.value)} ({typed.face})"
