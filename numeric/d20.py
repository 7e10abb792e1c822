"""The d20 puzzle by value iteration, and by playing it."""

import numpy as np

from derive import inputs
from derive.errors import InputError, LimitError
from derive.inputs import Amount
from numeric.estimate import TRIALS, Estimate, drawable, estimate, generator

__all__ = ["simulate", "value_iteration"]

_MOST_STEPS = 500_000_000


def value_iteration(*, sides: int = 20, cost: Amount = 1) -> float:
    """The value of the best play with one more roll allowed, and again, until it settles.

    >>> round(value_iteration(), 6)
    15.166667
    """
    sides = drawable("sides", sides, least=1)
    price = float(inputs.cost(cost))
    if sides * sides**0.5 <= _MOST_STEPS:
        faces = np.arange(1.0, sides + 1)
        value = float(faces.mean())
        for _ in range(_MOST_STEPS // (sides + 5000)):
            previous = value
            value = float(np.maximum(faces, value - price).mean())
            if value - previous <= 1e-15 * value:
                return value
    raise LimitError("sides", f"value iteration does not settle within {_MOST_STEPS:,} steps.")


def simulate(
    *, threshold: int, sides: int = 20, cost: Amount = 1, trials: int = TRIALS, seed: int = 0
) -> Estimate:
    """The mean winnings from banking the first roll above ``threshold``."""
    sides = drawable("sides", sides, least=1)
    price = float(inputs.cost(cost))
    if inputs.integer("threshold", threshold, least=0) >= sides:
        raise InputError("threshold", "no face is above it, so play would never end.")
    random = generator(trials, seed)
    winnings = np.zeros(trials)
    playing = np.arange(trials)
    while playing.size:
        faces = random.integers(1, sides, playing.size, endpoint=True)
        banks = faces > threshold
        winnings[playing] += np.where(banks, faces, -price)
        playing = playing[~banks]
    return estimate(winnings, seed)
