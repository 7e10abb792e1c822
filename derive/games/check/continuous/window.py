"""The scores that several players can stand on, and the densities with which a sum comes to them.

A density is a mean one draw *back*, so its claim is checked as a turn's is, in the mirror.
"""

from collections.abc import Callable, Sequence

from flint import fmpq

from derive.errors import ProofError
from derive.games.check.continuous.curves import NOTHING, Claimed, Curve, between
from derive.games.check.continuous.rules import Rules
from derive.games.check.continuous.turn import distance
from derive.games.language import Name


class Window:
    """The ``regions`` hold the scores with a choice, by stage."""

    def __init__(self, rules: Rules, top: fmpq, regions: Sequence[Claimed]) -> None:
        low = rules.origin if rules.summed else rules.law.low
        is_free = rules.discount == 1 and not rules.cost
        if low is None or not is_free or rules.spec.payoff.tree != Name("score"):
            raise ProofError("several players are solved for rules that the proof does not cover")
        self.rules = rules
        self.low = low
        self.top = top
        self.window = between(low, top)
        self.regions = list(map(Curve.set_of, regions))
        self.stages = [rules.stage(draws) for draws in range(1, len(regions) + 1)]
        for index, source in enumerate([None, *self.regions]):
            alive = self.stages[min(index, len(regions) - 1)].alive
            if rules.landings(source).on(alive).without(self.window):
                raise ProofError("a player can stand on a score that is left out")

    @property
    def _crossing(self) -> fmpq:
        assert self.rules.summed
        return self.rules.summed.draws_across(self.top - self.low)

    def _area(self, density: Curve) -> Curve:
        return density.area(self.low, self.top, self.rules.bits)

    def _near(self, claimed: Claimed, truth: Curve) -> Curve:
        """The claim, which is shorter, with the error that it is found to have."""
        claim = Curve.of(claimed).on(self.window)
        return claim.give_or_take((claim - truth.on(self.window)).size())

    def _densities(
        self, claimed: Sequence[Claimed], moving: Callable[[int, Curve], Curve], entering: Curve
    ) -> list[Curve]:
        """By stage, over all visits. ``moving`` gives the part of one that draws again."""
        found: list[Curve] = []
        for at, (each, stage) in enumerate(zip(claimed, self.stages, strict=True)):
            region = stage.alive.on(self.window)
            claim = Curve.of(each).on(region)
            arriving = moving(at - 1, found[-1]) if at else NOTHING
            is_repeated = at == len(self.stages) - 1 and bool(self.regions[at])
            arriving += moving(at, claim) if is_repeated else NOTHING
            mirror = claim.mirrored(), arriving.mirrored(), stage.allowed, region.mirrored()
            source = NOTHING if at else entering
            error = distance(self.rules, *mirror, source) if region else fmpq(0)
            found.append(claim.give_or_take(error * (1 + self._crossing) if is_repeated else error))
        return found
