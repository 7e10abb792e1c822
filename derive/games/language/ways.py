"""Counting the ways to roll each total. A step that is too large is refused before it starts."""

import operator
from collections.abc import Callable
from functools import reduce

from flint import fmpz_poly

from derive import limits

Ways = dict[int, int]

_SPARSE_FROM = 4  # totals in the range for each that can occur


class Counting:
    def __init__(self, place: str) -> None:
        self.place = place
        self.dice = self.pairs = self.pool_steps = 0

    def roll(self, count: int, die: Ways) -> Ways:
        self._take(count)
        if count == 1 or _is_sparse(die):
            return reduce(self.add, [die] * count)
        self._check_totals(count * _span(die))
        return _ways(_polynomial(die) ** count, count * min(die))

    def keep(self, count: int, die: Ways, kept: int, *, highest: bool) -> Ways:
        """The sum of the highest or the lowest ``kept`` dice."""
        self._take(count)
        limits.POOL_SIDES.check(self.place, len(die))
        # For each side, and each number of dice that show it, every total so far is carried on.
        self.pool_steps += len(die) * count * kept * kept * max(_span(die), 1)
        limits.POOL_STEPS.check(self.place, self.pool_steps)
        import icepool

        pool = icepool.Die(die).pool(count)
        return dict((pool.highest(kept) if highest else pool.lowest(kept)).sum().items())

    def add(self, one: Ways, other: Ways) -> Ways:
        if _is_sparse(one) or _is_sparse(other):
            return self.combine(one, other, operator.add)
        self._check_totals(_span(one) + _span(other))
        return _ways(_polynomial(one) * _polynomial(other), min(one) + min(other))

    def combine(self, one: Ways, other: Ways, operation: Callable[[int, int], int]) -> Ways:
        self.pairs += len(one) * len(other)
        limits.PAIRS.check(self.place, self.pairs)
        ways: Ways = {}
        for left, left_ways in one.items():
            for right, right_ways in other.items():
                total = operation(left, right)
                ways[total] = ways.get(total, 0) + left_ways * right_ways
        limits.FACE_DIGITS.check_bits(self.place, max(map(abs, ways)).bit_length())
        return ways

    def _take(self, count: int) -> None:
        self.dice += count
        limits.DICE.check(self.place, self.dice)

    def _check_totals(self, span: int) -> None:
        limits.FACES.check(self.place, (span + 1) * self.dice)


def _span(ways: Ways) -> int:
    return max(ways) - min(ways)


def _is_sparse(ways: Ways) -> bool:
    return _span(ways) > _SPARSE_FROM * len(ways)


def _polynomial(ways: Ways) -> fmpz_poly:
    return fmpz_poly([ways.get(total, 0) for total in range(min(ways), max(ways) + 1)])


def _ways(polynomial: fmpz_poly, lowest: int) -> Ways:
    return {total: int(n) for total, n in enumerate(polynomial.coeffs(), start=lowest) if n}
