"""The laws of a draw, and the mean of a piecewise polynomial under each.

A piecewise polynomial is its first polynomial plus, past each cut, the change at that cut. So its
mean is a sum of integrals of a polynomial over a tail of the law. Integrating by parts makes each
of those a fraction times exp or erfc, which Arb encloses. No tail is cut off.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from flint import arb, fmpq, fmpq_poly

from derive.algebra.piecewise import ZERO, Piecewise, constant
from derive.algebra.polynomials import Limit, X, derivatives, magnitude, unit
from derive.certified import Unbounded, precision


@dataclass(frozen=True)
class Density(ABC):
    low: Limit
    high: Limit
    scale: fmpq  # the density is nowhere above 1 / scale

    def mean(self, function: Piecewise, bits: int) -> Piecewise:
        total = self._tail(function.polys[0], None, bits)
        for cut, (before, after) in zip(function.cuts, pairwise(function.polys), strict=True):
            total += self._tail(after - before, cut, bits)
        return total.widened(function.error).rounded(bits)

    @abstractmethod
    def _tail(self, poly: fmpq_poly, start: Limit, bits: int) -> Piecewise:
        """The integral of the polynomial times the density, from ``start`` on."""


@dataclass(frozen=True)
class Uniform(Density):
    low: fmpq
    high: fmpq

    def _tail(self, poly: fmpq_poly, start: Limit, bits: int) -> Piecewise:
        area = poly.integral()
        start = self.low if start is None else min(max(start, self.low), self.high)
        return constant((area(self.high) - area(start)) / self.scale)


class Exponential(Density):
    def _tail(self, poly: fmpq_poly, start: Limit, bits: int) -> Piecewise:
        place = fmpq(0) if start is None else max(start, fmpq(0))
        terms = (each(place) * self.scale**order for order, each in enumerate(derivatives(poly)))
        factor = sum(terms, fmpq(0))
        if not place:
            return constant(factor)
        return _times(factor, lambda: arb(-place / self.scale).exp(), bits)


@dataclass(frozen=True)
class Normal(Density):
    centre: fmpq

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


def named(name: str, *arguments: fmpq) -> Density:
    if name == "exponential":
        return Exponential(fmpq(0), None, 1 / arguments[0])
    first, second = arguments
    if name == "uniform":
        return Uniform(first, second, second - first)
    return Normal(None, None, second, first)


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
