"""Backward induction: V = max(payoff, discount K V - cost), where K is the mean after a draw.

Neither K nor max enlarges an error, so the errors of the steps only add up. A last stage that
follows itself is a fixed point of the step, and the kernel encloses that.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from flint import fmpq

from derive.algebra.piecewise import ONE, ZERO, Piecewise, aligned, constant, interval, maximum
from derive.algebra.polynomials import unit
from derive.errors import InputError
from derive.games.continuous.kernels import Sum
from derive.games.continuous.model import Model, StageRules


@dataclass(frozen=True)
class Induction:
    """A turn with given payoffs. Unless ``chooses``, the player draws wherever that is free."""

    model: Model
    stages: list[StageRules]
    discount: fmpq
    cost: fmpq
    chooses: bool = True

    def following(self, draws_on: Iterable[Piecewise]) -> "Induction":
        stages = [replace(s, free=go) for s, go in zip(self.stages, draws_on, strict=True)]
        return replace(self, stages=stages, chooses=False)

    def paying(self, payoff: Piecewise, cost: int = 0) -> "Induction":
        stages = [replace(stage, payoff=payoff) for stage in self.stages]
        return replace(self, stages=stages, discount=fmpq(1), cost=fmpq(cost))

    def solve(self) -> "Worth":
        values: list[Piecewise] = []
        onward: list[Piecewise] = []
        following = None
        for stage in reversed(self.stages):
            if not stage.free:
                onward.append(ZERO)
            elif following is None:
                onward.append(self._repeating(stage))
            else:
                onward.append(self.step(stage.free, following, values[-1]))
            values.append(self._value(stage, onward[-1]))
            following = stage
        first = self.model.kernel.mean_at(values[-1], self.stages[0].allowed, self.model.origin)
        return Worth(self, values[::-1], onward[::-1], first)

    def step(self, region: Piecewise, following: StageRules, value: Piecewise) -> Piecewise:
        return self.net(self.model.kernel.mean(value, following.allowed, region))

    def net(self, mean: Piecewise) -> Piecewise:
        if self.discount != 1:
            mean = (mean * constant(self.discount)).rounded(self.model.bits)
        return mean - constant(self.cost) if self.cost else mean

    def _value(self, stage: StageRules, onward: Piecewise) -> Piecewise:
        if self.chooses:
            onward = maximum(stage.payoff.on(stage.free), onward.on(stage.free), self.model.bits)
        return onward.on(stage.free, stage.payoff).on(stage.alive)

    def _repeating(self, stage: StageRules) -> Piecewise:
        model = self.model
        if self.discount == 1 and model.can_last(stage.free):
            if not self.chooses:
                draws = len(self.stages)
                late = f"it may never stop: from draw {draws} on, no score meets it."
                raise InputError("rule", late if draws > 1 else "it never stops.")
            if self.cost <= 0:
                return self._waiting(stage)
        stopping = self.step(stage.free, stage, stage.payoff.on(stage.alive))
        return model.kernel.fixed_point(
            lambda onward: self.step(stage.free, stage, self._value(stage, onward)), stopping
        )

    def _waiting(self, stage: StageRules) -> Piecewise:
        """Where waiting is safe and free, a best rule needs a highest payoff that has a chance."""
        bits = self.model.bits
        parts = aligned(stage.payoff, stage.free)
        levels = [poly[0] for _, _, poly, is_free in parts if is_free and poly.degree() < 1]
        if levels and not self.cost:
            top = constant(max(levels))
            with suppress(OverflowError):
                excess = (maximum(stage.payoff.on(stage.free, top), top, bits) - top).size
                if excess <= unit(bits // 2):
                    return top.widened(excess)
        problem = "there is no best rule, because drawing again is safe and always gains."
        if self.model.spec.start is not None:  # on which it may well be best to stop
            problem = f"after a first draw {problem}"
        way_out = "Make the cost positive, or add" if self.cost else "Add a cost,"
        raise InputError(self.model.spec.place, f"{problem} {way_out} a discount or max_draws.")


@dataclass(frozen=True)
class Worth:
    """For each stage, what a score is worth, and what drawing again is worth where it is free."""

    turn: Induction
    values: list[Piecewise]
    onward: list[Piecewise]
    first: Piecewise  # the mean value after the first draw, before any cost

    def drawing(self, score: fmpq, draws: int) -> Piecewise:
        """What drawing again is worth from one score."""
        model = self.turn.model
        index = min(draws, len(self.values) - 1)
        value = self.values[index]
        rules = model.rules[index]
        if model.horizon is not None:  # the stages end one draw past it, but the rules go on
            value = value.on(interval(None, model.horizon), rules.payoff.on(rules.alive))
        return self.turn.net(model.kernel.mean_at(value, rules.allowed, score))


def densities(
    model: Model,
    stages: list[StageRules],
    moving: Callable[[int, Piecewise], Piecewise],
    entering: Piecewise = ONE,
) -> list[Piecewise]:
    """That of a sum at each stage, over all visits. ``moving`` gives the part that draws again."""
    kernel = model.kernel
    assert isinstance(kernel, Sum)
    window = interval(kernel.low, kernel.high)

    def carried(source: int, target: int, density: Piecewise) -> Piecewise:
        moved = moving(source, density).mirrored()
        region = (stages[target].alive * window).mirrored()
        return kernel.mirrored.mean(moved, stages[target].allowed, region).mirrored()

    last = len(stages) - 1
    found = [(kernel.density(stages[0].allowed) * entering).on(stages[0].alive)]
    for index in range(last):
        found.append(carried(index, index + 1, found[-1]))
    if model.repeats:
        inflow = found.pop()
        found.append(kernel.fixed_point(lambda f: inflow + carried(last, last, f), inflow))
    return found
