"""The equations that are particular to a game, derived from its rules. This imports SymPy."""

from derive.games.equations.conditions import Chain
from derive.games.equations.recurrence import Recurrence
from derive.games.equations.steps import Balance, LookAhead, balance, look_ahead
from derive.games.equations.threshold import Equation

__all__ = ["Balance", "Chain", "Equation", "LookAhead", "Recurrence", "balance", "look_ahead"]
