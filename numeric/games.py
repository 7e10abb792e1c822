"""Any game by value iteration in floats, and by playing it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.errors import LimitError
from derive.games.rules import Action, Draw, Ending, Game, Outcome, Rule
from numeric.estimate import TRIALS, Estimate, estimate, generator

__all__ = ["simulate", "value_iteration"]

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_MOST_OUTCOMES = 1_000_000
_MOST_SWEPT = 1_000_000_000  # outcomes, over all the sweeps of value iteration
_MOST_PLAYED = 100_000_000  # moves, over all the games of a simulation
_ROUND = 1000  # NumPy's fixed cost for a sweep or a move, in the same units
_LARGE_DRAW = 50


def value_iteration(game: Game) -> tuple[float, ...]:
    """The value to each seat, approached from the worst side so that endless play never counts."""
    from scipy import sparse

    table = _tabulate(game, None)
    size, sign = len(table.seats), -1 if game.minimize else 1
    if table.chances.min() < 1e-12:
        raise LimitError(game.title, "a chance is too small for floats")
    action = np.repeat(np.arange(len(table.owners)), np.diff(table.starts))
    step = sparse.csr_array((table.chances, (action, table.targets)), (len(table.owners), size + 1))
    rewards = sign * np.add.reduceat(table.chances[:, None] * table.rewards, table.starts[:-1])
    first = np.searchsorted(table.owners, np.arange(size))
    rows, seats = np.arange(len(table.owners)), table.seats[table.owners]
    scale = float(np.abs(table.rewards).max()) or 1.0
    values = np.full((size + 1, game.players), -1e12 * scale)
    values[size] = 0
    # Later seats' ties decide earlier seats' values, so rounding must not break them.
    slack = 1e-13 if game.players > 1 else 0
    cancels = scale if table.rewards.min() < 0 else 0
    for _ in range(
        _MOST_SWEPT // (game.players * len(table.targets) + 5 * len(rows) + 10 * _ROUND)
    ):
        worths = rewards + step @ values
        own = worths[rows, seats]
        best = np.maximum.reduceat(own, first)[table.owners]
        is_best = own >= best - slack * (np.abs(best) + cancels)
        chosen = worths[np.minimum.reduceat(np.where(is_best, rows, len(rows)), first)]
        settled = np.abs(chosen - values[:size]) <= 1e-15 * (np.abs(chosen) + scale)
        values[:size] = chosen
        if settled.all() and chosen.min() > -1e9 * scale:
            return tuple(sign * float(value) for value in values[0])
    raise LimitError(game.title, "value iteration would take too many sweeps")


def simulate(
    game: Game, rule: Rule, *, trials: int = TRIALS, seed: int = 0
) -> tuple[Estimate, ...]:
    """Each seat's mean result when ``rule`` names the action in every state."""
    return tuple(estimate(results, seed) for results in play(game, rule, trials, seed).T)


def play(game: Game, rule: Rule, trials: int, seed: int) -> Floats:
    """The result of each game, with a column for each seat."""
    random, table = generator(trials, seed), _tabulate(game, rule)
    ended = len(table.seats)
    # Each state has one action, so state s owns the stretch from s to s + 1.
    bounds = np.concatenate(
        [
            s + np.cumsum(shares)
            for s, shares in enumerate(np.split(table.chances, table.starts[1:-1]))
        ]
    )
    totals, playing = np.zeros((trials, game.players)), np.arange(trials)
    states, moves = np.zeros(trials, dtype=np.intp), 0
    while playing.size:
        if (moves := moves + playing.size + _ROUND) > _MOST_PLAYED:
            raise LimitError(game.title, "the games are too long to simulate")
        drawn = np.searchsorted(bounds, states + random.random(playing.size), side="right")
        drawn = drawn.clip(table.starts[states], table.starts[states + 1] - 1)
        totals[playing] += table.rewards[drawn]
        states = table.targets[drawn]
        playing, states = playing[states != ended], states[states != ended]
    return totals


@dataclass(frozen=True)
class _Table:
    seats: Indices  # for each state, from 0
    owners: Indices  # for each action, its state
    starts: Indices  # for each action, its first outcome; then the number of outcomes
    chances: Floats  # for each outcome
    targets: Indices  # for each outcome; one past the last state is the end
    rewards: Floats  # for each outcome and seat


def _tabulate(game: Game, rule: Rule | None) -> _Table:
    game = game._finite()
    states: list[Any] = [game.start]
    index: dict[Any, int] = {Ending.END: -1, Ending.BUST: -1, game.start: 0}
    seats, owners, starts, targets = [], [], [0], []
    chances: list[float] = []
    rewards: list[float] = []
    actions: list[Action]
    for number, state in enumerate(states):
        if isinstance(state, Draw):  # a large draw stands in for a state, to be listed only once
            actions, seat = [state], 1
        else:
            offered = game.actions(state)
            actions = [offered[rule(state)]] if rule else list(offered.values())
            seat = game.turn(state) if game.turn and game.players > 1 else 1
        seats.append(seat - 1)
        for action in actions:
            if isinstance(action, Outcome):
                action = Draw((action,))
            elif action is not state and len(action.outcomes) >= _LARGE_DRAW:
                action = Draw((Outcome(action, 0),))
            count = len(action.outcomes)
            chances += map(float, action.chances) if action.chances else [1 / count] * count
            for target, reward in action.outcomes:
                if index.setdefault(target, len(states)) == len(states):
                    states.append(target)
                targets.append(index[target])
                rewards += map(
                    float, reward if isinstance(reward, tuple) else [reward] * game.players
                )
            owners.append(number)
            starts.append(len(targets))
        if len(targets) > _MOST_OUTCOMES:
            raise LimitError(game.title, f"the game has over {_MOST_OUTCOMES:,} outcomes")
    return _Table(
        np.array(seats),
        np.array(owners),
        np.array(starts),
        np.array(chances),
        np.array(targets) % (len(states) + 1),
        np.array(rewards).reshape(-1, game.players),
    )
