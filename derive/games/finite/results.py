"""The checked values of a game, exact or to some digits, and the numbers that follow from them."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np
from flint import fmpq, fmpz

from derive.certified import Certified, Enclosure, bits_for, certify
from derive.errors import FractionsTooLong, LimitError
from derive.exact import to_fmpq, to_fraction
from derive.games import check
from derive.games.arrays import Indices
from derive.games.budget import Budget
from derive.games.finite.engine import Engine
from derive.games.finite.policy import Policy, counting
from derive.games.graph import Choices
from derive.games.solved import HANGS_ON_A_CLOSE_CALL

# In a small game spare bits cost nothing, and they settle close calls and roundings at once.
_SPARE_BITS = 256
_SMALL_UP_TO = 1_000_000  # outcomes
_SECOND_LOOK_DIGITS = 300  # more, for a close call
_MOST_HELD_BITS = 2**31  # in all the rounded values of a game, if they are kept for look-ups


@dataclass(frozen=True)
class Checked:
    """What the checker has confirmed in one pass. For fractions, both bounds are the same."""

    game: Choices
    proof: check.Proof
    bits: int | None  # None if exact
    largest: fmpq  # about the size of the largest reward or value

    def holds(self, node: int) -> bool:
        return self.proof.values.run_of(node) is not None

    def value(self, node: int, column: int = 0) -> Enclosure:
        return self._enclosure(*self._bounds(node, column))

    def worth(self, action: int, column: int = 0) -> Enclosure:
        game = self.game
        column = game.source_column(action, column)
        low = slack = fmpq(0)
        for target, chance, reward, fade in game.outcomes(action, column) if column >= 0 else ():
            low += chance * reward * game.sign
            if target < game.size:
                later, later_slack = self._bounds(target, column)
                low += chance * to_fmpq(fade) * later
                slack += chance * later_slack
        return self._enclosure(low, slack)

    def _bounds(self, node: int, column: int) -> tuple[fmpq, fmpq]:
        """Its lower value, and by how much that may be too low."""
        run = self.proof.values.run_of(node)
        assert run
        numbers = run.numbers.only(slice(node - run.low, node - run.low + 1))
        slack = 0 if self.proof.is_tight[node] else run.slack
        return fmpq(numbers.whole().item(column, 0), numbers.scale), fmpq(slack, numbers.scale)

    def _enclosure(self, low: fmpq, slack: fmpq) -> Enclosure:
        high = low + slack if slack else low
        if self.bits and slack:  # an enclosure has its value strictly inside
            unit = fmpq(1, fmpz(2) ** self.bits)
            low = low - unit
            high = high + unit
        return (low, high) if self.game.sign > 0 else (-high, -low)


class Results:
    """Exact if that is tried and stays within the limits, and otherwise to ``digits`` places."""

    def __init__(
        self,
        game: Choices,
        budget: Budget,
        digits: int | None,
        *,
        try_exact: bool = True,
        rules: check.Rules | None = None,
    ) -> None:
        """A game that was made from one that has been held against its ``rules`` needs none."""
        self.game = game
        self.budget = budget
        self.digits = digits
        self._wanted: Indices | None = np.array([game.start])
        exact = self._attempt_exactly(rules) if try_exact else None
        self.finest = exact or self._solve(digits and self._spared(bits_for(digits)), rules)
        self.is_exact = self.finest.bits is None
        proof = self.finest.proof  # the first, so that the policy never changes
        self.policy = Policy(game, proof.may_be_best, proof.is_tight[: game.size])

    def at(self, bits: int) -> Checked:
        """Bounds that are about 2^-bits apart, or closer."""
        finest = self.finest
        if finest.bits is not None and finest.bits < bits + finest.proof.slack.bit_length():
            self.finest = self._solve(self._spared(bits))
        return self.finest

    def hold(self, nodes: Iterable[int]) -> None:
        """Have the values of these nodes at hand. A large game is solved again for that."""
        if self._wanted is None or all(map(self.finest.holds, wanted := list(nodes))):
            return
        bits = self.finest.bits
        has_room = bits is None or self.game.size * bits <= _MOST_HELD_BITS
        self._wanted = None if has_room else np.union1d(wanted, [self.game.start])
        self.finest = self._solve(bits)

    def number(self, read: Callable[[Checked], Enclosure]) -> Fraction | Certified:
        if self.is_exact or self.digits is None:
            return to_fraction(read(self.finest)[0])
        return certify(lambda bits: [read(self.at(bits))], self.digits)[0]

    @cached_property
    def value(self) -> Fraction | Certified:
        return self.number(lambda checked: checked.value(self.game.start))

    def enclose(self, bits: int | None) -> Enclosure:
        low, high = self.at(bits or 0).value(self.game.start)
        return (low, high) if self.game.sign > 0 else (-high, -low)

    @property
    def proved_play(self) -> Choices:
        """The best play, with no close call in its way. A number that hangs on one is refused."""
        if self._proved_policy is None:
            raise LimitError(self.game.title, HANGS_ON_A_CLOSE_CALL)
        return self._proved_policy.played

    @cached_property
    def draws_as_played(self) -> Fraction | Certified | float:
        """How long ``policy`` plays, even if that is not the best play."""
        return self._expected(self.policy.played, "draws")

    @cached_property
    def draws(self) -> Fraction | Certified | float:
        played = self.proved_play
        if played is self.policy.played:
            return self.draws_as_played
        return self._expected(played, "draws")

    @cached_property
    def busts(self) -> Fraction | Certified | float:
        if not self.game.can_bust:
            return self.number(lambda checked: (fmpq(0), fmpq(0)))
        return self._expected(self.proved_play, "busts")

    @cached_property
    def _proved_policy(self) -> Policy | None:
        return next((policy for policy in self._looks() if policy.is_proved), None)

    def _looks(self) -> Iterator[Policy]:
        """Ever closer ones. More digits find a small gain, and only fractions prove every tie."""
        yield self.policy
        assert self.digits is not None
        game = self.policy.open_game
        with suppress(LimitError):
            closer = Results(game, self.budget, self.digits + _SECOND_LOOK_DIGITS, try_exact=False)
            yield self.policy.narrowed(closer.policy)
            yield self.policy.narrowed(Results(game, self.budget, None).policy)

    def _expected(
        self, played: Choices, counted: Literal["draws", "busts"]
    ) -> Fraction | Certified | float:
        if (game := counting(played, counted)) is None:
            return math.inf
        return Results(game, self.budget, self.digits, try_exact=self.is_exact).value

    def _spared(self, bits: int) -> int:
        is_small = self.game.outcome_count <= _SMALL_UP_TO or self.game.has_cycles
        return bits + (_SPARE_BITS if is_small else self.game.size.bit_length() + 1)

    def _attempt_exactly(self, rules: check.Rules | None) -> Checked | None:
        may_give_up = self.digits is not None and self.game.players == 1
        try:
            return self._solve(None, rules, may_give_up=may_give_up)
        except FractionsTooLong:
            if not may_give_up:
                raise
        return None

    def _solve(
        self, bits: int | None, rules: check.Rules | None = None, *, may_give_up: bool = False
    ) -> Checked:
        way_out = "End the game sooner, or use simpler chances."
        if bits is not None:
            way_out = "Ask for fewer digits, or end the game sooner."
        elif self.game.players == 1:
            way_out = "games.certify gives proved digits instead."
        budget = self.budget.advising(way_out)
        engine = Engine(self.game, bits, budget, may_give_up=may_give_up and not budget.no_limits)
        engine.run(self._wanted, check.Replay(self.game, rules) if rules else None)
        return Checked(
            self.game, engine.proof, bits, max(engine.largest_reward, engine.proof.largest)
        )
