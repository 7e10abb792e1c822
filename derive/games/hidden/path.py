"""A guess at the equilibrium in floats, along an interior-point path. Nothing here is trusted.

In a state with k actions, each gets the chance p = t / z, where its *slack* z is k t less its
advantage over the state's own mix. As t falls to 0, only actions with no slack keep a chance.
Newton's method follows the path. Its equations for the values are those of following a strategy,
so they are as sparse as the turn, and only the change in the prizes needs a dense solve.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from derive.games.arrays import owners
from derive.games.hidden.turn import Turn
from derive.games.language import FileSpec

Floats = NDArray[np.float64]

_MOST_STEPS = 150
_FINEST = 1e-13
_TO_THE_EDGE = 0.95


class Point(NamedTuple):
    gap: float  # t
    chances: Floats  # by action
    slacks: Floats
    flow: Floats
    up_to: Floats  # by rank: the chance of that or a lower one


class Prizes(NamedTuple):
    """By rank. They are floats or fractions, as the law is."""

    amounts: NDArray[Any]
    by_own: NDArray[Any]  # the derivative by the chance of that rank or a lower one
    by_lower: NDArray[Any]  # and by that of a lower one

    @staticmethod
    def against(up_to: NDArray[Any], spec: FileSpec) -> "Prizes":
        """The mean of F^k G^(n-k) over k, by Horner's rule, where G is F at the rank below."""
        lower = np.concatenate([0 * up_to[:1], up_to[:-1]])
        amounts = power = 0 * up_to + 1
        by_own = by_lower = 0 * up_to
        for order in range(1, spec.players):
            by_own = by_own * up_to + amounts
            by_lower = by_lower * up_to + order * power
            power = power * lower
            amounts = amounts * up_to + power
        wins = np.ones(len(up_to), np.int64)
        wins[0] = spec.all_bust == "shared"
        return Prizes(*(each * wins / spec.players for each in (amounts, by_own, by_lower)))

    def change(self, up_to: NDArray[Any]) -> NDArray[Any]:
        """To first order, for each row of changes in the law."""
        found = up_to * self.by_own
        found[..., 1:] += up_to[..., :-1] * self.by_lower[1:]
        return np.asarray(found)


def follow(turn: Turn) -> Iterator[Point]:
    """Points that get ever nearer, until floats give out."""
    chain = _Chain(turn)
    spec = turn.plain.spec
    nodes = turn.graph.action_nodes
    counts = np.diff(turn.graph.first_action)[nodes]
    chances = 1 / counts
    slacks = counts.astype(float)
    shortest = 0.0
    for _ in range(_MOST_STEPS):
        following = chain.following(chances)
        laws = following.solve(chain.by_node(chances, chain.ends))
        visits = following.solve(chain.start, trans="T")
        after = chain.ends + chain.goes @ laws - laws[nodes]  # by action: how it changes the law
        up_to = laws[turn.graph.start].cumsum().clip(0, 1)
        gap = float((chances * slacks).mean())
        yield Point(gap, chances, slacks, chances * visits[nodes], up_to)
        if gap < _FINEST:
            return
        gap *= max((1 - shortest) ** 2, 0.1)
        prizes = Prizes.against(up_to, spec)
        unmet = slacks - counts * gap + after @ prizes.amounts
        weights = chances / slacks
        pull = gap / slacks - chances + weights * unmet

        # The first column is for fixed prizes, and each other for a unit more on one of them.
        totals = chain.by_node(weights, np.ones((len(nodes), 1)))[nodes, 0]
        direct = np.column_stack([pull / weights, chain.ends])
        values = chain.following(weights / totals).solve(chain.by_node(weights / totals, direct))
        moves = weights[:, None] * (direct + chain.goes @ values - values[nodes])
        response = prizes.change(((visits[nodes, None] * moves).T @ after).cumsum(axis=1)).T
        try:
            rise = np.linalg.solve(np.eye(turn.ranks) - response[:, 1:], response[:, 0])
        except np.linalg.LinAlgError:
            return
        more = moves[:, 0] + moves[:, 1:] @ rise
        looser = gap / chances - slacks - more / weights

        falls = -np.minimum(more / chances, looser / slacks)
        if not np.isfinite(falls).all():
            return
        steepest = np.maximum.reduceat(falls, turn.graph.first_action[:-1]).clip(_TO_THE_EDGE)
        lengths = _TO_THE_EDGE / steepest[nodes]  # a state that holds back need not slow the others
        shortest = lengths.min()
        slacks = slacks + lengths * looser
        chances = chances + lengths * more
        chances /= np.add.reduceat(chances, turn.graph.first_action[:-1])[nodes]


class _Chain:
    """By action, the chances with which it goes to each node, and ends on each rank."""

    def __init__(self, turn: Turn) -> None:
        graph = turn.graph
        weights = graph.weights.astype(object)
        totals = np.add.reduceat(weights, graph.first_outcome[:-1])
        chances = (weights / totals[owners(graph.first_outcome)]).astype(float)
        shape = len(graph.kinds), graph.size + turn.ranks
        whole = sparse.csr_array((chances, turn.targets, graph.first_outcome), shape)
        self.goes = whole[:, : graph.size]
        self.ends = whole[:, graph.size :].toarray()
        self.start = np.eye(1, graph.size, graph.start)[0]
        self._first_action = graph.first_action
        self._identity = sparse.eye_array(graph.size, format="csr")

    def by_node(self, weights: Floats, by_action: Any) -> Any:
        """The weighted sum over each node's actions."""
        mixing = sparse.csr_array((weights, np.arange(len(weights)), self._first_action))
        return mixing @ by_action

    def following(self, chances: Floats) -> Any:
        """It solves for what a strategy collects. The nodes are in order, so little fills in."""
        matrix = self._identity - self.by_node(chances, self.goes)
        return splu(matrix.tocsc(), permc_spec="NATURAL", diag_pivot_thresh=0)
