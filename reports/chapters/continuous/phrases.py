"""A continuous strategy as a person would say it. Nothing is said that it does not hold."""

from collections.abc import Callable
from itertools import groupby

from derive.certified import Certified
from derive.digits import brief
from derive.games.continuous import Line, Span, Strategy, is_same
from derive.games.language import DRAW, STOP
from derive.games.solution import Value
from derive.inputs import listing
from reports.chapters.game.play_text import Advice, plain
from reports.typesetting import terminal

_MOST_ROWS = 100
_LARGEST_DENOMINATOR = 10_000  # of an end that is written as a fraction
_OPENINGS = {
    (): "",
    (STOP,): "Stop at once, before any draw. ",
    (DRAW,): "Do not stop before the first draw. ",
    (STOP, DRAW): "Before the first draw, stopping and drawing cannot be told apart. ",
}


def advise(strategy: Strategy, places: int) -> Advice:
    """Ends that are not short fractions are rounded to ``places``."""
    lines, opening = strategy.lines, _OPENINGS[strategy.opening]
    write = _notation([end for line in lines for end in line.changes], places)
    if opening and strategy.players > 1:
        opening = (
            "Nobody stops on the starting score, except the last seat if the others are bust. "
        )
    if not lines:
        return Advice(opening.strip() or "There is never a choice to make.")
    if len(lines) == 1 and strategy.players == 1:
        play = phrase(lines[0], write).replace("always draw", "draw again whenever allowed")
        return Advice(f"{opening}After a draw, {play}." if opening else f"{play.capitalize()}.")
    table = {
        "Seat": [str(line.seat) for line in lines],
        "Draws made": list(map(_counts, lines)),
        "Best play when ahead" if strategy.players > 1 else "Best play": [
            phrase(line, write) for line in lines
        ],
    }
    sentence = (
        f"{opening}A player who is behind draws again, and one who is ahead goes by the score."
    )
    if strategy.players == 1:
        sentence = f"{opening}The best play depends on the score and on the draws made."
        del table["Seat"]
    elif table["Seat"] == [str(seat + 1) for seat in range(strategy.players)]:
        if lines[0].threshold is not None and len(lines[0].spans) == 2:
            sentence += f" The first seat should {phrase(lines[0], write)}."
        del table["Draws made"]
    rows = list(zip(*table.values(), strict=True))
    return Advice(sentence, tuple(table), rows[:_MOST_ROWS], len(rows[_MOST_ROWS:]))


def _notation(ends: list[Value], places: int) -> Callable[[Value], str]:
    """All as decimals, unless each is a short fraction and one of them has no short decimal."""
    exact = [end for end in ends if not isinstance(end, Certified)]
    are_short = len(exact) == len(ends) and all(
        end.denominator <= _LARGEST_DENOMINATOR for end in exact
    )
    as_fractions = are_short and any("/" in plain(end) for end in exact)

    def write(end: Value) -> str:
        if isinstance(end, Certified):
            return terminal.decimal(end, places)
        if as_fractions:
            return brief(end)
        return terminal.decimal(end, places) if "/" in plain(end) else plain(end)

    return write


def phrase(line: Line, write: Callable[[Value], str]) -> str:
    def written(end: Value | None) -> str:
        assert end is not None
        return write(end)

    def where(run: list[Span]) -> str:
        low, high = run[0].low, run[-1].high
        is_first, is_last = run[0] is line.spans[0], run[-1] is line.spans[-1]
        if is_first != is_last:
            return f"at {written(low)} or more" if is_last else f"at {written(high)} or less"
        if is_same(low, high):
            return f"at {written(low)}"
        return f"from {written(low)} to {written(high)}"

    def doubt(span: Span) -> str:
        return "it makes no difference" if span.is_proved else "it is too close to call"

    ties = [span for span in line.spans if len(span.actions) > 1]
    if len(line.spans) == len(ties) == 1:
        return doubt(ties[0])
    runs = [list(run) for stops, run in groupby(line.spans, _stops) if stops]
    runs = [run for run in runs if run[0].low is None or not is_same(run[0].low, run[-1].high)]
    if not runs:
        plan = "always draw"
    elif len(runs[0]) == len(line.spans):
        plan = "always stop"
    else:
        plan = f"stop {listing(map(where, runs))}"
    notes = [
        f"{listing(where([span]) for span in group)} {words}"
        for words, group in groupby(sorted(ties, key=doubt), doubt)
    ]
    return "; ".join([plan, *notes])


def threshold_name(line: Line, players: int, counts_draws: bool) -> str:
    """That of the line's highest threshold."""
    name = f"seat {line.seat}'s" if players > 1 else "the"
    name += " highest threshold" if line.spans[2:] else " threshold"
    if not counts_draws:
        return name
    draws = f"{line.draws[0]} or later" if line.is_open else line.draws[-1]
    return f"{name} after draw {draws}"


def _stops(span: Span) -> bool:
    return STOP in span.actions


def _counts(line: Line) -> str:
    first, last = line.draws[0], line.draws[-1]
    return (
        f"{first} or more" if line.is_open else f"{first} to {last}" if last > first else f"{last}"
    )
