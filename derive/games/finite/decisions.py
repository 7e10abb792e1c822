"""The table of decisions of a solved graph, and the thresholds that have names."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from derive.games.arrays import Indices, members, owners, ranks
from derive.games.finite.positions import NOBODY, Positions
from derive.games.finite.results import Results
from derive.games.graph import Graph
from derive.games.language import Name
from derive.games.rules import ActionName, Number
from derive.games.strategy import (
    DRAWS,
    LEAD,
    LEADERS,
    SEAT,
    TO_BEAT,
    WHOLE_STATE,
    Column,
    Decisions,
    Line,
    name_order,
    of_states,
    of_turn,
    stop_name,
)

_MOST_HELD = 3  # fields that a figure keeps fixed


def of_nodes(results: Results, nodes: Indices) -> Decisions:
    """A row for each of these nodes, which offer a choice."""
    graph = results.graph
    actions, first = members(graph.first_action, nodes)
    names, numbers = _numbered(graph.names[actions])
    kinds, verdicts = _verdicts(names, numbers, results.may_be_best[actions], first)
    taken, played = ranks(numbers[first[:-1] + results.policy[nodes] - graph.first_action[nodes]])
    has_cycles = graph.discount == 1 and (graph.targets <= graph.sources).any()
    decisions = Decisions(
        kinds,
        verdicts,
        [names[number] for number in taken.tolist()],
        played,
        results.is_exact,
        _of_python(graph, nodes),
        opening=graph.names[results.policy[graph.start]] if graph.start in nodes else None,
        is_any_tie_break_safe=graph.players == 1 and not has_cycles,
    )
    if isinstance(graph.states, Positions):
        return _of_file(decisions, graph.states, graph.origins[nodes])
    return decisions


def held(decisions: Decisions) -> list[Column]:
    """The fields that a figure along the score should keep fixed."""
    first = islice(decisions.columns(), _MOST_HELD + 4)
    varying = [each for each in first if each.varies and each.name != WHOLE_STATE]
    if not decisions.is_stop_or_draw:
        return varying[: _MOST_HELD + 1]
    return [column for column in varying if not column.is_detail][: _MOST_HELD + 1]


def file_thresholds(known: Decisions, every: Decisions, players: int) -> dict[str, Number]:
    """For the game, for each count of draws, or for each seat while nobody stands."""
    named: dict[str, Line] = {}
    fields = [column.name for column in known.fields]
    if known.score is None:
        return {}
    if not fields:
        named = {stop_name(): line for line in known.strategy.lines}
    elif fields == [DRAWS]:
        named = {stop_name(draws=line.draws[0]): line for line in known.strategy.lines}
    for seat, unopposed in _unopposed(every) if players > 1 else ():
        if unopposed.score and unopposed.settled_by(unopposed.score):
            named |= {stop_name(seat=seat): line for line in unopposed.along(unopposed.score).lines}
    found = {
        name: line.threshold(lambda action: action == known.stop) for name, line in named.items()
    }
    return {name: score for name, score in found.items() if score is not None}


def python_threshold(results: Results, nodes: Indices, decisions: Decisions) -> dict[str, Number]:
    """Where states are numbers, and play goes on below one and simply ends from there up."""
    graph = results.graph
    if graph.players > 1 or decisions.has_close_calls or not (axis := decisions.lone_number):
        return {}
    order = np.argsort(axis.places)
    played = results.policy[nodes[order]]
    ends = np.minimum.reduceat(graph.targets, graph.first_outcome[:-1])[played] >= graph.size
    is_one_way = len(set(graph.names[played[ends]])) == 1
    if ends[0] or np.count_nonzero(np.diff(ends)) != 1 or not is_one_way:
        return {}
    return {stop_name(): axis.numbers[axis.places[order[ends.argmax()]]]}


def _numbered(names: Any) -> tuple[list[ActionName], Indices]:
    """The distinct names, and the place of each among them."""
    listed = names.tolist()
    found = sorted(set(listed), key=name_order)
    places = {name: place for place, name in enumerate(found)}
    return found, np.fromiter(map(places.__getitem__, listed), np.intp, len(listed))


def _verdicts(
    names: list[ActionName], numbers: Indices, is_best: Any, first: Indices
) -> tuple[list[tuple[ActionName, ...]], Indices]:
    """The distinct lists of best actions, built up one place at a time, and each row's list."""
    rows = owners(first)[is_best]
    numbers = numbers[is_best]
    places = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kinds: list[tuple[ActionName, ...]] = [()]
    verdicts = np.zeros(len(first) - 1, np.intp)
    order = np.argsort(places, kind="stable")
    for now in np.split(order, np.cumsum(np.bincount(places))[:-1]):
        codes, longer = ranks(verdicts[rows[now]] * len(names) + numbers[now])
        verdicts[rows[now]] = len(kinds) + longer
        kinds += [(*kinds[code // len(names)], names[code % len(names)]) for code in codes.tolist()]
    return kinds, verdicts


def _of_python(graph: Graph, nodes: Indices) -> Iterator[Column]:
    if graph.seats is not None:
        yield Column(SEAT, graph.seats[nodes], range(1, graph.players + 1), subject="the seat")
    states = graph.states.representatives(graph.origins[nodes])
    yield from of_states(states, taken=[SEAT])


def _of_file(decisions: Decisions, positions: Positions, origins: Indices) -> Decisions:
    seats, keys, standings = positions.parts(origins)
    packing = positions.packing
    codes = packing.unpack(keys)

    def read(field: str) -> tuple[Any, Indices]:
        found, places = ranks(codes[field])
        if field == "deck" and packing.deck:
            return packing.deck.counts(found), places
        return packing.values(field, found), places

    score, turn = of_turn(read, packing.program, packing.memory)
    if len(positions.table.standings) == 1:
        return replace(decisions, source=turn, score=score)
    results = positions.table.scores
    best, holders = standings.T
    is_score = packing.program.payoff.tree == Name("score") and results == sorted(results)
    lead = None
    if score and is_score:
        rank_of = {value: rank for rank, value in enumerate(results)}
        own = np.array([rank_of[value] for value in score.numbers], np.intp)[score.places]
        lead = Column(LEAD, np.sign(own - best) + 1, [-1, 0, 1])
    found, places = ranks(best)
    to_beat = [results[rank] for rank in found.tolist() if rank != NOBODY]
    nobody = ["none"] * (len(found) - len(to_beat))
    if to_beat != sorted(to_beat):  # the lowest result wins
        places = np.where(places < len(nobody), places, len(found) - 1 + len(nobody) - places)
    name = TO_BEAT if lead else "Result to beat"
    contest = [
        _counts(SEAT, seats + 1, "the seat"),
        _counts(LEADERS, holders, "the number of leaders"),
        Column(name, places, sorted(to_beat), nobody, subject=f"the {name.lower()}"),
    ]
    return replace(decisions, source=chain(contest, turn), score=score, lead=lead)


def _counts(name: str, counts: Indices, subject: str) -> Column:
    found, places = ranks(counts)
    return Column(name, places, found.tolist(), subject=subject)


def _unopposed(decisions: Decisions) -> Iterator[tuple[int, Decisions]]:
    """Each seat's decisions while nobody stands."""
    seats = decisions.column(SEAT)
    leaders = decisions.column(LEADERS)
    is_free = np.array(leaders.numbers)[leaders.places] == 0
    for place, seat in enumerate(seats.numbers):
        yield int(seat), decisions.only(np.flatnonzero(is_free & (seats.places == place)))
