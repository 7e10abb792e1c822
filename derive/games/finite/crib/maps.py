"""The best actions over a plane, in a game where two numbers settle them and one does not."""

from itertools import combinations, compress

import numpy as np

from derive.games.arrays import Indices, changes, distinct, settles
from derive.games.finite.crib.sheet import Sheet, regrouped
from derive.games.strategy.columns import Column
from derive.games.strategy.spans import LEAD, SCORE, Map, Run, Span

_MOST_NAMES = 4


def map_of(sheet: Sheet) -> Map | None:
    graph = sheet.answer.graph
    if not sheet.nodes.size:
        return None
    # An action that is never played may still tie, so the sheet's own names are not enough.
    is_best = sheet.answer.may_be_best & np.isin(graph.action_nodes, sheet.nodes)
    names = list(dict.fromkeys(graph.names[is_best].tolist()))
    if len(names) > _MOST_NAMES:
        return None
    bits = sum((is_best & (graph.names == name)) << bit for bit, name in enumerate(names))
    verdicts = np.add.reduceat(bits, graph.first_action[:-1])[sheet.nodes]
    numeric = [column for column in sheet.columns if not column.words and column.name != LEAD]
    if any(settles(column.places, verdicts) for column in numeric):
        return None
    for across, up in combinations(numeric, 2):
        if settles(regrouped(across.places, up), verdicts):
            if across.name == SCORE:
                across, up = up, across
            return _map(across, up, verdicts, names)
    return None


def _map(across: Column, up: Column, verdicts: Indices, names: list[str]) -> Map:
    cells, firsts = np.unique(across.places * up.size + up.places, return_index=True)
    (xs, ys), verdicts = np.divmod(cells, up.size), verdicts[firsts]
    starts = np.flatnonzero(changes(xs) | changes(verdicts))
    ends = np.append(starts[1:], len(cells)) - 1
    actions = {
        verdict: tuple(compress(names, (verdict >> bit & 1 for bit in range(len(names)))))
        for verdict in distinct(verdicts).tolist()
    }
    runs = [
        Run(across.numbers[x], Span(up.numbers[low], up.numbers[high], actions[verdict]))
        for x, low, high, verdict in np.column_stack(
            [xs[starts], ys[starts], ys[ends], verdicts[starts]]
        ).tolist()
    ]
    neighbours = distinct((ys[:-1] * up.size + ys[1:])[xs[:-1] == xs[1:]]).tolist()
    step = min(up.numbers[pair % up.size] - up.numbers[pair // up.size] for pair in neighbours)
    return Map(across.name, up.name, runs, step)
