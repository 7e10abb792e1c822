"""A game's value as an exact formula in one parameter."""

from derive.games.symbolic.piecewise import Piece, Piecewise
from derive.games.symbolic.public import formula
from derive.games.symbolic.reroll import costs_for, reroll_formula
from derive.games.symbolic.roots import Root
from derive.games.symbolic.solving import ask, solve
from derive.games.symbolic.writing import Notation, plain, tex

__all__ = [
    "Notation",
    "Piece",
    "Piecewise",
    "Root",
    "ask",
    "costs_for",
    "formula",
    "plain",
    "reroll_formula",
    "solve",
    "tex",
]
