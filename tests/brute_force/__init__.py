"""An oracle for finite games. It follows the manual, and shares nothing with the package."""

from tests.brute_force.files import best_of_file, faces_of, settled_draws
from tests.brute_force.solving import (
    BUST,
    END,
    Action,
    Best,
    NeverEnds,
    Outcome,
    Play,
    TableGame,
    Unbounded,
)

__all__ = [
    "BUST",
    "END",
    "Action",
    "Best",
    "NeverEnds",
    "Outcome",
    "Play",
    "TableGame",
    "Unbounded",
    "best_of_file",
    "faces_of",
    "settled_draws",
]
