"""What one draw of look-ahead proves about every score above a bound, from the formulas' trees.

Stopping is best up there if one more draw never gains and no draw leads back down: the payoff less
the costs is then a supermartingale. docs/guarantees.md has the whole argument.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq_poly

from derive.errors import ProofError
from derive.exact import to_fmpq
from derive.games.check.polynomials import Names, Open, constant, is_true, polynomial, sign
from derive.games.language import Spec
from derive.games.rules import Number
from derive.inputs import describe

_MOST_CASES = 5_000  # faces times counts of draws, for a proof that is only worth a try


class _Step(NamedTuple):
    """Stopping, and drawing once more and then stopping, in one kind of position."""

    stopping: fmpq_poly
    drawing: fmpq_poly  # an upper bound, unless it is exact
    is_exact: bool
    can_bust: bool
    draws: int


def confirm(spec: Spec, horizon: Number) -> None:
    """Raise ``ProofError`` unless stopping is best at every score above ``horizon``."""

    def holds(step: _Step) -> bool:
        # A formula can make the score soar, and then a payoff that falls needs another argument.
        falls = step.stopping.degree() > 0 and step.stopping.leading_coefficient() < 0
        return sign(step.drawing - step.stopping) <= 0 and not (falls and spec.new_score)

    try:
        is_proved = spec.grows and spec.players == 1 and all(map(holds, _steps(spec, horizon)))
    except Open:
        is_proved = False
    if not is_proved:
        raise ProofError(f"stopping is not proved best above a score of {describe(horizon)}")


def gains_without_bound(spec: Spec, bound: Number) -> bool:
    """Whether drawing n more times is worth ever more as n grows, at every score above ``bound``.

    Either each draw gains at least a fixed amount and nothing can take it back, or each multiplies
    a positive payoff by at least a fixed factor above 1.
    """

    def adds(step: _Step) -> bool:
        return spec.discount == 1 and not step.can_bust and sign(step.drawing - step.stopping) > 0

    def multiplies(step: _Step) -> bool:
        gain = step.drawing + to_fmpq(min(spec.cost, 0)) - step.stopping  # an income is not counted
        return (
            sign(step.stopping) > 0 and sign(gain) > 0 and gain.degree() >= step.stopping.degree()
        )

    if spec.max_draws or not spec.grows or len(spec.faces) * spec.draws_cap() > _MOST_CASES:
        return False
    try:
        steps = list(_steps(spec, bound))
        score = fmpq_poly([to_fmpq(bound), 1])
        is_free = all(step.is_exact for step in steps) and not any(
            spec.must_stop and is_true(spec.must_stop.tree, _names(score, face, draws))
            for draws in {step.draws for step in steps}
            for face in spec.faces
        )
        return is_free and (all(map(adds, steps)) or all(map(multiplies, steps)))
    except Open:
        return False


def _steps(spec: Spec, bound: Number) -> Iterator[_Step]:
    """Raises ``Open`` if a draw can lead back down."""
    score, last = fmpq_poly([to_fmpq(bound), 1]), spec.draws_cap()
    if last == math.inf:
        raise Open
    total = sum(spec.faces.values())
    for draws in range(1 if spec.start is None else 0, int(last) + 1):
        mean, verdicts = constant(0), set()
        for face, weight in spec.faces.items():
            new = score + to_fmpq(face)
            if spec.new_score:
                new = polynomial(spec.new_score.tree, _names(score, face, draws + 1))
            after = _names(new, face, draws + 1)
            verdicts.add(busts := _busts(spec, after))
            if busts:
                continue
            if sign(new - score) < 0:
                raise Open
            payoff = polynomial(spec.payoff.tree, after)
            # Where the bust is open, the player is granted the better of the payoff and nothing.
            if busts is False or sign(payoff) > 0:
                mean += payoff * to_fmpq(Fraction(weight, total))
        drawing = mean * to_fmpq(spec.discount) - to_fmpq(spec.cost)
        for face in spec.faces if "draw" in spec.payoff.names else [0]:
            stopping = polynomial(spec.payoff.tree, _names(score, face, draws))
            yield _Step(stopping, drawing, None not in verdicts, True in verdicts, draws)


def _busts(spec: Spec, names: Names) -> bool | None:
    try:
        return spec.bust is not None and is_true(spec.bust.tree, names)
    except Open:
        return None


def _names(score: fmpq_poly, draw: Number, draws: int) -> Names:
    return {"score": score, "draw": constant(draw), "draws": constant(draws)}
