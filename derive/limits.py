"""What is refused at once, because it would take minutes or gigabytes. See docs/guarantees.md."""

import math

from derive.digits import brief
from derive.errors import LimitError

SECONDS = 300
DIGITS = 5_000_000
INPUT_DIGITS = 100_000
FRACTION_DIGITS = 6_000_000

DISTRIBUTION_SCORES = 1_000_000
DISTRIBUTION_DIGITS = 100_000_000

PLAYERS_DIGITS = 1_000
SEATS = 500
CLOSED_FORM_PLAYERS = 20

STATES = 1_100_000
OUTCOMES = 8_000_000
STATE_DIGITS = 200_000_000
VALUE_DIGITS = 1_500_000_000
FRACTION_STEPS = 40_000_000

PIECES = 5_000
PIECE_DEGREE = 200
PIECE_MOVES = 100_000
PIECE_STEPS = 700_000

TRIALS = 10_000_000
SEED_DIGITS = 40
TABLE_SIZES = 10_000
RESULT_DIGITS = 50_000_000

FILE_BYTES = 200_000
FILE_PLAYERS = 20
FILE_STEPS = 120_000_000
SCORES = 200_000
TURN_DRAWS = 50_000
TITLE_CHARACTERS = 200
DESCRIPTION_CHARACTERS = 5_000
PARAMETERS = 50
DICE = 500
FACES = 1_000_000
POOL_SIDES = 200
POOL_STEPS = 10_000_000
FACE_DIGITS = 100
DECK_KINDS = 60
FORMULA_CHARACTERS = 500
FORMULA_DEPTH = 50
FORMULA_DIGITS = 1_000


def check(place: str, size: int, limit: int, unit: str, way_out: str = "") -> None:
    if size > limit:
        shown = f"{size:,}" if size < 10**18 else brief(size)
        message = f"{shown} {unit} is past the limit of {limit:,}. {way_out}"
        raise LimitError(place, message.rstrip())


def check_length(place: str, bits: int, limit: int) -> None:
    """Refuse a number of ``bits`` binary digits if it has over ``limit`` decimal ones."""
    check(place, bits * 30102999 // 10**8, limit, "digits in one number")


def check_seconds(place: str, seconds: float, what: str, way_out: str) -> None:
    """Refuse a costly combination by its cost model, which is the same on every machine."""
    if seconds > SECONDS:
        raise LimitError(
            place, f"{what} is past the limit of {SECONDS} seconds of estimated work. {way_out}"
        )


def product_seconds(bits: int) -> float:
    """The measured cost of multiplying two balls, from which the cost models are built."""
    return 7e-7 + min(2.5e-11 * math.pow(bits, 1.5), 8e-9 * bits)
