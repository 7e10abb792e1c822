"""Continuous blackjack by mpmath's quadrature, to 40 digits. It shares nothing with the package."""

from fractions import Fraction
from functools import cache

import mpmath

mp = mpmath.MPContext()
mp.dps = 45


def bust(total):
    return 1 - (1 - total) * mp.exp(total)


def integral(function, points):
    return mp.quad(function, points, method="gauss-legendre")


@cache
def threshold(opponents):
    def excess(a):
        return 1 - integral(lambda s: (bust(s) / bust(a)) ** opponents, [a, 1])

    if opponents == 0:
        return mp.zero
    start = 1 - mp.log(3 * opponents + 1) / (3 * opponents)
    return mp.findroot(excess, (start, start + (1 - start) / 20))


def win_chance(players, first):
    a, later = mp.mpf(first.numerator) / first.denominator, list(map(threshold, range(players - 1)))
    own_busts = [(own, bust(own)) for own in later]

    def all_bust(total):
        chasing = bust(total)
        return mp.fprod(chasing if total > own else alone for own, alone in own_busts)

    chance = mp.exp(a) * integral(all_bust, [a, *(own for own in later if own > a), 1])
    return Fraction(mp.nstr(chance, 42))
