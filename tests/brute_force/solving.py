"""Slow and obvious solutions of finite games, in Fractions. They share nothing with the package.

A game here has a ``start``, a number of ``players``, ``minimize``, ``turn(state)`` and
``actions(state)``, which gives an ``Action`` for each name. A policy maps states to names.
"""

import math
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

Finish = Enum("Finish", ["END", "BUST"])
END, BUST = Finish


class Outcome(NamedTuple):
    chance: Fraction
    rewards: tuple  # one for each seat
    to: Any  # a state, END or BUST


class Action(NamedTuple):
    outcomes: tuple[Outcome, ...]
    is_draw: bool
    discount: Fraction = Fraction(1)  # of all that follows its rewards

    def faded(self):
        """The outcomes, each with the weight that it gives to the value of what follows."""
        return [o._replace(chance=o.chance * self.discount) for o in self.outcomes]

    def mean_reward(self, seat=1):
        return sum(chance * rewards[seat - 1] for chance, rewards, _ in self.outcomes)


class NeverEnds(Exception):
    """Play under the policy may go on for ever."""


class Unbounded(Exception):
    """Some cycle gains every time round, so no play is best."""


def reachable(start, following):
    """Everything that ``following`` leads to from ``start``, nearest first."""
    found, seen = [start], {start, END, BUST}
    for state in found:
        for other in following(state):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def expected_totals(steps, gain):
    """Solve x[s] = gain(s) + the sum of chance * x[to] over ``steps[s]``, by substitution."""
    solved = {}
    rows = {state: (gain(state), Counter()) for state in steps}
    for state, outcomes in steps.items():
        for chance, _, to in outcomes:
            if to in steps:
                rows[state][1][to] += chance
    order = _last_first(steps)
    place = {state: at for at, state in enumerate(order)}
    for state in order:
        constant, terms = rows[state]
        while earlier := [other for other in terms if place[other] < place[state]]:
            for other in earlier:
                weight = terms.pop(other)
                constant += weight * rows[other][0]
                terms.update({key: weight * part for key, part in rows[other][1].items()})
        leaving = 1 - Fraction(terms.pop(state, 0))
        if not leaving:
            raise NeverEnds(state)
        rows[state] = constant / leaving, {key: part / leaving for key, part in terms.items()}
    for state in reversed(order):
        constant, terms = rows[state]
        solved[state] = constant + sum(part * solved[key] for key, part in terms.items())
    return solved


def _last_first(steps):
    """Any order is correct. One that puts a state after those it leads to keeps the rows short."""
    order, seen = [], set()
    stack = [(None, iter(steps))]
    while stack:
        for state in stack[-1][1]:
            if state in steps and state not in seen:
                seen.add(state)
                stack.append((state, (outcome.to for outcome in steps[state])))
                break
        else:
            order.append(stack.pop()[0])
    return order[:-1]


class Play:
    """What comes of following ``choose(state)`` from the start."""

    def __init__(self, game, choose):
        self.start = game.start
        taken = cache(lambda state: game.actions(state)[choose(state)])
        self.states = reachable(game.start, lambda s: (o.to for o in taken(s).outcomes))
        self._steps = {state: taken(state).outcomes for state in self.states}
        self._taken = taken

    def value(self, seat=1):
        return self._values(seat)[self.start]

    def bust_chance(self):
        def busts(state):
            return sum(chance for chance, _, to in self._steps[state] if to is BUST)

        return self._total(busts)

    def expected_draws(self):
        try:
            return self._total(lambda state: self._taken(state).is_draw)
        except NeverEnds:
            return math.inf

    def distribution(self):
        """The first seat's ``{result: chance}``, or None if there are infinitely many results."""
        if any(self._taken(state).discount != 1 for state in self.states):
            return self._discounted_distribution()
        if self._has_a_cycle_that_pays():
            return None

        @cache
        def onwards(node):
            state, total = node
            outcomes = self._steps.get(state, ())
            return [(chance, (to, total + rewards[0])) for chance, rewards, to in outcomes]

        # Visits to a state with a running total obey the equations of the reversed arrows.
        first = (self.start, Fraction(0))
        nodes = reachable(first, lambda node: (to for _, to in onwards(node)))
        arrivals = {node: [] for node in nodes}
        for node in nodes:
            for chance, to in onwards(node):
                arrivals[to].append(Outcome(chance, (), node))
        results = Counter()
        for (state, total), visits in expected_totals(arrivals, lambda n: n == first).items():
            if isinstance(state, Finish):
                results[total] += visits
        return dict(results)

    def _values(self, seat):
        steps = {state: self._taken(state).faded() for state in self.states}
        return expected_totals(steps, lambda state: self._taken(state).mean_reward(seat))

    def _leading_to(self, goals):
        sources = {state: [] for state in self.states} | {None: list(goals)}
        for state, outcomes in self._steps.items():
            for outcome in outcomes:
                sources.get(outcome.to, []).append(state)
        return set(reachable(None, sources.get)[1:])

    def _total(self, gain):
        """With no discount. Play may go on for ever, once there is nothing left to count."""
        counting = self._leading_to(filter(gain, self.states))
        steps = {state: self._steps[state] for state in self.states if state in counting}
        return expected_totals(steps, gain).get(self.start, 0)

    def _discounted_distribution(self):
        """A cycle shrinks the gap between two results, so it makes new ones without end."""
        values = self._values(1) | dict.fromkeys(Finish, 0)
        uncertain = self._leading_to(
            state
            for state, outcomes in self._steps.items()
            for _, rewards, to in outcomes
            if rewards[0] + self._taken(state).discount * values[to] != values[state]
        )
        onward = {s: [o.to for o in self._steps[s] if o.to in uncertain] for s in uncertain}
        results = {state: {value: 1} for state, value in values.items()}
        try:
            order = list(TopologicalSorter(onward).static_order())
        except CycleError:
            return None
        for state in order:
            results[state], discount = Counter(), self._taken(state).discount
            for chance, rewards, to in self._steps[state]:
                for result, share in results[to].items():
                    results[state][rewards[0] + discount * result] += chance * share
        return dict(results[self.start])

    def _has_a_cycle_that_pays(self):
        """Without one, the range of totals at each state settles in as many rounds as states."""
        ranges, changed = {self.start: (0, 0)}, {self.start}
        for _ in self.states:
            sources, changed = changed, set()
            for state in sources:
                for _, rewards, to in self._steps[state]:
                    if to in self._steps:
                        totals = [total + rewards[0] for total in ranges[state]]
                        totals += ranges.get(to, ())
                        if ranges.get(to) != (wider := (min(totals), max(totals))):
                            ranges[to] = wider
                            changed.add(to)
        return bool(changed)


