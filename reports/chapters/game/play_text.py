"""A strategy as a person would say it. Nothing is said that the strategy does not hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from typing import Any

from derive import digits
from derive.games.language import STOP, Spec
from derive.games.rules import ActionName, Number
from derive.games.strategy.spans import Line, Span, Strategy, as_text
from derive.inputs import describe, listing
from reports.typesetting import terminal

_MOST_RANGES = 30
_MOST_ROWS = 100
_HEADINGS = {
    "seat": "Seat",
    "leaders": "Leaders",
    "best": "Score to beat",
    "draws": "Draws made",
    "draw": "Latest draw",
    "deck": "Cards left",
}


@dataclass(frozen=True)
class Advice:
    """One sentence, and a table where that is not enough."""

    sentence: str
    columns: tuple[str, ...] = ()
    rows: list[tuple[str, ...]] = field(default_factory=list)
    rows_left_out: int = 0

    def when(self, labels: Sequence[str]) -> str:
        """A row's labels in words, each after its heading."""
        pairs = zip(self.columns, labels, strict=False)
        return "; ".join(f"{column.lower()} {label}" for column, label in pairs)


def advise(strategy: Strategy, spec: Spec | None) -> Advice:
    if not (strategy.lines or strategy.scattered):
        return Advice("There is never a choice to make.")
    return _of_file(strategy, spec) if spec else _of_python(strategy)


def is_said_in_full(line: Line) -> bool:
    """Whether ``advise`` has room for every range of this line."""
    kinds = Counter(span.actions for span in line.spans)
    return len(kinds) <= _MOST_RANGES and max(kinds.values(), default=0) <= _MOST_RANGES


def plain(number: Number, places: int = 4) -> str:
    """A decimal if one ends within ``places``, and otherwise a fraction."""
    is_short = terminal.ends(number, places) and not digits.is_long(number)
    return terminal.decimal(number, places) if is_short else digits.brief(number)


def line_name(context: tuple[Any, ...]) -> str:
    return f"({', '.join([*map(as_text, context), 'x'])})"


def _of_python(strategy: Strategy) -> Advice:
    def named(actions: tuple[ActionName, ...]) -> str:
        is_open = len(actions) > 1 and not strategy.is_exact
        return listing(map(describe, actions), "or") + (" (too close to call)" if is_open else "")

    def phrase(line: Line) -> str:
        kinds = list(dict.fromkeys(span.actions for span in line.spans))
        if len(kinds) == 1:
            return f"always {named(kinds[0])}"
        parts = [
            f"{named(kind)} at {_ranges(line.spans, [span.actions == kind for span in line.spans])}"
            for kind in kinds[:_MOST_RANGES]
        ]
        return "; ".join(parts + (["and so on"] if kinds[_MOST_RANGES:] else []))

    if [line.context for line in strategy.lines] == [()]:
        return Advice(f"In terms of the state: {phrase(strategy.lines[0])}.")
    rows = [(line_name(line.context), phrase(line)) for line in strategy.lines[:_MOST_ROWS]]
    for state in list(strategy.scattered)[:_MOST_ROWS]:
        rows.append((as_text(state), named(strategy.scattered[state])))
    left_out = len(strategy.lines) + len(strategy.scattered) - len(rows)
    return Advice(
        "The best action depends on the state.", ("State", "Best action"), [*rows], left_out
    )


