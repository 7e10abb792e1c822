"""The domain in which a formula is read as SymPy terms.

At one value of the draw every condition is true or false, so a formula is one polynomial there. It
stays that polynomial until one of the differences that were compared changes sign. Splitting the
draw's range at those roots gives cells whose ends are still formulas in t and the parameters.

A formula in the parameters is found at their given values. It holds wherever each factor of all
that was compared keeps its sign, so those signs are its conditions.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from flint import fmpq_poly
from sympy import Expr, Rational, Rel, Symbol, oo

from derive.games.language import Constant, Tree
from derive.games.language.evaluate import Ordered, Unsettled, compiled
from derive.games.rules import Number

t, x = sympy.symbols("t x")
Chain = tuple[Expr, ...]  # each term is below the next


def _function(name: str, derivative: Callable[[Any], Expr]) -> Any:
    """One that TeX calls ``name``, and plain text phi or Phi."""
    plain = name.removeprefix("\\").removeprefix("var")

    def fdiff(call: Any, _: int = 1) -> Expr:
        return derivative(call)

    members: dict[str, Callable[..., Any]] = {
        "fdiff": fdiff,
        "_sympystr": lambda call, printer: f"{plain}({printer.doprint(*call.args)})",
    }
    return type(name, (sympy.Function,), members)


# The standard normal density and distribution function.
density = _function(r"\varphi", lambda call: -call.args[0] * call)
cumulative = _function(r"\Phi", lambda call: density(*call.args))


class Parameter(Symbol):  # type: ignore[misc]
    """One of the file's. It is no symbol of ours, even if it has the same name."""


class Irrational(Exception):
    """A cell would end at the root of a polynomial that does not factor."""


class Cell(NamedTuple):
    low: Expr
    high: Expr
    term: Expr


def rational(number: Number) -> Rational:
    return Rational(number.numerator, number.denominator)


def polynomial_of(poly: fmpq_poly) -> Expr:
    """In t."""
    return sympy.Add(*(Rational(int(c.p), int(c.q)) * t**k for k, c in enumerate(poly.coeffs())))


def for_callers(relation: Rel, numbers: Mapping[Symbol, Expr] | None = None) -> Rel:
    """With the parameters put in, and with only such symbols and functions as SymPy knows."""

    def plain(side: Expr) -> Expr:
        side = side.xreplace(numbers or {})
        side = side.replace(density, lambda z: sympy.exp(-(z**2) / 2) / sympy.sqrt(2 * sympy.pi))
        side = side.replace(cumulative, lambda z: sympy.erfc(-z / sympy.sqrt(2)) / 2)
        return side.xreplace({each: Symbol(each.name) for each in side.free_symbols})

    return relation.func(plain(relation.lhs), plain(relation.rhs), evaluate=False)


