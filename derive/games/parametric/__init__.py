"""A game's value as an exact formula in one parameter."""

from derive.games.parametric.piecewise import Piece, Piecewise
from derive.games.parametric.public import formula
from derive.games.parametric.reroll import costs_for, reroll_formula
from derive.games.parametric.roots import Root
from derive.games.parametric.solving import ask, solve
from derive.games.parametric.writing import Notation, plain, tex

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
