"""Unfolding the one turn of a race, as far as a player with nothing banked could take it."""

from collections import Counter
from dataclasses import replace
from math import gcd
from typing import NamedTuple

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


class _Stage(NamedTuple):
    state: State
    collected: Number

    def __str__(self) -> str:
        return describe(self.state)

    def __repr__(self) -> str:
        return quote(self.state)


def unfold(rules: RaceRules, budget: Budget) -> Turn:
    if isinstance(rules.turn.actions, Play):
        check.confirm_memory(rules.turn.actions)
    witness = check.Witness(rules.turn.actions, every=1)
    rules = replace(rules, turn=replace(rules.turn, actions=witness))
    starts = rules.target**rules.players
    budget.check(limits.RACE_STARTS, starts)
    budget = budget.advising("Lower the target, or end the turn sooner.")
    outcomes = 0

    def actions(stage: _Stage) -> dict[ActionName, Effect]:
        """The turn's own, with all of its rewards put off until it ends."""
        nonlocal outcomes

        def after(outcome: Outcome) -> Outcome:
            collected = stage.collected + rules.reward(stage.state, outcome)
            if isinstance(outcome.state, Ending):
                return Outcome(Ending.END, min(rules.points(stage.state, collected), rules.target))
            return Outcome(_Stage(outcome.state, collected), 0)

        offered = rules.offered(stage.state, rules.target - stage.collected)
        outcomes += sum(len(a.outcomes) if isinstance(a, Draw) else 1 for a in offered.values())
        budget.check(limits.RACE_TURN_OUTCOMES, outcomes)
        budget.check(limits.RACE_OUTCOMES, outcomes * starts)
        return {name: leading(action, after) for name, action in offered.items()}

    graph = structure.searched(
        from_python.unfold(Game(_Stage(rules.turn.start, 0), actions), budget)
    )
    _refuse_cycles(graph)
    turn = _listed(graph)
    confirm_turn(turn, rules)
    if turn.results == [0]:
        raise InputError(rules.place, "no turn can bank a point, so the race would never end.")
    return turn


def _refuse_cycles(graph: Graph) -> None:
    returns = graph.targets <= graph.sources
    if returns.any():
        state = graph.name_one_of(np.union1d(graph.sources[returns], graph.targets[returns]))
        problem = f"a turn can return to {state}, and within a race's turn no state may repeat."
        raise InputError(graph.title, f"{problem} Limit the number of draws.")


def _listed(graph: Graph) -> Turn:
    points = graph.amounts.numerators[0].tolist()
    targets = [
        to if to < graph.size else ~points[row]
        for to, row in zip(graph.targets.tolist(), graph.rewards.tolist(), strict=True)
    ]
    weights = graph.weights.tolist()
    first = graph.first_outcome.tolist()
    offered = list(map(graph.actions, range(graph.size)))
    moves = []
    in_hand = [0] * graph.size
    banking = [each[0] for each in offered]
    for move, node in enumerate(graph.action_nodes.tolist()):
        merged: Counter[int] = Counter()
        for outcome in range(first[move], first[move + 1]):
            merged[targets[outcome]] += weights[outcome]
        common = gcd(*merged.values())
        outcomes = tuple((weight // common, to) for to, weight in merged.items())
        moves.append(Move(node, graph.name(move), outcomes, merged.total() // common))
        if not graph.is_draw[move] and ~outcomes[0][1] > in_hand[node]:
            in_hand[node] = ~outcomes[0][1]
            banking[node] = move
    has_state = graph.origins != NO_STATE
    found = iter(graph.states.representatives(graph.origins[has_state]))
    states = [next(found) if flag else None for flag in has_state.tolist()]
    return Turn(states, moves, offered, in_hand, banking)
