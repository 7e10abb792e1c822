"""Games with continuous draws: each known answer at 30 digits, and the wheel against a grid."""

import operator
from fractions import Fraction
from functools import partial

import numpy as np

from benchmarks.measure import Job
from benchmarks.rows import Row
from derive import blackjack, games
from derive.games.language import from_text

_UNIFORM = 'draw = "uniform(0, 1)"'
_EXPONENTIAL = 'draw = "exponential(1)"'
_LATEST = 'score = "latest"'
_SUM = 'score = "sum"'
_TO_1, _TO_2, _TO_3 = (f'bust = "score > {limit}"' for limit in (1, 2, 3))
WHEEL = (_UNIFORM, _SUM, _TO_1, "max_draws = 2", "players = 3")
WHEEL_CELLS = 2**15  # the fewest, by powers of two, that get six digits right

# The rules, and the first seat's value as found by other routes.
KNOWN = {
    "3 offers": ((_UNIFORM, _LATEST, "max_draws = 3"), "0.6953125000000000000000000000"),
    "100 offers": ((_UNIFORM, _LATEST, "max_draws = 100"), "0.9812084402587707005898894246"),
    "house": (('draw = "uniform(0, 100)"', _LATEST, "cost = 1"), "86.8578643762690495119831127579"),
    "patience": ((_UNIFORM, _LATEST, "discount = 0.9"), "0.6964322291925094379954343230"),
    "exponential offers": ((_EXPONENTIAL, _LATEST, "cost = 0.1"), "2.4025850929940456840179914547"),
    "normal offers": (
        ('draw = "normal(0, 1)"', _LATEST, "cost = 0.1"),
        "1.0023463475100345213656766125",
    ),
    "sum to 1": ((_UNIFORM, _SUM, _TO_1), "0.6267797821736527864743877143"),
    "3 draws to 1": ((_UNIFORM, _SUM, _TO_1, "max_draws = 3"), "0.6250000000000000000000000000"),
    "sum to 2": ((_UNIFORM, _SUM, _TO_2), "1.4657628861530205811044623631"),
    "Pig": ((_UNIFORM, _SUM, 'bust = "draw < 1/10"'), "1.9407894346456667151287229608"),
    "exponential sum": ((_EXPONENTIAL, _SUM, _TO_3), "1.6137056388801093811655357571"),
    "past 1": ((_UNIFORM, _SUM, 'must_stop = "score > 1"'), "1.3591409142295226176801437357"),
    "bonus": (
        (_UNIFORM, _SUM, _TO_2, 'payoff = "2 if 0.5 <= score < 0.7 else score"'),
        "1.648915612",
    ),
    "wheel, 2 players": ((*WHEEL[:-1], "players = 2"), "0.4538018672739761568246619881"),
    "wheel, 3 players": (WHEEL, "0.3052269450707565434559775373"),
    "sum to 2, 2 players": (
        (_UNIFORM, _SUM, _TO_2, "players = 2"),
        "0.4081859935290955818171398338",
    ),
    "exponential, 2 players": (
        (_EXPONENTIAL, _SUM, _TO_3, "players = 2"),
        "0.3678794411714423215955237702",
    ),
}


def seats(keys, digits=30):
    solution = games.certify(from_text("\n".join(keys), "game.toml"), digits)
    return [str(value) for value in solution.seat_values]


def wheel_on_a_grid(players, cells):
    """Written for this game alone, with one cumulative sum for each integral."""
    scores = (np.arange(cells) + 0.5) / cells

    def above(heights):
        return (np.cumsum(heights[..., ::-1], axis=-1)[..., ::-1] - heights / 2) / cells

    wins = np.ones((1, cells))  # of the leader and of each later seat, by the score to beat
    for _ in range(players):
        leading = np.insert(wins, 0, 0, axis=0)
        losing = np.insert(wins, 1, 0, axis=0)
        spun = above(leading)
        spins = spun[1] > leading[1]
        behind = scores * (spun + scores * losing)
        wins = behind + above(np.where(spins, spun, leading)) + losing * above(spins * scores)
    return (1.5 * wins[1:, 0] - 0.5 * wins[1:, 1]).tolist()


def rounds_to(known, decimal):
    places = len(known.partition(".")[2])
    return abs(Fraction(decimal) - Fraction(known)) <= Fraction(1, 2 * 10**places)


def agree_to_six_digits(ours, theirs):
    return all(abs(float(one) - other) < 5e-7 for one, other in zip(ours, theirs, strict=True))


def _starts_with(known, ours, _):
    return rounds_to(known, ours[0])


def rows():
    job = partial(Job, "continuous.seats", imports=("derive.games.continuous",))
    for name, (keys, known) in KNOWN.items():
        work = f"Continuous: {name}, 30 digits"
        yield Row(work, job((keys,)), agree=partial(_starts_with, known), seconds=1)
    grid = Job("continuous.wheel_on_a_grid", (3, WHEEL_CELLS))
    work = "Continuous: wheel, 3 players, 30 digits"
    yield Row(work, job((WHEEL,)), "NumPy grid, 6 digits", grid, 1, agree_to_six_digits)
    alone, known = KNOWN["sum to 1"]
    for digits in (100, 200):
        work = f"Continuous: sum to 1, {digits} digits"
        yield Row(work, job((alone, digits)), agree=partial(_starts_with, known))
    for players in (3, 6, 10):
        work = f"Continuous: blackjack, {players} players, 30 digits"
        ours = job(((*alone, f"players = {players}"),))
        special = Job("continuous.blackjack_seats", (players,))
        yield Row(work, ours, "derive.blackjack", special, None, operator.eq)


def blackjack_seats(players):
    return list(map(str, blackjack.win_probabilities(players=players)))
