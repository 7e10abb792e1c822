"""The checker for continuous draws. docs/guarantees.md has its argument."""

from derive.games.check.continuous.curves import NOTHING, Curve, between
from derive.games.check.continuous.hidden import Claim, Equilibrium, scores_at
from derive.games.check.continuous.rules import Rules
from derive.games.check.continuous.seats import Table
from derive.games.check.continuous.turn import Choice, Stretch, Turn

__all__ = [
    "NOTHING",
    "Choice",
    "Claim",
    "Curve",
    "Equilibrium",
    "Rules",
    "Stretch",
    "Table",
    "Turn",
    "between",
    "scores_at",
]
