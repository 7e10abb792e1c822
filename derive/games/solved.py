"""What every solver tells a report, beyond the public solution."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from derive.certified import Enclosure
from derive.errors import ProofError
from derive.games.rules import Game
from derive.games.solution import Solution, Value

HANGS_ON_A_CLOSE_CALL = "it hangs on a choice that is too close to call."


class Scored(NamedTuple):
    """A rule's value and its loss, exact or certified."""

    value: Value
    loss: Value


class Analysis(ABC):
    """A game solved once: exactly where that is within the limits, and else to some digits."""

    solution: Solution[Value]
    is_exact: bool

    @property
    @abstractmethod
    def thresholds(self) -> Mapping[str, int | Value]:
        """Where to stop, by names such as "stop_at" and "stop_at.draw.2"."""

    @abstractmethod
    def score_rule(self, game: Game) -> Scored:
        """Score the rule of this game's file, or of a ``game`` that differs only in its rule."""


def shortfall(best: Enclosure, ruled: Enclosure) -> Enclosure:
    """A rule's loss, where more is better. A gain would show that the best play is wrong."""
    if best[1] < ruled[0]:
        raise ProofError("a rule does better than what was found as the best play")
    return best[0] - ruled[1], best[1] - ruled[0]
