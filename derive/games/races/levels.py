"""One pass back through a turn in floats, for many starts at once.

Values have a row for each node and then for each result, and a column for each start. Each carries
a slope as its imaginary part. NumPy orders complex numbers by their real parts, so the slope of the
best move comes along for free.
"""

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from derive.games.races.model import Turn

Array = NDArray[Any]

_NODES_AT_ONCE = 16


class _Option(NamedTuple):
    """One move for each node of a level."""

    moves: Array
    rows: Any  # of the values that they lead to
    chances: Array | None  # by move and row; None if each move is sure to lead to its own row


class Level(NamedTuple):
    """Nodes that do not lead to each other. One with fewer moves than the rest repeats its last."""

    nodes: slice
    options: list[_Option]
    in_hand: int  # the least of any node


def best(values: Array, levels: list[Level], barred: Array | None) -> Array:
    """Fill in the nodes' rows, and return the first. ``barred`` is by move and column."""
    parts = values.view(float)
    for nodes, options, _ in levels:
        worths = []
        for moves, rows, chances in options:
            if chances is None:
                worth = values[rows]
            else:
                worth = chances.dot(parts.take(rows, 0)).view(complex)
            worths.append(worth if barred is None else np.where(barred[moves], -np.inf, worth))
        highest = np.maximum(worths[0], worths[-1], out=values[nodes])
        for worth in worths[1:-1]:
            np.maximum(highest, worth, out=highest)
    return np.asarray(values[0])


def levels_of(turn: Turn) -> list[Level]:
    """The last level comes first."""
    size = len(turn.states)
    row_of = {node: node for node in range(size)}
    row_of |= {~points: row for row, points in enumerate(turn.results, start=size)}
    ends = [0] * size
    end = size
    for node in reversed(range(size)):
        targets = (to for move in turn.offered[node] for _, to in turn.moves[move].outcomes)
        if end - node > _NODES_AT_ONCE or any(node < to < end for to in targets):
            end = node + 1
        ends[node] = end
    levels = []
    for end, group in groupby(range(size), ends.__getitem__):
        nodes = slice(next(group), end)
        offered = turn.offered[nodes]
        options = [
            _option(turn, [own[min(place, len(own) - 1)] for own in offered], row_of)
            for place in range(max(map(len, offered)))
        ]
        levels.append(Level(nodes, options, min(turn.in_hand[nodes])))
    return levels[::-1]


def _option(turn: Turn, numbers: list[int], row_of: dict[int, int]) -> _Option:
    moves = [turn.moves[number] for number in numbers]
    rows = [row_of[to] for move in moves for _, to in move.outcomes]
    if len(rows) == len(moves):
        return _Option(np.array(numbers), _index(rows), None)
    columns = {row: column for column, row in enumerate(dict.fromkeys(rows))}
    chances = np.zeros((len(moves), len(columns)))
    for line, move in zip(chances, moves, strict=True):
        for weight, to in move.outcomes:
            line[columns[row_of[to]]] = weight / move.total
    return _Option(np.array(numbers), np.array(list(columns)), chances)


def _index(rows: list[int]) -> slice | Array:
    """A slice if possible, as that copies nothing."""
    step = rows[1] - rows[0] if rows[1:] else 1
    stop = rows[-1] + step
    is_even = step and stop >= 0 and rows == list(range(rows[0], stop, step))
    return slice(rows[0], stop, step) if is_even else np.array(rows)
