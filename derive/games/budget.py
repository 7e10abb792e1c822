"""What one game has used of its limits."""

import math
from collections import defaultdict
from dataclasses import KW_ONLY, dataclass, field, replace

from derive import limits
from derive.errors import LimitError
from derive.limits import Limit

_BITS_IN_A_STEP = 1000  # an operation on longer fractions counts as the square of their length
_SQUARE_UP_TO = 100  # lengths; FLINT's multiplication then takes over, which is nearly linear
LIFT = "Or lift the limits with --no-limits (in Python, no_limits=True)."


@dataclass
class Budget:
    title: str
    _: KW_ONLY
    no_limits: bool
    way_out: str = ""
    subject: str = "game"
    used: dict[str, float] = field(default_factory=lambda: defaultdict(float), init=False)

    def advising(self, way_out: str) -> "Budget":
        """A fresh budget for the same game, whose refusals give this advice."""
        return replace(self, way_out=way_out)

    def check(self, limit: Limit, amount: float) -> None:
        """Refuse if there is no room for this much more."""
        if self.used[limit.unit] + amount > limit and not self.no_limits:
            raise self.refusal(limit)

    def charge(self, limit: Limit, amount: float) -> None:
        self.check(limit, amount)
        self.used[limit.unit] += amount

    def refusal(self, limit: Limit, cause: str = "") -> LimitError:
        problem = f"the {self.subject} is past the limit of {limit:,} {limit.unit}{cause}."
        return limit.error(self.title, f"{problem} {self.way_out} {LIFT}", limit)

    def check_size(self, states: int, outcomes: int) -> None:
        self.check(limits.STATES, states)
        self.check(limits.OUTCOMES, outcomes)

    def afford(self, numbers: float, bits: int) -> None:
        """Refuse if there is no room for this many more values."""
        self.check(limits.VALUE_DIGITS, numbers * bits * math.log10(2))

    def hold(self, numbers: float, bits: int, still_to_come: float = 0) -> None:
        """Charge the digits of this many more values."""
        # Values can get shorter again, so a forecast counts only once much has been used.
        if 4 * self.used[limits.VALUE_DIGITS.unit] > limits.VALUE_DIGITS:
            self.afford(numbers + still_to_come, bits)
        self.charge(limits.VALUE_DIGITS, numbers * bits * math.log10(2))

    def spend(self, operations: float, bits: int) -> None:
        """Charge operations on fractions in lowest terms, each of which takes a gcd."""
        length = 1 + bits / _BITS_IN_A_STEP
        self.charge(limits.FRACTION_STEPS, operations * length * min(length, _SQUARE_UP_TO))
