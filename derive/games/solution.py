"""What callers can ask about a solved game, whichever solver answered it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, NoReturn, cast

from derive.certified import Certified
from derive.digits import brief, tex
from derive.errors import InputError
from derive.games.rules import ActionName, State
from derive.inputs import quote

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    N = TypeVar("N", bound=Fraction | Certified, default=Fraction, covariant=True)
else:
    from typing import TypeVar

    N = TypeVar("N", covariant=True)

Value = Fraction | Certified


@dataclass(frozen=True)
class Score:
    """What a fixed rule is worth, and how far that falls short of the best play."""

    value: Fraction
    loss: Fraction

    def _repr_latex_(self) -> str:
        return rf"$\text{{Value }} {tex(self.value)}, \text{{ loss }} {tex(self.loss)}$"


class Solution(ABC, Generic[N]):
    """The best play. ``solve`` gives its numbers as fractions, ``certify`` as ``Certified``."""

    _title: str
    _lacking = ""  # why this kind of game does not have the members that it leaves out

    @property
    def value(self) -> N:
        """The expected result. With several players it is the first seat's."""
        return self.seat_values[0]

    @property
    @abstractmethod
    def seat_values(self) -> tuple[N, ...]:
        """The expected result of each seat, first seat first."""

    @property
    def states(self) -> tuple[State, ...]:
        """Every state that was solved, the start first."""
        self._refuse("states")

    @abstractmethod
    def action(self, state: State) -> ActionName:
        """The action played in ``state``: the first of the best, provided that play then ends."""

    @abstractmethod
    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        """Every best action in ``state``. Several are a tie, or if certified a close call."""

    @abstractmethod
    def action_values(self, state: State) -> dict[ActionName, N]:
        """What each action in ``state`` is worth from here on, to the player who chooses."""

    @property
    def close_calls(self) -> tuple[State, ...]:
        """The states in which bounds cannot tell the best action. An exact solution has none."""
        self._refuse("close_calls")

    @abstractmethod
    def table(self) -> list[dict[str, Any]]:
        """A row for each state with a choice, ready for ``pandas.DataFrame``."""

    @property
    def expected_draws(self) -> N:
        """The expected number of draws, the first included. Endless play can make it math.inf."""
        self._refuse("expected_draws")

    @property
    def bust_chance(self) -> N:
        """The chance that the game ends in a bust."""
        self._refuse("bust_chance")

    def distribution(self) -> dict[Fraction, N] | None:
        """The chance of each result (the first seat's), or None if there are infinitely many."""
        self._refuse("distribution")

    def __repr__(self) -> str:
        value = self.value
        shown = repr(value) if isinstance(value, Certified) else brief(value)
        return f"Solution({quote(self._title)}, value={shown})"

    def _repr_latex_(self) -> str:
        value = self.value
        if isinstance(value, Certified):
            return rf"$\text{{Value }} {value._repr_latex_().strip('$')}$"
        return rf"$\text{{Value }} {', '.join(tex(cast(Fraction, v)) for v in self.seat_values)}$"

    def _refuse(self, member: str) -> NoReturn:
        raise InputError(member, self._lacking)
