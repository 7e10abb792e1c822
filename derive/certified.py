"""Numbers proved to lie between two fractions, and the working precision that proves them."""

import math
import numbers
import operator
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar, overload

import flint
from flint import arb, fmpq, fmpz

from derive import digits as formatter
from derive import intervals
from derive.errors import ProofError, Undecided
from derive.exact import to_fmpq, to_fraction
from derive.intervals import Enclosure as Enclosure

if TYPE_CHECKING:
    import mpmath
    import sympy

T = TypeVar("T")

_GUARD_BITS = 24
_ROUNDS_FOR_A_HALF = 3  # after this many, a value that still looks half-way gets one more place
_MOST_ROUNDS = 6
_REPR_CHARACTERS = 42
_REPR_FIGURES = 12
_FEWEST_POWER_DIGITS = 30
_LOCK = threading.RLock()


class Unbounded(ProofError):
    """A ball is infinite or undefined, so it encloses nothing. More precision may cure that."""


def _arithmetic(
    operation: Callable[[Enclosure, Enclosure], Enclosure], on_floats: Callable[[Any, Any], Any]
) -> tuple[Callable[[Any, Any], "Certified"], Callable[[Any, Any], "Certified"]]:
    """An operator and its reflection. ``on_floats`` serves for an infinity, which has no ends."""

    def forward(left: Any, right: Any) -> Any:
        if not (_is_real(left) and _is_real(right)):
            return NotImplemented
        one = _ends(left)
        other = _ends(right)
        if one is None or other is None:
            return on_floats(float(left), float(right))
        operands = [each for each in (left, right) if isinstance(each, Certified)]
        rounded = [each.digits for each in operands if not each._is_exact]
        digits = min(rounded) if rounded else max(each.digits for each in operands)
        return proved(operation(one, other), digits)

    return forward, lambda right, left: forward(left, right)


def _comparison(test: Callable[[Any, Any], bool]) -> Callable[["Certified", Any], bool]:
    def compare(number: "Certified", other: Any) -> Any:
        if not _is_real(other):
            return NotImplemented
        if (ends := _ends(other)) is None:
            return test(0, other)
        if other is number:
            return test(0, 0)
        sign = intervals.sign(intervals.subtract(number._enclosure, ends))
        if sign is None:
            shown = (
                repr(other) if isinstance(other, Certified | float) else formatter.brief(ends[0])
            )
            raise _undecided(f"{number!r} cannot be told from {shown}")
        return test(sign, 0)

    return compare


def _quotient(top: Enclosure, bottom: Enclosure) -> Enclosure:
    if bottom[0] == 0 == bottom[1]:
        raise ZeroDivisionError("division by zero")
    if bottom[0] <= 0 <= bottom[1]:
        raise _undecided("the divisor cannot be told from 0")
    return intervals.multiply(top, intervals.reciprocal(bottom))


def _floor_quotient(top: Enclosure, bottom: Enclosure) -> Enclosure:
    lower, upper = intervals.just_inside(_quotient(top, bottom), 0)
    if lower.floor() != upper.floor():
        raise _undecided("the whole part is not decided")
    return fmpq(lower.floor()), fmpq(lower.floor())


def _remainder(top: Enclosure, bottom: Enclosure) -> Enclosure:
    return intervals.subtract(top, intervals.multiply(bottom, _floor_quotient(top, bottom)))


def _power(base: Enclosure, exponent: Enclosure) -> Enclosure:
    if exponent[0] == exponent[1] and exponent[0].q == 1:
        power = intervals.whole_power(base, abs(int(exponent[0].p)))
        return power if exponent[0] >= 0 else _quotient((fmpq(1), fmpq(1)), power)
    if intervals.sign(base) == 0 and intervals.sign(exponent) == 1:
        return base
    if intervals.sign(base) in (-1, 0):
        raise ValueError("a power that is not whole needs a base above 0")
    if base[0] <= 0:
        raise _undecided("the base cannot be told from 0")
    # For a positive base, the power is monotone in each of the two, so the corners bound it.
    with precision(
        bits_for(_FEWEST_POWER_DIGITS) + max(end.height_bits() for end in base + exponent)
    ):
        corners = [enclosure(arb(b) ** arb(e)) for b in base for e in exponent]
    return min(lower for lower, _ in corners), max(upper for _, upper in corners)


