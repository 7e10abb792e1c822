"""One turn of a ``Program``, in an order in which it can be solved.

The search gives layers of states. If each move leads to the very next layer, that is the order.
Otherwise the states are taken in waves, each state once all that lead to it have been. Only a game
that is small, narrow or has cycles keeps its outcomes, in a graph.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from derive import limits, progress
from derive.games.arrays import Flags, Indices, Integers, distinct, narrowest, offsets
from derive.games.finite import structure
from derive.games.finite.layers import Finder, Layers, blocks_of
from derive.games.finite.moves import Mover
from derive.games.finite.positions import Positions
from derive.games.finite.search import Search
from derive.games.graph import Choices, Graph
from derive.games.stage import Block

_STORED_UP_TO = 100_000  # outcomes; making so few again would cost more than they take
_WIDE_FROM = 1_000  # states in a layer of the search
_STATES = 20_000  # whose moves are made at once


class _Order(NamedTuple):
    keys: Integers
    offers: Flags  # by state and action
    cuts: Indices
    outcomes_before: Indices
    reaches: Indices


def unfold(mover: Mover, watcher: Callable[[Search], None], *, must_store: bool) -> Choices:
    search = Search(mover, watcher, must_store=must_store)
    search.run()
    cuts = np.array(search.cuts)
    found = _Order(
        search.keys.filled,
        search.offers.filled,
        cuts,
        np.array(search.outcomes_before),
        np.append(cuts[2:], cuts[-1]),
    )
    budget = mover.budget
    if must_store or search.outcomes <= _STORED_UP_TO:
        return _stored(mover, found)
    if search.is_graded:
        return _layers(mover, found, 0)
    is_wide = search.states >= _WIDE_FROM * (len(cuts) - 1)
    if (search.is_large or is_wide) and (waves := _in_waves(mover, found)):
        return _layers(mover, waves, 0)
    if search.is_large and not budget.no_limits:
        limit = limits.STATES if search.states > limits.STATES else limits.OUTCOMES
        raise budget.refusal(limit, ", which holds where states can repeat")
    return _stored(mover, found)


def _layers(mover: Mover, order: _Order, start: int) -> Layers:
    program = mover.program
    offers = order.offers
    size = len(order.keys)
    dtype: Any = np.int32 if offers.size < 2**31 else np.int64
    first_action = np.zeros(size + 1, dtype)
    for is_offered in offers.T:
        first_action[1:] += is_offered
    np.cumsum(first_action, dtype=dtype, out=first_action)
    kinds = np.arange(len(program.actions), dtype=narrowest(len(program.actions)))
    return Layers(
        title=mover.budget.title,
        states=Positions(mover.packing, mover.view, order.keys),
        origins=np.arange(size, dtype=dtype),
        first_action=first_action,
        kinds=np.tile(kinds, size)[offers.ravel()],
        names=[action.name for action in program.actions],
        start=start,
        discount=program.discount_factor,
        mover=mover,
        keys=order.keys,
        layer_cuts=order.cuts,
        outcomes_before=order.outcomes_before,
        reaches=order.reaches,
    )


def _stored(mover: Mover, found: _Order) -> Graph:
    """A move nearly always raises the key, so sorted keys mostly need no search for an order."""
    keys = mover.packing.in_order(found.keys)
    places = np.argsort(keys)
    cuts = np.array([0, len(keys)])
    order = _Order(keys[places], found.offers[places], cuts, np.zeros(2, np.intp), cuts[1:])
    graph = _layers(mover, order, int(places.argmin())).graph()
    return structure.arranged(graph)


def _in_waves(mover: Mover, found: _Order) -> _Order | None:
    """Kahn's method. None if there are cycles, other than a draw that may change nothing."""
    keys = found.keys
    find = Finder(keys)

    def moves_from(nodes: Indices) -> Iterator[tuple[Block, Flags]]:
        """With the outcomes that lead to another state."""
        for first in range(0, len(nodes), _STATES):
            some = nodes[first : first + _STATES]
            states = mover.packing.unpack(keys[some])
            for _, block in blocks_of(mover, states, found.offers[some].T, find, is_paid=False):
                yield block, block.targets != some[block.nodes]

    mover.formulas.renew()
    arriving = np.zeros(len(keys) + 2, np.int32)  # the last two are the endings
    one = np.int32(1)
    for layer, (low, high) in enumerate(pairwise(found.cuts), start=1):
        for block, leaves in moves_from(np.arange(low, high)):
            if not (leaves & (block.weights > 0)).any(axis=0).all():
                return None
            np.add.at(arriving, block.targets[leaves], one)
        if arriving[0]:
            return None
        progress.tell("Counting the moves", layer, len(found.cuts) - 1)

    mover.formulas.renew()
    first_reader = np.full(len(keys), len(keys), np.int32)  # the wave that first leads to each
    waves: list[Integers] = [np.zeros(1, np.int32)]
    outcomes = []
    furthest = [0]  # by wave: the last that holds a state which it was the first to lead to
    while len(waves[-1]):
        wave = len(waves) - 1
        ready = []
        outcomes.append(0)
        for block, leaves in moves_from(waves[-1]):
            outcomes[-1] += block.targets.size
            targets = block.targets[leaves & (block.targets >= 0)]
            np.subtract.at(arriving, targets, one)
            np.minimum.at(first_reader, targets, np.int32(wave))
            ready.append(targets[arriving[targets] == 0].astype(np.int32))
        waves.append(distinct(np.concatenate(ready)))
        furthest.append(wave + 1)
        if len(waves[-1]):
            furthest[first_reader[waves[-1]].min()] = wave + 1
        progress.tell("Ordering the states", wave, None)
    cuts = offsets(list(map(len, waves[:-1])))
    if cuts[-1] < len(keys):
        return None
    nodes = np.concatenate(waves)
    reaches = cuts.take(np.maximum.accumulate(furthest[:-1]) + 1, mode="clip")
    return _Order(keys[nodes], found.offers[nodes], cuts, offsets(outcomes), reaches)
