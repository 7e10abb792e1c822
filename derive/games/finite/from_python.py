"""Unfolding a game written in Python, by calling its ``actions`` once in every state."""

import math
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np

from derive import limits
from derive.errors import InputError
from derive.games.arrays import Indices, Integers, weights_array
from derive.games.budget import Budget
from derive.games.graph import NO_STATE, UNPAID, Graph, Ratios
from derive.games.rules import (
    ActionName,
    Draw,
    Ending,
    Game,
    Number,
    Outcome,
    Reward,
    Rule,
    State,
    chosen_by,
    field_names,
    is_action_name,
    unfit_offer,
)
from derive.games.stage import BUST, END
from derive.inputs import quote

_SHARED_FROM = 32  # outcomes in a draw
_MEASURED_EVERY = 64  # states, once there are that many


@dataclass(frozen=True)
class Listed:
    """A state's origin is its place in the order of discovery."""

    found: list[State]
    places: dict[State, int]

    def representatives(self, origins: Indices) -> list[State]:
        return list(map(self.found.__getitem__, origins.tolist()))

    def origin(self, state: State) -> int | None:
        try:
            return self.places.get(state)
        except TypeError:
            return None

    def listed(self, origins: Indices, budget: Budget) -> Iterator[State]:
        return map(self.found.__getitem__, origins.tolist())

    def fields(self, states: Sequence[State]) -> list[str]:
        kinds = dict.fromkeys(map(type, states))
        return list(dict.fromkeys(name for kind in kinds for name in field_names(kind)))


@dataclass(frozen=True)
class _Offer:
    """A large draw, and where it was first offered."""

    state: State
    name: ActionName
    draw: Draw


def unfold(game: Game, budget: Budget, rule: Rule | None = None) -> Graph:
    """Every state that some play can reach, or that play by ``rule`` can."""
    way_out = "End it sooner, or keep less in each state."
    return _Unfolding(game, budget.advising(way_out), rule).run()


