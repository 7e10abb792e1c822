"""What callers can ask about a solved game, whichever solver answered it."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, cast

from derive.certified import Certified, Enclosure, certify
from derive.decimals import decimal
from derive.digits import brief, is_long, ratio, tex
from derive.errors import InputError, ProofError
from derive.exact import to_fraction
from derive.games.rules import ActionName, State
from derive.games.solved import Solved, Valued
from derive.inputs import quote

if TYPE_CHECKING:
    from sympy import Rel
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

    @property
    def stop_at(self) -> int | N | None:
        """The first seat's lowest score to stop on, or None unless that is its whole play."""
        return cast(int | N | None, self._solved.stop_at)

    @property
    def equation(self) -> "Rel | None":
        """The game's own equation or inequality in SymPy, or None if none was found."""
        return self._solved.relation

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

    def table(self, *, floats: bool = False) -> list[dict[str, Any]]:
        """A row for each state with a choice, for ``pandas.DataFrame``. It can plot ``floats``."""
        rows = self._solved.table()
        if not floats:
            return rows
        return [{key: _rounded(entry) for key, entry in row.items()} for row in rows]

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

    def _repr_html_(self) -> str:
        """The classes keep a notebook from reading a user's dollars as mathematics."""
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(self._paragraphs())}</div>'

    def _paragraphs(self) -> Iterator[str]:
        advice = self._solved.advice(None)
        yield f"<p>{_tagged('strong', self._solved.title)}</p>"
        yield _tagged("p", advice.text)
        for table in filter(None, [advice, advice.chances]):
            if table.rows:
                rows = (_row("td", row) for row in table.rows)
                yield f"<table>{_row('th', table.columns)}{''.join(rows)}</table>"
            if table.rows_left_out:
                yield _tagged("p", f"table() has the other {table.rows_left_out:,} cases.")
        values = ", ".join(map(_amount, self.seat_values))
        yield _tagged("p", f"{'Values by seat' if self.seat_values[1:] else 'Value'}: {values}")

    def _quantity(self, name: str) -> N:
        for quantity in self._solved.quantities():
            if quantity.name == name:
                return cast(N, quantity.find())
        raise InputError(name, "is not worked out for this kind of game.")


def _tex(value: Fraction | Certified) -> str:
    return value._repr_latex_().strip("$") if isinstance(value, Certified) else tex(value)


def _rounded(entry: Any) -> Any:
    return float(entry) if isinstance(entry, Fraction | Certified) else entry


def _amount(value: Fraction | Certified) -> str:
    if isinstance(value, Certified):
        return f"{value} (certified)"
    if value.denominator == 1:
        return brief(value)
    about = f"about {decimal(value, None)}"
    return about if is_long(value) else f"{ratio(value)} ({about})"


def _tagged(tag: str, text: str) -> str:
    return f"<{tag}>{html.escape(text)}</{tag}>"


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(_tagged(tag, cell) for cell in cells)}</tr>"
