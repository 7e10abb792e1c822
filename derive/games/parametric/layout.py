"""The positions of a file and the moves between them, which the parameter cannot change.

On them, the cost, the discount, the chances and the payoffs are rational functions of it.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, cast

from derive import limits
from derive.algebra.ratio import ONE, ZERO, Ratio
from derive.errors import InputError, LimitError
from derive.games.language import (
    DRAW,
    NOTHING,
    STOP,
    Faces,
    Formula,
    Play,
    Position,
    Tree,
    grows,
    play_of,
)
from derive.games.language.evaluate import Evaluator, Scope, Unsettled, evaluator
from derive.games.parametric.probe import AtProbe, Probe
from derive.games.parametric.question import Question
from derive.games.rules import Draw, Effect, Number
from derive.inputs import quote

Share = int | Ratio  # the place of a face whose chance varies, or else the chance itself


class Coefficients:
    """They hold as far as the probe reaches, as does whether a chance is 0 or the discount 1."""

    def __init__(self, question: Question, probe: Probe) -> None:
        self.question = question
        self.probe = probe
        program = question.program
        self._domain = AtProbe(probe)
        self._payoff = evaluator(program.payoff, self._domain)
        self.reward = self._number("cost", program.action(DRAW).reward.tree)
        discount = self._number("discount", program.discount.tree)
        if min(probe.lasting_sign(discount), probe.lasting_sign(ONE - discount)) < 0:
            raise question.error(probe, "the discount is not between 0 and 1. Narrow the range.")
        self.discount = discount if probe.sign(discount) else ZERO
        self.chances = self._chances()

    def payoff(self, scope: Scope) -> Ratio:
        return self._read("payoff", self._payoff, scope)

    def _chances(self) -> list[Ratio]:
        question = self.question
        weights = []
        question.spend(3 * len(question.weights))
        for face, tree in question.weights.items():
            weight = self._number(f"weight of {quote(face)}", tree)
            if (sign := self.probe.lasting_sign(weight)) < 0:
                problem = f"the weight of {quote(face)} is negative. Narrow the range."
                raise question.error(self.probe, problem)
            weights.append(weight if sign else ZERO)
        if not (total := sum(weights, ZERO)):
            raise question.error(self.probe, "there is nothing to draw. Narrow the range.")
        return [weight / total for weight in weights]

    def _number(self, what: str, tree: Tree) -> Ratio:
        formula = Formula(what, self.question.spec.place, tree, is_condition=False)
        return self._read(what, evaluator(formula, self._domain), {})

    def _read(self, what: str, reader: Evaluator, scope: Scope) -> Ratio:
        question = self.question
        try:
            return cast(Ratio, self._domain.unknown(reader(scope)).powers[0])
        except Unsettled:
            name = question.name
            raise InputError(
                question.spec.place,
                f"the {what} has {name} in an exponent, or under //, % or isqrt, so it is not a "
                f"ratio of polynomials in {name}. Try values with --set {name}=... instead.",
            ) from None
        except LimitError:
            raise
        except InputError as error:
            raise question.error(self.probe, f"{error.problem} Narrow the range.") from None


class Choice(NamedTuple):
    """What a node offers. A draw is worth ``fee`` and the values of the nodes that it leads to."""

    payoff: Ratio | None  # None if the draw is compulsory
    fee: Ratio | None  # None if there is no draw
    chances: dict[int, Ratio]  # by node, and discounted


class _Node(NamedTuple):
    scope: Scope | None  # None if the draw is compulsory
    moves: list[tuple[Share, Position]] | None  # without those that go bust
    has_choice: bool  # under the plain rules, which know no horizon


@dataclass(frozen=True)
class Layout:
    """Moves lead to earlier nodes, except for those that close a cycle. The start is last."""

    nodes: dict[Position, _Node]
    horizon: Number | None  # None if it cuts nothing off
    play: Play

    def choices(self, terms: Coefficients) -> list[Choice]:
        places = {position: place for place, position in enumerate(self.nodes)}
        choices = []
        for scope, moves, _ in self.nodes.values():
            terms.question.spend(terms.question.program.payoff.size + len(moves or ()))
            chances: dict[int, Ratio] = {}
            for share, target in moves or ():
                chance = terms.chances[share] if isinstance(share, int) else share
                if chance := chance if scope is None else chance * terms.discount:
                    place = places[target]
                    chances[place] = chances[place] + chance if place in chances else chance
            if scope is None:
                choices.append(Choice(None, Ratio.of(0), chances))
            else:
                fee = None if moves is None else terms.reward
                choices.append(Choice(terms.payoff(scope), fee, chances))
        return choices


def lay_out(question: Question, horizon: Number | None) -> Layout:
    """A depth-first search, which lists each position when it is done with it."""
    program = question.program
    if question.varies_weights:
        evenly = Faces(tuple(question.weights), (1,) * len(question.weights))
        program = program.changing(DRAW, faces=evenly)
    play = play_of(replace(program, payoff=NOTHING), program.payoff)
    way_out = "End the game sooner."
    if grows(program) and program.most_draws == math.inf and horizon is None:
        way_out = (
            "No score could be found above which stopping is best for the whole range, so there "
            "may be endlessly many pieces. Narrow the range, or add max_draws."
        )
    budget = question.budget.advising(way_out)
    found: dict[Position, _Node] = {}
    done: dict[Position, _Node] = {}
    stack = [(play.start, False)]
    size = 0
    while stack:
        position, is_done = stack.pop()
        if is_done:
            done[position] = found[position]
        elif position not in found:
            found[position] = node = _node(play, position, horizon, question.varies_weights)
            stack += [(position, True), *((target, False) for _, target in node.moves or ())]
            size += 1 + len(node.moves or ())
            budget.check(limits.PIECE_MOVES, size)
    is_cut = any(node.has_choice and node.moves is None for node in done.values())
    return Layout(done, horizon if is_cut else None, play)


def _node(play: Play, position: Position, horizon: Number | None, varies: bool) -> _Node:
    actions = play(position)
    if STOP not in actions:
        return _Node(None, _moves(actions[DRAW], varies), has_choice=False)
    assert position.score is not None
    may_draw = DRAW in actions and (horizon is None or position.score <= horizon)
    moves = _moves(actions[DRAW], varies) if may_draw else None
    return _Node(play.view.scope(position), moves, DRAW in actions)


def _moves(action: Effect, varies: bool) -> list[tuple[Share, Position]]:
    if not isinstance(action, Draw):
        assert isinstance(action.state, Position)
        return [(ONE, action.state)]
    assert action.weights
    return [
        (face if varies else Ratio.of(Fraction(weight, action.total)), state)
        for face, (weight, (state, _)) in enumerate(
            zip(action.weights, action.outcomes, strict=True)
        )
        if isinstance(state, Position)
    ]
