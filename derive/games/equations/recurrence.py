"""The value for any number of draws, in a game that keeps the latest, as a recurrence.

With k draws left the game is worth V_k. One draw earlier, the player keeps a draw that pays more
than w = discount V_k - cost, the worth of drawing again. So V_(k+1) is the mean of max(payoff, w).
If the payoff is piecewise linear, that is one formula in w for as long as w passes no value that
the payoff takes at the end of a piece. The V_k are monotone, as the step is, so it is enough that
the first and the last of them lie in that range.

This shares no mathematics with the induction, and each step that is known is held against it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy import Expr, oo

from derive.games.equations import roots
from derive.games.equations.rules import Rules
from derive.games.equations.terms import Irrational, NeedsNumbers, Terms, rational, t, x
from derive.games.language import Spec

_FORCED = sympy.Dummy()


@dataclass(frozen=True)
class Recurrence:
    """Its terms are in the ``parameters``."""

    first: Expr
    step: Expr  # V_(k+1), where t is w and lies from ``low`` to ``high``
    low: Expr
    high: Expr
    again: Expr  # w, where t is V_k
    parameters: roots.Numbers

    def named(self, value: str, worth: str) -> tuple[Expr, list[Expr], Expr | None]:
        """With names for V_k and w: the step, its variable between its finite bounds, and w.

        Where w is simply V_k, it needs no name.
        """
        variable = sympy.Symbol(value if self.again == t else worth)
        chain = [side for side in (self.low, variable, self.high) if side not in (oo, -oo)]
        again = None if self.again == t else self.again.xreplace({t: sympy.Symbol(value)})
        return self.step.xreplace({t: variable}), chain, again


def derive(spec: Spec, values: Mapping[int, roots.Ends]) -> Recurrence | None:
    """``values`` encloses V_k for 1, for the last two k and perhaps for others."""
    worths = {k: _again(spec, ends) for k, ends in values.items()}
    for symbols in spec.parameters, ():
        try:
            found = _Step(spec, Terms(Fraction(sum(worths[1]), 2), symbols)).recurrence()
        except NeedsNumbers:
            continue
        except Irrational:
            break
        numbers, steps = found.parameters, [k for k in values if k + 1 in values]
        low, high = found.low.xreplace(numbers), found.high.xreplace(numbers)
        if not all(low <= rational(end) <= high for k in steps for end in worths[k]):
            break
        roots.require_within(found.first.xreplace(numbers), values[1])
        for k in steps:
            roots.require_within(found.step.xreplace(numbers), values[k + 1], at=worths[k])
        return found
    return None


def _again(spec: Spec, value: roots.Ends) -> roots.Ends:
    return spec.discount * value[0] - spec.cost, spec.discount * value[1] - spec.cost


class _Step(Rules):
    def recurrence(self) -> Recurrence:
        terms, law, levels = self.terms, self.law, self._levels()
        below = [level for level in levels if terms.sign(t - level) >= 0]
        above = [level for level in levels if level not in below]
        return Recurrence(
            self.mean(terms.cells(lambda: self._worth(None), law.low, law.high)),
            self.mean(terms.cells(lambda: self._worth(t), law.low, law.high)),
            max(below, key=terms.value, default=-oo),
            min(above, key=terms.value, default=oo),
            self.discount * t - self.cost,
            terms.parameters,
        )

    def _levels(self) -> list[Expr]:
        """The payoffs at the ends of the pieces on which the player has a choice."""

        def payoff() -> Expr:
            is_forced = self.holds(self.spec.bust, x, 1) or self.holds(self.spec.must_stop, x, 1)
            return _FORCED if is_forced else self.payoff(x, 1)

        levels = []
        for low, high, term in self.terms.cells(payoff, self.law.low, self.law.high):
            if term.diff(x, 2) != 0:
                raise Irrational
            if term != _FORCED:
                ends = (end for end in (low, high) if end not in (oo, -oo) or not term.has(x))
                levels += [term.subs(x, end) for end in ends]
        return levels

    def _worth(self, again: Expr | None) -> Expr:
        """Of the draw x, to a player who can have ``again`` instead."""
        if self.holds(self.spec.bust, x, 1):
            return sympy.S.Zero
        payoff = self.payoff(x, 1)
        if again is None or self.holds(self.spec.must_stop, x, 1):
            return payoff
        return payoff if self.terms.sign(payoff - again) > 0 else again
