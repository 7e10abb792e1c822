"""The proof of a finite game's values, stage by stage, which shares no code with the solver.

An action's *excess* is its weighted rewards and values, less its total weight times the value of
its node. A stage is given a lower and an upper value for each node. Fractions serve as both.

- No action has a positive excess in the upper values. So no strategy whose expected number of moves
  is finite does better than those.
- From every node an ending can be reached by actions with no negative excess in the lower values.
  So some strategy ends, and gets that much.

The equations alone are too weak: with free re-rolls of a d20, every constant from 20 up satisfies
them. With several players, each takes the first action that is best in their own column, and play
has to end whatever they do.

A certified game keeps only lower values, in units of 2^-bits, and a *slack* by which they may be
too low. A stage reads the lower values outside, so its own slack adds to theirs. If it has no
cycles it needs no upper values: where no excess is more than one unit for each weight that leaves
the node, the lower value plus a unit for each later node is an upper one.

A node is *tight* if no action that may be best there has a positive excess, and all of those lead
only to tight nodes. The best play from it then stays among them, so its lower value is exact.
"""

from bisect import bisect
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from derive.errors import ProofError
from derive.games.arrays import Flags, Integers, integers, largest, ranks, widened
from derive.games.check.endings import confirm_ending, endless_nodes
from derive.games.stage import Block, Known, Numbers, Run, Stage, Values

_ROOM = 2**61  # for a limb of an excess
_LONG_FROM = 300  # bits
_MOST_LONG = 2_000  # outcomes that are checked at a time


