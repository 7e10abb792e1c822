"""Walking up the range, from one point at which something changes to the next.

The policy that is best just above a point stays best until the gain from drawing changes sign in
some node. That is a root of odd order, and the next stretch starts just above it. No sample point
is guessed, so no stretch is missed, however short. By continuity, a policy is still best at that
root.

Continuity can fail where the terms change: where a payoff jumps, a chance becomes 0 or the discount
1. Each such point is solved by itself, and joins a neighbour only if that one's play is best there.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from derive import limits
from derive.algebra.ratio import Ratio
from derive.algebra.roots import Root, first_root
from derive.errors import ProofError
from derive.games.parametric import horizon, policy
from derive.games.parametric.coefficients import Terms
from derive.games.parametric.layout import Choice, Layout
from derive.games.parametric.probe import Probe
from derive.games.parametric.question import Question


class Stretch(NamedTuple):
    """A single point, or else an interval that is open below. One policy is best all along it."""

    low: Root
    high: Root
    includes_high: bool
    choices: list[Choice]
    best: policy.Worths


@dataclass
class Run:
    """Neighbouring stretches that differ only in nodes which their best play never comes to."""

    value: Ratio
    reached: set[int]
    drawing: set[int]
    stretches: list[Stretch]


def runs(question: Question, layout: Layout) -> list[Run]:
    found: list[Run] = []
    for stretch in _stretches(question, layout):
        reached = set(policy.reached(stretch.choices, stretch.best.drawing))
        run = Run(stretch.best.values[-1], reached, reached & stretch.best.drawing, [stretch])
        if found and _extends(question, found[-1], run):
            found[-1].stretches.append(stretch)
            continue
        if found and len(found[-1].stretches) == 1 and _extends(question, run, found[-1]):
            run.stretches[:0] = found.pop().stretches
        found.append(run)
        question.budget.check(limits.PIECES, len(found))
    return found


def _extends(question: Question, run: Run, single: Run) -> bool:
    """Whether the formula and the play of ``run`` also serve for the one stretch of ``single``."""
    low, high, _, choices, _ = single.stretches[0]
    if low is not high:
        return (run.value, run.reached, run.drawing) == (
            single.value,
            single.reached,
            single.drawing,
        )
    if not low.sign_of(run.value.bottom):
        return False
    probe = Probe(question.name, low, is_above=False)
    played = policy.evaluate(question, choices, probe, run.drawing, is_greedy=False)
    return (
        played is not None
        and run.reached.issuperset(policy.reached(choices, run.drawing))
        and not any(probe.sign(single.value - value) for value in (run.value, played.values[-1]))
    )


def _stretches(question: Question, layout: Layout) -> Iterator[Stretch]:
    point = question.low
    while True:
        at = Probe(question.name, point, is_above=False)
        choices = _choices(question, layout, at)
        yield Stretch(point, point, True, choices, policy.improve(question, choices, at, None))
        if point is question.high:
            return
        above = Probe(question.name, point, is_above=True)
        choices = _choices(question, layout, above)
        best = None
        until = above.reach(question.high)
        while point is not until:
            above = Probe(question.name, point, is_above=True)
            best = policy.improve(question, choices, above, best)
            end = until
            for gain in best.gains.values():
                question.spend_on_roots(gain, point, end)
                end = first_root(gain.top, point, end, crossing=True)
            yield Stretch(point, end, end is not until, choices, best)
            point = end


def _choices(question: Question, layout: Layout, probe: Probe) -> list[Choice]:
    terms = Terms(question, probe)
    if layout.horizon is not None and not horizon.holds(terms, layout.horizon):
        raise ProofError("the horizon does not hold for a piece of the formula")
    return layout.choices(terms)
