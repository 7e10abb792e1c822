"""The checker's own functions on the line: exact polynomials between cuts, within some error.

What a function is at a cut has no chance, and is left open. A set is a function of zeros and ones.
"""

import operator
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from flint import fmpq, fmpq_poly

from derive.errors import ProofError

End = fmpq | None  # None where an interval has none

X = fmpq_poly([0, 1])
_EXACT = fmpq(0)
_FIGURES = 24  # in binary
_MOST_HALVINGS = 100_000


class Claimed(Protocol):
    """A solver's function. Only its polynomials are taken, and not what it says of their error."""

    @property
    def cuts(self) -> Sequence[fmpq]: ...
    @property
    def polys(self) -> Sequence[fmpq_poly]: ...


@dataclass(slots=True)
class Curve:
    cuts: tuple[fmpq, ...]
    polys: tuple[fmpq_poly, ...]
    error: fmpq = _EXACT

    @staticmethod
    def of(claimed: Claimed) -> "Curve":
        cuts = tuple(claimed.cuts)
        if len(claimed.polys) != len(cuts) + 1 or any(map(operator.ge, cuts, cuts[1:])):
            raise ProofError("the pieces of a function are out of order")
        return Curve(cuts, tuple(claimed.polys))

    @staticmethod
    def set_of(claimed: Claimed) -> "Curve":
        return combined(lambda poly: ONE.polys[0] if poly else poly, Curve.of(claimed))

    def __iter__(self) -> Iterator[tuple[End, End, fmpq_poly]]:
        """The pieces that are not zero."""
        pieces = zip((None, *self.cuts), (*self.cuts, None), self.polys, strict=True)
        return (piece for piece in pieces if piece[2])

    def __bool__(self) -> bool:
        return any(self.polys)

    def __call__(self, point: fmpq) -> fmpq:
        return self.polys[bisect(self.cuts, point)](point)

    def __add__(self, other: "Curve") -> "Curve":
        return combined(operator.add, self, other).give_or_take(self.error + other.error)

    def __sub__(self, other: "Curve") -> "Curve":
        return combined(operator.sub, self, other).give_or_take(self.error + other.error)

    def __mul__(self, other: "Curve") -> "Curve":
        error = self.error * other.size() if self.error else fmpq(0)
        error += other.error * self.size() if other.error else 0
        return combined(operator.mul, self, other).give_or_take(error)

    def give_or_take(self, error: fmpq) -> "Curve":
        return Curve(self.cuts, self.polys, rounded_up(self.error + error)) if error else self

    def times(self, factor: fmpq) -> "Curve":
        polys = tuple(poly * factor for poly in self.polys)
        return Curve(self.cuts, polys, self.error * abs(factor))

    def on(self, region: "Curve", otherwise: "Curve | None" = None) -> "Curve":
        other = NOTHING if otherwise is None else otherwise
        if region.cuts:
            chosen = combined(lambda flag, own, rest: own if flag else rest, region, self, other)
        else:
            chosen = self if region.polys[0] else other
        return Curve(chosen.cuts, chosen.polys, max(self.error, other.error))

    def without(self, region: "Curve") -> "Curve":
        return NOTHING.on(region, self)

    def moved(self, step: fmpq) -> "Curve":
        """Its value at x is this one's at x + step."""
        polys = tuple(poly(X + step) if poly.degree() > 0 else poly for poly in self.polys)
        return Curve(tuple(cut - step for cut in self.cuts), polys, self.error) if step else self

    def mirrored(self) -> "Curve":
        polys = tuple(poly(-X) for poly in self.polys[::-1])
        return Curve(tuple(-cut for cut in self.cuts[::-1]), polys, self.error)

    def slope(self) -> "Curve":
        return Curve(self.cuts, tuple(poly.derivative() for poly in self.polys))

    def area(self, low: fmpq, high: fmpq, bits: int) -> "Curve":
        """The integral from ``low`` up to each point, as far as ``high``."""
        inner = self.on(between(low, high))
        polys = [fmpq_poly()]
        error = self.error * (high - low)
        for cut, poly in zip(inner.cuts, inner.polys[1:], strict=True):
            rising = poly.integral()
            level = (polys[-1] - rising)(cut)
            if level.q.bit_length() > bits:
                level = fmpq((level * 2**bits).floor(), 2**bits)
                error += fmpq(1, 2**bits)
            polys.append(rising + level)
        return Curve(inner.cuts, tuple(polys)).give_or_take(error)

    def at(self, point: fmpq) -> "Curve":
        return number(self(point), self.error)

    def size(self) -> fmpq:
        """A bound on it, with its error."""
        return max((bound(poly, low, high) for low, high, poly in self), default=0) + self.error

    def is_above(self, level: fmpq, region: "Curve") -> bool:
        """Whether its polynomials are, all through the region."""
        pieces = common_pieces(region, self)
        return all(
            is_positive(own - level, low, high) for low, high, inside, own in pieces if inside
        )


