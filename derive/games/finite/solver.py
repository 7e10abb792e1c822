"""A finite game solved once, with everything that a report says about it."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq

from derive.exact import to_fraction
from derive.games.arrays import changes
from derive.games.finite import crib, solving
from derive.games.finite.choices import Choices
from derive.games.finite.counts import may_never_end
from derive.games.finite.decisions import Decisions
from derive.games.finite.model import prepare
from derive.games.finite.results import Answer
from derive.games.finite.solution import FiniteSolution
from derive.games.graph import NO_STATE, Ratios
from derive.games.language import FileGame
from derive.games.rules import Game, Number
from derive.games.solved import Analysis, Scored
from derive.games.strategy.spans import Card, Map, Section, Strategy


class FiniteAnalysis(Analysis):
    def __init__(self, game: Game, digits: int, *, no_limits: bool = False) -> None:
        self._game, self._digits, self._no_limits = game, digits, no_limits
        ready = prepare(game, no_limits=no_limits)
        self._answer = Answer(ready.graph, ready.budget, digits, rules=ready.rules)
        self.solution = FiniteSolution(self._answer)
        self.is_exact = self._answer.is_exact
        self.horizon, self.has_dead_ends = ready.horizon, ready.rules.has_dead_ends
        self.states = int(np.count_nonzero(ready.graph.origins != NO_STATE))
        self.outcomes = len(ready.graph.targets)

    @property
    def strategy(self) -> Strategy:
        return self._decisions.strategy

    @property
    def thresholds(self) -> Mapping[str, Number]:
        return self.strategy.thresholds

    @property
    def section(self) -> Section:
        return self._decisions.section

    @cached_property
    def exact_card(self) -> Card | None:
        """The best play in a few rows, if it fits."""
        return crib.exact_card(self._sheet)

    @cached_property
    def card(self) -> Card | None:
        """That, or else the best short rule that is found, if one ends and can be scored."""
        return self.exact_card or crib.short_rule(self._sheet)

    @cached_property
    def map(self) -> Map | None:
        return crib.map_of(self._sheet)

    def score_rule(self, game: Game) -> Scored:
        ruled = solving.following(game, None, self._digits, no_limits=self._no_limits)
        return solving.compare(ruled, self._answer)

    @cached_property
    def may_never_end(self) -> bool:
        """Whether the best play can go on for ever, as it may with a discount."""
        return may_never_end(self._answer.played)

    @property
    def draws_as_played(self) -> float:
        """The expected draws of a player who settles each close call by the first action."""
        return float(self._answer.draws_as_played)

    @cached_property
    def largest_amount(self) -> Fraction:
        """A bound on the size of any single reward, and of the value of any state."""
        tables = self._answer.graph.amounts, self._answer.finest.lower
        return to_fraction(max(map(_largest, tables)))

    @cached_property
    def _sheet(self) -> crib.Sheet:
        return crib.sheet_of(self._answer, self._decisions)

    @cached_property
    def _decisions(self) -> Decisions | Choices:
        if isinstance(self._game, FileGame):
            return Decisions(self._answer, self.horizon)
        return Choices(self._answer)


def _largest(ratios: Ratios) -> fmpq:
    starts = np.flatnonzero(changes(ratios.over))
    tops = np.maximum.reduceat(abs(ratios.tops), starts).max(axis=1)
    bottoms = (ratios.bottoms[place] for place in ratios.over[starts])
    return max(map(fmpq, tops, bottoms), default=fmpq(0))
