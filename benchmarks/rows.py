"""What is compared with what, the target, and how the answers are held against each other."""

import importlib.util
import math
import operator
import shutil
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from benchmarks.measure import Job
from numeric import blackjack as floats


class Row(NamedTuple):
    work: str
    ours: Job
    against: str
    baseline: Job
    most: float | None  # the target for our time divided by the baseline's
    agree: Callable[[Any, Any], bool]
    missing: str | None = None  # a program that the baseline needs


def close(one, other):
    return math.isclose(float(one), float(other), abs_tol=1e-9)


def rows() -> Iterator[Row]:
    yield from _blackjack()
    yield from _new21()
    yield from _games()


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
            work, ours = (
                f"Threshold, {players} players, {digits:,} digits",
                _threshold(players, digits),
            )
            exp, pari = (
                Job("baselines.arb_exp", (digits,)),
                Job("baselines.pari", (players, digits)),
            )
            yield Row(work, ours, "one Arb exp", exp, 3, _matches_floats(players))
            yield Row(work, ours, "PARI/GP", pari, 1 / 1.5, operator.eq, no_pari)
    for label, players, digits, most in (
        ("2", 2, 1_000, 1 / 1_000),
        ("10^6", 10**6, 50, 1),
        ("10^100", 10**100, 150, 1),
    ):
        work, quad = (
            f"Threshold, {label} players, {digits:,} digits",
            Job("baselines.mpmath_quad", (digits,)),
        )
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
        work, ours = (
            f"Exact New 21, k = 10,000, W = {points:,}",
            Job("ours.exact_new21", game, warm=True),
        )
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
        work, window = (
            f"Exact New 21, k = 10^6, W = {points:,}",
            Job("baselines.float_window", game, warm=True),
        )
        yield Row(work, Job("ours.exact_new21", game), "float window", window, 20, close)
    for points in (10, 10_000):
        far, near = (Job("ours.certified_new21", (k, points), warm=True) for k in (10**18, 10**6))
        work = f"Certified New 21, k = 10^18, W = {points:,}"
        yield Row(work, far, "ours, k = 10^6", near, 2, operator.eq)


def _games():
    no_storm = None if importlib.util.find_spec("stormpy") else "stormpy"
    for work, ours, theirs, arguments, most in (
        ("Solitaire Pig to 100", "solitaire_pig", "storm_pig", (), 1),
        ("d100000 re-rolls, from a file", "reroll_file", "storm_reroll", (100_000,), 1 / 5),
    ):
        job = Job(f"ours.{ours}", arguments)
        storm = Job(f"baselines.{theirs}", arguments, ("stormpy",))
        yield Row(work, job, "Storm, exact", storm, most, operator.eq, no_storm)
    large, small = (Job("ours.corridor", (states,)) for states in (10**6, 10**5))
    yield Row("10^6 acyclic states", large, "ours, 10^5 states", small, None, operator.eq)
