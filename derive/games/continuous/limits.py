"""What a continuous game may ask for. Each is a count, and all but the degree can be lifted."""

from dataclasses import dataclass

from derive import limits

DEGREE = 24  # of a formula
DIGITS = 2_000
DRAWS = 2_000  # that the rules tell apart
PIECES = 2_000  # of one function
WORK = 200_000  # steps on one piece, at 30 digits

_BITS_AT_30_DIGITS = 200


@dataclass(frozen=True)
class Allowance:
    place: str
    is_lifted: bool

    def check(self, size: int, limit: int, unit: str, way_out: str) -> None:
        if not self.is_lifted:
            limits.check(self.place, size, limit, unit, f"{way_out}, or lift the limits.")

    def check_work(self, steps: int, bits: int) -> None:
        """The degree and the length of the coefficients both grow with the precision."""
        work = steps * max(bits, _BITS_AT_30_DIGITS) ** 2 // _BITS_AT_30_DIGITS**2
        way_out = "Ask for fewer digits, draws or players, lower the ceiling"
        self.check(work, WORK, "steps of work", way_out)
