"""A card: the best play in a few rows, each with one threshold.

The search in ``boxes`` proves nothing. A card is given only after it has been compared with the
best play in every row of the table.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from derive.games.arrays import Flags, Indices, changes, finer
from derive.games.rules import ActionName, Number
from derive.games.strategy.boxes import CARD_ROWS as CARD_ROWS
from derive.games.strategy.boxes import Box, fit, rank
from derive.games.strategy.spans import Cases
from derive.games.strategy.table import Column, Decisions, widest_first

_MOST_PRICED = 30_000  # rows, for each of two reasons
_MOST_ROUNDS = 4
_STRETCHES = 20  # of rows, among which those are chosen
_STRETCH = 60_000
_MOST_ENTRIES = 8_000_000  # rows times names of actions
_AXES_TRIED = 3
_RARE = "\0"  # stands for all the rare words of a column. No text of a state holds it


class Plan(NamedTuple):
    """One action below a threshold, and another from there up. With no ``axis`` they are one."""

    below: ActionName
    above: ActionName
    axis: str | None = None
    last_below: Number = 0
    first_above: Number = 0


@dataclass(frozen=True)
class Card:
    """Exactly one row fits each state with a choice. None stands for any value of a field."""

    fields: tuple[str, ...]
    rows: list[tuple[tuple[Cases | None, ...], Plan]]


def card_of(decisions: Decisions) -> Card | None:
    """One that plays as the solution does, or else one that breaks some ties in another way."""
    names = decisions.names
    if not 0 < len(names) <= min(2 * CARD_ROWS, max(2, _MOST_ENTRIES // (decisions.size or 1))):
        return None
    search = _CardSearch(decisions)
    is_played = decisions.played == np.arange(len(names))[:, None]
    card = search.card(is_played)
    if card is None and decisions.is_any_tie_break_safe:
        is_best = is_played | np.array([decisions.is_best(name) for name in names])
        card = search.card(is_best) if (is_best != is_played).any() else None
    return card


class _CardSearch:
    def __init__(self, decisions: Decisions) -> None:
        self.decisions = decisions
        self.columns = [_by_play(column, decisions.played) for column in decisions.plain]
        self.axes = list(self._axes())
        if not self.axes:  # a column that never varies serves where no number does
            self.columns.append(Column("", np.zeros(decisions.size, np.int8), [0]))
            self.axes = [(len(self.columns) - 1,)]

    def card(self, is_allowed: Flags) -> Card | None:
        """``is_allowed`` is by name and row."""
        priced = self._priced
        for _ in range(_MOST_ROUNDS):
            columns = [column.only(priced) for column in self.columns]
            costs = (~is_allowed[:, priced]).astype(float)
            boxes = min((fit(columns, axes, costs) for axes in self.axes), key=rank)
            if rank(boxes)[0]:
                break
            boxes = [replace(box, rows=self._members(box)) for box in boxes]
            missed = np.concatenate([b.rows[~is_allowed[self._named(b), b.rows]] for b in boxes])
            if not missed.size:
                return self._written(boxes)
            priced = np.union1d(priced, np.sort(missed)[:_MOST_PRICED])
        return None

    def _axes(self) -> Iterator[tuple[int, ...]]:
        """Each is a set of columns that one card may have thresholds in."""
        decisions = self.decisions
        plain = self.decisions.plain
        if not decisions.score:
            yield from ((plain.index(column),) for column in widest_first(plain)[:_AXES_TRIED])
        elif own := [column for column in (decisions.score, decisions.lead) if column in plain]:
            yield tuple(map(plain.index, own))

    @cached_property
    def _priced(self) -> Indices:
        """In a large game: the first rows, and those nearest to a change of play or an end."""
        count = self.decisions.size
        axes = self.axes[0]
        if count <= 2 * _MOST_PRICED:
            return np.arange(count)
        sample = self._sample()
        count = len(sample)
        columns = [column.only(sample) for column in self.columns]
        others = (each.places for at, each in enumerate(columns) if at not in axes)
        lines = reduce(finer, others, np.zeros(count, np.intp))
        order = np.lexsort((columns[axes[0]].places, lines))
        is_edge = changes(lines[order]) | changes(self.decisions.played[sample[order]])
        edges = np.append(np.flatnonzero(is_edge), count)
        runs = np.cumsum(is_edge)
        depths = np.empty_like(order)
        at = np.arange(count)
        depths[order] = np.minimum(at - edges[runs - 1], edges[runs] - 1 - at)
        nearest = np.argsort(depths, kind="stable")
        return np.union1d(at[:_MOST_PRICED], sample[nearest[:_MOST_PRICED]])

    def _sample(self) -> Indices:
        """Every row, or of very many, some stretches."""
        count = self.decisions.size
        if count <= _STRETCHES * _STRETCH:
            return np.arange(count)
        firsts = np.arange(_STRETCHES) * (count // _STRETCHES)
        return np.add.outer(firsts, np.arange(_STRETCH)).ravel()

    def _members(self, box: Box) -> Indices:
        is_in = np.ones(self.decisions.size, bool)
        for column, span in zip(self.columns, box.bounds, strict=True):
            if len(span) < column.size:
                is_in &= (span.start <= column.places) & (column.places < span.stop)
        return np.flatnonzero(is_in)

    def _named(self, box: Box) -> Indices:
        is_above = self.columns[box.plan.axis].places[box.rows] >= box.plan.place
        return np.where(is_above, box.plan.above, box.plan.below)

    def _written(self, boxes: list[Box]) -> Card:
        fields = {
            at: column
            for at, column in enumerate(self.columns)
            if any(len(box.bounds[at]) < column.size for box in boxes)
        }
        # The first choice of the game comes first. A field that starts at its top counts down.
        signs = {at: -1 if c.places[0] == c.places.max() else 1 for at, c in fields.items()}

        def order(box: Box) -> tuple[int, ...]:
            is_later = box.rows[0] != 0 and len(fields) > 1
            return is_later, *(sign * box.bounds[at].start for at, sign in signs.items())

        def cells(box: Box) -> tuple[Cases | None, ...]:
            return tuple(_cases(column, box.rows, box.bounds[at]) for at, column in fields.items())

        rows = [(cells(box), self._plan(box)) for box in sorted(boxes, key=order)]
        return Card(tuple(column.name for column in fields.values()), rows)

    def _plan(self, box: Box) -> Plan:
        below = self.decisions.names[box.plan.below]
        above = self.decisions.names[box.plan.above]
        if below == above:
            return Plan(below, above)
        column = self.columns[box.plan.axis]
        places = column.places[box.rows]
        last = places[places < box.plan.place].max()
        return Plan(below, above, column.name, column.numbers[last], column.numbers[box.plan.place])


def _by_play(column: Column, played: Indices) -> Column:
    """Words in which the play is alike stand together, to share a row. Rare ones become one."""
    if len(column.words) < 2:
        return column
    counts = np.bincount(column.places, minlength=column.size)
    leanings = np.bincount(column.places, played, column.size) / np.maximum(counts, 1)
    common = sorted(range(len(column.words)), key=lambda place: -counts[place])[:CARD_ROWS]
    common.sort(key=lambda place: (leanings[place], place))
    words = [_RARE] if len(common) < len(column.words) else []
    places = np.zeros(column.size, np.intp)
    kept = [*common, *range(len(column.words), column.size)]
    places[kept] = len(words) + np.arange(len(kept))
    words += [column.words[place] for place in common]
    return replace(column, places=places[column.places], words=words)


def _cases(column: Column, rows: Indices, span: range) -> Cases | None:
    if len(span) == column.size:
        return None
    present = np.flatnonzero(np.bincount(column.places[rows]))
    count = len(column.words)
    words = tuple(column.words[place] for place in present[present < count])
    cases = Cases(words)
    if _RARE in words:
        cases = Cases(tuple(column.words[span.stop :]), is_negated=True)
    if numbers := [column.numbers[place - count] for place in present[present >= count]]:
        is_open = span.stop == column.size and (len(numbers) > 1 or column.is_capped)
        cases = cases._replace(numbers=(numbers[0], numbers[-1]), is_open=is_open)
    return cases
