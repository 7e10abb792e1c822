"""A certified number as SymPy sees it."""

from decimal import Decimal
from typing import Any

import mpmath
import sympy

from derive import digits, intervals
from derive.intervals import Enclosure

_FLOAT_FIGURES = 15


class _Proved(sympy.Float):  # type: ignore[misc]
    """The middle of an enclosure. By itself it is rounded only as far as that proves."""

    ends: Enclosure

    def evalf(self, n: int | None = None, *others: Any, **options: Any) -> sympy.Float:
        lower, upper = self.ends
        size = max(-lower, upper)
        most = (
            intervals.width_bits(self.ends) + size.p.bit_length() - size.q.bit_length()
        ) // 3 + 2
        for figures in range(min(n or _FLOAT_FIGURES, most), 0, -1):
            text = digits.scientific(lower, figures)
            if text == digits.scientific(upper, figures):
                # Through whole numbers, as Python reads no text of thousands of digits.
                return sympy.Rational(*Decimal(text).as_integer_ratio()).evalf(figures)
        return sympy.Float(0)

    n = evalf


def number(ends: Enclosure, middle: mpmath.mpf) -> sympy.Number:
    lower, upper = ends
    if lower == upper:
        return sympy.Rational(int(lower.p), int(lower.q))
    size = max(-lower, upper)
    bits = intervals.width_bits(ends) + size.p.bit_length() - size.q.bit_length()
    precision = max(bits, 1) + 2
    plain = sympy.Float(middle, precision=precision)
    proved = sympy.Expr.__new__(_Proved)  # Float's own constructor makes no subclass
    proved._mpf_ = plain._mpf_
    proved._prec = precision  # noqa: SLF001
    proved.ends = ends
    return proved
