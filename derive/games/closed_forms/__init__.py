"""The equations that are particular to a game, derived from its rules. This imports SymPy."""

from derive.games.closed_forms.indifference import Indifference
from derive.games.closed_forms.recurrence import Recurrence
from derive.games.closed_forms.steps import Balance, LookAhead, balance, look_ahead
from derive.games.closed_forms.terms import Chain, Parameter
from derive.games.closed_forms.threshold import Equation

__all__ = [
    "Balance",
    "Chain",
    "Equation",
    "Indifference",
    "LookAhead",
    "Parameter",
    "Recurrence",
    "balance",
    "look_ahead",
]
