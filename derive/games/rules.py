"""The description of a game: a start state, and the named actions that each state offers."""

import enum
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, is_dataclass
from fractions import Fraction
from itertools import compress
from numbers import Integral
from typing import Any, NamedTuple

from flint import fmpq

from derive import inputs
from derive.errors import InputError
from derive.exact import to_fraction
from derive.games.chances import weigh, whole_weights
from derive.inputs import Amount, listing, paragraphs, quote

Number = int | Fraction
Reward = Number | tuple[Number, ...]  # a tuple holds one amount for each seat
State = Any  # anything hashable
ActionName = Any  # text or a whole number
Rule = Callable[[State], ActionName]


class Ending(enum.Enum):
    END = "end"
    BUST = "bust"

    __hash__ = object.__hash__  # Enum's own is written in Python, and every outcome is hashed


class Outcome(NamedTuple):
    state: Hashable  # or an Ending
    reward: Reward


@dataclass(eq=False, slots=True, weakref_slot=True)
class Draw:
    """Each outcome has the chance ``weight / total``. Without weights, all are equally likely."""

    outcomes: tuple[Outcome, ...]
    weights: tuple[int, ...] | None = None
    total: int = 0
    is_instant: bool = False  # whether what follows is spared the discount

    @property
    def whole_weights(self) -> tuple[int, ...]:
        return self.weights or (1,) * len(self.outcomes)


Effect = Outcome | Draw

_END = Ending.END
_BUST = Ending.BUST
_SHORT = 2**64  # a fraction of such numbers needs no check of its length
_new = tuple.__new__  # twice as quick as calling Outcome


@dataclass(frozen=True, repr=False)
class Game:
    """A game. The result is the sum of the rewards collected before it ends.

    ``actions(state)`` maps names to what ``go``, ``end``, ``bust``, ``uniform`` or ``chance``
    return. A player who is indifferent takes the one listed first. With several ``players``,
    ``turn(state)`` is the seat that chooses, counted from 1, and a reward has one amount per seat.
    A ``discount`` below 1 multiplies whatever follows each ``go``, and then play need not end.
    """

    start: State
    actions: Callable[[State], Mapping[ActionName, Effect]]
    _: KW_ONLY
    title: str = "Game"
    minimize: bool = False
    players: int = 1
    turn: Callable[[State], int] | None = None
    discount: Amount = 1
    description: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "players", inputs.integer("players", self.players, least=1))
        if not callable(self.actions):
            raise InputError("actions", "must be a function from a state to its named actions.")
        object.__setattr__(self, "discount", read_discount("discount", self.discount))
        for name, text in ("title", self.title), ("description", self.description):
            if not isinstance(text, str):
                raise InputError(name, f"must be text, not {quote(text)}.")
        object.__setattr__(self, "description", paragraphs(self.description))
        if self.players > 1 and not callable(self.turn):
            raise InputError("turn", "several players need a function from a state to its seat.")

    def __repr__(self) -> str:
        return f"Game({quote(self.title)})"


def go(state: Hashable, reward: Amount | Sequence[Amount] = 0) -> Outcome:
    """Collect ``reward``, which is negative for a cost, and play on from ``state``."""
    return _new(Outcome, (state, reward if type(reward) is int else _exact(reward)))


def end(reward: Amount | Sequence[Amount] = 0) -> Outcome:
    """Collect ``reward`` and finish."""
    return _new(Outcome, (_END, reward if type(reward) is int else _exact(reward)))


def bust(reward: Amount | Sequence[Amount] = 0) -> Outcome:
    """Like ``end``, but counted in the chance of bust."""
    return go(_BUST, reward)


def uniform(outcomes: Iterable[Outcome]) -> Draw:
    """A draw among equally likely outcomes. Build a large one once, and states will share it."""
    return Draw(tuple(outcomes))


def chance(pairs: Iterable[tuple[Amount, Outcome]]) -> Draw:
    """A draw among (chance, outcome) pairs. The chances must sum to 1, apart from rounding."""
    chances, outcomes = _apart("chance", pairs)
    return _possible(outcomes, *weigh(chances))


def weighted(pairs: Iterable[tuple[Amount, Outcome]]) -> Draw:
    """A draw among (weight, outcome) pairs, whose weights need not sum to 1."""
    given, outcomes = _apart("weight", pairs)
    weights = whole_weights(given)
    return _possible(outcomes, weights, sum(weights))


def read_discount(place: str, value: Amount) -> Number:
    discount = inputs.amount(place, value)
    if not 0 < discount <= 1:
        raise InputError(place, f"must be above 0 and at most 1, not {quote(number(discount))}.")
    return number(discount)


def is_action_name(name: object) -> bool:
    return isinstance(name, str | Integral) and not isinstance(name, bool)


def unfit_offer(offered: object) -> str:
    return f'it offers {quote(offered)}. Return named actions, as in {{"stop": end()}}.'


def chosen_by(rule: Rule, state: State, offered: Iterable[ActionName]) -> ActionName:
    """The action that ``rule`` names in ``state``, which must be on offer."""
    name = rule(state)
    if not is_action_name(name) or name not in offered:
        names = listing(map(quote, offered), "or")
        raise InputError("rule", f"at {quote(state)} it says {quote(name)}. Use {names}.")
    return name


def _apart(
    first: str, pairs: Iterable[tuple[Amount, Outcome]]
) -> tuple[list[Amount], list[Outcome]]:
    amounts = []
    outcomes = []
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2 or not isinstance(pair[1], Outcome):
            raise InputError(first, f"takes ({first}, outcome) pairs, not {quote(pair)}.")
        amounts.append(pair[0])
        outcomes.append(pair[1])
    return amounts, outcomes


def _possible(outcomes: list[Outcome], weights: list[int], total: int) -> Draw:
    return Draw(tuple(compress(outcomes, weights)), tuple(filter(None, weights)), total)


def number(value: fmpq) -> Number:
    """An ``int`` where possible, because sums and hashes of those are far quicker."""
    return int(value.p) if value.q == 1 else to_fraction(value)


def _exact(reward: Amount | Sequence[Amount]) -> Reward:
    if isinstance(reward, tuple | list):
        return tuple(number(inputs.amount("reward", share)) for share in reward)
    if type(reward) is Fraction and max(abs(reward.numerator), reward.denominator) < _SHORT:
        return reward.numerator if reward.denominator == 1 else reward
    return number(inputs.amount("reward", reward))


def field_names(kind: type) -> Sequence[str]:
    """Those of a dataclass or a named tuple that tell states apart. Other types have none."""
    if is_dataclass(kind):
        return [part.name for part in fields(kind) if part.compare]
    return getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()
