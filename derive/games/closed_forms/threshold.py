"""The equation of a game's own threshold t, derived from its rules by SymPy.

At t, stopping is worth as much as drawing again. In a sum every higher score stops, so drawing
again means drawing once; so it does before a last draw. In a search without end, each draw below t
is worth what t is. Either way the worth of drawing is an integral of the rules alone.

This shares no mathematics with the induction, so it is also a check on it: the equation has to
change sign within the certified interval.
"""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy import Expr, Rel

from derive.errors import ProofError
from derive.games.closed_forms import solutions
from derive.games.closed_forms.symbolic_rules import SymbolicRules, tidy
from derive.games.closed_forms.terms import (
    Chain,
    Irrational,
    NeedsNumbers,
    Terms,
    for_callers,
    rational,
    t,
    x,
)
from derive.games.language import Spec

_MOST_TERMS = 8  # of a prize with exponentials, which is integrated term by term
_NUDGE = Fraction(1, 10**40)  # of the threshold's size


class Prize(NamedTuple):
    """It stands in for the payoff: the chance that each of the later seats fails to pass t."""

    failing: list[tuple[Fraction, Expr]]  # where each piece starts, and its term. It is 0 at first
    seats: int

    @property
    def is_short(self) -> bool:
        terms = (sympy.expand(term**self.seats) for _, term in self.failing if term.has(sympy.exp))
        return all(len(sympy.Add.make_args(term)) <= _MOST_TERMS for term in terms)


@dataclass(frozen=True)
class Equation:
    """Each pair is the two sides of one equation."""

    is_search: bool
    is_plain_search: bool  # so that it reads E(X - t)⁺ = cost
    balance: tuple[Expr, Expr]
    integrated: tuple[Expr, Expr]
    polynomial: Expr | None  # with whole coefficients and the root t, if there is one
    parameters: solutions.Numbers
    formula: Expr | None  # for t, in the parameters
    provisos: list[Chain]  # on t and the parameters, under which that formula solves the equation
    number: Expr | None  # for t
    value_formula: Expr | None  # the same two for the game's value, in a search
    value_number: Expr | None
    relation: Rel  # the integrated equation, in numbers


def derive(
    spec: Spec, draws: int, ends: solutions.Ends, *, repeats: bool, prize: Prize | None = None
) -> Equation | None:
    """The equation after so many draws, or None if the rules change form just at the threshold."""
    for symbols in (spec.parameters if prize is None else ()), ():
        nudge = _NUDGE * (abs(ends[0]) or 1)
        try:
            below, above = (
                _Balance(spec, draws, repeats, prize, Terms(near, symbols))
                for near in (ends[0] - nudge, ends[1] + nudge)
            )
        except NeedsNumbers:
            continue
        except Irrational:
            break
        if (below.cells, below.stopping) == (above.cells, above.stopping):
            return above.solved(ends)
    return None


class _Balance(SymbolicRules):
    def __init__(
        self, spec: Spec, draws: int, repeats: bool, prize: Prize | None, terms: Terms
    ) -> None:
        super().__init__(spec, terms)
        self.draws = draws
        self.prize = prize
        self.is_search = repeats and not spec.is_sum
        self.stopping = sympy.expand(self._payoff(t, draws))
        cells = terms.cells(self._after_a_draw, self.law.low, self.law.high)
        self.cells = [cell for cell in cells if cell.term != 0]

    def solved(self, ends: solutions.Ends) -> Equation:
        law = self.law
        stopping = sympy.powsimp(self.stopping)
        numbers = self.terms.parameters
        integrals = (
            sympy.Integral(self.discount * tidy(term, {}) * law.density, (x, low, high))
            for low, high, term in self.cells
        )
        mean = self.mean(self.cells)

        def sides(discounted: Expr) -> tuple[Expr, Expr]:
            if self.is_search:
                return discounted, self.cost + (1 - self.discount) * stopping
            return stopping, discounted - self.cost

        balance = sides(sympy.Add(*integrals))
        left, right = sides(self.discount * mean)
        gap = sympy.expand((left - right).xreplace(numbers))
        if not solutions.has_root(gap, ends):
            raise ProofError("the threshold does not solve the equation that the rules give for it")
        used = {name: value for name, value in numbers.items() if (left - right).has(name)}
        is_plain = [cell[::2] for cell in self.cells] == [(t, x - t)] and self.discount == 1
        formula = None
        provisos = []
        with suppress(NeedsNumbers):
            span, others = self.conditions()
            provisos = [span, *others] if span[1:] else others
            formula = solutions.closed_form(left - right, used, ends) if used else None
        number = solutions.closed_form(gap, {}, ends)
        return Equation(
            self.is_search,
            self.is_search and is_plain and self.cells[0].high == law.high,
            balance,
            (left, right),
            _whole_polynomial(gap),
            {name: value for name, value in numbers.items() if sympy.Tuple(*balance).has(name)},
            formula,
            provisos,
            number,
            self._value(formula, {}),
            self._value(number, numbers),
            for_callers(sympy.Eq(left, right, evaluate=False), numbers),
        )

    def _value(self, root: Expr | None, numbers: solutions.Numbers) -> Expr | None:
        """In a search that never changes, drawing again at t is playing the game anew."""
        spec = self.spec
        if root is None or not self.is_search or spec.start is not None or spec.draws_cap() > 1:
            return None
        value = ((self.stopping + self.cost) / self.discount).xreplace(numbers)
        parts = sympy.Add.make_args(sympy.collect(value.expand(), t))
        return sympy.Add(*(part.xreplace({t: root}) for part in parts))

    def _after_a_draw(self) -> Expr:
        """What the draw x is worth. In a search, that is counted from what t is worth."""
        spec = self.spec
        score = t + x if self.spec.is_sum else x
        baseline = self.stopping if self.is_search else 0
        if self.holds(spec.bust, score, self.draws + 1):
            return sympy.S.Zero - baseline
        may_go_on = self.is_search and not self.holds(spec.must_stop, score, self.draws + 1)
        if may_go_on and self.terms.sign(t - x) > 0:
            return sympy.S.Zero
        return self._payoff(score, self.draws + 1) - baseline

    def _payoff(self, score: Expr, draws: int) -> Expr:
        if self.prize is None:
            return self.payoff(score, draws)
        failing, seats = self.prize
        begun = [term for start, term in failing if self.terms.sign(score - rational(start)) > 0]
        return begun[-1].xreplace({t: score}) ** seats if begun else sympy.S.Zero


def _whole_polynomial(gap: Expr) -> Expr | None:
    if not gap.is_polynomial(t) or not all(c.is_Rational for c in sympy.Poly(gap, t).coeffs()):
        return None
    return sympy.Poly(gap, t).monic().clear_denoms()[1].as_expr()
