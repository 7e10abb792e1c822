"""The chance of each result, found by pushing chances forward through a graph with no choices."""

from collections import defaultdict
from collections.abc import Iterator

from flint import fmpq

from derive import limits
from derive.games.budget import Budget
from derive.games.finite import linear
from derive.games.finite.results import Results
from derive.games.finite.structure import Successors, components
from derive.games.graph import Graph
from derive.games.rules import Number, number

_ZERO = fmpq(0)

# The first seat's result so far, the column that its rewards are now read from, and their discount.
_Progress = tuple[Number, int, Number]
# For each node, its chance (or its expected visits) by the progress made before it.
_Masses = defaultdict[int, dict[_Progress, fmpq]]


def results(played: Graph, budget: Budget) -> dict[Number, fmpq] | None:
    """The first seat's results with their chances, or None if there are infinitely many."""
    flow = _Flow(played, budget)
    successors = Successors(played)
    order = [
        (nodes, bool(nodes[1:]) or nodes[0] in successors(nodes[0]))
        for nodes in components(successors, played.start)
    ]
    if played.discount < 1 and any(repeats for _, repeats in order):
        flow.settle([nodes for nodes, _ in order])
        # Each further lap of any other cycle discounts its results again.
        if any(repeats and nodes[0] not in flow.settled for nodes, repeats in order):
            return None
        order = [([node], False) for nodes, _ in order for node in nodes]
    cycles = [flow.offsets(nodes) if repeats else {} for nodes, repeats in order]
    if None in cycles:
        return None
    for (nodes, _), cycle in zip(order[::-1], cycles[::-1], strict=True):
        if cycle:
            flow.circulate(cycle)
        for node in nodes:
            flow.push(node, cycle or {})
    found: dict[Number, fmpq] = {}
    for ending in played.size, played.size + 1:
        for (total, _, _), mass in flow.masses[ending].items():
            found[total] = found.get(total, _ZERO) + mass
    return found


class _Flow:
    """With no choices, each node has one action, and that has the node's number."""

    def __init__(self, played: Graph, budget: Budget) -> None:
        self.graph = played
        self.budget = budget
        self.masses: _Masses = defaultdict(dict, {played.start: {(0, 0, 1): fmpq(1)}})
        self.settled: dict[int, Number] = {}  # nodes from which the result is certain

    def settle(self, components: list[list[int]]) -> None:
        """Find the nodes from which every play has the same result, which is then their value."""
        graph = self.graph
        checked = Results(self.graph, self.budget, None).finest
        known: dict[int, Number] = {graph.size: 0, graph.size + 1: 0}
        for nodes in components:
            values = {node: number(checked.value(node)[0]) for node in nodes}
            if all(
                (later := values.get(target, known.get(target))) is not None
                and reward + self.fade(node) * later == values[node]
                for node in nodes
                for target, _, reward in self.branches(node)
            ):
                known |= values
        self.settled = known

    def fade(self, node: int) -> Number:
        return self.graph.discount if self.graph.is_discounted[node] else 1

    def branches(self, node: int, column: int = 0) -> Iterator[tuple[int, fmpq, Number]]:
        graph = self.graph
        if node in self.settled:
            yield graph.size, fmpq(1), self.settled[node]
            return
        for target, chance, reward, _ in graph.outcomes(node, column):
            yield target, chance, number(reward) if reward and column >= 0 else 0

    def push(self, node: int, cycle: dict[int, Number]) -> None:
        """Pass on all that leaves ``node``, and its ``cycle`` if it is on one."""
        columns: defaultdict[int, list[tuple[Number, Number, fmpq]]] = defaultdict(list)
        for (total, column, factor), mass in self.masses.pop(node, {}).items():
            columns[self.graph.source_column(node, column)].append((total, factor, mass))
        fade = self.fade(node)
        for column, visits in columns.items():
            branches = [branch for branch in self.branches(node, column) if branch[0] not in cycle]
            bits = max(mass.height_bits() for _, _, mass in visits)
            self.budget.spend(2 * len(visits) * len(branches), bits)
            for target, chance, reward in branches:
                arrivals = self.masses[target]
                for total, factor, mass in visits:
                    progress = total + factor * reward, column, factor * fade
                    arrivals[progress] = arrivals.get(progress, _ZERO) + chance * mass
                self.budget.check(limits.RESULTS, len(arrivals))

    def offsets(self, nodes: list[int]) -> dict[int, Number] | None:
        """The reward on the way from the first node to each. None if a cycle changes it."""
        inside = set(nodes)
        found = [nodes[0]]
        offsets: dict[int, Number] = {nodes[0]: 0}
        for node in found:
            for target, _, reward in self.branches(node):
                if target in inside:
                    if target not in offsets:
                        found.append(target)
                    if offsets.setdefault(target, offsets[node] + reward) != offsets[node] + reward:
                        return None
        return offsets

    def circulate(self, offsets: dict[int, Number]) -> None:
        """Turn the chances of entering a component into expected visits."""
        masses = self.masses
        arrived = {(t - offset, c) for node, offset in offsets.items() for t, c, _ in masses[node]}
        for base, column in arrived:
            rows: linear.Rows = {node: {} for node in offsets}
            for node in offsets:
                for target, chance, _, _ in self.graph.outcomes(node):
                    if target in offsets:
                        rows[target][node] = rows[target].get(node, _ZERO) + chance
            entering = {
                n: masses[n].get((base + offset, column, 1), _ZERO) for n, offset in offsets.items()
            }
            for node, visits in linear.solve(rows, entering, self.budget).items():
                masses[node][base + offsets[node], column, 1] = visits
