"""What is particular to one game's solution: its own inequality, balance or recurrence."""

from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, cast

from derive.games.language import DRAW, STOP, Position, Spec, play_of, program_of
from derive.games.solved import Value
from derive.samples import spaced

if TYPE_CHECKING:
    from derive.games.closed_forms import Balance, LookAhead
    from derive.games.finite.solver import FiniteSolver

_FIRST_VALUES = 4
_MOST_STATES = 200_000  # to search for the last decisions


class OwnSteps:
    def __init__(self, spec: Spec, solved: "FiniteSolver") -> None:
        self.spec = spec
        self.solved = solved
        self.memory = play_of(program_of(spec)).memory
        self.counts_draws = self.memory.draws_cap > 1
        self.is_fresh = spec.is_latest and not (spec.is_deck or self.memory.seen_cap)

    @cached_property
    def look_ahead(self) -> "LookAhead | None":
        """The inequality behind the horizon, if there is just one."""
        if self.solved.horizon is None:
            return None
        from derive.games import closed_forms

        # Those that decide which states exist keep their values.
        symbols = self.spec.parameters.keys() - self.spec.structural
        return closed_forms.look_ahead(program_of(self.spec), self.solved.horizon, symbols)

    @cached_property
    def balance(self) -> "Balance | None":
        from derive.games import closed_forms

        if not self.is_fresh or self.spec.max_draws or self.spec.draws_cap() > 1:
            return None
        awaited = next((p for p in self._positions if p.score is None), None)
        if awaited is None or not self.solved.is_exact:
            return None
        drawn = {p.score: p for p in self._positions if p.score is not None and p.draws != 0}
        value = cast(Fraction, self.solved.worths(awaited)[DRAW])
        return closed_forms.balance(
            self.spec, lambda x: self.solved.action(drawn[x]) == STOP, value
        )

    @cached_property
    def fresh_values(self) -> list[Value]:
        """The value of a draw when 1, 2, ... are left, in a capped game that keeps the latest."""
        if not (self.is_fresh and self.spec.max_draws) or self.spec.draws_cap() > 1:
            return []
        awaited = {p.draws: p for p in self._positions if p.score is None}
        counts = [self.spec.max_draws - left for left in range(1, _FIRST_VALUES + 1)]
        return [self.solved.worths(awaited[n])[DRAW] for n in counts if n in awaited]

    @cached_property
    def last_decisions(self) -> list[tuple[Position, Value, Value]]:
        """Some of the latest positions with a choice, and what stopping and drawing are worth."""
        if not (self.spec.max_draws or self.spec.is_deck):
            return []
        scored = [p for p in self._positions if p.score is not None]
        for count in sorted({p.draws or 0 for p in scored}, reverse=True)[:2]:
            by_score = {p.score or 0: p for p in scored if p.draws == count}
            shown = [by_score[score] for score in spaced(sorted(by_score), _FIRST_VALUES)]
            worths = [(p, self.solved.worths(p)) for p in shown]
            if found := [(p, w[STOP], w[DRAW]) for p, w in worths if DRAW in w]:
                return found
        return []

    @cached_property
    def _positions(self) -> tuple[Position, ...]:
        return self.solved.states() if self.solved.state_count <= _MOST_STATES else ()
