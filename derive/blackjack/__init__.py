"""Continuous blackjack: add uniform draws, stand at any time, and go bust above 1."""

from derive.blackjack.solver import threshold, win_probabilities
from derive.blackjack.symbolic import Derivation, closed_form, derivation

__all__ = ["Derivation", "closed_form", "derivation", "threshold", "win_probabilities"]