def _of_file(strategy: Strategy, spec: Spec) -> Advice:
    fields, lines = strategy.fields, strategy.lines
    doubt = "it makes no difference" if strategy.is_exact else "it is too close to call"
    if not fields:
        phrase = _phrase(lines[0].spans, None, doubt)
        phrase = phrase.replace("always draw", "draw again whenever allowed")
        return Advice(f"{phrase[0].upper()}{phrase[1:]}.")

    def row_key(line: Line) -> tuple[Any, str]:
        """Neighbours that say the same share a row, if only their last field, a number, differs."""
        to_beat = line.context[fields.index("best")] if "best" in fields else None
        is_number = isinstance(line.context[-1], int | Fraction)
        return line.context[:-1] if is_number else line.context, _phrase(line.spans, to_beat, doubt)

    runs = [
        (phrase, [line.context for line in run]) for (_, phrase), run in groupby(lines, row_key)
    ]
    rows = [(*_labels(fields, run[0], run[-1], spec), phrase) for phrase, run in runs[:_MOST_ROWS]]
    sentence = "The best play depends on more than the score."
    if strategy.stop_above is not None:
        sentence += f" Above a score of {plain(strategy.stop_above)}, always stop."
    headings = _HEADINGS if spec.is_deck else _HEADINGS | {"deck": "Faces seen"}
    columns = (*map(headings.__getitem__, fields), "Best play")
    return Advice(sentence, columns, rows, len(runs) - len(rows))


def _labels(
    fields: tuple[str, ...], first: tuple[Any, ...], last: tuple[Any, ...], spec: Spec
) -> Iterable[str]:
    for name, low, high in zip(fields, first, last, strict=True):
        if low is None:
            yield "none"
        elif name == "deck" and not spec.is_deck:
            seen = [(face, count) for face, count in zip(spec.faces, low, strict=True) if count]
            yield ", ".join(plain(f) + (" (again)" if n > 1 else "") for f, n in seen) or "none"
        elif name == "deck":
            left = [(card, count) for card, count in zip(spec.faces, low, strict=True) if count]
            yield ", ".join(plain(card) + (f" (x{n})" if n > 1 else "") for card, n in left)
        elif (
            name == "draws" and not (spec.max_draws or spec.is_deck) and high == spec.counted_draws
        ):
            yield f"{plain(low)} or more"
        else:
            yield plain(low) if low == high else f"{plain(low)} to {plain(high)}"


def _phrase(spans: list[Span], to_beat: Number | None, doubt: str) -> str:
    """``doubt`` is what to say where both actions are listed."""
    stops = [STOP in span.actions for span in spans]
    is_tied = [len(span.actions) > 1 for span in spans]
    ties = [span for span, flag in zip(spans, is_tied, strict=True) if flag]
    if all(is_tied):
        return doubt
    if not any(stops):
        return "always draw"
    is_relative = to_beat is not None and all(
        span.low == to_beat or stop == (span.low > to_beat)
        for span, stop in zip(spans, stops, strict=True)
    )
    first_stop = stops.index(True)
    if is_relative:
        plan = "stop when level or ahead" if spans[first_stop].low == to_beat else "stop when ahead"
    else:
        plan = "always stop" if all(stops) else f"stop at {_ranges(spans, stops)}"
    if not ties:
        return plan
    if is_relative and ties[-1].high == to_beat:
        where = "when level"
    elif is_relative and ties == spans[first_stop : first_stop + len(ties)]:
        where = f"from there up to {plain(ties[-1].high)}"
    elif ties[0].low == ties[-1].high:
        where = f"at exactly {plain(ties[0].low)}"
    else:
        where = f"at {_ranges(spans, is_tied)}"
    return f"{plan}; {where} {doubt}"


def _ranges(spans: list[Span], included: Sequence[bool]) -> str:
    """The included spans as ranges. Scores that cannot occur do not break a range."""
    parts = []
    for is_in, group in groupby(range(len(spans)), included.__getitem__):
        run = list(group)
        if not is_in:
            continue
        low, high = spans[run[0]].low, spans[run[-1]].high
        is_first, is_last = run[0] == 0, run[-1] == len(spans) - 1
        if is_last and not is_first:
            parts.append(f"{plain(low)} or more")
        elif is_first and not is_last and low < high:
            parts.append(f"{plain(high)} or less")
        elif low == high:
            parts.append(plain(low))
        else:
            parts.append(f"{plain(low)}{'-' if low >= 0 else ' to '}{plain(high)}")
    if len(parts) > _MOST_RANGES:
        parts[_MOST_RANGES:] = [f"{len(parts) - _MOST_RANGES:,} more ranges"]
    return listing(parts)
