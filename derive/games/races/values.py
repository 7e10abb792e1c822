"""The values of a race in long integers, to any precision or exactly, among shortlisted moves.

Under fixed policies a start and its partner satisfy two linear equations, whose other terms are
later starts. Where the shortlist leaves a choice, the pair is solved by strategy iteration (Hoffman
and Karp): one player improves until nothing is better, then the other improves once. Only strict
gains count, so this cannot cycle, and it never brings both players to a standstill.

Exact values use the same integers, over a denominator that is found beforehand. Solving a pair
divides by one determinant, so it needs each determinant as often as one game can meet it.
"""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from flint import fmpz

from derive import limits
from derive.errors import InputError, ProofError
from derive.games.budget import Budget
from derive.games.check.race import Shortlist
from derive.games.races.model import Race, Values
from derive.games.races.policies import Candidates, Planner, Policy

_ROUNDING = 4  # units; a pair's two values are each off by less than half of this
_OUTCOMES_PER_VALUE = 8  # comparing this many costs about as much as finding one value


class Region:
    """The starts that shortlisted moves can lead to from some ``roots``."""

    def __init__(
        self,
        race: Race,
        shortlist: Shortlist,
        planner: Planner,
        roots: Iterable[int],
        budget: Budget,
    ) -> None:
        self.race = race
        self.budget = budget
        self.planner = planner
        self.plans: dict[int, Candidates] = {}
        self.close_outcomes = 0
        known: dict[bytes, Candidates] = {}
        waiting = {root for root in roots if root < race.size}
        while waiting:
            start = waiting.pop()
            if (key := shortlist.live(start)) not in known:
                known[key] = self.planner.plan(shortlist.moves(key))
            plan = self.plans[start] = known[key]
            after = race.after(start)
            for points in plan.results:
                if (later := after[points]) not in self.plans and later < race.size:
                    waiting.add(later)
            if plan.close_outcomes:
                self.close_outcomes += plan.close_outcomes
                budget.check(limits.RACE_CLOSE_OUTCOMES, self.close_outcomes)
        self.pairs = race.pairs(self.plans)
        self.policies = {start: plan.opening for start, plan in self.plans.items()}

    def approximate(self, bits: int) -> Values:
        """Values within 2^-bits. This also settles the policies, as far as that precision can."""
        turn = self.race.turn
        # Turns, on average, in a game that ends.
        longest = (4 * self.race.target + 1) * turn.denominator
        radius = 1 << ((len(turn.states) + 2 * _ROUNDING) * longest**2).bit_length()
        budget = self.budget.advising("Ask for fewer digits, or lower the target.")
        digits = len(self.plans) * (bits + radius.bit_length()) * math.log10(2)
        budget.check(limits.RACE_VALUE_DIGITS, digits)
        values = self._unsolved(radius << bits, radius)
        for start, partner in self.pairs:
            if self.plans[start].close_outcomes or self.plans[partner].close_outcomes:
                self._iterate(values, start, partner)
            self._evaluate(values, start, partner)
        return values

    def exact(self) -> Values:
        """Raises ``FractionsTooLong`` before it has done any long arithmetic."""
        bits = 64
        while True:
            if self.close_outcomes:
                self.approximate(bits)
            values = self._unsolved(2 * self._denominator() * self.race.turn.denominator, 0)
            for start, partner in self.pairs:
                self._evaluate(values, start, partner)
            if not any(self._is_beaten(values, start) for start in self.plans):
                return values
            if bits > 4 * values.scale.bit_length() + 64:
                raise ProofError("more precision does not settle the best play of the race")
            bits *= 4  # some gain was too small to be seen

    def _unsolved(self, scale: Any, radius: int) -> Values:
        return Values(self.race.finished(scale), scale, radius, {})

    def _iterate(self, values: Values, start: int, partner: int) -> None:
        policies = self.policies
        for each in start, partner:  # against one more point, the best play is often the same
            like = policies.get(each + 1)
            plan = self.plans[each]
            if like and like.banks and plan.close_outcomes and set(like.moves) <= set(plan.moves):
                policies[each] = like
        pair = [policies[start], policies[partner]]
        while True:
            first, second = self._solve(values, start, partner, *pair)
            if better := self._better(values, partner, second + _ROUNDING, first):
                pair = [better if start == partner else pair[0], better]
            elif better := self._better(values, start, first + _ROUNDING, second):
                pair[0] = better
            else:
                break
        for each, policy in (partner, pair[1]), (start, pair[0]):
            # Between free players points never hurt, so if banking none is best, all play is.
            is_needless_stall = not policy.banks and self.race.rule is None
            policies[each] = self.plans[each].opening if is_needless_stall else policy

    def _is_beaten(self, values: Values, start: int) -> bool:
        own, if_idle = (values.numerators[each] for each in (start, self.race.after(start)[0]))
        return self._better(values, start, own, if_idle) is not None

    def _better(self, values: Values, start: int, to_beat: Any, if_idle: Any) -> Policy | None:
        """The best policy if it is above ``to_beat``, when the partner's value is ``if_idle``."""
        race = self.race
        plan = self.plans[start]
        if not plan.close_outcomes:
            return None
        after = race.after(start)
        won = race.offset * values.scale
        later = {~points: values.numerators[after[points]] for points in plan.results[1:]}
        later[~0] = values.scale if race.is_last(start) else if_idle
        worths = {result: won + race.sign * value for result, value in later.items()}
        choices = self.planner.best(plan, worths)
        return self.planner.policy(choices) if worths[0] > to_beat else None

    def _evaluate(self, values: Values, start: int, partner: int) -> None:
        first = self.policies[start]
        second = self.policies[partner]
        values.numerators[start], values.numerators[partner] = self._solve(
            values, start, partner, first, second
        )
        values.policies[start] = first.moves
        values.policies[partner] = second.moves

    def _solve(
        self, values: Values, start: int, partner: int, first: Policy, second: Policy
    ) -> tuple[Any, Any]:
        """Both values, from ``total * value = known + sign * idle * partner's value``."""
        sign = self.race.sign
        known = self._known(values, start, first)
        if self.race.is_last(start):
            return ((known + sign * first.idle * values.scale) // first.total,) * 2
        other = self._known(values, partner, second)
        numerator = known * second.total + other * (sign * first.idle)
        numerator //= self._determinant(start, first, second)
        return numerator, (other + numerator * (sign * second.idle)) // second.total

    def _known(self, values: Values, start: int, policy: Policy) -> Any:
        numerators = values.numerators
        after = self.race.after(start)
        later = sum([weight * numerators[after[points]] for points, weight in policy.banks])
        whole = policy.total * values.scale
        return whole - later if self.race.sign < 0 else later - whole

    def _determinant(self, start: int, first: Policy, second: Policy) -> int:
        if self.race.is_last(start):
            return first.total
        if not (first.banks or second.banks):
            problem = f"with {self.race.seated(start)[0]} banked it never banks another point"
            raise InputError("rule", f"{problem}, so the race would never end.")
        return first.total * second.total - first.idle * second.idle

    def _denominator(self) -> fmpz:
        """Each determinant has a field of bits, filled from its low end, so ``|`` is a maximum."""
        policies = self.policies
        determinants = [self._determinant(a, policies[a], policies[b]) for a, b in self.pairs]
        fields = {}
        width = 0
        for determinant, count in Counter(determinants).items():
            fields[determinant] = (1 << width, (1 << count) - 1 << width)
            width += count
        needs: dict[int, int] = self.race.finished(0)
        everywhere = 0
        for pair, determinant in zip(self.pairs, determinants, strict=True):
            need = 0
            for start in pair:
                after = self.race.after(start)
                for points, _ in policies[start].banks:
                    need |= needs[after[points]]
            lowest, field = fields[determinant]
            needs[pair[0]] = needs[pair[1]] = need = need | (need & field) + lowest
            everywhere |= need
        powers = {each: (everywhere & field).bit_count() for each, (_, field) in fields.items()}
        digits = sum(power * math.log10(each) for each, power in powers.items())
        budget = self.budget.advising("games.certify gives proved digits instead.")
        numbers = len(self.plans) + self.close_outcomes / _OUTCOMES_PER_VALUE
        budget.check(limits.RACE_FRACTION_DIGITS, numbers * digits)
        return math.prod((fmpz(each) ** power for each, power in powers.items()), start=fmpz(1))
