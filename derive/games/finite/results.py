"""The checked values of a graph, exact or to some digits, and the numbers that follow from them."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq, fmpz

from derive.certified import Certified, Enclosure, bits_for, certify
from derive.errors import FractionsTooLong, LimitError
from derive.exact import to_fraction
from derive.games import check
from derive.games.arrays import Flags, Indices
from derive.games.budget import Budget
from derive.games.finite import aims as discount
from derive.games.finite import engine, structure
from derive.games.finite.structure import STUCK, first_that_ends, proper_policy, searched
from derive.games.graph import UNPAID, Graph, Ratios
from derive.games.solved import HANGS_ON_A_CLOSE_CALL

# Short integers all cost about the same, and spare bits settle close calls and roundings at once.
_SPARE_BITS = 256
_SECOND_LOOK_DIGITS = 300  # more, for a close call
_LOST_BITS = 48  # of those, the rounding of a long game may use up this many


@dataclass(frozen=True)
class Checked:
    """Bounds that the checker has confirmed. For an exact solution they are one and the same."""

    graph: Graph
    lower: Ratios
    upper: Ratios
    may_be_best: Flags  # by action
    bits: int | None  # None if exact

    def value(self, node: int, column: int = 0) -> Enclosure:
        return self._ends(lambda values: values.at(node, column))

    def worth(self, action: int, column: int = 0) -> Enclosure:
        graph = self.graph
        column = self.graph.source_column(action, column)

        def expected(values: Ratios) -> fmpq:
            total = fmpq(0)
            for target, chance, row in graph.outcomes(action) if column >= 0 else ():
                reward = 0 if row == UNPAID else graph.amounts.at(row, column)
                total += chance * (reward + values.at(target, column))
            return total

        return self._ends(expected)

    def _ends(self, read: Callable[[Ratios], fmpq]) -> Enclosure:
        low = read(self.lower)
        high = low if self.bits is None else read(self.upper)
        if self.bits and low != high:  # an enclosure has its value strictly inside
            unit = fmpq(1, fmpz(2) ** self.bits)
            low = low - unit
            high = high + unit
        return (low, high) if self.graph.sign > 0 else (-high, -low)


class Results:
    """Exact if that is tried and stays within the limits, and otherwise to ``digits`` places."""

    def __init__(
        self,
        graph: Graph,
        budget: Budget,
        digits: int | None,
        *,
        try_exact: bool = True,
        rules: check.Rules | None = None,
    ) -> None:
        """A graph that was made from one that has been held against its ``rules`` needs none."""
        self.graph = graph
        self.budget = budget
        self.digits = digits
        self._ending = discount.as_ending(graph)
        self._tried_exact = try_exact
        if rules:
            check.confirm_rows(self._ending, rules)
        exact = self._attempt_exactly() if try_exact else None
        self.finest = exact or self._solve(digits and bits_for(digits))
        self.is_exact = self.finest.bits is None
        self.may_be_best = self.finest.may_be_best  # kept, so that the policy never changes

    def at(self, bits: int) -> Checked:
        """Bounds that are about 2^-bits apart, or closer."""
        if self.finest.bits is not None and self.finest.bits < bits + _LOST_BITS:
            self.finest = self._solve(bits)
        return self.finest

    def number(self, read: Callable[[Checked], Enclosure]) -> Fraction | Certified:
        if self.is_exact or self.digits is None:
            return to_fraction(read(self.finest)[0])
        return certify(lambda bits: [read(self.at(bits))], self.digits)[0]

    @cached_property
    def value(self) -> Fraction | Certified:
        return self.number(lambda checked: checked.value(self.graph.start))

    def enclose(self, bits: int | None) -> Enclosure:
        low, high = self.at(bits or 0).value(self.graph.start)
        return (low, high) if self.graph.sign > 0 else (-high, -low)

    @cached_property
    def policy(self) -> Indices:
        """For each node, the first action that may be best, unless play would then never end."""
        policy = first_that_ends(self._ending, self.may_be_best)
        check.confirm_ending(self._ending, self.graph.flags(policy))
        return policy

    @cached_property
    def played(self) -> Graph:
        """The graph with only the policy's actions."""
        return structure.arranged(self.graph.keeping(self.graph.flags(self.policy)))

    @property
    def proved_play(self) -> Graph:
        """``played``, with no close call in its way. A number that hangs on one is refused."""
        if self._proved_play is None:
            raise LimitError(self.graph.title, HANGS_ON_A_CLOSE_CALL)
        return self._proved_play

    @cached_property
    def draws_as_played(self) -> Fraction | Certified | float:
        """How long ``policy`` plays, even if that is not the best play."""
        return self._draws_of(self.played)

    @cached_property
    def draws(self) -> Fraction | Certified | float:
        played = self.proved_play
        return self.draws_as_played if played is self.played else self._draws_of(played)

    @cached_property
    def busts(self) -> Fraction | Certified | float:
        can_bust = (self.graph.targets == self.graph.size + 1).any()
        played = self.proved_play if can_bust else self.played
        return self._expected_count(played, played.targets == played.size + 1)

    @cached_property
    def _proved_play(self) -> Graph | None:
        return next((look.played for look in self._looks() if look.is_play_proved()), None)

    def _looks(self) -> Iterator["Results"]:
        """Ever closer ones. More digits find a small gain, and only fractions prove a tie."""
        yield self
        assert self.digits is not None
        with suppress(LimitError):
            digits = self.digits + _SECOND_LOOK_DIGITS
            yield Results(self.graph, self.budget, digits, try_exact=False)
            if not self._tried_exact:
                yield Results(self.graph, self.budget, None)

    def is_play_proved(self) -> bool:
        """Whether every close call that the policy can come to is a tie with nothing rounded."""
        graph = self.graph
        close = np.flatnonzero(np.bincount(graph.action_nodes[self.may_be_best]) > 1)
        if self.is_exact or not close.size:
            return True
        is_reached = np.isin(
            graph.origins[close], self.played.origins[structure.reached(self.played)]
        )
        for node in close[is_reached].tolist():
            actions = (action for action in graph.actions(node) if self.may_be_best[action])
            if len({end for action in actions for end in self.finest.worth(action)}) > 1:
                return False
        return True

    def _draws_of(self, played: Graph) -> Fraction | Certified | float:
        is_draw = np.repeat(played.is_draw, np.diff(played.first_outcome))
        return self._expected_count(played, is_draw)

    def _expected_count(self, played: Graph, outcomes: Flags) -> Fraction | Certified | float:
        """It is infinite if discounted play can meet these outcomes for ever."""
        if not outcomes.any():
            return self.number(lambda checked: (fmpq(0), fmpq(0)))
        graph = paying_for(played, outcomes)
        if graph is None:
            return math.inf
        return Results(graph, self.budget, self.digits, try_exact=self.is_exact).value

    def _attempt_exactly(self) -> Checked | None:
        try:
            return self._solve(None)
        except FractionsTooLong:
            if self.digits is None or self.graph.players > 1:
                raise
        return None

    def _solve(self, bits: int | None) -> Checked:
        graph = self._ending
        if bits is None:
            way_out = "End the game sooner, or use simpler chances."
            if graph.players == 1:
                way_out = "games.certify gives proved digits instead."
            lower = upper = engine.exact_values(graph, self.budget.advising(way_out))
        else:
            bits += _SPARE_BITS
            budget = self.budget.advising("Ask for fewer digits, or end the game sooner.")
            lower, upper = engine.bounds(graph, bits, budget)
        return Checked(graph, lower, upper, check.confirm_values(graph, lower, upper), bits)


def paying_for(played: Graph, counted: Flags) -> Graph | None:
    """The game in which each counted outcome pays 1, with no discount. None if that is infinite."""
    graph = replace(
        played,
        rewards=np.where(counted, 0, UNPAID),
        amounts=Ratios.of([1], 1),
        discount=1,
        sign=1,
        players=1,
        seats=None,
        routes=None,
    )
    if played.discount == 1:
        return graph
    # Discounted play may go on for ever. Where it will never count again, it may as well end.
    inner = np.where(graph.targets < graph.size, graph.targets, graph.sources)
    is_over = _stuck(replace(graph, targets=np.where(counted, graph.size, inner)))
    graph = searched(
        replace(graph, targets=np.where(is_over[graph.sources], graph.size, graph.targets))
    )
    return None if _stuck(graph).any() else graph


def may_never_end(played: Graph) -> bool:
    return played.discount < 1 and bool(_stuck(searched(played)).any())


def _stuck(played: Graph) -> Flags:
    return np.asarray(proper_policy(played, np.ones(played.size, bool)) == STUCK)
