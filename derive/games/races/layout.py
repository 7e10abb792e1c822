"""The best moves of one turn as a ``Strategy``: spans along the score, in the fewest lines."""

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, groupby
from typing import Any

from derive.games.language import Position
from derive.games.races.decisions import Verdict
from derive.games.races.model import Turn
from derive.games.rules import ActionName, Number, State
from derive.games.strategy import Line, Span, Strategy

_Entry = tuple[tuple[Any, ...], Number, tuple[ActionName, ...]]  # context, score and best actions


def strategy(turn: Turn, verdict: Verdict, needed: int) -> Strategy:
    """It leaves out the states that offer no choice to a player who needs this many points."""
    pays_early = any(stage and stage[1] for stage in turn.states)
    best: dict[State, tuple[ActionName, ...]] = {}
    for node, moves in groupby(verdict.best, lambda move: turn.moves[move].node):
        stage = turn.states[node]
        if stage and len(turn.offered[node]) > 1 and turn.in_hand[node] < needed:
            best[tuple(stage) if pays_early else stage[0]] = tuple(
                turn.moves[m].name for m in moves
            )
    if best and all(isinstance(state, Position) for state in best):
        return _of_file(best, verdict.is_exact)
    entries = []
    for state, actions in best.items():
        *rest, last = state if isinstance(state, tuple) and state else (state,)
        if not isinstance(last, int | Fraction) or isinstance(last, bool):
            return Strategy(verdict.is_exact, scattered=best)
        entries.append((tuple(rest), last, actions))
    lines = _lines(entries)
    if lines is None:
        return Strategy(verdict.is_exact, scattered=best)
    return Strategy(verdict.is_exact, lines=lines)


def _of_file(best: dict[Any, tuple[ActionName, ...]], is_exact: bool) -> Strategy:
    names = [name for name in Position._fields[1:] if len({getattr(p, name) for p in best}) > 1]
    for count in range(len(names) + 1):
        for fields in combinations(names, count):
            entries = [(tuple(getattr(p, f) for f in fields), p.score, best[p]) for p in best]
            if lines := _lines(entries):
                return Strategy(is_exact, fields, lines)
    raise AssertionError("all the fields together tell any two positions apart")


def _lines(entries: list[_Entry]) -> list[Line] | None:
    """None if a context and a score do not settle the play."""
    grouped: dict[tuple[Any, ...], dict[Number, tuple[ActionName, ...]]] = defaultdict(dict)
    for context, score, actions in entries:
        if grouped[context].setdefault(score, actions) != actions:
            return None
    contexts = list(grouped)
    with suppress(TypeError):
        contexts = sorted(contexts)
    return [Line(context, _spans(grouped[context])) for context in contexts]


def _spans(best: dict[Number, tuple[ActionName, ...]]) -> list[Span]:
    runs = [list(run) for _, run in groupby(sorted(best), best.__getitem__)]
    return [Span(run[0], run[-1], best[run[0]]) for run in runs]
