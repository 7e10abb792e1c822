"""The values of a game, stage by stage from its endings back to its start.

Each stage goes to the checker as soon as it is solved. It reads only values that the checker has
confirmed, and those that no earlier stage reads are dropped.
"""

import math
from functools import reduce

import numpy as np
from flint import fmpq, fmpz

from derive import limits, progress
from derive.errors import FractionsTooLong
from derive.games.arrays import LARGEST, Indices, Integers, integers
from derive.games.budget import Budget
from derive.games.check import Proof, Replay
from derive.games.finite import aims, cycles, newton
from derive.games.finite.arithmetic import Limbs, Whole, over
from derive.games.finite.induction import Induction
from derive.games.graph import Choices
from derive.games.stage import Known, Numbers

_GROWTH_BITS = 256  # of a stage without cycles; more would lengthen its numbers needlessly
_OUTCOMES_AS_A_VALUE = 16  # adding a number in takes time but no room
_LOOP_FROM = 8  # nodes; a smaller cycle is as quickly solved in fractions
_MOST_LOOP_BITS = 10**9  # of growth, in all of a loop's values
_MOST_LONG_OUTCOMES = 10**7  # each takes ten times as long in Python's integers as in limbs
_MOST_SLACK = 2**58  # times a total weight, for the checker to compare it in limbs


