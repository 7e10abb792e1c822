"""Independent evidence in floats. It replays the rules, and shares no mathematics with derive."""

from numeric import blackjack, d20, games, new21
from numeric.estimate import Estimate

__all__ = ["Estimate", "blackjack", "d20", "games", "new21"]
