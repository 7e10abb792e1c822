"""The integral in the threshold equation, without quadrature, in mpmath's numbers or in Arb's.

With n opponents and x = 1 - a, the equation is g^n = I, where g = 1 - x e^a is the chance of
going bust and I is the integral of g^n over [a, 1].
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from derive import limits
from derive.errors import ProofError

Number = Any  # an mpmath number or an Arb ball: the arithmetic is the same


class Point(NamedTuple):
    x: Number
    exp_a: Number
    all_bust: Number  # g^n

    @classmethod
    def at(cls, n: int, x: Number, exp_a: Number) -> "Point":
        return cls(x, exp_a, (1 - x * exp_a) ** n)


Form = Callable[[int, Point, Number, int], tuple[Number, Number]]


def closed(n: int, point: Point, e: Number, bits: int) -> tuple[Number, Number]:
    """I and a truncation error of 0, from the binomial expansion: the form for few opponents.

    Term j is binomial(n, j) (-1)^j j! / j^(j+1) times e^j - e^(ja) * sum of (jx)^i / i! to i = j.
    """
    x, exp_a, _ = point
    powers = [x]
    while len(powers) < n:
        powers.append(powers[-1] * x)
    at_one = at_a = 0 * x
    for j in range(n, 0, -1):
        partial_sum = powers[j - 1]
        for i in range(j, 1, -1):  # Horner's rule on the coefficients keeps the multipliers small
            partial_sum = partial_sum * j / i + powers[i - 2]
        factor = (-1) ** j * math.perm(n, j)
        divisor = j ** (j + 1)
        at_one = (at_one + (0 * x + factor) / divisor) * e
        at_a = (at_a + (1 + j * partial_sum) * factor / divisor) * exp_a
    return x + at_one - at_a, 0 * x


def series(n: int, point: Point, e: Number, bits: int) -> tuple[Number, Number]:
    """I and a bound on its truncation error: the form for many opponents.

    Put w = 1 - g. Lagrange inversion gives dx = sum of k^k / (k! e^k) w^(k-1) dw, and each
    B_k = integral of w^(k-1) (1 - w)^n dw follows from the last by parts. The coefficients are
    below 1 and B_k is below w^k, so a geometric series bounds the tail.
    """
    x, exp_a, all_bust = point
    w = x * exp_a
    if not (0 <= x < 1 and w < 1):  # past x = 1, the inversion would follow the wrong branch
        raise ProofError("the series for the integral holds only for a threshold in (0, 1]")
    edge = all_bust * (1 - w)
    beta = (1 - edge) / (n + 1)
    scale = 0 * x + 1
    total = 0 * x
    inverse_e = 1 / e
    count = _terms(n, bits)
    for k in range(1, count + 1):
        scale = scale * inverse_e / k
        total += k**k * scale * beta
        edge *= w
        beta = (k * beta - edge) / (n + k + 1)
    return total, w ** (count + 1) / (1 - w)


def choose(n: int, bits: int) -> tuple[Form, int, float]:
    """The cheaper form, the bits that cancellation costs it, and its estimated seconds."""
    spare = 2 * n.bit_length() + 32
    product = limits.product_seconds(bits + spare)
    by_series = (5 * _terms(n, bits) + 2 * n.bit_length()) * product
    if n < 10**5:
        by_closed = 3 * n * limits.product_seconds(bits + n) + n * n * (1e-6 + 5e-11 * (bits + n))
        if by_closed < by_series:
            return closed, spare + n, by_closed
    return series, spare, by_series


def _terms(n: int, bits: int) -> int:
    """Enough terms for ``bits``, as w is below (ln(n + 1) + 1) / n near the root, and below 0.8.

    A poor guess only widens the bound on the tail.
    """
    bits_per_term = max(math.log2(n) - math.log2(math.log(n + 1) + 1), 0.32)
    return int((bits + 4) / bits_per_term) + 1
