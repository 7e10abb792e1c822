"""Checkers, which confirm an answer and share no code with the solver that found it."""

from derive.games.check.endings import confirm_dead_ends, confirm_ending, endless_nodes
from derive.games.check.horizon import allows_cap, gains_without_bound
from derive.games.check.horizon import confirm as confirm_horizon
from derive.games.check.memory import confirm as confirm_memory
from derive.games.check.replay import Replay, Rules, Witness, is_safe_at_the_cap
from derive.games.check.values import Proof

__all__ = [
    "Proof",
    "Replay",
    "Rules",
    "Witness",
    "allows_cap",
    "confirm_dead_ends",
    "confirm_ending",
    "confirm_horizon",
    "confirm_memory",
    "endless_nodes",
    "gains_without_bound",
    "is_safe_at_the_cap",
]
