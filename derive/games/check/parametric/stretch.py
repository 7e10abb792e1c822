"""The plain rules of a file, with the parameter unknown on one stretch of a formula."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from flint import fmpq_poly

from derive.errors import ProofError
from derive.games.check.memory import confirm as confirm_memory
from derive.games.check.parametric.interval_signs import Interval
from derive.games.check.reading import Names, Reading, Value, in_parameter
from derive.games.language import (
    DRAW,
    NOTHING,
    ONE,
    STOP,
    Constant,
    Faces,
    Play,
    Position,
    Program,
    Tree,
    play_of,
)
from derive.games.language.tree import walk
from derive.games.rules import Draw, Ending, Number

Quotient = tuple[fmpq_poly, fmpq_poly]


class _Draw(NamedTuple):
    targets: list[int | None]  # None for a bust
    weights: Sequence[int] | None  # None if they are the faces' own, which vary
    is_paid: bool
    is_discounted: bool


class FixedRules:
    """What does not depend on the parameter. A draw is played with a reward of 1, as a marker."""

    def __init__(
        self, program: Program, name: str, positions: Sequence[Position], horizon: Number | None
    ) -> None:
        self.program = program
        self.name = name
        self.positions = positions
        self.horizon = horizon
        draw = program.action(DRAW)
        assert draw.faces
        faces = draw.faces
        self.faces = {
            face: tree
            for face, tree in sorted(faces.weight_trees.items())
            if face in faces.values or _uses(tree, name)
        }
        self.varies = any(_uses(tree, name) for tree in self.faces.values())
        self.payoff_varies = _uses(program.payoff.tree, name)
        shaping = [*draw.bars, *draw.updates.values(), *filter(None, [draw.bust])]
        if any(_uses(formula.tree, name) for formula in shaping) or (self.varies and faces.is_deck):
            raise ProofError("the parameter can change which states exist")
        if self.varies:
            faces = Faces(tuple(self.faces), (1,) * len(self.faces))
        marked = replace(program.changing(DRAW, faces=faces, reward=ONE), payoff=NOTHING)
        play = play_of(marked, program.payoff)
        confirm_memory(play, program.payoff)
        self._nodes = {position: node for node, position in enumerate(positions)}
        self.start = self._node(play.start)
        self.offered: list[tuple[str, ...]] = []
        self.scopes: dict[int, Names] = {}
        self.draws: dict[int, _Draw] = {}
        self.fixed_payoffs: dict[int, Quotient] = {}
        for node, position in enumerate(positions):
            self._add(node, position, play)

    def _add(self, node: int, position: Position, play: Play) -> None:
        actions = play(position)
        self.offered.append(tuple(actions))
        if STOP in actions:
            self.scopes[node] = play.view.scope(position)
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
        weights = None if self.varies else draw.weights
        is_paid = bool(draw.outcomes[0].reward)
        self.draws[node] = _Draw(targets, weights, is_paid, not draw.is_instant)

    def _node(self, state: object) -> int:
        if not isinstance(state, Position) or state not in self._nodes:
            raise ProofError("play can come to a position that has no value")
        return self._nodes[state]


class StretchTerms:
    """Each weight is 0 throughout or never, and likewise for a discount of 0 or of 1."""

    def __init__(self, rules: FixedRules, interval: Interval) -> None:
        self.rules = rules
        self.interval = interval
        program = rules.program
        self.reading = reading = Reading(rules.name, interval.sign)
        discount = reading.value(program.discount.tree, {})
        self.cost = self._quotient(-reading.value(program.action(DRAW).reward.tree, {}))
        self.discount = self._quotient(discount)
        self.carries_on = reading.sign(discount)
        self.fades = reading.sign(1 - discount)
        needs_weights = rules.varies or rules.horizon is not None
        weights = [reading.value(tree, {}) for tree in rules.faces.values() if needs_weights]
        self.signs = list(map(reading.sign, weights))
        if min(self.carries_on, self.fades, *self.signs) < 0 or set(self.signs) == {0}:
            raise ProofError("a weight or the discount is out of bounds somewhere on a piece")
        quotients = list(map(self._quotient, weights))
        common = math.prod({str(denominator): denominator for _, denominator in quotients}.values())
        self.weights = [numerator * (common // denominator) for numerator, denominator in quotients]

    def excesses(
        self, node: int, own: fmpq_poly, numerators: list[fmpq_poly], unit: fmpq_poly
    ) -> Iterator[tuple[str, fmpq_poly]]:
        """Positive multiples of each worth less the node's value. Values are over ``unit``."""
        if node in self.rules.scopes:
            numerator, denominator = self._payoff(node)
            yield STOP, numerator * unit - own * denominator
        if draw := self.rules.draws.get(node):
            weights: Sequence[int | fmpq_poly] = draw.weights or self.weights
            pairs = zip(weights, draw.targets, strict=True)
            numerator = sum(
                (w * numerators[target] for w, target in pairs if target is not None), fmpq_poly()
            )
            denominator = fmpq_poly() + sum(weights)
            if draw.is_discounted:
                numerator = numerator * self.discount[0]
                denominator = denominator * self.discount[1]
            if draw.is_paid:
                numerator = numerator * self.cost[1] - self.cost[0] * unit * denominator
                denominator *= self.cost[1]
            yield DRAW, numerator - own * denominator

    def targets(self, node: int) -> tuple[set[int], bool]:
        """Where a draw can lead, and whether it can end the game, as a discount does in effect."""
        draw = self.rules.draws[node]
        if draw.is_discounted and not self.carries_on:
            return set(), True
        pairs = zip(draw.targets, draw.weights or self.signs, strict=True)
        possible = {target for target, weight in pairs if weight}
        may_end = None in possible or (draw.is_discounted and self.fades > 0)
        return {target for target in possible if target is not None}, may_end

    def _payoff(self, node: int) -> Quotient:
        rules = self.rules
        payoff = self.rules.program.payoff
        if node in rules.fixed_payoffs:
            return rules.fixed_payoffs[node]
        value = self._quotient(self.reading.value(payoff.tree, rules.scopes[node]))
        if not rules.payoff_varies:
            rules.fixed_payoffs[node] = value
        return value

    def _quotient(self, value: Value) -> Quotient:
        """With a denominator that is positive throughout."""
        numerator, denominator = in_parameter(value)
        if not (side := self.interval.sign(denominator)):
            raise ProofError("a formula divides by zero somewhere on its piece")
        return numerator * side, denominator * side


def _uses(tree: Tree, name: str) -> bool:
    return any(isinstance(part, Constant) and part.name == name for part in walk(tree))
