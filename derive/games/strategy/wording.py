"""A strategy as a person would say it. Nothing is said that the strategy does not hold.

Everything here is a clause, with no capital and no full stop. ``Advice.text`` adds those last.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from derive import decimals
from derive.certified import Certified
from derive.decimals import Places, plain
from derive.digits import brief
from derive.games.language import DRAW, STOP
from derive.games.rules import ActionName
from derive.games.strategy.card import CARD_ROWS, Card, Plan, card_of
from derive.games.strategy.spans import (
    DRAWS,
    LEAD,
    LEADERS,
    MIX,
    SEAT,
    TO_BEAT,
    Cases,
    Line,
    Span,
    Strategy,
    is_same,
)
from derive.games.strategy.table import Decisions
from derive.inputs import describe, listing

_MOST_RANGES = 30  # in one clause
_MOST_FIELDS = 6  # in a whole table
_MOST_BESIDE_A_THRESHOLD = 4  # fields
_MOST_SUBJECTS = 8
_LARGEST_DENOMINATOR = 10_000  # of a continuous end that is written as a fraction
_OPENINGS = {
    (STOP,): "stop at once, before any draw",
    (DRAW,): "do not stop before the first draw",
    (STOP, DRAW): "before the first draw, stopping and drawing cannot be told apart",
}

Row = tuple[str, ...]


@dataclass(frozen=True)
class Advice:
    """A few clauses, and a table where they are not enough."""

    clauses: tuple[str, ...]
    columns: Row = ()
    rows: list[Row] = field(default_factory=list)
    rows_left_out: int = 0
    is_whole: bool = True  # whether it says all that the strategy does
    worth_trying: range | None = None  # as thresholds for a rule of thumb, if no table was found
    chances: "Advice | None" = None  # a second table, where the play is left to chance

    @property
    def text(self) -> str:
        return " ".join(map(sentence, self.clauses))

    def first_rows(self) -> "Advice":
        left_out = len(self.rows[CARD_ROWS:])
        if not left_out:
            return self
        return replace(self, rows=self.rows[:CARD_ROWS], rows_left_out=left_out, is_whole=False)


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def whole_advice(strategy: Strategy, places: Places = None, *, is_abridged: bool = True) -> Advice:
    """Every line. Continuous ends that are not short fractions are rounded to ``places``."""
    opening = _opening(strategy)
    if not strategy.lines:
        return Advice(opening or ("there is never a choice to make",))
    words = _Words(strategy, places, _MOST_RANGES if is_abridged else None)
    if not strategy.fields:
        play = words.alone(strategy.lines[0])
        return Advice((*opening, f"after a draw, {play}" if opening else play))
    columns = (*strategy.fields, words.heading)
    return Advice((*opening, *words.introduction()), columns, words.rows())


def advice_by_case(strategy: Strategy, *, is_abridged: bool = True) -> list[tuple[str, str]]:
    """When, and what to do then. The first is empty if one number alone decides."""
    advice = whole_advice(strategy, is_abridged=is_abridged)
    if not advice.rows:
        return [("", advice.clauses[-1])]
    is_file = strategy.is_stop_or_draw
    names = [name.lower() if is_file else name for name in strategy.fields]
    along = "" if is_file or strategy.axis is None else f"in terms of {_axis(strategy)}: "
    return [
        ("; ".join(map(" ".join, zip(names, labels, strict=True))), along + play)
        for *labels, play in advice.rows
    ]


def brief_advice(decisions: Decisions) -> Advice:
    """The shortest that is true: the whole play, a card, the first thresholds, or what decides."""
    table = _whole_if_readable(decisions)
    # Where some best actions could go on for ever, a card is better, as it names one that does not.
    is_any_best_safe = decisions.is_any_tie_break_safe or not decisions.has_ties
    if table and not table.rows and (is_any_best_safe or decisions.lone_number):
        return table
    card = card_of(decisions)
    if table and len(table.rows) <= CARD_ROWS:
        # A file's table also gives its ties, so a card has to be much shorter to take its place.
        is_much_shorter = card and 2 * len(card.rows) < len(table.rows)
        if card is None or (decisions.is_stop_or_draw and not is_much_shorter):
            return table
    if card:
        return _of_card(card, decisions)
    if table and _are_thresholds(decisions):
        return table.first_rows()
    return _what_decides(decisions)


def _are_thresholds(decisions: Decisions) -> bool:
    """Whether the play is one threshold for each case of a few fields."""
    if decisions.axis is None or not 0 < len(decisions.fields) <= _MOST_BESIDE_A_THRESHOLD:
        return False
    return all(line.is_threshold for line in decisions.strategy.lines)


def cases_in_words(values: Cases | None) -> str:
    if values is None:
        return "any"
    parts = [listing(values.words, "or")] if values.words else []
    if values.is_negated:
        parts = [" but ".join(["any word", *parts])]
    if values.numbers:
        low, high = values.numbers
        if values.is_open:
            parts.append(f"{plain(low)} or more")
        else:
            parts.append(plain(low) if low == high else f"{plain(low)} to {plain(high)}")
    return ", or ".join(parts)


def actions_in_words(span: Span) -> str:
    doubt = "" if span.is_proved else " (too close to call)"
    return listing(map(describe, span.actions), "or") + doubt


def held_in_words(context: dict[str, Cases]) -> Iterator[str]:
    """The fields that a figure keeps fixed."""
    known = {
        SEAT: "for seat {}",
        LEADERS: "with {} in the lead",
        TO_BEAT: "with {} to beat",
        DRAWS: "after draw {}",
    }
    for name, values in context.items():
        if name in known and values.numbers:
            yield known[name].format(cases_in_words(values))
    if others := [
        f"{name} = {cases_in_words(context[name])}" for name in context if name not in known
    ]:
        yield f"with {listing(others)}"


class _Words:
    """The clauses of one strategy, whose numbers keep to one notation."""

    def __init__(self, strategy: Strategy, places: Places, most_ranges: int | None) -> None:
        self.strategy = strategy
        self.most_ranges = most_ranges
        self.is_file = strategy.is_stop_or_draw
        self.is_when_ahead = strategy.is_continuous and SEAT in strategy.fields
        self.write: Callable[[Any], str] = plain
        if strategy.is_continuous:
            self.write = _notation([end for line in strategy.lines for end in line.changes], places)

    @property
    def heading(self) -> str:
        if self.is_when_ahead:
            return "Best play when ahead"
        if self.is_file or self.strategy.axis is None:
            return "Best play"
        return f"Best play, in terms of {_axis(self.strategy)}"

    def introduction(self) -> Iterator[str]:
        strategy = self.strategy
        first = self.strategy.lines[0]
        if self.is_when_ahead:
            yield "a player who is behind draws again, and one who is ahead goes by the score"
            is_plain = first.threshold() is not None and len(first.spans) == 2
            if is_plain and DRAWS not in strategy.fields:
                yield f"the first seat should {self.play(first)}"
        elif self.is_file:
            yield "the best play depends on more than the score"
        else:
            yield "the best play depends on the state"
        if strategy.stop_above is not None:
            yield _above(
                strategy.stop_above, None if self.is_file else strategy.axis, strategy.stop
            )

    def alone(self, line: Line) -> str:
        """The play of a strategy that has one line."""
        if self.is_file:
            return self._stop_or_draw(line, never="draw again whenever allowed")
        if self.strategy.axis is None:
            return self.play(line)
        return f"in terms of {_axis(self.strategy)}: {self.play(line)}"

    def rows(self) -> list[Row]:
        """Neighbours that say the same share a row, if only their last field, a number, differs."""
        *others, last = self.strategy.fields

        def shared(line: Line) -> tuple[Any, ...]:
            is_seat_of_its_own = self.is_when_ahead and last == SEAT
            own = line.context[last] if is_seat_of_its_own else line.context[last].words
            return [line.context[name] for name in others], own, self.play(line)

        rows = []
        for (firsts, _, play), run in groupby(self.strategy.lines, shared):
            low, *rest = (line.context[last] for line in run)
            if rest and low.numbers and rest[-1].numbers:
                low = rest[-1]._replace(numbers=(low.numbers[0], rest[-1].numbers[1]))
            rows.append((*map(cases_in_words, firsts), cases_in_words(low), play))
        return rows

    def play(self, line: Line) -> str:
        if self.is_file:
            return self._stop_or_draw(line, never="always draw")
        spoken = list(map(actions_in_words, line.spans))
        kinds = list(dict.fromkeys(spoken))
        if len(kinds) == 1:
            return f"always {kinds[0]}"
        parts = [
            f"{kind} {self._where(line.spans, [each == kind for each in spoken])}"
            for kind in kinds[: self.most_ranges]
        ]
        return "; ".join(parts + (["and so on"] if len(parts) < len(kinds) else []))

    def _stop_or_draw(self, line: Line, never: str) -> str:
        spans = line.spans
        if any(MIX in span.actions for span in spans):
            return ", and ".join(self._stops_with_chance(spans))
        doubts = list(map(_doubt, spans))
        if doubts[0] and len(set(doubts)) == 1:
            return doubts[0]
        stops = [STOP in span.actions for span in spans]
        ranges = _without_tangencies(spans, stops) if self.strategy.is_continuous else stops
        to_beat = _to_beat(line, stops)
        if to_beat is not None:
            is_level = spans[stops.index(True)].low == to_beat
            plan = "stop when level or ahead" if is_level else "stop when ahead"
        elif not any(ranges):
            plan = never
        elif all(ranges):
            plan = "always stop"
        else:
            plan = f"stop {self._where(spans, ranges)}"
        notes = (
            f"{self._where_tied(spans, [each == doubt for each in doubts], to_beat)} {doubt}"
            for doubt in sorted(set(doubts) - {""})
        )
        return "; ".join([plan, *notes])

    def _stops_with_chance(self, spans: list[Span]) -> Iterator[str]:
        for action, verb in (STOP, "stop"), (MIX, "stop by chance"):
            if any(is_it := [action in span.actions for span in spans]):
                yield verb if all(is_it) else f"{verb} {self._where(spans, is_it)}"

    def _where_tied(self, spans: list[Span], is_tied: list[bool], to_beat: Any) -> str:
        ties = [span for span, flag in zip(spans, is_tied, strict=True) if flag]
        first_stop = next(at for at, span in enumerate(spans) if STOP in span.actions)
        if to_beat is not None and ties[0].low == ties[-1].high == to_beat:
            return "when level"
        if to_beat is not None and ties == spans[first_stop : first_stop + len(ties)]:
            return f"from there up to {self.write(ties[-1].high)}"
        if ties[0].low is not None and is_same(ties[0].low, ties[-1].high):
            return f"at exactly {self.write(ties[0].low)}"
        return self._where(spans, is_tied)

    def _where(self, spans: list[Span], included: Sequence[bool]) -> str:
        """The included spans as ranges. Scores that cannot occur do not break a range."""
        groups = groupby(range(len(spans)), included.__getitem__)
        runs = [list(run) for is_in, run in groups if is_in]
        parts = []
        is_after_at = False
        for run in runs[: self.most_ranges]:
            low = spans[run[0]].low
            high = spans[run[-1]].high
            is_range = False
            if run[-1] == len(spans) - 1:
                part = f"{self.write(low)} or more"
            elif is_same(low, high):
                part = self.write(low)
            elif run[0] == 0:
                part = f"{self.write(high)} or less"
            else:
                part = f"from {self.write(low)} to {self.write(high)}"
                is_range = True
            parts.append(part if is_range or is_after_at else f"at {part}")
            is_after_at = not is_range
        if len(parts) < len(runs):
            parts.append(f"in {len(runs) - len(parts):,} more ranges")
        return listing(parts)


def _whole_if_readable(decisions: Decisions) -> Advice | None:
    """Every line, unless there are too many fields, or too many ranges in a line."""
    if len(decisions.fields) > _MOST_FIELDS:
        return None
    for line in decisions.strategy.lines:
        if len(line.spans) > _MOST_RANGES:
            kinds = Counter(span.actions for span in line.spans)
            if max(len(kinds), *kinds.values()) > _MOST_RANGES:
                return None
    return whole_advice(decisions.strategy)


def _of_card(card: Card, decisions: Decisions) -> Advice:
    doubt = ", except perhaps where it is too close to call" if decisions.has_close_calls else ""
    clauses = [f"each row gives a best action{doubt}"]
    if decisions.opening is not None:
        clauses.append(f"at the start, {describe(decisions.opening)}")
    if decisions.horizon is not None:
        axis = None if decisions.is_stop_or_draw or not decisions.score else decisions.score.name
        clauses.append(_above(decisions.horizon, axis, decisions.stop))
    if any(plan.axis == LEAD for _, plan in card.rows):
        clauses.append("with no score to beat, you are ahead")
    is_file = decisions.is_stop_or_draw
    rows = [
        (*map(cases_in_words, cells), _plan(plan, is_file=is_file)) for cells, plan in card.rows
    ]
    return Advice(tuple(clauses), (*card.fields, "Best play"), rows, is_whole=False)


def _plan(plan: Plan, *, is_file: bool) -> str:
    below = describe(plan.below)
    above = describe(plan.above)
    if plan.axis is None:
        return f"always {above}"
    if not is_file or MIX in (above, below):
        return f"{above} if {plan.axis} is {plain(plan.first_above)} or more, else {below}"
    if plan.axis == LEAD:
        return f"{above} when {'ahead' if plan.first_above > 0 else 'level or ahead'}"
    if above == STOP:
        return f"stop at {plain(plan.first_above)} or more"
    return f"stop at {plain(plan.last_below)} or less"


def _what_decides(decisions: Decisions) -> Advice:
    subjects = list(dict.fromkeys(column.subject or column.name for column in decisions.deciding))
    if len(subjects) > _MOST_SUBJECTS:
        subjects[_MOST_SUBJECTS:] = ["more"]
    clauses = [f"the best play depends on {listing(subjects)}, and no short table of it was found"]
    worth_trying = range(0)
    if decisions.score and decisions.is_stop_or_draw:
        low, high = decisions.open_scores()
        sure = [] if low is None else [f"draw below {plain(low)}"]
        sure += [] if high is None else [f"stop above {plain(high)}"]
        clauses += [f"whatever else holds, {listing(sure)}"] if sure else []
        scores = decisions.score.numbers
        first = math.floor(scores[0] if low is None else low)
        worth_trying = range(first, math.floor(scores[-1] if high is None else high) + 2)
    return Advice(tuple(clauses), is_whole=False, worth_trying=worth_trying)


def _opening(strategy: Strategy) -> tuple[str, ...]:
    if not strategy.opening:
        return ()
    if SEAT in strategy.fields:
        return ("nobody stops on the starting score, except the last seat if the others are bust",)
    return (_OPENINGS[strategy.opening],)


def _above(horizon: Any, axis: str | None, stop: ActionName) -> str:
    if axis:
        return f"where {axis} is above {plain(horizon)}, {describe(stop)}: nothing else is better"
    return f"above a score of {plain(horizon)}, stop: drawing is never better"


def _axis(strategy: Strategy) -> str:
    return "the state" if strategy.axis == "state" else str(strategy.axis)


def _doubt(span: Span) -> str:
    if len(span.actions) == 1:
        return ""
    return "it makes no difference" if span.is_proved else "it is too close to call"


def _to_beat(line: Line, stops: list[bool]) -> Any:
    """The score to beat, if the player stops just when ahead of it, and perhaps when level."""
    numbers = line.context[TO_BEAT].numbers if TO_BEAT in line.context else None
    if numbers is None or not any(stops):
        return None
    best = numbers[0]
    for span, stop in zip(line.spans, stops, strict=True):
        if span.low != best and stop != (span.low > best):
            return None
    return best


def _without_tangencies(spans: list[Span], stops: list[bool]) -> list[bool]:
    """A tie on one score, with drawing on both sides, has no chance of being met."""
    ranges = list(stops)
    for at, span in enumerate(spans[1:-1], start=1):
        if len(span.actions) > 1 and is_same(span.low, span.high):
            ranges[at] = stops[at - 1] or stops[at + 1]
    return ranges


def _notation(ends: list[Any], places: Places) -> Callable[[Any], str]:
    """All as decimals, unless each is a short fraction and one of them has no short decimal."""
    exact = [end for end in ends if not isinstance(end, Certified)]
    are_short = len(exact) == len(ends) and all(
        end.denominator <= _LARGEST_DENOMINATOR for end in exact
    )
    as_fractions = are_short and any("/" in plain(end) for end in exact)

    def write(end: Any) -> str:
        if isinstance(end, Certified):
            return decimals.decimal(end, places)
        if as_fractions:
            return brief(end)
        return decimals.decimal(end, places) if "/" in plain(end) else plain(end)

    return write
