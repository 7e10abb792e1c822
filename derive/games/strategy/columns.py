"""What a player can see in each position with a choice, as named columns, the plainest first."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from numbers import Rational
from typing import Any

import numpy as np

from derive.games.arrays import Indices, ranks, settles
from derive.games.finite.decisions import Decisions
from derive.games.finite.positions import NOBODY
from derive.games.rules import Number
from derive.games.strategy.spans import CARD_ROWS, LEAD, SCORE, as_text, named_parts

_MOST_PARTS = 16  # of a tuple or a set
_DEEPEST = 4  # tuples within tuples
_NONE = as_text(None)


@dataclass(frozen=True)
class Column:
    """The places count through the words, and then through the numbers, lowest first."""

    name: str
    places: Indices  # by position
    numbers: Sequence[Number]
    words: Sequence[str | None] = ()  # None stands for all the rare ones
    is_capped: bool = False  # whether the last number stands for all from there up

    @property
    def size(self) -> int:
        return len(self.words) + len(self.numbers)


def of_file(decisions: Decisions) -> Iterator[Column]:
    """Those of the positions up to the horizon."""
    rows, positions = decisions.known, decisions.positions
    packing, faces = positions.packing, positions.packing.program.counted
    assert faces
    field = {name: (found, places[rows]) for name, (found, places) in decisions.fields.items()}
    yield Column(SCORE, decisions.levels[rows], decisions.scores)
    if len(positions.table.standings) > 1:
        yield Column(LEAD, decisions.standing(rows) + 1, [-1, 0, 1])
        yield Column("Seat", field["seat"][1], field["seat"][0].tolist())
        best, places = field["best"]
        to_beat = [positions.table.scores[rank] for rank in best if rank != NOBODY]
        yield Column("Score to beat", places, to_beat, [_NONE] if NOBODY in best else [])
        yield Column("Leaders", field["leaders"][1], field["leaders"][0].tolist())
    counts, draws = field["draws"]
    is_capped = counts[-1] == packing.memory.draws_cap
    yield Column("Draws made", draws, counts.tolist(), is_capped=is_capped)
    codes, places = field["draw"]
    drawn = packing.values("draw", codes)
    has_start = drawn[0] is None
    yield Column("Latest draw", places, drawn[has_start:], [_NONE] * has_start)
    if packing.deck is None:
        return
    keys, places = field["deck"]
    decks = packing.deck.counts(keys)
    if faces.is_deck:
        totals, at = ranks((faces.weights - decks) @ np.array(faces.values, object))
        if not settles(decisions.levels[rows], at[places]):  # in a sum, the score says it
            yield Column("Total drawn", at[places], totals.tolist())
    for face, column in reversed([*zip(faces.values, decks.T, strict=True)]):
        counts, at = ranks(column)
        name = f"{as_text(face)}s {'left' if faces.is_deck else 'seen'}"
        is_capped = not faces.is_deck and counts[-1] == packing.memory.seen_cap
        yield Column(name, at[places], counts.tolist(), is_capped=is_capped)


def of_states(states: list[Any], played: Indices) -> Iterator[Column]:
    """Outer parts come before inner ones. ``played`` numbers the action taken in each state."""
    waiting = [("state", states, 0)]
    for name, values, depth in waiting:
        examples = dict(zip(map(type, values), values, strict=True))
        wholes = {kind: word for kind, example in examples.items() if (word := _kind(example))}
        if depth == _DEEPEST:
            wholes = {}
        if len(wholes) < len(examples) or len(wholes) > 1:
            yield _column(name, [wholes.get(type(value), value) for value in values], played)
        if wholes:
            for label, part, is_summary in _parts(name, values, is_whole_state=depth == 0):
                if is_summary:
                    yield _column(label, part, played)
                else:
                    waiting.append((label, part, depth + 1))


def _kind(value: Any) -> str:
    """What to call a value that is made of parts. Any other gives no words."""
    if named_parts(value):
        return f"a {type(value).__name__}"
    return (
        "a tuple" if isinstance(value, tuple) else "a set" if isinstance(value, frozenset) else ""
    )


def _parts(
    name: str, values: list[Any], *, is_whole_state: bool
) -> Iterator[tuple[str, list[Any], bool]]:
    """Each part's name and values, and whether it sums up the others. A missing part is None."""
    examples = dict(zip(map(type, values), values, strict=True))
    named = {kind: named_parts(example) for kind, example in examples.items()}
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
    for text in sorted(members, key=lambda text: (len(text), text))[::-1][:_MOST_PARTS]:
        has = [isinstance(group, frozenset) and members[text] in group for group in groups]
        yield f"{text} in {name}", ["yes" if flag else "no" for flag in has], False


def _column(name: str, values: list[Any], played: Indices) -> Column:
    """Words in which the play is alike stand together, so that they can share a row."""
    read = {
        key: _read(key[1]) for key in dict.fromkeys(zip(map(type, values), values, strict=True))
    }
    shown = list(map(read.__getitem__, zip(map(type, values), values, strict=True)))
    counts = Counter(shown)
    numbers = sorted(value for value in counts if not isinstance(value, str))
    common = sorted((v for v in counts if isinstance(v, str)), key=lambda v: (-counts[v], v))
    totals: Counter[Number | str] = Counter()
    for value, action in zip(shown, played.tolist(), strict=True) if common else ():
        totals[value] += action
    words: list[str | None] = [
        *sorted(common[:CARD_ROWS], key=lambda v: (totals[v] / counts[v], v))
    ]
    if common[CARD_ROWS:]:
        words.insert(0, None)
    places = {value: place for place, value in enumerate([*words, *numbers])}
    return Column(name, np.array([places.get(value, 0) for value in shown]), numbers, words)


def _read(value: Any) -> Number | str:
    if type(value) is int:
        return value
    if isinstance(value, float) and math.isfinite(value):
        return Fraction(str(value))
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    return as_text(value)
