"""What a player can see in each state with a choice, as named columns, the plainest first."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce
from itertools import chain
from numbers import Rational
from operator import mul
from typing import Any

import numpy as np

from derive.errors import InputError
from derive.games.arrays import Indices, distinct, finer, narrowest, one_of_each, settles
from derive.games.language import Call, Faces, Formula, Memory, Name, Play, Program
from derive.games.language.evaluate import as_number, evaluator
from derive.games.rules import ActionName, Number, State, field_names
from derive.games.strategy.spans import DRAWS, SCORE
from derive.games.strategy.table import WHOLE_STATE, Column, Decisions
from derive.inputs import describe

Best = Mapping[State, tuple[ActionName, ...]]
Read = Callable[[str | int], "Ranked"]  # a name, or the place of a face for its count in the deck
Ranked = tuple[Any, Indices]  # a field's values, lowest first, and each row's place among them

_MOST_PARTS = 16  # of a tuple or a set
_DEEPEST = 4  # tuples within tuples
_NONE = "none"
_ANSWERS = ("no", "yes")
_CHOICE = re.compile(r"\bif\b ?(.+?) ?\belse\b", re.IGNORECASE)


def of_best(
    best: Best, played: list[ActionName], play: Play | None, *, is_exact: bool
) -> Decisions:
    """The table for a few states. With ``play``, they are the positions of a file's turn."""

    def read(name: str | int) -> Ranked:
        values = [each["deck"][name] if isinstance(name, int) else each[name] for each in scopes]
        return _ranked(values, key=lambda x: (x is not None, x))

    scopes = list(map(play.view.scope, best)) if play else []
    score, columns = (
        of_turn(read, play.program, play.memory) if play else (None, of_states([*best]))
    )
    kinds, verdicts = _ranked(list(best.values()), key=repr)
    names, taken = _ranked(played, key=name_order)
    return Decisions(kinds, verdicts, names, taken, is_exact, columns, score)


def name_order(name: ActionName) -> tuple[bool, ActionName]:
    return isinstance(name, str), name


def of_turn(read: Read, program: Program, memory: Memory) -> tuple[Column | None, Iterator[Column]]:
    """The score of a file of stop and draw, and the other columns."""
    read = cache(read)
    score = None
    if program.is_stop_or_draw:
        scores, levels = read("score")
        score = Column(SCORE, levels, scores, subject="the score")
    return score, chain(_own(read, program, memory), _of_the_draws(read, program, memory))


def _own(read: Read, program: Program, memory: Memory) -> Iterator[Column]:
    """The author's definitions come first, as they are what a player would think of."""
    known = memory.kept | ({"draws"} if memory.draws_cap == math.inf else set())
    for label, formula in _defined(program):
        if formula.names and formula.names <= known - program.of_the_face:
            with suppress(InputError):  # it may have no value where no rule reads it
                values, places = _worked_out(formula, read)
                if formula.is_test:
                    answers = [_ANSWERS[bool(value)] for value in values]
                    yield Column(label, places, [], answers, is_defined=True)
                else:
                    yield Column(label, places, values, is_defined=True)
    for name, _, label in program.variables:
        if name in memory.kept and not (name == "score" and program.is_stop_or_draw):
            values, places = read(name)
            yield Column(label or name, places, values)


def _defined(program: Program) -> Iterator[tuple[str, Formula]]:
    """The definitions, each followed by the condition on which it turns, if that has no name."""
    named = {formula.tree for formula in program.definitions.values()}
    for label, formula in program.definitions.items():
        yield label, formula
        typed = _CHOICE.findall(formula.text)
        match formula.tree:
            case Call("if", (test, _, _)) if len(typed) == 1 and test not in named:
                if not isinstance(test, Name):
                    named.add(test)
                    yield typed[0], formula.with_tree(test)


