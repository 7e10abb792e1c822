"""A score above which stopping is best, for a sum that the rules let grow for ever.

Past the last cut of the rules the payoff is one polynomial, and by Taylor's formula so is the gain
from drawing once more and then stopping. If that gain is never positive from some score on, no
longer plan gains there either, because no draw leads back down.
"""

from math import factorial

from flint import fmpq, fmpq_poly

from derive.algebra.piecewise import Piecewise
from derive.algebra.polynomials import X, derivatives
from derive.algebra.signs import signs
from derive.games.continuous.laws import Law
from derive.games.continuous.stages import Stage


def horizon(
    steps: list[tuple[Stage, Stage]], law: Law, origin: fmpq, discount: fmpq, cost: fmpq, bits: int
) -> fmpq | None:
    """``steps`` pairs each stage with the next. None says that no such score was found."""
    rules = [f for step in steps for stage in step for f in (stage.payoff, stage.alive, stage.free)]
    base = max([origin, *(cut for function in rules for cut in function.cuts)])
    base = ((base / law.scale).floor() + 2) * law.scale  # well clear of any rounded corner
    furthest = fmpq(0)
    for stage, following in steps:
        if not stage.free.polys[-1]:
            continue
        gain = -stage.payoff.polys[-1](X + base) - cost
        later = (following.payoff.polys[-1] * following.alive.polys[-1])(X + base)
        for order, term in enumerate(derivatives(later)):
            moment = law.mean(Piecewise((), (X**order,)).on(following.allowed), bits)
            # In powers of the distance past the base, larger coefficients give an upper bound.
            most = term * moment(base) + fmpq_poly(list(map(abs, term.coeffs()))) * moment.error
            gain += most * discount / factorial(order)
        last = signs(gain, fmpq(0), None, fmpq(0), bits)[-1]
        if last.sign > 0:
            return None
        furthest = max(furthest, last.low or furthest)
    return base + ((furthest / law.scale).floor() + 2) * law.scale
