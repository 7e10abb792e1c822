"""The value for any number of draws, in a game that keeps the latest, as a recurrence.

With k draws left the game is worth V_k. One draw earlier, the player keeps a draw that pays more
than w = discount V_k - cost, the worth of drawing again. So V_(k+1) is the mean of max(payoff, w).
If the payoff is piecewise linear, that is one formula in w for as long as w passes no value that
the payoff takes at the end of a piece. The V_k are monotone, as the step is, so it is enough that
the first and the last of them lie in that range. In the parameters, the range is given with every
other inequality that the pieces rest on.

This shares no mathematics with the induction, and each step that is known is held against it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr, Rel

from derive.games.closed_forms import solutions
from derive.games.closed_forms.symbolic_rules import SymbolicRules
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


@dataclass(frozen=True)
class Recurrence:
    """Its terms are in the ``parameters``."""

    first: Expr
    step: Expr  # V_(k+1), where t is w
    span: Chain  # t between its finite bounds, which it may equal
    provisos: list[Chain]  # on the parameters
    again: Expr  # w, where t is V_k
    parameters: solutions.Numbers

    @property
    def relation(self) -> Rel:
        value = sympy.Function("V")
        left = sympy.Symbol("k")
        step = self.step.xreplace({t: self.again.xreplace({t: value(left)})})
        return for_callers(sympy.Eq(value(left + 1), step), self.parameters)

    def named(self, value: str, worth: str) -> tuple[Expr, list[Expr], Expr | None]:
        """With names for V_k and w: the step, its variable between its finite bounds, and w.

        Where w is simply V_k, it needs no name.
        """
        variable = sympy.Symbol(value if self.again == t else worth)
        chain = [variable if side == t else side for side in self.span]
        again = None if self.again == t else self.again.xreplace({t: sympy.Symbol(value)})
        return self.step.xreplace({t: variable}), chain, again


def derive(spec: Spec, values: Mapping[int, solutions.Ends]) -> Recurrence | None:
    """``values`` encloses V_k for 1, for the last two k and perhaps for others."""
    worths = {k: _again(spec, ends) for k, ends in values.items()}
    for symbols in spec.parameters, ():
        try:
            found = _Step(spec, Terms(Fraction(sum(worths[1]), 2), symbols)).recurrence()
        except NeedsNumbers:
            continue
        except Irrational:
            break
        numbers = found.parameters
        steps = [k for k in values if k + 1 in values]
        ends = [rational(end) for k in steps for end in worths[k]]
        spans = ([side.xreplace({**numbers, t: end}) for side in found.span] for end in ends)
        if not all(span == sorted(span) for span in spans):
            break
        solutions.require_within(found.first.xreplace(numbers), values[1])
        for k in steps:
            solutions.require_within(found.step.xreplace(numbers), values[k + 1], at=worths[k])
        return found
    return None


def _again(spec: Spec, value: solutions.Ends) -> solutions.Ends:
    return spec.discount * value[0] - spec.cost, spec.discount * value[1] - spec.cost


class _Step(SymbolicRules):
    def recurrence(self) -> Recurrence:
        terms = self.terms
        law = self.law
        first = terms.cells(lambda: self._worth(None), law.low, law.high)
        step = terms.cells(lambda: self._worth(t), law.low, law.high)
        span, provisos = self.conditions()
        again = self.discount * t - self.cost
        return Recurrence(
            self.mean(first), self.mean(step), span, provisos, again, terms.parameters
        )

    def _worth(self, again: Expr | None) -> Expr:
        """Of the draw x, to a player who can have ``again`` instead."""
        if self.holds(self.spec.bust, x, 1):
            return sympy.S.Zero
        payoff = self.payoff(x, 1)
        if again is None or self.holds(self.spec.must_stop, x, 1):
            return payoff
        return payoff if self.terms.sign(payoff - again) > 0 else again