def _worked_out(formula: Formula, read: Read) -> Ranked:
    columns = {name: read(name) for name in formula.names}
    groups = reduce(finer, (places for _, places in columns.values()))
    examples = one_of_each(groups)
    evaluate = evaluator(formula)
    results = [
        as_number(
            evaluate({name: values[places[row]] for name, (values, places) in columns.items()})
        )
        for row in examples.tolist()
    ]
    found, places = _ranked(results, key=lambda result: result)
    return found, places.astype(narrowest(len(found)))[groups[examples].searchsorted(groups)]


def _of_the_draws(read: Read, program: Program, memory: Memory) -> Iterator[Column]:
    if memory.draws_cap > 1:
        counts, places = read("draws")
        is_capped = counts[-1:] == [memory.draws_cap]
        yield Column(DRAWS, places, counts, is_capped=is_capped, subject="the draws made")
    if "draw" in memory.kept:
        drawn, places = read("draw")
        numbers = [draw for draw in drawn if draw is not None]
        words = [_NONE] * (len(drawn) - len(numbers))
        yield Column(
            "Latest draw", places, numbers, words, subject="the latest draw", is_detail=True
        )
    for name in (name for name in program.fields if name in memory.kept):
        values, places = read(name)
        yield Column(name, places, values, subject="the latest draw", is_detail=True)
    if "seen" in memory.kept:
        values, places = read("seen")
        words = [_ANSWERS[value] for value in values]
        yield Column("draw in seen", places, [], words, subject="the latest draw", is_detail=True)
    faces = program.counted
    if not (faces and (faces.is_deck or memory.seen_cap)):
        return
    subject = "the cards left" if faces.is_deck else "the faces seen"
    if faces.is_deck and program.states == "positions":
        totals, places = _total_drawn(read, faces)
        if not settles(read("score")[1], places):  # in a sum, the score says it
            yield Column("Total drawn", places, totals, subject=subject, is_detail=True)
    for place in reversed(range(len(faces.values))):
        counts, places = read(place)
        face = (faces.labels and faces.labels[place]) or f"{as_text(faces.values[place])}s"
        is_capped = not faces.is_deck and counts[-1:] == [memory.seen_cap]
        name = f"{face} {'left' if faces.is_deck else 'seen'}"
        yield Column(name, places, counts, is_capped=is_capped, subject=subject, is_detail=True)


def _total_drawn(read: Read, deck: Faces) -> Ranked:
    unit = math.lcm(*(value.denominator for value in deck.values))
    steps = [int(value * unit) for value in deck.values]
    dtype = narrowest(sum(map(mul, map(abs, steps), deck.weights)))
    totals: Any = 0
    for place, (step, count) in enumerate(zip(steps, deck.weights, strict=True)):
        left, places = read(place)
        totals += np.array([step * (count - each) for each in left], dtype)[places]
    found = distinct(totals)
    values = [as_number(Fraction(total, unit)) for total in found.tolist()]
    return values, found.searchsorted(totals).astype(narrowest(len(found)))


def of_states(states: list[State], taken: Iterable[str] = ()) -> Iterator[Column]:
    """The columns of a Python game. Outer parts come first, and the last tells all states apart."""
    names = {*taken, WHOLE_STATE}
    for name, values in _outermost_first(states) if states else ():
        while name in names:
            name += "'"
        names.add(name)
        yield _column(name, values)
    yield Column(WHOLE_STATE, np.arange(len(states)), [], list(map(as_text, states)))


def as_text(value: Any, write: Callable[[Any], str] | None = None) -> str:
    """A state or a part of one, the same on every run: no order of a set, and no address.

    ``write`` is for what has no parts, which is otherwise kept short.
    """
    if named := _named_parts(value):
        return f"({', '.join(f'{name}={as_text(part, write)}' for name, part in named.items())})"
    if isinstance(value, tuple | frozenset):
        parts = [as_text(part, write) for part in value]
        if isinstance(value, tuple):
            return f"({', '.join(parts)})"
        return f"{{{', '.join(sorted(parts, key=_shortest_first))}}}"
    if not isinstance(value, str | Number) and describe(value) == describe(object.__repr__(value)):
        return type(value).__name__
    if write:
        return write(value)
    return _NONE if value is None else describe(value)


