"""A continuous game made ready for the induction at one precision, or refused."""

import math
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from flint import fmpq

from derive import limits
from derive.algebra.piecewise import ZERO, Piecewise, interval
from derive.algebra.polynomials import Limit
from derive.errors import InputError
from derive.exact import to_fmpq
from derive.games.budget import Budget
from derive.games.continuous import laws, stages
from derive.games.continuous.horizon import horizon
from derive.games.continuous.kernels import Latest, Sum
from derive.games.continuous.reader import WITH_DICE
from derive.games.continuous.stages import Stage
from derive.games.language import Formula, Spec

_SERIES_WEIGHT = 2

_BITS_AT_30_DIGITS = 200


class Model:
    """Its stages hold only scores that can be reached, and in a sum their choices are bounded."""

    def __init__(self, spec: Spec, bits: int, budget: Budget, rule: Formula | None = None) -> None:
        assert spec.law
        self.spec = spec
        self.bits = bits
        self.budget = budget
        self.law = laws.named(spec.law.name, *map(to_fmpq, spec.law.arguments))
        self.discount = to_fmpq(spec.discount)
        self.cost = to_fmpq(spec.cost)
        self.origin = to_fmpq(spec.start or 0)
        self.horizon: Limit = None  # above it stopping is proved best, though drawing is allowed
        self._refuse_misfits()
        self.rules = stages.read(spec, rule, bits, budget)
        self._end_where_no_score_is_free()
        ceiling = self._ceiling(may_look_ahead=rule is None) if spec.is_sum else None
        self.last_choice = ceiling if self.horizon is None else None  # the rules allow none above
        self.stages = [
            self._reachable(stage, draws, ceiling) for draws, stage in enumerate(self.rules, 1)
        ]
        self.kernel: Latest | Sum = Latest(self.law, bits)
        if spec.is_sum:
            self.kernel = Sum(self.law, self.origin, self._top(), bits, budget)
        # The degree and the length of the coefficients both grow with the precision.
        work = self._steps() * max(bits, _BITS_AT_30_DIGITS) ** 2 // _BITS_AT_30_DIGITS**2
        way_out = "Ask for fewer digits, draws or players, or lower the ceiling."
        budget.advising(way_out).check(limits.CONTINUOUS_WORK, work)
        self.work = work

    @property
    def repeats(self) -> bool:
        """Whether the last stage is followed by itself."""
        return bool(self.rules[-1].free)

    def reach(self, draws: int, ceiling: Limit) -> tuple[Limit, Limit]:
        """The lowest and the highest score of a stage, if nobody draws above the ceiling."""
        least = self.law.low
        most = self.law.high
        if not self.spec.is_sum or least is None:
            return least, most
        highs = []
        if most is not None and ceiling is not None:
            highs.append(ceiling + most)
        if most is not None and not (self.repeats and draws == len(self.rules)):
            highs.append(self.origin + draws * most)
        return self.origin + draws * least, min(highs, default=None)

    def can_last(self, draws_on: Piecewise) -> bool:
        """Whether drawing on these scores of the last stage means drawing for ever."""
        return not self.spec.is_sum and draws_on == interval(self.law.low, self.law.high)

    def _refuse_misfits(self) -> None:
        spec = self.spec
        least = self.law.low
        if spec.is_sum and (least is None or least < 0):
            problem = "a continuous sum cannot have negative draws."
            way_out = "Use exponential, or uniform from 0 or more."
            raise InputError(f"{spec.place}: draw", f"{problem} {way_out}")
        if spec.players > 1 and not spec.is_sum:
            problem = 'with continuous draws, several players need score = "sum".'
            raise InputError(f"{spec.place}: players", f"{problem} {WITH_DICE}")
        if spec.players > 1 and spec.discount != 1:
            problem = "with continuous draws it needs one player. Remove it."
            raise InputError(f"{spec.place}: discount", problem)

    def _end_where_no_score_is_free(self) -> None:
        """A condition may cover every score that can occur, and yet not the whole line."""
        for draws, stage in enumerate(self.rules, start=1):
            if not stage.free * interval(*self.reach(draws, None)):
                self.rules[draws - 1 :] = [replace(stage, free=ZERO)]
                return

    def _ceiling(self, *, may_look_ahead: bool) -> Limit:
        """A score above which nobody draws, or None if only the number of draws sets one."""
        rules = self.rules
        if not any(stage.free.polys[-1] for stage in rules):
            return max([self.origin, *(cut for stage in rules for cut in stage.free.cuts)])
        if may_look_ahead and self.spec.players == 1:
            distinct = {(id(a), id(b)): (a, b) for a, b in pairwise([*rules, rules[-1]])}
            steps = list(distinct.values())
            self.horizon = horizon(
                steps, self.law, self.origin, self.discount, self.cost, self.bits
            )
        if self.horizon is None and (self.repeats or self.law.high is None):
            if not may_look_ahead:
                raise InputError("rule", "it does not stop at every high score.")
            problem = "the sum has no ceiling, and no look-ahead proves that stopping stays best."
            way_out = 'Let bust or must_stop hold at every high score, as "score > 10" does.'
            raise InputError(self.spec.place, f"{problem} {way_out}")
        return self.horizon

    def _reachable(self, stage: Stage, draws: int, ceiling: Limit) -> Stage:
        reach = interval(*self.reach(draws, ceiling))
        free = stage.free * reach * interval(None, ceiling)
        return replace(stage, alive=stage.alive * reach, free=free)

    def _top(self) -> fmpq:
        """The end of the scores that the functions have to cover."""
        regions: list[Piecewise] = [stage.free for stage in self.stages]
        if self.spec.players > 1:
            regions = [stage.alive for stage in self.stages]
            if any(region.polys[-1] for region in regions):
                problem = "several players with exponential draws need a bust at every high score."
                raise InputError(self.spec.place, f'{problem} Add one such as "score > 3".')
        return max([self.origin + self.law.scale / 2, *(r.cuts[-1] for r in regions if r.cuts)])

    def _steps(self) -> int:
        """Roughly how often a piece is worked on."""
        kernel = self.kernel
        count = len(self.stages)
        if isinstance(kernel, Latest):
            return count
        draws = int(kernel.most_draws.ceil())
        steps = count + (2 * draws + self.bits // 6 if self.repeats else 0)
        # A cut comes back at every distance that is a sum of ends of the allowed draws.
        shifts = {cut for stage in self.stages for cut in (stage.allowed * kernel.support).cuts}
        moves = [shift for shift in shifts if shift]
        width = kernel.high - kernel.low
        sums = fmpq(math.comb(steps + len(moves), len(moves)))
        if moves:
            spacing = reduce(fmpq.gcd, moves)
            sums = min(
                sums, width / spacing, math.prod((1 + width / m for m in moves), start=fmpq(1))
            )
        pieces = int(sums.ceil())
        by_stage = min(count, self.bits) // 4
        if kernel.rate:  # each piece is multiplied by a series that spans all the scores
            return self.spec.players * steps * (pieces + by_stage) * draws * _SERIES_WEIGHT
        return self.spec.players * steps * (max(draws, pieces) + by_stage)
