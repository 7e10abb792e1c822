"""The best threshold and its value, in closed form."""

from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from derive import inputs
from derive.digits import brief, tex
from derive.errors import InputError
from derive.exact import to_fraction
from derive.inputs import Amount


@dataclass(frozen=True, repr=False)
class Solution:
    """The best play: bank the first roll above any one of ``thresholds``."""

    value: Fraction
    thresholds: tuple[int, ...]

    @property
    def threshold(self) -> int:
        """The lowest optimal threshold."""
        return self.thresholds[0]

    @property
    def stop_at(self) -> int:
        """The lowest face worth banking."""
        return self.threshold + 1

    def __repr__(self) -> str:
        return f"Solution(value={brief(self.value)}, stop_at={brief(self.stop_at)})"

    def _repr_latex_(self) -> str:
        return rf"$\text{{Stop at }} {tex(self.stop_at)} \text{{ or more: }} E = {tex(self.value)}$"


def expected_value(*, threshold: int, sides: int = 20, cost: Amount = 1) -> Fraction:
    """Net winnings from banking the first roll above ``threshold``.

    The banked face averages (threshold + 1 + sides) / 2, and it takes
    threshold / (sides - threshold) paid rolls on average to get there.

    >>> expected_value(threshold=14)
    Fraction(91, 6)
    """
    sides = inputs.integer("sides", sides, least=1)
    threshold = inputs.integer("threshold", threshold, least=0)
    if threshold >= sides:
        raise InputError(
            "threshold",
            f"no face is above {brief(threshold)}. Use 0 to {brief(sides - 1)}.",
        )
    return _value(threshold, sides, inputs.cost(cost))


def solve(*, sides: int = 20, cost: Amount = 1) -> Solution:
    """The best of all strategies, with every threshold that attains it.

    Banking the top m + 1 faces beats banking the top m exactly when m(m + 1) < 2 * cost * sides,
    so one integer square root finds the best m.

    >>> solve()
    Solution(value=91/6, stop_at=15)
    >>> solve(sides=6).thresholds
    (2, 3)
    """
    sides = inputs.integer("sides", sides, least=1)
    price = inputs.cost(cost)
    target = 2 * price * sides
    banked = max(1, int(target.floor().isqrt()))
    if banked * (banked + 1) < target:
        banked += 1
    banked = min(banked, sides)
    threshold = sides - banked
    tied = threshold > 0 and target == banked * (banked + 1)
    thresholds = (threshold - 1, threshold) if tied else (threshold,)
    return Solution(_value(threshold, sides, price), thresholds)


def _value(threshold: int, sides: int, cost: fmpq) -> Fraction:
    return to_fraction(fmpq(threshold + 1 + sides, 2) - cost * threshold / (sides - threshold))