class Best:
    """The best play among those that are sure to end, or with a discount, among all."""

    def __init__(self, game):
        self.game = game
        self._actions = cache(game.actions)
        self.states = reachable(game.start, self._following)
        self._values = dict.fromkeys(Finish, (0,) * game.players)
        self._worths = {}
        try:
            order = list(
                TopologicalSorter({s: self._following(s) for s in self.states}).static_order()
            )
        except CycleError:
            self.has_cycles = True
            self._improve_policies()
        else:
            self.has_cycles = False
            self._work_backwards(order)
        self.seat_values = self._values[game.start]

    def action_values(self, state):
        if state not in self._worths:
            seat = self.game.turn(state)
            actions = self._actions(state)
            self._worths[state] = {name: self._worth(actions[name], seat) for name in actions}
        return self._worths[state]

    def best_actions(self, state):
        worths = self.action_values(state)
        best = (min if self.game.minimize else max)(worths.values())
        return tuple(name for name, worth in worths.items() if worth == best)

    def ways_out(self, allowed):
        """For each state that can end by ``allowed(state)`` names, one that nears the end."""
        policy, waiting = dict.fromkeys(Finish), self.states[::-1]
        while True:
            for state in waiting:
                for name in allowed(state):
                    if any(to in policy for _, _, to in self._actions(state)[name].outcomes):
                        policy[state] = name
                        break
            if not any(state in policy for state in waiting):
                return {state: policy[state] for state in self.states if state in policy}
            waiting = [state for state in waiting if state not in policy]

    def _following(self, state):
        actions = self._actions(state).values()
        return [o.to for action in actions for o in action.outcomes if not isinstance(o.to, Finish)]

    def _worth(self, action, seat):
        return sum(
            chance * (rewards[seat - 1] + action.discount * self._values[to][seat - 1])
            for chance, rewards, to in action.outcomes
        )

    def _work_backwards(self, order):
        seats = range(1, self.game.players + 1)
        for state in order:
            action = self._actions(state)[self.best_actions(state)[0]]
            self._values[state] = tuple(self._worth(action, seat) for seat in seats)

    def _improve_policies(self):
        """A strict improvement on a play that ends can fail to end only on a cycle that gains."""
        assert self.game.players == 1
        policy = {state: next(iter(self._actions(state))) for state in self.states}
        policy |= self.ways_out(self._actions)
        while True:
            taken = {state: self._actions(state)[policy[state]] for state in self.states}
            steps = {state: action.faded() for state, action in taken.items()}
            gains = {state: action.mean_reward() for state, action in taken.items()}
            try:
                totals = expected_totals(steps, gains.get)
            except NeverEnds as error:
                raise Unbounded from error
            self._values |= {state: (total,) for state, total in totals.items()}
            self._worths.clear()
            beaten = [state for state in steps if policy[state] not in self.best_actions(state)]
            if not beaten:
                return
            policy |= {state: self.best_actions(state)[0] for state in beaten}


@dataclass(frozen=True)
class TableGame:
    """A game with every action written out."""

    start: Any
    table: dict[Any, dict[str | int, Action]]
    minimize: bool = False
    players: int = 1
    seats: dict[Any, int] | None = None
    discount: Fraction = Fraction(1)

    def actions(self, state):
        return {name: a._replace(discount=self.discount) for name, a in self.table[state].items()}

    def turn(self, state):
        return self.seats[state] if self.seats else 1
