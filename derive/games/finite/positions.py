"""From the nodes of a game file's graph to its positions, and back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from derive.games.arrays import Indices, Integers, offsets
from derive.games.budget import Budget
from derive.games.finite.packing import Packing
from derive.games.language import Position, View
from derive.games.rules import Number, State

NOBODY = -1  # in place of the rank of the best score


class Standings(NamedTuple):
    """What the seats can find when their turn comes."""

    scores: list[Number]  # the results that a turn can stop on, worst first
    can_bust: bool
    # For each seat, a row for each standing: the rank of the best score, and how many hold it.
    standings: list[Indices]
    ties: str = "split"


ALONE = Standings([], False, [np.array([[NOBODY, 0]])])


@dataclass(frozen=True)
class Positions:
    """An origin counts through the seats, then the keys of a turn, then the seat's standings."""

    packing: Packing
    view: View
    keys: Integers
    table: Standings = ALONE

    def parts(self, origins: Indices) -> tuple[Indices, Integers, Indices]:
        """The seat, from 0, the key and the standing of each origin."""
        counts = np.array([len(standings) for standings in self.table.standings])
        seats = np.searchsorted(self._first_origin, origins, side="right") - 1
        places, rows = np.divmod(origins - self._first_origin[seats], counts[seats])
        standings = np.concatenate(self.table.standings)[offsets(counts)[seats] + rows]
        return seats, self.keys[places], standings

    def representatives(self, origins: Indices) -> list[State]:
        """One position for each origin. Where several seats could lead, the first of them do."""
        seats, keys, standings = self.parts(origins)
        positions = list(map(self.view.state, self.packing.scopes(self.packing.unpack(keys))))
        if len(self.table.standings) == 1:
            return positions
        is_later = self.table.ties == "later"
        return [
            position._replace(
                seat=seat + 1,
                best=None if rank == NOBODY else self.table.scores[rank],
                leaders=(seat,) if holders and is_later else tuple(range(1, holders + 1)),
            )
            for position, seat, (rank, holders) in zip(
                positions, seats.tolist(), standings.tolist(), strict=True
            )
        ]

    def origin(self, state: State) -> int | None:
        if not isinstance(state, tuple) or len(state) != len(self._start):
            return None
        try:
            key = self.packing.key(self.view.scope(state))
        except (TypeError, ValueError, LookupError, OverflowError):  # no position has such a field
            return None
        seat, best, leaders = state[-3:] if self.view.has_seats else (1, None, ())
        row = self._row(seat, best, leaders)
        if key is None or row is None:
            return None
        rank = int(np.searchsorted(self.keys, key, sorter=self._order))
        if rank == len(self.keys) or self.keys[place := int(self._order[rank])] != key:
            return None
        seat = int(seat) - 1
        return int(self._first_origin[seat]) + place * len(self.table.standings[seat]) + row

    def listed(self, origins: Indices, budget: Budget) -> Iterator[State]:
        budget = budget.advising("Look the positions up one by one.")
        count = 0
        for position in self.representatives(origins):
            if not (self.view.has_seats and position.leaders):
                yield position
                continue
            for leaders in self._leaders(position):
                count += 1
                yield position._replace(leaders=leaders)
            budget.check_size(count, 0)

    def fields(self, states: Sequence[State]) -> list[str]:
        fields: tuple[str, ...] = self._start._fields
        if not isinstance(self._start, Position):
            return list(fields)
        kept = [name in self.packing.radices for name in fields[:4]]
        is_contest = len(self.table.standings) > 1
        return list(compress(fields, [*kept, *[is_contest] * 3]))

    @cached_property
    def _start(self) -> State:
        return self.view.state(self.packing.first)

    def _row(self, seat: int, best: Number | None, leaders: tuple[int, ...]) -> int | None:
        try:
            row = self._rows.get((seat, best, len(leaders)))
            is_possible = row is not None and [*leaders] == sorted({*leaders} & {*range(1, seat)})
        except TypeError:
            return None
        return row if is_possible else None

    def _leaders(self, position: Position) -> Iterable[tuple[int, ...]]:
        """Every group of seats that could lead in place of this position's."""
        # Any earlier seat can bust or do worse, unless there is no bust and no worse result.
        if position.best is None or not (
            self.table.can_bust or position.best != self.table.scores[0]
        ):
            return [position.leaders]
        return combinations(range(1, position.seat), len(position.leaders))

    @cached_property
    def _first_origin(self) -> Indices:
        return offsets([len(self.keys) * len(rows) for rows in self.table.standings])

    @cached_property
    def _order(self) -> Indices:
        return np.argsort(self.keys, kind="stable")

    @cached_property
    def _rows(self) -> dict[tuple[int, Number | None, int], int]:
        return {
            (seat, None if rank == NOBODY else self.table.scores[rank], holders): row
            for seat, standings in enumerate(self.table.standings, start=1)
            for row, (rank, holders) in enumerate(standings.tolist())
        }
