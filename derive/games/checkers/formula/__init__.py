"""Confirming a formula in a parameter, over whole intervals and with no code from its solver."""

from derive.games.checkers.formula.intervals import End
from derive.games.checkers.formula.pieces import Claim, Piece, Stretch, confirm
from derive.games.checkers.formula.reroll import RerollPiece, confirm_reroll

__all__ = ["Claim", "End", "Piece", "RerollPiece", "Stretch", "confirm", "confirm_reroll"]