class _Unfolding:
    """It runs once for each outcome of a large game, so it keeps no object for any of them."""

    def __init__(self, game: Game, budget: Budget, rule: Rule | None) -> None:
        self.game = game
        self.budget = budget
        self.rule = rule
        self.found: list[State] = []  # and the large draws that have yet to get their node
        self.places: dict[State, int] = {Ending.END: END, Ending.BUST: BUST}
        self.shared: WeakKeyDictionary[Draw, int] = WeakKeyDictionary()
        self.first_action = array("q", [0])
        self.first_outcome = array("q", [0])
        self.targets, self.rewards, self.draws, self.seats = (array("q") for _ in range(4))
        self.names: list[ActionName] = []
        self.instant: list[int] = []  # the actions that the discount spares
        self.amounts: list[Any] = []
        self.weighted: list[tuple[int, tuple[int, ...]]] = []  # by the first outcome
        self.shared_nodes: list[int] = []
        self.promised = self.state_bits = 0  # outcomes of large draws; bits in all the states

    def run(self) -> Graph:
        try:
            self.places[self.game.start] = 0
        except TypeError:
            raise InputError("start", _not_hashable(self.game.start)) from None
        self.found.append(self.game.start)
        measure_at = 0
        for node, state in enumerate(self.found):  # the list grows as states are found
            if type(state) is _Offer:
                self.add_shared(node, state)
            else:
                self.add_state(state)
            self.first_action.append(len(self.names))
            if node == measure_at:
                stride = 1 if node < _MEASURED_EVERY else _MEASURED_EVERY
                measure_at += stride
                self.measure(state, stride)
        self.budget.check_size(len(self.found), len(self.targets))
        return self.graph()

    def add_state(self, state: State) -> None:
        offered = self.game.actions(state)
        if not (type(offered) is dict or isinstance(offered, Mapping)) or not offered:
            raise self.error(state, unfit_offer(offered))
        if self.rule and len(offered) > 1:
            name = chosen_by(self.rule, state, offered)
            offered = {name: offered[name]}
        if self.game.players > 1:
            self.seats.append(self.seat(state))
        for name, action in offered.items():
            try:
                if type(name) is not str and not is_action_name(name):
                    raise _Unfit("needs text or a whole number for a name.")
                if type(action) is Outcome:
                    self.add_action(name, (action,))
                elif type(action) is not Draw:
                    raise _Unfit(f"is {quote(action)}. Use go, end, bust, uniform or chance.")
                elif len(action.outcomes) < _SHARED_FROM:
                    self.add_draw(name, action)
                else:
                    self.refer_to_shared(name, action, state)
            except _Unfit as problem:
                raise self.error(state, f"the action {quote(name)} {problem}") from None

    def add_action(self, name: ActionName, outcomes: tuple[Outcome, ...]) -> None:
        places = self.places
        found = self.found
        targets = self.targets
        amounts = self.amounts
        for outcome in outcomes:
            if type(outcome) is not Outcome:
                raise _Unfit(_NEEDS_OUTCOMES)
            state, reward = outcome
            try:
                target = places.get(state)
            except TypeError:
                raise _Unfit(_not_hashable(state)) from None
            if target is None:
                target = places[state] = len(found)
                found.append(state)
            targets.append(target)
            if reward == 0:
                self.rewards.append(UNPAID)
                continue
            if type(reward) is tuple or self.game.players > 1:
                self.check_shares(reward)
            self.rewards.append(len(amounts))
            amounts.append(reward)
        self.names.append(name)
        self.first_outcome.append(len(targets))

    def add_draw(self, name: ActionName, draw: Draw) -> None:
        if draw.weights is not None:
            if sum(draw.weights) != draw.total:
                total = quote(Fraction(sum(draw.weights), draw.total))
                raise _Unfit(f"has chances that sum to {total}, not 1.")
            if min(draw.weights, default=0) < 0:
                raise _Unfit("has a negative chance.")
            self.weighted.append((len(self.targets), draw.weights))
        if not draw.outcomes:
            raise _Unfit(_NEEDS_OUTCOMES)
        if draw.is_instant:
            self.instant.append(len(self.names))
        self.draws.append(len(self.names))
        self.add_action(name, draw.outcomes)

    def refer_to_shared(self, name: ActionName, draw: Draw, state: State) -> None:
        """A large draw gets a node of its own, however many states offer it."""
        if draw not in self.shared:
            self.shared[draw] = len(self.found)
            self.promised += len(draw.outcomes)
            self.budget.check_size(len(self.found), self.promised)
            self.found.append(_Offer(state, name, draw))
        self.targets.append(self.shared[draw])
        self.rewards.append(UNPAID)
        self.instant.append(len(self.names))
        self.names.append(name)
        self.first_outcome.append(len(self.targets))

    def add_shared(self, node: int, offer: _Offer) -> None:
        self.found[node] = None
        self.shared_nodes.append(node)
        if self.game.players > 1:
            self.seats.append(0)
        try:
            self.add_draw(offer.name, offer.draw)
        except _Unfit as problem:
            raise self.error(offer.state, f"the action {quote(offer.name)} {problem}") from None

    def check_shares(self, reward: Reward) -> None:
        players = self.game.players
        if players == 1 or not isinstance(reward, tuple) or len(reward) != players:
            needed = "one amount" if players == 1 else f"{players} amounts, one for each seat"
            raise _Unfit(f"has the reward {quote(reward)}. Give {needed}.")

    def seat(self, state: State) -> int:
        seat = self.game.turn(state) if self.game.turn else 1
        if seat not in range(1, self.game.players + 1):
            problem = f"the turn is {quote(seat)}. Seats run from 1 to {self.game.players}."
            raise self.error(state, problem)
        return int(seat) - 1

    def measure(self, state: State, stride: int) -> None:
        """Refuse a game that has grown too large, or whose states hold ever longer numbers."""
        self.budget.check_size(len(self.found), len(self.targets))
        self.state_bits += stride * _bits(state)
        if self.state_bits * math.log10(2) > limits.STATE_DIGITS and not self.budget.no_limits:
            cause = f", as their numbers keep growing, up to {quote(state)}"
            raise self.budget.refusal(limits.STATE_DIGITS, cause)

    def error(self, state: State, problem: str) -> InputError:
        return InputError(self.budget.title, f"at {quote(state)}, {problem}")

    def graph(self) -> Graph:
        size = len(self.found)
        game = self.game
        del self.places[Ending.END], self.places[Ending.BUST]
        origins = np.arange(size)
        is_draw = np.zeros(len(self.names), bool)
        origins[self.shared_nodes] = NO_STATE
        is_draw[self.draws] = True
        is_discounted = np.ones(len(self.names), bool)
        is_discounted[self.instant] = False
        places = {name: place for place, name in enumerate(dict.fromkeys(self.names))}
        return Graph(
            title=self.budget.title,
            states=Listed(self.found, self.places),
            origins=origins,
            first_action=np.asarray(self.first_action),
            kinds=np.fromiter(map(places.__getitem__, self.names), np.intp, len(self.names)),
            names=list(places),
            is_draw=is_draw,
            is_discounted=is_discounted,
            first_outcome=np.asarray(self.first_outcome),
            targets=np.asarray(self.targets) % (size + 2),
            weights=self.weights(),
            rewards=np.asarray(self.rewards),
            amounts=Ratios.of(self.amounts, game.players),
            discount=cast(Number, game.discount),
            players=game.players,
            seats=np.asarray(self.seats) if game.players > 1 else None,
        )

    def weights(self) -> Integers:
        weights = [1] * len(self.targets)
        for first, given in self.weighted:
            weights[first : first + len(given)] = given
        return weights_array(weights)


class _Unfit(Exception):
    """What is wrong with an action. The caller knows its name and its state."""


_NEEDS_OUTCOMES = "needs one or more outcomes, each made by go, end or bust."


def _not_hashable(state: State) -> str:
    return f"leads to {quote(state)}, which is not hashable. Use numbers or tuples."


def _bits(state: State) -> int:
    if isinstance(state, int | Fraction):
        return state.numerator.bit_length() + state.denominator.bit_length()
    if isinstance(state, tuple | frozenset):
        return sum(map(_bits, state))
    return sum(_bits(getattr(state, name)) for name in field_names(type(state)))
