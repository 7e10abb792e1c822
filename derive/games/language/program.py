"""What every game file means: variables, and actions whose draws update them.

An action is on offer unless one of its bars holds. Taking it goes in this order:

1. If it has faces, one is drawn, with chances that may depend on the state. That adds one to
   ``draws``, and sets ``draw``, the face's fields, and ``seen``, which says whether this face has
   come up before.
2. ``reward`` is collected, and the ``updates`` are made all at once. Both read the old variables.
3. If ``bust`` holds, play ends with ``bust_payoff``. Or else, if ``end`` holds, it ends with
   ``payoff``. These four read the new variables.
4. Otherwise play goes on, and whatever follows is multiplied by the discount.

An ``opening`` is an action whose draw is made at the start, with no choice, reward or discount.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from derive.errors import InputError
from derive.games.language.evaluate import Evaluator, Scope, as_number, evaluator, value_of
from derive.games.language.tree import (
    Call,
    Comparison,
    Constant,
    Formula,
    Name,
    joined_by,
    mentions,
)
from derive.games.rules import Number
from derive.inputs import listing, quote

NOTHING = Formula("0", "", Constant(0), is_condition=False)
ONE = Formula("1", "", Constant(1), is_condition=False)
ALWAYS = Formula("true", "", Constant(True), is_condition=True)


class Variable(NamedTuple):
    name: str
    start: Number
    label: str = ""  # as its author spells it, if not as formulas do


class Face(NamedTuple):
    value: Number
    weight: Formula
    fields: Mapping[str, Number] = {}
    label: str = ""  # of a face that is told from the others by its name

    def __str__(self) -> str:
        return self.label or quote(self.value)


@dataclass(frozen=True)
class Faces:
    """What a draw can give, with whole weights. A deck's cards are not put back."""

    values: tuple[Number, ...]
    weights: tuple[int, ...]
    is_deck: bool = False
    fields: Mapping[str, tuple[Number, ...]] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    typed: tuple[Face, ...] = ()  # of a list or a table, with those whose weight is now 0
    inputs: tuple[Formula, ...] = ()  # what the chances read of the state
    open_faces: tuple[Face, ...] = ()  # by place, if the weights only stand in for unknown ones
    untold: frozenset[str] = frozenset()  # of draw and seen, what dice that are counted do not give

    @staticmethod
    def of(typed: Sequence[Face], *, is_deck: bool = False, unknown: str = "") -> "Faces":
        """A weight in the ``unknown`` parameter counts as 1, since it may be anything."""
        weights = [_possible(face.weight, unknown) for face in typed]
        kept = [
            (face, weight)
            for face, weight in zip(typed, weights, strict=True)
            if weight.names or value_of(weight)
        ]
        faces = [face for face, _ in kept]
        names = dict.fromkeys(name for face in typed for name in face.fields)
        shared: dict[str, Any] = {
            "values": tuple(face.value for face in faces),
            "is_deck": is_deck,
            "fields": {name: tuple(face.fields.get(name, 0) for face in faces) for name in names},
            "labels": tuple(face.label for face in faces),
            "typed": tuple(typed),
            "open_faces": tuple(faces) if unknown else (),
        }
        if any(weight.names for weight in weights):
            inputs = tuple(weight for _, weight in kept)
            return _Weighted(weights=(1,) * len(kept), inputs=inputs, **shared)
        return Faces(weights=_whole([value_of(weight) for _, weight in kept]), **shared)

    def at(self, scope: Scope) -> "Faces":
        """Those of one state. Some weights may then be 0."""
        return self

    @cached_property
    def listed(self) -> tuple[Face, ...]:
        """With their weights as formulas."""
        return self.typed or tuple(
            Face(value, ONE.with_tree(Constant(weight)), self.fields_of(place))
            for place, (value, weight) in enumerate(zip(self.values, self.weights, strict=True))
        )

    def fields_of(self, place: int) -> dict[str, Number]:
        return {name: values[place] for name, values in self.fields.items()}

    def refusal(self, problem: str, scope: Scope, way_out: str) -> InputError:
        """For a draw that cannot be made in this state."""
        names = sorted({name for formula in self.inputs for name in formula.names})
        state = listing(f"{name} is {quote(scope[name])}" for name in names)
        place = next(formula.place for formula in self.inputs if formula.names)
        return InputError(place, f"when {state}, {problem} {way_out}")


class _Weighted(Faces):
    """Its inputs are the weights of its faces."""

    def at(self, scope: Scope) -> Faces:
        weights = [as_number(read(scope)) for read in self._readers]
        if (least := min(weights)) < 0:
            place = weights.index(least)
            face = self.labels[place] or quote(self.values[place])
            problem = f"the weight of {face} is {quote(least)}."
            way_out = f'Keep it from going below 0, as "max({self.inputs[place].text}, 0)" does.'
            raise self.refusal(problem, scope, way_out)
        if not any(weights):
            way_out = "Do not offer the draw there, or give some face a weight."
            raise self.refusal("every weight is 0, so there is nothing to draw.", scope, way_out)
        return Faces(self.values, _whole(weights), fields=self.fields)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_readers"}

    @cached_property
    def _readers(self) -> list[Evaluator]:
        return list(map(evaluator, self.inputs))


def _possible(weight: Formula, unknown: str) -> Formula:
    """It still reads the same names, so that states keep them."""
    if not (unknown and mentions(weight.tree, unknown)):
        return weight
    return weight.with_tree(Call("if", (Constant(True), Constant(1), weight.tree)))


