"""Exact and certified answers to "when should I stop?", and the derivations behind them."""

from derive import blackjack, d20, games, new21
from derive.certified import Certified
from derive.errors import InputError, LimitError

__all__ = ["Certified", "InputError", "LimitError", "blackjack", "d20", "games", "new21"]
