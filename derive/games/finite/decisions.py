"""The strategy of a game file: which fields decide, and the runs of scores that agree."""

from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from derive.games.arrays import Flags, Indices, changes, ranks
from derive.games.finite.positions import NOBODY, Positions
from derive.games.finite.results import Answer
from derive.games.language import DRAW, STOP
from derive.games.rules import Number
from derive.games.strategy.spans import Line, Section, Span, Strategy
from derive.games.strategy.table import threshold

_ACTIONS = {1: (STOP,), 2: (DRAW,), 3: (STOP, DRAW)}  # a bit for each action that may be best


class Decisions:
    """The nodes with a choice. Each field is held as ranks among the values that it takes."""

    def __init__(self, answer: Answer, horizon: Number | None) -> None:
        graph = answer.graph
        assert isinstance(graph.states, Positions)
        self.positions, self.horizon, self.is_exact = graph.states, horizon, answer.is_exact
        self.nodes = nodes = np.flatnonzero(np.diff(graph.first_action) > 1)
        stops = graph.first_action[nodes]
        self.verdicts = answer.may_be_best[stops] + 2 * answer.may_be_best[stops + 1]
        self.origins, packing = graph.origins[nodes], self.positions.packing
        seats, keys, standings = self.positions.parts(self.origins)
        columns = packing.unpack(keys)
        levels, self.levels = ranks(columns["score"])
        self.scores = packing.values("score", levels)
        unkept = np.zeros(len(keys), np.intp)
        # From the slowest-changing to the fastest.
        self.fields = {
            "seat": ranks(seats + 1),
            "leaders": ranks(standings[:, 1]),
            "best": ranks(standings[:, 0]),
            **{name: ranks(columns.get(name, unkept)) for name in ("draws", "draw", "deck")},
        }
        self.varying = [name for name, (values, _) in self.fields.items() if len(values) > 1]
        # Above a horizon only some positions were solved, so their ties are left out.
        self._low_scores = sum(horizon is None or score <= horizon for score in self.scores)
        self.known = np.flatnonzero(self.levels < self._low_scores)

    @cached_property
    def strategy(self) -> Strategy:
        fields = self._deciding(self.known)
        beyond = np.flatnonzero(self.levels >= self._low_scores)
        lines = self._lines(self.known, fields) or [Line((), []) for _ in beyond[:1]]
        counts, places = self.fields["draws"]
        for line in lines:
            rows = beyond
            if "draws" in fields:  # the first score above the horizon is always among those solved
                rows = beyond[counts[places[beyond]] <= line.context[fields.index("draws")]]
            if rows.size:
                lowest = self.scores[self.levels[rows].min()]
                line.spans.append(Span(lowest, lowest, (STOP,)))
        thresholds = self._thresholds(fields, lines)
        stop_above = self.horizon if beyond.size else None
        return Strategy(self.is_exact, fields, lines, {}, stop_above, thresholds)

    @cached_property
    def section(self) -> Section:
        """The longest line of scores with all else equal, for the earliest seat with a choice."""
        rows = np.flatnonzero(self.fields["seat"][1] == 0)
        if not rows.size:
            return Section([], [], {}, False)
        groups = self._groups(rows, ("leaders", "best", "draws"))
        places = groups * len(self.scores) + self.levels[rows]
        firsts = np.unique(places, return_index=True)[1]
        longest = np.bincount(groups[firsts]).argmax()
        shown = rows[firsts[groups[firsts] == longest]]
        held = [name for name in self.varying if name in ("seat", "best", "draws")]
        return Section(
            list(self.positions.representatives(self.origins[shown])),
            [self.scores[level] for level in self.levels[shown]],
            {name: self._values(name, shown[:1])[0] for name in held},
            int(np.count_nonzero(groups == longest)) > len(shown),
        )

    def _deciding(self, rows: Indices) -> tuple[str, ...]:
        """The fewest fields that settle the play together with the score."""
        always = tuple(name for name in self.varying if name == "seat")
        others = self.varying[len(always) :]
        choices = (
            always + some for size in range(len(others)) for some in combinations(others, size)
        )
        return next((names for names in choices if self._settles(rows, names)), (*self.varying,))

    def _settles(self, rows: Indices, fields: tuple[str, ...]) -> bool:
        places = self._groups(rows, fields) * len(self.scores) + self.levels[rows]
        codes = np.sort(4 * places + self.verdicts[rows])
        return not (changes(codes) & ~changes(codes // 4)).any()

    def _groups(self, rows: Indices, fields: tuple[str, ...]) -> Indices:
        """A number for each row that is the same where the fields are, and sorts as they do."""
        groups = np.zeros(len(rows), np.intp)
        for name in fields:
            values, places = self.fields[name]
            groups = ranks(groups * len(values) + places[rows])[1]
        return groups

    def _lines(self, rows: Indices, fields: tuple[str, ...]) -> list[Line]:
        groups = self._groups(rows, fields)
        order = np.lexsort((self.levels[rows], groups))
        rows, is_new_line = rows[order], changes(groups[order])
        starts_span = is_new_line | changes(self.verdicts[rows])
        if "best" in fields:
            starts_span |= changes(self.standing(rows))
        starts = np.flatnonzero(starts_span)
        ends = np.append(starts[1:], len(rows))[: len(starts)] - 1
        columns = self.levels[rows[starts]], self.levels[rows[ends]], self.verdicts[rows[starts]]
        spans = [
            Span(self.scores[low], self.scores[high], _ACTIONS[verdict])
            for low, high, verdict in zip(*(column.tolist() for column in columns), strict=True)
        ]
        values = [self._values(name, rows[is_new_line]) for name in fields]
        edges = pairwise([*np.flatnonzero(is_new_line[starts]).tolist(), len(spans)])
        return [
            Line(tuple(column[line] for column in values), spans[first:after])
            for line, (first, after) in enumerate(edges)
        ]

    def standing(self, rows: Indices) -> Indices:
        """-1, 0 or 1, as the score is behind, level with or ahead of the best."""
        rank = {score: rank for rank, score in enumerate(self.positions.table.scores)}
        own = np.array([rank[score] for score in self.scores])[self.levels[rows]]
        values, places = self.fields["best"]
        return np.asarray(np.sign(own - values[places[rows]]))

    def _values(self, name: str, rows: Indices) -> list[Any]:
        values, places = self.fields[name]
        packing, chosen = self.positions.packing, values[places[rows]]
        match name:
            case "best":
                return [None if r == NOBODY else self.positions.table.scores[r] for r in chosen]
            case "draw" | "deck":
                return packing.values(name, chosen)
        return list(chosen.tolist())

    def _thresholds(self, fields: tuple[str, ...], lines: list[Line]) -> dict[str, Number]:
        named: dict[str, Line] = {}
        if lines and not fields:
            named["stop_at"] = lines[0]
        elif fields == ("draws",):
            named = {f"stop_at.draw.{line.context[0]}": line for line in lines}
        for seat, rows in self._unopposed():
            if self._settles(rows, ()):
                named |= {f"stop_at.seat.{seat}": line for line in self._lines(rows, ())}
        found = {
            name: threshold(line.spans, STOP.__eq__, is_exact=self.is_exact)
            for name, line in named.items()
        }
        return {name: score for name, score in found.items() if score is not None}

    def _unopposed(self) -> list[tuple[int, Indices]]:
        """Each seat's decisions while nobody stands, if there are several seats."""
        if len(self.positions.table.standings) == 1:
            return []
        (seats, places), (counts, leaders) = self.fields["seat"], self.fields["leaders"]
        is_free: Flags = counts[leaders] == 0
        return [
            (s, np.flatnonzero(is_free & (places == at))) for at, s in enumerate(seats.tolist())
        ]
