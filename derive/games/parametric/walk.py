"""Walking up the range, from one point at which something changes to the next.

The policy that is best just above a point stays best until the gain from another action changes
sign in some node. That is a root of odd order, and the next stretch starts just above it. No sample
point is guessed, so no stretch is missed, however short. By continuity, a policy is still best at
that root.

Continuity can fail where the terms change: where a payoff jumps, a chance becomes 0 or the discount
1. Each such point is solved by itself, and joins a neighbour only if that one's play is best there.

Each policy comes from policy iteration, with rational functions for numbers and a probe for order.
Begin with a policy that ends. Evaluate it, and then change it where another action is worth more.
No value falls, so this comes to rest, on a policy that no action improves. If a step gives a policy
that may never end, then that has a cycle in which every choice gains, and the game has no best
play.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from derive import limits
from derive.algebra.ratio import ONE, ZERO, Ratio
from derive.algebra.roots import Root, first_root
from derive.errors import ProofError
from derive.games.parametric import horizon
from derive.games.parametric.layout import Choice, Coefficients, Layout, Option
from derive.games.parametric.probe import Probe
from derive.games.parametric.question import Question

_FOR_A_SIGN = 4  # operations that are counted for a node, besides one for each move


Policy = list[int]  # by node: the place of its action


class Worths(NamedTuple):
    values: list[Ratio]
    gains: dict[int, list[Ratio]]  # in the nodes with a choice: each action's, over the policy's
    policy: Policy


class _Row(NamedTuple):
    """A known part, plus multiples of the values of later nodes."""

    known: Ratio
    multiples: dict[int, Ratio]


def improve(
    question: Question, choices: Sequence[Choice], probe: Probe, start: Worths | None
) -> Worths:
    """The best policy. Of equal actions it takes the first, if that is sure to end."""
    worths = start
    policy = _improved(start, choices, probe) if start else _proper(question, choices, probe)
    while worths is None or policy != worths.policy:
        if not (worths := evaluate(question, choices, probe, policy, is_greedy=True)):
            problem = "drawing for ever gains without bound, so no play is best. Narrow the range."
            raise question.error(probe, problem)
        policy = _improved(worths, choices, probe)
    return worths


def evaluate(
    question: Question, choices: Sequence[Choice], probe: Probe, policy: Policy, *, is_greedy: bool
) -> Worths | None:
    """The values of a policy by elimination, or None if it may never end.

    If greedy, it takes the best action wherever all the worths are known by then. So one pass
    solves a game without cycles.
    """
    rows: list[_Row] = []
    offers: list[list[_Row]] = []
    policy = list(policy)
    for node, options in enumerate(choices):
        offers.append([_reduced(question, option, rows) for option in options])
        if is_greedy and options[1:] and not any(row.multiples for row in offers[node]):
            policy[node] = _first_best([row.known for row in offers[node]], probe)
        row = offers[node][policy[node]]
        if node in row.multiples:
            if not probe.sign(leaving := ONE - row.multiples[node]):
                return None
            later = {other: m / leaving for other, m in row.multiples.items() if other != node}
            row = _Row(row.known / leaving, later)
        rows.append(row)
    values = [ZERO] * len(rows)
    for node in reversed(range(len(rows))):
        values[node] = _value(rows[node], values)
    gains = {
        node: [
            ZERO if place == policy[node] else _value(row, values) - values[node]
            for place, row in enumerate(offered)
        ]
        for node, offered in enumerate(offers)
        if offered[1:]
    }
    return Worths(values, gains, policy)


def reached(choices: Sequence[Choice], policy: Policy) -> dict[int, int]:
    """The policy, in the nodes that it can come to."""
    nodes = [len(choices) - 1]
    seen = set(nodes)
    for node in nodes:
        fresh = choices[node][policy[node]].chances.keys() - seen
        seen |= fresh
        nodes += fresh
    return {node: policy[node] for node in nodes}


def _proper(question: Question, choices: Sequence[Choice], probe: Probe) -> Policy:
    """A policy that is sure to end, found by a search back from the endings."""
    policy: dict[int, int] = {}
    arriving = defaultdict(list)
    for node, options in enumerate(choices):
        for place, option in enumerate(options):
            if option.may_end:
                policy.setdefault(node, place)
            for target in option.chances:
                arriving[target].append((node, place))
    found = list(policy)
    for target in found:
        for node, place in arriving[target]:
            if node not in policy:
                policy[node] = place
                found.append(node)
    if len(policy) < len(choices):
        problem = (
            "play can come to a state from which it never ends. Narrow the range, or use --set."
        )
        raise question.error(probe, problem)
    return [policy[node] for node in range(len(choices))]


def _improved(worths: Worths, choices: Sequence[Choice], probe: Probe) -> Policy:
    """A tie leaves the action as it is, unless the first of the best ends play at once."""
    policy = list(worths.policy)
    for node, gains in worths.gains.items():
        best = _first_best(gains, probe)
        if best != policy[node] and (probe.sign(gains[best]) or not choices[node][best].chances):
            policy[node] = best
    return policy


def _first_best(worths: Sequence[Ratio], probe: Probe) -> int:
    best = 0
    for place in range(1, len(worths)):
        if probe.sign(worths[place] - worths[best]) > 0:
            best = place
    return best


def _reduced(question: Question, option: Option, rows: list[_Row]) -> _Row:
    """Its row, without the nodes that already have rows of their own."""
    known = option.reward
    multiples = dict(option.chances)
    if not multiples:
        return _Row(known, multiples)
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
    played: dict[int, int]  # the policy, where it can come to
    stretches: list[Stretch]


def runs(question: Question, layout: Layout) -> list[Run]:
    found: list[Run] = []
    for stretch in _stretches(question, layout):
        run = Run(stretch.best.values[-1], reached(stretch.choices, stretch.best.policy), [stretch])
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
        return (run.value, run.played) == (single.value, single.played)
    if not low.sign_of(run.value.denominator):
        return False
    probe = Probe(question.name, low, is_above=False)
    policy = [run.played.get(node, own) for node, own in enumerate(single.stretches[0].best.policy)]
    played = evaluate(question, choices, probe, policy, is_greedy=False)
    return (
        played is not None
        and run.played.keys() >= reached(choices, policy).keys()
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
            for gain in filter(None, chain.from_iterable(best.gains.values())):
                question.spend_on_roots(gain, point, end)
                end = first_root(gain.numerator, point, end, crossing=True)
            yield Stretch(point, end, end is not until, choices, best)
            point = end


def _choices(question: Question, layout: Layout, probe: Probe) -> list[Choice]:
    terms = Coefficients(question, probe)
    if layout.horizon is not None and not horizon.holds(terms, layout.horizon):
        raise ProofError("the horizon does not hold for a piece of the formula")
    return layout.choices(terms)
