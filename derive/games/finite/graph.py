"""A game unfolded into numbered nodes, and the order in which to solve them."""

import enum
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from flint import fmpq

from derive import limits
from derive.errors import InputError, LimitError
from derive.exact import to_fmpq, to_fraction
from derive.games.finite.shares import Shares, nothing
from derive.games.rules import Action, Draw, Ending, Game, Number, Outcome, Reward, State
from derive.inputs import describe, quote

Value = Any  # an fmpq, or Shares with several players

# Negative, so that two zeros at the end of a list of values stand for both endings.
END, BUST = -1, -2
ZERO = fmpq(0)
_SHARED_FROM = 32  # outcomes in a draw


class Marker(enum.Enum):
    SHARED_DRAW = "a draw"


class Move(NamedTuple):
    name: str
    mean_reward: Value
    targets: tuple[int, ...]
    chances: tuple[fmpq, ...] | None  # None when all are equally likely
    rewards: tuple[Number, ...] | None  # the first seat's; None when all are zero
    is_draw: bool

    def branches(self) -> Iterator[tuple[int, fmpq]]:
        size = len(self.targets)
        return zip(self.targets, self.chances or [fmpq(1, size)] * size, strict=True)


@dataclass(frozen=True)
class Graph:
    """Node 0 is the start. A large draw has a node of its own, which every state shares."""

    title: str
    minimize: bool
    players: int
    states: list[State]
    nodes: dict[State, int]
    moves: list[tuple[Move, ...]]
    seats: list[int]  # who chooses at each node, from 0; empty for one player

    def successors(self, node: int) -> list[int]:
        return [target for move in self.moves[node] for target in move.targets]

    def name_one_of(self, nodes: list[int]) -> str:
        return quote(self.states[min(n for n in nodes if self.states[n] is not Marker.SHARED_DRAW)])


def unfold(game: Game) -> Graph:
    """Visit every state that some play can reach."""
    return _Unfolding(game).run()


def components(
    size: int, successors: Callable[[int], list[int]]
) -> Iterator[tuple[list[int], bool]]:
    """The strongly connected components that node 0 reaches, each after all that it leads to.

    The flag says whether the component has a cycle. This is Tarjan's algorithm without recursion.
    """
    done = size + 1
    low = [0] * size + [done, done]
    clock, waiting = count(1), []

    def enter(node: int) -> tuple[int, int, int, list[int], Iterator[int]]:
        low[node] = next(clock)
        waiting.append(node)
        targets = successors(node)
        return node, low[node], len(waiting) - 1, targets, iter(targets)

    path = [enter(0)]
    while path:
        node, entered, position, targets, unseen = path[-1]
        for target in unseen:
            if not low[target]:
                path.append(enter(target))
                break
        else:
            path.pop()
            earliest = min(map(low.__getitem__, targets))
            if earliest < entered:
                low[node] = earliest
                continue
            component = waiting[position:]
            del waiting[position:]
            for member in component:
                low[member] = done
            yield component, earliest == entered


