"""What is compared with what, the target, and how the answers are held against each other."""

import importlib.util
import math
import operator
import shutil
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from benchmarks import ours as our
from benchmarks import races, references
from benchmarks.measure import Job
from numeric import blackjack as floats

# Solvers load on first use. Like a baseline's library, they are loaded before the clock starts.
_FINITE = ("derive.games.finite",)
_RACES = ("derive.games.races",)
_COMMAND = ("reports.command.cli", "reports.chapters.game.finite")


class Row(NamedTuple):
    work: str
    ours: Job
    against: str = ""
    baseline: Job | None = None
    most: float | None = None  # the target for our time divided by the baseline's
    agree: Callable[[Any, Any], bool] | None = None  # takes our answer, and the baseline's or None
    missing: str | None = None  # a program that the baseline needs
    seconds: float | None = None  # the target for our time
    megabytes: float | None = None  # the target for our peak memory
    wants_refusal: bool = False


def close(one, other):
    return math.isclose(float(one), float(other), abs_tol=1e-9)


def rows() -> Iterator[Row]:
    yield from _blackjack()
    yield from _new21()
    yield from _beside_storm()
    yield from _at_ten_times_the_size()
    yield from _games()
    yield from _large_games()
    yield from _sweeps()
    ours = Job("formulas.whole", imports=("derive.games.parametric",))
    many = Job("formulas.one_by_one", imports=_FINITE)
    work = "Formula of the d100 re-roll game in its cost"
    yield Row(work, ours, "solving at 1,000 costs", many, 1, operator.eq)
    yield from _races()


def _threshold(players, digits):
    return Job("ours.threshold", (players, digits), ("mpmath",))


def _matches_floats(players):
    """For a baseline that does other work, SciPy vouches for our answer."""
    expected = floats.threshold_by_root(players=players) if players < 10**9 else 1
    return lambda ours, _: close(ours, expected)


def _blackjack():
    no_pari = None if shutil.which("gp") else "PARI/GP"
    for digits in (100_000, 1_000_000):
        for players in (2, 6):
            work = f"Threshold, {players} players, {digits:,} digits"
            ours = _threshold(players, digits)
            exp = Job("baselines.arb_exp", (digits,))
            pari = Job("baselines.pari", (players, digits))
            yield Row(work, ours, "one Arb exp", exp, 3, _matches_floats(players))
            yield Row(work, ours, "PARI/GP", pari, 1 / 1.5, operator.eq, no_pari)
    for label, players, digits, most in (
        ("2", 2, 1_000, 1 / 1_000),
        ("10^6", 10**6, 50, 1),
        ("10^100", 10**100, 150, 1),
    ):
        work = f"Threshold, {label} players, {digits:,} digits"
        quad = Job("baselines.mpmath_quad", (digits,))
        agree = operator.eq if players == 2 else _matches_floats(players)
        yield Row(work, _threshold(players, digits), "mpmath quad, 2 players", quad, most, agree)
    yield Row(
        "Thresholds, 1..1000 players, 30 digits",
        Job("ours.thresholds", (1000,), ("mpmath",)),
        "SciPy in floats",
        Job("baselines.scipy_thresholds", (1000,)),
        10,
        lambda ours, theirs: all(map(close, ours, theirs)),
    )
    many, few = (Job("ours.seats", (players,), ("mpmath",)) for players in (100, 10))
    yield Row("All seats, 100 players, 30 digits", many, "ours, 10 players", few, None, close)


