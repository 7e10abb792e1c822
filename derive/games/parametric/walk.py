"""Walking up the range, from one point at which something changes to the next.

The policy that is best just above a point stays best until the gain from drawing changes sign in
some node. That is a root of odd order, and the next stretch starts just above it. No sample point
is guessed, so no stretch is missed, however short. By continuity, a policy is still best at that
root.

Continuity can fail where the terms change: where a payoff jumps, a chance becomes 0 or the discount
1. Each such point is solved by itself, and joins a neighbour only if that one's play is best there.

Each policy comes from policy iteration, with rational functions for numbers and a probe for order.
Begin with a policy that ends, such as stopping wherever that is allowed. Evaluate it, and then draw
exactly where drawing is worth more than stopping. No value falls, so this comes to rest, on a
policy that no action improves. If a step gives a policy that may never end, then that policy has a
cycle in which every choice gains, and the game has no best play.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derive import limits
from derive.algebra.ratio import ONE, ZERO, Ratio
from derive.algebra.roots import Root, first_root
from derive.errors import ProofError
from derive.games.parametric import horizon
from derive.games.parametric.layout import Choice, Coefficients, Layout
from derive.games.parametric.probe import Probe
from derive.games.parametric.question import Question

_FOR_A_SIGN = 4  # operations that are counted for a node, besides one for each move


class Worths(NamedTuple):
    values: list[Ratio]
    gains: dict[int, Ratio]  # of drawing over stopping, in the nodes that offer both
    drawing: set[int]  # those of them in which the policy draws


class _Row(NamedTuple):
    """A known part, plus multiples of the values of later nodes."""

    known: Ratio
    multiples: dict[int, Ratio]


def improve(
    question: Question, choices: Sequence[Choice], probe: Probe, start: Worths | None
) -> Worths:
    """The best policy. It stops where that makes no difference."""
    worths = start
    drawing = _gaining(start, probe) if start else set()
    while worths is None or drawing != worths.drawing:
        if not (worths := evaluate(question, choices, probe, drawing, is_greedy=True)):
            problem = "drawing for ever gains without bound, so no play is best. Narrow the range."
            raise question.error(probe, problem)
        drawing = _gaining(worths, probe)
    return worths


def evaluate(
    question: Question,
    choices: Sequence[Choice],
    probe: Probe,
    drawing: Collection[int],
    *,
    is_greedy: bool,
) -> Worths | None:
    """The values of a policy by elimination, or None if it may never end.

    If greedy, it takes the better action wherever both worths are known by then. So one pass solves
    a game without cycles.
    """
    rows: list[_Row] = []
    draws: dict[int, _Row] = {}
    drawn = set()
    for node, (payoff, fee, chances) in enumerate(choices):
        row = None if fee is None else _reduced(question, _Row(fee, dict(chances)), rows)
        if row and payoff is not None:
            draws[node] = row
            is_known = is_greedy and not row.multiples
            if probe.sign(row.known - payoff) > 0 if is_known else node in drawing:
                drawn.add(node)
            else:
                row = None
        if row and node in row.multiples:
            if not probe.sign(leaving := ONE - row.multiples[node]):
                return None
            later = {other: m / leaving for other, m in row.multiples.items() if other != node}
            row = _Row(row.known / leaving, later)
        rows.append(row or _Row(payoff or ZERO, {}))
    values = [ZERO] * len(rows)
    for node in reversed(range(len(rows))):
        values[node] = _value(rows[node], values)
    gains = {
        node: _value(row, values) - (choices[node].payoff or ZERO) for node, row in draws.items()
    }
    return Worths(values, gains, drawn)


def reached(choices: Sequence[Choice], drawing: Collection[int]) -> list[int]:
    """The nodes that a policy can come to."""
    nodes = [len(choices) - 1]
    seen = {len(choices) - 1}
    for node in nodes:
        if choices[node].payoff is None or node in drawing:
            fresh = choices[node].chances.keys() - seen
            seen |= fresh
            nodes += fresh
    return nodes


def _gaining(worths: Worths, probe: Probe) -> set[int]:
    return {node for node, gain in worths.gains.items() if probe.sign(gain) > 0}


def _reduced(question: Question, row: _Row, rows: list[_Row]) -> _Row:
    """The row without the nodes that already have rows of their own."""
    known, multiples = row
    operations = _FOR_A_SIGN
    while earlier := sorted(node for node in multiples if node < len(rows)):
        for node in earlier:
            multiple = multiples.pop(node)
            known += multiple * rows[node].known
            for later, share in rows[node].multiples.items():
                multiples[later] = multiples.get(later, ZERO) + multiple * share
            operations += 1 + len(rows[node].multiples)
    question.spend(operations, known)
    return _Row(known, multiples)


def _value(row: _Row, values: list[Ratio]) -> Ratio:
    return sum((multiple * values[node] for node, multiple in row.multiples.items()), row.known)


class Stretch(NamedTuple):
    """A single point, or else an interval that is open below. One policy is best all along it."""

    low: Root
    high: Root
    includes_high: bool
    choices: list[Choice]
    best: Worths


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
        nodes = set(reached(stretch.choices, stretch.best.drawing))
        run = Run(stretch.best.values[-1], nodes, nodes & stretch.best.drawing, [stretch])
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
    if not low.sign_of(run.value.denominator):
        return False
    probe = Probe(question.name, low, is_above=False)
    played = evaluate(question, choices, probe, run.drawing, is_greedy=False)
    return (
        played is not None
        and run.reached.issuperset(reached(choices, run.drawing))
        and not any(probe.sign(single.value - value) for value in (run.value, played.values[-1]))
    )


def _stretches(question: Question, layout: Layout) -> Iterator[Stretch]:
    point = question.low
    while True:
        at = Probe(question.name, point, is_above=False)
        choices = _choices(question, layout, at)
        yield Stretch(point, point, True, choices, improve(question, choices, at, None))
        if point is question.high:
            return
        above = Probe(question.name, point, is_above=True)
        choices = _choices(question, layout, above)
        best = None
        until = above.reach(question.high)
        while point is not until:
            above = Probe(question.name, point, is_above=True)
            best = improve(question, choices, above, best)
            end = until
            for gain in best.gains.values():
                question.spend_on_roots(gain, point, end)
                end = first_root(gain.numerator, point, end, crossing=True)
            yield Stretch(point, end, end is not until, choices, best)
            point = end


def _choices(question: Question, layout: Layout, probe: Probe) -> list[Choice]:
    terms = Coefficients(question, probe)
    if layout.horizon is not None and not horizon.holds(terms, layout.horizon):
        raise ProofError("the horizon does not hold for a piece of the formula")
    return layout.choices(terms)
