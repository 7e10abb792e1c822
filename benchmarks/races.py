"""Races to a target: our jobs, and value iteration in NumPy to compare them with."""

import runpy

import numpy as np

from benchmarks.ours import EXAMPLES
from derive import games
from derive.games.language import from_text

PIG = 'draw = "d6"\nbust = "draw == 1"'
PIGLET = 'draw = [0, 1]\nbust = "draw == 0"'
ROUND = '\nending = "round"'


def _game(turn, target):
    return from_text(f'{turn}\nscore = "sum"\nplayers = 2\ntarget = {target}', "race.toml")


def certified(turn, target, digits):
    return str(games.certify(_game(turn, target), digits).value)


def exact(turn, target):
    return games.solve(_game(turn, target)).value


def zombie_dice(digits):
    game = runpy.run_path(str(EXAMPLES / "zombie-dice.py"))["game"]()
    return str(games.certify(game, digits).value)


def iterated_pig(target, tolerance=1e-14):
    """In place, from the highest turn total down, for all banked scores at once."""
    wins = np.ones((target + 6, target, target))  # by turn total, own bank and the opponent's
    wins[0] = 0.5
    while True:
        holds = np.ascontiguousarray(1 - wins[0].T)
        before = wins[0].copy()
        for total in [*range(target - 1, 1, -1), 0]:
            short = target - total  # with more banked, this total has won
            rolls = wins[total + 2 : total + 7, :short].sum(axis=0, out=wins[total, :short])
            rolls += holds[:short]
            rolls *= 1 / 6
            if total:
                np.maximum(rolls, holds[total:], out=rolls)
        if abs(wins[0] - before).max() < tolerance:
            return wins[0, 0, 0]


def _turn_of_pig(wins, holds, stop_at):
    """``holds`` is by the total banked and the opponent's bank."""
    banks = wins.shape[1]
    for total in [*range(stop_at + 5, 1, -1), 0]:
        short = min(max(stop_at - total, 0), banks)
        wins[total, short:] = holds[total + short : total + banks]
        rolls = wins[total + 2 : total + 7, :short].sum(axis=0, out=wins[total, :short])
        rolls += holds[:short]
        rolls *= 1 / 6
        if total:
            np.maximum(rolls, holds[total : total + short], out=rolls)
    return wins[0]


def iterated_round(target, horizon, tolerance=1e-14):
    """The same with the round finished. It is told where the first seat stops."""
    top = horizon + 6
    lead = np.arange(top + target + 12)[:, None] - np.arange(top)
    last = _turn_of_pig(np.empty((top + 7, 1, top)), (np.sign(lead) + 1) / 2, top)[0]
    holds = np.ones((2, len(lead), target))
    holds[0, target:top] = 1 - last[np.arange(target, top)[:, None] - np.arange(target)]
    wins = np.full((2, top, target, target), 0.5)
    while True:
        before = wins[0, 0].copy()
        for seat, stop_at in enumerate([horizon, target]):
            holds[seat, :target] = 1 - wins[1 - seat, 0].T
            _turn_of_pig(wins[seat], holds[seat], stop_at)
        if abs(wins[0, 0] - before).max() < tolerance:
            return wins[0, 0, 0, 0]
