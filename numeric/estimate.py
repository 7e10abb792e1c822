"""The result of a simulation."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive import inputs, limits

# NumPy draws 64-bit integers, and scores must not overflow them.
LARGEST_INTEGER = limits.Limit(2**60, "for a float route")
TRIALS = 200_000


@dataclass(frozen=True)
class Estimate:
    """The mean of ``trials`` simulated games."""

    mean: float
    standard_error: float
    trials: int
    seed: int

    def _repr_latex_(self) -> str:
        return rf"$\text{{{self.mean:.6g}}} \pm \text{{{self.standard_error:.2g}}}$"


def generator(trials: int, seed: int) -> np.random.Generator:
    limits.TRIALS.check("trials", inputs.integer("trials", trials, least=2))
    return np.random.default_rng(inputs.integer("seed", seed, least=0))


def drawable(place: str, value: int, *, least: int) -> int:
    number = inputs.integer(place, value, least=least)
    LARGEST_INTEGER.check(place, number)
    return number


def estimate(results: NDArray[Any], seed: int) -> Estimate:
    error = float(results.std(ddof=1)) / math.sqrt(len(results))
    return Estimate(float(results.mean()), error, len(results), seed)
