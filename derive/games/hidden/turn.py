"""The explored part of a turn as a graph, with the flows through it and the best reply to a prize.

Results are ranked from the bust up. Play that leaves the explored part gets a rank above them all.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from flint import fmpq

from derive.errors import InputError
from derive.exact import to_fraction
from derive.games.arrays import Flags, Indices, integers, offsets, owners
from derive.games.budget import Budget
from derive.games.check import hidden as checker
from derive.games.finite import linear, structure
from derive.games.finite.from_python import Listed
from derive.games.finite.results import Results
from derive.games.graph import UNPAID, Graph, Ratios
from derive.games.rules import Number

Flow = dict[int, fmpq]  # by action: how often it is taken, on average
Play = Mapping[int, Mapping[int, fmpq]]  # by node: the chances of its actions


class Turn:
    """A target from ``graph.size`` up stands for a rank."""

    def __init__(self, plain: checker.Turn, budget: Budget) -> None:
        self.plain = plain
        self.budget = budget
        self.results = plain.results
        self.ranks = len(self.results) + 1
        self.graph = graph = structure.arranged(_graph(plain))
        if dead := structure.dead_ends(graph):
            state = graph.name_one_of(np.flatnonzero(dead.rounds))
            problem = f"play may never end once it reaches {state}. Add a way to stop."
            raise InputError(budget.title, problem)
        self.targets = np.where(graph.rewards == UNPAID, graph.targets, graph.size + graph.rewards)
        self._outcomes: dict[int, dict[int, fmpq]] = {}

    def outcomes(self, action: int) -> dict[int, fmpq]:
        if action not in self._outcomes:
            span = slice(*self.graph.first_outcome[action : action + 2])
            weights = self.graph.weights[span].tolist()
            total = sum(weights)
            pairs = zip(self.targets[span].tolist(), weights, strict=True)
            self._outcomes[action] = {target: fmpq(weight, total) for target, weight in pairs}
        return self._outcomes[action]

    def flow(self, play: Play, arriving: Mapping[int, fmpq]) -> Flow:
        """That of a play which is sure to end, from so many arrivals at some nodes."""
        found = [node for node in arriving if node < self.graph.size]
        rows: linear.Rows = {node: {} for node in found}
        for node in found:
            for action, chance in play[node].items():
                for target, share in self.outcomes(action).items():
                    if target < self.graph.size:
                        found += [] if target in rows else [target]
                        row = rows.setdefault(target, {})
                        row[node] = row.get(node, 0) + chance * share
        entering = {node: arriving.get(node, fmpq(0)) for node in found}
        visits = linear.solve(rows, entering, self.budget.advising("Ask for fewer digits."))
        taken = ((a, visits[node] * chance) for node in found for a, chance in play[node].items())
        return {action: amount for action, amount in taken if amount}

    def detour(self, base: Play, action: int) -> Flow:
        """The change from taking this action once, and then following the base."""
        arriving = defaultdict(fmpq, self.outcomes(action))
        arriving[self.graph.action_nodes.item(action)] -= 1
        return self.flow(base, arriving) | {action: fmpq(1)}

    def up_to(self, flow: Flow) -> list[fmpq]:
        """By rank, how much of the flow ends on that or a lower one."""
        ended = np.full(self.ranks, fmpq(0))
        for action, amount in flow.items():
            for target, chance in self.outcomes(action).items():
                if target >= self.graph.size:
                    ended[target - self.graph.size] += amount * chance
        return list(ended.cumsum())

    def law_of(self, named: Mapping[int, list[str]]) -> list[fmpq] | None:
        """``up_to`` for one action in each state that play comes to. None if states can repeat."""
        actions = self.flags(named)
        nodes = self.graph.action_nodes
        if (actions[owners(self.graph.first_outcome)] & (self.targets <= self.graph.sources)).any():
            return None
        play = {
            nodes.item(action): {action: fmpq(1)} for action in np.flatnonzero(actions).tolist()
        }
        return self.up_to(self.flow(play, {self.graph.start: fmpq(1)}))

    def pure(self, allowed: Flags) -> Play:
        """Each node's first allowed action, unless play would then never end."""
        actions = structure.first_that_ends(self.graph, allowed)
        return {node: {action: fmpq(1)} for node, action in enumerate(actions.tolist())}

    def beside(self, base: Play, actions: Flags) -> list[int]:
        """Those of these actions that the base does not take."""
        nodes = self.graph.action_nodes
        return [at for at in np.flatnonzero(actions).tolist() if at not in base[nodes.item(at)]]

    def reached(self, actions: Flags) -> Flags:
        """Those of these actions that play by them can come to. Every node must have one."""
        nodes = self.graph.keeping(actions).reached(np.array([self.graph.start]))
        return np.asarray(actions & nodes[self.graph.action_nodes])

    def best_reply(self, prizes: Mapping[checker.Result, fmpq]) -> tuple[list[fmpq], Flags]:
        """The value of each state, in the checker's order, and the actions that are played."""
        amounts: list[Number] = [*(to_fraction(prizes[result]) for result in self.results), 1]
        reply = Results(replace(self.graph, amounts=Ratios.of(amounts, 1)), self.budget, None)
        nodes: Indices = np.argsort(self.graph.origins)
        return [reply.finest.value(node)[0] for node in nodes.tolist()], reply.policy.actions

    def named(self, flow: Flow) -> checker.Flow:
        graph = self.graph
        states = graph.origins[graph.action_nodes]
        return {(states.item(action), graph.name(action)): x for action, x in flow.items()}

    def flags(self, named: Mapping[int, list[str]]) -> Flags:
        graph = self.graph
        states = graph.origins[graph.action_nodes].tolist()
        return np.array([graph.name(at) in named.get(state, ()) for at, state in enumerate(states)])


def _graph(plain: checker.Turn) -> Graph:
    size = len(plain.moves)
    rank_of = {result: rank for rank, result in enumerate(plain.results)}
    names = [action.name for action in plain.play.program.actions]
    kind_of = {name: kind for kind, name in enumerate(names)}
    by_action = []
    for goes, ends, _ in (move for moves in plain.moves for move in moves.values()):
        outcomes = [(target, UNPAID, weight) for target, weight in goes.items() if target < size]
        outcomes += [(size, rank_of[result], weight) for result, weight in ends.items()]
        if beyond := sum(weight for target, weight in goes.items() if target >= size):
            outcomes.append((size, len(rank_of), beyond))
        by_action.append(outcomes)
    targets, ranks, weights = zip(*(each for row in by_action for each in row), strict=True)
    return Graph(
        title=plain.spec.place,
        states=Listed(plain.states, plain.numbers),
        origins=np.arange(size),
        first_action=offsets(list(map(len, plain.moves))),
        kinds=np.array([kind_of[name] for moves in plain.moves for name in moves]),
        names=names,
        is_draw=np.zeros(len(by_action), bool),
        is_discounted=np.zeros(len(by_action), bool),
        first_outcome=offsets(list(map(len, by_action))),
        targets=np.array(targets),
        weights=integers(list(weights)),
        rewards=np.array(ranks),
        amounts=Ratios.of([0] * (len(rank_of) + 1), 1),
    )
