"""Policy iteration, with rational functions for numbers and a probe for their order.

Begin with a policy that ends, such as stopping wherever that is allowed. Evaluate it, and then draw
exactly where drawing is worth more than stopping. No value falls, so this comes to rest, on a
policy that no action improves. If a step gives a policy that may never end, then that policy has a
cycle in which every choice gains, and the game has no best play.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from derive.algebra.ratio import ONE, ZERO, Ratio
from derive.games.parametric.layout import Choice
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
