"""Checkers, which confirm an answer and share no code with the solver that found it."""

from derive.games.checkers.ending import confirm_dead_ends, confirm_ending, endless_nodes
from derive.games.checkers.finite import confirm as confirm_values
from derive.games.checkers.horizon import confirm as confirm_horizon
from derive.games.checkers.horizon import gains_without_bound
from derive.games.checkers.memory import confirm as confirm_memory

__all__ = [
    "confirm_dead_ends",
    "confirm_ending",
    "confirm_horizon",
    "confirm_memory",
    "confirm_values",
    "endless_nodes",
    "gains_without_bound",
]
