"""Continuous blackjack: add uniform draws, stand at any time, and go bust above 1."""

from derive.blackjack.solver import chance_against_chasers as chance_against_chasers
from derive.blackjack.solver import seats_seconds as seats_seconds
from derive.blackjack.solver import threshold, win_chance, win_probabilities
from derive.blackjack.solver import threshold_seconds as threshold_seconds
from derive.blackjack.symbolic import Derivation, closed_form, derivation
from derive.blackjack.symbolic import Routes as Routes
from derive.blackjack.symbolic import routes_at_any_threshold as routes_at_any_threshold

__all__ = [
    "Derivation",
    "closed_form",
    "derivation",
    "threshold",
    "win_chance",
    "win_probabilities",
]
