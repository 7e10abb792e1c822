"""Every seat's chance, from exact polynomials in t, e^t and e: the route for many digits.

V_r(t) is a seat's chance when the best total is t and r players come before it. With m after it,
V_0 = e^t * integral of g^m over [t, 1], and V_(r+1) = g V_r + e^t * integral of V_r over [t, 1].
"""

from collections import defaultdict
from collections.abc import Sequence

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from derive import limits
from derive.blackjack.equation import require_rising
from derive.certified import precision

_RING = fmpq_mpoly_ctx.get(("t", "exp_t", "e"), "lex")
_T, _EXP_T, _E = _RING.gens()
_BUST = 1 - (1 - _T) * _EXP_T


def chances(thresholds: Sequence[arb], bits: int) -> list[arb]:
    """Each seat's chance, given the thresholds against 0, 1, 2, ... opponents."""
    require_rising(thresholds)
    players = len(thresholds)
    with precision(bits):
        e_powers = _powers(arb.const_e(), players)
        points = [_Point(a, e_powers) for a in thresholds]
        nobody_stands = [arb(1)] * players  # before the seat with this many opponents
        for m in range(players - 1, 0, -1):
            nobody_stands[m - 1] = nobody_stands[m] * points[m].value(_BUST)
        wins = []
        for m in reversed(range(players)):
            # Sum over which seat stands first: this one, or one with more opponents.
            chance = _EXP_T * _integral_to_one(_BUST**m)
            win = nobody_stands[m] * points[m].value(chance)
            for first in range(m + 1, players):
                passed = _EXP_T * _integral_to_one(chance)
                win += nobody_stands[first] * points[first].value(passed)
                chance = _BUST * chance + passed
            wins.append(win)
    return wins


def seconds(players: int, bits: int) -> float:
    """The estimated cost of ``chances``."""
    return players**5 * (5e-7 + 1e-11 * bits) + (players + 1) ** 4 / 4 * limits.product_seconds(
        bits
    )


class _Point:
    """A threshold, with the powers that evaluating at it needs."""

    def __init__(self, t: arb, e_powers: list[arb]) -> None:
        self.e_powers = e_powers
        self.t_powers = _powers(t, len(e_powers))
        self.exp_powers = _powers(t.exp(), len(e_powers))

    def value(self, polynomial: fmpq_mpoly) -> arb:
        in_t: defaultdict[int, defaultdict[int, arb]] = defaultdict(lambda: defaultdict(arb))
        for (i, j, k), coefficient in polynomial.terms():
            in_t[j][k] += self.t_powers[i] * coefficient.p / coefficient.q
        return sum(
            (
                self.exp_powers[j] * sum(self.e_powers[k] * part for k, part in parts.items())
                for j, parts in in_t.items()
            ),
            arb(0),
        )


def _powers(base: arb, highest: int) -> list[arb]:
    powers = [arb(1)]
    for _ in range(highest):
        powers.append(powers[-1] * base)
    return powers


def _integral_to_one(integrand: fmpq_mpoly) -> fmpq_mpoly:
    terms: defaultdict[tuple[int, ...], fmpq] = defaultdict(fmpq)
    for (i, j, k), coefficient in integrand.terms():
        if j == 0:
            terms[i + 1, 0, k] += coefficient / (i + 1)
            continue
        for power in range(i, -1, -1):  # by parts
            terms[power, j, k] += coefficient / j
            coefficient *= fmpq(-power, j)
    antiderivative = _RING.from_dict(terms)
    return antiderivative.compose(_RING.constant(1), _E, _E) - antiderivative
