"""The proof for one turn with continuous draws, from what drawing again is claimed to be worth.

After d draws the claim is a function C_d on a region, and a set on which it is taken. So V_d is C_d
there, and the payoff g_d at every other score that is alive. The *residual* is how far C_d is from
b E V_(d+1) - c. A mean never enlarges an error, and nor does a maximum, so the residuals of the
draws that can still be made add up to a bound on the error of C_d. Where V_d is not proved to be
the larger of g_d and C_d, their gap times the chance of landing there is added too. A payoff is
paid only once, so its own error is added only once, at the end.

For a sum, the solver integrates and the checker differentiates. If the density f has the slope -r f
and a draw from l to h is allowed, the mean M(s) of V(s + X) has

    M'(s) = r M(s) - f(l) V(s + l) + f(h) V(s + h).

Read downwards, that equation does not enlarge an error either. So a claimed M is off by at most its
error near the top, plus its jumps, plus the integral of what it leaves over in the equation.
"""

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple, TypeVar

from flint import fmpq

from derive.certified import Unbounded
from derive.errors import ProofError
from derive.games.check.continuous.curves import (
    NOTHING,
    ONE,
    Claimed,
    Curve,
    End,
    between,
    bound,
    highest,
    number,
    rounded_up,
    short_point,
)
from derive.games.check.continuous.rules import Rules, Stage

T = TypeVar("T")


class Choice(Enum):
    DRAW = "draw"
    STOP = "stop"
    TIE = "tie"
    CLOSE = "close"  # nothing is claimed, and the play that is counted stops


class Stretch(NamedTuple):
    low: End
    high: End
    choice: Choice


