"""A game's value as an exact formula in one parameter."""

from derive.algebra.roots import Root
from derive.games.parametric.answer import formula
from derive.games.parametric.notations import Notation, plain, tex
from derive.games.parametric.pieces import Piece, Pieces
from derive.games.parametric.reroll import costs_for, reroll_formula
from derive.games.parametric.solver import ask, solve

__all__ = [
    "Notation",
    "Piece",
    "Pieces",
    "Root",
    "ask",
    "costs_for",
    "formula",
    "plain",
    "reroll_formula",
    "solve",
    "tex",
]
