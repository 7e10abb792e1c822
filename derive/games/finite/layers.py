"""A game file without cycles, as the keys of its states. Outcomes are made when they are needed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import count, pairwise
from typing import Any, Self

import numpy as np
from flint import fmpq, fmpz

from derive import progress
from derive.errors import ProofError
from derive.games.arrays import Flags, Indices, Integers, changes, offsets, owners, widened
from derive.games.budget import Budget
from derive.games.finite.moves import Find, Mover
from derive.games.finite.packing import Codes
from derive.games.graph import UNPAID, Branch, Choices, Graph, Ratios
from derive.games.stage import BUST, Block, Stage

_MOST_LAYERS = 256  # in a stage
_OUTCOMES = 100_000  # in a stage that is only followed
_SLOTS = 3  # for each key


class Finder:
    """The place of each key among some different ones, by its remainder in a table.

    Those that lose their slot to another key are kept in order, and searched for.
    """

    def __init__(self, keys: Integers) -> None:
        self._keys = keys
        self._modulus = next(n for n in count(_SLOTS * len(keys)) if fmpz(n).is_probable_prime())
        places = np.arange(len(keys), dtype=np.int32)
        slots = self._slots(keys)
        self._table = np.zeros(self._modulus, np.int32)
        self._table[slots] = places
        (lost,) = (self._table.take(slots) != places).nonzero()
        self._lost = lost[keys[lost].argsort()]
        self._lost_keys = keys[self._lost]

    def __call__(self, keys: Integers) -> Indices:
        places: Indices = self._table.take(self._slots(keys)).astype(np.intp)
        (missed,) = (self._keys.take(places) != keys).nonzero()
        if missed.size:
            wanted = keys[missed]
            found = self._lost_keys.searchsorted(wanted)
            if found.max() == len(self._lost) or (self._lost_keys[found] != wanted).any():
                raise ProofError("an outcome leads to a state that the search did not find")
            places[missed] = self._lost[found]
        return places

    def _slots(self, keys: Integers) -> Indices:
        return np.asarray(keys - keys // self._modulus * self._modulus, np.intp)


@dataclass(frozen=True, eq=False, kw_only=True)
class Layers(Choices):
    mover: Mover
    keys: Integers  # by origin
    layer_cuts: Indices
    outcomes_before: Indices  # by cut: about as many as the earlier nodes have
    reaches: Indices  # by layer: neither it nor an earlier one leads to a node from there up
    _window: list[Any] = field(default_factory=lambda: [0, 0, None], init=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": [0, 0, None]}

    @property
    def outcome_count(self) -> int:
        return int(self.outcomes_before[-1])

    @property
    def has_cycles(self) -> bool:
        return False

    @property
    def can_bust(self) -> bool:
        return any(action.bust for action in self.mover.program.actions)

    @property
    def cuts(self) -> Indices:
        return self.layer_cuts

    def outcomes(self, action: int, column: int = 0) -> list[Branch]:
        first = self.first_action
        node = int(first.searchsorted(first.dtype.type(action), "right")) - 1
        self.mover.formulas.renew()
        (block,) = (each for each in self._blocks(node, node + 1) if each.actions[0] == action)
        weights = block.weights[:, 0].tolist()
        paid = 0 if block.rewards is None else block.rewards[0, :, 0]
        amounts = np.broadcast_to(paid, len(weights)).tolist()
        targets = block.targets[:, 0].tolist()
        fade = self.discount if block.is_discounted else 1
        total = sum(weights)
        return [
            Branch(
                node + target if target >= 0 else self.size + 2 + target,
                fmpq(weight, total),
                fmpq(amount, block.denominators.item(0)),
                fade,
            )
            for target, weight, amount in zip(targets, weights, amounts, strict=True)
            if weight
        ]

    def stage(self, high: int, outcomes: int) -> Stage:
        if high == self.size:
            self.mover.formulas.renew()
        earliest = self.cuts[max(int(self.cuts.searchsorted(high)) - _MOST_LAYERS, 0)]
        return self._stage(min(max(self._shifted(high, -outcomes), int(earliest)), high - 1), high)

    def reach(self, low: int) -> int:
        return int(self.reaches[self.cuts.searchsorted(low) - 1]) if low else 0

    def reached(self, roots: Indices) -> Flags:
        is_reached = np.zeros(self.size, bool)
        is_reached[roots] = True
        unpaid = replace(self, counted="draws")
        self.mover.formulas.renew()
        low = 0
        while low < self.size and is_reached[low := low + int(is_reached[low:].argmax())]:
            high = max(self._shifted(low, _OUTCOMES), low + 1)
            # Within the first layer it is already known which nodes are reached.
            is_open = np.ones(high - low, bool)
            layer = int(self.cuts.searchsorted(low, "right"))
            known = min(int(self.cuts[layer]), high)
            is_open[: known - low] = is_reached[low:known]
            _follow(unpaid._stage(low, high, is_open), is_reached)  # noqa: SLF001
            low = high
            progress.tell("Following the best play", layer, len(self.cuts) - 1)
        return is_reached

    def keeping(self, actions: Flags) -> Self:
        return replace(self, first_action=self.flagged_before(actions), kinds=self.kinds[actions])

    def part(self, nodes: Flags) -> Self:
        counts = np.diff(self.first_action)
        first_action = np.zeros(np.count_nonzero(nodes) + 1, self.first_action.dtype)
        np.cumsum(counts[nodes], dtype=first_action.dtype, out=first_action[1:])
        sizes = np.array([np.count_nonzero(nodes[low:high]) for low, high in pairwise(self.cuts)])
        cuts = offsets(sizes)
        outcomes = -(-np.diff(self.outcomes_before) * sizes // np.diff(self.cuts))
        return replace(
            self,
            origins=self.origins[nodes],
            first_action=first_action,
            kinds=self.kinds[nodes if len(self.kinds) == self.size else np.repeat(nodes, counts)],
            layer_cuts=offsets(sizes[sizes > 0]),
            outcomes_before=offsets(outcomes[sizes > 0]),
            reaches=cuts[self.cuts.searchsorted(self.reaches)][sizes > 0],
        )

    def stored(self, budget: Budget) -> Graph:
        budget.check_size(self.size, self.outcome_count - len(self.kinds))
        return self.graph()

    def graph(self) -> Graph:
        self.mover.formulas.renew()
        return _graph_of(self, self._blocks(0, self.size))

    def _shifted(self, node: int, outcomes: int) -> int:
        """The node that is about so many outcomes further on."""
        cuts, before = self._as_floats
        return round(float(np.interp(np.interp(node, cuts, before) + outcomes, before, cuts)))

    @cached_property
    def _as_floats(self) -> tuple[Any, Any]:
        return self.cuts.astype(float), self.outcomes_before.astype(float)

    def _stage(self, low: int, high: int, is_wanted: Flags | None = None) -> Stage:
        inner = self.cuts[self.cuts.searchsorted(low, "right") : self.cuts.searchsorted(high)]
        cuts = np.concatenate([[low], inner, [high]]) - low
        return Stage.of(low, cuts, self._blocks(low, high, is_wanted))

    def _blocks(self, low: int, high: int, is_wanted: Flags | None = None) -> list[Block]:
        first = self.first_action[low : high + 1].astype(np.intp)
        # By kind and node: the first action that is of no earlier kind.
        actions = np.empty((len(self.names) + 1, high - low), np.intp)
        actions[0] = first[:-1]
        offers = np.empty((len(self.names), high - low), bool)
        for kind, is_offered in enumerate(offers):
            np.equal(self.kinds.take(actions[kind], mode="clip"), kind, out=is_offered)
            is_offered &= actions[kind] < first[1:]
            np.add(actions[kind], is_offered, out=actions[kind + 1])
        finder, start = self._finder(low, self.reach(high))
        states = self.mover.packing.unpack(self.keys.take(self.origins[low:high]))

        def find(keys: Integers) -> Indices:
            return finder(keys) + (start - low)

        wanted = offers if is_wanted is None else offers & is_wanted
        made = blocks_of(self.mover, states, wanted, find, is_paid=not self.counted)
        return [block._replace(actions=actions[kind].take(block.nodes)) for kind, block in made]

    def _finder(self, low: int, reach: int) -> tuple[Finder, int]:
        """One for these nodes, and the first that it knows. It is made to serve several stages."""
        start, end, finder = self._window
        if not start <= low < reach <= end:
            span = reach - low
            is_forward = low >= start and finder is not None
            start = low if is_forward else max(low - span, 0)
            end = min(reach + span, self.size) if is_forward else reach
            finder = Finder(self.keys.take(self.origins[start:end]))
            self._window[:] = start, end, finder
        return finder, start


def blocks_of(
    mover: Mover, states: Codes, offers: Flags, find: Find, *, is_paid: bool
) -> Iterator[tuple[int, Block]]:
    """Each with the place of its action in the program. Its own actions have yet to be numbered."""
    frame = mover.packing.frame(states)
    for batch in mover.batches(states, offers, np.flatnonzero(offers.any(axis=1)).tolist()):
        yield (
            batch.kind,
            mover.block(batch, mover.moves(batch, states, frame), find, is_paid=is_paid),
        )


def _follow(stage: Stage, is_reached: Flags) -> None:
    flags = is_reached[stage.in_game.clip(0)]
    bounds = [block.nodes.searchsorted(stage.cuts).tolist() for block in stage.blocks]
    going = [pair for pair in zip(stage.blocks, bounds, strict=True) if pair[0].targets.max() >= 0]
    for layer in range(len(stage.cuts) - 1):
        for block, edges in going:
            if edges[layer] < edges[layer + 1]:
                span = slice(edges[layer], edges[layer + 1])
                flags[block.targets[:, span].compress(flags[block.nodes[span]], axis=1)] = True
    is_reached[stage.in_game[:-2]] = flags[:-2]


def _graph_of(game: Choices, blocks: list[Block]) -> Graph:
    """From the blocks of all its nodes. One bust stands for all of an action that pay alike."""
    rows = Stage(0, np.array([0, game.size]), np.zeros(0, np.intp), blocks).rows
    actions = owners(rows.first_outcome)
    weights = rows.by_outcome([block.weights for block in blocks])
    paid = rows.by_outcome([0 if b.rewards is None else b.rewards[0] for b in blocks])
    is_kept = rows.targets != game.size + 2 + BUST
    if (busts := np.flatnonzero(~is_kept)).size:
        firsts = np.flatnonzero(changes(actions[busts]) | changes(paid[busts]))
        is_kept[busts[firsts]] = True
        weights = widened(weights, max(len(block.weights) for block in blocks))
        weights[busts[firsts]] = np.add.reduceat(weights[busts], firsts)
    actions = actions[is_kept]
    paid = paid[is_kept]
    is_paid = paid != 0
    denominators = rows.by_action([block.denominators for block in blocks])[actions[is_paid]]
    shared = {each.name: getattr(game, each.name) for each in fields(Choices)}
    shared |= {name: shared[name].astype(np.intp) for name in ("origins", "first_action")}
    return Graph(
        **shared,
        is_draw=rows.by_action([block.is_draw for block in blocks]),
        is_discounted=rows.by_action([block.is_discounted for block in blocks]),
        first_outcome=offsets(np.bincount(actions)),
        targets=rows.targets[is_kept],
        weights=weights[is_kept],
        rewards=np.where(is_paid, np.cumsum(is_paid) - 1, UNPAID),
        amounts=Ratios(np.append(paid[is_paid], 0)[None], np.append(denominators, 1)),
    )
