"""The checker's own means under each law, from the moments of its tails. Arb bounds every error."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

from flint import arb, fmpq, fmpq_poly

from derive.certified import Unbounded, precision
from derive.games.check.continuous.curves import Curve, End, between, number

Real = Any  # a fraction, or else a ball

_MOST_DOUBLINGS = 8
_ROUGH_BITS = 32
_STANDARD_PEAK = fmpq(2, 5)  # just above the standard normal density's


class Law(ABC):
    low: End = None
    high: End = None
    peak: fmpq  # the density is nowhere higher

    @abstractmethod
    def above(self, poly: fmpq_poly, start: End) -> Real:
        """The integral of the polynomial times the density, from ``start`` on."""

    @property
    def support(self) -> Curve:
        return between(self.low, self.high)

    def mean(self, curve: Curve, bits: int) -> Curve:
        curve = curve if self.low is None else curve.on(between(self.low, None))
        changes = zip((None, *curve.cuts), curve.polys, (fmpq_poly(), *curve.polys), strict=False)
        steps = [(after - before, cut) for cut, after, before in changes if after != before]
        found = enclosed(lambda: sum((self.above(*step) for step in steps), fmpq(0)), bits)
        return found.give_or_take(curve.error)


class Summable(Law):
    """Its density is ``peak * exp(-rate * x)``."""

    low: fmpq
    rate: fmpq
    average: fmpq
    overshoot: fmpq  # a bound on the mean amount by which a sum passes any mark

    def density(self, place: fmpq, bits: int) -> Curve:
        """Within the support."""
        if not (exponent := self.rate * place):
            return number(self.peak)
        return enclosed(lambda: self.peak * arb(-exponent).exp(), bits)

    def draws_across(self, width: fmpq) -> fmpq:
        """By Wald's identity, a bound on the mean number of draws that it takes."""
        return (width + self.overshoot) / self.average


class Uniform(Summable):
    high: fmpq

    def __init__(self, low: fmpq, high: fmpq) -> None:
        self.low = low
        self.high = self.overshoot = high
        self.rate = fmpq(0)
        self.peak = 1 / (high - low)
        self.average = (low + high) / 2

    def above(self, poly: fmpq_poly, start: End) -> Real:
        if start is not None and start >= self.high:
            return fmpq(0)
        area = poly.integral()
        low = self.low if start is None else max(start, self.low)
        return (area(self.high) - area(low)) * self.peak


class Exponential(Summable):
    def __init__(self, rate: fmpq) -> None:
        self.low = fmpq(0)
        self.rate = self.peak = rate
        self.average = self.overshoot = 1 / rate

    def above(self, poly: fmpq_poly, start: End) -> Real:
        place: Real = arb(start) if start is not None and start > 0 else fmpq(0)
        edge = moment = (-self.rate * place).exp() if isinstance(place, arb) else fmpq(1)
        total = poly[0] * moment
        for power in range(1, poly.length()):
            edge *= place
            moment = edge + moment * power / self.rate
            total += poly[power] * moment
        return total


class Normal(Law):
    def __init__(self, centre: fmpq, deviation: fmpq) -> None:
        self.centre = centre
        self.deviation = deviation
        self.peak = _STANDARD_PEAK / deviation

    def above(self, poly: fmpq_poly, start: End) -> Real:
        standard = poly(fmpq_poly([self.centre, self.deviation]))
        moments = self._moments(None if start is None else (start - self.centre) / self.deviation)
        return sum(c * moment for c, moment in zip(standard.coeffs(), moments, strict=False) if c)

    @staticmethod
    def _moments(z: End) -> Iterator[Real]:
        edge = fmpq(0) if z is None else arb(-z * z / 2).exp() / (2 * arb.pi()).sqrt()
        earlier: Real = fmpq(0)
        moment = fmpq(1) if z is None else _beyond(arb(z))
        for power in count():
            yield moment
            earlier, moment = moment, edge + power * earlier
            edge *= z or 0


class Lognormal(Law):
    def __init__(self, mu: fmpq, sigma: fmpq) -> None:
        self.low = fmpq(0)
        self.mu = mu
        self.sigma = sigma
        with precision(_ROUGH_BITS):
            self.peak = _STANDARD_PEAK / sigma * arb(sigma**2 / 2 - mu).exp().upper().fmpq()

    def above(self, poly: fmpq_poly, start: End) -> Real:
        def moment(power: int) -> Real:
            whole = arb(power * self.mu + (power * self.sigma) ** 2 / 2).exp() if power else fmpq(1)
            if start is None or start <= 0:
                return whole
            return whole * _beyond((arb(start).log() - self.mu) / self.sigma - power * self.sigma)

        return sum(c * moment(power) for power, c in enumerate(poly.coeffs()) if c)


LAWS: dict[str, Callable[..., Law]] = {
    "uniform": Uniform,
    "exponential": Exponential,
    "normal": Normal,
    "lognormal": Lognormal,
}


def _beyond(z: arb) -> arb:
    return (z / arb(2).sqrt()).erfc() / 2


def enclosed(find: Callable[[], Real], bits: int) -> Curve:
    """To within 2^-bits."""
    for doubling in range(_MOST_DOUBLINGS):
        with precision(bits + 64 << doubling):
            found = find()
            if not isinstance(found, arb):
                return number(found)
            if found.is_finite() and found.rad() < arb(2) ** -bits:
                if abs(found) < arb(2) ** -bits:  # its own digits may lie far below the last place
                    return number(0, 0 if found.is_zero() else fmpq(1, 2**bits))
                return number(found.mid().fmpq(), 0 if found.is_exact() else fmpq(1, 2**bits))
    raise Unbounded("a tail of the law could not be bounded")