def _outermost_first(states: list[State]) -> Iterator[tuple[str, list[Any]]]:
    waiting = [("state", states, 0)]
    for name, values, depth in waiting:
        examples = dict(zip(map(type, values), values, strict=True))
        wholes = {kind: word for kind, example in examples.items() if (word := _kind(example))}
        if depth == _DEEPEST:
            wholes = {}
        if len(wholes) < len(examples) or len(wholes) > 1:
            yield name, [wholes.get(type(value), value) for value in values]
        if wholes:
            for label, part, is_summary in _parts(name, values, is_whole_state=depth == 0):
                if is_summary:
                    yield label, part
                else:
                    waiting.append((label, part, depth + 1))


def _named_parts(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in field_names(type(value))}


def _shortest_first(text: str) -> tuple[int, str]:
    return len(text), text


def _kind(value: Any) -> str:
    """What to call a value that is made of parts. Any other gives no words."""
    if _named_parts(value):
        return f"a {type(value).__name__}"
    if isinstance(value, tuple):
        return "a tuple"
    return "a set" if isinstance(value, frozenset) else ""


def _parts(
    name: str, values: list[Any], *, is_whole_state: bool
) -> Iterator[tuple[str, list[Any], bool]]:
    """Each part's name and values, and whether it sums up the others. A missing part is None."""
    examples = dict(zip(map(type, values), values, strict=True))
    named = {kind: _named_parts(example) for kind, example in examples.items()}
    for field in dict.fromkeys(chain(*named.values())):
        part = [getattr(v, field) if field in named[type(v)] else None for v in values]
        yield field if is_whole_state else f"{name}.{field}", part, False
    kinds = [kind for kind in examples if issubclass(kind, tuple | frozenset) and not named[kind]]
    groups = [value if type(value) in kinds else None for value in values]
    tuples = [group if isinstance(group, tuple) else () for group in groups]
    for at in range(min(max(map(len, tuples)), _MOST_PARTS)):
        yield f"{name}[{at}]", [t[at] if at < len(t) else None for t in tuples], False
    sets = [group for group in groups if isinstance(group, frozenset)]
    if sets or (kinds and not is_whole_state):
        yield f"size of {name}", [None if g is None else len(g) for g in groups], True
        if set(map(type, chain.from_iterable(filter(None, groups)))) <= {int, Fraction}:
            yield f"total of {name}", [None if g is None else sum(g) for g in groups], True
    members = {as_text(member): member for member in frozenset().union(*sets)}
    for text in sorted(members, key=_shortest_first)[::-1][:_MOST_PARTS]:
        has = [isinstance(group, frozenset) and members[text] in group for group in groups]
        yield f"{text} in {name}", [_ANSWERS[flag] for flag in has], False


def _column(name: str, values: list[Any]) -> Column:
    typed = list(zip(map(type, values), values, strict=True))  # so that True is not 1
    read = {key: _read(key[1]) for key in dict.fromkeys(typed)}
    shown = list(map(read.__getitem__, typed))
    found, places = _ranked(shown, key=lambda value: (not isinstance(value, str), value))
    words = [value for value in found if isinstance(value, str)]
    return Column(name, places, found[len(words) :], words)


def _ranked(values: list[Any], key: Callable[[Any], Any]) -> Ranked:
    found = sorted(set(values), key=key)
    places = {value: place for place, value in enumerate(found)}
    return found, np.fromiter(map(places.__getitem__, values), np.intp, len(values))


def _read(value: Any) -> Number | str:
    if type(value) is int:
        return value
    if isinstance(value, float) and math.isfinite(value):
        return Fraction(str(value))
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    return as_text(value)
