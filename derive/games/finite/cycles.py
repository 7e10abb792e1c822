"""Any stage with cycles, by policy iteration in fractions.

Start from a policy under which play gets out, solve for its values, and change an action only for a
strict gain. If play then no longer gets out, it has found a cycle that gains on average, and the
value has no bound.

With two rivals, the second's policy is made a best reply before each change of the first's. Each
such change then raises the first player's values, so the iteration ends.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz

from derive.errors import InputError
from derive.games.arrays import Indices, Objects
from derive.games.budget import Budget
from derive.games.finite import linear
from derive.games.finite.induction import gains_at, routed
from derive.games.finite.stages import Stage
from derive.games.finite.structure import STUCK, proper_policy
from derive.games.graph import Graph

FLOATS_FROM = 300  # nodes; for fewer, importing SciPy takes longer than it saves


Values = dict[int, fmpq]


class _Option(NamedTuple):
    """An action is worth its constant, plus the values within the stage by their chances."""

    constants: list[fmpq]  # by column
    chances: Values


def solve(stage: Stage, known: Objects, denominator: fmpz, budget: Budget) -> tuple[Objects, fmpz]:
    """The values and their denominator. ``known`` holds the outside values over ``denominator``."""
    graph = stage.graph
    constants = constant_parts(stage, known, denominator)
    options = _options(stage, constants, denominator, budget)
    suggestion = None
    if stage.size >= FLOATS_FROM and len(options) > stage.size and graph.players == 1:
        from derive.games.finite import float_cycles

        suggestion = float_cycles.suggest(stage, constants[:, 0])
    policy = proper_policy(stage, np.ones(len(options), bool), suggestion)
    while True:
        chosen = [options[action] for action in policy]
        values = [_evaluate(chosen, column, budget) for column in range(graph.columns)]
        seats = reversed(range(graph.players))
        if not any(_improve(stage, options, policy, seat, values[seat], budget) for seat in seats):
            break
        is_played = np.zeros(len(options), bool)
        is_played[policy] = True
        if (endless := np.flatnonzero(proper_policy(stage, is_played) == STUCK)).size:
            raise unbounded(graph, stage.low + endless)
    scale = reduce(
        fmpz.lcm, {value.q for column in values for value in column.values()}, denominator
    )
    budget.hold(stage.size * graph.columns, scale.bit_length())
    numerators = [
        [int(column[node].p * (scale // column[node].q)) for column in values]
        for node in range(stage.size)
    ]
    return np.array(numerators, object), scale


def constant_parts(stage: Stage, known: Objects, denominator: fmpz) -> Objects:
    """What each action gains and finds outside, times ``denominator`` and its divisor."""
    values = np.concatenate([np.zeros((stage.size, known.shape[1]), object), known])
    terms = values[stage.targets] * stage.weights[:, None]
    constants = np.add.reduceat(terms, stage.first_outcome[:-1]) + gains_at(stage, denominator)
    # Only an action that leaves the stage at once has a route of its own.
    return routed(stage.graph, stage.actions.start, constants)


def _evaluate(chosen: list[_Option], column: int, budget: Budget) -> Values:
    rows = {node: dict(option.chances) for node, option in enumerate(chosen)}
    return linear.solve(rows, dict(enumerate(o.constants[column] for o in chosen)), budget)


def unbounded(graph: Graph, nodes: Indices) -> InputError:
    return InputError(
        graph.title,
        f"the value has no bound: from {graph.name_one_of(nodes)}, playing on for ever keeps "
        "gaining, as with a negative cost. Charge for playing on, or limit the draws.",
    )


def _options(stage: Stage, constants: Objects, denominator: fmpz, budget: Budget) -> list[_Option]:
    budget.spend(int(np.count_nonzero(constants)), denominator.bit_length())
    first, targets, weights = (
        a.tolist() for a in (stage.first_outcome, stage.targets, stage.weights)
    )
    options = []
    for action, divisor in enumerate(stage.divisors.tolist()):
        within: dict[int, int] = {}
        for outcome in range(first[action], first[action + 1]):
            if targets[outcome] < stage.size and weights[outcome]:
                within[targets[outcome]] = within.get(targets[outcome], 0) + weights[outcome]
        chances = {target: fmpq(weight, divisor) for target, weight in within.items()}
        options.append(
            _Option(
                [fmpq(numerator, denominator * divisor) for numerator in constants[action]], chances
            )
        )
    return options


def _improve(
    stage: Stage,
    options: list[_Option],
    policy: Indices,
    seat: int,
    values: Values,
    budget: Budget,
) -> bool:
    """Give a seat's nodes their best actions, if that gains. The result says whether any did."""
    first = stage.first_action.tolist()
    improved = False
    seats = stage.graph.seats
    own = (
        range(stage.size)
        if seats is None
        else np.flatnonzero(seats[stage.low : stage.high] == seat).tolist()
    )
    for node in own:
        best = values[node]
        current = policy[node]
        for action in range(first[node], first[node + 1]):
            if action != current:
                worth = options[action].constants[seat]
                chances = options[action].chances
                for target, chance in chances.items():
                    worth += chance * values[target]
                budget.spend(len(chances), worth.height_bits())
                if worth > best:
                    best = worth
                    policy[node] = action
                    improved = True
    return improved
