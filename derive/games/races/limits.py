"""The limits on a race. Each is a count, and ``no_limits`` lifts them all. See docs/races.md."""

STARTS = 1_000_000  # pairs of banked scores
TURN_OUTCOMES = 200_000
OUTCOMES = 2_000_000_000  # those of the turn, once for each start
RULE_CALLS = 10_000_000
CLOSE_OUTCOMES = 20_000_000  # those that floats leave to long integers
VALUE_DIGITS = 600_000_000
FRACTION_DIGITS = 600_000_000  # in all that are held or compared; past it, digits are certified
STRATEGY = 30_000_000  # positions
ROWS = 1_100_000
ROW_DIGITS = 100_000_000

COMPARED = "outcomes to be compared in long integers"
