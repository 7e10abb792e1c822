"""The laws of a draw in SymPy's terms, and the integral of a polynomial against each."""

import sympy
from sympy import Expr, oo

from derive.games.closed_forms.terms import Cell, cumulative, density, x
from derive.identities import require_zero


class Law:
    """A law's range and density, with its arguments as terms."""

    def __init__(self, name: str, *arguments: Expr) -> None:
        self.name = name
        self.arguments = arguments
        first = arguments[0]
        second = arguments[-1]
        if name == "uniform":
            self.low = first
            self.high = second
            self.density = 1 / (second - first)
        elif name == "exponential":
            self.low = sympy.S.Zero
            self.high = oo
            self.density = first * sympy.exp(-first * x)
        else:
            self.low = -oo
            self.high = oo
            self.density = density((x - first) / second) / second

    def integral(self, cell: Cell) -> Expr:
        """By parts, and checked by differentiating."""
        area, at_infinity = self._antiderivative(cell.term)
        require_zero(area.diff(x) - cell.term * self.density)
        upper = at_infinity if cell.high == oo else area.subs(x, cell.high)
        return upper - (0 if cell.low == -oo else area.subs(x, cell.low))

    def _antiderivative(self, term: Expr) -> tuple[Expr, Expr]:
        """One that is 0 at minus infinity, and its limit at infinity, where the law gets there."""
        first = self.arguments[0]
        second = self.arguments[-1]
        poly = sympy.Poly(term, x)
        if self.name == "uniform":
            return poly.integrate().as_expr() * self.density, sympy.nan
        if self.name == "exponential":
            parts = (term.diff(x, k) / first**k for k in range(max(poly.degree(), 0) + 1))
            return -sum(parts) * sympy.exp(-first * x), sympy.S.Zero
        rest = sympy.Poly(term.subs(x, first + second * x), x)
        q = sympy.S.Zero
        while rest.degree() > 0:
            part = rest.LC() * x ** (rest.degree() - 1)
            rest = sympy.Poly(rest.as_expr() - x * part + part.diff(x), x)
            q = q + part
        z = (x - first) / second
        mean = rest.as_expr()
        return mean * cumulative(z) - q.subs(x, z) * density(z), mean
