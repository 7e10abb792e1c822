"""The laws of a draw, and the mean of a piecewise polynomial under each.

A piecewise polynomial is its first polynomial plus, past each cut, the change at that cut. So its
mean is a sum of integrals of a polynomial over a tail of the law. Each of those is a sum of
fractions times values of exp and erfc, which Arb encloses. No tail is cut off.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import pairwise

from flint import arb, fmpq, fmpq_poly

from derive.algebra.piecewise import ZERO, Piecewise, constant
from derive.algebra.polynomials import Limit, X, derivatives, magnitude, unit
from derive.certified import Unbounded, precision

_ROUGH_BITS = 24


class Density(ABC):
    low: Limit = None
    high: Limit = None
    scale: fmpq  # the density is nowhere above 1 / scale
    bulk: tuple[fmpq, fmpq]  # the scores that a figure should show
    rate: fmpq | None = None  # of a density like exp(-rate x), which is what a sum needs

    def mean(self, function: Piecewise, bits: int) -> Piecewise:
        total = self._tail(function.polys[0], None, bits)
        for cut, (before, after) in zip(function.cuts, pairwise(function.polys), strict=True):
            total += self._tail(after - before, cut, bits)
        return total.widened(function.error).rounded(bits)

    @abstractmethod
    def _tail(self, poly: fmpq_poly, start: Limit, bits: int) -> Piecewise:
        """The integral of the polynomial times the density, from ``start`` on."""


class Uniform(Density):
    low: fmpq
    high: fmpq

    def __init__(self, low: fmpq, high: fmpq) -> None:
        self.low = low
        self.high = high
        self.scale = high - low
        self.bulk = low, high
        self.rate = fmpq(0)

    def _tail(self, poly: fmpq_poly, start: Limit, bits: int) -> Piecewise:
        area = poly.integral()
        start = self.low if start is None else min(max(start, self.low), self.high)
        return constant((area(self.high) - area(start)) / self.scale)


class Exponential(Density):
    def __init__(self, rate: fmpq) -> None:
        self.low = fmpq(0)
        self.scale = 1 / rate
        self.bulk = self.low, 4 * self.scale
        self.rate = rate

    def _tail(self, poly: fmpq_poly, start: Limit, bits: int) -> Piecewise:
        place = fmpq(0) if start is None else max(start, fmpq(0))
        terms = (each(place) * self.scale**order for order, each in enumerate(derivatives(poly)))
        factor = sum(terms, fmpq(0))
        if not place:
            return constant(factor)
        return _times(factor, lambda: arb(-place / self.scale).exp(), bits)


class Normal(Density):
    def __init__(self, centre: fmpq, deviation: fmpq) -> None:
        self.centre = centre
        self.scale = deviation
        self.bulk = centre - 2 * deviation, centre + 2 * deviation

    def _tail(self, poly: fmpq_poly, start: Limit, bits: int) -> Piecewise:
        # In standard units poly = mean + z q - q', and the density times z q - q' is -(density q)'.
        rest = poly(self.centre + self.scale * X)
        q = fmpq_poly()
        while rest.degree() > 0:
            term = rest.leading_coefficient() * X ** (rest.degree() - 1)
            rest = rest - X * term + term.derivative()
            q = q + term
        if start is None:
            return constant(rest[0])
        z = (start - self.centre) / self.scale
        beyond = _times(rest[0], lambda: (arb(z) / arb(2).sqrt()).erfc() / 2, bits)
        return beyond + _times(q(z), lambda: arb(-z * z / 2).exp() / (2 * arb.pi()).sqrt(), bits)


class Lognormal(Density):
    def __init__(self, mu: fmpq, sigma: fmpq) -> None:
        self.low = fmpq(0)
        self.mu = mu
        self.sigma = sigma
        # The density peaks at exp(sigma^2/2 - mu) / (sigma sqrt(2 pi)).
        with precision(_ROUGH_BITS):
            self.scale = 2 * sigma * arb(mu - sigma**2 / 2).exp().lower().fmpq()
            self.bulk = self.low, arb(mu + 2 * sigma).exp().mid().fmpq()

    def _tail(self, poly: fmpq_poly, start: Limit, bits: int) -> Piecewise:
        terms = (self._of_power(c, power, start, bits) for power, c in enumerate(poly.coeffs()))
        return sum(terms, ZERO)

    def _of_power(self, factor: fmpq, power: int, start: Limit, bits: int) -> Piecewise:
        """Times x^k, the density is exp(k mu + (k sigma)^2 / 2) times that for mu + k sigma^2."""
        place = start if start is not None and start > 0 else None
        if not power and place is None:
            return constant(factor)
        exponent = power * self.mu + (power * self.sigma) ** 2 / 2
        doublings = max(int((3 * exponent / 2).ceil()), 0)  # at least as many as exp has

        def share() -> arb:
            whole: arb = arb(exponent).exp() / 2**doublings
            if place is None:
                return whole
            z = (arb(place).log() - self.mu - power * self.sigma**2) / self.sigma
            beyond: arb = (z / arb(2).sqrt()).erfc() / 2
            return whole * beyond

        return _times(factor * 2**doublings, share, bits)


LAWS: dict[str, Callable[..., Density]] = {
    "uniform": Uniform,
    "exponential": Exponential,
    "normal": Normal,
    "lognormal": Lognormal,
}


def _times(factor: fmpq, chance: Callable[[], arb], bits: int) -> Piecewise:
    """A fraction times a number below 1 that Arb works out, to about ``bits`` places."""
    if not factor:
        return ZERO
    with precision(bits + max(magnitude(factor), 0) + 32):
        units = chance() * arb(factor / unit(bits))
        low = units.lower().floor().unique_fmpz()
        high = units.upper().ceil().unique_fmpz()
    if low is None or high is None:
        raise Unbounded("a tail of the law could not be bounded")
    return constant(low * unit(bits), (high - low) * unit(bits))
