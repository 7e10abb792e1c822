"""The plain rules of a file, with the parameter unknown on one stretch of a formula."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from flint import fmpq_poly

from derive.errors import ProofError
from derive.games.check.memory import confirm as confirm_memory
from derive.games.check.parametric.intervals import Interval
from derive.games.check.parametric.reading import Reading, Term, Unsettled, above, constant
from derive.games.language import DRAW, STOP, Constant, Play, Position, Spec, Tree, memory
from derive.games.language.tree import NAMES, walk
from derive.games.rules import Draw, Ending, Number

Quotient = tuple[fmpq_poly, fmpq_poly]


class _Draw(NamedTuple):
    targets: list[int | None]  # None for a bust
    weights: Sequence[int] | None  # None if they are the faces' own, which vary
    is_paid: bool
    is_discounted: bool


class Rules:
    """What does not depend on the parameter. The rules are played with a cost of 1, as a marker."""

    def __init__(
        self, spec: Spec, name: str, positions: Sequence[Position], horizon: Number | None
    ) -> None:
        if name in spec.structural or spec.players > 1 or spec.target or spec.law:
            raise ProofError("the game is not one finite game for one player")
        self.spec, self.name, self.positions, self.horizon = spec, name, positions, horizon
        varying = {face: tree for face, tree in spec.weight_trees.items() if _uses(tree, name)}
        self.payoff_varies = _uses(spec.payoff.tree, name)
        fixed = {face: Constant(weight) for face, weight in spec.faces.items()}
        self.faces, self.varies = dict(sorted((fixed | varying).items())), bool(varying)
        confirm_memory(spec, kept := memory(spec))
        evenly: dict[Number, Number] = dict.fromkeys(self.faces, 1)
        unpaid = replace(spec.payoff, tree=Constant(0))
        play = Play(
            replace(spec, faces=evenly if varying else spec.faces, cost=1, payoff=unpaid), kept
        )
        self._nodes = {position: node for node, position in enumerate(positions)}
        self.start = self._node(play.start)
        self.offered: list[tuple[str, ...]] = []
        self.scopes: dict[int, dict[str, Term]] = {}
        self.draws: dict[int, _Draw] = {}
        self.fixed_payoffs: dict[int, Quotient] = {}
        for node, position in enumerate(positions):
            self._add(node, position, play)

    def _add(self, node: int, position: Position, play: Play) -> None:
        actions = play(position)
        self.offered.append(tuple(actions))
        if STOP in actions:
            named = zip(NAMES, play.scope(position), strict=True)
            self.scopes[node] = {name: constant(v) for name, v in named if v is not None}
        is_cut = self.horizon is not None and (position.score or 0) > self.horizon
        if DRAW not in actions or (is_cut and STOP in actions):
            return
        draw = actions[DRAW]
        if not isinstance(draw, Draw):
            self.draws[node] = _Draw([self._node(draw.state)], [1], bool(draw.reward), True)
            return
        targets = [
            None if state is Ending.BUST else self._node(state) for state, _ in draw.outcomes
        ]
        weights, is_paid = None if self.varies else draw.weights, bool(draw.outcomes[0].reward)
        self.draws[node] = _Draw(targets, weights, is_paid, not draw.is_instant)

    def _node(self, state: object) -> int:
        if not isinstance(state, Position) or state not in self._nodes:
            raise ProofError("play can come to a position that has no value")
        return self._nodes[state]


class Terms:
    """Each weight is 0 throughout or never, and likewise for a discount of 0 or of 1."""

    def __init__(self, rules: Rules, interval: Interval) -> None:
        self.rules, self.interval, spec = rules, interval, rules.spec
        self.reading = reading = Reading(rules.name, interval)
        self._cost = reading.value(spec.trees["cost"], {})
        self._discount = reading.value(spec.trees["discount"], {})
        self.cost, self.discount = map(self._quotient, (self._cost, self._discount))
        self.carries_on = reading.sign(self._discount)
        self.fades = reading.sign(constant(1).minus(self._discount))
        needs_weights = rules.varies or rules.horizon is not None
        self._weights = [reading.value(t, {}) for t in rules.faces.values() if needs_weights]
        self.signs = list(map(reading.sign, self._weights))
        if min(self.carries_on, self.fades, *self.signs) < 0 or set(self.signs) == {0}:
            raise ProofError("a weight or the discount is out of bounds somewhere on a piece")
        quotients = list(map(self._quotient, self._weights))
        common = math.prod({str(bottom): bottom for _, bottom in quotients}.values())
        self.weights = [top * (common // bottom) for top, bottom in quotients]

    def excesses(
        self, node: int, own: fmpq_poly, tops: list[fmpq_poly], unit: fmpq_poly
    ) -> Iterator[tuple[str, fmpq_poly]]:
        """Positive multiples of each worth less the node's value. Values are over ``unit``."""
        if node in self.rules.scopes:
            top, bottom = self._payoff(node)
            yield STOP, top * unit - own * bottom
        if draw := self.rules.draws.get(node):
            weights: Sequence[int | fmpq_poly] = draw.weights or self.weights
            pairs = zip(weights, draw.targets, strict=True)
            top = sum((w * tops[target] for w, target in pairs if target is not None), fmpq_poly())
            bottom = fmpq_poly() + sum(weights)
            if draw.is_discounted:
                top, bottom = top * self.discount[0], bottom * self.discount[1]
            if draw.is_paid:
                top = top * self.cost[1] - self.cost[0] * unit * bottom
                bottom *= self.cost[1]
            yield DRAW, top - own * bottom

    def targets(self, node: int) -> tuple[set[int], bool]:
        """Where a draw can lead, and whether it can end the game, as a discount does in effect."""
        draw = self.rules.draws[node]
        if draw.is_discounted and not self.carries_on:
            return set(), True
        pairs = zip(draw.targets, draw.weights or self.signs, strict=True)
        possible = {target for target, weight in pairs if weight}
        may_end = None in possible or (draw.is_discounted and self.fades > 0)
        return {target for target in possible if target is not None}, may_end

    def confirm_horizon(self) -> None:
        """Above it no draw gains or leads back down, so the payoff is a supermartingale."""
        spec, horizon, reading = self.rules.spec, self.rules.horizon, self.reading
        if horizon is None:
            return
        if not (spec.grows and spec.is_sum) or spec.draws_cap() == math.inf:
            raise ProofError("a horizon is claimed for a game that is not a plain sum")
        for draws in range(1 if spec.start is None else 0, int(spec.draws_cap()) + 1):
            paid = constant(0)
            for face, weight, sign in zip(self.rules.faces, self._weights, self.signs, strict=True):
                if sign:
                    paid = paid.plus(weight.times(self._at_most(horizon, face, draws + 1)))
            mean = reading.quotient(paid, reduce(Term.plus, self._weights))
            drawing = mean.times(self._discount).minus(self._cost)
            for face in self.rules.faces if "draw" in spec.payoff.names else [0]:
                stopping = reading.value(spec.payoff.tree, _names(horizon, face, draws))
                if reading.sign(drawing.minus(stopping)) > 0:
                    raise ProofError("a draw gains above the horizon somewhere on a piece")

    def _at_most(self, horizon: Number, face: Number, draws: int) -> Term:
        """The payoff after a face. Where the bust is open, the better of that and nothing."""
        spec, names = self.rules.spec, _names(horizon + face, face, draws)
        try:
            busts: bool | None = bool(spec.bust and self.reading.is_true(spec.bust.tree, names))
        except Unsettled:
            busts = None
        if busts:
            return constant(0)
        if face < 0:
            raise ProofError("a draw leads back below the horizon")
        payoff = self.reading.value(spec.payoff.tree, names)
        return payoff if busts is False or self.reading.sign(payoff) > 0 else constant(0)

    def _payoff(self, node: int) -> Quotient:
        rules, payoff = self.rules, self.rules.spec.payoff
        if node in rules.fixed_payoffs:
            return rules.fixed_payoffs[node]
        value = self._quotient(self.reading.value(payoff.tree, rules.scopes[node]))
        if not rules.payoff_varies:
            rules.fixed_payoffs[node] = value
        return value

    def _quotient(self, term: Term) -> Quotient:
        """With a denominator that is positive throughout."""
        top, bottom = term.in_parameter()
        if not (side := self.interval.sign(bottom)):
            raise ProofError("a formula divides by zero somewhere on its piece")
        return top * side, bottom * side


def _names(score: Number, draw: Number, draws: int) -> dict[str, Term]:
    return {"score": above(score), "draw": constant(draw), "draws": constant(draws)}


def _uses(tree: Tree, name: str) -> bool:
    return any(isinstance(part, Constant) and part.name == name for part in walk(tree))
