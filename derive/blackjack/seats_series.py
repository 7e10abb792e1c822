"""Every seat's chance, by following the best total from seat to seat: the route for large tables.

The thresholds cut [0, 1] into pieces, and on each the density of the best total is smooth. It is
kept as a polynomial with ball coefficients in z, which runs from -1 to 1 across the piece. Terms
that are cut off go into the radius of the constant, so the true density is always enclosed.
A coefficient may then stand for a different number at each z. Integrals still enclose the truth,
because a power of z keeps its sign on each side of 0.
"""

from collections.abc import Sequence

from flint import arb, arb_poly, fmpq

from derive import limits
from derive.blackjack.equation import require_rising
from derive.certified import precision


class _Piece:
    """One piece, with the density on it of the best total so far."""

    def __init__(self, low: arb, high: arb, opponents: int, bits: int) -> None:
        middle = (low + high) / 2
        self.radius = (high - low) / 2
        self.length = _length(float(self.radius) * (3 * opponents + 3), bits)
        terms = [middle.exp()]
        for k in range(1, self.length + 1):
            terms.append(terms[-1] * self.radius / k)
        # The piece lies in [0, 1], so each later term is at most half of the one before it.
        self.exp = arb_poly(terms[:-1]) + arb(0, 2 * terms[-1])
        self.bust = self.times(arb_poly([middle - 1, self.radius]), self.exp) + 1
        self.all_bust = [arb_poly([1])]
        for _ in range(opponents):
            self.all_bust.append(self.times(self.all_bust[-1], self.bust))
        self.density = arb_poly()

    def times(self, one: arb_poly, other: arb_poly) -> arb_poly:
        product = one * other
        return product.truncate(self.length) + arb(0, abs(product.right_shift(self.length)(_ANY_Z)))

    def integral(self, integrand: arb_poly) -> arb_poly:
        """The integral from the low end of the piece."""
        antiderivative = integrand.integral() * self.radius
        return antiderivative - antiderivative(-1)


_ANY_Z = arb(0, 1)


def chances(thresholds: Sequence[arb], bits: int) -> list[arb]:
    """Each seat's chance, given the thresholds against 0, 1, 2, ... opponents."""
    require_rising(thresholds)
    wins = []
    with precision(bits):
        pieces: list[_Piece] = []
        high = arb(1)
        nobody_stands = arb(1)
        for opponents in reversed(range(len(thresholds))):
            low = thresholds[opponents]
            pieces.insert(0, _Piece(low, high, opponents, bits))
            # The density with which this seat takes the lead at t: it is the first to stand,
            # or it passes a best total s < t, landing at t with density e^s.
            lead = nobody_stands * low.exp()
            win = arb(0)
            for piece in pieces:
                leads = piece.integral(piece.times(piece.density, piece.exp)) + lead
                win += piece.integral(leads * piece.all_bust.pop())(1)
                piece.density = piece.times(piece.density, piece.bust) + leads
                lead = leads(1)
            wins.append(win)
            high = low
            nobody_stands = nobody_stands * (1 - (1 - low) * low.exp())
    return wins


def seconds(players: int, bits: int) -> float:
    """The estimated cost of ``chances``."""
    length = bits / (1 + bits.bit_length() / 2)
    return players**2 * (1e-4 + 25 * length * limits.product_seconds(bits))


def _length(growth: float, bits: int) -> int:
    """How many terms to keep. A poor guess only widens the balls."""
    length = 1
    size = arb(1)
    while size > fmpq(1, 2**bits):
        size *= min(growth + length**0.5, growth * (1 + length / 4)) / length
        length += 1
    return length
