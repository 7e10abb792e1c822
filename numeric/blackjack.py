"""Continuous blackjack by quadrature, and by playing it."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from derive.errors import InputError
from numeric.estimate import TRIALS, Estimate, drawable, estimate, generator

__all__ = ["simulate", "threshold_by_maximising", "threshold_by_root"]


def threshold_by_root(*, players: int = 2) -> float:
    """The first seat's threshold, from SciPy's quadrature and root finder.

    >>> round(threshold_by_root(players=2), 8)
    0.57055653
    """
    from scipy.optimize import brentq

    n = drawable("players", players, least=1) - 1
    if n == 0:
        return 0.0

    def excess(gap: float) -> float:
        return _all_bust(gap, n) - _integral(gap, n)

    return 1 - float(brentq(excess, 0, _widest_gap(n), xtol=1e-16))


def threshold_by_maximising(*, players: int = 2) -> float:
    """The first seat's threshold, by searching for its highest chance of winning.

    The opponents only try to beat it, which is their best play near that peak.
    """
    from scipy.optimize import minimize_scalar

    n = drawable("players", players, least=1) - 1
    found = minimize_scalar(
        lambda gap: -math.exp(1 - gap) * _integral(gap, n),
        bounds=(0, _widest_gap(n)),
        method="bounded",
        options={"xatol": 1e-13},
    )
    return 1 - float(found.x)


def first_seat_chance(threshold: float, players: int) -> float:
    """With any threshold, when each later seat draws until past both that total and its own."""
    from scipy.integrate import quad

    later = _thresholds(players - 1)

    def all_bust(total: float) -> float:
        return math.prod(_all_bust(1 - max(total, own), 1) for own in later)

    kinks = [own for own in later if own > threshold]
    wins = quad(all_bust, threshold, 1, points=kinks, limit=50 + players, epsabs=1e-13, epsrel=0)
    return math.exp(threshold) * float(wins[0])


def simulate(
    *, thresholds: Sequence[float], trials: int = TRIALS, seed: int = 0
) -> tuple[Estimate, ...]:
    """Each seat's share of wins, when it draws until past its threshold and the best total."""
    if not all(0 <= threshold <= 1 for threshold in thresholds):
        raise InputError("thresholds", "each must lie between 0 and 1.")
    random = generator(trials, seed)
    best = np.zeros(trials)
    winner = np.full(trials, -1)
    for seat, threshold in enumerate(thresholds):
        target = np.maximum(best, threshold)
        totals = np.zeros(trials)
        playing = np.arange(trials)
        while (playing := playing[totals[playing] <= target[playing]]).size:
            totals[playing] += random.random(playing.size)
        stands = totals <= 1
        best[stands] = totals[stands]
        winner[stands] = seat
    return tuple(estimate(winner == seat, seed) for seat in range(len(thresholds)))


@cache
def _thresholds(players: int) -> tuple[float, ...]:
    """Each seat's threshold, last seat first."""
    return tuple(threshold_by_root(players=left) for left in range(1, players + 1))


def _all_bust(gap: float, n: int) -> float:
    """The chance that n players all go bust when they try to beat 1 - gap."""
    stands = gap * math.exp(1 - gap)
    return math.exp(n * math.log1p(-stands)) if stands < 1 else float(n == 0)


def _integral(gap: float, n: int) -> float:
    from scipy.integrate import quad

    return float(quad(_all_bust, 0, min(gap, _widest_gap(n)), (n,), epsabs=0, epsrel=1e-12)[0])


def _widest_gap(n: int) -> float:
    """Further from 1 than this, n players all go bust with a chance below e^-50."""
    return min(1, 50 / max(n, 1))