def number(value: fmpq | int, error: fmpq | int = 0) -> Curve:
    return Curve((), (fmpq_poly([value]),), fmpq(error))


NOTHING = number(0)
ONE = number(1)


def between(low: End, high: End) -> Curve:
    if low is not None and high is not None and high <= low:
        return NOTHING
    before = () if low is None else NOTHING.polys
    after = () if high is None else NOTHING.polys
    return Curve(tuple(end for end in (low, high) if end is not None), before + ONE.polys + after)


def common_pieces(*curves: Curve) -> Iterator[tuple[Any, ...]]:
    """The ends of each, and the polynomial of every curve there."""
    polys = [curve.polys[0] for curve in curves]
    changes = [
        (cut, index, curve.polys[place])
        for index, curve in enumerate(curves)
        for place, cut in enumerate(curve.cuts, start=1)
    ]
    low = None
    for cut, index, poly in sorted(changes, key=operator.itemgetter(0)):
        if low is None or cut != low:
            yield low, cut, *polys
            low = cut
        polys[index] = poly
    yield low, None, *polys


def combined(operation: Callable[..., fmpq_poly], *curves: Curve) -> Curve:
    """Of their polynomials, with no error."""
    return joined((piece[0], operation(*piece[2:])) for piece in common_pieces(*curves))


def joined(starts: Iterable[tuple[Any, fmpq_poly]]) -> Curve:
    """From where each piece starts."""
    cuts = []
    polys: list[fmpq_poly] = []
    for low, poly in starts:
        if not polys or (poly is not polys[-1] and poly != polys[-1]):
            cuts.append(low)
            polys.append(poly)
    return Curve(tuple(cuts[1:]), tuple(polys))


def rounded_up(size: fmpq) -> fmpq:
    """To a few figures."""
    numerator = size.p
    denominator = size.q
    places = max(denominator.bit_length() - numerator.bit_length() + _FIGURES, 0)
    return fmpq(-((-numerator << places) // denominator), 1 << places)


def in_binary(size: fmpq) -> fmpq:
    """A power of two within a factor of two of it."""
    return fmpq(2) ** (size.p.bit_length() - size.q.bit_length())


def short_point(low: fmpq, high: fmpq) -> fmpq:
    """One strictly between them, with few binary places."""
    step = in_binary(high - low) / 16
    return ((low + high) / 2 / step).floor() * step


def _middle_and_spread(poly: fmpq_poly, low: fmpq, high: fmpq) -> tuple[fmpq, fmpq]:
    """Its value at a point of the interval, and a bound on how far it strays from that."""
    centre = short_point(low, high)
    radius = max(high - centre, centre - low)
    step = in_binary(radius) / 64
    near = poly(fmpq_poly([centre, (radius / step).ceil() * step]))
    return near[0], fmpq(sum(map(abs, near.numer().coeffs()[1:])), near.denom())


def bound(poly: fmpq_poly, low: End, high: End) -> fmpq:
    """On its size."""
    if poly.degree() < 1:
        return abs(poly[0])
    if low is None or high is None:
        raise ProofError("a function that has to be bounded is not")
    middle, spread = _middle_and_spread(poly, low, high)
    return rounded_up(abs(middle) + spread)


def highest(poly: fmpq_poly, low: End, high: End) -> fmpq:
    """A bound on it from above, which is sharp where it is plainly monotone."""
    if poly.degree() > 0 and low is not None and high is not None:
        slope, spread = _middle_and_spread(poly.derivative(), low, high)
        if abs(slope) >= spread:
            return max(poly(low), poly(high))
    return poly[0] if poly.degree() < 1 else bound(poly, low, high)


def is_positive(poly: fmpq_poly, low: End, high: End) -> bool:
    """Strictly between the ends. It is, wherever no Bernstein coefficient is negative."""
    if poly.degree() < 1:
        return bool(poly[0] > 0)
    if low is None:
        mirrored = is_positive(poly(-X), fmpq(0) if high is None else -high, None)
        return mirrored and (high is not None or (poly[0] > 0 and is_positive(poly, fmpq(0), None)))
    if poly(low) < 0 or (poly.leading_coefficient() if high is None else poly(high)) < 0:
        return False
    waiting = [(low, high)]
    for _ in range(_MOST_HALVINGS):
        if not waiting:
            return True
        low, high = waiting.pop()
        if not _is_plainly_positive(poly, low, high):
            point = low + abs(low) + 1 if high is None else short_point(low, high)
            if poly(point) <= 0:
                break
            waiting += [(low, point), (point, high)]
    return False


def _is_plainly_positive(poly: fmpq_poly, low: fmpq, high: End) -> bool:
    if high is None:
        return bool(min(poly(X + low).numer().coeffs()) >= 0)
    if operator.gt(*_middle_and_spread(poly, low, high)):
        return True
    across = poly(fmpq_poly([low, high - low])).numer()
    return bool(min(fmpq_poly(across.coeffs()[::-1])(X + 1).numer().coeffs()) >= 0)
