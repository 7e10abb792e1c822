"""The proof of a symmetric equilibrium with continuous draws, from thresholds that are near it.

The thresholds give a law, so a prize w = F^n, and a best reply gains some *regret* e on them. Put a
sliver round each threshold, outside which the action taken is better by g. By the theorem in
docs/guarantees.md, any symmetric equilibrium loses at most e against w. So it ever *parts* from the
thresholds with a chance of at most e/g, plus that of a landing in a sliver. That bounds how far its
own prize is from w. Where one action is better by more than that, every such equilibrium takes it.

In a game with no memory, drawing from any score below the threshold t is playing anew, and ties
with stopping. There, t is an equilibrium if F(t)^n is the chance of a win, and a change of sign
finds it. Above t, stopping is best: the worth C of drawing is then constant, or in a sum of
exponential draws has (C - w)' = r (C - w) - w', so that C - w stays below 0.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from derive.certified import Unbounded
from derive.errors import ProofError
from derive.games.check.continuous.curves import (
    NOTHING,
    ONE,
    Claimed,
    Curve,
    between,
    in_binary,
    number,
)
from derive.games.check.continuous.laws import Uniform
from derive.games.check.continuous.rules import Rules
from derive.games.check.continuous.turn import Choice, Stretch, Turn
from derive.games.check.continuous.window import Window

Sliver = tuple[fmpq, fmpq]

_WIDEST = fmpq(1, 256)  # the chance of a sliver
_WIDENING = 16


class Claim(NamedTuple):
    """The lists are by stage."""

    top: fmpq
    regions: Sequence[Claimed]  # the scores with a choice
    thresholds: Sequence[fmpq]
    densities: Sequence[Claimed]
    onward: Sequence[Claimed]  # what drawing again wins, over and above a bust
    shortened: Callable[[Curve], Claimed]  # any function that is near and short


class Equilibrium(Window):
    """It raises ``Unbounded`` if the thresholds are not near enough to one."""

    def __init__(self, rules: Rules, claim: Claim) -> None:
        super().__init__(rules, claim.top, claim.regions)
        may_last = not (rules.summed or self.window.without(self.regions[-1]))
        if rules.spec.start is not None or may_last:
            raise ProofError("an equilibrium is claimed for rules that the proof does not cover")
        self._claim = claim
        self._others = rules.spec.players - 1
        self._level = fmpq(1, 2 ** (rules.bits // 4))  # the root of the solver's rounding
        pairs = zip(self.regions, claim.thresholds, strict=True)
        self._draws_on = [region.on(between(None, threshold)) for region, threshold in pairs]
        self._landings = self._found_densities()
        standing = map(Curve.without, self._landings, self._draws_on)
        stands = self._area(sum(standing, NOTHING))
        busts = ONE - stands.at(self.top)
        bust_prize = self._bust_prize(busts)
        prize = self._power(busts + stands, self._others) - bust_prize
        self._turn = Turn(
            rules, self.regions, claim.onward, self._draws_on, paying=(prize.on(self.window), 0)
        )
        self._turn.confirm_regions(None)
        self.regret = fmpq(0)
        self.slivers = self._without_memory()
        self.has_no_memory = bool(self.slivers)
        if self.has_no_memory:
            parting = self._chance_of(self.slivers)
        else:
            parting = self._parting(self._win(busts) - bust_prize)
        self.margin = (self._others + 1) * parting  # of a prize, over and above a bust's
        if not self.has_no_memory:
            self.slivers = self._slivers(max(self._turn.margins) + 2 * self.margin)
        is_safe = not any(ONE - stage.alive or ONE - stage.allowed for stage in self.stages)
        self.busts = NOTHING if is_safe else busts.give_or_take(parting)

    def _found_densities(self) -> list[Curve]:
        if self.rules.summed:
            claimed = self._claim.densities
            return self._densities(claimed, lambda at, found: found.on(self._draws_on[at]), ONE)
        if not isinstance(self.rules.law, Uniform) or self.window != self.rules.law.support:
            raise ProofError("the latest draw is not given by its rank")
        found = []
        reaching = fmpq(1)
        for stage, draws_on in zip(self.stages, self._draws_on, strict=True):
            found.append(number(reaching * self.rules.law.peak).on(stage.alive.on(self.window)))
            reaching *= (again := self._mean(draws_on)(self.low))
        return [*found[:-1], found[-1].times(1 / (1 - again))]  # the last stage follows itself

    def _parting(self, own: Curve) -> fmpq:
        """``own`` is what the thresholds win, over and above a bust."""
        turn = self._turn
        slivers = self._slivers(self._level)
        turn.suppose(
            [
                [Stretch(None, low, Choice.DRAW), Stretch(high, None, Choice.STOP)]
                for low, high in slivers
            ]
        )
        if (gap := self._level - max(turn.margins)) <= 0:
            raise Unbounded("the worth of drawing is too rough")
        self.regret = (turn.first - own).size()
        return self.regret / gap + self._chance_of(slivers)

    def _slivers(self, level: fmpq) -> list[Sliver]:
        """Outside each, the action of the thresholds is better by more than this."""
        return [self._sliver(at, level) for at in range(len(self.regions))]

    def _sliver(self, at: int, level: fmpq) -> Sliver:
        turn = self._turn
        region = self.regions[at]
        lead = turn.stages[at].payoff - turn.onward[at]

        def holds(low: fmpq, high: fmpq) -> bool:
            stops = lead.is_above(level, region.on(between(high, None)))
            return stops and (NOTHING - lead).is_above(level, region.on(between(None, low)))

        threshold = self._claim.thresholds[at]
        *narrower, widest = (threshold, threshold), *self._around(threshold, level)
        if not holds(*widest):
            raise Unbounded("a best reply is not near the thresholds")
        return next((sliver for sliver in narrower if holds(*sliver)), widest)

    def _around(self, point: fmpq, least: fmpq) -> Iterator[Sliver]:
        return _around(point, least / self.rules.law.peak, _WIDEST / self.rules.law.peak)

    def _chance_of(self, slivers: list[Sliver]) -> fmpq:
        """A bound on that of landing in any."""
        pairs = zip(self._landings, slivers, strict=True)
        sizes = ((high - low) * found.on(between(low, high)).size() for found, (low, high) in pairs)
        return sum(sizes, fmpq(0))

    def _without_memory(self) -> list[Sliver]:
        """The sliver that holds an exact equilibrium, if the game is of that kind."""
        stage, *later = self.stages
        region = self.regions[0]
        law = self.rules.law
        is_sum = self.rules.summed is not None
        has_one_limit = not (ONE - stage.allowed or self.window.without(stage.alive))
        if later or not region or (is_sum and not (law.high is None and has_one_limit)):
            return []
        for low, high in self._around(self._claim.thresholds[0], self._level):
            if is_sum and (low < self.low or between(self.low, high).without(region)):
                break
            if self._surplus_sign(low) < 0 < self._surplus_sign(high):
                return [(low, high)]
        return []

    def _surplus_sign(self, threshold: fmpq) -> int:
        """That of what standing on a threshold wins, less the chance of a win. 0 is not proved."""
        if self.rules.summed:
            busts = below = self._mean(between(self.top - threshold, None))
        else:
            draws_on = self.regions[0].on(between(None, threshold))
            standing = self.stages[0].alive.without(draws_on)
            fresh_draws = 1 / (1 - self._mean(draws_on)(self.low))
            busts = ONE - self._mean(standing).times(fresh_draws)
            below = ONE - self._mean(standing.on(between(threshold, None))).times(fresh_draws)
        surplus = self._power(below, self._others) - self._win(busts)
        value = surplus.polys[0][0]
        return (value > surplus.error) - (value < -surplus.error)

    def _mean(self, curve: Curve) -> Curve:
        return self.rules.law.mean(curve, self.rules.bits)

    def _bust_prize(self, busts: Curve) -> Curve:
        if self.rules.spec.all_bust == "nobody":
            return NOTHING
        return self._power(busts, self._others).times(fmpq(1, self._others + 1))

    def _win(self, busts: Curve) -> Curve:
        players = self._others + 1
        nobody = self._power(busts, players) if self.rules.spec.all_bust == "nobody" else NOTHING
        return (ONE - nobody).times(fmpq(1, players))

    def _power(self, chance: Curve, exponent: int) -> Curve:
        """By squaring. A product of chances is off by at most its factors' errors, and theirs."""
        if exponent == 1:
            return chance
        one = self._power(chance, exponent - 1 if exponent % 2 else exponent // 2)
        other = chance if exponent % 2 else one
        product = Curve.of(one) * Curve.of(other)
        short = Curve.of(self._claim.shortened(product))
        error = one.error + other.error + one.error * other.error
        return short.give_or_take(error + (short - product).size())


def scores_at(rules: Rules, ranks: Sliver, guess: fmpq) -> Sliver:
    """A sliver that holds the draws of these ranks, in a game where only the rank matters."""
    conditions = (rules.spec.bust, rules.spec.must_stop)
    if rules.summed or any(each and each.names - {"draws"} for each in conditions):
        raise ProofError("more than the rank of a draw matters")
    scale = 1 / rules.law.peak
    for low, high in _around(guess, (ranks[1] - ranks[0]) * scale, scale + abs(guess)):
        below, above = (rules.law.mean(between(None, end), rules.bits) for end in (low, high))
        if below(low) + below.error < ranks[0] and ranks[1] < above(high) - above.error:
            return low, high
    raise Unbounded("the draw of a rank is not enclosed")


def _around(point: fmpq, least: fmpq, most: fmpq) -> Iterator[Sliver]:
    radius = in_binary(least)
    while radius < most:
        yield point - radius, point + radius
        radius *= _WIDENING
    yield point - most, point + most
