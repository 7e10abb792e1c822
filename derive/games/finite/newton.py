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
from derive.games.arrays import Integers, Objects
from derive.games.finite.arithmetic import Rough, Whole
from derive.games.finite.induction import Gains, Induction
from derive.games.stage import Numbers

_FLOATS_FROM = 200  # nodes
_FLOAT_PASSES = 60
_FLOAT_MARGIN = 1e-9


def solve(induction: Induction, denominator: fmpz, known: Objects) -> Numbers | None:
    """The values, or None if play that never leaves looks best on the way.

    ``known`` holds the outside values over ``denominator``, which the rewards' denominators divide.
    """
    head = _guess(induction, known, denominator)
    is_attained = False
    while True:
        numbers = Whole(denominator.lcm(head.q) * induction.growth)
        scale = numbers.scale
        trial = int(head.p * (scale // head.q))
        outside = _with_head(known * int(scale // denominator), trial)
        values, policy = induction.best(numbers, outside, induction.gains(numbers))
        if is_attained and values[0, 0] == trial:
            return numbers.numbers(values)
        slope = _returning(induction, policy)
        if slope == 1:
            return None
        if values[0, 0] == trial:
            return numbers.numbers(values)
        head = head + fmpq(values[0, 0] - trial, scale) / (1 - slope)
        is_attained = True


def _returning(induction: Induction, policy: Any) -> fmpq:
    """The chance of returning to the head: its value if only returning paid, and paid 1."""
    growth = induction.growth
    known = _with_head(np.zeros((1, len(induction.stage.outside)), object), int(growth))
    no_gains: Gains = [None] * len(induction.parts)
    return fmpq(induction.following(policy, Whole(growth), known, no_gains)[0, 0], growth)


def _guess(induction: Induction, known: Objects, denominator: fmpz) -> fmpq:
    """A start, which had better be too low than too high. Any start gives the same answer."""
    lowest = fmpq(min(known.flat, default=0), denominator)
    if lowest == 0:  # perhaps only the endings lie outside, and then the rewards set the level
        for block, *_, gains, _ in induction.parts:
            if gains is not None:
                lowest = min(lowest, fmpq(int(gains.min()), int(block.denominators.min())))
    if not induction.is_wide or induction.stage.size < _FLOATS_FROM:
        return lowest
    with suppress(OverflowError, ValueError), np.errstate(all="ignore"):
        return to_fmpq(Fraction(_float_root(induction, known, denominator, float(lowest))))
    return lowest


def _float_root(induction: Induction, known: Objects, denominator: fmpz, head: float) -> float:
    """Newton's method in floats. The imaginary part of each value carries its slope, negated.

    NumPy orders complex numbers by their real parts first, so ties go to the lower slope.
    """
    outside = _floats(known, denominator)
    gains: Gains = [
        None if gains is None else gains.astype(float) / block.denominators.astype(float)
        for block, *_, gains, _ in induction.parts
    ]
    for _ in range(_FLOAT_PASSES):
        value = induction.values(Rough(fmpz(1)), _with_head(outside, head - 1j), gains)[0, 0]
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


def _with_head(known: Integers, value: complex) -> Integers:
    dtype = object if known.dtype == object else complex
    return np.concatenate([known, np.array([[value]], dtype)], axis=1)
