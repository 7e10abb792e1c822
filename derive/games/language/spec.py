"""What a game file says, once its keys have been read. docs/game-files.md gives their meaning."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from derive.games.language.tree import Formula, Tree
from derive.games.rules import Number

NUMERIC_KEYS = ("cost", "max_draws", "players", "discount", "start", "target")


@dataclass(frozen=True)
class Law:
    """A continuous draw: uniform(low, high), exponential(rate) or normal(mean, deviation)."""

    name: str
    arguments: tuple[Number, ...]
    trees: tuple[Tree, ...]


class Typed(NamedTuple):
    """A face and its weight, as the file has them."""

    face: str
    weight: str
    value: Number
    copies: Number  # the value of the weight
    tree: Tree  # of the face
    parameters: frozenset[str]  # that the face needs


@dataclass(frozen=True)
class Spec:
    place: str
    title: str
    description: str
    faces: dict[Number, Number]  # face: weight, or card: count; empty for a law
    dice: str | None  # as typed, also for a law
    law: Law | None
    is_deck: bool
    scoring: str | Formula  # "sum", "latest", "max" or the new score
    start: Number | None
    cost: Number
    discount: Number
    max_draws: int | None
    bust: Formula | None
    must_stop: Formula | None
    payoff: Formula
    rule: Formula | None
    players: int
    ties: str
    target: int | None
    parameters: dict[str, Number]  # those of [parameters], with the values in effect
    structural: frozenset[str]  # the parameters that can change which states exist
    rule_only: frozenset[str]  # those that occur in the rule and nowhere else
    unread: frozenset[str]  # those that occur nowhere
    trees: dict[str, Tree]  # of the numeric keys that have a value
    weight_trees: dict[Number, Tree]  # by face, for a list or a table
    typed: dict[str, str]  # the numeric keys that are given
    typed_faces: list[Typed]

    @property
    def settable(self) -> tuple[str, ...]:
        return (*self.parameters, *NUMERIC_KEYS)

    @property
    def is_sum(self) -> bool:
        return self.scoring == "sum"

    @property
    def is_latest(self) -> bool:
        return self.scoring == "latest"

    @property
    def new_score(self) -> Formula | None:
        return self.scoring if isinstance(self.scoring, Formula) else None

    @cached_property
    def weights(self) -> tuple[int, ...]:
        """The weight of each face as a whole number, or the count of each card."""
        unit = math.lcm(*{weight.denominator for weight in self.faces.values()})
        return tuple([int(weight * unit) for weight in self.faces.values()])

    @property
    def way_to_end(self) -> str:
        """Advice for a turn that may go on for ever."""
        if self.must_stop:
            return "Its must_stop lets some turns go on. Widen that, or add max_draws."
        return "Add must_stop or max_draws."

    @property
    def way_to_shrink(self) -> str:
        """Advice for a turn that has too many positions."""
        if self.is_deck:
            return "Set a low max_draws, or use fewer kinds of card."
        if self.max_draws:
            return "Lower max_draws, or use fewer faces."
        return "End the turn sooner, or use fewer faces."

    @property
    def why_it_busts(self) -> str:
        """For a game whose first draw cannot but go bust."""
        reads_score = self.bust is not None and "score" in self.bust.names
        hint = " In bust, score is the new score, after that draw." if reads_score else ""
        return f"Every first draw goes bust.{hint}"

    def at_the_draw(self) -> list[Formula]:
        """The formulas that are evaluated as a draw is made."""
        return list(filter(None, (self.new_score, self.bust)))

    def after_the_draw(self, rule: Formula | None = None) -> list[Formula]:
        """The formulas that are evaluated in a position, from what it remembers."""
        return list(filter(None, (self.must_stop, self.payoff, rule)))

    @property
    def counted_draws(self) -> float:
        """Where positions stop counting. A start stays apart from what follows it."""
        return max(self.draws_cap(), 1 if self.start is None else 2)

    def draws_cap(self, rule: Formula | None = None) -> float:
        """A count from which on no formula can tell ``draws`` apart. It may be infinite."""
        return max(each.draws_cap for each in (*self.at_the_draw(), *self.after_the_draw(rule)))
