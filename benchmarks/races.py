"""Races to a target: our jobs, and value iteration in NumPy to compare them with."""

import numpy as np

from derive import games
from derive.games.language import from_text

PIG = 'draw = "d6"\nbust = "draw == 1"'
PIGLET = 'draw = [0, 1]\nbust = "draw == 0"'


def _game(turn, target):
    return from_text(f'{turn}\nscore = "sum"\nplayers = 2\ntarget = {target}', "race.toml")


def certified(turn, target, digits):
    return str(games.certify(_game(turn, target), digits).value)


def exact(turn, target):
    return games.solve(_game(turn, target)).value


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
