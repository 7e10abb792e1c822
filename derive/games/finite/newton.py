"""A stage whose cycles all pass through its first node, the head, such as a game of re-rolls.

Give the head a trial value x wherever play returns to it. One pass of induction then gives the head
a new value f(x). This f is the maximum of one straight line for each policy, whose slope is the
chance of returning. Newton's method for f(x) = x therefore jumps to the exact value of the policy
that is best at x, and it rises to the answer in a few passes.
"""

from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpz
from numpy.typing import NDArray

from derive.exact import to_fmpq
from derive.games.arrays import Objects
from derive.games.finite.induction import Induction, gains_at
from derive.games.finite.stages import Stage

_FLOATS_FROM = 200  # nodes
_FLOAT_PASSES = 60
_FLOAT_MARGIN = 1e-9


def solve(stage: Stage, known: Objects, denominator: fmpz) -> tuple[Objects, fmpz] | None:
    """The values and their denominator, or None if play that never leaves looks best on the way.

    ``known`` holds the outside values over ``denominator``, which the rewards' denominators divide.
    """
    induction = Induction(stage)
    growth = stage.growth
    head = _guess(induction, known, denominator)
    is_attained = False
    while True:
        scale = denominator.lcm(head.q) * growth
        trial = int(head.p * (scale // head.q))
        outside = np.concatenate([known * int(scale // denominator), _row(trial)])
        values, policy = induction.best(outside, gains_at(stage, scale))
        if is_attained and values[0, 0] == trial:
            return values, scale
        slope = _returning(induction, policy, growth)
        if slope == 1:
            return None
        if values[0, 0] == trial:
            return values, scale
        head = head + fmpq(values[0, 0] - trial, scale) / (1 - slope)
        is_attained = True


def _returning(induction: Induction, policy: Any, growth: fmpz) -> fmpq:
    """The chance of returning to the head: its value if only returning paid, and paid 1."""
    stage = induction.stage
    known = np.concatenate([np.zeros((len(stage.outside), 1), object), _row(int(growth))])
    no_gains = np.zeros((len(stage.divisors), 1), object)
    return fmpq(induction.following(policy, known, no_gains)[0, 0], growth)


def _guess(induction: Induction, known: Objects, denominator: fmpz) -> fmpq:
    """A start, which had better be too low than too high. Any start gives the same answer."""
    stage = induction.stage
    lowest = fmpq(min(known.flat, default=0), denominator)
    if lowest == 0:  # perhaps only the endings lie outside, and then the rewards set the level
        lowest = fmpq(stage.gains.min(initial=0), stage.gain_bottom)
    if not induction.is_wide or stage.size < _FLOATS_FROM:
        return lowest
    with suppress(OverflowError, ValueError), np.errstate(all="ignore"):
        return to_fmpq(Fraction(_float_root(induction, known, denominator, float(lowest))))
    return lowest


def _float_root(induction: Induction, known: Objects, denominator: fmpz, head: float) -> float:
    """Newton's method in floats. The imaginary part of each value carries its slope, negated.

    NumPy orders complex numbers by their real parts first, so ties go to the lower slope.
    """
    stage = induction.stage
    outside = _floats(known, denominator)
    gains = np.zeros((len(stage.divisors), 1))
    gains[stage.paid_actions] = _floats(stage.gains, stage.gain_bottom)
    for _ in range(_FLOAT_PASSES):
        value = induction.values(np.concatenate([outside, [[head - 1j]]]), gains)[0, 0]
        if not 1 + value.imag > _FLOAT_MARGIN:
            break
        step = (value.real - head) / (1 + value.imag)
        head += step
        if not abs(step) > _FLOAT_MARGIN * abs(head):
            break
    return float(head - _FLOAT_MARGIN * abs(head))


def _floats(numerators: Objects, denominator: fmpz) -> NDArray[np.float64]:
    spare = max(denominator.bit_length() - 200, 0)  # so that neither part overflows by itself
    return np.asarray(
        (numerators >> spare if spare else numerators).astype(float) / float(denominator >> spare)
    )


def _row(value: int | fmpz) -> Objects:
    return np.array([[value]], object)
