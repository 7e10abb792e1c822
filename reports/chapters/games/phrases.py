"""The best play of a solved game, as a person would say it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, groupby
from typing import Any

from derive import digits, games
from derive.games import Position
from derive.games.language.play import DRAW, STOP
from derive.games.language.spec import Spec
from derive.games.rules import Number, State
from derive.inputs import describe, listing

Choices = dict[State, tuple[str, ...]]  # the best actions, wherever there is a choice
_Verdicts = dict[Number, tuple[str, ...]]  # the same, by score
_TIE = (STOP, DRAW)
_MOST_RANGES = 30
_MOST_ROWS = 100

# What a decision may depend on besides the score, from the slowest-changing to the fastest.
_CONTEXTS: dict[str, Callable[[Position], Any]] = {
    "Seat": lambda position: position.seat,
    "Leaders": lambda position: len(position.leaders),
    "Score to beat": lambda position: position.best,
    "Draws made": lambda position: position.draws,
    "Latest draw": lambda position: position.draw,
    "Cards left": lambda position: position.deck,
}


@dataclass(frozen=True)
class Strategy:
    """One sentence, and a table where that is not enough."""

    sentence: str
    columns: tuple[str, ...] = ()
    rows: list[tuple[str, ...]] = field(default_factory=list)
    rows_left_out: int = 0


def choices(solution: games.Solution) -> Choices:
    return {state: solution.best_actions(state) for state in solution._with_a_choice()}


def describe_play(best: Choices, spec: Spec | None) -> Strategy:
    if not best:
        return Strategy("There is never a choice to make.")
    if spec:
        return _of_file(best, spec)
    played = {state: listing(map(describe, names), "or") for state, names in best.items()}
    lines = along_lines(best)
    if list(lines) == [()]:
        return Strategy(f"In terms of the state: {_line_phrase(lines[()], played)}.")
    rows = [(line_name(key), _line_phrase(line, played)) for key, line in lines.items()]
    rows = rows or [(describe(state), names) for state, names in played.items()]
    return _tabled("The best action depends on the state.", ("State", "Best action"), rows)


def along_lines(states: Iterable[State]) -> dict[tuple[Any, ...], dict[Number, State]]:
    """Group numbers, or tuples that end in one, by the rest. Other states give no groups."""
    lines: dict[tuple[Any, ...], dict[Number, State]] = defaultdict(dict)
    for state in states:
        *rest, last = state if isinstance(state, tuple) and state else (state,)
        is_number = isinstance(last, int | Fraction) and not isinstance(last, bool)
        if not is_number or last in lines[tuple(rest)]:
            return {}
        lines[tuple(rest)][last] = state
    with suppress(TypeError):
        return dict(sorted(lines.items(), key=lambda line: line[0]))
    return lines


def line_name(key: tuple[Any, ...]) -> str:
    return f"({', '.join([*map(describe, key), 'x'])})"


def _line_phrase(line: dict[Number, State], played: dict[State, str]) -> str:
    names = list(dict.fromkeys(played[line[x]] for x in sorted(line)))
    if len(names) == 1:
        return f"always {names[0]}"
    return "; ".join(
        f"{name} at {_ranges({x: played[state] == name for x, state in line.items()})}"
        for name in names[:_MOST_RANGES]
    ) + "; and so on" * (len(names) > _MOST_RANGES)


def plain(number: Number) -> str:
    """A short decimal if the number has one, and otherwise a fraction."""
    is_short = 10**4 % number.denominator == 0 and not digits.is_long(number)
    return digits.decimal(number, 4).rstrip("0").rstrip(".") if is_short else digits.brief(number)


def _of_file(best: Choices, spec: Spec) -> Strategy:
    columns, groups = _deciding_contexts(best)
    if not columns:
        phrase = _phrase(groups[()], None).replace("always draw", "draw again whenever allowed")
        return Strategy(f"{phrase[0].upper()}{phrase[1:]}.")
    order = sorted(groups, key=lambda key: [(part is not None, part) for part in key])
    target = columns.index("Score to beat") if "Score to beat" in columns else None
    phrases = {key: _phrase(groups[key], None if target is None else key[target]) for key in order}
    rows = []
    # Neighbours that differ only in the last column and say the same share a row.
    for (_, phrase), run in groupby(order, lambda key: (_merge_key(key), phrases[key])):
        keys = list(run)
        first, last = (
            [_label(c, v, spec) for c, v in zip(columns, key, strict=True)]
            for key in (keys[0], keys[-1])
        )
        span = first[-1] if len(keys) == 1 else f"{first[-1]} to {last[-1]}"
        rows.append((*first[:-1], span, phrase))
    return _tabled("The best play depends on more than the score.", (*columns, "Best play"), rows)


def _merge_key(key: tuple[Any, ...]) -> tuple[Any, ...]:
    """Only numbers make a range."""
    return key[:-1] if isinstance(key[-1], int | Fraction) else key


def _deciding_contexts(best: Choices) -> tuple[tuple[str, ...], dict[tuple[Any, ...], _Verdicts]]:
    """The fewest contexts that decide the play together with the score, and the play in each."""
    varying = [name for name, read in _CONTEXTS.items() if len(set(map(read, best))) > 1]
    always = tuple(name for name in varying if name == "Seat")
    for size in range(len(varying) + 1):
        for chosen in combinations(varying[len(always) :], size):
            readers = [_CONTEXTS[name] for name in always + chosen]
            groups: dict[tuple[Any, ...], _Verdicts] = defaultdict(dict)
            if all(
                groups[tuple(read(state) for read in readers)].setdefault(state.score, names)
                == names
                for state, names in best.items()
            ):
                return always + chosen, groups
    # Only which seats lead is left, and to the player who chooses only their number matters.
    raise AssertionError


def _label(column: str, value: Any, spec: Spec) -> str:
    if value is None:
        return "none"
    if column == "Cards left":
        left = [(card, count) for card, count in zip(spec.faces, value, strict=True) if count]
        return ", ".join(
            plain(card) + (f" (x{count})" if count > 1 else "") for card, count in left
        )
    is_capped = column == "Draws made" and not spec.max_draws and not spec.is_deck
    return plain(value) + (" or more" if is_capped and value == spec.draws_cap() else "")


def _phrase(verdicts: _Verdicts, to_beat: Number | None) -> str:
    stops = {score: STOP in names for score, names in verdicts.items()}
    ties = sorted(score for score, names in verdicts.items() if names == _TIE)
    if len(ties) == len(verdicts):
        return "it makes no difference"
    others = [] if to_beat is None else [score for score in stops if score != to_beat]
    is_relative = to_beat is not None and all(stops[s] == (s > to_beat) for s in others)
    if not any(stops.values()):
        return "always draw"
    if is_relative and to_beat is not None:
        plan = "stop when level or ahead" if stops.get(to_beat) else "stop when ahead"
    else:
        plan = "always stop" if all(stops.values()) else f"stop at {_ranges(stops)}"
    if not ties:
        return plan
    if is_relative and ties == [to_beat]:
        where = "when level"
    elif is_relative and ties == sorted(s for s in stops if stops[s])[: len(ties)]:
        where = f"from there up to {plain(ties[-1])}"
    elif len(ties) == 1:
        where = f"at exactly {plain(ties[0])}"
    else:
        where = f"at {_ranges({score: names == _TIE for score, names in verdicts.items()})}"
    return f"{plan}; {where} it makes no difference"


def _ranges(included: dict[Number, bool]) -> str:
    """The included scores as ranges. Scores that cannot occur do not break a range."""
    scores, parts = sorted(included), []
    for is_in, run in groupby(scores, included.__getitem__):
        if is_in:
            low, *rest = run
            high = rest[-1] if rest else low
            if high == scores[-1] and low != scores[0]:
                parts.append(f"{plain(low)} or more")
            elif low == scores[0] and high != scores[-1]:
                parts.append(f"{plain(high)} or less")
            else:
                parts.append(
                    f"{plain(low)}{'-' if low >= 0 else ' to '}{plain(high)}"
                    if rest
                    else plain(low)
                )
    if len(parts) > _MOST_RANGES:
        parts[_MOST_RANGES:] = [f"{len(parts) - _MOST_RANGES:,} more ranges"]
    return listing(parts)


def _tabled(sentence: str, columns: Iterable[str], rows: Sequence[tuple[str, ...]]) -> Strategy:
    return Strategy(
        sentence, tuple(columns), list(rows[:_MOST_ROWS]), max(len(rows) - _MOST_ROWS, 0)
    )
