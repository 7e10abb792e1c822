"""The graph of one turn of a ``Program``.

A search finds every state, a layer of moves at a time, and keeps only the states. Their moves are
then made again in the order of their keys, a block at a time, and that is the graph.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from derive.errors import LimitError
from derive.games.arrays import Flags, Indices, Integers, distinct, members, offsets, ranks
from derive.games.finite.moves import Mover, Moves
from derive.games.finite.packing import MOST_DRAWS, Columns, take
from derive.games.finite.positions import Positions
from derive.games.graph import BUST, END, UNPAID, Graph, Ratios
from derive.games.language import Action, Comparison, Constant, Formula, Name
from derive.games.language.evaluate import as_number, value_of
from derive.games.rules import Number

_BLOCK = 100_000  # outcomes that are made at once
_DICE_FACES = 30  # as a guess, for dice that depend on the state
_FORECAST_DRAWS = 20  # within which a turn is watched for layers that repeat

Watcher = Callable[
    [int, int, Columns], None
]  # hears the moves and draws so far, and the new states


def unfold(mover: Mover, watcher: Watcher) -> Graph:
    program = mover.program
    packing = mover.packing
    found = packing.sort(_Search(mover, watcher).run())
    keys = np.sort(packing.pack(found))
    states = packing.unpack(keys)
    offers = mover.offers(states)
    first_action = offsets(offers.sum(axis=0))
    numbers = first_action[:-1] + offers.cumsum(axis=0) - 1  # by action and state
    size = first_action[-1]
    table = _Table(mover, keys)
    kinds, counts = np.zeros((2, size), np.intp)
    is_draw, is_discounted = np.zeros((2, size), bool)
    blocks = []
    for kind, rows, is_awaited in _blocks(mover, states, offers, range(len(offers))):
        action = program.actions[kind]
        actions = numbers[kind, rows]
        block = table.block(action, take(states, rows), is_awaited=is_awaited)
        kinds[actions] = kind
        counts[actions] = block.counts
        is_draw[actions] = mover.draws_now(action, is_awaited=is_awaited)
        is_discounted[actions] = not is_awaited
        blocks.append((actions, block))
    first_outcome = offsets(counts)
    targets, rewards = np.empty((2, first_outcome[-1]), np.intp)
    weights = np.empty(first_outcome[-1], np.result_type(*{b.weights.dtype for _, b in blocks}))
    for actions, block in blocks:
        places = members(first_outcome, actions)[0]
        targets[places], weights[places], rewards[places] = block[1:]
    start = packing.pack(packing.filled(packing.first, packing.radices, 1))
    return Graph(
        title=mover.budget.title,
        states=Positions(packing, mover.view, keys),
        origins=np.arange(len(keys)),
        first_action=first_action,
        names=np.array([action.name for action in program.actions], object)[kinds],
        is_draw=is_draw,
        is_discounted=is_discounted,
        first_outcome=first_outcome,
        targets=targets % (len(keys) + 2),
        weights=weights,
        rewards=rewards,
        amounts=Ratios.of(table.amounts, 1),
        start=int(np.searchsorted(keys, start)[0]),
        discount=program.discount_factor,
    )


def _blocks(
    mover: Mover, states: Columns, offers: Flags, kinds: Iterable[int]
) -> Iterator[tuple[int, Indices, bool]]:
    """An action's place, some states that take it, and whether they await its draw."""
    is_awaiting = mover.is_awaiting(states)
    groups = [(False, ~is_awaiting), (True, is_awaiting)]
    for kind, (is_awaited, is_member) in product(kinds, groups):
        (rows,) = (offers[kind] & is_member).nonzero()
        if rows.size:
            width = _width(mover, mover.program.actions[kind], is_awaited=is_awaited)
            step = max(_BLOCK // width, 1)
            for first in range(0, len(rows), step):
                yield kind, rows[first : first + step], is_awaited


def _width(mover: Mover, action: Action, *, is_awaited: bool) -> int:
    is_drawn = mover.draws_now(action, is_awaited=is_awaited)
    return (len(action.faces.values) or _DICE_FACES) if action.faces and is_drawn else 1


class _Block(NamedTuple):
    """The outcomes of one action in some states, as the graph has them."""

    counts: Indices  # by state
    targets: Indices
    weights: Integers
    rewards: Indices


class _Table:
    """It turns moves into outcomes, and collects the amounts that they pay."""

    def __init__(self, mover: Mover, keys: Integers) -> None:
        self.mover = mover
        self.program = mover.program
        self.keys = keys
        self.amounts: list[Number] = []

    def block(self, action: Action, states: Columns, *, is_awaited: bool) -> _Block:
        program = self.program
        moves = self.mover.moves(action, states, is_awaited=is_awaited)
        goes_on = moves.goes_on
        targets = np.where(moves.busts, BUST, END)
        if goes_on.any():
            targets[goes_on] = np.searchsorted(
                self.keys, self.mover.packing.pack(take(moves.after, goes_on))
            )
        reward = None if is_awaited else action.reward
        rewards = np.full(len(targets), UNPAID)
        for flags, payoff, factor in (
            (goes_on, None, 1),
            (moves.busts, program.bust_payoff, 1),
            (moves.ends, program.payoff, 1),
            (moves.is_cut, program.payoff, program.discount_factor),
        ):
            if (rows := np.flatnonzero(flags)).size:
                rewards[rows] = self._paid(moves, rows, reward, payoff, factor)
        kept, weights = _with_busts_merged(moves, rewards)
        counts = np.bincount(moves.sources[kept], minlength=len(states["awaited"]))
        return _Block(counts, targets[kept], weights[kept], rewards[kept])

    def _paid(
        self,
        moves: Moves,
        rows: Indices,
        reward: Formula | None,
        payoff: Formula | None,
        factor: Number,
    ) -> Indices:
        """For each of these outcomes, the row of the reward plus ``factor`` times the payoff."""
        amounts, places = self._results(payoff, moves.after, rows)
        rewards, reward_places = self._results(reward, moves.before, rows)
        if rewards != [0] or factor != 1:
            count = len(amounts)
            pairs, places = ranks(reward_places * count + places)
            amounts = [
                as_number(rewards[pair // count] + factor * amounts[pair % count])
                for pair in pairs.tolist()
            ]
        first = len(self.amounts)
        self.amounts += amounts
        return np.where(np.array(amounts, bool)[places], first + places, UNPAID)

    def _results(
        self, formula: Formula | None, states: Columns, rows: Indices
    ) -> tuple[list[Number], Indices]:
        if formula is None or not formula.names:
            return [value_of(formula) if formula else 0], np.zeros(len(rows), np.intp)
        read = {name: states[name][rows] for name in formula.names & states.keys()}
        return self.mover.formulas.results(formula, read, len(rows))


def _with_busts_merged(moves: Moves, rewards: Indices) -> tuple[Flags, Integers]:
    """The outcomes to keep, and their weights. One bust stands for all that pay alike."""
    busts = np.flatnonzero(moves.busts)
    kept = ~moves.busts
    weights = moves.weights.copy()
    if busts.size:
        is_new = (np.diff(moves.sources[busts]) != 0) | (np.diff(rewards[busts]) != 0)
        firsts = np.flatnonzero(np.append(True, is_new))
        kept[busts[firsts]] = True
        weights[busts[firsts]] = np.add.reduceat(moves.weights[busts], firsts)
    return kept, weights


class _Search:
    """It finds every state that a turn can reach, or refuses a turn that is too large."""

    def __init__(self, mover: Mover, watcher: Watcher) -> None:
        self.mover = mover
        self.watcher = watcher
        self.packing = mover.packing
        self.found: list[Columns] = []
        self.seen: set[int] = set()
        self.states = self.outcomes = self.draws = 0
        actions = mover.program.actions
        self.going = [kind for kind, action in enumerate(actions) if action.may_go_on]
        # Then a layer is one count of draws, and can hold no earlier state until the count stops.
        self.is_by_draws = len(self.going) == 1 and actions[self.going[0]].faces is not None
        self.repeats_from = _repeats_from(mover) if self.is_by_draws else math.inf
        self.latest: _Mark | None = None

    def run(self) -> Columns:
        packing = self.packing
        layer = self._new([packing.filled(packing.first, packing.radices, 1)])
        while len(layer["awaited"]):
            draws = self.draws
            layer = self._new(list(self._following(layer)))
            if len(layer["awaited"]):
                self.watcher(len(self.found) - 1, self.draws, layer)
                if self.draws > draws:
                    self._refuse_repeats(layer)
        self.mover.budget.check_size(self.states, self.outcomes)
        return {name: np.concatenate([part[name] for part in self.found]) for name in self.found[0]}

    def _following(self, layer: Columns) -> Iterator[Columns]:
        mover = self.mover
        draws = self.draws
        for kind, rows, is_awaited in _blocks(mover, layer, mover.offers(layer), self.going):
            action = mover.program.actions[kind]
            moves = mover.moves(action, take(layer, rows), is_awaited=is_awaited)
            if mover.draws_now(action, is_awaited=is_awaited):
                self.draws = draws + 1
                self.outcomes += len(moves.sources)
            mover.budget.check_size(self.states, self.outcomes)
            goes_on = moves.goes_on
            yield {name: moves.after[name][goes_on] for name in self.packing.radices}
        if self.draws > MOST_DRAWS:
            raise LimitError(mover.budget.title, f"a turn passes {MOST_DRAWS:,} draws.")

    def _new(self, parts: list[Columns]) -> Columns:
        packing = self.packing
        if not parts:
            return take(self.found[0], slice(0))
        if packing.make_room() and self.seen:
            self.seen = {key for part in self.found for key in packing.pack(part).tolist()}
        keys = distinct(np.concatenate(list(map(packing.pack, parts))))
        if not self.is_by_draws or self.draws + 1 >= packing.draws_cap:
            keys = np.array([key for key in keys.tolist() if key not in self.seen], keys.dtype)
            self.seen.update(keys.tolist())
        self.found.append(packing.unpack(keys))
        self.states += len(keys)
        return self.found[-1]

    def _refuse_repeats(self, layer: Columns) -> None:
        """If every later draw is sure to go as this one did, the turn's size is known at once."""
        if not self.repeats_from <= self.draws <= self.repeats_from + _FORECAST_DRAWS:
            return
        scopes = self.packing.pack(layer | {"draws": np.zeros_like(layer["draws"])})
        if self.latest and np.array_equal(self.latest.keys, scopes):
            left = int(self.mover.program.most_draws) - self.draws - 1
            self.mover.budget.check_size(
                self.states + left * (self.states - self.latest.states),
                self.outcomes + left * (self.outcomes - self.latest.outcomes),
            )
        self.latest = _Mark(scopes, self.states, self.outcomes)


class _Mark(NamedTuple):
    """A layer without its count of draws, and the size of the search so far."""

    keys: Integers
    states: int
    outcomes: int


def _repeats_from(mover: Mover) -> float:
    """The count, if any, from which on only a turn's last draw is told from the others."""
    program = mover.program
    last = mover.program.most_draws
    if last == math.inf or callable(mover.rule) or not mover.packing.counts_draws:
        return math.inf
    limit = Comparison((">=",), (Name("draws"), Constant(int(last))))
    formulas = [*program.formulas(), *(mover.rule.formulas if mover.rule else ())]
    return max(formula.draws_cap for formula in formulas if formula.tree != limit)
