"""Finding every state of a ``Program``, a layer of moves at a time. Only their keys are kept."""

import math
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from flint import fmpz_poly

from derive import limits, progress
from derive.errors import LimitError
from derive.games.arrays import Integers, distinct
from derive.games.finite.codes import Levels
from derive.games.finite.moves import Mover, Moves
from derive.games.finite.packing import MOST_DRAWS, Codes, Packing
from derive.games.language import Call, Comparison, Constant, Name

_STATES = 50_000  # that are unpacked at once
_MOST_REPEATS = 2_000_000  # keys of the next layer that may wait to be told apart
_FORECAST_DRAWS = 20  # within which a turn is watched for layers that repeat
_MOST_COUNTED_DRAWS = 20_000


class Search:
    """It refuses a turn that is too large. A ``watcher`` sees it after each layer."""

    def __init__(
        self, mover: Mover, watcher: Callable[["Search"], None], *, must_store: bool
    ) -> None:
        self.mover = mover
        self.packing = mover.packing
        self.watcher = watcher
        self.must_store = must_store
        self.keys = _Tape(np.zeros(0, self.packing.dtype))
        self.offers = _Tape(np.zeros((0, len(mover.program.actions)), bool))  # by state and action
        self.cuts = [0]  # where each layer starts, and where the last one ends
        self.outcomes_before = [0]  # by layer, and one more
        self.is_graded = True  # whether each move leads to the very next layer
        self.states = self.outcomes = self.draws = 0
        self.drawn = 0  # of the outcomes, those of draws
        self._next: list[Integers] = []
        self._seen = _Seen(self.keys)
        actions = mover.program.actions
        self._going = [kind for kind, action in enumerate(actions) if action.may_go_on]
        is_by_draws = len(self._going) == 1 and actions[self._going[0]].faces is not None
        self._repeats_from = _repeats_from(mover) if is_by_draws else math.inf
        self._latest: _Mark | None = None

    def run(self) -> None:
        packing = self.packing
        self._check_size(_fewest_states(self.mover), 0)
        self._next = [packing.pack({n: packing.code(n, packing.first[n]) for n in packing.radices})]
        self._add_layer()
        most = self.mover.program.most_draws
        while True:
            draws = self.draws
            self._move_on()
            if not self._add_layer():
                break
            self.watcher(self)
            if self.draws > draws:
                self._refuse_repeats()
            if most < math.inf:
                progress.tell("Finding the states", self.draws, int(most))
            else:
                progress.tell("Finding the states", len(self.cuts) - 1, None)
        del self._seen

    def _check_size(self, states: int, drawn: int) -> None:
        budget = self.mover.budget
        if self.must_store:
            budget.check_size(states, drawn)
        budget.check(limits.FILE_STATES, states)
        budget.check(limits.FILE_OUTCOMES, max(drawn, states * len(self.mover.program.actions)))

    def _move_on(self) -> None:
        mover = self.mover
        draws = self.draws
        waiting = 0
        for first in range(self.cuts[-2], self.cuts[-1], _STATES):
            states = self.packing.unpack(self.keys.filled[first : first + _STATES])
            frame = self.packing.frame(states)
            offers = mover.offers(states, frame)
            self.offers.append(offers.T)
            self.outcomes += int(np.count_nonzero(offers))
            for batch in list(mover.batches(states, offers, self._going)):
                moves = mover.moves(batch, states, frame)
                count = len(batch.rows)
                if mover.draws_now(batch):
                    self.draws = draws + 1
                    weights = moves.weights
                    drawn = int(np.count_nonzero(weights)) * (count // weights.shape[1])
                    self.drawn += drawn
                    self.outcomes += drawn - count
                every_key = chain(self._found(), self._next)
                if old := self.packing.make_room(moves.new, self.draws, every_key):
                    self._repack(old)
                    states = self.packing.unpack(self.keys.filled[first : first + _STATES])
                    frame = self.packing.frame(states)
                    moves = mover.moves(batch, states, frame)
                self._check_values(moves)
                self._next.append(mover.following(moves, count))
                if (waiting := waiting + len(self._next[-1])) > _MOST_REPEATS:
                    self._next = [distinct(np.concatenate(self._next))]
                    waiting = -len(self._next[0])  # so that sorting again takes linear time in all
                    self._check_size(len(self._next[0]), self.drawn)
        self.outcomes_before.append(self.outcomes)
        if self.draws > MOST_DRAWS:
            raise LimitError(mover.budget.title, f"a turn passes {MOST_DRAWS:,} draws.")

    def _add_layer(self) -> bool:
        found = self._next or [self.keys.filled[:0]]
        self._next = []
        keys = distinct(found[0] if len(found) == 1 else np.concatenate(found))
        new = self._seen.new(keys)
        self.is_graded &= len(new) == len(keys)
        self.states += len(new)
        self._check_size(self.states, self.drawn)
        if len(new):
            self.keys.append(new)
            self.cuts.append(self.states)
        return bool(len(new))

    def _found(self) -> Iterator[Integers]:
        for first in range(0, self.states, _STATES):
            yield self.keys.filled[first : first + _STATES]

    def _repack(self, old: Packing) -> None:
        keys = _Tape(np.zeros(0, self.packing.dtype))
        for part in self._found():
            keys.append(self.packing.repacked(part, old))
        self.keys = keys
        self._next = [self.packing.repacked(part, old) for part in self._next if len(part)]
        self._seen = _Seen(keys)
        self._latest = None  # its keys mean other states now

    def _check_values(self, moves: Moves) -> None:
        for digit in map(self.packing.digits.get, moves.new):
            if isinstance(digit, Levels):
                self.mover.budget.check(
                    limits.SCORES if digit.are_small else limits.LONG_SCORES, digit.size
                )

    @property
    def is_large(self) -> bool:
        """Whether its outcomes are too many to be stored."""
        return self.states > limits.STATES or self.drawn > limits.OUTCOMES

    @property
    def latest(self) -> Codes:
        return self.packing.unpack(self.keys.filled[self.cuts[-2] :])

    def _refuse_repeats(self) -> None:
        """If every later draw is sure to go as this one did, the turn's size is known at once."""
        if not self._repeats_from <= self.draws <= self._repeats_from + _FORECAST_DRAWS:
            return
        states = self.latest
        scopes = self.packing.pack(states | {"draws": np.zeros_like(states["draws"])})
        latest = self._latest
        if latest and np.array_equal(latest.keys, scopes):
            left = int(self.mover.program.most_draws) - self.draws - 1
            self._check_size(
                self.states + left * (self.states - latest.states),
                self.drawn + left * (self.drawn - latest.drawn),
            )
        self._latest = _Mark(scopes, self.states, self.drawn)


class _Tape:
    """An array that grows. The room at its end takes no memory until it is written."""

    def __init__(self, empty: Integers) -> None:
        self._room = self.filled = empty

    def append(self, part: Integers) -> None:
        size = len(self.filled)
        end = size + len(part)
        if end > len(self._room):
            self._room = np.empty((3 * end, *part.shape[1:]), self.filled.dtype)
            self._room[:size] = self.filled
        self._room[size:end] = part
        self.filled = self._room[:end]


class _Seen:
    """The keys on a tape, in a few sorted runs, each under half as long as the one before.

    Where something always grows, each layer lies above all the earlier ones, and none is sorted.
    """

    def __init__(self, tape: _Tape) -> None:
        self._tape = tape
        self._runs: list[Integers] = []
        self._sorted = 0
        self._highest = tape.filled.max(initial=-1)

    def new(self, keys: Integers) -> Integers:
        """Those of these sorted keys that are not on the tape. They are to be put on it."""
        if len(keys) and keys[0] <= self._highest:
            self._merge()
            for run in self._runs:
                if len(keys) and keys[0] <= run[-1]:
                    keys = keys[run.take(run.searchsorted(keys), mode="clip") != keys]
        if len(keys):
            self._highest = max(self._highest, keys[-1])
        return keys

    def _merge(self) -> None:
        parts = [self._tape.filled[self._sorted :]]
        self._sorted = len(self._tape.filled)
        count = len(parts[0])
        while self._runs and len(self._runs[-1]) <= 2 * count:
            parts.insert(0, self._runs.pop())
            count += len(parts[0])
        self._runs.append(np.concatenate(parts))
        self._runs[-1].sort(kind="stable")


class _Mark(NamedTuple):
    """A layer without its count of draws, and the size of the search so far."""

    keys: Integers
    states: int
    drawn: int


def _repeats_from(mover: Mover) -> float:
    """The count, if any, from which on only a turn's last draw is told from the others."""
    program = mover.program
    last = mover.program.most_draws
    if last == math.inf or callable(mover.rule) or not mover.packing.counts_draws:
        return math.inf
    limit = Comparison((">=",), (Name("draws"), Constant(int(last))))
    formulas = [*program.formulas(), *(mover.rule.formulas if mover.rule else ())]
    return max(formula.draws_cap for formula in formulas if formula.tree != limit)


def _fewest_states(mover: Mover) -> int:
    """A count that can be made beforehand, where only their number ends the draws."""
    fewest = 0
    for action in () if mover.rule or mover.has_horizon else mover.program.actions:
        faces = action.faces
        bounds = [_bound_on_draws(bar.tree) for bar in action.bars]
        if not (faces and bounds and all(bounds)) or action.bust or action.end or faces.inputs:
            continue
        draws = min(bounds)
        adds = Call("+", (Name("score"), Name("draw")))
        if faces.is_deck:
            fewest = max(fewest, _hands(faces.weights, draws))
        elif (
            "score" in mover.memory.kept & action.updates.keys()
            and action.updates["score"].tree == adds
        ):
            # Each draw has at least this many more totals than the one before.
            fewest = max(fewest, (len(set(faces.values)) - 1) * draws * (draws - 1) // 2)
    return fewest


def _bound_on_draws(bar: object) -> int:
    match bar:
        case Comparison((">=",), (Name("draws"), Constant(count))) if count >= 1:
            return math.floor(count)
    return 0


def _hands(counts: tuple[int, ...], draws: int) -> int:
    """The different hands of up to ``draws`` cards, or enough of them to pass the limit."""
    if draws >= sum(counts):
        return math.prod(count + 1 for count in counts)
    length = min(draws, _MOST_COUNTED_DRAWS) + 1
    by_size = fmpz_poly([1])
    for count in counts:
        by_size = by_size.mul_low(fmpz_poly([1] * min(count + 1, length)), length)
        if by_size(1) > limits.FILE_STATES:
            break
    return int(by_size(1))
