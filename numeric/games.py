"""Any game by value iteration in floats, and by playing it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from derive.errors import InputError, LimitError
from derive.games.language import Play
from derive.games.rules import Game, Rule
from numeric import tables
from numeric.estimate import TRIALS, Estimate, estimate, generator
from numeric.tables import Floats, Table

if TYPE_CHECKING:
    from scipy.sparse import csr_array

__all__ = ["simulate", "value_iteration"]

_MOST_SWEPT = 1_000_000_000  # outcomes, over all the sweeps of value iteration
_MOST_PLAYED = 100_000_000  # moves, over all the games of a simulation
_ROUND = 1000  # NumPy's fixed cost for a sweep or a move, in the same units
_LARGEST_REWARD = 1e200  # the worst side starts far below even this
_NEGLIGIBLE = 1e-13
FADED = 1e-10  # a discounted game is played until what follows counts for less than this


def value_iteration(game: Game) -> tuple[float, ...]:
    """The value to each seat, approached from the worst side so that endless play never counts.

    A file's sum that can grow for ever, as in Pig, is made to stop after a million outcomes.
    """
    is_sum = isinstance(game.actions, Play) and game.actions.program.growing is not None
    return value_within(game, tables.MOST_OUTCOMES if is_sum else None)


def value_within(game: Game, stop_after: int | None) -> tuple[float, ...]:
    """``value_iteration``, provided that the best play keeps to the first so many outcomes."""
    try:
        table = tables.tabulate(game, None, stop_after)
    except OverflowError:
        raise LimitError(game.title, "the numbers are too large for floats") from None
    if table.chances.min() < 1e-12 or np.abs(table.rewards).max() > _LARGEST_REWARD:
        raise LimitError(game.title, "a chance is too small for floats, or a reward too large")
    *values, cut_short = _iterate(game, table)
    if cut_short > _NEGLIGIBLE:
        raise LimitError(game.title, "the best play goes further than floats can follow")
    return tuple((-1 if game.minimize else 1) * float(value) for value in values)


def _iterate(game: Game, table: Table) -> Floats:
    """The start's value to each seat, and last the chance of meeting a state that was cut short."""
    from scipy import sparse

    size = len(table.seats)
    actions = len(table.owners)
    action = np.repeat(np.arange(actions), np.diff(table.starts))
    step = sparse.csr_array((table.chances, (action, table.targets)), (actions, size + 1))
    means = np.add.reduceat(table.chances[:, None] * table.rewards, table.starts[:-1])
    rewards = np.column_stack([-means if game.minimize else means, table.owners >= table.explored])
    first = np.searchsorted(table.owners, np.arange(size))
    rows = np.arange(actions)
    seats = table.seats[table.owners]
    scale = float(np.abs(table.rewards).max()) or 1.0
    is_safe = np.ones(actions, bool) if game.discount != 1 else _safe_actions(step, table)
    step = sparse.csr_array(sparse.diags_array(is_safe * table.discounts) @ step)
    rewards[~is_safe, :-1] = -1e13 * scale
    is_live = np.logical_or.reduceat(is_safe, first)
    values = np.full((size + 1, game.players + 1), -1e12 * scale if game.discount == 1 else 0.0)
    values[size] = values[:, -1] = 0
    # Later seats' ties decide earlier seats' values, so rounding must not break them.
    slack = 1e-13 if game.players > 1 else 0
    cancels = scale if table.rewards.min() < 0 else 0
    floors = np.append(np.full(game.players, scale), _NEGLIGIBLE)
    for _ in range(_MOST_SWEPT // (game.players * len(table.targets) + 5 * actions + 10 * _ROUND)):
        worths = rewards + step @ values
        own = worths[rows, seats]
        best = np.maximum.reduceat(own, first)[table.owners]
        is_best = own >= best - slack * (np.abs(best) + cancels)
        chosen = worths[np.minimum.reduceat(np.where(is_best, rows, actions), first)]
        is_settled = np.abs(chosen - values[:size]) <= 1e-15 * (np.abs(chosen) + floors)
        values[:size] = chosen
        if is_settled.all() and chosen[is_live].min() > -1e9 * scale:
            return np.asarray(chosen[0])
    raise LimitError(game.title, "value iteration would take too many sweeps")


def _safe_actions(step: "csr_array", table: Table) -> NDArray[np.bool_]:
    """The actions after which play can still be sure to end."""
    from scipy import sparse
    from scipy.sparse.csgraph import breadth_first_order

    end = len(table.seats)
    actions = np.repeat(np.arange(len(table.owners)), np.diff(table.starts))
    is_safe = np.ones(len(table.owners), bool)
    count = -1
    while count != (count := int(np.count_nonzero(is_safe))):
        used = is_safe[actions]
        links = np.ones(np.count_nonzero(used)), (table.targets[used], table.owners[actions[used]])
        backwards = sparse.csr_array(links, (end + 1, end + 1))
        is_dead = np.ones(end + 1)
        is_dead[breadth_first_order(backwards, end, return_predecessors=False)] = 0
        is_safe &= step @ is_dead == 0
    if not is_safe[table.owners == 0].any():
        raise LimitError("game", "no play is sure to end")
    return is_safe


def simulate(
    game: Game, rule: Rule, *, trials: int = TRIALS, seed: int = 0
) -> tuple[Estimate, ...]:
    """Each seat's mean result when ``rule`` names the action in every state."""
    if not callable(rule):
        raise InputError("rule", "must be a function from a state to the name of an action.")
    return tuple(estimate(results, seed) for results in play(game, rule, trials, seed).T)


def play(game: Game, rule: Rule, trials: int, seed: int, stop_after: int | None = None) -> Floats:
    """The result of each game, with a column for each seat."""
    random = generator(trials, seed)
    table = tables.following(game, rule, stop_after)
    ended = len(table.seats)
    # Each state has one action, so state s owns the stretch from s to s + 1.
    bounds = np.concatenate(
        [
            s + np.cumsum(shares)
            for s, shares in enumerate(np.split(table.chances, table.starts[1:-1]))
        ]
    )
    totals = np.zeros((trials, game.players))
    playing = np.arange(trials)
    states = np.zeros(trials, dtype=np.intp)
    moves = 0
    factors = np.ones(trials)
    while playing.size:
        if (moves := moves + playing.size + _ROUND) > _MOST_PLAYED:
            raise LimitError(game.title, "the games are too long to simulate")
        if states.max() >= table.explored:
            raise LimitError(game.title, "the best play goes further than floats can follow")
        drawn = np.searchsorted(bounds, states + random.random(playing.size), side="right")
        drawn = drawn.clip(table.starts[states], table.starts[states + 1] - 1)
        totals[playing] += factors[:, None] * table.rewards[drawn]
        factors = factors * table.discounts[states]
        states = table.targets[drawn]
        goes_on = (states != ended) & (factors > FADED)
        playing = playing[goes_on]
        states = states[goes_on]
        factors = factors[goes_on]
    return totals
