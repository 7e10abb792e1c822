"""The numbers of an induction: whole multiples of one small unit, in which a division rounds down.

Short ones are held in a few limbs of int64, so that a whole layer is worked out at once. A limb
leaves room for a sum of weights, so nothing overflows before the carries are made.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpz

from derive.games.arrays import LARGEST, Flags, Integers, integers, largest, ranks, widened
from derive.games.stage import Known, Numbers

_ROOM = 59  # bits for a limb times a total weight
_SPARE = 2  # bits of each kind, so that the next stages can keep the same limbs
_LEAST_WEIGHT_BITS = 12
_NARROWEST = 16  # bits in a limb
_MOST_LIMBS = 10
_FLINT_FROM = 2_500  # bits; Python's integers are the quicker below that


def over(known: Known, scale: fmpz) -> Integers:
    """Their numerators over a multiple of all their scales."""
    numerators = known.whole()
    if all(each == scale for each in known.scales):
        return numerators
    factors = integers([int(scale // each) for each in known.scales])
    return np.asarray(widened(numerators, largest(factors)) * np.repeat(factors, known.counts))


@dataclass(frozen=True)
class Whole:
    """Python's integers, with a row for each seat."""

    scale: fmpz

    def of(self, numerators: Integers, denominators: Integers) -> Integers:
        """These fractions, rounded down."""
        if len(denominators) > 1:
            return np.asarray(numerators.astype(object) * int(self.scale) // denominators)
        common = self.scale.gcd(denominator := denominators.item(0))
        if numerators.dtype == object:
            return self._times(numerators, self.scale // common, denominator // common)
        different, places = ranks(numerators)
        products = self._times(
            different.astype(object), self.scale // common, denominator // common
        )
        return products.take(places)

    def _times(self, numbers: Integers, factor: fmpz, divisor: fmpz) -> Integers:
        if factor != 1:
            numbers = numbers * (factor if self.scale.bit_length() > _FLINT_FROM else int(factor))
        return numbers if divisor == 1 else numbers // int(divisor)

    def recast(self, known: Known) -> Integers:
        """The scale must be a multiple of each of theirs."""
        return np.asarray(over(known, self.scale), object)

    def numbers(self, digits: Integers) -> Numbers:
        return Numbers(digits, self.scale)

    def weighted(self, terms: Integers, weights: Integers | None) -> Integers:
        """The sums over the faces. The ``terms`` are used up."""
        if weights is not None:
            terms *= weights
        return terms[:, 0] if terms.shape[1] == 1 else np.add.reduce(terms, axis=1)

    def divided(self, sums: Integers, divisors: Any) -> Integers:
        """None stands for 1."""
        return sums if divisors is None else np.asarray(sums // divisors)

    def exceeds(self, worths: Integers, values: Integers) -> Flags:
        return np.asarray(worths[0] > values[0])


class Rough(Whole):
    """Floats, which can only suggest."""

    def weighted(self, terms: Integers, weights: Integers | None) -> Integers:
        return super().weighted(terms, None if weights is None else weights.astype(float))

    def divided(self, sums: Integers, divisors: Any) -> Integers:
        return sums if divisors is None else np.asarray(sums / np.asarray(divisors, float))


@dataclass(frozen=True)
class Limbs(Whole):
    """A signed limb, and then ``lower`` ones of ``width`` bits. With those, the scale is 2^n."""

    lower: int = 0
    width: int = 0

    @classmethod
    def fitting(cls, scale: fmpz, size: int, total: int, *, is_exact: bool) -> "Limbs | None":
        """For values up to ``size``, and total weights up to ``total``."""
        room = _ROOM - max(total.bit_length() + _SPARE, 0 if is_exact else _LEAST_WEIGHT_BITS)
        places = scale.bit_length() - 1
        too_many = places + size.bit_length() + _SPARE - room
        lower = 0 if is_exact or too_many <= 0 else -(-too_many // max(room, 1))
        limbs = cls(scale, lower, min(room, places // lower) if lower else 0)
        is_useful = not lower or (limbs.width >= _NARROWEST and lower < _MOST_LIMBS)
        return limbs if is_useful and limbs.has_room(size, total) else None

    def has_room(self, size: int, total: int) -> bool:
        return max(self._top * size, 1 << self.width) * total <= 1 << _ROOM

    @property
    def _top(self) -> int:
        """What 1 comes to in the highest limb."""
        return int(self.scale >> self.lower * self.width)

    def of(self, numerators: Integers, denominators: Integers) -> Integers:
        top = self._top
        divisors: Any = denominators
        if len(denominators) == 1:
            common = int(fmpz(top).gcd(denominators.item(0)))
            top //= common
            divisors = denominators.item(0) // common
        rest = widened(numerators[0], top)
        if largest(np.asarray(divisors)) << self.width >= LARGEST:
            rest = rest.astype(object)
        rest = rest * top
        digits = np.zeros((1 + self.lower, len(rest)), np.int64)
        if len(denominators) == 1 and divisors == 1:
            digits[0] = rest
            return digits
        for limb in digits:
            limb[:] = quotients = rest // divisors
            rest = (rest - quotients * divisors) << self.width
        return digits

    def recast(self, known: Known) -> Integers:
        if known.is_like(self.scale, 1 + self.lower, self.width):
            return known.digits
        return self.of(over(known, self.scale), integers([int(self.scale)]))

    def numbers(self, digits: Integers) -> Numbers:
        return Numbers(digits, self.scale, self.width)

    def divided(self, sums: Integers, divisors: Any) -> Integers:
        """Carry, and then divide as on paper. The ``sums`` are used up."""
        limbs = list(sums)
        for place in range(self.lower, 0, -1):
            limbs[place - 1] += limbs[place] >> self.width
        sums[1:] &= (1 << self.width) - 1
        if divisors is None:
            return sums
        quotients = np.empty_like(sums)
        for place, quotient in enumerate(quotients):
            np.floor_divide(limbs[place], divisors, out=quotient)
            if place < self.lower:
                limbs[place + 1] += (limbs[place] - quotient * divisors) << self.width
        return quotients

    def exceeds(self, worths: Integers, values: Integers) -> Flags:
        gaps = values - worths
        gap = gaps[-1]
        for higher in gaps[-2::-1]:  # only a borrow passes up
            gap = higher + (gap >> self.width)
        return np.asarray(gap < 0)
