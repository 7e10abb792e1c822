"""Chances as whole weights, also where they were computed in floats that miss 1 by rounding."""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction

from derive import inputs
from derive.errors import note
from derive.exact import to_fraction
from derive.inputs import Amount

_ROUNDINGS = 64  # units in the last place by which a library's own arithmetic may be off
# A pmf that is found from logarithms of gamma functions can lose half of its digits.
_SPECIAL_FUNCTIONS = 1e-8


def weigh(chances: Sequence[Amount]) -> tuple[list[int], int]:
    """A whole weight for each chance, and the total that stands for certainty.

    >>> weigh([1 / 6] * 6), weigh(["1/2", 0.25])
    (([1, 1, 1, 1, 1, 1], 6), ([2, 1], 4))
    """
    exact = _exact("chance", chances)
    weights, total = _over_one_total(exact)
    if sum(weights) == total:
        return weights, total
    epsilons = list(map(_epsilon, chances))
    miss = Fraction(sum(weights) - total, total)
    if not any(epsilons) or abs(miss) > max(_ROUNDINGS * sum(epsilons), _SPECIAL_FUNCTIONS):
        return weights, total
    simple, simple_total = _over_one_total(list(map(_stands_for, exact, epsilons)))
    if sum(simple) == simple_total:
        return simple, simple_total
    note("chance", "these floats miss 1 by rounding, so they were scaled to sum to exactly 1.")
    return weights, sum(weights)


def whole_weights(weights: Sequence[Amount]) -> list[int]:
    """Whole numbers in the same proportions."""
    return _over_one_total(_exact("weight", weights))[0]


def _exact(place: str, amounts: Sequence[Amount]) -> list[int | Fraction]:
    return [
        amount
        if type(amount) is int or type(amount) is Fraction
        else to_fraction(inputs.amount(place, amount))
        for amount in amounts
    ]


def _over_one_total(chances: Sequence[int | Fraction]) -> tuple[list[int], int]:
    total = math.lcm(*[chance.denominator for chance in chances])
    return [chance.numerator * (total // chance.denominator) for chance in chances], total


def _epsilon(chance: object) -> float:
    """The relative rounding error of the type of ``chance``, which is 0 for exact numbers."""
    if hasattr(chance, "dtype") and chance.dtype.kind == "f":
        import numpy as np

        return float(np.finfo(chance.dtype).eps)
    return sys.float_info.epsilon if isinstance(chance, float) else 0


def _stands_for(chance: int | Fraction, epsilon: float) -> int | Fraction:
    """The simple fraction or short decimal that rounds to ``chance``, if there is one."""
    if not epsilon:
        return chance
    # Anything is near some long fraction, so each candidate leaves a quarter of the digits spare.
    places = int(-math.log10(epsilon) * 3 / 4) + 1
    exact = Fraction(chance)
    for candidate in exact.limit_denominator(10 ** (places // 2)), round(exact, places):
        # The 1 is for chances such as 1 - p, whose error does not shrink with them.
        if abs(candidate - chance) <= epsilon * (_ROUNDINGS * chance + 1) and (
            candidate > 0 or chance < 0
        ):
            return candidate
    return chance
