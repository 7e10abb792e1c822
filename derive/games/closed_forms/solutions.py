"""Closed forms for the root of an equation in t, and Arb's verdict on them.

Only shapes with a formula are tried, so no search can run away: linear and quadratic factors, and
one exponential beside a linear term, once a common exponential is divided out. A candidate counts
if its ball lies inside the certified interval, and the equation is monotone there, so that it is
the threshold and not a neighbour.
"""

import math
from collections.abc import Callable
from fractions import Fraction

import sympy
from flint import arb, fmpq
from sympy import Expr, Rational, Symbol

from derive.certified import precision
from derive.errors import ProofError
from derive.exact import to_fmpq
from derive.games.closed_forms.terms import cumulative, density, rational, t

Ends = tuple[Fraction, Fraction]
Numbers = dict[Symbol, Rational]

_MOST_OPERATIONS = 300
_FUNCTIONS: dict[object, Callable[[arb], arb]] = {
    sympy.exp: arb.exp,
    sympy.log: arb.log,
    sympy.LambertW: arb.lambertw,
    density: lambda z: (-z * z / 2).exp() / (2 * arb.pi()).sqrt(),
    cumulative: lambda z: (-z / arb(2).sqrt()).erfc() / 2,
}


def has_root(gap: Expr, ends: Ends) -> bool:
    """Whether ``gap`` is proved to be zero somewhere between the ends."""
    values = [gap.subs(t, rational(end)) for end in ends]
    if ends[0] == ends[1]:
        return bool(sympy.expand(values[0]) == 0)
    with precision(_bits(ends)):
        return bool(_ball(values[0]) * _ball(values[1]) < 0)


def require_within(term: Expr, ends: Ends, at: Ends | None = None) -> None:
    """Raise ``ProofError`` if the term, with t in ``at``, is proved not to lie between the ends."""
    with precision(_bits(ends)):
        if not _ball(term, at and _between(at)).overlaps(_between(ends)):
            raise ProofError("a value differs from the formula that the rules give for it")


def closed_form(gap: Expr, numbers: Numbers, ends: Ends) -> Expr | None:
    """The root of ``gap`` that lies between the ends when the parameters have these values."""
    if sympy.count_ops(gap) > _MOST_OPERATIONS:
        return None
    with precision(_bits(ends)):
        low, high = (arb(to_fmpq(end)) for end in ends)
        is_point = ends[0] == ends[1]
        if not is_point and _ball(gap.xreplace(numbers).diff(t), _between(ends)).contains(0):
            return None
        for root in _candidates(sympy.expand(gap), numbers):
            value = root.xreplace(numbers).doit()
            if value == rational(ends[0]) if is_point else low < _ball(value) < high:
                return root
    return None


def factored(term: Expr, numbers: Numbers) -> Expr:
    """The term as a product, with b - a for a - b if that is positive."""
    number, rest = sympy.factor(term).as_coeff_Mul()
    factors = []
    for factor in sympy.Mul.make_args(rest):
        base, power = factor.as_base_exp()
        if not power.is_Integer:
            base = factor
            power = 1
        if base.xreplace(numbers).is_negative:
            base = -base
            number = number * (-1) ** (power % 2)
        factors.append(base**power)
    return sympy.Mul(number, *factors)


def shortest(term: Expr, numbers: Numbers) -> Expr:
    """As a product, unless it is shorter as a sum."""
    spread = sympy.expand(term)
    product = factored(term, numbers)
    return min(spread, product, key=sympy.count_ops) if spread.is_Add else product


def _candidates(gap: Expr, numbers: Numbers) -> list[Expr]:
    terms = sympy.Add.make_args(gap)
    rates = [sympy.Add(*(f.exp.diff(t) for f in term.atoms(sympy.exp))) for term in terms]
    if all(rate.is_positive for rate in rates):
        gap = sympy.expand(gap * sympy.exp(-min(rates) * t))
    if gap.is_polynomial(t):
        factors = sympy.factor_list(sympy.numer(sympy.together(gap)), t)[1]
        return [root for factor, _ in factors for root in _of_polynomial(factor, numbers)]
    growth, *others = [part for part in gap.atoms(sympy.Function) if part.has(t)]
    u = sympy.Dummy()
    if others or not isinstance(growth, sympy.exp) or not gap.subs(growth, u).is_polynomial(t, u):
        return []
    poly = sympy.Poly(gap.subs(growth, u), t, u)
    rate = growth.exp / t
    level, slope, height = (poly.coeff_monomial(part) for part in (1, t, u))
    if rate.has(t) or not set(poly.monoms()) <= {(0, 0), (1, 0), (0, 1)}:
        return []
    if slope == 0:  # the rate is mostly negative, as in a tail of the law
        return [_logarithm(-height / level, numbers) / -rate]
    zero = sympy.factor(-level / slope)
    product = sympy.powsimp(sympy.factor(rate * height / slope) * sympy.exp(rate * zero))
    return [zero - sympy.LambertW(product) / rate]


def _of_polynomial(factor: Expr, numbers: Numbers) -> list[Expr]:
    match sympy.Poly(factor, t).all_coeffs():
        case [a, b]:
            return [shortest(-b / a, numbers)]
        case [a, b, c]:
            centre = sympy.factor(-b / (2 * a))
            reach = _square_root(centre**2 - c / a, numbers)
            roots = [centre - reach, centre + reach]
            return roots if numbers or centre.is_Integer else list(map(sympy.together, roots))
    return []


def _logarithm(term: Expr, numbers: Numbers) -> Expr:
    """Only a number is split into factors. Those of a positive formula may be negative."""
    if not term.free_symbols:
        return sympy.expand_log(sympy.log(sympy.factor(term)), force=True)
    return sympy.log(factored(term, numbers))


def _square_root(square: Expr, numbers: Numbers) -> Expr:
    """One root over all the factors. Taken outside it, the k of k^2 could have either sign."""
    if not square.free_symbols:
        return sympy.sqrt(square)
    return sympy.sqrt(sympy.UnevaluatedExpr(factored(square, numbers)))


def _between(ends: Ends) -> arb:
    return arb(to_fmpq(ends[0])).union(arb(to_fmpq(ends[1])))


def _bits(ends: Ends) -> int:
    return 128 + 2 * max(part.bit_length() for end in ends for part in end.as_integer_ratio())


def _ball(term: Expr, at: arb | None = None) -> arb:
    """The term in Arb, with t in the ball ``at``. What is not a real number gives NaN."""
    if term.is_Rational:
        return arb(fmpq(term.p, term.q))
    if term == t and at is not None:
        return at
    if term == sympy.E:
        return arb(1).exp()
    parts = [_ball(part, at) for part in term.args]
    if term.is_Add or term.is_Mul:
        return sum(parts, arb(0)) if term.is_Add else math.prod(parts, start=arb(1))
    if term.is_Pow:
        is_whole = term.exp.is_Integer and term.exp > 0  # Arb's own power fails on a ball around 0
        base, exponent = parts
        return math.prod([base] * int(term.exp), start=arb(1)) if is_whole else base**exponent
    return _FUNCTIONS[term.func](*parts) if term.func in _FUNCTIONS else arb.nan()
