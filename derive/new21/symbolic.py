"""The recurrence of New 21 and its generating function, derived by SymPy."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from derive.identities import require_zero

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True)
class Derivation:
    """Each step, for ``W`` points. u(s) is the chance of passing through the score s."""

    W: "sympy.Symbol"
    x: "sympy.Symbol"
    recurrence: "sympy.Eq"
    one_draw: "sympy.Expr"
    generating_function: "sympy.Expr"
    density: "sympy.Expr"

    def __repr__(self) -> str:
        return f"Derivation(U = {self.generating_function})"


@cache
def derivation() -> Derivation:
    """Turn the recurrence for u into U(x), whose pole at 1 gives the limit of u.

    >>> steps = derivation()
    >>> steps.generating_function.subs(steps.W, 2).series(steps.x, 0, 4)
    1 + x/2 + 3*x**2/4 + 5*x**3/8 + O(x**4)
    """
    import sympy

    W, s, i = sympy.symbols("W s i", integer=True, positive=True)
    x, U = sympy.symbols("x U")
    u = sympy.Function("u")

    recurrence = sympy.Eq(u(s), sympy.Sum(u(s - i), (i, 1, W)) / W)
    # Multiplying by x^s and summing turns u(s - i) into x^i U. The second piece is x != 1.
    transformed = recurrence.rhs.replace(u(s - i), x**i).doit()
    one_draw = sympy.piecewise_fold(transformed).args[-1].expr
    (solved,) = sympy.solve(sympy.Eq(U, 1 + one_draw * U), U)
    generating_function = (1 - x) / (1 - (1 + 1 / W) * x + x ** (W + 1) / W)
    require_zero(generating_function - solved)
    # The limit of (1 - x) U at 1, by l'Hopital's rule twice.
    top, bottom = sympy.fraction((1 - x) * generating_function)
    density = sympy.factor((top.diff(x, 2) / bottom.diff(x, 2)).subs(x, 1))
    return Derivation(W, x, recurrence, one_draw, generating_function, density)
