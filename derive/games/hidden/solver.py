"""What every symmetric equilibrium gives, whatever is drawn."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NoReturn, TypeVar

from flint import fmpq

from derive import intervals, limits
from derive.algebra.polynomials import unit
from derive.certified import Enclosure, Unbounded, bits_for, certify
from derive.decimals import Places, decimal
from derive.errors import InputError, LimitError
from derive.exact import to_fraction
from derive.games.budget import Budget
from derive.games.language import DRAW, STOP, FileGame
from derive.games.rules import ActionName, Number, State
from derive.games.solved import Quantity, Value, first_threshold, known
from derive.games.strategy import (
    Advice,
    Cases,
    Decisions,
    Strategy,
    brief_advice,
    cases_in_words,
    whole_advice,
)
from derive.inputs import describe

if TYPE_CHECKING:
    from sympy import Rel

    from derive.games.closed_forms import Indifference

T = TypeVar("T")

_FEWEST_DIGITS = 15
_ATTEMPTS = 2  # each at twice the precision of the last


class Mix(NamedTuple):
    """The chances of the actions, in the states that have this ``context``."""

    context: Mapping[str, Cases]
    chances: Mapping[ActionName, Value]


class Standing(NamedTuple):
    result: Number
    chance: Value  # that a player ends on it
    prize: Value  # that player's chance of then winning


class HiddenSolver(ABC):
    is_exact = False
    has_no_memory = False
    is_endless = False  # whether the turn has more states than were explored
    work: int
    regret: fmpq  # a bound on what any reply gains on the play that was put to the checker
    is_play_unique: bool
    _busts: Enclosure  # one player's chance

    def __init__(self, game: FileGame, digits: int | None, *, no_limits: bool) -> None:
        self.spec = game.spec
        self.title = game.title
        self.digits = digits
        self._budget = Budget(self.spec.place, no_limits=no_limits)
        self._bits = bits_for(max(min(digits or 0, self._most_digits), _FEWEST_DIGITS))
        self._narrow = unit(self._bits)

    @cached_property
    def value(self) -> Value:
        return self._number(self.enclose(None))

    def enclose(self, bits: int | None) -> Enclosure:
        """Somebody wins, unless all go bust and that is not shared."""
        share = fmpq(1, self.spec.players)
        if self.spec.all_bust == "shared":
            return share, share
        low, high = self._all_bust
        return (1 - high) * share, (1 - low) * share

    @property
    def seat_values(self) -> tuple[Value, ...]:
        return (self.value,) * self.spec.players

    def quantities(self) -> Iterator[Quantity]:
        yield known("win", "Each player's chance of winning", self.value)
        yield known("turn_bust_chance", "Each player's chance of bust", self._number(self._busts))
        yield known("bust_chance", "Chance that all go bust", self._number(self._all_bust))

    @property
    def unique(self) -> Literal["play", "law", "chances", "win"]:
        """The most that all symmetric equilibria are proved to share."""
        if self.is_play_unique:
            return "play"
        if self.spec.players > 2:
            return "law"
        return "chances" if self.spec.all_bust == "nobody" else "win"

    def under(self, rule: object) -> NoReturn:
        raise InputError("rule", "only a game for one player can score a rule.")

    def distribution(self) -> NoReturn:
        raise InputError("distribution", "is not worked out for a game with hidden scores.")

    def action(self, state: State) -> ActionName:
        first, *others = self.play(state)
        if others:
            raise InputError("state", "the equilibrium mixes there, so use play(state).")
        return first

    @property
    def stop_at(self) -> int | Value | None:
        return None if self.mixes else first_threshold(self.thresholds)

    @property
    def relation(self) -> "Rel | None":
        return self.equation.relation if self.equation else None

    def advice(self, places: Places) -> Advice:
        if self.decisions is None:
            return whole_advice(self.strategy, places).first_rows()
        return replace(brief_advice(self.decisions), chances=self._chances_in_words(places))

    def _chances_in_words(self, places: Places) -> Advice | None:
        """With stop and draw, the chance of stopping says it all."""
        if not self.mixes:
            return None
        taken = dict.fromkeys(name for mix in self.mixes for name in mix.chances)
        names = [STOP] if taken.keys() == {STOP, DRAW} else list(taken)
        rows = [
            (
                *map(cases_in_words, context.values()),
                *(decimal(chances.get(name, 0), places) for name in names),
            )
            for context, chances in self.mixes
        ]
        headings = (f"Chance of “{describe(name)}”" for name in names)
        return Advice((), (*self.mixes[0].context, *headings), rows).first_rows()

    @property
    def decisions(self) -> Decisions | None:
        return None

    @property
    def mixes(self) -> list[Mix]:
        return []

    @property
    def standings(self) -> list[Standing]:
        """The worst first, if there are finitely many."""
        return []

    @abstractmethod
    def play(self, state: State) -> dict[ActionName, Value]: ...

    @abstractmethod
    def worths(self, state: State) -> dict[ActionName, Value]: ...

    @abstractmethod
    def best_actions(self, state: State) -> tuple[ActionName, ...]: ...

    @abstractmethod
    def states(self) -> tuple[State, ...]: ...

    @abstractmethod
    def close_calls(self) -> tuple[State, ...]: ...

    @abstractmethod
    def table(self) -> list[dict[str, Any]]: ...

    @property
    @abstractmethod
    def strategy(self) -> Strategy: ...

    @property
    @abstractmethod
    def thresholds(self) -> Mapping[str, int | Value]: ...

    @property
    @abstractmethod
    def equation(self) -> "Indifference | None":
        """The game's own, if one number settles the play."""

    @property
    def _most_digits(self) -> int:
        """Those that are worked to. More are refused unless the answer turns out exact."""
        return (self.digits or 0) if self._budget.no_limits else limits.HIDDEN_DIGITS

    @property
    def _all_bust(self) -> Enclosure:
        return intervals.whole_power(self._busts, self.spec.players)

    def _number(self, ends: Enclosure) -> Value:
        if self.is_exact or self.digits is None:
            return to_fraction(ends[0])
        return certify(lambda bits: [ends], self.digits)[0]

    def _refined(self, attempt: Callable[[int], T], bits: int, sought: str, way_out: str) -> T:
        """``attempt`` raises ``Unbounded`` where its answer is not proved, or is too wide."""
        for doublings in range(_ATTEMPTS):
            try:
                return attempt(bits << doublings)
            except Unbounded:
                continue
        problem = f"no {sought} was found, which does not show that there is none."
        raise LimitError(self.spec.place, f"{problem} {way_out}")

    def _require_narrow(self, *enclosures: Enclosure) -> None:
        if any(high - low > self._narrow for low, high in enclosures):
            raise Unbounded("the equilibrium is not enclosed narrowly enough")
