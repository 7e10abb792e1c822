"""The route for huge k: the limit, plus one term for each slowly decaying root.

The recurrence's roots other than 1 solve z^W y = 1, where y = W + 1 - Wz. For each j from 1 to
W - 1 exactly one has an argument within pi / 2W of 2 pi j / W. With g good final scores it adds

    z^k (y (1 - z^g) / (1 - z) - g) / (W (W + 1) (1 - z))

to the limit. Roots j and W - j are conjugate. For j <= W / 2, |y| >= W |1 - z| >= 2j, so the term
is at most (2/j) (2j)^(-k/W). If k >= 2W, comparing their sum with an integral shows that all the
pairs after the first J add at most (2J)^(1 - k/W). With the first, they add less than 2^(3 - k/W).
"""

import math

from flint import acb, arb, fmpq, fmpz

from derive import limits
from derive.certified import Enclosure, doubling, enclosure, precision
from derive.errors import ProofError

_FEWEST_PAIRS = 8  # then the bound on the rest is far below the first pair, whose sign shows
_FEWEST_ROUNDS = 2  # of W points in k, for the bounds above
_SEED_BITS = 40


def limit(points: int, good: int) -> fmpq:
    """The chance of the lowest ``good`` final scores as k grows without bound."""
    return 1 - fmpq((points - good) * (points - good + 1), points * (points + 1))


def has_settled(k: int, points: int, bits: int) -> bool:
    """Whether the chance is proved to be within 2^-bits of its limit, with no root summed."""
    return k // points >= max(bits + 3, _FEWEST_ROUNDS)


def enclose(k: int, points: int, good: int, bits: int) -> Enclosure:
    """Enclose the chance. However close it is to its limit, the side that it lies on is kept."""
    if k < _FEWEST_ROUNDS * points or not 0 < good < points:
        raise ProofError("the sum over the roots needs k >= 2W, and a chance that is not 0 or 1")
    pairs = _pairs(k, points, bits)
    working = _working_bits(k, points, bits)
    centre = limit(points, good)
    tiny = fmpq(1, fmpz(2) ** bits)
    with precision(working):
        offset = arb(0)
        for j in range(1, pairs + 1):
            z = _root(j, points, working)
            weight = (points + 1 - points * z) * (1 - z**good) / (1 - z) - good
            term = z**k * weight / (points * (points + 1) * (1 - z))
            offset += term.real * (1 if 2 * j == points else 2)
        if pairs < points // 2:
            offset += arb(0, arb(2 * pairs) ** (1 - k // points))
        if abs(offset) < tiny:
            return centre - (0 if offset > 0 else tiny), centre + (0 if offset < 0 else tiny)
        lower, upper = enclosure(offset)
    return centre + lower, centre + upper


def seconds(k: int, points: int, bits: int) -> float:
    """The estimated cost of ``enclose``."""
    pairs = _pairs(k, points, bits)
    if k < _FEWEST_ROUNDS * points or pairs > 10**6:
        return math.inf
    products = 20 * points.bit_length() + 5 * min(k.bit_length(), 400) + 100
    return pairs * products * limits.product_seconds(_working_bits(k, points, bits))


def _pairs(k: int, points: int, bits: int) -> int:
    bits_per_round = -(-bits // max(k // points - 1, 1))
    return min(points // 2, max(_FEWEST_PAIRS, 1 << (bits_per_round - 1)))


def _working_bits(k: int, points: int, bits: int) -> int:
    return max(bits - k // points, 0) + 2 * k.bit_length() + 4 * points.bit_length() + 64


def _root(j: int, points: int, bits: int) -> acb:
    """A ball proved to hold root j."""

    def newton_step(z: acb) -> acb:
        power = z ** (points - 1)
        return (power * z * (points * z - points - 1) + 1) / (
            points * (points + 1) * power * (z - 1)
        )

    spare = 3 * points.bit_length() + 16
    with precision(_SEED_BITS + spare):
        turn = acb(0, 2 * j * arb.pi())
        z = acb(0)
        for _ in range(20):  # each round gains over two bits
            z = ((turn - (points + 1 - points * z).log()) / points).exp().mid()
    for rung in doubling(_SEED_BITS, bits):
        with precision(rung + spare):
            z = (z - newton_step(z)).mid()
    with precision(bits + spare):
        # A polynomial has a root within its degree times the Newton step of any point.
        reach = arb(0, (points + 1) * abs(newton_step(z)))
        z += acb(reach, reach)
    with precision(_SEED_BITS + spare):
        argument = (+z * (-turn / points).exp()).arg()
        if not abs(argument) * points < arb.pi():
            raise ProofError(f"root {j} was not isolated")
    return z
