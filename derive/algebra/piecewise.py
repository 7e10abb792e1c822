"""A function on the whole line, as exact polynomials between exact cuts and one bound on the error.

Sums, products, shifts and integrals of the polynomials are exact. Only ``rounded``, ``integral``
and ``maximum`` give anything up, and each adds what it gave up to the error. So an answer that
stays short has no error at all. Values at the cuts themselves have no chance, and are not kept.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

from flint import fmpq, fmpq_poly

from derive.algebra import polynomials
from derive.algebra.polynomials import Limit, X, shorten
from derive.algebra.signs import signs
from derive.certified import Enclosure

Piece = tuple[Limit, Limit, fmpq_poly]


@dataclass(frozen=True)
class Piecewise:
    """A constant one serves as a number with an error, and one of zeros and ones as a set."""

    cuts: tuple[fmpq, ...]
    polys: tuple[fmpq_poly, ...]  # one more than the cuts
    error: fmpq = field(default_factory=fmpq)

    def __iter__(self) -> Iterator[Piece]:
        return zip((None, *self.cuts), (*self.cuts, None), self.polys, strict=True)

    def __bool__(self) -> bool:
        return any(self.polys)

    def __call__(self, point: fmpq) -> fmpq:
        return self.polys[bisect_right(self.cuts, point)](point)

    def __add__(self, other: "Piecewise") -> "Piecewise":
        if self is ZERO:
            return other
        sums = ((high, p + q) for _, high, p, q in aligned(self, other))
        return assembled(sums, self.error + other.error)

    def __sub__(self, other: "Piecewise") -> "Piecewise":
        return self + -other

    def __neg__(self) -> "Piecewise":
        return replace(self, polys=tuple(-poly for poly in self.polys))

    def __mul__(self, other: "Piecewise") -> "Piecewise":
        if other == ONE:
            return self
        error = sum(
            (f.error * g.size for f, g in ((self, other), (other, self)) if f.error), fmpq()
        )
        return assembled(((high, p * q) for _, high, p, q in aligned(self, other)), error)

    @cached_property
    def size(self) -> fmpq:
        """A bound on the size of the true function. OverflowError says that it has none."""
        bound = max(polynomials.size(poly, low, high) for low, high, poly in self)
        return _above(bound + self.error)

    @property
    def middle(self) -> "Piecewise":
        """The polynomials themselves, taken as exact."""
        return Piecewise(self.cuts, self.polys)

    @property
    def enclosure(self) -> Enclosure:
        """The ends of a constant. Doubling the error puts the value strictly inside."""
        (poly,) = self.polys
        return poly[0] - 2 * self.error, poly[0] + 2 * self.error

    def at(self, point: fmpq) -> "Piecewise":
        return constant(self(point), self.error)

    def widened(self, error: fmpq) -> "Piecewise":
        return replace(self, error=self.error + error)

    def shifted(self, step: fmpq) -> "Piecewise":
        """The function of x that is this one's value at x + step."""
        if not step:
            return self
        cuts = tuple(cut - step for cut in self.cuts)
        moved = X + step
        return Piecewise(cuts, tuple(poly(moved) for poly in self.polys), self.error)

    def mirrored(self) -> "Piecewise":
        cuts = tuple(-cut for cut in reversed(self.cuts))
        return Piecewise(cuts, tuple(poly(-X) for poly in reversed(self.polys)), self.error)

    def on(self, region: "Piecewise", otherwise: "Piecewise | None" = None) -> "Piecewise":
        """This function on a set, and another or else zero off it."""
        if otherwise is None and len(region.cuts) == 2 and region.polys[1]:
            return self.between(*region.cuts)
        other = otherwise if otherwise is not None else ZERO
        parts = aligned(region, self, other)
        chosen = ((high, p if inside else q) for _, high, inside, p, q in parts)
        return assembled(chosen, max(self.error, other.error))

    def between(self, low: fmpq, high: fmpq) -> "Piecewise":
        """``on`` for one interval, which needs only a slice."""
        first = bisect_right(self.cuts, low)
        last = bisect_left(self.cuts, high)
        ends = low, *self.cuts[first:last], high, None
        polys = ZERO.polys + self.polys[first : last + 1] + ZERO.polys
        return assembled(zip(ends, polys, strict=True), self.error)

    def rounded(self, bits: int) -> "Piecewise":
        polys, changes = zip(*(polynomials.rounded(p, a, b, bits) for a, b, p in self), strict=True)
        parts = zip((*self.cuts, None), polys, strict=True)
        return assembled(parts, _above(self.error + max(changes)))

    def integral(self, low: fmpq, high: fmpq, bits: int) -> "Piecewise":
        """The integral from ``low`` up to each point, which stays constant after ``high``."""
        parts: list[tuple[Limit, fmpq_poly]] = []
        error = self.error * (high - low)
        for start, end, poly in self.between(low, high):
            area = poly.integral()
            if start is not None:
                level, change = shorten((parts[-1][1] - area)(start), bits)
                area = area + level
                error = error + change
            parts.append((end, area))
        return assembled(parts, error)

    def total(self, low: fmpq, high: fmpq, bits: int) -> "Piecewise":
        return self.integral(low, high, bits).at(high)


