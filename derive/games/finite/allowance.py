"""A count of exact arithmetic that stops a game whose numbers or cycles have grown too large."""

from derive import limits
from derive.errors import LimitError


class Budget:
    """It adds up estimates and reads no clock, so a game is refused on every machine or none."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.seconds = 0.0

    def spend(self, operations: float, bits: int) -> None:
        self.seconds += operations * (5e-7 + 8e-11 * bits**1.5)
        if self.seconds > limits.GAME_SECONDS:
            raise LimitError(
                self.title,
                f"its exact numbers grow too large: past the limit of {limits.GAME_SECONDS} "
                "seconds of estimated arithmetic. End the game sooner, or use simpler chances.",
            )
