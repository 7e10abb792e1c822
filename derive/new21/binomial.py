"""The route for many points: about k / W binomial terms from the generating function.

With W points and r = 1 + 1/W, the expected number of scores up to s that are passed through is

    C(s) = sum over j of (-1/W)^j binomial(N + j, j) r^N,  where N = s - j(W + 1) >= 0,

and the final score is f with chance (C(k - 1) - C(f - W - 1)) / W.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from flint import arb, fmpz

from derive import limits
from derive.certified import Enclosure, enclosure, precision
from derive.errors import ProofError


class BinomialTerm(NamedTuple):
    """The number ``factor * (W + 1)**up / W**down``."""

    factor: fmpz
    up: int
    down: int


def terms(k: int, points: int, good: int) -> Iterator[BinomialTerm]:
    """Terms whose sum is the chance of the lowest ``good`` final scores, largest powers first."""
    step = points + 1
    highs = _binomials(k - step + good - 1, points)
    lows = _binomials(k - step - 1, points)
    for j, binomial in enumerate(_binomials(k - 1, points)):
        sign = (-1) ** j
        top = k - 1 - j * step
        yield BinomialTerm(sign * good * binomial, top, top + j + 1)
        # Next, minus this j's share of C(f - W - 1) / W, summed over the good scores f.
        high = top - step + good
        low = top - step
        if high < 0:
            continue
        at_high = next(highs)
        if good <= 2 * j:
            yield _run(-sign * at_high, j, max(low + 1, 0), high, points)
        else:
            yield _prefix(-sign * at_high, j, high, points)
            yield (
                _prefix(sign * next(lows), j, low, points)
                if low >= 0
                else BinomialTerm(fmpz(1), 0, 0)
            )


def visit_chance(score: int, points: int) -> Fraction:
    """The chance of passing through a small score, as C(s) - C(s - 1) with each term written out.

    >>> visit_chance(3, 2)
    Fraction(5, 8)
    """
    r = 1 + Fraction(1, points)

    def total(s: int) -> Fraction:
        terms = (
            Fraction(-1, points) ** j * math.comb(s - j * points, j) * r ** (s - j * (points + 1))
            for j in range(s // (points + 1) + 1)
        )
        return sum(terms, Fraction(0))

    return total(score) - total(score - 1)


def exact_sum(summands: Iterator[BinomialTerm], k: int, points: int) -> fmpz:
    """The sum times points**k. Merging equals with equals keeps the multiplications balanced."""
    power = cache(lambda base, exponent: fmpz(base) ** exponent)

    def add(one: BinomialTerm, other: BinomialTerm) -> BinomialTerm:
        up = min(one.up, other.up)
        down = max(one.down, other.down)
        left, right = (
            term.factor * power(points + 1, term.up - up) * power(points, down - term.down)
            for term in (one, other)
        )
        return BinomialTerm(left + right, up, down)

    stack: list[BinomialTerm] = []
    for count, term in enumerate(summands, start=1):
        for _ in range((count & -count).bit_length() - 1):
            term = add(stack.pop(), term)
        stack.append(term)
    total = BinomialTerm(fmpz(0), 0, k)
    while len(stack) > 1:
        stack.append(add(stack.pop(), stack.pop()))
    total = add(total, stack[0])
    weight, rest = divmod(total.factor, fmpz(points) ** (total.down - k))
    if rest:
        raise ProofError("the denominator of the chance does not divide W^k")
    return weight


def enclose(k: int, points: int, good: int, bits: int) -> Enclosure:
    """The same sum in balls, for when the fraction would be too long."""
    with precision(_working_bits(k, points, bits)):
        above = arb(points + 1)
        below = arb(points)
        balls = (factor * above**up / below**down for factor, up, down in terms(k, points, good))
        return enclosure(sum(balls, arb(0)))


def seconds(k: int, points: int, bits: int) -> float:
    """The estimated cost of ``enclose``."""
    rounds = k // points + 1
    if rounds > 10**6:
        return math.inf
    inner = min(rounds, points)
    words = 1 + k.bit_length() / 64
    summing = rounds * inner * (3e-7 + 5e-10 * inner * words**2)
    product = limits.product_seconds(_working_bits(k, points, bits))
    return summing + 8 * rounds * min(k.bit_length(), 200) * product


def _working_bits(k: int, points: int, bits: int) -> int:
    return bits + 2 * (k // points) + 2 * (k * points).bit_length() + 16  # the terms alternate


def _binomials(s: int, points: int) -> Iterator[fmpz]:
    """binomial(N + j, j) for j = 0, 1, ... while N = s - j(W + 1) is not negative."""
    binomial = fmpz(1)
    for j, n in enumerate(range(s, -1, -points - 1)):
        if j <= 2 * points:
            binomial = fmpz(n + 1).rising(j) // fmpz(1).rising(j)
        else:
            binomial *= fmpz(n + 1).rising(points + 1)
            binomial //= j * fmpz(n + j + 1).rising(points)
        yield binomial


def _run(last: fmpz, j: int, first: int, n: int, points: int) -> BinomialTerm:
    """The sum of binomial(t + j, j) r^t / W^(j + 1) for t from ``first`` to n, term by term."""
    top = bottom = 1
    for t in range(first + 1, n + 1):
        bottom *= (t + j) * (points + 1)
        top = top * (t * points) + bottom
    return BinomialTerm(last * fmpz(points + 1) ** (n - first) * top // bottom, first, n + j + 1)


def _prefix(last: fmpz, j: int, n: int, points: int) -> BinomialTerm:
    """The same sum from t = 0, less a constant, in j steps: this is summation by parts."""
    top = bottom = 1
    for i in range(1, j + 1):
        bottom *= n + i
        top = bottom - top * (i * points)
    return BinomialTerm(last * top // bottom, n + 1, n + j + 1)
