"""New 21 by the three textbook algorithms, and by playing it."""

from typing import NamedTuple

import numpy as np

from derive import inputs
from numeric.estimate import TRIALS, Estimate, drawable, estimate, generator

__all__ = ["Counted", "memoised_search", "recursion_tree", "simulate", "sliding_window"]


class Counted(NamedTuple):
    """A chance, and the number of times that a score was visited to find it."""

    probability: float
    work: int


def recursion_tree(*, n: int = 21, k: int = 17, max_points: int = 10) -> Counted:
    """Follow every sequence of draws. The work grows exponentially with k."""
    n, k, max_points = _game(n, k, max_points)
    total = 0.0
    work = 0
    paths = [(0, 1.0)]
    while paths:
        score, chance = paths.pop()
        work += 1
        if score < k:
            paths += [(score + draw, chance / max_points) for draw in range(1, max_points + 1)]
        elif score <= n:
            total += chance
    return Counted(total, work)


def memoised_search(*, n: int = 21, k: int = 17, max_points: int = 10) -> Counted:
    """Search depth first, and expand each score only once. The work is about k * max_points."""
    n, k, max_points = _game(n, k, max_points)
    known: dict[int, float] = {}
    work = 1
    path = [(0, iter(range(1, max_points + 1)))]
    while path:
        score, draws = path[-1]
        if score >= k:
            known[path.pop()[0]] = float(score <= n)
        elif draw := next(draws, 0):
            work += 1
            if score + draw not in known:
                path.append((score + draw, iter(range(1, max_points + 1))))
        else:
            children = range(score + 1, score + max_points + 1)
            known[path.pop()[0]] = sum(known[child] for child in children) / max_points
    return Counted(known[0], work)


def sliding_window(*, n: int = 21, k: int = 17, max_points: int = 10) -> Counted:
    """Work down from k with a running sum of the next scores. The work is k + max_points.

    >>> sliding_window(n=6, k=1, max_points=10)
    Counted(probability=0.6, work=11)
    """
    n, k, max_points = _game(n, k, max_points)
    chances = [0.0] * k + [float(score <= n) for score in range(k, k + max_points)]
    window = sum(chances)
    for score in range(k - 1, -1, -1):
        chances[score] = window / max_points
        window += chances[score] - chances[score + max_points]
    return Counted(chances[0], len(chances))


def simulate(
    *, n: int = 21, k: int = 17, max_points: int = 10, trials: int = TRIALS, seed: int = 0
) -> Estimate:
    """The share of games whose final score is at most ``n``."""
    n, k, max_points = _game(n, k, max_points)
    random = generator(trials, seed)
    scores = np.zeros(trials, dtype=np.int64)
    playing = np.arange(trials)
    while (playing := playing[scores[playing] < k]).size:
        scores[playing] += random.integers(1, max_points, playing.size, endpoint=True)
    return estimate(scores <= n, seed)


def _game(n: int, k: int, max_points: int) -> tuple[int, int, int]:
    k = drawable("k", k, least=0)
    max_points = drawable("max_points", max_points, least=1)
    return min(inputs.integer("n", n, least=0), k + max_points), k, max_points
