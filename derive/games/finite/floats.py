"""Policy iteration in floats. It only suggests where the exact iteration should start."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import gmres, spilu

from derive.games.finite.graph import Graph, Move

_ROUNDS = 60
_MOST_NODES_TO_FACTOR = 20_000
_NOISE = 1e-11


def suggest(graph: Graph, start: list[int]) -> list[int]:
    """A move for each node, improved from the policy ``start``, under which play ends."""
    size = len(graph.moves)
    moves = [move for offered in graph.moves for move in offered]
    try:
        rewards = np.array([float(move.mean_reward) for move in moves])
        matrix = _transitions(moves, size)
    except OverflowError:
        return start
    rewards *= -1 if graph.minimize else 1
    counts = np.array([len(offered) for offered in graph.moves])
    first = np.cumsum(counts) - counts
    chosen, values = first + start, np.zeros(size)
    with np.errstate(all="ignore"):
        for _ in range(_ROUNDS):
            system = sparse.eye_array(size, format="csr") - matrix[chosen]
            try:
                if size <= _MOST_NODES_TO_FACTOR:
                    values = spilu(system.tocsc(), drop_tol=0, fill_factor=20).solve(
                        rewards[chosen]
                    )
                else:
                    values, _ = gmres(system, rewards[chosen], values, rtol=1e-12, maxiter=5)
            except RuntimeError:  # singular: this policy does not end
                break
            worths = rewards + matrix @ values
            best = np.maximum.reduceat(worths, first)
            gains = best > worths[chosen] + _NOISE * np.abs(best)
            if not gains.any():
                break
            is_best = worths == np.repeat(best, counts)
            leaders = np.minimum.reduceat(
                np.where(is_best, np.arange(len(moves)), len(moves)), first
            )
            chosen = np.where(gains, leaders, chosen)
    return [int(index) for index in chosen - first]


def _transitions(moves: list[Move], size: int) -> sparse.csr_array:
    lengths = np.array([len(move.targets) for move in moves])
    targets = np.array([target for move in moves for target in move.targets])
    chances = np.repeat(1 / lengths, lengths)
    for move, stop in zip(moves, np.cumsum(lengths).tolist(), strict=True):
        if move.chances:
            chances[stop - len(move.chances) : stop] = [float(chance) for chance in move.chances]
    rows, inside = np.repeat(np.arange(len(moves)), lengths), targets >= 0
    entries = chances[inside], (rows[inside], targets[inside])
    return sparse.csr_array(entries, shape=(len(moves), size))