class Terms(Ordered):
    """Formulas near one value of t. ``numbers`` holds the value of each symbol that was met."""

    def __init__(self, near: Fraction, symbols: Collection[str]) -> None:
        self.symbols = symbols  # the parameters that stay symbols
        self.numbers: dict[Symbol, Rational] = {t: rational(near)}
        self._compared: list[Expr] = []
        self._relied_on: list[Expr] = []  # terms without x whose signs the cells rest on

    @property
    def parameters(self) -> dict[Symbol, Rational]:
        return {name: value for name, value in self.numbers.items() if name not in (t, x)}

    def read(self, tree: Tree, **names: Expr | int) -> Expr:
        try:
            return self.unknown(compiled(tree, self)(names))
        except Unsettled:
            raise NeedsNumbers from None

    def constant(self, constant: Constant) -> Expr | Number:
        name = constant.name
        if name is None or name not in self.symbols:
            return constant.value
        symbol = Parameter(name)
        if name in ("t", "x", "e"):  # plain text could not tell it from ours
            raise NeedsNumbers
        self.numbers[symbol] = rational(constant.value)
        return symbol

    def lift(self, number: Number) -> Expr:
        return rational(number)

    def lower(self, unknown: Expr) -> Number | None:
        return Fraction(unknown.p, unknown.q) if unknown.is_Rational else None

    def divide(self, top: Expr, bottom: Expr) -> Expr:
        return top / sympy.expand(bottom)

    def sign(self, term: Expr) -> int:
        (self._compared if term.has(x) else self._relied_on).append(term)
        parameters = self.parameters
        if term.has(*parameters) and term.xreplace(parameters).expand() == 0 != term.expand():
            raise NeedsNumbers  # the two sides are equal only for these values
        return int(sympy.sign(self.value(term)))

    def value(self, term: Expr) -> Expr:
        return term.xreplace(self.numbers)

    def cells(self, term: Callable[[], Expr], low: Expr, high: Expr) -> list[Cell]:
        """``term`` reads formulas in the draw x. Neighbours that read alike are one cell."""
        left = self.value(low)
        right = self.value(high)
        below_the_top = 0 if right == oo else right - 1
        inside = below_the_top if left == -oo else min(left + 1, (left + right) / 2)
        self.numbers[x] = sympy.S.One * inside
        self._compared = []
        whole = Cell(low, high, sympy.expand(term()))
        for root in [root for gap in self._compared for root in self._roots(gap, left, right)]:
            if left < self.value(root) < right:
                before = self.cells(term, low, root)
                after = self.cells(term, root, high)
                if before[-1].term == after[0].term:
                    after[0] = after[0]._replace(low=before.pop().low)
                return before + after
            for end in (low, high):
                if self.value(root) == self.value(end) and sympy.cancel(root - end) != 0:
                    raise NeedsNumbers
        self._rely_on(self._compared, low, high)
        return [whole]

    def conditions(self, known: Collection[Expr]) -> tuple[Chain, list[Chain]]:
        """The range of t, and those of the parameters, in which all that was read stays true."""
        if any(term.has(x) for term in self._relied_on):
            raise NeedsNumbers
        return chains(self._relied_on, t, self.numbers, known)

    def _rely_on(self, gaps: list[Expr], low: Expr, high: Expr) -> None:
        """A linear factor keeps its sign over a cell as long as it does at both ends."""
        if low != -oo and high != oo:
            self._relied_on.append(high - low)
        for gap in gaps:
            top, bottom = sympy.fraction(sympy.together(gap))
            self._relied_on.append(bottom)
            for factor, _ in sympy.factor_list(top)[1]:
                if not factor.has(x):
                    self._relied_on.append(factor)
                elif sympy.degree(factor, x) == 1:
                    ends = [end for end in (low, high) if end not in (-oo, oo)]
                    self._relied_on += [sympy.cancel(factor.subs(x, end)) for end in ends]
                    self._relied_on.append(factor.diff(x))
                elif sympy.Tuple(factor, low, high).free_symbols != {x}:
                    self._relied_on.append(factor)  # which no condition can be made of

    def _roots(self, gap: Expr, left: Expr, right: Expr) -> list[Expr]:
        roots = []
        factors = sympy.factor_list(sympy.numer(sympy.together(gap)))[1] if gap.has(x) else ()
        for factor, _ in factors:
            poly = sympy.Poly(factor, x)
            if poly.degree() == 1 and self.value(poly.LC()):
                roots.append(sympy.expand(-poly.TC() / poly.LC()))
            elif poly.degree() > 0:
                plain = sympy.Poly([self.value(c) for c in poly.all_coeffs()], x)
                if plain.count_roots(*(end if end.is_finite else None for end in (left, right))):
                    raise NeedsNumbers if self.symbols else Irrational
        return roots


class NeedsNumbers(Exception):
    """The terms would be wrong for parameters near these, so the parameters cannot stay symbols."""


def positive_parts(term: Expr, numbers: Mapping[Symbol, Expr]) -> Iterator[Expr]:
    """The factors on which the sign of the term rests, turned to be positive at ``numbers``."""
    for part in sympy.fraction(sympy.together(term)) if term.free_symbols else ():
        for factor, power in sympy.factor_list(part)[1] if part.free_symbols else ():
            if not (sign := sympy.sign(factor.xreplace(numbers))):
                raise NeedsNumbers
            if power % 2:
                yield sympy.expand(sign * factor)


def chains(
    terms: Collection[Expr], first: Symbol, numbers: Mapping[Symbol, Expr], known: Collection[Expr]
) -> tuple[Chain, list[Chain]]:
    """What keeps the sign of each term: the range of ``first``, and conditions on the others.

    The signs of the ``known`` terms go without saying.
    """
    factored = (list(positive_parts(term, numbers)) for term in known)
    given = {parts[0] for parts in factored if len(parts) == 1}  # two could change sign together
    waiting = [part for term in terms for part in positive_parts(term, numbers)]
    ranges: dict[Symbol, tuple[list[Expr], list[Expr]]] = {first: ([], [])}
    others: list[Chain] = []
    for part in waiting:
        if part in given:
            continue
        given.add(part)
        name = first if part.has(first) else min(part.free_symbols, key=str)
        slope = part.diff(name)
        if name == first and slope.has(first):
            raise NeedsNumbers
        if name == first or slope.is_number:
            waiting += positive_parts(slope, numbers)
            lows, highs = ranges.setdefault(name, ([], []))
            bound = sympy.cancel(name - part / slope)
            (lows if slope.xreplace(numbers) > 0 else highs).append(bound)
        else:
            others.append((sympy.S.Zero, part))
    own, *rest = (_chain(name, *bounds) for name, bounds in ranges.items())
    return own, [*sorted(rest, key=str), *others]


def _chain(name: Symbol, lows: list[Expr], highs: list[Expr]) -> Chain:
    below = [sympy.Max(*lows)] if lows else []
    above = [sympy.Min(*highs)] if highs else []
    return (*below, name, *above)
