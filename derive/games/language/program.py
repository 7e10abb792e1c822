"""What every game file means: variables, and actions whose draws update them.

An action is on offer unless one of its bars holds. Taking it goes in this order:

1. If it has faces, one is drawn. That sets ``draw``, and ``seen``, which says whether this face has
   come up before, and it adds one to ``draws``.
2. ``reward`` is collected, and the ``updates`` are made all at once. Both read the old variables.
3. If ``bust`` holds, play ends with ``bust_payoff``. Or else, if ``end`` holds, it ends with
   ``payoff``. These four read the new variables.
4. Otherwise play goes on, and whatever follows is multiplied by the discount.

An ``opening`` is an action whose draw is made at the start, with no choice, reward or discount.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from derive.games.language.evaluate import value_of
from derive.games.language.tree import Call, Comparison, Constant, Formula, Name, Tree
from derive.games.rules import Number

OF_THE_DRAW = frozenset({"draw", "seen", "draws"})  # the names that every draw sets

NOTHING = Formula("0", "", Constant(0), is_condition=False)
ONE = Formula("1", "", Constant(1), is_condition=False)
ALWAYS = Formula("true", "", Constant(True), is_condition=True)


class Variable(NamedTuple):
    name: str
    start: Number


@dataclass(frozen=True)
class Faces:
    """What a draw can give, lowest first. A deck's cards are not put back."""

    values: tuple[Number, ...]
    weights: tuple[int, ...]
    is_deck: bool = False
    # The weights as typed, for a list or a table. They include faces whose weight is now 0.
    typed_weights: Mapping[Number, Tree] = field(default_factory=dict)

    @cached_property
    def weight_trees(self) -> Mapping[Number, Tree]:
        return self.typed_weights or dict(
            zip(self.values, map(Constant, self.weights), strict=True)
        )


class Action(NamedTuple):
    name: str
    bars: tuple[Formula, ...] = ()  # each is read only where those before it fail
    faces: Faces | None = None
    updates: Mapping[str, Formula] = {}
    reward: Formula = NOTHING
    bust: Formula | None = None
    end: Formula | None = None

    @property
    def may_go_on(self) -> bool:
        return self.end != ALWAYS


@dataclass(frozen=True)
class Program:
    """One turn. A player who is indifferent takes the action that is listed first."""

    variables: tuple[Variable, ...]
    actions: tuple[Action, ...]
    payoff: Formula
    bust_payoff: Formula = NOTHING
    discount: Formula = ONE
    opening: str | None = None

    def action(self, name: str) -> Action:
        return next(action for action in self.actions if action.name == name)

    def changing(self, name: str, **fields: Any) -> "Program":
        """The same program, with other values in these fields of one action."""
        actions = (each._replace(**fields) if each.name == name else each for each in self.actions)
        return replace(self, actions=tuple(actions))

    @cached_property
    def discount_factor(self) -> Number:
        return value_of(self.discount)

    @cached_property
    def counted(self) -> Faces | None:
        """The faces of which a state may remember how often each has come up."""
        return next((action.faces for action in self.actions if action.faces), None)

    def before(self, action: Action) -> list[Formula]:
        """The formulas of a move that read the old variables."""
        return [action.reward, *action.updates.values()]

    def after(self, action: Action) -> list[Formula]:
        """Those that read the new ones."""
        busting = [action.bust, self.bust_payoff] if action.bust else []
        return busting + ([action.end, self.payoff] if action.end else [])

    def formulas(self) -> Iterator[Formula]:
        for action in self.actions:
            yield from (*action.bars, *self.before(action), *self.after(action))

    @cached_property
    def most_draws(self) -> float:
        """A bound on the draws in a turn that shows in the bars and busts. It may be infinite."""
        return max((_most_draws(action) for action in self.actions if action.faces), default=0)


def _most_draws(action: Action) -> float:
    assert action.faces
    conditions = [formula.tree for formula in (*action.bars, action.bust) if formula]
    most = math.inf
    for tree in conditions:
        match tree:
            case Call("or", operands):
                conditions += operands
            case Comparison((">=",), (Name("draws"), Constant(count))):
                most = min(most, max(math.ceil(count), 1))
            case Name("seen"):
                most = min(most, len(action.faces.values) + 1)
    return most
