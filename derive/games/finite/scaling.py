"""Bringing rows of exact numbers over one denominator, exactly or rounded in one direction."""

import math
from functools import reduce

import numpy as np
from flint import fmpz

from derive.games.arrays import Indices, Objects, distinct, ranks
from derive.games.graph import Ratios

_LONG_BITS = 2_000  # measured: Python's integers are quicker below this, and FLINT's above


def quickest(number: fmpz, beside: fmpz | None = None) -> int | fmpz:
    """``number`` in the type that suits arithmetic on numbers as long as ``beside``."""
    return number if (beside or number).bit_length() > _LONG_BITS else int(number)


def common_bottom(ratios: Ratios, rows: Indices) -> fmpz:
    places = distinct(ratios.over[rows]).tolist()
    return reduce(fmpz.lcm, map(ratios.bottoms.__getitem__, places), fmpz(1))


def scaled(ratios: Ratios, rows: Indices, scale: fmpz, *, up: bool = False) -> Objects:
    """The rows times ``scale``, rounded down or up."""
    tops = ratios.tops[rows]
    places, kinds = ranks(ratios.over[rows])
    bottoms = [ratios.bottoms[place] for place in places.tolist()]
    if all(bottom == scale for bottom in bottoms):
        return tops
    factors = [divmod(scale, bottom) for bottom in bottoms]
    if not any(rest for _, rest in factors):
        multipliers = np.array([quickest(factor, scale) for factor, _ in factors], object)
        return np.asarray(tops * multipliers[kinds, None])
    divisors = np.array([quickest(bottom) for bottom in bottoms], object)
    return divided(tops * quickest(scale), divisors[kinds, None], up=up)


def divided(tops: Objects, divisors: Objects | int | fmpz, *, up: bool) -> Objects:
    return -(-tops // divisors) if up else tops // divisors


def reduced(tops: Objects, bottom: fmpz) -> tuple[Objects, fmpz]:
    """The same numbers over the lowest denominator that they can share."""
    if isinstance(quickest(bottom), int):
        common = fmpz(math.gcd(int(bottom), *map(int, tops.flat)))
    else:
        common = reduce(fmpz.gcd, tops.flat, bottom)
    return (tops // quickest(common, bottom), bottom // common) if common > 1 else (tops, bottom)
