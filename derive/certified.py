"""Numbers proved to lie between two fractions, and the working precision that proves them."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING

import flint
from flint import arb, fmpq, fmpz

from derive import digits as formatter
from derive.errors import ProofError
from derive.exact import to_fraction

if TYPE_CHECKING:
    import mpmath

# Either both ends are the value itself, or the value lies strictly between them.
Enclosure = tuple[fmpq, fmpq]

_GUARD_BITS = 24
_ROUNDS_FOR_A_HALF = 3  # after this many, a value that still looks half-way gets one more place
_MOST_ROUNDS = 6
_REPR_CHARACTERS = 42
_REPR_FIGURES = 12
_LOCK = threading.RLock()

if hasattr(os, "register_at_fork"):
    # A child forked while another thread holds the lock would wait for it for ever.
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


class Unbounded(ProofError):
    """A ball is infinite or undefined, so it encloses nothing. More precision may cure that."""


@dataclass(frozen=True, repr=False)
class Certified:
    """A number proved to lie in ``[lower, upper]``. Solvers make these; callers only read them.

    ``str`` gives it correctly rounded to ``digits`` decimal places. That is one more than was
    asked for if the number could not be told from half-way between two roundings.
    """

    digits: int
    _text: str
    _enclosure: Enclosure

    @property
    def lower(self) -> Fraction:
        return to_fraction(self._enclosure[0])

    @property
    def upper(self) -> Fraction:
        return to_fraction(self._enclosure[1])

    @property
    def mpf(self) -> "mpmath.mpf":
        """An mpmath number with all the digits, whatever mpmath's precision is set to."""
        import mpmath

        middle = sum(self._enclosure, fmpq()) / 2
        leading_zeros = max(middle.q.bit_length() - middle.p.bit_length(), 0)
        shift = bits_for(self.digits) + leading_zeros
        mantissa = int((middle.p << shift) // middle.q)
        return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(mantissa, -shift))

    def __float__(self) -> float:
        return float(to_fraction(sum(self._enclosure, fmpq()) / 2))

    def __str__(self) -> str:
        return self._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __repr__(self) -> str:
        return f"Certified({self._leading('...')}, digits={self.digits})"

    def _repr_latex_(self) -> str:
        leading = self._leading(r"\ldots")
        return f"${formatter.tex_decimal(leading)}$"

    def _leading(self, ellipsis: str) -> str:
        text = readable(self)
        if len(text) <= _REPR_CHARACTERS:
            return text
        if (
            len(text.partition(".")[0]) > formatter.LONGEST_WHOLE
        ):  # a cut could hide the number's size
            return scientific(self, _REPR_FIGURES) or text
        return text[:_REPR_CHARACTERS] + ellipsis


def bounds(value: int | Fraction | Certified) -> tuple[Fraction, Fraction]:
    """The least and the most that an exact or a certified value can be."""
    if isinstance(value, Certified):
        return value.lower, value.upper
    return (exact := Fraction(value)), exact


def readable(number: Certified) -> str:
    """The rounded digits, but never only zeros for a number that is proved not to be zero."""
    lower, upper = number._enclosure
    may_be_zero = lower < 0 < upper or lower == 0 == upper
    if str(number).strip("0.") or may_be_zero:
        return str(number)
    bound = f"< 1e-{number.digits}" if upper > 0 else f"> -1e-{number.digits}"
    return scientific(number) or bound


def scientific(number: Certified, figures: int = 3) -> str | None:
    """The number to significant figures, with one more at a half. None if they are not proved."""
    lower, upper = number._enclosure
    if lower <= 0 <= upper:
        return None
    for count in figures, figures + 1:
        if (text := formatter.scientific(lower, count)) == formatter.scientific(upper, count):
            return text
    return None


