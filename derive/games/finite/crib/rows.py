"""From boxes to the action in every position, and to the rows that say just that."""

from functools import cached_property

import numpy as np

from derive.games.arrays import Indices
from derive.games.finite.crib.sheet import Sheet
from derive.games.strategy.boxes import Box
from derive.games.strategy.columns import Column
from derive.games.strategy.spans import Card, Plan, Row, Values


class Reading:
    def __init__(self, sheet: Sheet, boxes: list[Box]) -> None:
        self.sheet = sheet
        self.fields = [
            at
            for at, column in enumerate(sheet.columns)
            if any(len(box.bounds[at]) < column.size for box in boxes)
        ]
        self.members = {box: self._members(box) for box in boxes}
        self.named = np.empty(len(sheet.nodes), np.intp)
        for box, rows in self.members.items():
            is_above = sheet.columns[box.plan.axis].places[rows] >= box.plan.place
            self.named[rows] = np.where(is_above, box.plan.above, box.plan.below)
        self.actions: Indices = sheet.taken[self.named, np.arange(len(sheet.nodes))]

    @cached_property
    def policy(self) -> Indices:
        policy = self.sheet.answer.policy.copy()
        policy[self.sheet.nodes] = self.actions
        return policy

    def card(self) -> Card:
        sheet, answer = self.sheet, self.sheet.answer
        graph = answer.graph
        rows = [
            Row(tuple(self._cell(box, field) for field in self.fields), self._plan(box))
            for box in self._in_order()
        ]
        best_counts = np.bincount(graph.action_nodes[answer.may_be_best])
        return Card(
            tuple(sheet.columns[field].name for field in self.fields),
            rows,
            graph.names[self.policy[graph.start]] if graph.start in sheet.nodes else None,
            falls_back=bool((sheet.offers[self.named, np.arange(len(self.named))] < 0).any()),
            has_close_calls=not answer.is_exact and bool((best_counts[sheet.nodes] > 1).any()),
        )

    def _members(self, box: Box) -> Indices:
        is_in = np.ones(len(self.sheet.nodes), bool)
        for field in self.fields:
            places, span = self.sheet.columns[field].places, box.bounds[field]
            is_in &= (span.start <= places) & (places < span.stop)
        return np.flatnonzero(is_in)

    def _in_order(self) -> list[Box]:
        """The first choice of the game comes first. A field that starts at its top counts down."""
        columns = {field: self.sheet.columns[field] for field in self.fields}
        signs = {at: -1 if c.places[0] == c.places.max() else 1 for at, c in columns.items()}

        def key(box: Box) -> tuple[int, ...]:
            starts = (sign * box.bounds[field].start for field, sign in signs.items())
            return self.members[box][0] != 0, *starts

        return sorted(self.members, key=key)

    def _cell(self, box: Box, field: int) -> Values | None:
        column = self.sheet.columns[field]
        if len(box.bounds[field]) == column.size:
            return None
        return _values(
            column, np.flatnonzero(np.bincount(column.places[self.members[box]])), box.bounds[field]
        )

    def _plan(self, box: Box) -> Plan:
        _, axis, place, low, high = box.plan
        column, below, above = (
            self.sheet.columns[axis],
            self.sheet.names[low],
            self.sheet.names[high],
        )
        if low == high:
            return Plan(below, above)
        places = column.places[self.members[box]]
        last = places[places < place].max()
        return Plan(below, above, column.name, column.numbers[last], column.numbers[place])


def _values(column: Column, present: Indices, span: range) -> Values:
    count = len(column.words)
    words = [column.words[place] for place in present if place < count]
    numbers = None
    if found := [column.numbers[place - count] for place in present[present >= count]]:
        is_open = span.stop == column.size and (len(found) > 1 or column.is_capped)
        numbers = found[0], None if is_open else found[-1]
    if None in words:
        others = column.words[span.stop :]
        return Values(tuple(word for word in others if word is not None), numbers, is_negated=True)
    return Values(tuple(word for word in words if word is not None), numbers)