def constant(value: fmpq | int, error: fmpq | int = 0) -> Piecewise:
    return Piecewise((), (fmpq_poly([value]),), fmpq(error))


ZERO = constant(0)
ONE = constant(1)
IDENTITY = Piecewise((), (X,))


def interval(low: Limit, high: Limit) -> Piecewise:
    if low is not None and high is not None and low >= high:
        return ZERO
    cuts = tuple(end for end in (low, high) if end is not None)
    levels = [0] * (low is not None) + [1] + [0] * (high is not None)
    return Piecewise(cuts, tuple(fmpq_poly([level]) for level in levels))


def intervals(region: Piecewise) -> list[tuple[Limit, Limit]]:
    return [(low, high) for low, high, inside in region if inside]


def aligned(*functions: Piecewise) -> Iterator[tuple[Any, ...]]:
    """The ends of each piece that the functions have in common, and their polynomials there."""
    events = [(cut, index) for index, f in enumerate(functions) for cut in f.cuts]
    events.sort(key=itemgetter(0))
    remaining = [iter(f.polys) for f in functions]
    polys = [next(each) for each in remaining]
    low = None
    for cut, index in events:
        if low is None or low < cut:
            yield low, cut, *polys
        polys[index] = next(remaining[index])
        low = cut
    yield low, None, *polys


def assembled(parts: Iterable[tuple[Limit, fmpq_poly]], error: fmpq) -> Piecewise:
    """The function whose pieces end at these places. Equal neighbours become one piece."""
    ends: list[Any] = []
    polys: list[fmpq_poly] = []
    for end, poly in parts:
        if polys and poly == polys[-1]:
            ends[-1] = end
        else:
            ends.append(end)
            polys.append(poly)
    return Piecewise(tuple(ends[:-1]), tuple(polys), error)


def maximum(one: Piecewise, other: Piecewise, bits: int) -> Piecewise:
    """The larger function. Taking it never enlarges an error, so only the polynomials are compared.

    Where their order is in doubt either may be taken, and the gap between them joins the error.
    """
    parts = []
    loss = fmpq(0)
    for low, high, p, q in aligned(one, other):
        stretches = signs(p - q, low, high, fmpq(0), bits)
        order = next((stretch.sign for stretch in stretches if stretch.sign), 1)
        for start, end, sign in stretches:
            if not sign:
                loss = max(loss, polynomials.size(p - q, start, end))
            order = sign or order
            parts.append((end, p if order > 0 else q))
    return assembled(parts, max(one.error, other.error) + _above(loss))


def _above(bound: fmpq) -> fmpq:
    """A slightly larger bound that is short."""
    step = polynomials.unit(20 - polynomials.magnitude(bound))
    return (bound / step).ceil() * step