def _new21():
    for points in (2, 10, 20, 30, 50, 100, 1_000, 10_000):
        game = (10_000 + points // 2 - 1, 10_000, points)
        work = f"Exact New 21, k = 10,000, W = {points:,}"
        ours = Job("ours.exact_new21", game, warm=True)
        window = Job("baselines.integer_window", game, warm=True)
        yield Row(work, ours, "integer window", window, 1 / 10, operator.eq)
        if points in (2, 30, 10_000):
            yield Row(
                work,
                ours,
                "float window",
                Job("baselines.float_window", game, warm=True),
                None,
                close,
            )
    for points in (10, 100_000):
        game = (10**6 + points // 2, 10**6, points)
        work = f"Exact New 21, k = 10^6, W = {points:,}"
        window = Job("baselines.float_window", game, warm=True)
        yield Row(work, Job("ours.exact_new21", game), "float window", window, 20, close)
    for points in (10, 10_000):
        far, near = (Job("ours.certified_new21", (k, points), warm=True) for k in (10**18, 10**6))
        work = f"Certified New 21, k = 10^18, W = {points:,}"
        yield Row(work, far, "ours, k = 10^6", near, 2, operator.eq)


def _exactly(text):
    return Job("ours.exact_value", (text,), _FINITE)


def _certified(text):
    return Job("ours.certified_value", (text,), _FINITE)


def _beside_storm():
    no_storm = None if importlib.util.find_spec("stormpy") else "stormpy"
    pig = (our.EXAMPLES / "pig-alone.toml").read_text()
    deck = our.red_and_black
    for work, job, theirs, arguments, times in (
        ("Solitaire Pig to 100, in Python", Job("ours.solitaire_pig", (), _FINITE), "pig", (), 4),
        ("Solitaire Pig to 100, from a file", _exactly(pig), "pig", (), 5),
        ("d40000 re-rolls", _exactly(our.rerolls(40_000)), "reroll", (40_000,), 50),
        ("d100000 re-rolls", _exactly(our.rerolls(100_000)), "reroll", (100_000,), 100),
        ("Red and black, 300 + 300", _exactly(deck(300)), "red_and_black", (300,), 5),
        ("Red and black, 1,000 + 1,000", _exactly(deck(1_000)), "red_and_black", (1_000,), 15),
    ):
        storm = Job(f"baselines.storm_{theirs}", arguments, ("stormpy",))
        yield Row(f"{work}, exactly", job, "Storm, exact", storm, 1 / times, operator.eq, no_storm)
    as_promised = partial(math.isclose, rel_tol=1e-6)  # by Storm's default precision
    for work, text, theirs, arguments, times in (
        ("Red and black, 1,000 + 1,000", deck(1_000), "red_and_black", (1_000, False), 4),
        ("Red and black, 3,000 + 3,000", deck(3_000), "red_and_black", (3_000, False), 8),
        (
            "A d12 with four variables, 40 draws",
            our.CLIMBING.format(draws=40),
            "climbing",
            (40,),
            4,
        ),
    ):
        storm = Job(f"baselines.storm_{theirs}", arguments, ("stormpy",))
        against = "Storm, sound floats"
        job = _certified(text)
        yield Row(f"{work}, 30 digits", job, against, storm, 1 / times, as_promised, no_storm)


def _has_shepp_s_value(cards, value, _):
    """The value of a large urn is near 0.5219 times the root of its red cards."""
    return math.isclose(value / math.sqrt(cards), 0.5219, rel_tol=1e-3)


def _at_ten_times_the_size():
    """Each baseline is our own work on a tenth of the states."""
    deck = our.red_and_black
    climbing = our.CLIMBING.format
    to_a_target = 'draw = "d6"\nscore = "sum"\nbust = "score > {}"'.format
    for work, job, large, small in (
        ("Red and black, 3,162 + 3,162, 30 digits", _certified, deck(3_162), deck(1_000)),
        ("The d12, 122 draws, 30 digits", _certified, climbing(draws=122), climbing(draws=40)),
        ("d1000000 re-rolls, exactly", _exactly, our.rerolls(10**6), our.rerolls(10**5)),
        ("d6 to 100,000, 30 digits", _certified, to_a_target(10**5), to_a_target(10**4)),
    ):
        yield Row(work, job(large), "ours, a tenth of the states", job(small), 12)
    for cards, megabytes in (5_000, 1024), (7_000, 2048):
        work = f"Red and black, {cards:,} + {cards:,}, 30 digits"
        is_right = partial(_has_shepp_s_value, cards)
        yield Row(work, _certified(deck(cards)), agree=is_right, megabytes=megabytes)
    for work, text, seconds in (
        ("Incan Gold", (our.EXAMPLES / "incan-gold.toml").read_text(), 5),
        ("red and black, 1,000 + 1,000", deck(1_000), None),
        ("red and black, 3,000 + 3,000", deck(3_000), None),
        ("red and black, 5,000 + 5,000", deck(5_000), None),
        ("the d12, 40 draws", climbing(draws=40), None),
    ):
        job = Job("ours.whole_command", (text,), _COMMAND)
        yield Row(f"The whole command on {work}", job, seconds=seconds)


def _games():
    yield Row(
        "Job search with 1,000 wages, exactly",
        Job("ours.job_search", (1_000,), warm=True),
        "QuantEcon, floats",
        Job("baselines.quantecon_job_search", (1_000,), ("quantecon",), warm=True),
        1,
        math.isclose,
        None if importlib.util.find_spec("quantecon") else "quantecon",
    )
    large, small = (Job("ours.corridor", (states,), _FINITE) for states in (10**6, 10**5))
    work = "Corridor of 10^6 states, in Python"
    yield Row(work, large, "ours, 10^5 states", small, None, operator.eq, megabytes=600)


def _command(*keys):
    return Job("ours.solve_command", ("\n".join(keys),), _COMMAND)


def _answered(work, keys, is_right):
    return Row(work, _command(*keys), agree=lambda ours, _: is_right(ours), seconds=10)


def _has_end_seats(players, first, last, decimals):
    return all(
        abs(Fraction(decimals[f"win.{seat}"]) - Fraction(known)) < Fraction(1, 10**20)
        for seat, known in ((1, first), (players, last))
    )


def _has_seats(find_seats, decimals):
    seats = enumerate(find_seats(), start=1)
    return all(close(decimals[f"win.{seat}"], chance) for seat, chance in seats)


def _has_value(find_value, decimals):
    return math.isclose(float(decimals["value"]), find_value(), rel_tol=1e-11)


def _large_games():
    for sides, target, draws, players, first, last in references.TABLES:
        keys = [f'draw = "d{sides}"', 'score = "sum"', f'bust = "score > {target}"']
        keys += [f"players = {players}", f"max_draws = {draws}" if draws else ""]
        work = f"d{sides} to {target}{f' in {draws} draws' if draws else ''}, {players} players"
        yield _answered(work, keys, partial(_has_end_seats, players, first, last))
    cards = [min(rank, 10) for rank in range(1, 14)] * 4
    yield _answered(
        "52 cards to 21, 3 players",
        [f"deck = {cards}", 'score = "sum"', 'bust = "score > 21"', "players = 3"],
        partial(_has_seats, partial(references.card_table, cards, target=21, players=3)),
    )
    for work, keys, find_value in (
        (
            "Pig with a d100",
            ['draw = "d100"', 'score = "sum"', 'bust = "draw == 1"'],
            partial(references.pig, sides=100),
        ),
        (
            "d6 to 10,000",
            ['draw = "d6"', 'score = "sum"', 'bust = "score > 10000"'],
            partial(references.sum_to_target, sides=6, target=10_000),
        ),
        (
            "d100 kept as latest, 10,000 draws",
            ['draw = "d100"', 'score = "latest"', "max_draws = 10000"],
            partial(references.latest_roll, sides=100, draws=10_000),
        ),
    ):
        yield _answered(work, keys, partial(_has_value, find_value))
    too_large = _command(f"deck = {[*range(1, 14)] * 4}", 'score = "latest"')
    work = "Refusing 52 cards kept as latest"
    yield Row(work, too_large, seconds=3, megabytes=1024, wants_refusal=True)


def _sweeps():
    for cores, on_one_core in ("one core", True), ("all cores", False):
        work = f"Sweep of the d100 re-roll game at 1,000 costs, on {cores}"
        ours = Job("sweeps.sweep", (on_one_core,), (*_COMMAND, "reports.chapters.sweeps.section"))
        alone = Job("sweeps.solves", imports=_FINITE)
        yield Row(work, ours, "its solves alone", alone, 1.2, operator.eq)


def _races():
    def certified(turn, target, digits):
        return Job("races.certified", (turn, target, digits), _RACES)

    iterated = Job("races.iterated_pig", (100,))
    for work, ours, most in (
        ("12 digits", certified(races.PIG, 100, 12), 1 / 2),
        ("50 digits", certified(races.PIG, 100, 50), 1 / 1.5),
        ("exact", Job("races.exact", (races.PIG, 100), _RACES), 1.5),
    ):
        yield Row(f"Race of Pig to 100, {work}", ours, "NumPy iteration", iterated, most, close)
    ours = certified(races.PIG + races.ROUND, 100, 12)
    iterated = Job("races.iterated_round", (100, 141))
    yield Row("Race of Pig to 100, round finished", ours, "NumPy iteration", iterated, 1, close)
    yield Row(
        "Race of Zombie Dice, 12 digits",
        Job("races.zombie_dice", (12,), _RACES),
        agree=lambda ours, _: round(float(ours), 4) == 0.4688,
        seconds=20,
    )
    piglet, pig = (certified(turn, 100, 30) for turn in (races.PIGLET, races.PIG))
    yield Row("Race of Piglet to 100, 30 digits", piglet, "ours, Pig", pig, 10)
    yield Row("Race of Pig to 500, 12 digits", certified(races.PIG, 500, 12), megabytes=1024)
