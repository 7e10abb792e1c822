"""Bringing rows of exact numbers over one denominator, exactly or rounded in one direction."""

import math
from functools import reduce

import numpy as np
from flint import fmpz

from derive.games.arrays import Indices, Objects, distinct, ranks
from derive.games.graph import Ratios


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
        multipliers = np.array([int(factor) for factor, _ in factors], object)
        return np.asarray(tops * multipliers[kinds, None])
    divisors = np.array([int(bottom) for bottom in bottoms], object)
    return divided(tops * int(scale), divisors[kinds, None], up=up)


def divided(tops: Objects, divisors: Objects | int | fmpz, *, up: bool) -> Objects:
    return -(-tops // divisors) if up else tops // divisors


def reduced(tops: Objects, bottom: fmpz) -> tuple[Objects, fmpz]:
    """The same numbers over the lowest denominator that they can share."""
    common = math.gcd(int(bottom), *tops.flat)
    return (tops // common, bottom // common) if common > 1 else (tops, bottom)
