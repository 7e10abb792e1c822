"""The plain rules of a file, with the parameter unknown on one stretch of a formula."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple, cast

from flint import fmpq_poly

from derive.errors import ProofError
from derive.exact import to_fmpq
from derive.games.check.memory import confirm as confirm_memory
from derive.games.check.parametric.interval_signs import Interval
from derive.games.check.reading import Reading, Value, in_parameter
from derive.games.language import Program
from derive.games.language.branches import Amount, Branches, Unread
from derive.games.language.tree import mentions
from derive.games.rules import Number, State

Quotient = tuple[fmpq_poly, fmpq_poly]

_ONE = fmpq_poly([1])


class _Move(NamedTuple):
    weights: list[Amount]
    targets: list[int | None]  # None where play ends
    paying: dict[Amount, list[int]]  # the outcomes that pay each amount
    is_discounted: bool


class FixedRules:
    """What does not depend on the parameter."""

    def __init__(
        self, program: Program, name: str, states: Sequence[State], horizon: Number | None
    ) -> None:
        self.program = program
        self.name = name
        self.states = states
        self.horizon = horizon
        shaping = [*program.conditions()]
        for action in program.actions:
            shaping += action.updates.values()
            if action.faces and action.faces.is_deck:
                shaping += (face.weight for face in action.faces.typed)
            elif action.faces and not action.faces.values:
                shaping += action.faces.inputs
        if any(mentions(formula.tree, name) for formula in shaping):
            raise ProofError("the parameter can change which states exist")
        rules = Branches(program, name)
        confirm_memory(rules.play)
        self._nodes = {state: node for node, state in enumerate(states)}
        self.start = self._node(rules.play.start)
        self.offered = list(map(rules.play.offered, states))
        self.moves = [
            {name: self._move(rules, state, name) for name in self._uncut(rules, state, offered)}
            for state, offered in zip(states, self.offered, strict=True)
        ]

    def _uncut(self, rules: Branches, state: State, offered: list[str]) -> list[str]:
        if self.horizon is None or self.program.stop not in offered:
            return offered
        score = rules.play.view.scope(state)[str(self.program.growing)]
        return [str(self.program.stop)] if score > self.horizon else offered

    def _move(self, rules: Branches, state: State, name: str) -> _Move:
        branches, is_discounted = rules.move(state, name)
        paying = defaultdict(list)
        for place, branch in enumerate(branches):
            for amount in filter(None, branch.paid):
                paying[amount].append(place)
        targets = [None if each.target is None else self._node(each.target) for each in branches]
        return _Move([each.weight for each in branches], targets, paying, is_discounted)

    def _node(self, state: State) -> int:
        if state not in self._nodes:
            raise ProofError("play can come to a position that has no value")
        return self._nodes[state]


class StretchTerms:
    """Each weight is 0 throughout or never, and likewise for a discount of 0 or of 1."""

    def __init__(self, rules: FixedRules, interval: Interval) -> None:
        self.rules = rules
        self.interval = interval
        self.reading = reading = Reading(rules.name, interval.sign)
        discount = reading.value(rules.program.discount.tree, {})
        self.discount = self._quotient(discount)
        self.carries_on = reading.sign(discount)
        self.fades = reading.sign(1 - discount)
        if min(self.carries_on, self.fades) < 0:
            raise ProofError("a weight or the discount is out of bounds somewhere on a piece")
        self._amounts: dict[Amount, Quotient] = {}
        self._weighed: dict[tuple[Amount, ...], tuple[Sequence[int | fmpq_poly], list[int]]] = {}

    def excesses(
        self, node: int, own: fmpq_poly, numerators: list[fmpq_poly], unit: fmpq_poly
    ) -> Iterator[tuple[str, fmpq_poly]]:
        """Positive multiples of each worth less the node's value. Values are over ``unit``."""
        for name, move in self.rules.moves[node].items():
            weights, _ = self._weights(move)
            pairs = zip(weights, move.targets, strict=True)
            onward = sum((w * numerators[to] for w, to in pairs if to is not None), fmpq_poly())
            kept, whole = self.discount if move.is_discounted else (_ONE, _ONE)
            excess = onward * kept - own * whole * sum(weights)
            for amount, places in move.paying.items():
                numerator, denominator = self._amount(amount)
                paid = numerator * sum(map(weights.__getitem__, places))
                excess = excess * denominator + paid * whole * unit
                whole = whole * denominator
            yield name, excess

    def targets(self, node: int, name: str) -> tuple[set[int], bool]:
        """Where an action can lead, and whether it can end play, as a discount does in effect."""
        move = self.rules.moves[node][name]
        if move.is_discounted and not self.carries_on:
            return set(), True
        pairs = zip(move.targets, self._weights(move)[1], strict=True)
        possible = {target for target, sign in pairs if sign}
        may_end = None in possible or (move.is_discounted and self.fades > 0)
        return {target for target in possible if target is not None}, may_end

    def _weights(self, move: _Move) -> tuple[Sequence[int | fmpq_poly], list[int]]:
        """In proportion, as polynomials, and the sign of each."""
        if all(type(weight) is int for weight in move.weights):
            whole = cast(list[int], move.weights)
            return whole, whole
        if (key := tuple(move.weights)) not in self._weighed:
            quotients = list(map(self._amount, move.weights))
            signs = [self.interval.sign(numerator) for numerator, _ in quotients]
            known = [sign for sign in signs if sign is not None and sign >= 0]
            if len(known) < len(signs) or not any(known):
                raise ProofError("a weight or the discount is out of bounds somewhere on a piece")
            different = {str(denominator): denominator for _, denominator in quotients}
            common = reduce(fmpq_poly.__mul__, different.values())
            self._weighed[key] = [top * (common // bottom) for top, bottom in quotients], known
        return self._weighed[key]

    def _amount(self, amount: Amount) -> Quotient:
        if amount not in self._amounts:
            if isinstance(amount, Unread):
                found = self._quotient(self.reading.value(amount.formula.tree, amount.scope))
            else:
                found = fmpq_poly([to_fmpq(amount)]), _ONE
            self._amounts[amount] = found
        return self._amounts[amount]

    def _quotient(self, value: Value) -> Quotient:
        """With a denominator that is positive throughout."""
        numerator, denominator = in_parameter(value)
        if not (side := self.interval.sign(denominator)):
            raise ProofError("a formula divides by zero somewhere on its piece")
        return numerator * side, denominator * side
