"""Any finite stopping game, solved exactly, from a few lines of Python or a game file."""

from derive.games.finite.engine import score, solve
from derive.games.language.loading import load
from derive.games.language.play import Position
from derive.games.rules import Game, bust, chance, end, go, uniform
from derive.games.solution import Score, Solution

__all__ = [
    "Game",
    "Position",
    "Score",
    "Solution",
    "bust",
    "chance",
    "end",
    "go",
    "load",
    "score",
    "solve",
    "uniform",
]