@numbers.Real.register
@dataclass(frozen=True, repr=False, eq=False)
class Certified:
    """A real number proved to lie in ``[lower, upper]``.

    ``str`` gives it correctly rounded to ``digits`` decimal places. That is one more than was
    asked for if the number could not be told from half-way between two roundings. Arithmetic keeps
    an enclosure, and a comparison or a format is either proved or raises ``Undecided``.
    """

    digits: int
    _text: str
    _enclosure: Enclosure
    _is_derived: bool = False  # if so, another number can have the very same ends

    @property
    def _is_exact(self) -> bool:
        return bool(self._enclosure[0] == self._enclosure[1])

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

        return self._mpmath_(mpmath.mp.prec, "n")

    @property
    def real(self) -> "Certified":
        return self

    @property
    def imag(self) -> int:
        return 0

    def conjugate(self) -> "Certified":
        return self

    __add__, __radd__ = _arithmetic(intervals.add, operator.add)
    __sub__, __rsub__ = _arithmetic(intervals.subtract, operator.sub)
    __mul__, __rmul__ = _arithmetic(intervals.multiply, operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(_quotient, operator.truediv)
    __floordiv__, __rfloordiv__ = _arithmetic(_floor_quotient, operator.floordiv)
    __mod__, __rmod__ = _arithmetic(_remainder, operator.mod)
    __pow__, _as_exponent = _arithmetic(_power, operator.pow)

    def __divmod__(self, other: Any) -> tuple["Certified", "Certified"]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple["Certified", "Certified"]:
        return other // self, other % self

    def __rpow__(self, base: Any) -> Any:
        # Fraction rounds itself to a float before it asks us, so of a float nothing is proved.
        return base ** float(self) if isinstance(base, float) else self._as_exponent(base)

    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    _equals = _comparison(operator.eq)

    def __eq__(self, other: Any) -> bool:
        # pytest.approx would first ask whether the two are equal, which no enclosure can prove.
        if hasattr(type(other), "tolerance") and _is_real(other.expected):
            is_finite = _ends(other.expected) is not None
            return is_finite and bool(abs(self - other.expected) <= other.tolerance)
        return self._is_copy(other) or self._equals(other)

    def _is_copy(self, other: object) -> bool:
        if not isinstance(other, Certified) or self._is_derived or other._is_derived:
            return False
        return (self.digits, self._enclosure) == (other.digits, other._enclosure)

    def __hash__(self) -> int:
        lower, upper = self._enclosure
        return hash(self.lower if lower == upper else int(lower.p))

    def __bool__(self) -> bool:
        return self != 0

    def __pos__(self) -> "Certified":
        return self

    def __neg__(self) -> "Certified":
        return proved(intervals.negative(self._enclosure), self.digits)

    def __abs__(self) -> "Certified":
        lower, upper = self._enclosure
        if lower < 0 < upper:  # it may be 0, which has to stay strictly inside
            reach = max(-lower, upper)
            return proved((-reach, reach), self.digits)
        return -self if lower < 0 else self

    def __float__(self) -> float:
        return float(to_fraction(sum(self._enclosure, fmpq()) / 2))

    def __floor__(self) -> int:
        return int(self._decided(fmpq.floor, 0, "the whole part"))

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __trunc__(self) -> int:
        return self._decided(lambda end: math.trunc(to_fraction(end)), 0, "the whole part")

    __int__ = __trunc__

    @overload
    def __round__(self) -> int: ...

    @overload
    def __round__(self, places: int) -> "Certified": ...

    def __round__(self, places: int | None = None) -> "int | Certified":
        """With ``places``, the result is that decimal exactly."""
        kept = places or 0
        units = self._decided(
            lambda end: formatter.rounded_units(end, kept), abs(kept), f"rounding to {kept} places"
        )
        rounded = units * fmpq(10) ** -kept
        return int(units) if places is None else proved((rounded, rounded), max(kept, 0))

    def __format__(self, spec: str) -> str:
        if not spec:
            return self._text
        layout = formatter.FormatSpec.of(spec, max(self.digits, 0))
        return self._decided(layout.write, layout.precision, f'the format "{spec}"')

    def _decided(self, rounding: Callable[[fmpq], T], figures: int, what: str) -> T:
        """What a monotone rounding makes of the value, if it makes the same of both ends."""
        lower, upper = map(rounding, intervals.just_inside(self._enclosure, figures))
        if lower != upper:
            raise _undecided(f"{self!r} does not decide {what}")
        return lower

    def _mpmath_(self, bits: int, rounding: str) -> "mpmath.mpf":
        """The middle of the enclosure, to all that it proves, and to ``bits`` at the least."""
        import mpmath

        middle = sum(self._enclosure, fmpq()) / 2
        leading_zeros = max(middle.q.bit_length() - middle.p.bit_length(), 0)
        known = 0 if self._is_exact else intervals.width_bits(self._enclosure)
        shift = max(bits_for(self.digits), known, bits) + leading_zeros + _GUARD_BITS
        mantissa = int((middle.p << shift) // middle.q)
        return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(mantissa, -shift))

    def _sympy_(self) -> "sympy.Number":
        from derive import in_sympy

        return in_sympy.number(self._enclosure, self.mpf)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Certified({self._leading('...')}, digits={self.digits})"

    def _repr_latex_(self) -> str:
        leading = self._leading(r"\ldots")
        return f"${formatter.tex_decimal(leading)}$"

    def _leading(self, ellipsis: str) -> str:
        text = readable(self)
        if len(text) <= _REPR_CHARACTERS:
            return text
        if self.digits < 0 or len(text.partition(".")[0]) > formatter.LONGEST_WHOLE:
            # A cut could hide the number's size.
            return scientific(self, _REPR_FIGURES) or text
        return text[:_REPR_CHARACTERS] + ellipsis


def _is_real(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal)


def _ends(value: Any) -> Enclosure | None:
    """Those of any real number, but None for an infinity. A float is its shortest decimal."""
    if isinstance(value, Certified):
        return value._enclosure
    if isinstance(value, numbers.Rational):
        point = fmpq(int(value.numerator), int(value.denominator))
    elif value != value or abs(value) == math.inf:
        return None
    elif hasattr(value, "_mpf_"):  # mpmath's and SymPy's floats print fewer digits than they hold
        is_negative, mantissa, exponent, _ = value._mpf_
        point = (-1) ** is_negative * int(mantissa) * fmpq(2) ** exponent
    else:
        point = to_fmpq(Fraction(Decimal(str(value))))
    return point, point


def _undecided(problem: str) -> Undecided:
    return Undecided("digits", f"{problem}. Ask for more digits.")


def proved(ends: Enclosure, digits: int) -> Certified:
    """The number between these ends, to as many places as they decide, and at most ``digits``."""
    ends = intervals.shortened(ends)
    if ends[0] != ends[1]:
        digits = min(digits, intervals.width_bits(ends) * 30103 // 100000 + 1)
    while (number := _round(ends, digits)) is None:
        digits -= 1
    return replace(number, _is_derived=True)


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
    for kept in figures, figures + 1:
        if (text := formatter.scientific(lower, kept)) == formatter.scientific(upper, kept):
            return text
    return None


def shorter(number: Certified, digits: int) -> Certified:
    """The number to fewer places, with one more if it cannot be told from half-way."""
    if digits >= number.digits:
        return number
    rounded = _round(number._enclosure, digits, digits + 1)
    return number if rounded is None else rounded


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Set FLINT's precision, which all threads share, and put the caller's back afterwards."""
    with _LOCK, flint.ctx.workprec(bits):
        yield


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
    middle = ball.mid().fmpq()
    reach = 2 * ball.rad().fmpq()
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
    for rounds, enclosures in enumerate(islice(_refine(enclose, digits), _MOST_ROUNDS), start=1):
        places = (digits, digits + 1) if rounds >= _ROUNDS_FOR_A_HALF else (digits,)
        if enclosures is not None and (rounded := _round_all(enclosures, *places)) is not None:
            return rounded
    raise ProofError(f"more precision does not narrow the bounds to {digits:,} places")


def certify_patiently(
    enclose: Callable[[int], Sequence[Enclosure]], digits: int
) -> tuple[Certified, ...]:
    """``certify`` to exactly ``digits`` places, however near to a half the numbers are.

    ``enclose`` has to end this: by giving an exact half exactly, or by refusing too many bits.
    """
    refinements = filter(None, _refine(enclose, digits))
    while True:
        if (rounded := _round_all(next(refinements), digits)) is not None:
            return rounded


def _refine(
    enclose: Callable[[int], Sequence[Enclosure]], digits: int
) -> Iterator[Sequence[Enclosure] | None]:
    """The enclosures at higher and higher precisions, and None where one had no bounds."""
    needed = bits_for(digits)
    bits = needed
    extra = _GUARD_BITS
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
        bits = bits + lost + extra
        extra = 3 * extra


def _round_all(enclosures: Sequence[Enclosure], *places: int) -> tuple[Certified, ...] | None:
    found = (_round(ends, *places) for ends in enclosures)
    rounded = tuple(number for number in found if number is not None)
    return rounded if len(rounded) == len(enclosures) else None


def _round(ends: Enclosure, *places: int) -> Certified | None:
    """The number to the first of these ``places`` that its ends decide."""
    lower, upper = ends
    for digits in places:
        if lower == upper:
            return Certified(digits, formatter.decimal(lower, digits), ends)
        # The value is above `lower` and below `upper`, so either end may touch a rounding boundary.
        up = fmpz(10) ** max(digits, 0)
        down = fmpz(10) ** max(-digits, 0)
        units = (2 * lower.p * up + lower.q * down) // (2 * lower.q * down)
        if 2 * upper.p * up <= (2 * units + 1) * upper.q * down:
            return Certified(digits, formatter.point(units, digits), ends)
    return None
