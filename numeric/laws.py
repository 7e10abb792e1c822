"""The continuous laws in floats."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from derive.games.language import Law

Floats = NDArray[np.float64]

_EXPONENTIAL_TAIL = 60  # means
_NORMAL_TAIL = 12  # deviations


class FloatLaw(NamedTuple):
    """A grid is even in a variable from ``low`` to ``high``, of which ``draw`` is a function."""

    sample: Callable[[np.random.Generator, int], Floats]
    low: float
    high: float
    width: float  # that variable has a density of at most about 1 / width
    below: Callable[[Floats], Floats]  # its distribution function, less any constant
    draw: Callable[[Floats], Floats] = np.positive


def _uniform(low: float, high: float) -> FloatLaw:
    return FloatLaw(
        lambda random, count: random.uniform(low, high, count),
        low,
        high,
        high - low,
        lambda x: ((x - low) / (high - low)).clip(0, 1),
    )


def _exponential(rate: float) -> FloatLaw:
    return FloatLaw(
        lambda random, count: random.exponential(1 / rate, count),
        0.0,
        _EXPONENTIAL_TAIL / rate,
        1 / rate,
        lambda x: -np.exp(-rate * x.clip(0)),
    )


def _normal(mean: float, deviation: float) -> FloatLaw:
    return FloatLaw(
        lambda random, count: random.normal(mean, deviation, count),
        mean - _NORMAL_TAIL * deviation,
        mean + _NORMAL_TAIL * deviation,
        deviation,
        lambda x: np.array([math.erf(z) / 2 for z in (x - mean) / (deviation * math.sqrt(2))]),
    )


def _lognormal(mu: float, sigma: float) -> FloatLaw:
    return _normal(mu, sigma)._replace(
        sample=lambda random, count: random.lognormal(mu, sigma, count), draw=np.exp
    )


_LAWS: dict[str, Callable[..., FloatLaw]] = {
    "uniform": _uniform,
    "exponential": _exponential,
    "normal": _normal,
    "lognormal": _lognormal,
}


def in_floats(law: Law) -> FloatLaw:
    return _LAWS[law.name](*map(float, law.arguments))
