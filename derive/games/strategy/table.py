"""The table of decisions: a row for each state with a choice, and a column for each thing seen.

Columns *settle* the play if rows that agree in all of them have the same best actions. They come
plainest first, and are made only when they are needed, since a deck has one for each kind of card.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import chain, combinations, islice, pairwise, tee
from typing import NamedTuple

import numpy as np

from derive.games.arrays import (
    Flags,
    Indices,
    changes,
    finer,
    narrowest,
    one_of_each,
    ranks,
    settles,
)
from derive.games.language import DRAW, STOP
from derive.games.rules import ActionName, Number
from derive.games.strategy.spans import (
    DRAWS,
    MIX,
    SCORE,
    SEAT,
    TO_BEAT,
    Cases,
    Line,
    Span,
    Strategy,
)

WHOLE_STATE = "whole state"
_MOST_PLAIN = 32  # columns that a card or a figure may choose among
_SMALL = 2_000  # rows
_SEARCHED = 50_000  # rows, among whose _PLAINEST columns the fewest that decide are looked for
_PLAINEST = 6


@dataclass(frozen=True, eq=False)
class Column:
    """The places count through the words, and then through the numbers, lowest first."""

    name: str
    places: Indices  # by row
    numbers: Sequence[Number]
    words: Sequence[str] = ()
    is_capped: bool = False  # whether the last number stands for all from there up
    subject: str = ""  # what it is a part of, as a sentence would name that
    is_detail: bool = False  # whether it says only which faces have come up
    is_defined: bool = False  # whether its author has worked it out from the others

    @property
    def size(self) -> int:
        return len(self.words) + len(self.numbers)

    @property
    def varies(self) -> bool:
        return bool((self.places != self.places[:1]).any())

    def cases(self, place: int) -> Cases:
        if place < len(self.words):
            return Cases(words=(self.words[place],))
        number = self.numbers[place - len(self.words)]
        return Cases(numbers=(number, number), is_open=self.is_capped and place == self.size - 1)

    def only(self, rows: Indices) -> "Column":
        return replace(self, places=self.places[rows])


class Slice(NamedTuple):
    """Rows along which a figure can compare the actions."""

    rows: Indices
    axis: Column | None  # None if no number orders them
    held: dict[str, Cases]
    is_sample: bool  # whether other rows share these numbers and the fields that are held


@dataclass(eq=False)
class Decisions:
    """The first choice of the game comes first."""

    kinds: Sequence[tuple[ActionName, ...]]  # the sets of actions that are best somewhere
    verdicts: Indices  # by row: its place in ``kinds``
    names: Sequence[ActionName]
    played: Indices  # by row: a place in ``names``. Play ends if these are taken
    is_exact: bool
    source: Iterable[Column]  # every column but the next two
    score: Column | None = None  # of a file of stop and draw, or whatever has a horizon
    lead: Column | None = None
    opening: ActionName | None = None  # what is played at the start, if that offers a choice
    is_any_tie_break_safe: bool = False  # whether any best actions attain the value
    horizon: Number | None = None
    stop: ActionName = STOP  # which is best above it
    beyond: "Decisions | None" = None  # some of the rows above the horizon, with the lowest score

    @property
    def size(self) -> int:
        return len(self.verdicts)

    @property
    def is_stop_or_draw(self) -> bool:
        is_plain = all(name in (STOP, DRAW, MIX) for kind in self.kinds for name in kind)
        return self.score is not None and self.score.name == SCORE and is_plain

    def columns(self) -> Iterator[Column]:
        self.source, unread = tee(self.source)
        return unread

    def column(self, name: str) -> Column:
        return next(column for column in self.columns() if column.name == name)

    def only(self, rows: Indices) -> "Decisions":
        return replace(
            self,
            verdicts=self.verdicts[rows],
            played=self.played[rows],
            source=(column.only(rows) for column in self.columns()),
            score=self.score and self.score.only(rows),
            lead=self.lead and self.lead.only(rows),
        )

    def along_one(self, name: str, stop: ActionName) -> "Decisions":
        """With this column as the score."""
        others = (column for column in self.columns() if column.name != name)
        return replace(self, source=others, score=self.column(name), stop=stop)

    def up_to(self, horizon: Number) -> "Decisions":
        """Above a horizon only some states were solved, so their ties are not known."""
        assert self.score
        is_known = self.score.places < sum(score <= horizon for score in self.score.numbers)
        if is_known.all():
            return self
        beyond = self.only(np.flatnonzero(~is_known))
        return replace(self.only(np.flatnonzero(is_known)), horizon=horizon, beyond=beyond)

    def settled_by(self, *columns: Column) -> bool:
        return settles(self.groups(columns), self.verdicts)

    @cached_property
    def deciding(self) -> list[Column]:
        """Columns that settle the play, none of which can be spared. A score and a seat stay."""
        others = (column for column in self.columns() if column.varies)
        kept = [self.score] if self.score else []
        if (first := next(self.columns(), None)) and first.name == SEAT and first.varies:
            kept.append(next(others))
        taken: list[tuple[Column, Indices]] = []  # each with the groups of those before it
        groups = self.groups(kept)
        while not settles(groups, self.verdicts):
            taken.append((next(others), groups))
            groups = finer(groups, taken[-1][0].places)
        needed: list[Column] = []
        later = self.groups([])
        for column, earlier in reversed(taken):
            if not (needed and settles(finer(earlier, later), self.verdicts)):
                needed.insert(0, column)
                later = finer(later, column.places)
        return kept + (self._fewer(kept, len(needed)) or needed)

    def _fewer(self, kept: list[Column], count: int) -> list[Column] | None:
        """Fewer than ``count`` of the plainest columns that do as well, if that is quickly seen."""
        if count < 2 or self.size > _SEARCHED:
            return None
        # Definitions come first, and must not push out a column that would have served.
        defined = sum(each.is_defined for each in islice(self.columns(), _PLAINEST))
        others = (each for each in self.columns() if each.varies and each not in kept)
        first = islice(others, _PLAINEST + defined)
        plainest = [each for each in first if each.name != WHOLE_STATE]
        choices = (combinations(plainest, size) for size in range(1, min(count, 4)))
        return next((list(some) for some in chain(*choices) if self.settled_by(*kept, *some)), None)

    @cached_property
    def plain(self) -> list[Column]:
        """The columns that vary. In a large game, only up to the last that decides.

        A later one adds nothing, but it may say in two rows what the others need twenty for.
        """
        found = [column for column in (self.score, self.lead) if column and column.varies]
        missing = {column for column in self.deciding if column is not self.score}
        columns = self.columns()
        while (missing or self.size <= _SMALL) and len(found) < _MOST_PLAIN:
            column = next(columns, None)
            if column is None or (not missing and column.name == WHOLE_STATE):
                break
            missing.discard(column)
            found += [column] if column.varies else []
        return found

    @property
    def lone_number(self) -> Column | None:
        """A file's score, or else the states of a Python game if each is just one number."""
        if self.score or not self.size:
            return self.score
        first = list(islice(self.columns(), 2))
        is_alone = [column.name for column in first[1:]] == [WHOLE_STATE]
        return first[0] if is_alone and not first[0].words else None

    @cached_property
    def axis(self) -> Column | None:
        return self.score or next(iter(widest_first(self.deciding)), None)

    @property
    def fields(self) -> list[Column]:
        return [column for column in self.deciding if column is not self.axis]

    @cached_property
    def strategy(self) -> Strategy:
        strategy = self.along(self.axis, self.fields)
        if not self.beyond:
            return strategy
        lines = strategy.lines or [Line({}, [])]
        lines = [Line(context, spans + self._first_stop(context)) for context, spans in lines]
        return replace(strategy, lines=lines, stop_above=self.horizon, stop=self.stop)

    def along(
        self, axis: Column | None, fields: Sequence[Column] = (), step: Number | None = None
    ) -> Strategy:
        """These columns must settle the play. A span has no gap of more than ``step``."""
        groups = self.groups(fields)
        levels = axis.places if axis else self.groups([])
        rows = one_of_each(finer(groups, levels))
        starts_line = changes(groups[rows])
        starts_span = starts_line | changes(self.verdicts[rows])
        if self.lead and any(column.name == TO_BEAT for column in fields):
            starts_span |= changes(self.lead.places[rows])
        if axis and step:
            furthest = np.array([bisect(axis.numbers, each + step) for each in axis.numbers])
            starts_span[1:] |= (
                levels[rows[1:]] >= furthest.astype(narrowest(axis.size))[levels[rows[:-1]]]
            )
        ends_span = np.roll(starts_span, -1)
        spans = self._spans(axis, rows[starts_span], rows[ends_span])
        edges = pairwise([*np.flatnonzero(starts_line[starts_span]).tolist(), len(spans)])
        cases = {column.name: _cases(column, rows[starts_line]) for column in fields}
        lines = [
            Line({name: each[line] for name, each in cases.items()}, spans[first:after])
            for line, (first, after) in enumerate(edges)
        ]
        return Strategy(axis.name if axis else None, tuple(cases), lines)

    def plane(self) -> tuple[Strategy, Number] | None:
        """Where two numbers settle the play and one does not: a line for each value of the one.

        With it comes the least distance between two rows of a line.
        """
        numeric = [column for column in self.plain if not column.words and column is not self.lead]
        if any(map(self.settled_by, numeric)):
            return None
        for across, up in combinations(numeric, 2):
            if self.settled_by(across, up):
                if across is self.score:
                    across, up = up, across
                step = _least_step(across, up)
                return self.along(up, [across], step), step
        return None

    def longest_slice(self, held: Iterable[Column]) -> Slice:
        """The most numbers with all else equal. A field is let go if it would leave too few."""
        axis = self.score or next(iter(widest_first(self.plain)), None)
        rows = np.arange(self.size)
        if axis is None or not self.size:
            return Slice(rows, None, {}, is_sample=False)
        context = {}
        least = _lengths(self.groups([]), axis.places).max() / 3
        for column in held:
            if column is axis or not column.only(rows).varies:
                continue
            lengths = _lengths(column.places[rows], axis.places[rows])
            place = int(lengths.nonzero()[0][0] if column.name == SEAT else lengths.argmax())
            if column.name == SEAT or lengths[place] >= max(least, 2):
                rows = rows[column.places[rows] == place]
                context[column.name] = column.cases(place)
        shown = rows[one_of_each(axis.places[rows])]
        return Slice(shown, axis, context, is_sample=len(shown) < len(rows))

    def open_scores(self) -> tuple[Number | None, Number | None]:
        """Drawing is proved best below the first, and stopping above the second.

        Either is None if there is no score on its side.
        """
        assert self.score
        levels = self.score.places
        not_to_draw = levels[~self.is_best(DRAW)]
        not_to_stop = levels[~self.is_best(STOP)]
        low = not_to_draw.min(initial=levels.max())
        high = not_to_stop.max(initial=levels.min())
        return (
            self.score.numbers[low] if low > levels.min() else None,
            self.score.numbers[high] if high < levels.max() else self.horizon,
        )

    def is_best(self, name: ActionName) -> Flags:
        """By row, whether this action is proved to be among the best."""
        holds = [name in kind and self._is_proved(kind) for kind in self.kinds]
        return np.array(holds, bool)[self.verdicts]

    @property
    def has_ties(self) -> bool:
        """Whether any row has several best actions."""
        return bool(np.array([len(kind) > 1 for kind in self.kinds], bool)[self.verdicts].any())

    @property
    def has_close_calls(self) -> bool:
        return self.has_ties and not self.is_exact

    def _is_proved(self, kind: tuple[ActionName, ...]) -> bool:
        return self.is_exact or len(kind) == 1

    def groups(self, columns: Iterable[Column]) -> Indices:
        """A number for each row that is the same where the columns are, and sorts as they do."""
        places = (column.places for column in columns)
        return reduce(finer, places, np.zeros(self.size, np.int8))

    def _spans(self, axis: Column | None, firsts: Indices, lasts: Indices) -> list[Span]:
        kinds = [self.kinds[verdict] for verdict in self.verdicts[firsts].tolist()]
        if axis is None:
            return [Span(None, None, kind, self._is_proved(kind)) for kind in kinds]
        ends = zip(axis.places[firsts].tolist(), axis.places[lasts].tolist(), kinds, strict=True)
        return [
            Span(axis.numbers[low], axis.numbers[high], kind, self._is_proved(kind))
            for low, high, kind in ends
        ]

    def _first_stop(self, context: Mapping[str, Cases]) -> list[Span]:
        """At the lowest score above the horizon, if so few draws can reach one."""
        assert self.beyond
        assert self.beyond.score
        levels = self.beyond.score.places
        if DRAWS in context:
            draws = self.beyond.column(DRAWS)
            levels = levels[draws.places < bisect(draws.numbers, context[DRAWS].counts[0])]
        if not levels.size:
            return []
        lowest = self.beyond.score.numbers[levels.min()]
        return [Span(lowest, lowest, (self.stop,))]


