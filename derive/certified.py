"""Numbers proved to lie between two fractions, and the working precision that proves them."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import flint
from flint import arb, fmpq, fmpz

from derive import digits as formatter
from derive.exact import to_fraction

if TYPE_CHECKING:
    import mpmath

# Either both ends are the value itself, or the value lies strictly between them.
Enclosure = tuple[fmpq, fmpq]

_GUARD_BITS = 24
_REPR_DIGITS = 40
_LOCK = threading.RLock()

if hasattr(os, "register_at_fork"):
    # A child forked while another thread holds the lock would wait for it for ever.
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


@dataclass(frozen=True, repr=False)
class Certified:
    """A number proved to lie in ``[lower, upper]``. Solvers make these; callers only read them.

    ``str`` gives it correctly rounded to ``digits`` decimal places.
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
        shift = bits_for(self.digits) + middle.q.bit_length() - middle.p.bit_length()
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
        return text if len(text) <= _REPR_DIGITS + 2 else text[: _REPR_DIGITS + 2] + ellipsis


def readable(number: Certified) -> str:
    """The rounded digits, but never only zeros for a number that is not zero."""
    lower, upper = number._enclosure
    if str(number).strip("0.") or upper == 0:
        return str(number)
    if lower > 0 and formatter.scientific(lower) == formatter.scientific(upper):
        return formatter.scientific(lower)
    return f"< 1e-{number.digits}"


def shorter(number: Certified, digits: int) -> Certified:
    """The number to fewer places, or as it is in the rare case that their rounding is open."""
    return (_round(number._enclosure, digits) if digits < number.digits else None) or number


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
        return fmpq(-1), fmpq(2)  # everything certified here lies in [0, 1]
    middle, reach = ball.mid().fmpq(), 2 * ball.rad().fmpq()
    return middle - reach, middle + reach


def certify(enclose: Callable[[int], Sequence[Enclosure]], digits: int) -> tuple[Certified, ...]:
    """Ask ``enclose`` for more and more bits, until every rounding is decided."""
    bits, extra = bits_for(digits), _GUARD_BITS
    while True:
        rounded = [_round(ends, digits) for ends in enclose(bits)]
        if all(rounded):
            return tuple(filter(None, rounded))
        bits, extra = bits + extra, 2 * extra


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
