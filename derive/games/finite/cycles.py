"""Any stage with cycles, by policy iteration in fractions.

Start from a policy under which play gets out, solve for its values, and change an action only for a
strict gain. If play then no longer gets out, it has found a cycle that gains on average, and the
value has no bound.

With two rivals, the second's policy is made a best reply before each change of the first's. Each
such change then raises the first player's values, so the iteration ends.
"""

from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz

from derive.errors import InputError
from derive.games.arrays import Indices, Integers, Objects, owners
from derive.games.budget import Budget
from derive.games.finite import linear
from derive.games.finite.arithmetic import Whole
from derive.games.finite.induction import Induction
from derive.games.finite.structure import STUCK, proper_policy
from derive.games.graph import Choices
from derive.games.stage import Numbers

FLOATS_FROM = 300  # nodes; for fewer, importing SciPy takes longer than it saves


Values = dict[int, fmpq]


class Equations:
    """A stage's actions, node by node and without those that only wait.

    Each is worth its constant, plus its weighted values within the stage, over its divisor.
    """

    def __init__(self, induction: Induction, numbers: Whole, known: Objects) -> None:
        parts = induction.parts
        self.stage = stage = replace(induction.stage, blocks=[part.block for part in parts])
        self.denominator = numbers.scale  # of the constants
        rows = stage.rows
        self.size = stage.size
        self.first_action = rows.first_action
        self.first_outcome = rows.first_outcome
        self.targets = rows.targets
        stays = self.targets == rows.nodes[owners(self.first_outcome)]
        self.weights = np.where(stays, 0, rows.by_outcome([b.weights for b in stage.blocks]))
        self.divisors = rows.by_action([part.divisors for part in parts])
        values = np.zeros((stage.columns, len(stage.in_game)), object)
        values[:, stage.size : -2] = known
        constants = []
        for block, gain in zip(stage.blocks, induction.gains(numbers), strict=True):
            found: Integers = numbers.weighted(values.take(block.targets, axis=1), block.weights)
            found = found if gain is None else found + gain
            if block.routes is not None:  # only an action that leaves the stage at once has its own
                found = np.where(block.routes < 0, 0, np.take_along_axis(found, block.routes, 0))
            constants.append(found)
        by_column = zip(*constants, strict=True)
        self.constants = np.column_stack([rows.by_action(each) for each in by_column])


class _Option(NamedTuple):
    """An action is worth its constant, plus the values within the stage by their chances."""

    constants: list[fmpq]  # by column
    chances: Values


def solve(equations: Equations, game: Choices, budget: Budget) -> Numbers:
    stage = equations.stage
    options = _options(equations, budget)
    suggestion = None
    if stage.size >= FLOATS_FROM and len(options) > stage.size and game.players == 1:
        from derive.games.finite import float_cycles

        suggestion = float_cycles.suggest(equations)
    policy = proper_policy(equations, np.ones(len(options), bool), suggestion)
    while True:
        chosen = [options[action] for action in policy]
        values = [_evaluate(chosen, column, budget) for column in range(stage.columns)]
        seats = reversed(range(game.players))
        if not any(_improve(equations, options, policy, at, values[at], budget) for at in seats):
            break
        is_played = np.zeros(len(options), bool)
        is_played[policy] = True
        if (endless := np.flatnonzero(proper_policy(equations, is_played) == STUCK)).size:
            raise unbounded(game, stage.low + endless)
    denominators = {value.q for column in values for value in column.values()}
    scale = reduce(fmpz.lcm, denominators, equations.denominator)
    budget.hold(stage.size * stage.columns, scale.bit_length())
    numerators = [
        [int(column[node].p * (scale // column[node].q)) for node in range(stage.size)]
        for column in values
    ]
    return Numbers(np.array(numerators, object), scale)


def _evaluate(chosen: list[_Option], column: int, budget: Budget) -> Values:
    rows = {node: dict(option.chances) for node, option in enumerate(chosen)}
    return linear.solve(rows, dict(enumerate(o.constants[column] for o in chosen)), budget)


def unbounded(game: Choices, nodes: Indices) -> InputError:
    return InputError(
        game.title,
        f"the value has no bound: from {game.name_one_of(nodes)}, playing on for ever keeps "
        "gaining, as with a negative cost. Charge for playing on, or limit the draws.",
    )


def _options(stage: Equations, budget: Budget) -> list[_Option]:
    constants = stage.constants
    denominator = stage.denominator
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
    equations: Equations,
    options: list[_Option],
    policy: Indices,
    seat: int,
    values: Values,
    budget: Budget,
) -> bool:
    """Give a seat's nodes their best actions, if that gains. The result says whether any did."""
    stage = equations.stage
    first = equations.first_action.tolist()
    improved = False
    own = range(stage.size) if stage.seats is None else np.flatnonzero(stage.seats == seat).tolist()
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
