"""Comparing an answer with independent evidence."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from derive.certified import Certified
from reports.store.results import Value
from reports.typesetting.markup import Cell
from reports.typesetting.typeset import inexact

if TYPE_CHECKING:
    from numeric import Estimate
    from numeric.tables import Floats

_DRAWS = 20_000_000  # in one simulation
_FEWEST_TRIALS = 2_000
TOO_LARGE = "the numbers are too large for floats"
TOO_LONG = "the games are too long to simulate"


@dataclass(frozen=True)
class Check:
    route: str
    kind: str = ""
    found: float = 0.0
    difference: float = 0.0
    allowed: float = 0.0
    skipped: str | None = None  # the reason

    @property
    def verdict(self) -> str:
        if self.skipped:
            return "skipped"
        return "agrees" if self.difference <= self.allowed else "disagrees"

    @property
    def row(self) -> list[Cell]:
        if self.skipped:
            return [self.route, "", "", "", "", self.verdict]
        found = inexact(self.found, 5 if self.kind == "simulated" else 8)
        bounds = [inexact(self.difference, 2), inexact(self.allowed, 2)]
        return [self.route, self.kind, found, *bounds, self.verdict]

    def __str__(self) -> str:
        gap = f"off by {self.difference:.2g} with {self.allowed:.2g} allowed"
        return f"{self.route} gives {self.found}, {gap}."


def approximate(route: str, found: float, truth: Value, allowed: float) -> Check:
    return Check(route, "approximate", found, _distance(found, truth), allowed)


def simulated(route: str, found: "Estimate", truth: Value, spread: float) -> Check:
    """``spread`` is the range of the results, which covers events too rare to show in the sample.

    By the empirical Bernstein inequality, chance alone leaves this band less than once in 10^9.
    """
    allowed = 7 * found.standard_error + 55 * spread / found.trials + 1e-12 * abs(found.mean)
    route = f"{route}, {found.trials:,}\N{NO-BREAK SPACE}games"
    return Check(route, "simulated", found.mean, _distance(found.mean, truth), allowed)


def sampled(route: str, results: "Floats", truth: Value, least_spread: float, seed: int) -> Check:
    """``simulated``, from the result of each game."""
    from numeric.estimate import estimate

    spread = max(float(results.max() - results.min()), least_spread)
    return simulated(route, estimate(results, seed), truth, spread)


def _distance(found: float, truth: Value) -> float:
    if isinstance(truth, Certified):  # with few digits, its enclosure is wider than a float's error
        return max(float(truth.lower) - found, found - float(truth.upper), 0.0)
    return abs(found - float(truth))


def by_seat(route: str, seats: int) -> list[str]:
    return [f"{route}, seat {seat}" for seat in range(1, seats + 1)] if seats > 1 else [route]


def worst(checks: Iterable[Check]) -> Check:
    """The check that uses most of its allowance. One that disagrees always comes first."""
    return max(checks, key=lambda c: (c.verdict == "disagrees", c.difference / (c.allowed or 1)))


def affordable_trials(draws_per_game: int | Fraction) -> int:
    """A round number of games that simulates in about a second, or 0 if that is too few."""
    from numeric.estimate import TRIALS

    trials = min(TRIALS, _DRAWS // max(draws_per_game, 1)) // 1000 * 1000
    return trials if trials >= _FEWEST_TRIALS else 0
