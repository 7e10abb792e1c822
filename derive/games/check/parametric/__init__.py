"""Confirming a formula in a parameter, over whole intervals and with no code from its solver."""

from derive.games.check.parametric.interval_signs import End
from derive.games.check.parametric.pieces import (
    Claim,
    ClaimedPiece,
    ClaimedStretch,
    RerollPiece,
    confirm,
    confirm_reroll,
)

__all__ = [
    "Claim",
    "ClaimedPiece",
    "ClaimedStretch",
    "End",
    "RerollPiece",
    "confirm",
    "confirm_reroll",
]
