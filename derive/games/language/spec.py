"""What a game file says, once its keys have been read. docs/game-files.md gives their meaning."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from derive.games.language.program import Action, Faces, RuleTable, Variable
from derive.games.language.tree import Formula, Tree
from derive.games.rules import Number

NUMERIC_KEYS = ("cost", "max_draws", "players", "discount", "start", "target")
NUMERIC_KEYS_WITH_ACTIONS = ("players", "discount", "target")


class LawKind(NamedTuple):
    arguments: tuple[str, ...]
    wording: str
    are_exponents: bool = False


LAWS = {
    "uniform": LawKind(("low", "high"), "uniform between {} and {}"),
    "exponential": LawKind(("rate",), "exponential with rate {}"),
    "normal": LawKind(("mean", "deviation"), "normal with mean {} and standard deviation {}"),
    "lognormal": LawKind(
        ("mu", "sigma"),
        "lognormal, so that its logarithm has mean {} and standard deviation {}",
        are_exponents=True,
    ),
}


@dataclass(frozen=True)
class Law:
    """A continuous draw, by its name in ``LAWS``."""

    name: str
    arguments: tuple[Number, ...]
    trees: tuple[Tree, ...]

    @property
    def wording(self) -> str:
        """With a place for each argument."""
        return LAWS[self.name].wording


class Typed(NamedTuple):
    """A face and its weight, as the file has them."""

    face: str
    weight: str
    value: Number
    copies: Number  # the value of the weight
    tree: Tree  # of the face
    parameters: frozenset[str]  # that the face needs


@dataclass(frozen=True, kw_only=True)
class FileSpec(ABC):
    """What both forms of a file have."""

    place: str
    title: str
    description: str
    variables: tuple[Variable, ...]  # those of [state]
    definitions: dict[str, Formula]
    discount: Number
    payoff: Formula
    bust_payoff: Formula | None
    minimize: bool
    rule: RuleTable | None
    players: int
    ties: str
    hidden: bool  # never for one player
    all_bust: str
    target: int | None
    ending: str
    banks: tuple[int, ...]
    parameters: dict[str, Number]  # those of [parameters], with the values in effect
    settable: tuple[str, ...]  # those, and the numeric keys
    structural: frozenset[str]  # the parameters that can change which states exist
    rule_only: frozenset[str]  # those that occur in the rule and nowhere else
    unread: frozenset[str]  # those that occur nowhere
    shown: tuple[str, ...]  # the variables that no formula reads, which are there for the strategy
    trees: dict[str, Tree]  # of the numeric keys that have a value
    typed: dict[str, str]  # the numeric keys that are given
    law: Law | None = None
    is_narrow: bool = False  # whether it has only a score, and plain faces with fixed chances

    @property
    def has_seats(self) -> bool:
        """Whether several players take one turn each, and see the earlier results."""
        return self.players > 1 and not (self.target or self.hidden)

    @property
    @abstractmethod
    def can_bust(self) -> bool: ...

    @property
    def way_to_end(self) -> str:
        """Advice for a turn that may go on for ever."""
        return "Bound it by a when, an end or a bust."

    @property
    def way_to_shrink(self) -> str:
        """Advice for a turn that has too many states."""
        return "End the turn sooner, or keep fewer variables."

    @property
    def why_it_busts(self) -> str:
        """For a game whose first draw cannot but go bust."""
        return "Every first draw goes bust. In bust, each variable has its new value."


class ListedAction(NamedTuple):
    """A table under [actions], as it is typed. It may stand for several actions."""

    name: str
    each: dict[str, str]  # by name, the values that it runs through
    when: Formula | None
    dice: str | None
    first: Action  # the first that it stands for


@dataclass(frozen=True, kw_only=True)
class ActionsSpec(FileSpec):
    """A file that lists its actions."""

    listed: tuple[ListedAction, ...]
    actions: tuple[Action, ...]

    @property
    def can_bust(self) -> bool:
        return any(action.bust for action in self.actions)


@dataclass(frozen=True, kw_only=True)
class Spec(FileSpec):
    """A file of stop and draw."""

    source: Faces | None  # None for a law
    dice: str | None  # as typed, also for a law
    scoring: str | Formula  # "sum", "latest", "max" or the new score
    updates: dict[str, Formula]  # those of [next]
    start: Number | None
    cost: Number
    max_draws: int | None
    bust: Formula | None
    must_stop: Formula | None
    typed_faces: list[Typed]

    @property
    def can_bust(self) -> bool:
        return self.bust is not None

    @property
    def is_deck(self) -> bool:
        return self.source is not None and self.source.is_deck

    @cached_property
    def faces(self) -> dict[Number, int]:
        """The weight or the count of each value, in a narrow file."""
        return (
            dict(zip(self.source.values, self.source.weights, strict=True)) if self.source else {}
        )

    @property
    def stop_when(self) -> Formula | None:
        """The condition of the rule."""
        return self.rule.formulas[0] if self.rule else None

    @property
    def is_sum(self) -> bool:
        return self.scoring == "sum"

    @property
    def is_latest(self) -> bool:
        return self.scoring == "latest"

    @property
    def new_score(self) -> Formula | None:
        return self.scoring if isinstance(self.scoring, Formula) else None

    @property
    def way_to_end(self) -> str:
        if self.must_stop:
            return "Its must_stop lets some turns go on. Widen that, or add max_draws."
        return "Add must_stop or max_draws."

    @property
    def way_to_shrink(self) -> str:
        if self.is_deck:
            return "Set a low max_draws, or use fewer kinds of card."
        if self.max_draws:
            return "Lower max_draws, or use fewer faces."
        return "End the turn sooner, or use fewer faces."

    @property
    def why_it_busts(self) -> str:
        reads_score = self.bust is not None and "score" in self.bust.names
        hint = " In bust, score is the new score, after that draw." if reads_score else ""
        return f"Every first draw goes bust.{hint}"

    def at_the_draw(self) -> list[Formula]:
        """The formulas that are evaluated as a draw is made."""
        return [
            *filter(None, (self.new_score, self.bust, self.bust_payoff)),
            *self.updates.values(),
        ]

    def after_the_draw(self, rule: Formula | None = None) -> list[Formula]:
        """The formulas that are evaluated in a position, from what it remembers."""
        return list(filter(None, (self.must_stop, self.payoff, rule)))

    def draws_cap(self, rule: Formula | None = None) -> float:
        """A count from which on no formula can tell ``draws`` apart. It may be infinite."""
        return max(each.draws_cap for each in (*self.at_the_draw(), *self.after_the_draw(rule)))