def _whole(weights: Sequence[Number]) -> tuple[int, ...]:
    unit = math.lcm(*{weight.denominator for weight in weights})
    return tuple([int(weight * unit) for weight in weights])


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
        return self.end is None or self.end.tree != ALWAYS.tree

    @property
    def is_free_stop(self) -> bool:
        """Whether it is always on offer, and just takes the payoff."""
        does_more = self.bars or self.faces or self.updates or self.bust
        return not (does_more or self.may_go_on) and self.reward == NOTHING


@dataclass(frozen=True)
class RuleTable:
    """Play the first action that is on offer and whose condition holds, or else one not named."""

    cases: tuple[tuple[str, Formula], ...]
    text: str
    place: str

    @property
    def formulas(self) -> list[Formula]:
        return [condition for _, condition in self.cases]

    @property
    def parameters(self) -> frozenset[str]:
        return frozenset().union(*(condition.parameters for condition in self.formulas))

    def choose(self, scope: Scope, offered: Sequence[str]) -> str:
        for name, holds in self._readers:
            if name in offered and holds(scope):
                return name
        for name in offered:
            if name not in dict(self.cases):
                return name
        names = sorted({name for condition in self.formulas for name in condition.names})
        values = [f"{name} is {quote(scope[name])}" for name in names]
        when = f"when {listing(values)}, " if values else ""
        way_out = "Leave out one action, which is then played wherever no condition holds."
        raise InputError(self.place, f"{when}it names no action. {way_out}")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_readers"}

    @cached_property
    def _readers(self) -> list[tuple[str, Evaluator]]:
        return [(name, evaluator(condition)) for name, condition in self.cases]


@dataclass(frozen=True)
class Program:
    """One turn. A player who is indifferent takes the action that is listed first."""

    variables: tuple[Variable, ...]
    actions: tuple[Action, ...]
    payoff: Formula
    bust_payoff: Formula = NOTHING
    discount: Formula = ONE
    opening: str | None = None
    # These only say how states and strategies are shown.
    is_stop_or_draw: bool = False
    states: Literal["positions", "records", "seated records"] = "positions"
    shown: tuple[str, ...] = ()  # variables that are kept even if nothing reads them
    definitions: Mapping[str, Formula] = field(default_factory=dict)

    def action(self, name: str) -> Action:
        return next(action for action in self.actions if action.name == name)

    def label(self, variable: str) -> str:
        """Its name as the author spells it."""
        labels = {name: label for name, _, label in self.variables}
        return labels.get(variable) or variable

    def negated(self) -> "Program":
        """The program whose highest result is this one's lowest."""

        def minus(amount: Formula) -> Formula:
            return amount if amount == NOTHING else amount.with_tree(Call("neg", (amount.tree,)))

        actions = tuple(action._replace(reward=minus(action.reward)) for action in self.actions)
        payoff = minus(self.payoff)
        return replace(self, actions=actions, payoff=payoff, bust_payoff=minus(self.bust_payoff))

    @cached_property
    def discount_factor(self) -> Number:
        return value_of(self.discount)

    @cached_property
    def fields(self) -> dict[str, Number]:
        """Those of all the faces, as they are for a face without them."""
        return {name: 0 for action in self.actions if action.faces for name in action.faces.fields}

    @cached_property
    def of_the_face(self) -> frozenset[str]:
        """The names that say which face came up."""
        return frozenset({"draw", "seen", *self.fields})

    @cached_property
    def counted(self) -> Faces | None:
        """The faces of which a state may remember how often each has come up."""
        drawing = [action for action in self.actions if action.faces]
        drawing.sort(key=lambda action: not self.remembers(action))
        return drawing[0].faces if drawing else None

    def remembers(self, action: Action) -> bool:
        """Whether its own move depends on which of its faces have come up."""
        formulas = *self.before(action), *self.after(action)
        reads_seen = any("seen" in formula.names for formula in formulas)
        return action.faces is not None and (action.faces.is_deck or reads_seen)

    @cached_property
    def stop(self) -> str | None:
        """The action with which a player can always just take the payoff."""
        return next((action.name for action in self.actions if action.is_free_stop), None)

    @cached_property
    def growing(self) -> str | None:
        """The variable that could grow without end, but for the conditions, and is worth having."""
        found = [
            name
            for action in self.actions
            if action.may_go_on and not (action.faces and action.faces.is_deck)
            for name, update in action.updates.items()
            if name in update.names
            and update.tree != Call("max", (Name(name), Name("draw")))
            and (name == "score" or name in self.payoff.names)
        ]
        tested = {name for condition in self.conditions() for name in condition.names}
        return min(found, key=lambda name: (name != "score", name in tested), default=None)

    def conditions(self) -> Iterator[Formula]:
        for action in self.actions:
            yield from filter(None, (*action.bars, action.bust, action.end))

    def before(self, action: Action) -> list[Formula]:
        """The formulas of a move that read the old variables."""
        inputs = action.faces.inputs if action.faces else ()
        return [*inputs, action.reward, *action.updates.values()]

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
    for tree in (part for condition in conditions for part in joined_by("or", condition)):
        match tree:
            case Comparison((">=",), (Name("draws"), Constant(count))):
                most = min(most, max(math.ceil(count), 1))
            case Name("seen"):
                most = min(most, len(action.faces.values) + 1)
    return most
