"""Cutting the positions into a few boxes, in each of which one threshold plays right.

Each name of an action has a cost in each position. Running sums of those costs along an axis price
every threshold at once, and running sums of these along another column price every way to cut a
box in two. The cut that saves most is made until there are twice as many boxes as a card has rows.
A cut that looked good early is often needless later, so neighbours are then joined, the cheapest
first, and each border is moved to where it does best. This is a search and proves nothing:
whatever it finds is checked afterwards.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from derive.games.arrays import Indices
from derive.games.strategy.spans import LEAD
from derive.games.strategy.table import Column

Floats = NDArray[np.float64]
Bounds = tuple[range, ...]  # the places that a box spans in each column

CARD_ROWS = 20
_MOST_FIELDS = 4  # that a card has headings for
# A cut that needs another heading counts for a share of what it saves. Small games try each share.
_SHARES = (0.1, 0.7)
_SMALL = 5_000
_FEW_ROWS = 4  # are not worth another search
_POLISHES = 3
_NOTHING = 1e-9  # of a box's cost
_WORTH_A_ROW = 0.01  # of the whole cost
_MOST_CELLS = 100_000  # priced at once; past that, only some cuts are tried


class Threshold(NamedTuple):
    cost: float
    axis: int
    place: int  # the first at which ``above`` is taken
    below: int
    above: int


@dataclass(frozen=True, eq=False)
class Box:
    bounds: Bounds
    rows: Indices
    plan: Threshold


def fit(columns: Sequence[Column], axes: Sequence[int], costs: Floats) -> list[Box]:
    """At most a card's worth of boxes that fill the space.

    A column that is cut early can crowd out a better one. So the search is made again without the
    author's definitions if it fails, and in a small game without each heading while that helps.
    """
    search = _Search(columns, axes, costs)
    barred = frozenset(at for at, column in enumerate(columns) if column.name == LEAD)
    defined = {at for at, column in enumerate(columns) if column.is_defined}
    if defined and rank(search.without(barred))[0]:
        barred = min(barred, barred | defined, key=search.merit)
    while search.is_small and len(boxes := search.without(barred)) > _FEW_ROWS:
        fewer = (barred | {field} for field in _headings(boxes))
        if (better := min(barred, *fewer, key=search.merit)) == barred:
            break
        barred = better
    return search.without(barred)


def rank(boxes: list[Box]) -> tuple[float, int]:
    """The lower the better: the cost, and then the length."""
    return sum(box.plan.cost for box in boxes), len(boxes)


class _Search:
    def __init__(self, columns: Sequence[Column], axes: Sequence[int], costs: Floats) -> None:
        self.columns = columns
        self.axes = axes
        self.costs = costs
        self.is_small = costs.shape[1] < _SMALL
        bounds = tuple(range(column.size) for column in columns)
        self.whole = self.box(bounds, np.arange(costs.shape[1]))
        self.without = cache(self._without)
        self.cut = cache(self._cut)
        self.union = cache(self._union)

    def box(self, bounds: Bounds, rows: Indices) -> Box:
        plans = []
        for axis in self.axes:
            found, places = self._present(axis, rows)
            below, above = _sums(self._table(rows, places, len(found)))
            totals = below.min(axis=0) + above.min(axis=0)
            at = int(totals[:-1].argmin())
            high = int(above[:, at].argmin())
            low = int(below[:, at].argmin()) if at else high
            plans.append(Threshold(float(totals[at]), axis, int(found[at]), low, high))
        return Box(bounds, rows, min(plans))

    def merit(self, barred: frozenset[int]) -> tuple[float, int, int]:
        boxes = self.without(barred)
        return *rank(boxes), len(_headings(boxes))

    def _without(self, barred: frozenset[int]) -> list[Box]:
        """The best boxes that are found with no cut in these columns."""
        found = []
        for share in _SHARES if self.is_small else _SHARES[:1]:
            boxes = self.joined(self.divided(barred, 2 * CARD_ROWS, share))
            if len(boxes) > CARD_ROWS:  # joining can leave no two boxes that make a box
                boxes = self.divided(barred, CARD_ROWS, share)
            found.append(self.joined(self.polished(boxes)))
        return min(found, key=rank)

    def divided(self, barred: frozenset[int], most: int, share: float) -> list[Box]:
        boxes = [self.whole]
        used = list[int]()
        cuttable = (at for at in range(len(self.columns)) if at not in barred)
        unused = sorted(cuttable, key=self.axes.__contains__)
        while len(boxes) < most:
            # The plainest of the other fields is favoured, and an axis is the last resort.
            shares = dict.fromkeys(used, 1.0) | {
                field: share ** (3 if field in self.axes else 2 if at else 1)
                for at, field in enumerate(unused if len(used) < _MOST_FIELDS else ())
            }
            cuts = [
                (cut[0] * shares[field], box, field)
                for box in boxes
                for field in shares
                if box.plan.cost and (cut := self.cut(box, field))
            ]
            if not cuts:
                break
            _, box, field = max(cuts, key=lambda cut: cut[0])
            boxes.remove(box)
            boxes += self._halves(box, field)
            if field in unused:
                unused.remove(field)
                used.append(field)
        return boxes

    def polished(self, boxes: list[Box]) -> list[Box]:
        boxes = list(boxes)
        for i, j in [*combinations(range(len(boxes)), 2)] * _POLISHES:
            if union := self.union(boxes[i], boxes[j]):
                halves = self._halves(union, _differences(boxes[i], boxes[j])[0])
                if rank(halves) < rank([boxes[i], boxes[j]]):
                    boxes[i], boxes[j] = halves
        return boxes

    def joined(self, boxes: list[Box]) -> list[Box]:
        while True:
            joins = [
                (union.plan.cost - one.plan.cost - other.plan.cost, one, other, union)
                for one, other in combinations(boxes, 2)
                if (union := self.union(one, other))
            ]
            if not joins:
                return boxes
            rise, one, other, union = min(joins, key=lambda join: join[0])
            if len(boxes) <= CARD_ROWS and rise > _WORTH_A_ROW * rank(boxes)[0]:
                return boxes
            boxes = [box for box in boxes if box not in (one, other)] + [union]

    def _cut(self, box: Box, field: int) -> tuple[float, int] | None:
        """What the best cut in this column saves, and the first place above it."""
        found, places = self._present(field, box.rows)
        if len(found) < 2:
            return None
        along = [self._present(axis, box.rows) for axis in self.axes]
        most = max(2, _MOST_CELLS // (len(self.costs) * max(len(steps) for steps, _ in along)))
        stride = -(-len(found) // most)
        found = found[::stride]
        places = places // stride
        sides = []
        for steps, at in along:
            table = self._table(box.rows, places * len(steps) + at, len(found) * len(steps))
            table = table.reshape(-1, len(found), len(steps))
            low = table.cumsum(1)[:, :-1]
            high = table[:, ::-1].cumsum(1)[:, -2::-1]
            sides.append([_least(low), _least(high)])
        totals = np.min(sides, axis=0).sum(axis=0)
        saving = box.plan.cost - float(totals.min())
        if saving > _NOTHING * box.plan.cost:
            return saving, int(found[totals.argmin() + 1])
        return self._narrowing(box, field)

    def _narrowing(self, box: Box, field: int) -> tuple[float, int]:
        """No one cut mends a lone slip, so close in on the worst, and claim next to nothing."""
        plan = box.plan
        found, places = self._present(field, box.rows)
        is_above = self.columns[plan.axis].places[box.rows] >= plan.place
        own = places[self.costs[np.where(is_above, plan.above, plan.below), box.rows].argmax()]
        shed, at = max(((places < own).mean(), own), ((places > own).mean(), own + 1))
        return _NOTHING * plan.cost * float(shed), int(found[at])

    def _halves(self, box: Box, field: int) -> list[Box]:
        cut = self.cut(box, field)
        assert cut
        span = box.bounds[field]
        is_low = self.columns[field].places[box.rows] < cut[1]
        return [
            self.box(_with(box.bounds, field, range(span.start, cut[1])), box.rows[is_low]),
            self.box(_with(box.bounds, field, range(cut[1], span.stop)), box.rows[~is_low]),
        ]

    def _union(self, one: Box, other: Box) -> Box | None:
        field, *more = _differences(one, other)
        first = one.bounds[field]
        second = other.bounds[field]
        if more or (first.stop != second.start and second.stop != first.start):
            return None
        span = range(min(first.start, second.start), max(first.stop, second.stop))
        return self.box(_with(one.bounds, field, span), np.concatenate([one.rows, other.rows]))

    def _present(self, field: int, rows: Indices) -> tuple[Indices, Indices]:
        """The places that occur in these rows, and where each row's is among them."""
        places = self.columns[field].places[rows]
        occurs = np.bincount(places) > 0
        return np.flatnonzero(occurs), (occurs.cumsum() - 1)[places]

    def _table(self, rows: Indices, cells: Indices, size: int) -> Floats:
        return np.array([np.bincount(cells, costs[rows], size) for costs in self.costs], float)


def _sums(table: Floats) -> tuple[Floats, Floats]:
    """The sums below each place of the last axis, and from there up. Nothing is subtracted."""
    below, above = np.zeros((2, *table.shape[:-1], table.shape[-1] + 1))
    np.cumsum(table, axis=-1, out=below[..., 1:])
    np.cumsum(table[..., ::-1], axis=-1, out=above[..., -2::-1])
    return below, above


def _least(table: Floats) -> Floats:
    """The cost of the best threshold in each line."""
    below, above = _sums(table)
    return np.asarray((below.min(axis=0) + above.min(axis=0)).min(axis=-1))


def _headings(boxes: list[Box]) -> list[int]:
    return sorted({at for box in boxes for at in _differences(boxes[0], box)})


def _differences(one: Box, other: Box) -> list[int]:
    return [at for at, span in enumerate(one.bounds) if span != other.bounds[at]]


def _with(bounds: Bounds, field: int, span: range) -> Bounds:
    return (*bounds[:field], span, *bounds[field + 1 :])
