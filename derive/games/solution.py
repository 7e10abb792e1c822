"""What callers can ask about a solved game, whichever solver answered it."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, cast

from derive.certified import Certified, Enclosure, certify
from derive.digits import brief, tex
from derive.errors import InputError, ProofError
from derive.exact import to_fraction
from derive.games.rules import ActionName, State
from derive.games.solved import Solved, Valued
from derive.inputs import quote

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    N = TypeVar("N", bound=Fraction | Certified, default=Fraction, covariant=True)
else:
    from typing import TypeVar

    N = TypeVar("N", covariant=True)


@dataclass(frozen=True)
class Score(Generic[N]):
    """What a fixed rule is worth, and how far that falls short of the best play."""

    value: N
    loss: N

    def _repr_latex_(self) -> str:
        value = _tex(self.value)
        loss = _tex(self.loss)
        return rf"$\text{{Value }} {value}, \text{{ loss }} {loss}$"


def compare(best: Solved, ruled: Valued) -> Score[Fraction | Certified]:
    def loss(bits: int | None) -> list[Enclosure]:
        best_low, best_high = best.enclose(bits)
        low, high = ruled.enclose(bits)
        if best_high < low:
            raise ProofError("a rule does better than what was found as the best play")
        return [(best_low - high, best_high - low)]

    if best.digits is None or (best.is_exact and isinstance(ruled.value, Fraction)):
        return Score(ruled.value, to_fraction(loss(None)[0][0]))
    return Score(ruled.value, certify(loss, best.digits)[0])


class Solution(Generic[N]):
    """The best play. ``solve`` gives its numbers as fractions, ``certify`` as ``Certified``."""

    def __init__(self, solved: Solved) -> None:
        self._solved = solved

    @property
    def value(self) -> N:
        """The expected result. With several players it is the first seat's."""
        return self.seat_values[0]

    @property
    def seat_values(self) -> tuple[N, ...]:
        """The expected result of each seat, first seat first."""
        return cast(tuple[N, ...], tuple(self._solved.seat_values))

    @cached_property
    def states(self) -> tuple[State, ...]:
        """Every state that was solved, the start first."""
        return self._solved.states()

    def action(self, state: State) -> ActionName:
        """The action played in ``state``: the first of the best, provided that play then ends."""
        return self._solved.action(state)

    def play(self, state: State) -> dict[ActionName, N]:
        """The chance of each action that is played. Only hidden scores can give several."""
        return cast(dict[ActionName, N], self._solved.play(state))

    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        """Every best action in ``state``. Several are a tie, or if certified a close call."""
        return self._solved.best_actions(state)

    def action_values(self, state: State) -> dict[ActionName, N]:
        """What each action in ``state`` is worth from here on, to the player who chooses."""
        return cast(dict[ActionName, N], self._solved.worths(state))

    @property
    def close_calls(self) -> tuple[State, ...]:
        """The states in which bounds cannot tell the best action. An exact solution has none."""
        return self._solved.close_calls()

    def table(self) -> list[dict[str, Any]]:
        """A row for each state with a choice, ready for ``pandas.DataFrame``."""
        return self._solved.table()

    @property
    def expected_draws(self) -> N:
        """The expected number of draws, the first included. Endless play can make it math.inf."""
        return self._quantity("expected_draws")

    @property
    def bust_chance(self) -> N:
        """The chance that the game ends in a bust."""
        return self._quantity("bust_chance")

    @property
    def turn_bust_chance(self) -> N:
        """That of one player with hidden scores, or of the first turn of a race."""
        return self._quantity("turn_bust_chance")

    def distribution(self) -> dict[Fraction, N] | None:
        """The chance of each result (the first seat's), or None if there are infinitely many."""
        return cast(dict[Fraction, N] | None, self._solved.distribution())

    def __repr__(self) -> str:
        value = self.value
        shown = repr(value) if isinstance(value, Certified) else brief(value)
        return f"Solution({quote(self._solved.title)}, value={shown})"

    def _repr_latex_(self) -> str:
        return rf"$\text{{Value }} {', '.join(map(_tex, self.seat_values))}$"

    def _quantity(self, name: str) -> N:
        for quantity in self._solved.quantities():
            if quantity.name == name:
                return cast(N, quantity.find())
        raise InputError(name, "is not worked out for this kind of game.")


def _tex(value: Fraction | Certified) -> str:
    return value._repr_latex_().strip("$") if isinstance(value, Certified) else tex(value)
