"""What callers can ask about a formula. SymPy is imported only when it is asked for."""

from fractions import Fraction
from functools import cached_property
from typing import Any

from derive.algebra.roots import Root
from derive.digits import brief
from derive.games.parametric import notations, pieces, solver
from derive.games.rules import Game
from derive.inputs import Amount, quote


class Piece:
    """From ``low`` to ``high``, which are exact SymPy numbers, the value is one ``expression``."""

    def __init__(self, name: str, piece: pieces.Piece) -> None:
        self._name = name
        self._piece = piece

    @property
    def low(self) -> Any:
        return _number(self._piece.ends[0])

    @property
    def high(self) -> Any:
        return _number(self._piece.ends[1])

    @property
    def includes_low(self) -> bool:
        return self._piece.includes_low

    @property
    def includes_high(self) -> bool:
        return self._piece.includes_high

    @property
    def expression(self) -> Any:
        import sympy

        symbol = sympy.Symbol(self._name)
        parts = self._piece.value.whole()
        numerator, denominator = (sympy.Poly(part[::-1], symbol).as_expr() for part in parts)
        return numerator / denominator

    def __repr__(self) -> str:
        low, high = (
            end.certified(6) if end.fraction is None else brief(end.fraction)
            for end in self._piece.ends
        )
        interval = f"{'[' if self.includes_low else '('}{low}, {high}"
        interval += "]" if self.includes_high else ")"
        return f"Piece({notations.plain(self._name).function(self._piece.value)} on {interval})"


class Formula:
    """A game's value as a function of one parameter. Each point lies in exactly one piece."""

    def __init__(self, found: pieces.Pieces) -> None:
        self._found = found

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return tuple(Piece(self._found.name, piece) for piece in self._found.pieces)

    @cached_property
    def expression(self) -> Any:
        """A SymPy ``Piecewise`` in ``Symbol(name)``. Outside the range it is undefined."""
        import sympy

        symbol = sympy.Symbol(self._found.name)
        cases = []
        for piece in self.pieces:
            above = (sympy.Ge if piece.includes_low else sympy.Gt)(symbol, piece.low)
            below = (sympy.Le if piece.includes_high else sympy.Lt)(symbol, piece.high)
            cases.append((piece.expression, sympy.And(above, below)))
        return sympy.Piecewise(*cases, evaluate=False)

    def __call__(self, setting: Amount) -> Fraction:
        """The exact value at one setting of the parameter."""
        return self._found(setting)

    def __repr__(self) -> str:
        count = len(self.pieces)
        return f"Formula({quote(self._found.name)}, {count:,} piece{'s' if count > 1 else ''})"

    def _repr_latex_(self) -> str:
        return str(self.expression._repr_latex_())


def formula(
    game: Game, name: str, *, low: Amount, high: Amount, no_limits: bool = False
) -> Formula:
    """The value for every setting of the parameter ``name`` from ``low`` to ``high``, checked."""
    return Formula(solver.solve(solver.ask(game, name, low, high, no_limits=no_limits)))


def _number(root: Root) -> Any:
    import sympy

    if (fraction := root.fraction) is not None:
        return sympy.Rational(fraction.numerator, fraction.denominator)
    if surd := root.surd:
        return (surd.whole + surd.multiple * sympy.sqrt(surd.radicand)) / surd.denominator
    coefficients = [int(c) for c in reversed(root.polynomial.coeffs())]
    return sympy.CRootOf(sympy.Poly(coefficients, sympy.Symbol("x")), root.rank)
