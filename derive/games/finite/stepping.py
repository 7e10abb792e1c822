"""The rules of a game file on arrays of keys: what a draw does, and where the player must stop."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from derive import limits
from derive.games.allowance import Allowance
from derive.games.arrays import Flags, Indices, Integers, ranks
from derive.games.finite.formulas import Formulas
from derive.games.finite.levels import ListedLevels
from derive.games.finite.packing import Fields, Packing
from derive.games.language import DRAW, STOP, Formula, Memory, Spec
from derive.games.rules import Number, Rule, chosen_by


@dataclass(frozen=True)
class Turn:
    """What to unfold: the rules, what positions remember, and what cuts the turn short."""

    spec: Spec
    memory: Memory
    horizon: Number | None = None
    rule: Formula | Rule | None = None
    seeks_most: bool = True  # whether the best play is wanted, for one player and a high result


class Draws(NamedTuple):
    """The outcomes of one draw from each of some keys."""

    sources: Indices
    weights: Integers
    keys: Integers
    busts: Flags
    is_last: Flags  # made above the horizon, so stopping follows


class Stepping:
    def __init__(self, turn: Turn, allowance: Allowance) -> None:
        self.turn, self.spec, self.allowance = turn, turn.spec, allowance
        self.packing = Packing(turn.spec, turn.memory)
        self.formulas = Formulas(self.packing, allowance)
        self._ruled: dict[int, bool] = {}  # where a rule written in Python stops

    def draw(self, sources: Integers) -> Draws:
        packing, spec = self.packing, self.spec
        phase, level, drawn, _ = packing.unpack(sources)
        if spec.is_deck:
            left = packing.decks(drawn)
            owners, faces = np.nonzero(left)
            weights = left[owners, faces].astype(packing.weights.dtype)
        else:
            owners, faces = np.divmod(np.arange(len(sources) * len(spec.faces)), len(spec.faces))
            weights = packing.weights[faces]
        drawn, is_repeat = drawn[owners], None
        if self.turn.memory.seen_cap:
            times = packing.times_seen(drawn, faces)
            drawn = drawn + packing.digits[faces] * (times < packing.radices[faces] - 1)
            is_repeat = times > 0
        elif spec.is_deck:
            drawn = drawn + packing.digits[faces]
        counted = 2 * np.minimum(phase // 2 + 1, packing.draws_cap)
        after = Fields(counted[owners], level[owners], drawn, faces)
        after = after._replace(level=self._new_levels(after, is_repeat))
        keys = packing.pack(*after[:3], faces if self.turn.memory.keeps_draw else 0)
        busts = self.formulas.holds(spec.bust, after, is_repeat)
        return Draws(owners, weights, keys, busts, self._above_horizon(phase, level)[owners])

    def awaiting(self, keys: Integers) -> Integers:
        """The keys at which the next draw is awaited, once these scores have been given up."""
        phase, _, drawn, _ = self.packing.unpack(keys)
        step = 1 if self.packing.counts_draws else -1
        return np.asarray(self.packing.pack(phase + step, 0, drawn, 0))

    def forced(self, keys: Integers) -> Flags:
        """Where the player has to stop, by the rules or by the rule that is being followed."""
        fields, rule = self.packing.unpack(keys), self.turn.rule
        stops: Flags = fields.phase >= 2 * self.packing.longest
        for condition in self.spec.must_stop, rule:
            if isinstance(condition, Formula):
                open_ones = Fields(*(part[~stops] for part in fields))
                stops[~stops] = self.formulas.holds(condition, open_ones)
        if callable(rule):
            stops[~stops] = self._stops_by(rule, keys[~stops])
        return stops

    def _new_levels(self, draws: Fields, is_repeat: Flags | None) -> Integers:
        packing, spec = self.packing, self.spec
        if spec.new_score:
            assert isinstance(packing.levels, ListedLevels)
            scores, places = self.formulas.evaluate(spec.new_score, draws, is_repeat)
            levels = packing.levels.add(scores)
            if len(packing.levels.listed) > self.allowance.most(limits.SCORES):
                cause = f"the score is past the limit of {limits.SCORES:,} different values."
                raise self.allowance.refusal(cause)
            return levels[places].astype(packing.dtype)
        steps: Integers = packing.steps[draws.face]
        if spec.is_latest:
            return steps
        return np.asarray(draws.level + steps if spec.is_sum else np.maximum(draws.level, steps))

    def _above_horizon(self, phase: Integers, level: Integers) -> Flags:
        if self.turn.horizon is None:
            return np.zeros(len(phase), bool)
        levels, places = ranks(level)
        is_above = [score > self.turn.horizon for score in self.packing.levels.scores(levels)]
        return np.asarray(np.array(is_above, bool)[places] & (phase % 2 == 0))

    def _stops_by(self, rule: Rule, keys: Integers) -> list[bool]:
        unknown = np.array([key for key in keys.tolist() if key not in self._ruled], keys.dtype)
        for key, position in zip(unknown.tolist(), self.packing.positions(unknown), strict=True):
            self._ruled[key] = chosen_by(rule, position, (STOP, DRAW)) == STOP
        return [self._ruled[key] for key in keys.tolist()]

    def in_order(self, keys: Integers) -> Integers:
        """The keys, sorted, once the scores that a formula came up with are in order too."""
        packing = self.packing
        if self.spec.new_score:
            assert isinstance(packing.levels, ListedLevels)
            moved = packing.levels.sort().astype(packing.dtype)

            def renumbered(old: Integers) -> Integers:
                phase, level, drawn, face = packing.unpack(old)
                return np.asarray(packing.pack(phase, moved[level.astype(np.intp)], drawn, face))

            ruled = renumbered(np.array(list(self._ruled), packing.dtype)).tolist()
            keys, self._ruled = (
                renumbered(keys),
                dict(zip(ruled, self._ruled.values(), strict=True)),
            )
        return np.sort(keys)
