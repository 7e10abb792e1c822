"""The rules of a game with continuous draws as SymPy terms, with its parameters as symbols."""

import sympy
from sympy import Expr

from derive.games.closed_forms import solutions
from derive.games.closed_forms.conditions import Chain
from derive.games.closed_forms.integrals import Law
from derive.games.closed_forms.terms import Cell, Terms, t, x
from derive.games.language import Formula, Spec


class Rules:
    """They hold near one value of t, and x is the draw."""

    def __init__(self, spec: Spec, terms: Terms) -> None:
        assert spec.law
        self.spec = spec
        self.terms = terms
        self.law = Law(spec.law.name, *map(terms.read, spec.law.trees))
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
