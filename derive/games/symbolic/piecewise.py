"""What callers can ask about a formula."""

from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from derive import inputs
from derive.certified import Enclosure
from derive.digits import brief
from derive.errors import InputError
from derive.exact import to_fraction
from derive.games.rules import Number
from derive.games.strategy import Strategy
from derive.games.symbolic import writing
from derive.games.symbolic.ratio import Ratio
from derive.games.symbolic.roots import Root
from derive.inputs import Amount, quote

_SPARE_BITS = 40


@dataclass(frozen=True, repr=False, eq=False)
class Piece:
    """From ``low`` to ``high``, the value is one rational function, and one play attains it."""

    name: str
    ends: tuple[Root, Root]
    includes_low: bool
    includes_high: bool
    value: Ratio
    strategy: Strategy  # for the positions that this play can come to

    @property
    def low(self) -> Any:
        """An exact SymPy number."""
        return _number(self.ends[0])

    @property
    def high(self) -> Any:
        return _number(self.ends[1])

    @property
    def expression(self) -> Any:
        import sympy

        symbol = sympy.Symbol(self.name)
        top, bottom = (sympy.Poly(part[::-1], symbol).as_expr() for part in self.value.whole())
        return top / bottom

    def inner_ends(self) -> Enclosure:
        """Fractions at the ends or just inside them. An irrational point has only a near one."""
        low, high = self.ends
        width = high.ends[0] - low.ends[1]
        bits = _SPARE_BITS + ((1 / width).ceil().bit_length() if width > 0 else 0)
        return low.within(bits)[1], high.within(bits)[0]

    def __repr__(self) -> str:
        low, high = (
            end.certified(6) if end.fraction is None else brief(end.fraction) for end in self.ends
        )
        interval = f"{'[' if self.includes_low else '('}{low}, {high}"
        interval += "]" if self.includes_high else ")"
        return f"Piece({writing.plain(self.name).function(self.value)} on {interval})"


@dataclass(frozen=True, repr=False, eq=False)
class Piecewise:
    """A game's value as a function of one parameter. Each point lies in exactly one piece."""

    name: str
    pieces: tuple[Piece, ...]
    horizon: Number | None = None  # the score above which stopping is best for the whole range
    faces: tuple[Number, ...] = ()  # that can come up somewhere in the range

    @cached_property
    def expression(self) -> Any:
        """A SymPy ``Piecewise`` in ``Symbol(name)``. Outside the range it is undefined."""
        import sympy

        symbol, cases = sympy.Symbol(self.name), []
        for piece in self.pieces:
            above = (sympy.Ge if piece.includes_low else sympy.Gt)(symbol, piece.low)
            below = (sympy.Le if piece.includes_high else sympy.Lt)(symbol, piece.high)
            cases.append((piece.expression, sympy.And(above, below)))
        return sympy.Piecewise(*cases, evaluate=False)

    def __call__(self, setting: Amount) -> Fraction:
        """The exact value at one setting of the parameter."""
        exact = inputs.amount(self.name, setting)
        point = Root.of(exact)
        place = bisect_left(self.pieces, True, key=lambda piece: not _is_past(piece, point))
        if place == len(self.pieces) or point < self.pieces[0].ends[0]:
            raise InputError(self.name, f"{quote(setting)} is outside the range of this formula.")
        return to_fraction(self.pieces[place].value.at(exact))

    def __repr__(self) -> str:
        count = len(self.pieces)
        return f"Piecewise({quote(self.name)}, {count:,} piece{'s' if count > 1 else ''})"

    def _repr_latex_(self) -> str:
        return str(self.expression._repr_latex_())


def _is_past(piece: Piece, point: Root) -> bool:
    return piece.ends[1] < point if piece.includes_high else not point < piece.ends[1]


def _number(root: Root) -> Any:
    import sympy

    if (fraction := root.fraction) is not None:
        return sympy.Rational(fraction.numerator, fraction.denominator)
    if surd := root.surd:
        return (surd.whole + surd.multiple * sympy.sqrt(surd.radicand)) / surd.denominator
    coefficients = [int(c) for c in reversed(root.polynomial.coeffs())]
    return sympy.CRootOf(sympy.Poly(coefficients, sympy.Symbol("x")), root.rank)
