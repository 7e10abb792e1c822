"""Holding answers against independent routes. A chapter lists them, and ``run`` takes them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from derive.certified import Certified
from derive.decimals import Value
from derive.errors import LimitError
from reports.typesetting.markup import Cell
from reports.typesetting.typeset import inexact

if TYPE_CHECKING:
    from numeric import Estimate
    from numeric.tables import Floats

FLOAT_RANGE = 10**100  # squares of such numbers still fit floats, and do not round to zero
WHOLE_FLOATS = 10**15  # floats still tell whole numbers apart
TOO_LARGE = "the numbers are too large for floats"
_THIRD_DIGIT = 1e-3  # a wrong one changes a number by at least this share
_DRAWS = 20_000_000  # in one simulation
_FEWEST_TRIALS = 2_000


class Found(NamedTuple):
    """What a route gives, and how far from the truth that may be."""

    number: float
    allowed: float
    trials: int = 0  # if it is simulated
    may_be_lower: bool = False  # whether it is only claimed not to be higher


class Route(NamedTuple):
    """``find`` gives a number for each truth, which are by seat, or it raises ``LimitError``."""

    name: str
    find: Callable[[], Sequence[Found]]
    truths: Sequence[Value]


@dataclass(frozen=True)
class Check:
    route: str
    kind: str = ""
    found: float = 0.0
    difference: float = 0.0
    allowed: float = 0.0
    skipped: str | None = None  # the reason
    share: float = 0.0  # the allowance, as a share of the true number
    may_be_lower: bool = False

    @property
    def verdict(self) -> str:
        if self.skipped:
            return "skipped"
        if not self.difference <= self.allowed:
            return "disagrees"
        if self.share <= _THIRD_DIGIT:
            return "agrees"
        return "too rough to tell" if self.share >= 1 else f"within {_percent(self.share)}"

    @property
    def line(self) -> Cell:
        """For a report, which is written only if no check disagrees."""
        if self.skipped:
            return f"{self.route}: skipped, as {self.skipped}."
        found = inexact(self.found, 5 if self.kind == "simulated" else 8)
        finding = "is no higher" if self.may_be_lower else "agrees"
        if self.share >= 1:
            finding = "is too rough to tell"
        elif self.verdict != "agrees":
            finding += f", to {self.verdict}"
        return f"{self.route}: ", found, f" ({self.kind}), which {finding}."

    def __str__(self) -> str:
        gap = f"off by {self.difference:.2g} with {self.allowed:.2g} allowed"
        return f"{self.route} gives {self.found}, {gap}."


def run(routes: Iterable[Route]) -> Iterator[Check]:
    """A check for each route and seat, or one that says why the route was skipped."""
    for name, find, truths in routes:
        try:
            numbers = find()
        except LimitError as error:
            yield Check(name, skipped=error.problem.rstrip("."))
            continue
        for seat, (found, truth) in enumerate(zip(numbers, truths, strict=True), start=1):
            route = f"{name}, seat {seat}" if len(truths) > 1 else name
            kind = "approximate"
            if found.trials:
                route += f", {found.trials:,}\N{NO-BREAK SPACE}games"
                kind = "simulated"
            size = abs(float(truth.lower if isinstance(truth, Certified) else truth))
            is_lower = found.may_be_lower and found.number < float(truth)
            distance = 0.0 if is_lower else _distance(found.number, truth)
            share = found.allowed / size if size else 0.0
            check = Check(route, kind, found.number, distance, found.allowed, share=share)
            check = replace(check, may_be_lower=found.may_be_lower)
            if check.verdict not in ("agrees", "disagrees") and not found.trials:
                check = Check(route, skipped="it is too coarse to catch a wrong third digit")
            yield check


def worst(checks: Iterable[Check]) -> Check:
    """The check that uses most of its allowance. One that disagrees always comes first."""
    return max(checks, key=lambda c: (c.verdict == "disagrees", c.difference / (c.allowed or 1)))


def skip(reason: str) -> NoReturn:
    raise LimitError("check", reason)


def fits_floats(*sizes: int | Fraction) -> bool:
    return all(Fraction(1, FLOAT_RANGE) < size < FLOAT_RANGE for size in sizes)


def require_floats(*sizes: int | Fraction) -> None:
    if not fits_floats(*sizes):
        skip(TOO_LARGE if max(sizes) >= FLOAT_RANGE else "the numbers are too small for floats")


def affordable_trials(draws_per_game: int | Fraction) -> int:
    """A round number of games that simulates in about a second. Too few skip the route."""
    from numeric.estimate import TRIALS

    trials = min(TRIALS, _DRAWS // max(draws_per_game, 1)) // 1000 * 1000
    if trials < _FEWEST_TRIALS:
        skip("the games are too long to simulate")
    return trials


def simulated(found: "Estimate", spread: float) -> Found:
    """``spread`` is the range of the results, which covers events too rare to show in the sample.

    By the empirical Bernstein inequality, chance alone leaves this band less than once in 10^9.
    """
    allowed = 7 * found.standard_error + 55 * spread / found.trials + 1e-12 * abs(found.mean)
    return Found(found.mean, allowed, found.trials)


def sampled(columns: Iterable["Floats"], least_spread: float, seed: int) -> list[Found]:
    """``simulated``, for each column of the games' results."""
    from numeric.estimate import estimate

    return [
        simulated(estimate(results, seed), max(float(results.max() - results.min()), least_spread))
        for results in columns
    ]


def _percent(share: float) -> str:
    """Rounded up to two figures."""
    step = 10.0 ** (math.floor(math.log10(100 * share)) - 1)
    return f"{math.ceil(100 * share / step) * step:.3g}%"


def _distance(found: float, truth: Value) -> float:
    if isinstance(truth, Certified):  # with few digits, its enclosure is wider than a float's error
        return max(float(truth.lower) - found, found - float(truth.upper), 0.0)
    return abs(found - float(truth))
