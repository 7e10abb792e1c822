"""Confirming a formula in a parameter, over whole intervals and with no code from its solver."""

from derive.games.check.parametric.interval_signs import End
from derive.games.check.parametric.pieces import Claim, Piece, Stretch, confirm
from derive.games.check.parametric.reroll import RerollPiece, confirm_reroll

__all__ = ["Claim", "End", "Piece", "RerollPiece", "Stretch", "confirm", "confirm_reroll"]
