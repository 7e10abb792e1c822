"""The description of a game: a start state, and the named actions that each state offers."""

import enum
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from derive import inputs
from derive.errors import InputError
from derive.exact import to_fraction
from derive.inputs import Amount, listing, quote

Number = int | Fraction
Reward = Number | tuple[Number, ...]  # a tuple holds one amount for each seat
State = Any  # anything hashable
Rule = Callable[[State], str]


class Ending(enum.Enum):
    END = "end"
    BUST = "bust"


class Outcome(NamedTuple):
    state: Hashable  # or an Ending
    reward: Reward


@dataclass(eq=False, slots=True, weakref_slot=True)
class Draw:
    outcomes: tuple[Outcome, ...]
    chances: tuple[fmpq, ...] | None = None  # None when all are equally likely


Action = Outcome | Draw


@dataclass(frozen=True, repr=False)
class Game:
    """A game. The result is the sum of the rewards collected before it ends.

    ``actions(state)`` maps names to what ``go``, ``end``, ``bust``, ``uniform`` or ``chance``
    return. A player who is indifferent takes the one listed first. With several ``players``,
    ``turn(state)`` is the seat that chooses, counted from 1, and a reward has one amount per seat.
    """

    start: State
    actions: Callable[[State], Mapping[str, Action]]
    _: KW_ONLY
    title: str = "Game"
    minimize: bool = False
    players: int = 1
    turn: Callable[[State], int] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", inputs.integer("players", self.players, least=1))
        if not callable(self.actions):
            raise InputError("actions", "must be a function from a state to its named actions.")
        if not isinstance(self.title, str):
            raise InputError("title", f"must be text, not {quote(self.title)}.")
        if self.players > 1 and not callable(self.turn):
            raise InputError("turn", "several players need a function from a state to its seat.")

    def __repr__(self) -> str:
        return f"Game({quote(self.title)})"

    def _finite(self) -> "Game":
        """The game that a solver walks. A game file swaps in one with a proved horizon."""
        return self

    def _following(self, rule: Rule | str | None) -> "Game":
        """The game in which ``rule`` leaves one action in each state."""
        if not callable(rule):
            raise InputError("rule", "must be a function from a state to the name of an action.")

        def actions(state: State) -> Mapping[str, Action]:
            offered = self.actions(state)
            if len(offered) < 2:
                return offered
            name = rule(state)
            if not isinstance(name, str) or name not in offered:
                names = listing(map(quote, offered), "or")
                raise InputError("rule", f"at {quote(state)} it says {quote(name)}. Use {names}.")
            return {name: offered[name]}

        return replace(self, actions=actions)


def go(state: Hashable, reward: Amount | Sequence[Amount] = 0) -> Outcome:
    """Collect ``reward``, which is negative for a cost, and play on from ``state``."""
    return Outcome(state, reward if type(reward) is int else _exact(reward))


def end(reward: Amount | Sequence[Amount] = 0) -> Outcome:
    """Collect ``reward`` and finish."""
    return go(Ending.END, reward)


def bust(reward: Amount | Sequence[Amount] = 0) -> Outcome:
    """Like ``end``, but counted in the chance of bust."""
    return go(Ending.BUST, reward)


def uniform(outcomes: Iterable[Outcome]) -> Draw:
    """A draw among equally likely outcomes. Build a large one once, and states will share it."""
    return Draw(tuple(outcomes))


def chance(pairs: Iterable[tuple[Amount, Outcome]]) -> Draw:
    """A draw among (chance, outcome) pairs. The chances must sum to 1."""
    outcomes, chances = [], []
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2 or not isinstance(pair[1], Outcome):
            raise InputError("chance", f"takes (chance, outcome) pairs, not {quote(pair)}.")
        if (share := inputs.amount("chance", pair[0])) != 0:
            chances.append(share)
            outcomes.append(pair[1])
    return Draw(tuple(outcomes), tuple(chances))


def number(value: fmpq) -> Number:
    """An ``int`` where possible, because sums and hashes of those are far quicker."""
    return int(value.p) if value.q == 1 else to_fraction(value)


def _exact(reward: Amount | Sequence[Amount]) -> Reward:
    if isinstance(reward, tuple | list):
        return tuple(number(inputs.amount("reward", share)) for share in reward)
    return number(inputs.amount("reward", reward))
