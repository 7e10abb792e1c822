"""The positions of a file and the moves between them, which the parameter cannot change."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from derive import limits
from derive.algebra.ratio import ONE, Ratio
from derive.games.language import DRAW, NOTHING, STOP, Faces, Play, Position, grows, play_of
from derive.games.language.evaluate import Scope
from derive.games.parametric.coefficients import Terms
from derive.games.parametric.question import Question
from derive.games.rules import Draw, Effect, Number

Share = int | Ratio  # the place of a face whose chance varies, or else the chance itself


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

    def choices(self, terms: Terms) -> list[Choice]:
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
