"""Any stopping game, from a few lines of Python or a game file, exactly or to proved digits.

``__all__`` is public. ``kind_of`` and ``solved_game`` are for the reports.
"""

from typing import TYPE_CHECKING

from derive.games.language import Position, define, load
from derive.games.language.dice import chances as dice
from derive.games.race_rules import RacePosition, race
from derive.games.rules import Game, bust, chance, end, go, uniform, weighted
from derive.games.solution import Score, Solution
from derive.games.solvers import certify, score, solve
from derive.games.solvers import kind_of as kind_of
from derive.games.solvers import solved_game as solved_game

if TYPE_CHECKING:
    from derive.games.parametric import formula
else:

    def __getattr__(name):
        """Few runs need a formula, so its solver and its checker are loaded on first use."""
        if name != "formula":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from derive.games.parametric import formula

        return formula


__all__ = [
    "Game",
    "Position",
    "RacePosition",
    "Score",
    "Solution",
    "bust",
    "certify",
    "chance",
    "define",
    "dice",
    "end",
    "formula",
    "go",
    "load",
    "race",
    "score",
    "solve",
    "uniform",
    "weighted",
]