class Turn:
    """Until choices are supposed, it is about the play that draws on the given sets."""

    def __init__(
        self,
        rules: Rules,
        regions: Sequence[Claimed],
        onward: Sequence[Claimed],
        draws_on: Sequence[Claimed],
        *,
        paying: tuple[Curve, int] | None = None,
    ) -> None:
        """``paying`` has another payoff and cost, with no discount."""
        self.rules = rules
        self.regions = list(map(Curve.set_of, regions))
        self.onward = list(map(Curve.of, onward))
        self.draws_on = [Curve.set_of(c).on(r) for c, r in zip(draws_on, self.regions, strict=True)]
        self.stages = [rules.stage(draws) for draws in range(1, len(regions) + 1)]
        self.discount = fmpq(1) if paying else rules.discount
        self.cost = fmpq(paying[1]) if paying else rules.cost
        if paying:
            self.stages = [stage._replace(payoff=paying[0]) for stage in self.stages]
        self._payoff_error = max(stage.payoff.error for stage in self.stages)
        if any(region.without(stage.free) for region, stage in self._by_stage(self.regions)):
            raise ProofError("a draw is made where the rules allow none")
        if self.regions[-1] and not rules.repeats_from(len(regions)):
            raise ProofError("a stage is repeated although the rules change")
        self.values = [
            worth.on(taken, Curve(stage.payoff.cuts, stage.payoff.polys)).on(stage.alive)
            for worth, taken, stage in zip(self.onward, self.draws_on, self.stages, strict=True)
        ]
        self._residuals = list(map(self._residual, range(len(regions))))
        self._unsure = [NOTHING] * len(regions)
        self._stretches: Sequence[Sequence[Stretch]] = []
        self._proved: list[dict[Choice, Curve]] = []
        self._horizon: End = None

    def confirm_regions(self, horizon: End) -> None:
        """They hold every score with a choice that play can come to, up to any horizon."""
        if horizon is not None:
            self.rules.confirm_horizon(horizon)
        self._horizon = horizon
        sources = [None, *self.regions]
        for index, source in enumerate(sources):
            index = min(index, len(self.regions) - 1)
            choices = self.rules.landings(source).on(self.stages[index].free)
            if choices.on(between(None, horizon)).without(self.regions[index]):
                raise ProofError("a score with a choice is left out")

    def suppose(self, stretches: Sequence[Sequence[Stretch]]) -> None:
        """From now on the errors are those of the best play, provided that ``confirm`` passes."""
        self._stretches = stretches
        self._proved = list(map(self._sets, stretches, self.regions))
        self._unsure = [
            region.without(sets[Choice.DRAW].on(taken)).without(sets[Choice.STOP].without(taken))
            for region, sets, taken in zip(self.regions, self._proved, self.draws_on, strict=True)
        ]
        vars(self).pop("_errors", None)

    def confirm(self) -> None:
        """Each choice that was supposed is proved, with the errors that follow from them all."""
        for index, margin in enumerate(self.margins):
            lead = self.stages[index].payoff - self.onward[index]
            for low, high, choice in self._stretches[index]:
                scores = self.regions[index].on(between(low, high))
                if scores and not _is_best(choice, lead, margin, scores):
                    raise ProofError(f"a range of the play after draw {index + 1} is not proved")

    def confirm_stopping(self) -> None:
        """In place of ``confirm``, where the payoff is 1, which nothing beats."""
        for (region, stage), sets in zip(self._by_stage(self.regions), self._proved, strict=True):
            is_sure = not (stage.payoff.error or (ONE - stage.payoff).on(region))
            if not is_sure or region.without(sets[Choice.STOP]) or sets[Choice.DRAW]:
                raise ProofError("the last seat does not simply stop when it is ahead")

    def confirm_stated(self, draws: int, ranges: Sequence[Stretch], covered: Curve) -> None:
        """Those of a strategy. With their ends' own intervals they make up ``covered``."""
        index = draws - 1
        if self.regions[index].without(covered):
            raise ProofError(f"the strategy leaves out a choice after draw {draws}")
        beyond = NOTHING if self._horizon is None else between(self._horizon, None)
        beyond = beyond and beyond.on(self.rules.sums_after(draws))
        choices = self.stages[index].free.on(beyond, self.regions[index])
        for low, high, choice in ranges:
            proved = self._proved[index][choice]
            if self._horizon is not None and self._is_best_beyond(choice, self._horizon, draws):
                proved = ONE.on(beyond, proved)
            if choice is not Choice.CLOSE and choices.on(between(low, high)).without(proved):
                raise ProofError(f"the strategy states a range after draw {draws} without proof")

    def _is_best_beyond(self, choice: Choice, horizon: fmpq, draws: int) -> bool:
        is_tie = choice is Choice.TIE and self.rules.ties_above(horizon, draws)
        return is_tie or choice is Choice.STOP

    @property
    def residual(self) -> fmpq:
        return max(self._residuals)

    @property
    def margins(self) -> list[fmpq]:
        """By stage, a bound on the error in the payoff less the worth of drawing."""
        return [error + self._payoff_error for error in self.errors]

    @property
    def errors(self) -> list[fmpq]:
        """By stage, a bound on the error in the worth of drawing."""
        return [error + self._payoff_error for error, _ in self._errors]

    @property
    def first(self) -> Curve:
        """The mean value after the first draw, before any cost."""
        value = self.values[0].moved(self.rules.origin) if self.rules.summed else self.values[0]
        mean = self.rules.law.mean(value.on(self.stages[0].allowed), self.rules.bits)
        return mean.give_or_take(sum(self._errors[0], self._payoff_error))

    @property
    def is_endless(self) -> bool:
        """Whether the best play may draw for ever."""
        support = self.rules.law.support
        return self._may_last and all(support.on(sets[Choice.DRAW]) for sets in self._proved)

    @property
    def played(self) -> list[Curve]:
        """Where the counted play draws. Drawing for ever risks no bust, so it stops instead."""
        sets = [each[Choice.DRAW] for each in self._proved]
        return [*sets[:-1], NOTHING] if self._may_last else sets

    @cached_property
    def doubt(self) -> fmpq:
        """A bound on the chance that one draw lands where no choice is claimed."""
        chances = fmpq(0)
        for region, sets in zip(self.regions, self._proved, strict=True):
            for proved in sets.values():
                region = region.without(proved)
            chances += self._chance(region)
        return chances

    def counts(
        self, counting: Sequence[Claimed], standing: Sequence[Claimed] | None
    ) -> tuple[Curve | None, Curve]:
        """The expected draws and the chance of bust, from the first draw on.

        If the counted play makes at most n more draws on average, the best play parts from it with
        a chance p of at most n times the doubt, and makes at most p n + p^2 n + ... others.
        """
        played = self.played
        counted = Turn(self.rules, played, counting, played, paying=(NOTHING, -1))
        sizes = (
            worth.on(region).size() for worth, region in zip(counted.onward, played, strict=True)
        )
        most = 1 + max(sizes) + max(counted.errors)
        parting = self.doubt * most
        if 2 * parting > 1:
            raise Unbounded("the play is too long for its doubts")
        draws = (ONE + counted.first).give_or_take(2 * parting * most)
        is_cut_short = self._may_last and (all(played[:-1]) or parting)
        if standing is None:
            return None if is_cut_short else draws, self.no_busts()
        stands = Turn(self.rules, played, standing, played, paying=(ONE, 0)).first
        return None if is_cut_short else draws, (ONE - stands).give_or_take(parting)

    def no_busts(self) -> Curve:
        if any(ONE - stage.alive or ONE - stage.allowed for stage in self.stages):
            raise ProofError("a game that can go bust is taken as safe")
        return NOTHING

    @property
    def _may_last(self) -> bool:
        return not (
            self.rules.summed or self.rules.law.support.without(self._proved[-1][Choice.DRAW])
        )

    def _by_stage(self, items: Sequence[T]) -> Iterator[tuple[T, Stage]]:
        return zip(items, self.stages, strict=True)

    @staticmethod
    def _sets(stretches: Sequence[Stretch], region: Curve) -> dict[Choice, Curve]:
        sets = dict.fromkeys(Choice, NOTHING)
        for low, high, choice in stretches:
            sets[choice] = region.on(between(low, high), sets[choice])
        return sets

    def _chance(self, region: Curve) -> fmpq:
        """A bound on that of landing in it, from any score."""
        if self.regions[-1] and not self.rules.summed:  # it may be multiplied by very many visits
            return self.rules.law.mean(region, self.rules.bits).size()
        if region.polys[0] or region.polys[-1]:
            return fmpq(1)
        width = sum(region.cuts[1::2], fmpq(0)) - sum(region.cuts[::2])
        return min(width * self.rules.law.peak, fmpq(1))

    def _residual(self, index: int) -> fmpq:
        if not (region := self.regions[index]):
            return fmpq(0)
        following = min(index + 1, len(self.regions) - 1)
        claim = (self.onward[index] + number(self.cost)).times(1 / self.discount)
        value = self.values[following]
        if self.rules.summed:
            allowed = self.stages[following].allowed
            return distance(self.rules, claim, value, allowed, region)
        if claim.cuts or claim.polys[0].degree() > 0:
            raise ProofError("the worth of a fresh draw depends on the score")
        return (claim - self.rules.law.mean(value, self.rules.bits)).size()

    def _loss(self, index: int) -> fmpq:
        """A bound on the mean of what V lacks of the larger of g and C."""
        lead = (self.stages[index].payoff - self.onward[index]).on(self._unsure[index])
        losses = (
            bound(poly, low, high) * self._chance(between(low, high)) for low, high, poly in lead
        )
        return sum(losses, fmpq(0))

    @cached_property
    def _errors(self) -> list[tuple[fmpq, fmpq]]:
        """By stage: the error of C, and the mean loss."""
        found: list[tuple[fmpq, fmpq]] = []
        for index in reversed(range(len(self.regions))):
            loss = self._loss(index)
            error = self._residuals[index]
            if self.regions[index]:
                error = error + sum(found[-1]) if found else self._repeated(error + loss)
            found.append((rounded_up(error), rounded_up(loss)))
        return found[::-1]

    def _repeated(self, error: fmpq) -> fmpq:
        """The error of a stage that follows itself, given that of one step."""
        region = self.regions[-1]
        if law := self.rules.summed:
            return error * law.draws_across(region.cuts[-1] - region.cuts[0])
        may_draw = ONE.on(self._unsure[-1], self.draws_on[-1])
        if self.discount < 1 or self.rules.law.support.without(may_draw):
            return error * self._visits(may_draw)
        # Nothing is surely better than waiting, so no score pays much more than that is worth.
        if self.cost < 0:
            raise Unbounded("waiting may gain without end")
        gaps = (self.stages[-1].payoff - self.onward[-1]).on(self._unsure[-1])
        most = max((highest(poly, low, high) for low, high, poly in gaps), default=fmpq(0))
        return max(most, error * self._visits(self.draws_on[-1]))

    def _visits(self, draws_on: Curve) -> fmpq:
        """A bound on the discounted number of fresh draws of a player who draws on this set."""
        stays = self.rules.law.mean(draws_on, self.rules.bits)
        leaves = 1 - self.discount * (stays(fmpq(0)) + stays.error)
        if leaves <= 0:
            raise Unbounded("a stop is too rare for this precision")
        return 1 / leaves


