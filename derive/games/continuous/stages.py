"""The rules after each number of draws, as a payoff and three sets."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from operator import mul

from derive import limits
from derive.algebra.piecewise import ONE, ZERO, Piecewise
from derive.errors import InputError
from derive.games.budget import Budget
from derive.games.continuous import reader
from derive.games.language import Formula, Spec


@dataclass(frozen=True)
class Stage:
    payoff: Piecewise
    allowed: Piecewise  # the draws that do not bust, in a sum
    alive: Piecewise  # the scores that do not bust
    free: Piecewise  # those from which the player may draw again


def read(spec: Spec, rule: Formula | None, bits: int, budget: Budget) -> list[Stage]:
    """The stages after 1, 2, ... draws. If the last allows a draw, it is followed by itself.

    A ``rule`` is read as one more reason for which the player must stop.
    """
    if spec.scoring not in ("sum", "latest"):
        raise InputError(
            f"{spec.place}: score",
            f'continuous draws need "sum" or "latest". {reader.WITH_DICE}',
        )
    for formula in spec.at_the_draw() + spec.after_the_draw(rule):
        if "seen" in formula.names:
            raise reader.refusal(formula, '"draw in seen" never holds, as no draw can repeat')
    for formula in spec.after_the_draw(rule):
        if spec.is_sum and "draw" in formula.names:
            raise reader.refusal(formula, "a continuous sum lets only bust use draw")
    cap = spec.draws_cap(rule)
    count = spec.max_draws or cap
    if count == math.inf:
        problem = "with continuous draws and no max_draws, draws may only be compared with numbers."
        raise InputError(spec.place, f"{problem} Add max_draws.")
    way_out = "Lower max_draws or leave it out." if spec.max_draws else "Count fewer draws."
    budget.advising(way_out).check(limits.CONTINUOUS_DRAWS, count)
    stages: list[Stage] = []
    for draws in range(1, int(count) + 1):
        stage = stages[-1] if draws > cap else _stage(spec, rule, draws, bits)
        stages.append(replace(stage, free=ZERO) if draws == spec.max_draws else stage)
        if not stage.free:
            break
    return stages


def _stage(spec: Spec, rule: Formula | None, draws: int, bits: int) -> Stage:
    def avoiding(conditions: list[Formula]) -> Piecewise:
        return reduce(mul, (ONE - reader.read(each, draws, bits) for each in conditions), ONE)

    busts = reader.alternatives(spec.bust) if spec.bust else []
    on_draw = [part for part in busts if spec.is_sum and "draw" in part.names]
    for part in on_draw:
        if "score" in part.names:
            raise reader.refusal(part, 'a continuous sum can join draw and score only by "or"')
    alive = avoiding([part for part in busts if part not in on_draw])
    free = alive * avoiding(list(filter(None, (spec.must_stop, rule))))
    return Stage(reader.read(spec.payoff, draws, bits), avoiding(on_draw), alive, free)
