"""The derivation of the best threshold, carried out by SymPy."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from derive.errors import ProofError
from derive.identities import require_zero

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True)
class Derivation:
    """Each step, in the threshold ``T``, the sides ``S``, the cost ``c`` and the value ``E``."""

    T: "sympy.Symbol"
    S: "sympy.Symbol"
    c: "sympy.Symbol"
    E: "sympy.Symbol"
    equation: "sympy.Eq"
    value: "sympy.Expr"
    derivative: "sympy.Expr"
    quadratic: "sympy.Eq"
    real_threshold: "sympy.Expr"
    real_value: "sympy.Expr"
    second_derivative: "sympy.Expr"

    def __repr__(self) -> str:
        return f"Derivation(E = {self.value})"


@cache
def derivation() -> Derivation:
    """Solve for the value of a threshold, and maximise it over the real numbers.

    >>> steps = derivation()
    >>> steps.real_value.subs({steps.S: 20, steps.c: 1})
    43/2 - 2*sqrt(10)
    """
    import sympy

    T, E, face = sympy.symbols("T E f", real=True)
    S, c, gap = sympy.symbols("S c m", positive=True)

    banked = sympy.factor(sympy.summation(face, (face, T + 1, S)) / (S - T))
    bank = sympy.Mul((S - T) / S, banked, evaluate=False)
    again = sympy.Mul(T / S, E - c, evaluate=False)
    equation = sympy.Eq(E, sympy.Add(bank, again, evaluate=False), evaluate=False)
    (solved,) = sympy.solve(equation.doit(), E)
    value = sympy.factor(solved.subs(c, 0)) + c * sympy.factor(sympy.diff(solved, c))
    require_zero(value - solved)

    derivative = sympy.Add(*(term.factor() for term in sympy.apart(value.diff(T), T).args))
    quadratic = sympy.Eq(sympy.numer(sympy.together(derivative)).expand(), 0)
    (real_threshold,) = (root for root in sympy.solve(quadratic, T) if (S - root).is_positive)
    second_derivative = sympy.factor(derivative.diff(T))
    if not second_derivative.subs(T, S - gap).is_negative:
        raise ProofError("the value is not concave in the threshold")
    real_value = sympy.expand(value.subs(T, real_threshold))
    return Derivation(
        T,
        S,
        c,
        E,
        equation,
        value,
        derivative,
        quadratic,
        real_threshold,
        real_value,
        second_derivative,
    )