def _is_best(choice: Choice, lead: Curve, margin: fmpq, scores: Curve) -> bool:
    """``lead`` is the payoff less the worth of drawing, to within ``margin``."""
    match choice:
        case Choice.STOP:
            return lead.is_above(margin, scores)
        case Choice.DRAW:
            return (NOTHING - lead).is_above(margin, scores)
        case Choice.TIE:
            return not (margin or lead.on(scores))
    return True


def distance(
    rules: Rules,
    claim: Curve,
    function: Curve,
    allowed: Curve,
    region: Curve,
    source: Curve = NOTHING,
) -> fmpq:
    """How far the claim may be, in the region, from the function's mean one allowed draw on.

    The function may also have a weight at one point, minus the origin. That is the ``source``.
    """
    law = rules.summed
    assert law
    if region.polys[0] or region.polys[-1]:
        raise ProofError("a sum has no ceiling")
    draws = allowed.on(law.support)
    given = function.error
    function = Curve.of(function)
    span = between(region.cuts[0], region.cuts[-1])
    left_over = (claim.slope() - claim.times(law.rate)).on(region)
    for low, high, _ in draws:
        for end, sign in (low, 1), (high, -1):
            if end is not None:
                read = function.on(span.moved(-end)).moved(end).on(region)
                left_over += read * law.density(end, rules.bits).times(fmpq(sign))
    fed = draws.mirrored().moved(rules.origin).on(region) if source or source.error else NOTHING
    worst = fmpq(0)
    for low, high, weight in (
        *((a, b, source) for a, b, _ in fed),
        *((a, b, NOTHING) for a, b, _ in region.without(fed)),
    ):
        assert low is not None
        assert high is not None
        point = short_point(max(low, high - law.average / 2), high)
        mean = law.mean(function.on(draws.moved(-point)).moved(point), rules.bits)
        if weight is not NOTHING:
            mean += weight * law.density(-rules.origin - point, rules.bits)
        inner = between(low, high)
        steps = zip(claim.cuts, claim.polys, claim.polys[1:], strict=False)
        jumps = (abs((after - before)(cut)) for cut, before, after in steps if low < cut < high)
        areas = (
            bound(poly, a, b) * (b - a)
            for a, b, poly in left_over.on(inner)
            if a is not None and b is not None
        )
        error = sum(map(rounded_up, (*jumps, *areas)), left_over.error * (high - low))
        # Over the half of a mean draw above the point, an error grows by less than e^(1/2).
        worst = max(worst, (error + (claim.at(point) - mean).size()) * (2 if law.rate else 1))
    return worst + given
