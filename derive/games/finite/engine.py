"""The values of an ordered graph, stage by stage from its endings back to its start."""

import math

import numpy as np
from flint import fmpz

from derive.games.arrays import Objects
from derive.games.budget import Budget
from derive.games.finite import cycles, newton
from derive.games.finite.induction import Induction, gains_at
from derive.games.finite.stages import Stage, common_denominator, reduced, scaled, stages
from derive.games.graph import UNPAID, Graph, Ratios

_OUTCOMES_AS_A_VALUE = 16  # adding a number in takes time but no room
_FLINT_FROM = 8_000  # bits; Python's integers are the quicker below that
_LOOP_FROM = 8  # nodes; a smaller cycle is as quickly solved in fractions
_MOST_LOOP_BITS = 10**9  # of growth, in all of a loop's values


def exact_values(graph: Graph, budget: Budget) -> Ratios:
    values = _endings(graph)
    shortest = 0
    for stage in stages(_without_waiting(graph)):
        denominator = common_denominator(values, stage.outside)
        budget.afford(len(stage.outside), denominator.bit_length())
        known = scaled(values, stage.outside, denominator)
        # Reducing takes a gcd for each value, so wait until the numbers have grown by a share.
        if 8 * denominator.bit_length() > 9 * shortest:
            known, denominator = reduced(known, denominator)
            shortest = denominator.bit_length()
        scale = denominator.lcm(stage.gain_bottom) * (1 if stage.heads else stage.growth)
        _hold(stage, scale.bit_length(), budget)
        factor = scale // denominator
        known = known * (factor if scale.bit_length() > _FLINT_FROM else int(factor))
        if stage.heads:
            _store(values, stage, *_solve_cycles(stage, known, scale, budget))
        else:
            _store(values, stage, Induction(stage).values(known, gains_at(stage, scale)), scale)
    return values


def bounds(graph: Graph, bits: int, budget: Budget) -> tuple[Ratios, Ratios]:
    """Values that are too low and values that are too high, by about 2^-bits for each move."""
    budget.afford(2 * graph.size, bits)
    sides = (_endings(graph), _endings(graph))
    unit = fmpz(2) ** bits
    for stage in stages(_without_waiting(graph)):
        _hold(stage, 2 * bits, budget)
        induction = Induction(stage)
        for values, up in zip(sides, (False, True), strict=True):
            known = scaled(values, stage.outside, unit, up=up)
            if stage.heads:
                _store(values, stage, *_bound_cycles(stage, known, unit, up, budget))
                continue
            gains = gains_at(stage, unit, up=up)
            if up:
                gains += stage.divisors[:, None] - 1
            _store(values, stage, induction.values(known, gains), unit)
    return sides


def _solve_cycles(
    stage: Stage, known: Objects, denominator: fmpz, budget: Budget
) -> tuple[Objects, fmpz]:
    if _is_short_loop(stage) and (solved := newton.solve(stage, known, denominator)):
        budget.hold(stage.size, solved[1].bit_length() - denominator.bit_length())
        return solved
    return cycles.solve(stage, known, denominator, budget)


def _bound_cycles(
    stage: Stage, known: Objects, unit: fmpz, up: bool, budget: Budget
) -> tuple[Objects, fmpz]:
    """Solve exactly from the rounded values outside, unless floats can do it more cheaply."""
    denominator = unit.lcm(stage.gain_bottom)
    known = known * int(denominator // unit)
    if stage.size >= cycles.FLOATS_FROM and not _is_short_loop(stage):
        from derive.games.finite import float_cycles

        found = float_cycles.bounds(
            stage, cycles.constant_parts(stage, known, denominator)[:, 0], up=up
        )
        if found is not None:
            return found, denominator
    return _solve_cycles(stage, known, denominator, budget)


def _is_short_loop(stage: Stage) -> bool:
    return (
        stage.heads == 1
        and stage.graph.players == 1
        and stage.size >= _LOOP_FROM
        and stage.size * sum(map(math.log2, stage.factors)) < _MOST_LOOP_BITS
    )


def _without_waiting(graph: Graph) -> Graph:
    """Drop the actions that are sure to lead back to their own node. They never help."""
    leaves = np.logical_or.reduceat(graph.targets != graph.sources, graph.first_outcome[:-1])
    if leaves.all():
        return graph
    is_paid = np.logical_or.reduceat(graph.rewards != UNPAID, graph.first_outcome[:-1])
    for action in np.flatnonzero(~leaves & is_paid).tolist():
        paid = (outcome for outcome in graph.outcomes(action) if outcome[2] != UNPAID)
        if sum(chance * graph.amounts.at(row) for _, chance, row in paid) > 0:
            raise cycles.unbounded(graph, graph.action_nodes[[action]])
    return graph.keeping(leaves)


def _hold(stage: Stage, bits: int, budget: Budget) -> None:
    numbers = stage.graph.columns * (stage.size + len(stage.targets) / _OUTCOMES_AS_A_VALUE)
    budget.hold(numbers, bits, still_to_come=stage.graph.columns * stage.low)


def _endings(graph: Graph) -> Ratios:
    """Room for every value. Both endings are worth nothing more."""
    rows = graph.size + 2
    return Ratios(np.zeros((rows, graph.columns), object), np.zeros(rows, np.intp), [fmpz(1)])


def _store(values: Ratios, stage: Stage, numerators: Objects, denominator: fmpz) -> None:
    if denominator != values.denominators[-1]:
        values.denominators.append(denominator)
    values.numerators[stage.low : stage.high] = numerators
    values.over[stage.low : stage.high] = len(values.denominators) - 1
