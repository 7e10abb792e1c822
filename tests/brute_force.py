"""Slow and obvious solutions of finite games, in Fractions. They share nothing with the package.

A game here has a ``start``, a number of ``players``, ``minimize``, ``turn(state)`` and
``actions(state)``, which gives an ``Action`` for each name. A policy maps states to names.
"""

import itertools
import math
import re
import tomllib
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
        return self._expected(lambda outcome: outcome.rewards[seat - 1])

    def bust_chance(self):
        return self._expected(lambda outcome: outcome.to is BUST)

    def expected_draws(self):
        return expected_totals(self._steps, lambda state: self._taken(state).is_draw)[self.start]

    def distribution(self):
        """The first seat's ``{result: chance}``, or None if there are infinitely many results."""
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

    def _expected(self, amount):
        def gain(state):
            return sum(outcome.chance * amount(outcome) for outcome in self._steps[state])

        return expected_totals(self._steps, gain)[self.start]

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
    """The best play among those that are sure to end."""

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
            chance * (rewards[seat - 1] + self._values[to][seat - 1])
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
        policy = self.ways_out(self._actions)
        while True:
            steps = {state: self._actions(state)[policy[state]].outcomes for state in self.states}
            gains = {s: sum(o.chance * o.rewards[0] for o in steps[s]) for s in steps}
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
    table: dict[Any, dict[str, Action]]
    minimize: bool = False
    players: int = 1
    seats: dict[Any, int] | None = None

    def actions(self, state):
        return self.table[state]

    def turn(self, state):
        return self.seats[state] if self.seats else 1


class Spot(NamedTuple):
    """Everything that can be seen at the table, whether or not the rules use it."""

    score: Fraction | None  # None before a draw that must be made
    draw: Fraction | None
    draws: int
    deck: tuple[int, ...] | None  # how many of each card are left, lowest card first
    seat: int
    best: Fraction | None
    leaders: tuple[int, ...]


def _number(given):
    """A whole number is an int, only because that is quicker to hash."""
    number = Fraction(given)
    return number.numerator if number.denominator == 1 else number


def faces_of(given):
    """``{face: weight}``, lowest first, for the value of ``draw`` or ``deck``."""
    if isinstance(given, dict):
        return dict(sorted((_number(face), Fraction(weight)) for face, weight in given.items()))
    if isinstance(given, str):
        dice = []
        for sign, count, sides, constant in re.findall(r"([+-]?)(?:(\d*)d(\d+)|(\d+))", given):
            faces = range(1, int(sides) + 1) if sides else [int(constant)]
            dice += [[-face if sign == "-" else face for face in faces]] * int(count or 1)
        given = map(sum, itertools.product(*dice))
    return dict(sorted(Counter(map(_number, given)).items()))


def formula(text):
    """A formula as a function of a spot. Its grammar is Python's, with exact numbers."""
    code = compile(re.sub(r"[\d.]+", r"Fraction('\g<0>')", text), text, "eval")
    names = {"Fraction": cache(Fraction), "true": True, "false": False}
    names["isqrt"] = lambda number: Fraction(math.isqrt(math.floor(number)))

    @cache
    def evaluate(score, draw, draws):
        seen = {"score": Fraction(score), "draw": Fraction(draw), "draws": Fraction(draws)}
        result = eval(code, names, seen)
        assert not isinstance(result, float)
        return _number(result)

    return lambda spot: evaluate(spot.score, spot.draw, spot.draws)


def settled_draws(text):
    """The count from which every comparison of ``draws`` with a number keeps its outcome."""
    compared = re.findall(r"draws ([<>=!]+) (\d+)", text)
    return max((int(number) + (sign not in ("<", ">=")) for sign, number in compared), default=0)


