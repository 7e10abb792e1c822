"""Large stages with cycles, where floats find the way and integers keep the score.

Floats prove nothing here. They suggest a policy to the exact solver, or they correct a guess that
is held in long integers. Each correction solves the same game with the guess's errors for rewards,
and adds about ten right digits. The guess aims at a game in which every action pays a little more,
or a little less. So once it is close, it is a true upper or lower bound, as the checker confirms.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import SuperLU, gmres, splu

from derive.games.arrays import Indices, Objects, first_true, owners
from derive.games.finite.cycles import Equations
from derive.games.finite.structure import proper_policy

Floats = NDArray[np.float64]

_PUSH = 2**16  # units added to every action; the bounds end up twice this apart for each move
_MOST_IMPROVEMENTS = 500
_NOISE = 1e-11
_HOPELESS = -(10**30)  # an action that is this many errors behind need not be known any better


def suggest(stage: Equations) -> Indices:
    """A policy that is probably best."""
    game = _Floats(stage)
    rewards = (stage.constants[:, 0] << 60) // stage.divisors
    game.improve(_ratios(rewards, max(abs(rewards).max(), 1)))
    return game.policy


def bounds(stage: Equations, *, up: bool) -> Objects | None:
    """Whole numbers just above the values, or just below. None if floats make no headway."""
    game = _Floats(stage)
    first = stage.first_action[:-1]
    guess = np.zeros(len(stage.stage.in_game), object)
    constants = stage.constants[:, 0]
    error = None
    while True:
        later = np.add.reduceat(guess[stage.targets] * stage.weights, stage.first_outcome[:-1])
        gains = (
            (constants + later) // stage.divisors - guess[game.nodes] + (_PUSH if up else -_PUSH)
        )
        previous = error
        error = abs(np.maximum.reduceat(gains, first)).max()
        if 2 * error < _PUSH:
            return guess[None, : stage.size]
        if previous is not None and 2 * error > previous:
            return None
        corrections = game.improve(_ratios(np.maximum(gains, _HOPELESS * error), error))
        if corrections is None:
            return None
        guess[: stage.size] += (
            np.array([*map(int, np.ldexp(corrections, 60))], object) * error >> 60
        )


def _ratios(numbers: Objects, unit: int) -> Floats:
    return np.asarray(((numbers << 60) // unit).astype(float) / 2**60, float)


class _Floats:
    """Policy iteration that remembers its policy, and the factors of that policy's equations."""

    def __init__(self, stage: Equations) -> None:
        self.stage = stage
        self.nodes = owners(stage.first_action)
        actions = owners(stage.first_outcome)
        size = stage.size
        chances = (stage.weights / stage.divisors[actions]).astype(float)
        entries = chances, (actions, np.minimum(stage.targets, size))
        self.steps = sparse.csr_array(entries, shape=(len(self.nodes), size + 1))
        self.within = self.steps[:, :size]
        self.policy = proper_policy(stage, np.ones(len(self.nodes), bool))
        self.factors: SuperLU[np.float64] | None = None
        self.mixes_quickly = True

    def improve(self, rewards: Floats) -> Floats | None:
        """The values of the best policy. None if the search meets one that never gets out."""
        first = self.stage.first_action
        with np.errstate(all="ignore"):
            for _ in range(_MOST_IMPROVEMENTS):
                values = self.evaluate(rewards[self.policy])
                if values is None or not np.isfinite(values).all():
                    return None
                worths = rewards + self.within @ values
                best = np.maximum.reduceat(worths, first[:-1])
                gains = best > worths[self.policy] + _NOISE * np.abs(values).max()
                if not gains.any():
                    return values
                policy = np.where(gains, first_true(worths == best[self.nodes], first), self.policy)
                if not self.gets_out(policy):
                    return None
                self.policy = policy
                self.factors = None
        return None

    def evaluate(self, rewards: Floats) -> Floats | None:
        """Iterate where play mixes quickly, since factors would fill in there. Else factor."""
        if self.factors is None:
            system = sparse.eye_array(self.stage.size, format="csr") - self.within[self.policy]
            if self.mixes_quickly:
                values, failed = gmres(system, rewards, rtol=1e-12, restart=40, maxiter=4)
                if not failed:
                    return np.asarray(values, float)
                self.mixes_quickly = False
            try:
                self.factors = splu(system.tocsc())
            except RuntimeError:  # singular, as far as floats can tell
                return None
        return self.factors.solve(rewards)

    def gets_out(self, policy: Indices) -> bool:
        size = self.stage.size
        backwards = sparse.vstack([self.steps[policy], sparse.csr_array((1, size + 1))]).T.tocsr()
        backwards.eliminate_zeros()
        return len(breadth_first_order(backwards, size, return_predecessors=False)) > size
