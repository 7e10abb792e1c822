"""What a continuous game may ask for. Each is a count, and all but the degree can be lifted."""

from derive.games.allowance import Allowance

DEGREE = 24  # of a formula
DIGITS = 2_000
DRAWS = 2_000  # that the rules tell apart
PIECES = 2_000  # of one function
WORK = 200_000  # steps on one piece, at 30 digits

_BITS_AT_30_DIGITS = 200


def check_work(allowance: Allowance, steps: int, bits: int) -> None:
    """The degree and the length of the coefficients both grow with the precision."""
    work = steps * max(bits, _BITS_AT_30_DIGITS) ** 2 // _BITS_AT_30_DIGITS**2
    way_out = "Ask for fewer digits, draws or players, or lower the ceiling."
    allowance.advising(way_out).check(work, WORK, "steps of work")
