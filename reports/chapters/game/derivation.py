"""What is particular to one game's solution: its own inequality, balance or recurrence."""

from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, cast

from derive import digits
from derive.games import Position
from derive.games.finite import Solver
from derive.games.language import DRAW, STOP, Name, Spec, play_of, program_of
from derive.games.solved import Value
from reports.chapters.base import spaced

if TYPE_CHECKING:
    from derive.games.closed_forms import Balance


_FIRST_VALUES = 4
_MOST_STATES = 200_000  # to search for the last decisions
_NEW_SCORES = {"sum": "s + x", "latest": "x", "max": r"\max(s, x)"}


class OwnSteps:
    """For a game file with one player."""

    def __init__(self, spec: Spec, solved: Solver) -> None:
        self.spec = spec
        self.solved = solved
        self.memory = play_of(program_of(spec)).memory
        self.counts_draws = self.memory.draws_cap > 1
        self.is_fresh = spec.is_latest and not (spec.is_deck or self.memory.seen_cap)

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

    @property
    def payoff(self) -> str:
        return "s" if self.spec.payoff.tree == Name("score") else "u(s)"

    @property
    def recurrence(self) -> str:
        """The value of a score, in TeX."""
        now, later = ("V_d", "V_{d+1}") if self.counts_draws else ("V", "V")
        new_score = _NEW_SCORES.get(str(self.spec.scoring), "f(s, x)")
        drawing = self.less_cost(rf"\sum_x \Pr(x) \, {later}({new_score})")
        return rf"{now}(s) = \max\Bigl({self.payoff},\ {drawing}\Bigr)"

    def less_cost(self, term: str) -> str:
        """What it is worth to draw, if what follows is worth ``term``."""
        cost = self.spec.cost
        discount = self.spec.discount
        factor = "" if discount == 1 else rf"{digits.tex(discount)} \, "
        return (
            factor
            + term
            + (f" {'-' if cost > 0 else '+'} {digits.tex(max(cost, -cost))}" if cost else "")
        )

    @cached_property
    def _positions(self) -> tuple[Position, ...]:
        return self.solved.states() if self.solved.state_count <= _MOST_STATES else ()
