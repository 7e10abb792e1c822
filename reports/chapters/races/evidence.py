"""A race's answers held against floats and a simulation, both of which play the plain rules."""

from collections.abc import Iterator
from typing import Any

from derive.errors import LimitError
from derive.games import Solution
from derive.games.race_rules import RaceRules
from derive.games.rules import Rule
from numeric import races as floats
from reports.chapters import checks
from reports.chapters.checks import Check
from reports.store.results import Value

_TRIALS = 50_000


def iterated(route: str, rules: RaceRules, rule: Rule | None, truth: Value) -> Check:
    try:
        found = floats.value_iteration(rules, rule)
    except LimitError as error:
        return Check(route, skipped=error.problem)
    return checks.approximate(route, found, truth, 1e-9 * max(float(truth), 1))


def simulated(
    rules: RaceRules, best: "Solution[Any]", length: Value | None, seed: int
) -> Iterator[Check]:
    """``length`` is the expected number of turns in a race for two."""
    try:
        turns = floats.play(rules, best.action, _TRIALS, seed)
    except LimitError as error:
        yield Check("Simulation", skipped=error.problem)
        return
    results = turns if rules.players == 1 else turns % 2  # the first seat has the odd turns
    yield checks.sampled("Simulation", results, best.value, 1, seed)
    if length is not None:
        yield checks.sampled("Simulation, turns", turns, length, 1, seed)
