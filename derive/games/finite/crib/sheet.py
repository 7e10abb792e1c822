"""The positions with a choice, as a table: the columns that decide, and the action played."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from derive.games.arrays import Indices, changes, members, owners, ranks, settles
from derive.games.finite.choices import Choices
from derive.games.finite.decisions import Decisions
from derive.games.finite.results import Answer
from derive.games.rules import ActionName
from derive.games.strategy import columns
from derive.games.strategy.columns import Column
from derive.games.strategy.spans import CARD_ROWS, LEAD, SCORE

_MOST_COLUMNS = 32
_MOST_ENTRIES = 8_000_000  # positions times names of actions
_AXES_TRIED = 3
_SMALL = 2_000  # positions


@dataclass(frozen=True, eq=False)
class Sheet:
    answer: Answer
    nodes: Indices
    names: list[ActionName]  # those that a card may use
    columns: list[Column]
    axes: list[tuple[int, ...]]  # each is a set of columns that one card may have thresholds in

    @cached_property
    def played(self) -> Indices:
        return self.answer.policy[self.nodes]

    @cached_property
    def offers(self) -> Indices:
        """By name and position: the action, or -1 if it is not on offer."""
        graph = self.answer.graph
        actions, first = members(graph.first_action, self.nodes)
        offers = np.full((len(self.names) + 1, len(self.nodes)), -1)
        offers[_numbered(graph.names[actions], self.names), owners(first)] = actions
        return offers[:-1]

    @cached_property
    def taken(self) -> Indices:
        """The same, with the first action in place of one that is not on offer."""
        return np.where(self.offers < 0, self.answer.graph.first_action[self.nodes], self.offers)

    @cached_property
    def depths(self) -> Indices:
        """How far each position is from a change of play or an end, along the first axis."""
        axis = self.axes[0]
        lines = np.zeros(len(self.nodes), np.intp)
        for column in (c for at, c in enumerate(self.columns) if at not in axis):
            lines = regrouped(lines, column)
        along = self.columns[axis[0]]
        order = np.argsort(lines * along.size + along.places)
        is_edge = changes(lines[order]) | changes((self.offers == self.played).argmax(0)[order])
        edges, runs = np.append(np.flatnonzero(is_edge), len(order)), np.cumsum(is_edge)
        depths, at = np.empty_like(order), np.arange(len(order))
        depths[order] = np.minimum(at - edges[runs - 1], edges[runs] - 1 - at)
        return depths


def sheet_of(answer: Answer, decisions: Decisions | Choices) -> Sheet:
    graph, is_file = answer.graph, isinstance(decisions, Decisions)
    if isinstance(decisions, Decisions):
        nodes = decisions.nodes[decisions.known]
    else:
        nodes = np.array(list(decisions.nodes.values()), np.intp)
    if not nodes.size:
        return Sheet(answer, nodes, [], [], [])
    taken = graph.names[answer.policy[nodes]]
    names = sorted(set(taken.tolist()), key=lambda name: (isinstance(name, str), name))
    played = _numbered(taken, names)
    if isinstance(decisions, Decisions):
        found = _deciding(columns.of_file(decisions), played)
    else:
        seats = [] if graph.seats is None else [_seats(graph.seats[nodes], graph.players)]
        found = _deciding([*seats, *columns.of_states([*decisions.nodes], played)], played)
    most = min(2 * CARD_ROWS, max(2, _MOST_ENTRIES // len(nodes)))
    names = [names[at] for at in sorted(np.argsort(-np.bincount(played), kind="stable")[:most])]
    # A column that never varies serves as the axis where no number does.
    found.append(Column("", np.zeros(len(nodes), np.intp), [0]))
    if is_file:
        axes = [tuple(at for at, c in enumerate(found) if c.name in (SCORE, LEAD))]
    else:
        numeric = [at for at, column in enumerate(found[:-1]) if not column.words]
        axes = [(at,) for at in sorted(numeric, key=lambda at: (-found[at].size, -at))]
    return Sheet(
        answer, nodes, names, found, [*filter(None, axes)][:_AXES_TRIED] or [(len(found) - 1,)]
    )


def regrouped(groups: Indices, column: Column) -> Indices:
    """Groups that also agree in this column."""
    finer = groups * column.size + column.places
    return finer if finer.max() < 2**31 else ranks(finer)[1]


def _deciding(found: Iterable[Column], played: Indices) -> list[Column]:
    """The columns that vary. In a large game, only up to the one with which they settle the play.

    A later one adds nothing, but it may say in two rows what the others need twenty for.
    """
    kept, groups = [], np.zeros(len(played), np.intp)
    for column in found:
        if column.places.min() < column.places.max():
            kept.append(column)
            groups = regrouped(groups, column)
            if len(kept) == _MOST_COLUMNS or (len(played) > _SMALL and settles(groups, played)):
                break
    return kept


def _seats(seats: Indices, players: int) -> Column:
    return Column("Seat", seats, range(1, players + 1))


def _numbered(taken: Indices, names: list[ActionName]) -> Indices:
    """The place of each among the names, or -1."""
    places = {name: place for place, name in enumerate(names)}
    return np.fromiter(map(places.get, taken.tolist(), repeat(-1)), np.intp, len(taken))
