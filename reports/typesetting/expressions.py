"""SymPy's expressions, with a few of a mathematician's habits. This imports SymPy."""

import re
from typing import Any

import sympy
from flint import fmpq
from sympy.printing.latex import LatexPrinter
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from derive import digits
from reports.typesetting import typeset

_LONGEST_BITS = 1000  # of a number that is set in full
_WORD = r"\\mathit\{[^{}]*\}(?:\^\{[^{}]*\})?"
_FACTOR = r"(?!\\cdot|\\right)[\w\\]"
_BESIDE_A_WORD = re.compile(rf"({_WORD}) (?={_FACTOR})|([a-zA-Z}})])(?<!\\cdot) (?={_WORD})")
_OUR_LETTERS = "CFUVWXdgnsu"  # that a derivation in parameters uses for itself


def tex(expression: Any) -> str:
    # Brackets need to grow only around fractions and integrals.
    return re.sub(r"\\left\(([^\\()]*)\\right\)", r"(\1)", _Tex().doprint(expression))


def plain(expression: Any) -> str:
    """As Python and game files write it."""
    return str(_Plain().doprint(expression))


class _PositiveFirst(Printer):  # type: ignore[misc]
    """b - a, and not -a + b."""

    def _as_ordered_terms(self, expression: Any, order: Any = None) -> list[Any]:
        terms = list(super()._as_ordered_terms(expression, order))
        signs = [term.could_extract_minus_sign() for term in terms]
        if False in signs:
            terms.insert(0, terms.pop(signs.index(False)))
        return terms


class _Plain(_PositiveFirst, StrPrinter):  # type: ignore[misc]
    def _print_Rational(self, number: Any) -> str:
        return digits.ratio(fmpq(number.p, number.q))  # Python's own str stops at 4,300 digits

    _print_Integer = _print_Rational

    def _print_LatticeOp(self, call: Any) -> str:
        return str(super()._print_LatticeOp(call)).replace("Max(", "max(").replace("Min(", "min(")


class _Tex(_PositiveFirst, LatexPrinter):  # type: ignore[misc]
    def _print_Rational(self, number: Any) -> str:
        if max(abs(number.p), number.q).bit_length() > _LONGEST_BITS:
            return digits.tex(fmpq(number.p, number.q))
        return str(super()._print_Rational(number))

    def _print_Parameter(self, symbol: Any) -> str:
        return typeset.name(symbol.name, _OUR_LETTERS)

    def _print_Mul(self, expression: Any) -> str:
        if expression.has(sympy.Sum):
            return " ".join(map(self._print, expression.as_independent(sympy.Sum)))
        text = str(super()._print_Mul(expression)).replace("n g(", r"n \, g(")
        text = _BESIDE_A_WORD.sub(r"\1\2 \\cdot ", text)
        text = re.sub(r"(\\frac\{[^{}]*\}\{[^{}]*\}) (?=\\frac)", r"\1 \\cdot ", text)
        return re.sub(r"\\sqrt\{(.)\} \\sqrt\{(.)\} \\sqrt\{(.)\}", r"\\sqrt{\1 \3 \2}", text)

    def _print_Function(self, expression: Any, exp: str | None = None) -> str:
        call = f"{expression.func.__name__}({', '.join(map(self._print, expression.args))})"
        return f"{call}^{{{exp}}}" if exp else call

    def _print_Integral(self, expression: Any) -> str:
        return str(super()._print_Integral(expression)).replace(r"\limits", "")
