"""The check that every step of a SymPy derivation passes before it is handed out."""

from typing import TYPE_CHECKING

from derive.errors import ProofError

if TYPE_CHECKING:
    import sympy


def require_zero(difference: "sympy.Expr") -> None:
    import sympy

    if sympy.expand(difference) != 0 and sympy.simplify(difference) != 0:
        raise ProofError(f"a step of a derivation does not hold: {difference} is not zero")
