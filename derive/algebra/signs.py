"""Where a function is positive and where negative, given a polynomial within ``error`` of it.

An interval is halved until the polynomial is proved to keep clear of the error, or to be monotone,
or to be flat. A monotone one passes -error and +error at most once each, and exact values bracket
those two places. What lies between them, and whatever is flat, stays in doubt. Halving shrinks the
polynomial's variation, so every interval is flat in the end, and a tangency cannot make this loop.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from derive.algebra.polynomials import Limit, X, frame, local, magnitude, norm, unit

# Roots are placed on a grid this much coarser than the rounding, so that noise seldom moves them.
NOISE_BITS = 16


class Signed(NamedTuple):
    """``sign`` holds strictly between the ends. It is 0 where it is in doubt."""

    low: Limit
    high: Limit
    sign: int


def signs(poly: fmpq_poly, low: Limit, high: Limit, error: fmpq, bits: int) -> list[Signed]:
    """Stretches that cover the interval, in order. An exact rational root is one of no width."""
    if poly.degree() < 1:
        return [Signed(low, high, _sign(poly[0], error))]
    step = unit(bits - NOISE_BITS)
    far = _far(poly, error) if low is None or high is None else fmpq(0)
    left = low if low is not None else -far if high is None else min(-far, high - 1)
    right = high if high is not None else max(far, left + 1)
    is_exact = not error and poly.denom().bit_length() <= bits // 2
    found = list(
        _around_rational_roots(poly, left, right, step)
        if is_exact
        else _halving(poly, left, right, error, step)
    )
    before = [Signed(None, left, _sign(poly(left)))] if low is None else []
    after = [Signed(right, None, _sign(poly(right)))] if high is None else []
    return joined([*before, *found, *after])


def joined(stretches: Iterable[Signed]) -> list[Signed]:
    """The same, with neighbours that touch and have one sign made into one."""
    found: list[Signed] = []
    for stretch in stretches:
        if found and (found[-1].high, found[-1].sign) == (stretch.low, stretch.sign):
            found[-1] = found[-1]._replace(high=stretch.high)
        else:
            found.append(stretch)
    return found


def _far(poly: fmpq_poly, error: fmpq) -> fmpq:
    """From here on the leading term outweighs the rest and the error, by Fujiwara's bound.

    The term that is k degrees lower is then at most 2^-k of the leading one.
    """
    constant, *middle, leading = map(abs, poly.coeffs())
    lower = enumerate(reversed([constant + error, *middle]), start=1)
    powers = (-(-(magnitude(size / leading) + 1) // k) for k, size in lower if size)
    return fmpq(2) ** (1 + max([0, *powers]))


def _sign(value: fmpq, error: fmpq | int = 0) -> int:
    return 1 if value > error else -1 if value < -error else 0


def _around_rational_roots(poly: fmpq_poly, low: fmpq, high: fmpq, step: fmpq) -> Iterator[Signed]:
    roots = []
    factor = fmpq_poly([1])
    for root, order in poly.roots():
        factor *= (X - root) ** order
        roots.append(root)
    for left, right in pairwise([low, *sorted(r for r in roots if low < r < high), high]):
        if left in roots:
            yield Signed(left, left, 0)
        rest = poly // factor * _sign(factor((left + right) / 2))
        yield from _halving(rest, left, right, fmpq(0), step)
    if high in roots:
        yield Signed(high, high, 0)


def _halving(poly: fmpq_poly, low: fmpq, high: fmpq, error: fmpq, step: fmpq) -> Iterator[Signed]:
    waiting = [(low, high)]
    while waiting:
        low, high = waiting.pop()
        near = local(poly, low, high)
        variation = norm(near) - abs(near[0])
        if (sign := _sign(near[0], error + variation)) or 2 * variation <= error + step:
            yield Signed(low, high, sign)
        elif 2 * norm(near.derivative()) < 3 * abs(near[1]):
            rise = _sign(near[1])
            start = _crossing(rise * poly + error, low, high, step)[0]
            end = _crossing(rise * poly - error, low, high, step)[1]
            parts = Signed(low, start, -rise), Signed(start, end, 0), Signed(end, high, rise)
            yield from (part for part in parts if part.low != part.high)
        else:
            middle = frame(low, high)[0]
            waiting += [(middle, high), (low, middle)]


def _crossing(poly: fmpq_poly, low: fmpq, high: fmpq, step: fmpq) -> tuple[fmpq, fmpq]:
    """Two close points: a rising ``poly`` is negative before the first, positive after the last."""
    below = poly(low)
    above = poly(high)
    if below >= 0 or above <= 0:
        return (low, low) if below >= 0 else (high, high)
    slope = poly.derivative()
    guess = low - below * (high - low) / (above - below)
    move = high - low
    while (first := (low / step).floor() + 1) <= (last := (high / step).ceil() - 1):
        point = min(max((guess / step).floor(), first), last) * step
        value = poly(point)
        low, high = (point, high) if value < 0 else (low, point)
        newton = value / slope(point)
        guess = point - newton if 2 * abs(newton) <= move + 2 * step else (low + high) / 2
        move = abs(guess - point)
    return low, high
