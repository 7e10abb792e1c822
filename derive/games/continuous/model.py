"""A continuous game made ready for the induction at one precision, or refused.

After each number of draws, the rules are a payoff and three sets of scores.

A sum that the rules let grow for ever needs a horizon. Past the last cut of the rules the payoff is
one polynomial, and by Taylor's formula so is the gain from drawing once more and then stopping. If
that gain is never positive from some score on, no longer plan gains there either, because no draw
leads back down.
"""

import math
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from math import factorial
from operator import mul

from flint import fmpq, fmpq_poly

from derive import limits
from derive.algebra.piecewise import ONE, ZERO, Piecewise, interval
from derive.algebra.polynomials import Limit, X, derivatives
from derive.algebra.signs import signs
from derive.errors import InputError
from derive.exact import to_fmpq
from derive.games.budget import Budget
from derive.games.check import continuous as checker
from derive.games.continuous import laws, reader
from derive.games.continuous.kernels import Latest, Sum
from derive.games.continuous.laws import Density
from derive.games.continuous.reader import WITH_DICE
from derive.games.language import Formula, Name, Spec

_SERIES_WEIGHT = 2

_BITS_AT_30_DIGITS = 200


@dataclass(frozen=True)
class StageRules:
    payoff: Piecewise
    allowed: Piecewise  # the draws that do not bust, in a sum
    alive: Piecewise  # the scores that do not bust
    free: Piecewise  # those from which the player may draw again


def read_stages(spec: Spec, rule: Formula | None, bits: int, budget: Budget) -> list[StageRules]:
    """The stages after 1, 2, ... draws. If the last allows a draw, it is followed by itself.

    A ``rule`` is read as one more reason for which the player must stop.
    """
    if spec.scoring not in ("sum", "latest"):
        raise InputError(
            f"{spec.place}: score",
            f'continuous draws need "sum" or "latest". {reader.WITH_DICE}',
        )
    for formula in spec.at_the_draw() + spec.after_the_draw(rule):
        if "seen" in formula.names:
            raise reader.refusal(formula, '"draw in seen" never holds, as no draw can repeat')
    for formula in spec.after_the_draw(rule):
        if spec.is_sum and "draw" in formula.names:
            raise reader.refusal(formula, "a continuous sum lets only bust use draw")
    cap = spec.draws_cap(rule)
    count = spec.max_draws or cap
    if count == math.inf:
        problem = "with continuous draws and no max_draws, draws may only be compared with numbers."
        raise InputError(spec.place, f"{problem} Add max_draws.")
    way_out = "Lower max_draws or leave it out." if spec.max_draws else "Count fewer draws."
    budget.advising(way_out).check(limits.CONTINUOUS_DRAWS, count)
    stages: list[StageRules] = []
    for draws in range(1, int(count) + 1):
        stage = stages[-1] if draws > cap else _stage(spec, rule, draws, bits)
        stages.append(replace(stage, free=ZERO) if draws == spec.max_draws else stage)
        if not stage.free:
            break
    return stages


def _stage(spec: Spec, rule: Formula | None, draws: int, bits: int) -> StageRules:
    def avoiding(conditions: list[Formula]) -> Piecewise:
        return reduce(mul, (ONE - reader.read(each, draws, bits) for each in conditions), ONE)

    busts = reader.alternatives(spec.bust) if spec.bust else []
    on_draw = [part for part in busts if spec.is_sum and "draw" in part.names]
    for part in on_draw:
        if "score" in part.names:
            raise reader.refusal(part, 'a continuous sum can join draw and score only by "or"')
    alive = avoiding([part for part in busts if part not in on_draw])
    free = alive * avoiding(list(filter(None, (spec.must_stop, rule))))
    return StageRules(reader.read(spec.payoff, draws, bits), avoiding(on_draw), alive, free)


class Model:
    """Its stages hold only scores that can be reached, and in a sum their choices are bounded."""

    def __init__(self, spec: Spec, bits: int, budget: Budget, rule: Formula | None = None) -> None:
        assert spec.law
        self.spec = spec
        self.bits = bits
        self.budget = budget
        self.law = laws.LAWS[spec.law.name](*map(to_fmpq, spec.law.arguments))
        self.discount = to_fmpq(spec.discount)
        self.cost = to_fmpq(spec.cost)
        self.origin = to_fmpq(spec.start or 0)
        self.horizon: Limit = None  # above it stopping is proved best, though drawing is allowed
        self._refuse_misfits()
        self.rules = read_stages(spec, rule, bits, budget)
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
        self.checked = checker.Rules(spec, bits, rule)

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

    def is_plain(self, low: fmpq, high: fmpq) -> bool:
        """Whether no draw to a score in this range goes bust, and only the last forces a stop."""
        window = interval(low, high)
        is_alive = all(s.alive * window == window and s.allowed == ONE for s in self.rules)
        is_whole = len(self.rules) == (self.spec.max_draws or 1)
        return is_alive and is_whole and self.is_unforced(low, high)

    def is_unforced(self, low: fmpq, high: fmpq) -> bool:
        stages = self.rules[: self.spec.max_draws and -1]
        return not any((stage.alive - stage.free) * interval(low, high) for stage in stages)

    def can_last(self, draws_on: Piecewise) -> bool:
        """Whether drawing on these scores of the last stage means drawing for ever."""
        return not self.spec.is_sum and draws_on == interval(self.law.low, self.law.high)

    def _refuse_misfits(self) -> None:
        spec = self.spec
        least = self.law.low
        if spec.is_sum and (least is None or least < 0 or self.law.rate is None):
            problem = "a continuous sum cannot have negative draws."
            if least is not None and least >= 0:
                problem = "a sum of these draws is not solved."
            way_out = "Use exponential, or uniform from 0 or more."
            raise InputError(f"{spec.place}: draw", f"{problem} {way_out}")
        if spec.players > 1 and spec.payoff.tree != Name("score"):
            problem = "with continuous draws, several players compare their scores. Remove it."
            raise InputError(f"{spec.place}: payoff", f"{problem} {WITH_DICE}")
        if spec.has_seats and not spec.is_sum:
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

    def _reachable(self, stage: StageRules, draws: int, ceiling: Limit) -> StageRules:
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


def horizon(
    steps: list[tuple[StageRules, StageRules]],
    law: Density,
    origin: fmpq,
    discount: fmpq,
    cost: fmpq,
    bits: int,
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
