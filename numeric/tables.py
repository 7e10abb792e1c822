"""A game's plain rules as arrays of floats. No horizon or other shortcut of a solver is used."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.errors import InputError, LimitError
from derive.games.language import FileGame, under_rule
from derive.games.rules import Draw, Effect, Ending, Game, Outcome, Rule, chosen_by

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MOST_OUTCOMES = 1_000_000
_LARGE_DRAW = 50


@dataclass(frozen=True)
class Table:
    seats: Indices  # for each state, from 0
    owners: Indices  # for each action, its state
    starts: Indices  # for each action, its first outcome; then the number of outcomes
    chances: Floats  # for each outcome
    targets: Indices  # for each outcome; one past the last state is the end
    rewards: Floats  # for each outcome and seat
    discounts: Floats  # for each action, the factor on what follows it
    explored: int  # the states from this one on were made to stop, as the table had grown too large


def following(game: Game, rule: Rule, stop_after: int | None = None) -> Table:
    """The table in which each state has only the action that ``rule`` names."""
    return under_rule(game, rule, partial(tabulate, stop_after=stop_after))


def tabulate(game: Game, rule: Rule | None, stop_after: int | None = None) -> Table:
    """The states in order of distance. After ``stop_after`` outcomes, the rest have to stop."""
    if isinstance(game, FileGame) and game.spec.law:
        problem = "continuous draws have no table of states. Use games.certify, or report build."
        raise InputError(game.spec.place, problem)
    if isinstance(game, FileGame) and game.spec.hidden:
        problem = "hidden scores have no one best play. Use games.certify, or report build."
        raise InputError(game.spec.place, problem)
    states: list[Any] = [game.start]
    index: dict[Any, int] = {Ending.END: -1, Ending.BUST: -1, game.start: 0}
    seats = []
    owners = []
    starts = [0]
    targets: list[int] = []
    chances: list[float] = []
    rewards: list[float] = []
    discounts = []
    discount = float(game.discount)
    explored = 0
    for number, state in enumerate(states):
        is_beyond = stop_after and len(targets) > stop_after
        actions, seat = _offered(game, state, None if is_beyond else rule)
        if is_beyond:
            actions = [action for action in actions if _simply_ends(action)] or actions
            actions = actions[:1] if rule else actions
        elif len(targets) > MOST_OUTCOMES:
            raise LimitError(game.title, f"the game has over {MOST_OUTCOMES:,} outcomes")
        else:
            explored += 1
        seats.append(seat - 1)
        for action in actions:
            if isinstance(action, Outcome):
                action = Draw((action,))
            elif action is not state and len(action.outcomes) >= _LARGE_DRAW:
                action = Draw((Outcome(action, 0),), is_instant=True)
            discounts.append(1.0 if action.is_instant else discount)
            weights = action.whole_weights
            total = sum(weights)
            chances += [weight / total for weight in weights]
            for target, reward in action.outcomes:
                if index.setdefault(target, len(states)) == len(states):
                    states.append(target)
                targets.append(index[target])
                amounts = reward if isinstance(reward, tuple) else [reward] * game.players
                rewards += map(float, amounts)
            owners.append(number)
            starts.append(len(targets))
    return Table(
        np.array(seats),
        np.array(owners),
        np.array(starts),
        np.array(chances),
        np.array(targets) % (len(states) + 1),
        np.array(rewards).reshape(-1, game.players),
        np.array(discounts),
        explored,
    )


def _offered(game: Game, state: Any, rule: Rule | None) -> tuple[list[Effect], int]:
    if isinstance(state, Draw):  # a large draw stands in for a state, to be listed only once
        return [state], 1
    offered = game.actions(state)
    if rule and len(offered) > 1:
        offered = {"": offered[chosen_by(rule, state, offered)]}
    return list(offered.values()), game.turn(state) if game.turn and game.players > 1 else 1


def _simply_ends(action: Effect) -> bool:
    return isinstance(action, Outcome) and isinstance(action.state, Ending)
