"""The states of a file and the moves between them, which the parameter cannot change.

On them, the rewards, the discount, the chances and the payoffs are rational functions of it.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple, cast

from derive import limits
from derive.algebra.ratio import ONE, ZERO, Ratio
from derive.errors import InputError, LimitError
from derive.games.language import Play
from derive.games.language.branches import Amount, Branches, Move, Unread
from derive.games.language.evaluate import Evaluator, Unsettled, evaluator
from derive.games.parametric.probe import AtProbe, Probe
from derive.games.parametric.question import Question
from derive.games.rules import Number, State


class Option(NamedTuple):
    """An action is worth ``reward``, and the values of the nodes that it leads to."""

    reward: Ratio
    chances: dict[int, Ratio]  # by node, and discounted
    may_end: bool


Choice = list[Option]  # what a node offers


class Coefficients:
    """They hold as far as the probe reaches, as does whether a chance is 0 or the discount 1."""

    def __init__(self, question: Question, probe: Probe) -> None:
        self.question = question
        self.probe = probe
        self._domain = AtProbe(probe)
        self._readers: dict[int, Evaluator] = {}
        self._known: dict[Amount, Ratio] = {}
        discount = self.value(Unread(question.program.discount, {}, "discount"))
        if min(probe.lasting_sign(discount), probe.lasting_sign(ONE - discount)) < 0:
            raise question.error(probe, "the discount is not between 0 and 1. Narrow the range.")
        self.discount = discount if probe.sign(discount) else ZERO
        self.fades = probe.sign(ONE - discount) > 0
        for action in question.program.actions:  # a bad weight is named before it is missed
            if action.faces and not action.faces.inputs:
                question.spend(3 * len(action.faces.typed))
                faces = action.faces.typed
                self.weights(
                    [Unread(each.weight, {}, f"weight of {each}") for each in faces] or [1]
                )

    def option(self, move: Move, places: dict[State, int]) -> Option:
        weights = self.weights([branch.weight for branch in move.branches])
        paid: dict[Amount, Ratio] = defaultdict(lambda: ZERO)
        onward: dict[int, Ratio] = defaultdict(lambda: ZERO)
        may_end = move.is_discounted and self.fades
        for weight, (_, amounts, target) in zip(weights, move.branches, strict=True):
            for amount in filter(None, amounts if weight else ()):
                paid[amount] += weight
            if weight and target is None:
                may_end = True
            elif weight:
                onward[places[target]] += weight
        total = sum(weights[1:], weights[0])
        reward = sum((weight * self.value(amount) for amount, weight in paid.items()), ZERO)
        share = (self.discount if move.is_discounted else ONE) / total
        chances = {place: weight * share for place, weight in onward.items() if share}
        return Option(reward / total, chances, may_end)

    def weights(self, amounts: list[Amount]) -> list[Ratio]:
        weights = []
        for amount in amounts:
            weight = self.value(amount)
            if isinstance(amount, Unread):
                if (sign := self.probe.lasting_sign(weight)) < 0:
                    problem = f"the {amount.what} is negative. Narrow the range."
                    raise self.question.error(self.probe, problem)
                weight = weight if sign else ZERO
            weights.append(weight)
        if not any(weights):
            raise self.question.error(self.probe, "there is nothing to draw. Narrow the range.")
        return weights

    def value(self, amount: Amount) -> Ratio:
        if amount not in self._known:
            found = self._read(amount) if isinstance(amount, Unread) else Ratio.of(amount)
            self._known[amount] = found
        return self._known[amount]

    def _read(self, amount: Unread) -> Ratio:
        question = self.question
        formula = amount.formula
        question.spend(formula.size)
        if id(formula) not in self._readers:
            self._readers[id(formula)] = evaluator(formula, self._domain)
        try:
            found = self._readers[id(formula)](amount.scope)
            return cast(Ratio, self._domain.unknown(found).powers[0])
        except Unsettled:
            name = question.name
            raise InputError(
                question.spec.place,
                f"the {amount.what} has {name} in an exponent, or under //, % or isqrt, so it is "
                f"not a ratio of polynomials in {name}. Try values with --set {name}=... instead.",
            ) from None
        except LimitError:
            raise
        except InputError as error:
            raise question.error(self.probe, f"{error.problem} Narrow the range.") from None


class Node(NamedTuple):
    moves: dict[str, Move]
    has_choice: bool  # under the plain rules, which know no horizon


@dataclass(frozen=True)
class Layout:
    """Moves lead to earlier nodes, except for those that close a cycle. The start is last."""

    nodes: dict[State, Node]
    horizon: Number | None  # None if it cuts nothing off
    play: Play

    def choices(self, terms: Coefficients) -> list[Choice]:
        places = {state: place for place, state in enumerate(self.nodes)}
        choices = []
        for moves, _ in self.nodes.values():
            terms.question.spend(sum(len(move.branches) for move in moves.values()))
            choices.append([terms.option(move, places) for move in moves.values()])
        return choices


def lay_out(question: Question, horizon: Number | None) -> Layout:
    """A depth-first search, which lists each state when it is done with it."""
    program = question.program
    rules = Branches(program, question.name)
    way_out = "End the game sooner."
    if program.growing and program.most_draws == math.inf and horizon is None:
        way_out = (
            "No score could be found above which stopping is best for the whole range, so there "
            "may be endlessly many pieces. Narrow the range, or limit the draws."
        )
    budget = question.budget.advising(way_out)
    found: dict[State, Node] = {}
    done: dict[State, Node] = {}
    stack = [(rules.play.start, False)]
    size = 0
    while stack:
        state, is_done = stack.pop()
        if is_done:
            done[state] = found[state]
        elif state not in found:
            found[state] = node = _node(rules, state, horizon)
            branches = (branch for move in node.moves.values() for branch in move.branches)
            targets = [branch.target for branch in branches if branch.target is not None]
            stack += [(state, True), *((target, False) for target in targets)]
            size += 1 + len(targets)
            budget.check(limits.PIECE_MOVES, size)
    is_cut = any(node.has_choice and len(node.moves) == 1 for node in done.values())
    return Layout(done, horizon if is_cut else None, rules.play)


def _node(rules: Branches, state: State, horizon: Number | None) -> Node:
    offered = names = rules.play.offered(state)
    if horizon is not None and (stop := rules.program.stop) in offered:
        is_above = rules.play.view.scope(state)[str(rules.program.growing)] > horizon
        names = [str(stop)] if is_above else offered
    return Node({name: rules.move(state, name) for name in names}, len(offered) > 1)
