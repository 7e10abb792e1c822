"""Which action is best at every score, from the sign of the payoff less the worth of drawing again.

Nothing is assumed about the shape of the stopping set. Around each change of sign, and each
tangency, a sliver stays in doubt. The play that we follow stops there, and ``doubt`` bounds the
chance that a draw lands on one, which is the only way for it to part from the best play.
"""

from dataclasses import dataclass
from enum import IntEnum

from flint import fmpq

from derive.algebra.piecewise import ZERO, Piecewise, aligned, interval, intervals
from derive.algebra.polynomials import Limit
from derive.algebra.signs import Signed, joined, signs
from derive.exact import to_fmpq, to_fraction
from derive.games.continuous import reader
from derive.games.continuous.induction import Worth
from derive.games.continuous.model import Model

_SLIVER = fmpq(1, 2**40)  # of the law's scale; a narrower piece cannot be a tie over a range


class Verdict(IntEnum):
    DRAW = -1
    DOUBT = 0
    STOP = 1
    TIE = 2  # over a whole piece, exactly
    CLOSE = 3  # over a whole piece, within the error


@dataclass(frozen=True)
class Verdicts:
    """The verdicts for each stage, over the scores at which there is a choice."""

    model: Model
    stages: list[list[Signed]]

    @property
    def draws_on(self) -> list[Piecewise]:
        return [
            sum((interval(low, high) for low, high, sign in stage if sign == Verdict.DRAW), ZERO)
            for stage in self.stages
        ]

    @property
    def slivers(self) -> list[fmpq]:
        """The width of each stretch that is in doubt."""
        return [width(part) for stage in self.stages for part in stage if not part.sign]

    @property
    def doubt(self) -> fmpq:
        """A bound on the chance that one draw lands in doubt."""
        return sum(self.slivers, fmpq(0)) / self.model.law.scale

    @property
    def has_close_call(self) -> bool:
        return any(part.sign == Verdict.CLOSE for stage in self.stages for part in stage)


def best(worth: Worth) -> Verdicts:
    model = worth.turn.model
    found = []
    for draws, (stage, onward) in enumerate(zip(worth.turn.stages, worth.onward, strict=True), 1):
        lead = stage.payoff - onward
        stretches: list[Signed] = []
        for low, high, poly, is_free in aligned(lead, stage.free):
            parts = signs(poly, low, high, lead.error, model.bits) if is_free else []
            is_wide = low is None or high is None or high - low > _SLIVER * model.law.scale
            if is_wide and parts == [Signed(low, high, 0)]:
                parts = [Signed(low, high, Verdict.CLOSE if poly or lead.error else Verdict.TIE)]
            stretches += (
                part for part in parts if not _is_false_tie(part, worth, draws, low, high)
            )
        found.append(joined(stretches) or _wholly_above_the_horizon(model, draws))
    return Verdicts(model, found)


def _is_false_tie(part: Signed, worth: Worth, draws: int, low: Limit, high: Limit) -> bool:
    """A root at the end of a piece is only a limit if the payoff jumps there."""
    point = part.low
    spec = worth.turn.model.spec
    if point is None or point != part.high or point not in (low, high) or spec.players > 1:
        return False
    payoff = reader.exactly(spec.payoff, to_fraction(point), draws)
    own = worth.turn.stages[draws - 1].payoff
    return to_fmpq(payoff) != (own(point) if point == low else own.mirrored()(-point))


def _wholly_above_the_horizon(model: Model, draws: int) -> list[Signed]:
    """The induction has no choice there, but the player has, and stopping is proved best."""
    low, _ = model.reach(draws, None)
    is_above = model.horizon is not None and low is not None and low >= model.horizon
    is_free = is_above and model.rules[draws - 1].free.polys[-1]
    return [Signed(low, None, Verdict.STOP)] if is_free else []


def always_stopping(model: Model) -> Verdicts:
    regions = [intervals(stage.free) for stage in model.stages]
    return Verdicts(model, [[Signed(*ends, Verdict.STOP) for ends in each] for each in regions])


def width(stretch: Signed) -> fmpq:
    assert stretch.low is not None
    assert stretch.high is not None
    return stretch.high - stretch.low
