"""The rules of a game with continuous draws as SymPy terms, with its parameters as symbols.

The law of the draw also gives the integral of a polynomial against it.
"""

import sympy
from sympy import Expr, oo

from derive.games.closed_forms import solutions
from derive.games.closed_forms.terms import Cell, Chain, Terms, cumulative, density, t, x
from derive.games.language import Formula, Spec
from derive.identities import require_zero


class SymbolicRules:
    """They hold near one value of t, and x is the draw."""

    def __init__(self, spec: Spec, terms: Terms) -> None:
        assert spec.law
        self.spec = spec
        self.terms = terms
        self.law = SymbolicLaw(spec.law.name, *map(terms.read, spec.law.trees))
        self.cost = terms.read(spec.trees["cost"])
        self.discount = terms.read(spec.trees["discount"])

    def conditions(self) -> tuple[Chain, list[Chain]]:
        """Those of the terms, short of what every valid file meets."""
        first = self.law.arguments[0]
        last = self.law.arguments[-1]
        spread = last - first if self.law.name == "uniform" else last
        return self.terms.conditions([spread, self.discount])

    def holds(self, condition: Formula | None, score: Expr, draws: int) -> bool:
        return bool(condition and self.terms.read(condition.tree, draw=x, score=score, draws=draws))

    def payoff(self, score: Expr, draws: int) -> Expr:
        return self.terms.read(self.spec.payoff.tree, draw=score, score=score, draws=draws)

    def mean(self, cells: list[Cell]) -> Expr:
        return tidy(sympy.Add(*map(self.law.integral, cells)), self.terms.numbers)


def tidy(term: Expr, numbers: solutions.Numbers) -> Expr:
    """A polynomial factored if that is shorter, and anything else by its functions."""
    spread = sympy.expand(term)
    if spread.is_polynomial(t):
        return min(solutions.factored(spread, numbers), spread, key=sympy.count_ops)
    functions = sorted(spread.atoms(sympy.Function), key=sympy.default_sort_key)
    grouped = sympy.powsimp(sympy.collect(spread, functions, sympy.factor))
    return grouped.xreplace({f: f.func(sympy.together(*f.args)) for f in functions})


class SymbolicLaw:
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
