"""Making a ``Strategy`` from the best actions in each state: runs of scores that agree."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, groupby
from typing import Any

from derive.games.rules import ActionName, Number, State
from derive.games.strategy.spans import Line, Span, Strategy

Best = Mapping[State, tuple[ActionName, ...]]
Context = tuple[Any, ...]
Groups = dict[Context, dict[Number, State]]  # both in order

_FIELDS = ("draws", "draw", "deck")  # of one turn of a game file, the plainest first


def of_positions(best: Best, *, is_exact: bool) -> Strategy:
    """For a game file's turn, with the fewest fields that settle the play beside the score."""
    choices = (some for size in range(len(_FIELDS)) for some in combinations(_FIELDS, size))
    fields = next((some for some in choices if _settles(best, some)), _FIELDS)
    groups: Groups = defaultdict(dict)
    for position in sorted(best, key=lambda position: position.score):
        groups[_context(position, fields)][position.score] = position
    # A start has no latest draw, and comes first.
    contexts = sorted(groups, key=lambda context: [(part is not None, part) for part in context])
    return Strategy(is_exact, fields, [_line(best, key, groups[key]) for key in contexts])


def of_states(best: Best, groups: Groups, *, is_exact: bool) -> Strategy:
    """For a Python game, whose states ``by_last_number`` has put in ``groups`` if it can."""
    if not groups:
        return Strategy(is_exact, scattered=dict(best))
    return Strategy(is_exact, lines=[_line(best, *group) for group in groups.items()])


def by_last_number(states: Iterable[State]) -> Groups:
    """Numbers, or tuples that end in one, grouped by the rest. Other states give no groups."""
    groups: Groups = defaultdict(dict)
    for state in states:
        *rest, last = state if isinstance(state, tuple) and state else (state,)
        is_number = isinstance(last, int | Fraction) and not isinstance(last, bool)
        if not is_number or last in groups[tuple(rest)]:
            return {}
        groups[tuple(rest)][last] = state
    contexts = list(groups)
    with suppress(TypeError):
        contexts = sorted(contexts)
    return {key: {x: groups[key][x] for x in sorted(groups[key])} for key in contexts}


def threshold(
    spans: list[Span], is_stop: Callable[[ActionName], bool], *, is_exact: bool
) -> Number | None:
    """The lowest score to stop on, if play is proved to go on below it and stop from there up."""
    stops = [any(map(is_stop, span.actions)) for span in spans]
    is_proved = is_exact or all(len(span.actions) == 1 for span in spans)
    is_threshold = is_proved and stops[-1] and stops == sorted(stops)
    return spans[stops.index(True)].low if is_threshold else None


def _settles(best: Best, fields: tuple[str, ...]) -> bool:
    found: dict[Context, tuple[ActionName, ...]] = {}
    return all(
        found.setdefault(_context(position, ("score", *fields)), actions) == actions
        for position, actions in best.items()
    )


def _context(position: State, fields: tuple[str, ...]) -> Context:
    return tuple(getattr(position, field) for field in fields)


def _line(best: Best, context: Context, states: dict[Number, State]) -> Line:
    runs = [(actions, [*run]) for actions, run in groupby(states, lambda x: best[states[x]])]
    return Line(context, [Span(run[0], run[-1], actions) for actions, run in runs])
