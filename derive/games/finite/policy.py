"""The play that follows from which actions may be best, and the games that count what it does."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from derive.games import check
from derive.games.arrays import Flags
from derive.games.finite import structure
from derive.games.finite.structure import STUCK, first_that_ends, proper_policy, searched
from derive.games.graph import Choices, Graph


@dataclass(frozen=True, eq=False)
class Policy:
    game: Choices
    may_be_best: Flags  # by action
    is_tight: Flags  # by node: whether those are known to be best

    @cached_property
    def actions(self) -> Flags:
        """In each node the first that may be best, unless play would then never end."""
        game = self.game
        if not (isinstance(game, Graph) and game.has_cycles and game.discount == 1):
            return game.firsts(self.may_be_best)
        actions = game.flags(first_that_ends(game, self.may_be_best))
        check.confirm_ending(game, actions)
        return actions

    def action(self, node: int) -> int:
        return next(action for action in self.game.actions(node) if self.actions[action])

    @property
    def has_several(self) -> Flags:
        """By node, whether more than one action may be best."""
        return self.game.counts(self.may_be_best) > 1

    @cached_property
    def played(self) -> Choices:
        """The game with no other actions. If it is not stored, with no other states either."""
        game = self.game.keeping(self.actions)
        return structure.arranged(game) if isinstance(game, Graph) else game.part(self._is_reached)

    @cached_property
    def is_proved(self) -> bool:
        """Whether it can come to no close call."""
        is_close = self.has_several & ~self.is_tight
        return not (is_close.any() and (is_close & self._is_reached).any())

    @cached_property
    def _is_reached(self) -> Flags:
        return self.game.keeping(self.actions).reached(np.array([self.game.start]))

    @cached_property
    def open_nodes(self) -> Flags:
        """The close calls that the best play may come to, and all that they may lead to."""
        game = self.game.keeping(self.may_be_best)
        is_met = game.reached(np.array([game.start]))
        return game.reached(np.flatnonzero(is_met & self.has_several & ~self.is_tight))

    @cached_property
    def open_game(self) -> Choices:
        """The open nodes, with the actions that may be best. They have the same values in it."""
        return self.game.keeping(self.may_be_best).part(self.open_nodes)

    def narrowed(self, closer: "Policy") -> "Policy":
        """By what a closer look at the ``open_game`` has found."""
        is_open = np.repeat(self.open_nodes, np.diff(self.game.first_action))
        may_be_best = self.may_be_best.copy()
        may_be_best[self.may_be_best & is_open] = closer.may_be_best
        is_tight = self.is_tight.copy()
        is_tight[self.open_nodes] |= closer.is_tight
        return Policy(self.game, may_be_best, is_tight)


def counting(played: Choices, counted: Literal["draws", "busts"]) -> Choices | None:
    """The game in which each of those pays 1, with no discount. None if that is infinite."""
    game = replace(played, counted=counted, discount=1, sign=1, players=1, seats=None)
    if not isinstance(game, Graph):
        return game
    graph = replace(game, routes=None)
    if played.discount == 1 or not played.has_cycles:
        return graph
    # Discounted play may go on for ever. Where it will never count again, it may as well end.
    counts = graph.targets == graph.size + 1
    if counted == "draws":
        counts = np.repeat(graph.is_draw, np.diff(graph.first_outcome))
    inner = np.where(graph.targets < graph.size, graph.targets, graph.sources)
    is_over = _stuck(replace(graph, targets=np.where(counts, graph.size, inner)))
    graph = searched(
        replace(graph, targets=np.where(is_over[graph.sources], graph.size, graph.targets))
    )
    return None if _stuck(graph).any() else graph


def may_never_end(played: Choices) -> bool:
    return (
        isinstance(played, Graph) and played.discount < 1 and bool(_stuck(searched(played)).any())
    )


def _stuck(played: Graph) -> Flags:
    return np.asarray(proper_policy(played, np.ones(played.size, bool)) == STUCK)