class _Unfolding:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.title = describe(game.title)
        self.states: list[State] = []
        self.nodes: dict[State, int] = {Ending.END: END, Ending.BUST: BUST}
        self.moves: list[tuple[Move, ...]] = []
        self.shared: WeakKeyDictionary[Draw, int] = WeakKeyDictionary()
        self.nothing = nothing(game.players)
        self.outcomes = 0

    def run(self) -> Graph:
        game, seats = self.game, []
        self.targets("start", (Outcome(game.start, 0),))
        for node, state in enumerate(self.states):  # the list grows as states are found
            if game.players > 1:
                seats.append(0 if state is Marker.SHARED_DRAW else self.seat(state))
            if state is Marker.SHARED_DRAW:
                continue
            actions = game.actions(state)
            if not (type(actions) is dict or isinstance(actions, Mapping)) or not actions:
                problem = (
                    f'it offers {quote(actions)}. Return named actions, as in {{"stop": end()}}.'
                )
                raise InputError(self.title, f"at {quote(state)}, {problem}")
            try:
                self.moves[node] = tuple([self.move(*named) for named in actions.items()])
            except InputError as error:
                where = f"at {quote(state)}, the action {quote(error.place)}"
                raise InputError(self.title, f"{where} {error.problem}") from None
            if len(self.states) > limits.STATES or self.outcomes > limits.OUTCOMES:
                raise LimitError(
                    self.title,
                    f"the game is past the limit of {limits.STATES:,} states or "
                    f"{limits.OUTCOMES:,} outcomes. End it sooner, or keep less in each state.",
                )
        del self.nodes[Ending.END], self.nodes[Ending.BUST]
        return Graph(
            self.title, game.minimize, game.players, self.states, self.nodes, self.moves, seats
        )

    def seat(self, state: State) -> int:
        seat = self.game.turn(state) if self.game.turn else 1
        if seat not in range(1, self.game.players + 1):
            problem = f"the turn is {quote(seat)}. Seats run from 1 to {self.game.players}."
            raise InputError(self.title, f"at {quote(state)}, {problem}")
        return int(seat) - 1

    def move(self, name: str, action: Action) -> Move:
        if not isinstance(name, str):
            raise InputError(name, "needs text for a name.")
        if isinstance(action, Outcome):
            targets, reward = self.targets(name, (action,)), action.reward
            if reward == 0:
                return Move(name, self.nothing, targets, None, None, False)
            return Move(
                name, self.amount(name, reward), targets, None, (_first_seat(reward),), False
            )
        if not isinstance(action, Draw):
            raise InputError(name, f"is {quote(action)}. Use go, end, bust, uniform or chance.")
        if len(action.outcomes) < _SHARED_FROM:
            return self.draw(name, action)
        if action not in self.shared:
            move = self.draw(name, action)
            self.shared[action] = len(self.states)
            self.states.append(Marker.SHARED_DRAW)
            self.moves.append((move,))
        self.outcomes += 1
        return Move(name, self.nothing, (self.shared[action],), None, None, False)

    def draw(self, name: str, draw: Draw) -> Move:
        outcomes, chances = draw.outcomes, draw.chances
        if set(map(type, outcomes)) != {Outcome}:
            raise InputError(name, "needs one or more outcomes, each made by go, end or bust.")
        if chances and (total := sum(chances, ZERO)) != 1:
            raise InputError(name, f"has chances that sum to {quote(to_fraction(total))}, not 1.")
        if chances and any(chance.p < 0 for chance in chances):
            raise InputError(name, "has a negative chance.")
        rewards = [outcome.reward for outcome in outcomes]
        targets = self.targets(name, outcomes)
        paid = [index for index, reward in enumerate(rewards) if reward != 0]
        if not paid:
            return Move(name, self.nothing, targets, chances, None, True)
        amounts = [self.amount(name, rewards[index]) for index in paid]
        if chances:
            mean = sum(chances[index] * amount for index, amount in zip(paid, amounts, strict=True))
        else:
            mean = sum(amounts) / len(rewards)
        return Move(name, mean, targets, chances, tuple(map(_first_seat, rewards)), True)

    def amount(self, name: str, reward: Reward) -> Value:
        players = self.game.players
        if players == 1 and not isinstance(reward, tuple):
            return ZERO + reward if type(reward) is int else to_fmpq(reward)
        if players > 1 and isinstance(reward, tuple) and len(reward) == players:
            return Shares(tuple(map(to_fmpq, reward)))
        needed = "one amount" if players == 1 else f"{players} amounts, one for each seat"
        raise InputError(name, f"has the reward {quote(reward)}. Give {needed}.")

    def targets(self, name: str, outcomes: tuple[Outcome, ...]) -> tuple[int, ...]:
        self.outcomes += len(outcomes)
        nodes, states, found = self.nodes, self.states, []
        for state, _ in outcomes:
            try:
                node = nodes.setdefault(state, len(states))
            except TypeError:
                problem = f"leads to {quote(state)}, which is not hashable. Use numbers or tuples."
                raise InputError(name, problem) from None
            if node == len(states):
                states.append(state)
                self.moves.append(())
            found.append(node)
        return tuple(found)


def _first_seat(reward: Reward) -> Number:
    return reward[0] if isinstance(reward, tuple) else reward
