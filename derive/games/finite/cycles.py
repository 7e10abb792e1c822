"""Any stage with cycles, by policy iteration in fractions.

Start from a policy under which play gets out, solve for its values, and change an action only for a
strict gain. If play then no longer gets out, it has found a cycle that gains on average, and the
value has no bound.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz

from derive.errors import InputError
from derive.games.finite import linear
from derive.games.finite.allowance import Allowance
from derive.games.finite.arrays import Indices, Objects
from derive.games.finite.endings import STUCK, ways_out
from derive.games.finite.graph import Graph
from derive.games.finite.induction import gains_at
from derive.games.finite.scaling import quickest
from derive.games.finite.stages import Stage

FLOATS_FROM = 300  # nodes; for fewer, importing SciPy takes longer than it saves


class _Option(NamedTuple):
    """An action is worth its constant, plus the values within the stage by their chances."""

    constant: fmpq
    chances: dict[int, fmpq]


def solve(stage: Stage, known: Objects, bottom: fmpz, allowance: Allowance) -> tuple[Objects, fmpz]:
    """The values and their denominator. ``known`` holds the outside values over ``bottom``."""
    constants = constant_parts(stage, known, bottom)
    options = _options(stage, constants, bottom, allowance)
    suggestion = None
    if stage.size >= FLOATS_FROM and len(options) > stage.size:
        from derive.games.finite import floats

        suggestion = floats.suggest(stage, constants)
    policy = ways_out(stage, np.ones(len(options), bool), suggestion)
    while True:
        chosen = [options[action] for action in policy]
        rows = {node: dict(option.chances) for node, option in enumerate(chosen)}
        values = linear.solve(rows, dict(enumerate(o.constant for o in chosen)), allowance)
        if not _improve(stage, options, policy, values, allowance):
            break
        is_played = np.zeros(len(options), bool)
        is_played[policy] = True
        if (endless := np.flatnonzero(ways_out(stage, is_played) == STUCK)).size:
            raise unbounded(stage.graph, stage.low + endless)
    scale = reduce(fmpz.lcm, {value.q for value in values.values()}, bottom)
    allowance.hold(stage.size, scale.bit_length())
    tops = [quickest(values[n].p * (scale // values[n].q), scale) for n in range(stage.size)]
    return np.array(tops, object)[:, None], scale


def constant_parts(stage: Stage, known: Objects, bottom: fmpz) -> Objects:
    """What each action gains and finds outside, times ``bottom`` and its divisor."""
    values = np.concatenate([np.zeros(stage.size, object), known[:, 0]])
    outside = np.add.reduceat(values[stage.targets] * stage.weights, stage.first_outcome[:-1])
    constants: Objects = outside + gains_at(stage, bottom)[:, 0]
    return constants


def unbounded(graph: Graph, nodes: Indices) -> InputError:
    return InputError(
        graph.title,
        f"the value has no bound: from {graph.name_one_of(nodes)}, playing on for ever keeps "
        "gaining, as with a negative cost. Charge for playing on, or limit the draws.",
    )


def _options(stage: Stage, constants: Objects, bottom: fmpz, allowance: Allowance) -> list[_Option]:
    allowance.spend(int(np.count_nonzero(constants)), bottom.bit_length())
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
        options.append(_Option(fmpq(constants[action], bottom * divisor), chances))
    return options


def _improve(
    stage: Stage,
    options: list[_Option],
    policy: Indices,
    values: dict[int, fmpq],
    allowance: Allowance,
) -> bool:
    """Give each node its best action, if that gains. The result says whether any did."""
    first, improved = stage.first_action.tolist(), False
    for node, current in enumerate(policy.tolist()):
        best = values[node]
        for action in range(first[node], first[node + 1]):
            if action != current:
                worth, chances = options[action]
                for target, chance in chances.items():
                    worth += chance * values[target]
                allowance.spend(len(chances), worth.height_bits())
                if worth > best:
                    best, policy[node], improved = worth, action, True
    return improved
