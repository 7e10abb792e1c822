"""The threshold equation and its root, which mpmath finds and Arb extends and proves.

With n opponents and x = 1 - a, the equation is g^n = I, where g = 1 - x e^a is the chance of
going bust and I is the integral of g^n over [a, 1]. I is found without quadrature, in mpmath's
numbers or in Arb's.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb

from derive import limits
from derive.certified import doubling, precision
from derive.errors import ProofError

Number = Any  # an mpmath number or an Arb ball: the arithmetic is the same
if TYPE_CHECKING:
    import mpmath

_SEED_BITS = 40
_ANCHOR_FROM_BITS = 20_000  # measured: below this, Arb's own exponential is as quick
_ANCHOR_SHARE = 160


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


def enclose(n: int, bits: int) -> arb:
    """A ball around the threshold against n opponents, with a radius of about 2^-bits."""
    if n == 0:
        return arb(0)
    scale = n.bit_length() + 2  # g^n changes over distances of about 1 / (e n)
    ladder = [rung + scale for rung in doubling(_SEED_BITS, max(bits - scale, _SEED_BITS) + 8)]
    final = ladder[-1] + choose(n, ladder[-1])[1]
    x = _seed(n)
    accuracy = _SEED_BITS + scale
    anchor = None
    for rung in ladder:
        form, spare, _ = choose(n, rung)
        if anchor is None and bits > _ANCHOR_FROM_BITS and accuracy > final // _ANCHOR_SHARE:
            anchor = _anchor(x, final)
        with precision(rung + spare):
            x = x.mid()
            exp_a = anchor[1] * (anchor[0] - x).exp() if anchor else (1 - x).exp()
            point = Point.at(n, x, exp_a)
            integral, tail = form(n, point, arb.const_e(), rung)
            excess = point.all_bust - integral + arb(0, tail)
        # Interval Newton: if the step, taken with every slope near x, stays near x, then the
        # mean value theorem puts a root in it. The equation has only one in [0, 1].
        with precision(rung - accuracy + 2 * scale + 32):
            near = arb(0, arb(2) ** (8 - accuracy))
            if not 0 < x + near < 1:
                raise ProofError("Newton's method is outside [0, 1], where other roots lie")
            step = excess / _slope(n, Point.at(n, x + near, exp_a * (-near).exp()))
        if not near.contains_interior(step):
            raise ProofError("Newton's method left the interval that proves it")
        with precision(rung + 8):
            x = x + step
            accuracy = rung
    with precision(final):
        return 1 - x


def seconds(n: int, bits: int) -> float:
    """The estimated cost of ``enclose``."""
    exponential = min(200, bits // 100 + 10) * limits.product_seconds(bits)
    return 0 if n == 0 else 1e-3 + exponential + 1.6 * choose(n, bits)[2]


def require_rising(thresholds: Sequence[arb]) -> None:
    """The formulas for the seats hold if 0 = a_0 < a_1 < ... < 1."""
    if not (thresholds[0] == 0 and all(a < b for a, b in pairwise([*thresholds, arb(1)]))):
        raise ProofError("the thresholds do not fall from seat to seat, down to 0")


def _slope(n: int, point: Point) -> Number:
    """The derivative of g^n - I with respect to a."""
    x, exp_a, all_bust = point
    return all_bust * (n * (1 - x) * exp_a / (1 - x * exp_a) + 1)


def _anchor(x: arb, bits: int) -> tuple[arb, arb]:
    """A short number near x, and its e^a at full precision.

    Arb is quick on short arguments and on tiny ones, so every later step starts from this pair.
    """
    with precision(bits // _ANCHOR_SHARE):
        short = (+x).mid()
    with precision(bits):
        return short, (1 - short).exp()


def _seed(n: int) -> arb:
    """1 - a by mpmath, which starts from the approximation ln(en + 1) / (en)."""
    bits = _SEED_BITS + n.bit_length() + 8
    form, spare, _ = choose(n, bits)
    with precision(bits + spare):  # its lock also keeps other threads out of our mpmath context
        mp = _context()
        mp.prec = bits + spare
        e = +mp.e
        unit = 1 / (e * n)

        @cache
        def newton_step(t: Number) -> Number:
            x = t * unit
            exp_a = mp.exp(1 - x)
            point = Point(x, exp_a, mp.exp(n * mp.log(1 - x * exp_a)))
            return (point.all_bust - form(n, point, e, bits)[0]) / _slope(n, point) / unit

        # The error after a step is about the square of that step.
        start = mp.log(e * n + 1)
        tolerance = mp.ldexp(1, -_SEED_BITS // 2 - 2) / start
        t = mp.findroot(newton_step, start, "newton", tolerance, verify=False, df=lambda t: -1)
        return arb(t * unit)


@cache
def _context() -> "mpmath.MPContext":
    """A private context, so that the caller's mpmath precision is neither read nor changed."""
    import mpmath

    return mpmath.MPContext()
