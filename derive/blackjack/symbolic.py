"""The derivation of the threshold equation, carried out by SymPy."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from derive import inputs, limits
from derive.identities import require_zero

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True)
class Derivation:
    """Each step, in the threshold ``a`` and the number of opponents ``n``.

    ``g`` stays an unevaluated function in the steps, and ``bust`` defines it. ``by_winning``,
    ``by_payoff``, ``chance`` and ``derivative`` hold where ``a`` is at least the second seat's
    threshold, as the best ``a`` is. Below that, ``win_chance`` gives the chance.
    """

    a: "sympy.Symbol"
    n: "sympy.Symbol"
    g: "sympy.FunctionClass"
    renewal: "sympy.Eq"
    from_start: "sympy.Eq"
    landing: "sympy.Expr"
    bust: "sympy.Eq"
    by_winning: "sympy.Expr"
    by_payoff: "sympy.Expr"
    chance: "sympy.Expr"
    derivative: "sympy.Expr"
    equation: "sympy.Eq"
    slope: "sympy.Expr"

    def __repr__(self) -> str:
        return f"Derivation({self.equation})"


class Routes(NamedTuple):
    """Two routes to the first seat's chance, the form that they share, and its derivative."""

    by_winning: "sympy.Expr"
    by_payoff: "sympy.Expr"
    chance: "sympy.Expr"
    derivative: "sympy.Expr"


@cache
def derivation() -> Derivation:
    """From the renewal equation to the threshold equation.

    >>> derivation().landing
    (-x + y)*exp(x)
    """
    import sympy

    a, s, t, x, y = sympy.symbols("a s t x y", real=True)
    n = sympy.Symbol("n", integer=True, positive=True)
    F, f, g = sympy.symbols("F f g", cls=sympy.Function)

    # From a total t <= x, one draw lands in (x, y) or leaves a total s that is still at most x.
    def after_one_draw(function: "sympy.FunctionClass") -> "sympy.Expr":
        return y - x + sympy.Integral(function(s), (s, t, x))

    renewal = sympy.Eq(F(t, x, y), after_one_draw(lambda total: F(total, x, y)))
    differential = sympy.Eq(f(t).diff(t), after_one_draw(f).diff(t))
    solved = sympy.simplify(sympy.dsolve(differential, ics={f(x): y - x}).rhs)
    require_zero((solved - after_one_draw(lambda total: solved.subs(t, total))).doit())
    landing = solved.subs(t, 0)
    bust = sympy.Eq(g(s), 1 - landing.subs({x: s, y: 1}))

    routes = _routes(landing, g(s) ** n)
    balance = sympy.expand(-routes.derivative / sympy.exp(a))
    (integral,) = balance.atoms(sympy.Integral)
    equation = sympy.Eq(balance + integral, integral)
    rise = sympy.factor(bust.rhs.diff(s)).subs(s, a)
    slope = sympy.powsimp(balance.diff(a).subs(g(a).diff(a), rise))
    from_start = sympy.Eq(F(t, x, y), solved)
    return Derivation(a, n, g, renewal, from_start, landing, bust, *routes, equation, slope)


@cache
def routes_at_any_threshold() -> Routes:
    """The steps with H(s), the chance that standing on s wins, in place of g(s)^n."""
    import sympy

    steps = derivation()
    return _routes(steps.landing, sympy.Function("H")(*steps.bust.lhs.args))


def _routes(landing: "sympy.Expr", wins: "sympy.Expr") -> Routes:
    """``landing`` is F(0, x, y), and ``wins`` the chance that standing on s wins."""
    import sympy

    a, s, x, y = sympy.symbols("a s x y", real=True)
    stands = landing.subs({x: a, y: 1})
    by_winning = sympy.Mul(stands, sympy.Integral(wins / (1 - a), (s, a, 1)), evaluate=False)
    by_payoff = sympy.Integral(wins * landing.diff(y).subs(x, a), (s, a, 1))
    chance = sympy.factor_terms(by_payoff)
    require_zero(sympy.factor_terms(by_winning) - chance)
    return Routes(by_winning, by_payoff, chance, sympy.factor_terms(chance.diff(a)))


def closed_form(*, players: int = 2) -> "sympy.Expr":
    """The threshold equation with its integral done: a polynomial in a and e^a, zero at the root.

    >>> closed_form(players=2)
    a + (2*a - 3)*exp(a) + E
    """
    import sympy

    players = inputs.integer("players", players, least=1)
    limits.CLOSED_FORM_PLAYERS.check("players", players)
    steps = derivation()
    a = steps.a
    (s,) = steps.bust.lhs.args
    n = players - 1
    exp = sympy.Dummy()
    power = sympy.Poly(steps.bust.rhs.subs(sympy.exp(s), exp) ** n, exp)
    antiderivative = sympy.S.Zero
    for (j,), factor in power.terms():
        # By parts: SymPy's own integrator takes seconds for each term.
        parts = ((-1) ** i * factor.diff(s, i) / j ** (i + 1) for i in range(j + 1))
        antiderivative += (sum(parts) if j else factor.integrate(s)) * sympy.exp(j * s)
    require_zero(antiderivative.diff(s) - steps.bust.rhs**n)
    balance = (steps.bust.rhs**n + antiderivative).subs(s, a) - antiderivative.subs(s, 1)
    return sympy.collect(sympy.expand(balance), sympy.exp(a))
