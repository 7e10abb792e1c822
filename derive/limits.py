"""Every limit on what may be asked for. Each is a count, so it holds on every machine or on none.

docs/limits.md is made from this table.
"""

import math
from typing import Any

from derive.digits import brief
from derive.errors import FractionsTooLong, LimitError


class Limit(int):
    """The most of some ``unit`` that is allowed. The manual adds the ``remark``."""

    unit: str
    remark: str
    error: type[LimitError]

    def __new__(
        cls, count: int, unit: str, remark: str = "", error: type[LimitError] = LimitError
    ) -> "Limit":
        limit = super().__new__(cls, count)
        limit.unit = unit
        limit.remark = remark
        limit.error = error
        return limit

    def __getnewargs__(self) -> Any:
        return int(self), self.unit

    def check(self, place: str, size: int, way_out: str = "") -> None:
        """Refuse what is known at once. A game's ``Budget`` is for what shows as it is solved."""
        if size > self:
            shown = f"{size:,}" if size < 10**18 else brief(size)
            message = f"{shown} {self.unit} is past the limit of {self:,}. {way_out}"
            raise self.error(place, message.rstrip(), self)

    def check_bits(self, place: str, bits: int) -> None:
        """For a limit on the decimal digits of a number."""
        self.check(place, bits * 30102999 // 10**8)


# A request
DIGITS = Limit(5_000_000, "digits", "Decimal places of an answer")
CLAIM_DIGITS = Limit(4_999_000, "digits", "Decimal places of a figure that is checked")
INPUT_DIGITS = Limit(100_000, "digits in one number", "An argument, such as `sides` or `k`")
TYPED_CHARACTERS = Limit(24_000_000, "characters", "A typed number")
SEED_DIGITS = Limit(40, "digits in one number", "A seed")
TABLE_SIZES = Limit(10_000, "table sizes", "In `--players`")
SETTINGS = Limit(10_000, "settings", "Of one game in a sweep")
RESULT_DIGITS = Limit(50_000_000, "digits in all", "Places times table sizes, settings or pieces")
TRIALS = Limit(10_000_000, "trials", "In a simulation")

# New 21 and blackjack
SECONDS = Limit(300, "seconds of estimated work", "By a cost model that reads no clock")
FRACTION_DIGITS = Limit(6_000_000, "digits in a fraction", "New 21's has k·log₁₀(W)")
DISTRIBUTION_SCORES = Limit(1_000_000, "final scores", "In a New 21 distribution")
DISTRIBUTION_DIGITS = Limit(100_000_000, "digits in all", "Of that distribution")
PLAYERS_DIGITS = Limit(1_000, "digits in one number", "The players, for a threshold")
SEATS = Limit(500, "seats", "For every seat's chance")
CLOSED_FORM_PLAYERS = Limit(20, "players in a closed form")

# A game file
FILE_BYTES = Limit(200_000, "bytes")
TITLE_CHARACTERS = Limit(200, "characters", "The title")
DESCRIPTION_CHARACTERS = Limit(5_000, "characters", "The description")
FILE_PLAYERS = Limit(20, "players")
PARAMETERS = Limit(50, "parameters")
PARAMETER_PARTS = Limit(300, "parts", "Of a parameter that is made from others")
VARIABLES = Limit(50, "variables")
DEFINITIONS = Limit(50, "definitions")
FIELDS = Limit(50, "fields", "Of all the faces")
ACTIONS = Limit(500, "actions", "With those that `each` makes")
NAME_CHARACTERS = Limit(60, "characters", "The name of an action")
ACTION_FACES = Limit(1_000_000, "faces", "Of all the actions")
FORMULA_PARTS = Limit(20_000, "parts", "Of a formula, with its definitions and parameters put in")
FORMULA_CHARACTERS = Limit(500, "characters", "A formula, or dice")
FORMULA_DEPTH = Limit(50, "levels of nesting", "A formula, or dice")
FORMULA_DIGITS = Limit(1_000, "digits in one number", "In a formula")
CONTINUOUS_DEGREE = Limit(24, "as a power", "In a formula, with continuous draws")
LOGARITHM = Limit(50, "as the size of mu or sigma", "Of a lognormal draw")
FACE_DIGITS = Limit(100, "digits in one number", "A face, a weight or a cost")
WEIGHT_TERMS = Limit(100, "weights for one face", "Where they have parameters")
DICE = Limit(500, "dice")
FACES = Limit(1_000_000, "totals times dice")
PAIRS = Limit(1_000_000, "pairs of totals", "Where dice are multiplied or combined")
POOL_SIDES = Limit(200, "sides in a pool that keeps some dice")
POOL_STEPS = Limit(10_000_000, "steps to count a pool", "sides² × dice × kept²")
DECK_KINDS = Limit(60, "different cards")
SEEN_FACES = Limit(60, 'faces with "draw in seen"')

# A game with dice or cards, unless the limits are lifted
FILE_STATES = Limit(50_000_000, "states", "Of a file for one player. Up to about 2.5 GB")
FILE_OUTCOMES = Limit(1_000_000_000, "outcomes", "Of all its actions in all those states")
STATES = Limit(
    1_100_000,
    "states",
    "In Python, with seats, if states repeat or seem endless, or to be listed",
)
OUTCOMES = Limit(8_000_000, "outcomes", "In the same cases")
TURN_DRAWS = Limit(50_000, "draws in a turn", "Unless `max_draws` or the deck bounds it")
TURN_MOVES = Limit(
    10_000, "moves to reach a state", "The same, in a file with variables or actions"
)
SCORES = Limit(5_000_000, "different values of one variable")
LONG_SCORES = Limit(200_000, "different values of one variable", "If they are long numbers")
FILE_STEPS = Limit(120_000_000, "steps in its formulas", "One for each part, more for fractions")
STATE_DIGITS = Limit(200_000_000, "digits in all its states", "Of a Python game")
VALUE_DIGITS = Limit(
    2_000_000_000,
    "digits in all its values",
    "Of its fractions, or of the rounded values that are needed at once",
    FractionsTooLong,
)
ROUNDED_DIGITS = Limit(5_000_000_000, "digits in all its rounded values")
FRACTION_STEPS = Limit(
    40_000_000,
    "steps on exact fractions",
    "Where states repeat, or for a distribution. n digits count (1 + n/300)²",
    FractionsTooLong,
)
RESULTS = Limit(1_100_000, "different results", "In a distribution")

# A race, unless the limits are lifted
RACE_STARTS = Limit(1_000_000, "combinations of banked scores")
RACE_TURN_OUTCOMES = Limit(2_500_000, "outcomes in one turn")
RACE_OUTCOMES = Limit(2_000_000_000, "outcomes in all", "Those two multiplied. Pig to about 660")
RACE_CLOSE_OUTCOMES = Limit(
    20_000_000,
    "outcomes to be compared in long integers",
    "What floats leave open, or for a lone player all. Pig alone to about 1,700",
)
RACE_FRACTION_DIGITS = Limit(
    600_000_000, "digits in all its exact fractions", "Pig to about 155", FractionsTooLong
)
RACE_VALUE_DIGITS = Limit(600_000_000, "digits in all its values", "If they are certified")
RACE_RULE_POINTS = Limit(
    1_000, "points past the best play's horizon", "On which a rule plays on in a finished round"
)
RACE_RULE_CALLS = Limit(
    10_000_000, "positions at which to ask the rule", "If it reads the banks. Pig to about 210"
)
RACE_STRATEGY = Limit(30_000_000, "positions in its whole strategy", "Pig to about 310")
RACE_ROWS = Limit(1_100_000, "positions in a list", "`states` or `table()`. Pig to about 100")
RACE_ROW_DIGITS = Limit(100_000_000, "digits in its table", "If it is exact")

# Continuous draws, unless the limits are lifted
CONTINUOUS_DIGITS = Limit(2_000, "digits")
CONTINUOUS_DRAWS = Limit(2_000, "draws", "That the rules tell apart")
CONTINUOUS_PIECES = Limit(2_000, "pieces", "Of one function")
CONTINUOUS_WORK = Limit(
    200_000, "steps of work", "Counted beforehand. They grow with the digits, draws and players"
)

# Hidden scores, unless the limits are lifted
HIDDEN_OUTCOMES = Limit(
    200_000, "outcomes in one turn", "As far as play goes, and a little further"
)
HIDDEN_RESULTS = Limit(600, "different results", "In that part of the turn")
HIDDEN_PAIRS = Limit(3_000_000, "pairs of an action and a result", "In that part of the turn")
HIDDEN_TIES = Limit(300, "actions that tie with another", "Where play can come to them")
HIDDEN_MIXES = Limit(80, "chances to solve for", "With three or more players")
HIDDEN_DIGITS = Limit(1_000, "digits", "Unless the answer is exact")
HIDDEN_THRESHOLDS = Limit(20, "different thresholds", "With continuous draws")

# A formula in a parameter, unless the limits are lifted
PIECES = Limit(5_000, "pieces")
PIECE_DEGREE = Limit(200, "powers of the parameter", "In any position's value")
PIECE_MOVES = Limit(100_000, "positions and moves")
PIECE_STEPS = Limit(
    700_000, "steps", "Weighted by degree and length, the search for roots included"
)


def check_seconds(place: str, seconds: float, what: str, way_out: str) -> None:
    """Refuse a costly combination by its cost model."""
    if seconds > SECONDS:
        problem = f"{what} is past the limit of {SECONDS} {SECONDS.unit}."
        raise LimitError(place, f"{problem} {way_out}", SECONDS)


def product_seconds(bits: int) -> float:
    """The measured cost of multiplying two balls, from which the cost models are built."""
    return 7e-7 + min(2.5e-11 * math.pow(bits, 1.5), 8e-9 * bits)
