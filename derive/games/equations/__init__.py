"""The equations that are particular to a game, derived from its rules. This imports SymPy."""

from derive.games.equations.steps import Balance, LookAhead, balance, look_ahead

__all__ = ["Balance", "LookAhead", "balance", "look_ahead"]