class Engine:
    """One pass: in fractions, or else rounded down to multiples of 2^-bits."""

    def __init__(
        self, game: Choices, bits: int | None, budget: Budget, *, may_give_up: bool = False
    ) -> None:
        """If it ``may_give_up``, it does so where fractions would cost far more than digits."""
        self.may_give_up = may_give_up
        self.game = game
        self.bits = bits
        self.budget = budget
        self.proof = Proof(game.size, len(game.kinds), bits)
        self.largest_reward = fmpq(0)
        self._shortest = 0  # bits in the denominator when it was last reduced
        self._limbs: Limbs | None = None
        self._outcomes = aims.OUTCOMES

    def run(self, wanted: Indices | None, replay: Replay | None = None) -> None:
        """Only the values of the ``wanted`` nodes are sure to be kept. None stands for all."""
        game = self.game
        if self.bits:
            self.budget.check(limits.ROUNDED_DIGITS, game.size * self.bits * math.log10(2))
        high = game.size
        while high:
            induction = self._next(high)
            stage = induction.stage
            if replay:
                replay.read(stage)
            self.proof.confirm(stage, *self._solved(induction))
            self.largest_reward = max(self.largest_reward, induction.largest_reward)
            high = stage.low
            reach = game.size if wanted is None else game.reach(high)
            if wanted is not None:
                self.proof.values.release(reach, wanted)
            if self.bits:
                self.budget.afford(reach - high, self.bits)
            layers = len(game.cuts) - 1
            done = layers - int(game.cuts.searchsorted(high))
            progress.tell(f"Finding the {game.counted or 'values'}", done, layers)

    def _next(self, high: int) -> Induction:
        """In fractions, a stage is only as long as its growth allows."""
        while True:
            induction = Induction(aims.stage_of(self.game, high, self._outcomes))
            if self.bits or induction.heads:
                return induction
            bits = induction.growth.bit_length() + induction.gain_denominator.bit_length()
            allowed = _GROWTH_BITS + self._shortest // 8
            suitable = min(induction.outcomes, self._outcomes) * allowed // bits
            self._outcomes = min(suitable + 1, aims.OUTCOMES)
            if bits <= 4 * allowed or induction.stage.size == 1:
                return induction

    def _solved(self, induction: Induction) -> tuple[Numbers, Numbers | None]:
        """Lower bounds, and upper ones unless the values are just rounded down."""
        stage = induction.stage
        for part in induction.waiting:
            if part.gains is not None and (gains := part.gains[0] > 0).any():
                nodes = part.block.nodes[np.broadcast_to(gains, len(part.block.nodes))]
                raise cycles.unbounded(self.game, stage.low + nodes[:1])
        outside = self.proof.outside(stage)
        if self.bits is None:
            values = self._exactly(induction, outside)
            return values, values
        unit = fmpz(2) ** self.bits
        if induction.heads:
            numbers = Whole(unit.lcm(induction.gain_denominator))
            return self._bound_cycles(induction, numbers, numbers.recast(outside))
        numbers = self._arithmetic(induction, outside, unit)
        return induction.solved(numbers, numbers.recast(outside)), None

    def _exactly(self, induction: Induction, outside: Known) -> Numbers:
        stage = induction.stage
        denominator = reduce(_common_multiple, outside.scales, fmpz(1))
        self.budget.afford(len(stage.outside), denominator.bit_length())
        known = over(outside, denominator)
        # Reducing takes a gcd for each value, so wait until the numbers have grown by a share.
        if 8 * denominator.bit_length() > 9 * self._shortest:
            common = _common_divisor(known, denominator)
            known = known // common if common > 1 and known.any() else known
            denominator //= common
            self._shortest = denominator.bit_length()
        scale = denominator.lcm(induction.gain_denominator)
        scale *= 1 if induction.heads else induction.growth
        self._charge(induction, scale)
        numbers = self._arithmetic(induction, outside, scale)
        known = numbers.of(known, integers([int(denominator)]))
        if induction.heads:
            return self._solve_cycles(induction, numbers, known)
        return induction.solved(numbers, known)

    def _charge(self, induction: Induction, scale: fmpz) -> None:
        stage = induction.stage
        remaining = self.game.outcome_count * stage.low // self.game.size
        if self.may_give_up and scale >= LARGEST and remaining > _MOST_LONG_OUTCOMES:
            raise FractionsTooLong(self.game.title, "the fractions would cost far more.")
        count = stage.columns * (stage.size + induction.outcomes / _OUTCOMES_AS_A_VALUE)
        self.budget.hold(count, scale.bit_length(), still_to_come=stage.columns * stage.low)

    def _arithmetic(self, induction: Induction, outside: Known, scale: fmpz) -> Whole:
        """Limbs wherever they pay, and if possible the same as before."""
        is_exact = self.bits is None
        is_long = induction.heads or (is_exact and scale >= LARGEST)
        if is_long or induction.stage.columns > 1 or not induction.is_wide:
            return Whole(scale)
        total = induction.largest_total
        if total * (outside.slack + induction.stage.size) > _MOST_SLACK:
            return Whole(scale)
        size = outside.bound + int(induction.most_moves * induction.largest_reward) + 1
        if is_exact or not (self._limbs and self._limbs.has_room(size, total)):
            self._limbs = Limbs.fitting(scale, size, total, is_exact=is_exact)
        return self._limbs or Whole(scale)

    def _solve_cycles(self, induction: Induction, numbers: Whole, known: Integers) -> Numbers:
        if _is_short_loop(induction) and (solved := newton.solve(induction, numbers.scale, known)):
            longer = solved.scale.bit_length() - numbers.scale.bit_length()
            self.budget.hold(induction.stage.size, longer)
            return solved
        return cycles.solve(cycles.Equations(induction, numbers, known), self.game, self.budget)

    def _bound_cycles(
        self, induction: Induction, numbers: Whole, known: Integers
    ) -> tuple[Numbers, Numbers]:
        """Solve exactly from the rounded values outside, unless floats can do it more cheaply."""
        if induction.stage.size >= cycles.FLOATS_FROM and not _is_short_loop(induction):
            from derive.games.finite import float_cycles

            equations = cycles.Equations(induction, numbers, known)
            lower = float_cycles.bounds(equations, up=False)
            upper = None if lower is None else float_cycles.bounds(equations, up=True)
            if lower is not None and upper is not None:
                return numbers.numbers(lower), numbers.numbers(upper)
        values = self._solve_cycles(induction, numbers, known)
        return values, values


def _common_multiple(one: fmpz, other: fmpz) -> fmpz:
    return one if one % other == 0 else one.lcm(other)


def _common_divisor(numerators: Integers, denominator: fmpz) -> int:
    if numerators.dtype == object:
        return math.gcd(int(denominator), *numerators.flat)
    return math.gcd(int(denominator), int(np.gcd.reduce(numerators, axis=None)))


def _is_short_loop(induction: Induction) -> bool:
    size = induction.stage.size
    return (
        induction.heads == 1
        and induction.stage.columns == 1
        and size >= _LOOP_FROM
        and size * sum(map(math.log2, induction.factors)) < _MOST_LOOP_BITS
    )
