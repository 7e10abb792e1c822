"""The rules of a game with continuous draws as SymPy terms, with its parameters as symbols.

The law of the draw also gives the integral of a term against it.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable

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
        self.law = LAWS[spec.law.name](*map(terms.read, spec.law.trees))
        self.cost = terms.read(spec.trees["cost"])
        self.discount = terms.read(spec.trees["discount"])

    def conditions(self) -> tuple[Chain, list[Chain]]:
        """Those of the terms, short of what every valid file meets."""
        return self.terms.conditions([self.law.spread, self.discount])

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


class SymbolicLaw(ABC):
    """A law's range and density, with its arguments as terms."""

    low: Expr = sympy.S.Zero
    high: Expr = oo
    density: Expr
    spread: Expr  # which is positive in every valid file

    def integral(self, cell: Cell) -> Expr:
        """By parts, and checked by differentiating."""
        area, at_low, at_high = self._antiderivative(cell.term)
        require_zero(self._comparable(area.diff(x) - cell.term * self.density))
        upper = at_high if cell.high == self.high else area.subs(x, cell.high)
        return upper - (at_low if cell.low == self.low else area.subs(x, cell.low))

    @abstractmethod
    def _antiderivative(self, term: Expr) -> tuple[Expr, Expr, Expr]:
        """One for the term times the density, and its limits at both ends of the range."""

    def _comparable(self, term: Expr) -> Expr:
        return term


def _by_parts(term: Expr, rate: Expr) -> Expr:
    """An antiderivative of term * exp(rate x), for a term made of powers and exponentials."""
    polynomials: defaultdict[Expr, Expr] = defaultdict(lambda: sympy.S.Zero)
    for part in sympy.Add.make_args(sympy.expand(term)):
        growth = sympy.Add(*(f.exp.diff(x) for f in part.atoms(sympy.exp)))
        polynomials[growth + rate] += sympy.expand(part * sympy.exp(-growth * x))
    area = sympy.S.Zero
    for growth, polynomial in polynomials.items():
        poly = sympy.Poly(polynomial, x)
        if growth == 0:
            area += poly.integrate().as_expr()
        else:
            orders = range(max(poly.degree(), 0) + 1)
            parts = (polynomial.diff(x, k) * (-1) ** k / growth ** (k + 1) for k in orders)
            area += sympy.Add(*parts) * sympy.exp(growth * x)
    return area


class _Uniform(SymbolicLaw):
    def __init__(self, low: Expr, high: Expr) -> None:
        self.low = low
        self.high = high
        self.spread = high - low
        self.density = 1 / self.spread

    def _antiderivative(self, term: Expr) -> tuple[Expr, Expr, Expr]:
        area = _by_parts(term, sympy.S.Zero) * self.density
        return area, area.subs(x, self.low), area.subs(x, self.high)


class _Exponential(SymbolicLaw):
    def __init__(self, rate: Expr) -> None:
        self.spread = rate
        self.density = rate * sympy.exp(-rate * x)

    def _antiderivative(self, term: Expr) -> tuple[Expr, Expr, Expr]:
        area = _by_parts(term, -self.spread) * self.spread
        return area, area.subs(x, 0), sympy.S.Zero


class _Normal(SymbolicLaw):
    low = -oo

    def __init__(self, centre: Expr, deviation: Expr) -> None:
        self.centre = centre
        self.spread = deviation
        self.density = density((x - centre) / deviation) / deviation

    def _antiderivative(self, term: Expr) -> tuple[Expr, Expr, Expr]:
        rest = sympy.Poly(term.subs(x, self.centre + self.spread * x), x)
        q = sympy.S.Zero
        while rest.degree() > 0:
            part = rest.LC() * x ** (rest.degree() - 1)
            rest = sympy.Poly(rest.as_expr() - x * part + part.diff(x), x)
            q = q + part
        z = (x - self.centre) / self.spread
        mean = rest.as_expr()
        return mean * cumulative(z) - q.subs(x, z) * density(z), sympy.S.Zero, mean


class _Lognormal(SymbolicLaw):
    def __init__(self, mu: Expr, sigma: Expr) -> None:
        self.mu = mu
        self.spread = sigma
        self._z = (sympy.log(x) - mu) / sigma
        self.density = density(self._z) / (sigma * x)

    def _antiderivative(self, term: Expr) -> tuple[Expr, Expr, Expr]:
        means = {
            power: factor * sympy.exp(power * self.mu + (power * self.spread) ** 2 / 2)
            for (power,), factor in sympy.Poly(term, x).terms()
        }
        parts = (mean * cumulative(self._z - power * self.spread) for power, mean in means.items())
        return sympy.Add(*parts), sympy.S.Zero, sympy.Add(*means.values())

    def _comparable(self, term: Expr) -> Expr:
        """With x = exp(y) and the density written out, so that equal terms look equal."""
        y = sympy.Dummy(real=True)
        written = term.replace(density, lambda z: sympy.exp(-(z**2) / 2))
        return sympy.powsimp(sympy.expand(written.subs(x, sympy.exp(y))))


LAWS: dict[str, Callable[..., SymbolicLaw]] = {
    "uniform": _Uniform,
    "exponential": _Exponential,
    "normal": _Normal,
    "lognormal": _Lognormal,
}