def widest_first(columns: Sequence[Column]) -> list[Column]:
    """Those that hold only numbers, as axes. One that its author defined comes before all others.

    Of two as wide, the later is more likely a score.
    """
    numeric = [column for column in columns[::-1] if not column.words and column.name != SEAT]

    def order(column: Column) -> tuple[bool, int, bool]:
        return not (column.is_defined and column.size > 2), -column.size, column.name == DRAWS

    return sorted(numeric, key=order)


def _cases(column: Column, rows: Indices) -> list[Cases]:
    found, places = ranks(column.places[rows])
    cases = list(map(column.cases, found.tolist()))
    return [cases[place] for place in places.tolist()]


def _lengths(groups: Indices, levels: Indices) -> Indices:
    """By group, how many different levels it has."""
    return np.bincount(groups[one_of_each(finer(groups, levels))])


def _least_step(across: Column, up: Column) -> Number:
    rows = one_of_each(finer(across.places, up.places))
    is_neighbour = ~changes(across.places[rows])[1:]
    lower = up.places[rows[:-1][is_neighbour]]
    higher = up.places[rows[1:][is_neighbour]]
    firsts = one_of_each(finer(lower, higher))
    pairs = zip(lower[firsts].tolist(), higher[firsts].tolist(), strict=True)
    steps: list[Number] = [up.numbers[high] - up.numbers[low] for low, high in pairs]
    # A step may skip numbers that other lines have, as by parity, but no more than that.
    finest = min(high - low for low, high in pairwise(up.numbers))
    return min(steps) if min(steps) <= 2 * finest else finest
