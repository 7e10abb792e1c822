"""The root of the threshold equation: mpmath finds it, and Arb extends and proves it."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from flint import arb

from derive import limits
from derive.blackjack import equation
from derive.blackjack.equation import Number, Point
from derive.certified import doubling, precision
from derive.errors import ProofError

if TYPE_CHECKING:
    import mpmath

_SEED_BITS = 40
_ANCHOR_FROM_BITS = 20_000  # measured: below this, Arb's own exponential is as quick
_ANCHOR_SHARE = 160


def enclose(n: int, bits: int) -> arb:
    """A ball around the threshold against n opponents, with a radius of about 2^-bits."""
    if n == 0:
        return arb(0)
    scale = n.bit_length() + 2  # g^n changes over distances of about 1 / (e n)
    ladder = [rung + scale for rung in doubling(_SEED_BITS, max(bits - scale, _SEED_BITS) + 8)]
    final = ladder[-1] + equation.choose(n, ladder[-1])[1]
    x = _seed(n)
    accuracy = _SEED_BITS + scale
    anchor = None
    for rung in ladder:
        form, spare, _ = equation.choose(n, rung)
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
    return 0 if n == 0 else 1e-3 + exponential + 1.6 * equation.choose(n, bits)[2]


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
    form, spare, _ = equation.choose(n, bits)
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