class FileGame:
    """The plain rules of a game file, as docs/game-files.md gives them.

    Two things keep it finite. Nobody may draw above ``ceiling``. And where nothing limits the
    draws, they are counted only to one past ``settled_draws``.
    """

    minimize = False

    def __init__(self, text, ceiling=math.inf):
        self.keys = keys = tomllib.loads(text, parse_float=Fraction)
        self.ceiling = ceiling
        self.faces = faces_of(keys.get("draw") or keys["deck"])
        self.players = keys.get("players", 1)
        self.cost = _number(keys.get("cost", 0))
        self._bust = formula(keys.get("bust", "false"))
        self._must_stop = formula(keys.get("must_stop", "false"))
        self._payoff = formula(keys.get("payoff", "score"))
        self._full_deck = tuple(map(int, self.faces.values())) if "deck" in keys else None
        is_limited = "deck" in keys or "max_draws" in keys
        self._most_counted = math.inf if is_limited else settled_draws(text) + 1
        self.start = Spot(None, None, 0, self._full_deck, 1, None, ())
        self.actions = cache(self._actions)

    def turn(self, spot):
        return spot.seat

    def following_rule(self, condition):
        """The policy that stops when the condition holds, wherever there is a choice."""
        says_stop = formula(condition)

        def choose(spot):
            assert spot.score is None or spot.score <= self.ceiling
            names = list(self.actions(spot))
            return names[0] if len(names) == 1 else "stop" if says_stop(spot) else "draw"

        return choose

    def _actions(self, spot):
        if spot.score is None:
            return {"draw": self._draw(spot, cost=0)}
        actions = {"stop": Action((Outcome(Fraction(1), *self._stand(spot)),), is_draw=False)}
        if not (
            self._must_stop(spot)
            or spot.draws == self.keys.get("max_draws")
            or (spot.deck is not None and not any(spot.deck))
            or spot.score > self.ceiling
        ):
            actions["draw"] = self._draw(spot, self.cost)
        return actions

    def _draw(self, spot, cost):
        weights = list(self.faces.values()) if spot.deck is None else spot.deck
        outcomes, total = [], sum(weights)
        for index, (face, weight) in enumerate(zip(self.faces, weights, strict=True)):
            if not weight:
                continue
            after = spot._replace(
                score=face + (spot.score or 0) if self.keys["score"] == "sum" else face,
                draw=face,
                draws=min(spot.draws + 1, self._most_counted),
                deck=spot.deck and tuple(n - (at == index) for at, n in enumerate(spot.deck)),
            )
            if not self._bust(after):
                rewards, to = (-cost,) * self.players, after
            elif self.players == 1:
                rewards, to = (-cost,), BUST
            else:
                rewards, to = self._pass_on(spot.seat, spot.best, spot.leaders)
            outcomes.append(Outcome(Fraction(weight, total), rewards, to))
        return Action(tuple(outcomes), is_draw=True)

    def _stand(self, spot):
        if self.players == 1:
            return (self._payoff(spot),), END
        if spot.best is None or spot.score > spot.best:
            return self._pass_on(spot.seat, spot.score, (spot.seat,))
        if spot.score < spot.best:
            return self._pass_on(spot.seat, spot.best, spot.leaders)
        leaders = {
            "split": (*spot.leaders, spot.seat),
            "earlier": spot.leaders,
            "later": (spot.seat,),
        }[self.keys.get("ties", "split")]
        return self._pass_on(spot.seat, spot.best, leaders)

    def _pass_on(self, seat, best, leaders):
        if seat < self.players:
            return (0,) * self.players, Spot(
                None, None, 0, self._full_deck, seat + 1, best, leaders
            )
        seats = range(1, self.players + 1)
        shares = tuple(Fraction(1, len(leaders)) if one in leaders else 0 for one in seats)
        return shares, END if leaders else BUST


def best_of_file(text, grows=False):
    """Solve a game file. A sum that ``grows`` without end is cut off far above its last draw.

    That is sound for the games of the tests, whose formulas have no surprise above a score of 16.
    """
    if not grows:
        return Best(FileGame(text))
    for ceiling in (32, 64, 128, 256, 512):
        best = Best(FileGame(text, ceiling))
        high = [spot for spot in best.states if (spot.score or 0) > ceiling // 2]
        if all("stop" in best.best_actions(spot) for spot in high):
            return best
    raise Unbounded