def shorter(number: Certified, digits: int) -> Certified:
    """The number to fewer places, with one more if it cannot be told from half-way."""
    if digits >= number.digits:
        return number
    return _round(number._enclosure, digits) or _round(number._enclosure, digits + 1) or number


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Set FLINT's precision, which all threads share, and put the caller's back afterwards."""
    with _LOCK:
        saved = flint.ctx.prec
        try:
            flint.ctx.prec = bits
            yield
        finally:
            flint.ctx.prec = saved


def bits_for(digits: int) -> int:
    """Binary places that nearly always decide the rounding to ``digits`` decimal places."""
    return digits * 3321929 // 1000000 + _GUARD_BITS


def doubling(start: int, goal: int) -> list[int]:
    """Precisions for Newton's method, each nearly twice the last, from ``start`` to ``goal``."""
    ladder = [goal]
    while ladder[-1] > 2 * start - 16:
        ladder.append(ladder[-1] // 2 + 8)
    return ladder[::-1]


def enclosure(ball: arb) -> Enclosure:
    """Ends for an Arb ball. Doubling the radius puts the value strictly inside."""
    if not ball.is_finite():
        raise Unbounded(f"the ball {ball} has no finite ends")
    middle, reach = ball.mid().fmpq(), 2 * ball.rad().fmpq()
    return middle - reach, middle + reach


def proper_chance(ends: Enclosure) -> Enclosure:
    """The ends for a chance that is known to be neither 0 nor 1."""
    lower, upper = ends
    if upper <= 0 or lower >= 1:
        raise ProofError("the bounds on a chance lie outside (0, 1)")
    return max(lower, fmpq(0)), min(upper, fmpq(1))


def certify(enclose: Callable[[int], Sequence[Enclosure]], digits: int) -> tuple[Certified, ...]:
    """Round what ``enclose(bits)`` encloses to within about 2^-bits, in a few calls.

    No ball decides the rounding of an exact half, so such a number gets one more place.

    >>> eighth = lambda bits: [(fmpq(1, 8) - fmpq(1, 2**bits), fmpq(1, 8) + fmpq(1, 2**bits))]
    >>> certify(eighth, 2)
    (Certified(0.125, digits=3),)
    """
    for count, enclosures in enumerate(islice(_refine(enclose, digits), _MOST_ROUNDS), start=1):
        if enclosures is None:
            continue
        spare = 1 if count >= _ROUNDS_FOR_A_HALF else 0
        rounded = [_round(ends, digits) or _round(ends, digits + spare) for ends in enclosures]
        if all(rounded):
            return tuple(filter(None, rounded))
    raise ProofError(f"more precision does not narrow the bounds to {digits:,} places")


def certify_patiently(
    enclose: Callable[[int], Sequence[Enclosure]], digits: int
) -> tuple[Certified, ...]:
    """``certify`` to exactly ``digits`` places, however near to a half the numbers are.

    ``enclose`` has to end this: by giving an exact half exactly, or by refusing too many bits.
    """
    refinements = filter(None, _refine(enclose, digits))
    while True:
        rounded = [_round(ends, digits) for ends in next(refinements)]
        if all(rounded):
            return tuple(filter(None, rounded))


def _refine(
    enclose: Callable[[int], Sequence[Enclosure]], digits: int
) -> Iterator[Sequence[Enclosure] | None]:
    """The enclosures at higher and higher precisions, and None where one had no bounds."""
    needed = bits_for(digits)
    bits, extra = needed, _GUARD_BITS
    while True:
        try:
            enclosures = enclose(bits)
        except Unbounded:
            yield None
            lost = bits
        else:
            yield enclosures
            # Large values and cancellation cost the same number of bits at every precision.
            widest = max(upper - lower for lower, upper in enclosures)
            lost = max(widest.p.bit_length() - widest.q.bit_length() + needed, 0)
        bits, extra = bits + lost + extra, 3 * extra


def _round(ends: Enclosure, digits: int) -> Certified | None:
    lower, upper = ends
    if lower == upper:
        return Certified(digits, formatter.decimal(lower, digits), ends)
    # The value is above `lower` and below `upper`, so either end may touch a rounding boundary.
    scale = fmpz(10) ** digits
    units = (2 * lower.p * scale + lower.q) // (2 * lower.q)
    if 2 * upper.p * scale > (2 * units + 1) * upper.q:
        return None
    return Certified(digits, formatter.point(units, digits), ends)
