"""Games with hidden scores: each known answer, and hidden blackjack beside the game seen."""

from functools import partial

from benchmarks.continuous import rounds_to
from benchmarks.measure import Job
from benchmarks.rows import Row
from derive import games
from derive.games.language import from_text

_PIG = 'draw = "d6"; score = "sum"; bust = "draw == 1"'
_TO_TEN = 'draw = "d6"; score = "sum"; bust = "score > 10"; players = 3'
_HIGHER = 'draw = "uniform(0, 1)"; score = "latest"; players = 2'
_BLACKJACK = 'draw = "uniform(0, 1)"; score = "sum"; bust = "score > 1"'

# The rules, and one player's chance of bust or the first threshold, as found by other routes.
KNOWN = {
    "two spins of a d20": (
        'draw = "d20"; score = "sum"; bust = "score > 21"; max_draws = 2; players = 2',
        "0.13954545454545454545",
    ),
    "a d6 to 10": (_TO_TEN, "0.37427012300059489644"),
    "a d6 to 10, shared": (f'{_TO_TEN}; all_bust = "shared"', "0.477070751"),
    "Pig, 2 players": (f"{_PIG}; players = 2", "0.43139684936898611712"),
    "Pig, 3 players": (f"{_PIG}; players = 3", "0.54148694141444062541"),
    "eight cards to 7": (
        'deck = {1 = 2, 2 = 2, 3 = 2, 4 = 2}; score = "sum"; bust = "score > 7"; players = 3',
        "0.27380952380952380952",
    ),
    "three spins of a d10": (
        'draw = "d10"; score = "sum"; bust = "score > 10"; max_draws = 3; players = 3',
        "0.34244657892003618330",
    ),
    "higher number wins": (f"{_HIGHER}; max_draws = 2", "0.6180339887498948482045868"),
    "higher number wins, 3 draws": (f"{_HIGHER}; max_draws = 3", "0.7428072688088396129377643"),
    "three uniform spins": (
        f"{_BLACKJACK}; max_draws = 3; players = 3",
        "0.3473685349837876836941765",
    ),
    "exponential sum": (
        'draw = "exponential(1)"; score = "sum"; bust = "score > 3"; players = 3',
        "0.5320888862379560704047853",
    ),
}


def _certified(keys):
    return games.certify(from_text(keys.replace("; ", "\n"), "game.toml"), 30)


def answer(keys):
    best = _certified(f"hidden = true; {keys}")
    return str(best.turn_bust_chance or best.table()[0]["high"])


def blackjack_tables(hidden):
    tables = (_certified(f"hidden = {hidden}; players = {n}; {_BLACKJACK}") for n in range(2, 11))
    return [str(best.value) for best in tables]


def _is_known(known, ours, _):
    return rounds_to(known, ours)


def rows():
    imports = ("derive.games.hidden.with_dice", "derive.games.hidden.with_laws")
    for name, (keys, known) in KNOWN.items():
        job = Job("hidden.answer", (keys,), imports)
        yield Row(f"Hidden: {name}, 30 digits", job, agree=partial(_is_known, known), seconds=2)
    ours, seen = (Job("hidden.blackjack_tables", (word,), imports) for word in ("true", "false"))
    yield Row("Hidden: blackjack, 2 to 10 players, 30 digits", ours, "the scores seen", seen, 3)
