"""The limits on one game. Each is a count, so a game is refused on every machine or on none."""

import math
from dataclasses import KW_ONLY, dataclass, field, replace

from derive import limits
from derive.errors import LimitError

_BITS_IN_A_STEP = 1000  # an operation on longer fractions counts as the square of their length
_SQUARE_UP_TO = 100  # lengths; FLINT's multiplication then takes over, which is nearly linear
_LIFT = "Or lift the limits with --no-limits (in Python, no_limits=True)."


class FractionsTooLong(LimitError):
    """The game itself is within the limits, so proved bounds may serve."""


@dataclass
class Allowance:
    title: str
    _: KW_ONLY
    no_limits: bool
    way_out: str = ""
    subject: str = "game"
    digits: float = field(default=0, init=False)
    steps: float = field(default=0, init=False)

    def advising(self, way_out: str) -> "Allowance":
        """A fresh allowance for the same game, whose refusals give this advice."""
        return replace(self, way_out=way_out)

    def refusal(self, cause: str, kind: type[LimitError] = LimitError) -> LimitError:
        return kind(self.title, f"{cause} {self.way_out} {_LIFT}")

    def most(self, limit: int) -> float:
        return math.inf if self.no_limits else limit

    def check(
        self, count: float, limit: int, unit: str, kind: type[LimitError] = LimitError
    ) -> None:
        if count > self.most(limit):
            raise self.refusal(f"the {self.subject} is past the limit of {limit:,} {unit}.", kind)

    def check_size(self, states: int, outcomes: int) -> None:
        if states > self.most(limits.STATES) or outcomes > self.most(limits.OUTCOMES):
            most = f"{limits.STATES:,} states or {limits.OUTCOMES:,} outcomes"
            raise self.refusal(f"the game is past the limit of {most}.")

    def afford(self, numbers: float, bits: int) -> None:
        """Refuse if there is no room for this many more values."""
        if self.digits + numbers * bits * math.log10(2) > self.most(limits.VALUE_DIGITS):
            cause = f"its values are past the limit of {limits.VALUE_DIGITS:,} digits in all."
            raise self.refusal(cause, FractionsTooLong)

    def hold(self, numbers: float, bits: int, still_to_come: float = 0) -> None:
        """Count the digits of this many more values."""
        # Values can get shorter again, so a forecast counts only once much has been used.
        is_far_on = 4 * self.digits > limits.VALUE_DIGITS
        self.afford(numbers + (still_to_come if is_far_on else 0), bits)
        self.digits += numbers * bits * math.log10(2)

    def spend(self, operations: float, bits: int) -> None:
        """Count operations on fractions in lowest terms, each of which takes a gcd."""
        length = 1 + bits / _BITS_IN_A_STEP
        self.steps += operations * length * min(length, _SQUARE_UP_TO)
        if self.steps > self.most(limits.FRACTION_STEPS):
            cause = f"its exact fractions are past the limit of {limits.FRACTION_STEPS:,} steps."
            raise self.refusal(cause, FractionsTooLong)
