"""The table of decisions of a solved graph, and the thresholds that have names."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from derive.games.arrays import Flags, Indices, Integers, in_order, narrowest, ranks
from derive.games.finite.codes import Levels
from derive.games.finite.positions import NOBODY, Positions
from derive.games.finite.results import Results
from derive.games.graph import Choices, Graph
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

_ROWS = 100_000  # that are unpacked at once
_MOST_HELD = 3  # fields that a figure keeps fixed


def of_nodes(results: Results, nodes: Indices) -> Decisions:
    """A row for each of these nodes, which offer a choice."""
    graph = results.game
    policy = results.policy
    kinds, verdicts = _verdicts(graph, policy.may_be_best)
    verdicts_used, verdicts = in_order(verdicts[nodes])
    taken = graph.kinds[policy.actions][nodes]
    taken_used, played = in_order(taken, key=lambda kind: name_order(graph.names[kind]))
    has_opening = len(graph.actions(graph.start)) > 1
    decisions = Decisions(
        [kinds[verdict] for verdict in verdicts_used],
        verdicts,
        [graph.names[kind] for kind in taken_used],
        played,
        results.is_exact,
        _of_python(graph, nodes),
        opening=graph.name(policy.action(graph.start)) if has_opening else None,
        is_any_tie_break_safe=graph.players == 1 and not (graph.discount == 1 and graph.has_cycles),
    )
    if isinstance(graph.states, Positions):
        return _of_file(decisions, graph.states, graph.origins, nodes)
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
    graph = results.game
    if graph.players > 1 or decisions.has_close_calls or not (axis := decisions.lone_number):
        return {}
    assert isinstance(graph, Graph)
    order = np.argsort(axis.places)
    played = np.flatnonzero(results.policy.actions)[nodes[order]]
    ends = np.minimum.reduceat(graph.targets, graph.first_outcome[:-1])[played] >= graph.size
    is_one_way = len(set(graph.kinds[played[ends]].tolist())) == 1
    if ends[0] or np.count_nonzero(np.diff(ends)) != 1 or not is_one_way:
        return {}
    return {stop_name(): axis.numbers[axis.places[order[ends.argmax()]]]}


def _verdicts(game: Choices, is_best: Flags) -> tuple[list[tuple[ActionName, ...]], Integers]:
    """Lists of best actions, built up one place at a time, and each node's list."""
    names = game.names
    kinds: list[tuple[ActionName, ...]] = [(name,) for name in names]
    firsts = game.firsts(is_best)
    verdicts = game.kinds[firsts].astype(np.int32)
    actions = np.flatnonzero(is_best & ~firsts).astype(game.first_action.dtype)
    nodes = game.first_action.searchsorted(actions, side="right") - 1
    places = np.arange(len(nodes)) - np.searchsorted(nodes, nodes)
    order = np.argsort(places, kind="stable")
    for now in np.split(order, np.cumsum(np.bincount(places))[:-1]):
        earlier = verdicts[nodes[now]].astype(np.intp)
        codes, longer = ranks(earlier * len(names) + game.kinds[actions[now]])
        verdicts[nodes[now]] = len(kinds) + longer
        kinds += [(*kinds[code // len(names)], names[code % len(names)]) for code in codes.tolist()]
    return kinds, verdicts


def _of_python(graph: Choices, nodes: Indices) -> Iterator[Column]:
    if graph.seats is not None:
        yield Column(SEAT, graph.seats[nodes], range(1, graph.players + 1), subject="the seat")
    states = graph.states.representatives(graph.origins[nodes])
    yield from of_states(states, taken=[SEAT])


def _of_file(
    decisions: Decisions, positions: Positions, origins: Indices, nodes: Indices
) -> Decisions:
    packing = positions.packing
    is_alone = len(positions.table.standings) == 1

    def codes_of(field: str, count: int, part: Callable[[Integers], Integers]) -> Integers:
        codes = np.empty(len(nodes), narrowest(count))
        for first in range(0, len(nodes), _ROWS):
            some = origins[nodes[first : first + _ROWS]]
            keys = positions.keys[some] if is_alone else positions.parts(some)[1]
            codes[first : first + _ROWS] = part(packing.digit(keys, field))
        return codes

    def read(field: str | int) -> tuple[Any, Integers]:
        if isinstance(field, int):
            deck = packing.deck
            assert deck
            times = codes_of("deck", deck.most[field] + 1, partial(deck.times_of, field))
            used, places = in_order(times, key=lambda each: -each if deck.faces.is_deck else each)
            left = [deck.most[field] - each for each in used]
            return left if deck.faces.is_deck else used, places
        used, places = in_order(codes_of(field, packing.radices[field], lambda codes: codes))
        values = packing.values(field, np.array(used, np.intp))
        if not isinstance(packing.digits.get(field), Levels):
            return values, places
        order, places = in_order(places, key=lambda at: (values[at] is not None, values[at]))
        return [values[at] for at in order], places

    score, turn = of_turn(read, packing.program, packing.memory)
    if is_alone:
        return replace(decisions, source=turn, score=score)
    seats, _, standings = positions.parts(origins[nodes])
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
