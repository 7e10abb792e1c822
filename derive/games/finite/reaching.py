"""Finding every key that a turn can reach, draw by draw, and refusing a turn that is too large."""

import math

import numpy as np

from derive import limits
from derive.errors import LimitError
from derive.games import check
from derive.games.arrays import Integers, distinct
from derive.games.finite import horizon
from derive.games.finite.stepping import Stepping
from derive.inputs import describe

_LOOK_AHEAD_AT = (4, 64, 1024)  # draws after which an endless gain is looked for


def reachable(rules: Stepping) -> Integers:
    """The keys, sorted."""
    search = _Search(rules)
    try:
        search.run()
    except _Unbounded:
        raise
    except LimitError as error:
        if error.place != rules.allowance.title or not search.is_open_ended():
            raise
        proof = ", and no look-ahead proves that stopping stays best"
        cause = f"the turn seems to have no end{proof if rules.turn.seeks_most else ''}."
        raise LimitError(error.place, f"{cause} {rules.spec.way_to_end}") from None
    return rules.in_order(np.concatenate(search.found))


class _Unbounded(LimitError):
    """Drawing again is proved to gain without bound."""


class _Search:
    def __init__(self, rules: Stepping) -> None:
        self.rules, self.spec, self.packing = rules, rules.spec, rules.packing
        self.found: list[Integers] = []
        self.seen: set[int] = set()
        self.states = self.outcomes = self.draws = 0

    def run(self) -> None:
        spec = self.spec
        sources = self.new(np.array([self.packing.start], self.packing.dtype))
        if spec.start is not None:
            sources = self.drawing_again(sources)
        while len(sources):
            before, mark = sources, (self.states, self.outcomes, len(self.found))
            used_up = self.draws if spec.is_deck else 0  # kinds of card, at the most
            self.draws += 1
            self.check(len(sources) * max(len(spec.faces) - used_up, 1))
            made = self.rules.draw(sources)
            self.outcomes += len(made.keys)
            sources = self.drawing_again(self.new(made.keys[~(made.busts | made.is_last)]))
            if self.draws in _LOOK_AHEAD_AT and len(sources):
                self.refuse_endless_gain(sources)
            if self.is_repeating(before, sources):
                sources = self.repeat(sources, *mark)
        self.rules.allowance.check_size(self.states, self.outcomes)

    def new(self, keys: Integers) -> Integers:
        keys = distinct(keys)
        if self.draws + 1 >= self.packing.draws_cap:  # until then, the count makes each key new
            keys = np.array([key for key in keys.tolist() if key not in self.seen], keys.dtype)
            self.seen.update(keys.tolist())
        self.found.append(keys)
        self.states += len(keys)
        return keys

    def drawing_again(self, positions: Integers) -> Integers:
        """The keys from which the next draws are made."""
        free = positions[~self.rules.forced(positions)]
        return self.new(self.rules.awaiting(free)) if self.spec.is_latest else free

    def is_repeating(self, before: Integers, after: Integers) -> bool:
        """Whether every later draw is sure to go as this one did, but for its count."""
        rule, limit = self.rules.turn.rule, self.spec.max_draws
        return (
            len(before) == len(after)
            and limit is not None
            and not callable(rule)
            and self.spec.draws_cap(rule) <= self.draws < limit - 1
            and np.array_equal(before + 2 * self.packing.per_phase, after)
        )

    def repeat(self, sources: Integers, states: int, outcomes: int, found: int) -> Integers:
        """Copy what the latest draw added, up to the last draw but one."""
        times = int(self.packing.longest) - self.draws - 1
        self.states += times * (self.states - states)
        self.outcomes += times * (self.outcomes - outcomes)
        self.rules.allowance.check_size(self.states, self.outcomes)
        shifts = 2 * self.packing.per_phase * np.arange(1, times + 1).astype(sources.dtype)
        self.found.append((shifts[:, None] + np.concatenate(self.found[found:])).ravel())
        self.draws += times
        return np.asarray(sources + shifts[-1])

    def check(self, outcomes_to_come: int) -> None:
        allowance = self.rules.allowance
        allowance.check_size(self.states, self.outcomes + outcomes_to_come)
        # A turn whose length has no small bound would take minutes to reach the limit on states.
        if self.draws == limits.TURN_DRAWS + 1 and self.packing.longest > limits.STATES:
            is_one_path = len(self.spec.faces) == 1 and not self.is_open_ended()
            if not (is_one_path or allowance.no_limits):
                raise allowance.refusal(f"a turn is past the limit of {limits.TURN_DRAWS:,} draws.")
        if self.draws > self.packing.most_draws:
            raise LimitError(allowance.title, f"a turn passes {self.packing.most_draws:,} draws.")

    def refuse_endless_gain(self, sources: Integers) -> None:
        turn = self.rules.turn
        if not (turn.seeks_most and turn.horizon is None and self.spec.grows):
            return
        highest = max(self.packing.levels.scores(self.packing.unpack(sources).level))
        if check.gains_without_bound(self.spec, highest - 1):
            raise _Unbounded(
                self.rules.allowance.title,
                f"there is no best rule. From a score of {describe(highest)} up, drawing once more "
                "and then stopping always beats stopping, and those gains add up without bound. "
                + self.spec.way_to_end,
            )

    def is_open_ended(self) -> bool:
        """Whether nothing in the rules is known to bound the number of positions."""
        spec, turn = self.spec, self.rules.turn
        if spec.most_draws < math.inf:
            return False
        if not spec.grows:
            return turn.memory.draws_cap == math.inf
        has_ceiling = turn.horizon is not None or horizon.ends_at_large_scores(spec)
        return (spec.is_sum and min(spec.faces) < 0) or not has_ceiling
