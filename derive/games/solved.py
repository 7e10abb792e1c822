"""All that a solver gives. A caller's ``Solution`` and a report's chapter are both built on it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from derive.certified import Certified, Enclosure
from derive.decimals import Places
from derive.errors import InputError
from derive.games.language import RuleTable
from derive.games.rules import ActionName, Game, Rule, State, field_names
from derive.inputs import listing, quote

if TYPE_CHECKING:
    from sympy import Rel

    from derive.games.strategy import Advice, Decisions, Strategy

Value = Fraction | Certified

HANGS_ON_A_CLOSE_CALL = "it hangs on a choice that is too close to call."


class Quantity(NamedTuple):
    """A named number. ``find`` gives it or ``math.inf``, or raises ``LimitError`` with why not."""

    name: str
    label: str
    find: Callable[[], Any]


class Valued(Protocol):
    """The expected result of some way to play."""

    @property
    def value(self) -> Value:
        """The first seat's."""

    def enclose(self, bits: int | None) -> Enclosure:
        """The same within 2^-bits, or exactly for None, and signed so that more is better."""


class Solved(Valued, Protocol):
    """A game solved and checked: exactly if that was tried and is within the limits."""

    title: str
    digits: int | None  # None if only exact numbers will do
    is_exact: bool
    work: int  # that it took, in steps of about a microsecond

    def __init__(self, game: Game, digits: int | None, *, try_exact: bool, no_limits: bool): ...

    @property
    def seat_values(self) -> Sequence[Value]: ...

    def quantities(self) -> Iterator[Quantity]: ...

    def under(self, rule: RuleTable | Rule) -> Valued:
        """The play in which ``rule`` makes every choice of the first seat."""

    def worths(self, state: State) -> dict[ActionName, Value]: ...

    def best_actions(self, state: State) -> tuple[ActionName, ...]: ...

    def action(self, state: State) -> ActionName: ...

    def play(self, state: State) -> Mapping[ActionName, Value]:
        """The chance of each action that is taken. Only an equilibrium may take several."""

    def states(self) -> tuple[State, ...]: ...

    def close_calls(self) -> tuple[State, ...]: ...

    def table(self) -> list[dict[str, Any]]: ...

    def distribution(self) -> Mapping[Fraction, Value] | None: ...

    @property
    def decisions(self) -> "Decisions | None":
        """The table behind ``strategy``, if there are finitely many states."""

    @property
    def strategy(self) -> "Strategy": ...

    @property
    def thresholds(self) -> Mapping[str, int | Value]:
        """Where to stop, by names such as "stop_at" and "stop_at.draw.2"."""

    @property
    def stop_at(self) -> int | Value | None:
        """The first seat's threshold, if that is the whole of its play."""

    def advice(self, places: Places) -> "Advice":
        """The strategy in brief. Continuous thresholds and mixed chances get these places."""

    @property
    def relation(self) -> "Rel | None":
        """The equation or the inequality that is particular to the game, in numbers."""


def first_threshold(thresholds: Mapping[str, int | Value]) -> int | Value | None:
    return thresholds.get("stop_at", thresholds.get("stop_at.seat.1"))


def no_such_state(state: State, start: State) -> InputError:
    way_out = "See its states."
    if (fields := field_names(type(start))) and type(state) is not type(start):
        way_out = f"They are like game.start, with the fields {listing(fields)}."
    return InputError(
        "state", f"{quote(state)} is not among the states of this solution. {way_out}"
    )


def turn_quantities(
    values: Sequence[Value], draws: Callable[[], Any], busts: Callable[[], Any], *, is_file: bool
) -> Iterator[Quantity]:
    """Those of a game in which each player has one turn."""
    is_alone = len(values) == 1
    is_contest = is_file and not is_alone
    name, measure = ("win", "chance of winning") if is_contest else ("value", "expected result")
    if is_alone:
        yield known("value", "Value of the best play", values[0])
    else:
        for seat, value in enumerate(values, start=1):
            yield known(f"{name}.{seat}", f"Seat {seat}'s {measure}", value)
    yield Quantity("expected_draws", "Expected draws" + ("" if is_alone else " in all"), draws)
    label = "Chance that all go bust" if is_contest else "Chance of bust"
    yield Quantity("bust_chance", label, busts)


def known(name: str, label: str, value: Value) -> Quantity:
    return Quantity(name, label, lambda: value)
