"""A whole formula in a parameter, beside solving the game at many settings of it."""

from fractions import Fraction

from derive import games
from derive.games.language import from_text, with_parameters

SETTINGS = 1_000
_HIGHEST_COST = 50  # from 49.5 on, the first roll of a d100 is always kept
_COSTS = [Fraction(_HIGHEST_COST * step, SETTINGS - 1) for step in range(SETTINGS)]


def _game():
    return from_text('draw = "d100"\nscore = "latest"', "d100.toml")


def whole():
    """Found and checked by the general method. Reading it off at each cost is timed too."""
    return list(map(games.formula(_game(), "cost", low=0, high=_HIGHEST_COST), _COSTS))


def one_by_one():
    game = _game()
    return [games.solve(with_parameters(game, {"cost": cost})).value for cost in _COSTS]
