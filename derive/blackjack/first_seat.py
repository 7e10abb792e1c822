"""The first seat's chance with any threshold a, against n opponents who play their best.

Standing on s wins with chance H(s), the product of g(max(s, a_m)) over the opponents' thresholds,
and the chance sought is e^a times the integral of H over [a, 1]. Between a_(j-1) and a_j, H is g^j
times a constant, so the integral is a sum of those in the threshold equation. The ends of each
piece are raised to a in ball arithmetic, so nothing rests on telling a from a threshold.
"""

import math

from flint import arb, fmpq

from derive import limits
from derive.blackjack import equation
from derive.blackjack.equation import Point
from derive.certified import precision
from derive.errors import ProofError


def enclose(n: int, threshold: fmpq, bits: int) -> arb:
    """A ball around the chance, with a radius of about 2^-bits."""
    with precision(working := _working_bits(n, bits)):
        a = arb(threshold)
        if n == 0:
            return (1 - a) * a.exp()
        total = arb(0)
        high = arb(1)
        constant = arb(1)
        for j in range(n, 0, -1):
            low = equation.enclose(j - 1, working)
            if not low < high:
                raise ProofError("the thresholds do not fall from seat to seat")
            piece = _integral(j, low.max(a), working) - _integral(j, high.max(a), working)
            total += constant * piece
            if low < a:
                break
            high = low
            constant = constant * (1 - (1 - low) * low.exp())
        return a.exp() * total


def enclose_against_chasers(n: int, threshold: fmpq, bits: int) -> arb:
    """The same if each opponent stands as soon as it is ahead, so that H is g^n throughout."""
    with precision(_working_bits(n, bits) + n):
        a = arb(threshold)
        integral, _ = equation.closed(n, Point.at(n, 1 - a, a.exp()), arb.const_e(), bits)
        return a.exp() * arb(integral)


def bulge(n: int, width: fmpq) -> fmpq:
    """How far the chance p can stray beyond its values at two thresholds this far apart.

    p' = p - e^a H is at most e in size. H has n factors from 0 to 1, none of which moves faster
    than e, so p' moves no faster than M = 2e + n e^2. Then p is within M width^2 / 8 of its chord.
    """
    return min(2 * width, (n + 1) * width**2)


def seconds(n: int, threshold: fmpq, bits: int) -> float:
    """The estimated cost of ``enclose``, which has a piece for each threshold above this one."""
    each = 3 * equation.seconds(max(n, 1), _working_bits(n, bits))
    affordable = int(limits.SECONDS / each)
    if n <= affordable:
        return max(n, 1) * each
    with precision(rough := _working_bits(n, 0)):
        is_high_enough = affordable and equation.enclose(n - affordable, rough) < threshold
    return limits.SECONDS if is_high_enough else math.inf


def _working_bits(n: int, bits: int) -> int:
    return bits + 2 * n.bit_length() + 32  # neighbouring thresholds are about 1 / n^2 apart


def _integral(n: int, start: arb, bits: int) -> arb:
    """The integral of g^n from ``start`` to 1. As g is at most 1, it moves no faster than start."""
    middle = start.mid()
    if middle >= 1:
        return arb(0, start.rad())
    form, spare, _ = equation.choose(n, bits)
    with precision(bits + spare):
        integral, tail = form(n, Point.at(n, 1 - middle, middle.exp()), arb.const_e(), bits)
        return arb(integral) + arb(0, tail + start.rad())