class Proof:
    """It holds the values that have been confirmed, and takes no others."""

    def __init__(self, size: int, actions: int, bits: int | None) -> None:
        self.values = Values()
        self.may_be_best = np.zeros(actions, bool)
        self.is_tight = np.full(size + 2, bits is None)
        self.is_tight[-2:] = True
        self._unit = None if bits is None else fmpz(2) ** bits
        self._low = size
        self.largest = fmpq(0)  # of the values' sizes, or nearly
        self._read: tuple[Stage, Known] | None = None
        self.slack = 0  # the most that any value has

    def outside(self, stage: Stage) -> Known:
        """The values that a stage reads."""
        if not (self._read and self._read[0] is stage):
            self._read = stage, self.values.read(stage.outside, stage.columns)
            self._read[1].digits.flags.writeable = False
            if stage.outside.size:
                self._confirm_read(stage, self._read[1])
        return self._read[1]

    def _confirm_read(self, stage: Stage, known: Known) -> None:
        """The solver reads the same values, so one of them is looked up by another route."""
        place = stage.low % stage.outside.size
        node = stage.outside.item(place)
        run = self.values.run_of(node)
        scale = known.scales[bisect(list(accumulate(known.counts)), place)]
        if run and run.numbers.scale == scale and run.slack <= known.slack:
            stored = run.numbers.digits[:, node - run.low].tolist()
            read = known.digits[:, place].tolist()
            if _whole(stored, run.numbers.width) == _whole(read, known.width):
                return
        raise ProofError("a value is read that is not the one that was proved")

    def confirm(self, stage: Stage, lower: Numbers, upper: Numbers | None) -> None:
        """Raise ``ProofError`` unless the values are proved. The last stage comes first."""
        claims = [lower] if upper is None else [lower, upper]
        if stage.low + stage.size != self._low or not all(_fits(stage, each) for each in claims):
            raise ProofError("the values are not those of the next stage")
        if self._unit is None and upper is not lower:
            raise ProofError("an exact value has two bounds")
        outside = self.outside(stage)
        self._read = None
        if lower.digits.dtype == object and lower.scale.bit_length() > _LONG_FROM:
            stage = _in_small_blocks(stage)
        slack = outside.slack
        excesses = _excesses(stage, lower, outside, self._unit is None, is_rounded=upper is None)
        if self._unit is None:
            best = [_equal_at_best(stage, each) for each in excesses]
        elif upper is None:
            slack += stage.size
            best = [self._within_a_unit(lower, each, slack) for each in excesses]
        else:
            above = excesses if upper is lower else _excesses(stage, upper, outside, False)
            lower, is_on_grid, slack = self._on_the_grid(lower, upper, slack)
            margin = -(-slack * upper.scale // self._unit)
            best = [_within_bounds(each, int(margin)) for each in above]
        if stage.seats is not None:
            attains = _first_best(stage, best, [(e.least == 0).all(axis=0) for e in excesses])
        else:
            attains = best if self._unit is None else [each.least[0] >= 0 for each in excesses]
        _confirm_play_ends(stage, excesses, attains)
        if self._unit is not None:
            is_tight = np.ones(stage.size, bool) if upper is None else is_on_grid
            best = self._tighten(stage, is_tight, excesses, best)
        for block, flags in zip(stage.blocks, best, strict=True):
            self.may_be_best[block.actions[flags]] = True
        self._low = stage.low
        self.slack = max(self.slack, slack)
        size = lower.largest()
        if size * self.largest.q > self.largest.p * lower.scale:
            self.largest = fmpq(size, lower.scale)
        bound = int(size // lower.scale) + 2
        self.values.add(Run(stage.low, stage.low + stage.size, lower, slack, bound))

    def _within_a_unit(self, lower: Numbers, excess: "_Excess", slack: int) -> Flags:
        """The actions that may be best."""
        if lower.scale != self._unit or excess.goes_back:
            raise ProofError("values are rounded in another unit, or within a cycle")
        if (excess.most > excess.leaving).any():
            raise ProofError("an action may beat the upper bound of its node")
        return np.asarray(excess.most[0] >= widened(excess.totals, slack) * -slack)

    def _on_the_grid(
        self, lower: Numbers, upper: Numbers, slack: int
    ) -> tuple[Numbers, Flags, int]:
        """The lower values in units, where that rounds nothing, and the slack that they need."""
        assert self._unit
        grid = Numbers(np.zeros((1, 0), object), self._unit)
        digits, is_inexact = _in_terms_of(grid, lower.whole(), int(lower.scale))
        highest = _in_terms_of(grid, upper.whole(), int(upper.scale))[0] + 1
        is_on_grid = ~np.broadcast_to(is_inexact, digits.shape)[0]
        return (
            grid._replace(digits=digits),
            is_on_grid,
            slack + max(int((highest - digits).max()), 1),
        )

    def _tighten(
        self, stage: Stage, is_tight: Flags, excesses: list["_Excess"], best: list[Flags]
    ) -> list[Flags]:
        """Find the tight nodes. In those, only an action with no excess at all is best."""
        flags = np.concatenate([is_tight, self.is_tight[stage.outside], [True, True]])
        for excess, may in zip(excesses, best, strict=True):
            flags[excess.block.nodes[may & (excess.most[0] > 0)]] = False
        pairs = zip(excesses, best, strict=True)
        doubtful = [
            (each.block.nodes[places], each.block.targets[:, places])
            for each, may in pairs
            if each.reads and (places := np.flatnonzero(may & flags[each.block.nodes])).size
        ]
        count = -1
        while doubtful and count != (count := int(np.count_nonzero(flags))):
            for nodes, targets in doubtful:
                flags[nodes[~flags[targets].all(axis=0)]] = False
        self.is_tight[stage.low : stage.low + stage.size] = flags[: stage.size]
        return [
            may & ((each.least[0] >= 0) | ~flags[each.block.nodes])
            for each, may in zip(excesses, best, strict=True)
        ]


class _Excess(NamedTuple):
    """That of a block's actions, by column. From limbs, one beyond 2^61 is only known to be so."""

    block: Block
    least: Integers
    most: Integers  # one more where the rewards were rounded
    totals: Integers
    leaving: Integers  # the weight of the outcomes that do not stay in the node
    reads: bool  # whether any outcome goes on
    goes_back: bool


def _whole(limbs: list[int], width: int) -> list[int]:
    return [reduce(lambda high, low: (high << width) + low, limbs)] if width else limbs


def _fits(stage: Stage, numbers: Numbers) -> bool:
    rows, count = numbers.digits.shape
    if numbers.digits.dtype == object:
        is_exact = set(map(type, numbers.digits.flat)) <= {int, fmpz} and numbers.scale > 0
        return is_exact and (rows, count, numbers.width) == (stage.columns, stage.size, 0)
    is_in_limbs = numbers.digits.dtype == np.int64 and (0 < numbers.width < 61) == (rows > 1)
    is_whole = numbers.scale > 0 and numbers.scale % (1 << numbers.width * (rows - 1)) == 0
    return is_in_limbs and is_whole and (stage.columns, count) == (1, stage.size)


def _in_small_blocks(stage: Stage) -> Stage:
    """So that their long numbers stay in the processor's cache."""
    blocks = []
    for block in stage.blocks:
        count = len(block.nodes)
        step = count if block.targets.max() < 0 else max(_MOST_LONG // len(block.targets), 1)
        blocks += [block.only(slice(first, first + step)) for first in range(0, count, step)]
    return stage if len(blocks) == len(stage.blocks) else replace(stage, blocks=blocks)


def _excesses(
    stage: Stage, own: Numbers, outside: Known, as_signs: bool, *, is_rounded: bool = False
) -> list[_Excess]:
    endings = np.zeros((len(own.digits), 2), own.digits.dtype)
    values = np.concatenate([own.digits, _like(own, outside), endings], axis=1)
    size = 0 if values.dtype == object else max(largest(values), 1)
    return [_excess(block, own, values, size, as_signs, is_rounded) for block in stage.blocks]


def _excess(
    block: Block, own: Numbers, values: Integers, size: int, as_signs: bool, is_rounded: bool
) -> _Excess:
    """``size`` bounds the limbs of the values."""
    weights = widened(block.weights, len(block.weights))
    totals = leaving = weights.sum(axis=0)
    if (lightest := weights.min()) < 0 or totals.min() < 1:
        raise ProofError("an outcome has a negative chance, or an action has no outcome")
    excess = values.take(block.nodes, axis=1)
    if (heaviest := int(totals.max())) > 1:
        excess *= totals.astype(excess.dtype)
    found: Any = 0
    is_inexact: Any = False
    if block.rewards is not None:
        gains = (widened(block.rewards, heaviest) * weights).sum(axis=1)
        denominators = (
            block.denominators if block.denominators[1:].size else block.denominators.item(0)
        )
        found, is_inexact = _in_terms_of(own, gains, denominators)
        if np.count_nonzero(is_inexact) and not is_rounded:
            raise ProofError("the denominator of a value does not hold what the value is made from")
    if values.dtype != object and 2 * heaviest * size + largest(np.asarray(found)) > _ROOM:
        raise ProofError("the limbs of the values have no room for their weights")
    goes_back = False
    if reads := bool(block.targets.max() >= 0):
        terms = values.take(block.targets, axis=1)
        if heaviest != len(weights) or lightest < 1:
            terms *= weights.astype(terms.dtype) if terms.dtype != object else weights
        found = terms.sum(axis=1) if block.rewards is None else terms.sum(axis=1) + found
        if (block.targets.view(np.uintp) <= block.nodes.view(np.uintp)).any():  # not the endings
            leaving = totals - (weights * (block.targets == block.nodes)).sum(axis=0)
            goes_back = bool(((block.targets >= 0) & (block.targets < block.nodes)).any())
    if block.routes is not None:
        found = np.broadcast_to(np.asarray(found, object), excess.shape)
        found = np.where(block.routes < 0, 0, found[block.routes, np.arange(excess.shape[1])])
    if as_signs and values.dtype == object:  # comparing long numbers is quicker than subtracting
        excess = (found >= excess).astype(np.int8) - (found <= excess)
    else:
        excess = _joined(np.subtract(found, excess, out=excess), own.width)
    most = excess + is_inexact if np.count_nonzero(is_inexact) else excess
    return _Excess(block, excess, most, totals, leaving, reads, goes_back)


def _joined(limbs: Integers, width: int) -> Integers:
    """Horner's rule. A number that is too large for the lower limbs to bring back is clipped."""
    if not width:
        return limbs
    joined = limbs[:1]
    most = 2 * _ROOM >> width
    for limb in limbs[1:]:
        joined.clip(-most, most, out=joined)
        joined <<= width
        joined += limb
    return joined


def _like(model: Numbers, known: Known) -> Integers:
    """The same numbers, written as ``model`` is."""
    limbs = 0 if model.digits.dtype == object else len(model.digits)
    if known.is_like(model.scale, limbs, model.width):
        return known.digits
    ratios = [fmpq(model.scale, scale) for scale in known.scales]
    factors = integers([int(ratio.p) for ratio in ratios])
    divisors = integers([int(ratio.q) for ratio in ratios])
    units = widened(known.whole(), largest(factors)) * np.repeat(factors, known.counts)
    if largest(divisors) > 1:
        divisors = np.repeat(divisors, known.counts)
        if (units % divisors).any():
            raise ProofError("the denominator of a value does not hold what the value is made from")
        units = units // divisors
    return _in_terms_of(model, units, int(model.scale))[0] if limbs else units.astype(object)


def _in_terms_of(model: Numbers, numerators: Integers, denominators: Any) -> tuple[Integers, Any]:
    """Fractions written as ``model`` is, rounded down, and whether that rounded them."""
    is_in_limbs = model.digits.dtype != object
    lower = len(model.digits) - 1 if is_in_limbs else 0
    factor = model.scale >> model.width * lower
    if isinstance(denominators, int):
        common = factor.gcd(denominators)
        factor //= common
        denominators = int(denominators // common)
    if not is_in_limbs and numerators.dtype != object:
        different, places = ranks(numerators)  # each is multiplied only once
        rest = (different.astype(object) * int(factor))[places]
    else:
        rest = widened(
            numerators, max(int(factor), largest(np.asarray(denominators)) << model.width)
        )
        rest = rest if factor == 1 else rest * int(factor)
    limbs = [rest]
    is_inexact: Any = False
    if not isinstance(denominators, int) or denominators > 1:
        limbs = [rest // denominators]
        rest = rest - limbs[0] * denominators
        for _ in range(lower):
            rest <<= model.width
            limbs.append(rest // denominators)
            rest -= limbs[-1] * denominators
        is_inexact = rest != 0
    if not is_in_limbs:
        return limbs[0], is_inexact
    if largest(limbs[0]) > _ROOM:
        raise ProofError("the limbs of the values have no room for what they are made from")
    digits = np.zeros((1 + lower, limbs[0].shape[1]), np.int64)
    digits[: len(limbs)] = np.concatenate(limbs)
    return digits, is_inexact


def _equal_at_best(stage: Stage, excess: _Excess) -> Flags:
    """The actions that are best for their player, in exact values."""
    own = excess.least[0]
    if stage.seats is not None:
        own = excess.least[stage.seats[excess.block.nodes], np.arange(len(own))]
    if own.max() > 0:
        raise ProofError("an action beats the value of its node")
    return np.asarray(own == 0)


def _within_bounds(excess: _Excess, margin: int) -> Flags:
    """The actions that may be best, from their excess in the upper values."""
    if excess.most.max() > 0:
        raise ProofError("an action may beat the upper bound of its node")
    return np.asarray(excess.most[0] >= excess.totals.astype(object) * -margin)


def _first_best(stage: Stage, best: list[Flags], is_enough: list[Flags]) -> list[Flags]:
    first = np.full(stage.size, np.iinfo(np.intp).max)
    for block, flags in zip(stage.blocks, best, strict=True):
        np.minimum.at(first, block.nodes[flags], block.actions[flags])
    pairs = zip(stage.blocks, is_enough, strict=True)
    return [flags & (block.actions == first[block.nodes]) for block, flags in pairs]


def _confirm_play_ends(stage: Stage, excesses: list[_Excess], attains: list[Flags]) -> None:
    has_cycles = any(excess.goes_back for excess in excesses)
    may_stay = has_cycles or not all(excess.leaving.all() for excess in excesses)
    if stage.seats is not None and may_stay and endless_nodes(stage.rows).size:
        raise ProofError("a player could keep play going for ever")
    gets_on = np.zeros(stage.size, bool)
    for block, flags in zip(stage.blocks, attains, strict=True):
        if may_stay:
            is_ahead = block.targets.view(np.uintp) > block.nodes.view(np.uintp)
            flags = flags & (is_ahead & (block.weights > 0)).any(axis=0)
        gets_on[block.nodes[flags]] = True
    if not gets_on.all():
        confirm_ending(stage.rows, stage.rows.by_action(attains))
