"""Unfolding the one turn of a race, until a player could bank so many points."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise, starmap
from math import gcd
from operator import itemgetter
from typing import Any

import numpy as np

from derive import limits
from derive.errors import InputError
from derive.games import check
from derive.games.budget import Budget
from derive.games.check.turn import confirm as confirm_turn
from derive.games.finite import from_python, structure
from derive.games.graph import NO_STATE, Graph
from derive.games.language import Play
from derive.games.race_rules import RaceRules, leading
from derive.games.races.model import Move, Turn
from derive.games.rules import ActionName, Draw, Effect, Ending, Game, Number, Outcome, State
from derive.inputs import describe, quote

_REWARD = itemgetter(1)


@dataclass(frozen=True, slots=True, repr=False)
class _Collecting:
    """A state with the rewards so far. One with none stands for itself."""

    state: State
    collected: Number

    def __str__(self) -> str:
        return describe(self.state)

    def __repr__(self) -> str:
        return quote(self.state)


def _parts(stage: State) -> tuple[State, Number]:
    return (stage.state, stage.collected) if type(stage) is _Collecting else (stage, 0)


class Unfolding:
    """It can be asked for ever higher caps, and reads the rules of each state only once."""

    def __init__(self, rules: RaceRules, budget: Budget) -> None:
        if isinstance(rules.turn.actions, Play):
            check.confirm_memory(rules.turn.actions)
        actions = cache(rules.turn.actions)
        self.rules = replace(rules, turn=replace(rules.turn, actions=actions))
        self.starts = rules.target**rules.players * (2 if rules.ending == "round" else 1)
        budget.check(limits.RACE_STARTS, self.starts)
        self.budget = budget.advising("Lower the target, or end the turn sooner.")

    def turn(self, cap: int) -> Turn:
        self._cap = cap
        self._outcomes = 0
        self._staying: dict[tuple[State, ActionName], Number] = {}
        game = Game(self.rules.turn.start, self._actions)
        graph = structure.searched(from_python.unfold(game, self.budget))
        _refuse_cycles(graph)
        turn = self._listed(graph)
        confirm_turn(turn, self.rules)
        if turn.results == [0]:
            problem = "no turn can bank a point, so the race would never end."
            raise InputError(self.rules.place, problem)
        return turn

    def _actions(self, stage: State) -> dict[ActionName, Effect]:
        """The turn's own, with all of its rewards put off until it ends."""
        state, collected = _parts(stage)
        offered = dict(self.rules.offered(state, self._cap - collected))
        for name, action in offered.items():
            if collected or not _is_unpaid(action):
                action = leading(action, partial(self._after, state, collected))
            if isinstance(action, Draw):
                self._outcomes += len(action.outcomes) - 1
                action = self._leaving(action, stage, name)
            offered[name] = action
        self._outcomes += len(offered)
        self.budget.check(limits.RACE_TURN_OUTCOMES, self._outcomes)
        self.budget.check(limits.RACE_OUTCOMES, self._outcomes * (self.starts + self._cap))
        return offered

    def _after(self, state: State, collected: Number, outcome: Outcome) -> Outcome:
        collected += self.rules.reward(state, outcome)
        if isinstance(outcome.state, Ending):
            return Outcome(outcome.state, min(self.rules.points(state, collected), self._cap))
        return Outcome(_Collecting(outcome.state, collected) if collected else outcome.state, 0)

    def _leaving(self, draw: Draw, stage: State, name: ActionName) -> Draw:
        """A draw that changes nothing is made again, so only the others count."""
        if (stage, 0) not in draw.outcomes:
            return draw
        weights = draw.whole_weights
        kept = [pair for pair in zip(draw.outcomes, weights, strict=True) if pair[0] != (stage, 0)]
        if not kept:
            return draw
        outcomes, left = zip(*kept, strict=True)
        self._staying[stage, name] = 1 - Fraction(sum(left), sum(weights))
        return Draw(outcomes, left, sum(left))

    def _listed(self, graph: Graph) -> Turn:
        has_state = graph.origins != NO_STATE
        found = iter(graph.states.representatives(graph.origins[has_state]))
        stages = [next(found) if flag else graph for flag in has_state.tolist()]
        points = graph.amounts.numerators[0].astype(np.intp)[graph.rewards]
        targets = np.where(graph.targets < graph.size, graph.targets, ~points).tolist()
        weights = graph.weights.tolist()
        first = graph.first_outcome.tolist()
        busting = np.add.reduceat(graph.weights * (graph.targets > graph.size), first[:-1]).tolist()
        is_draw = graph.is_draw.tolist()
        offered = list(starmap(range, pairwise(graph.first_action.tolist())))
        moves = []
        in_hand = [0] * graph.size
        banking = [each[0] for each in offered]
        for move, node in enumerate(graph.action_nodes.tolist()):
            merged: dict[int, int] = {}
            for outcome in range(first[move], first[move + 1]):
                merged[targets[outcome]] = merged.get(targets[outcome], 0) + weights[outcome]
            name = graph.name(move)
            stays = self._staying.get((stages[node], name), 0) if self._staying else 0
            common = gcd(busting[move], *merged.values())
            outcomes = tuple([(weight // common, to) for to, weight in merged.items()])
            total = sum(merged.values()) // common
            moves.append(Move(node, name, outcomes, total, busting[move] // common, stays))
            if not is_draw[move] and ~outcomes[0][1] > in_hand[node]:
                in_hand[node] = ~outcomes[0][1]
                banking[node] = move
        states = [None if stage is graph else _parts(stage) for stage in stages]
        return Turn(states, moves, offered, in_hand, banking, self._cap)


def _is_unpaid(action: Any) -> bool:
    """What is ill-formed counts as paid, and is left for the unfolding to name."""
    try:
        return not any(map(_REWARD, action.outcomes))
    except (AttributeError, TypeError, LookupError):
        return False


def _refuse_cycles(graph: Graph) -> None:
    returns = graph.targets <= graph.sources
    if returns.any():
        state = graph.name_one_of(np.union1d(graph.sources[returns], graph.targets[returns]))
        problem = f"a turn can return to {state}, and within a race's turn no state may come back."
        raise InputError(graph.title, f"{problem} Limit the number of draws.")
