"""The equilibrium of a turn with dice or cards: exact if it has no regret, or else certified."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq

from derive import digits as formatter
from derive import limits
from derive.certified import bounds
from derive.errors import InputError, LimitError
from derive.games.arrays import one_of_each
from derive.games.check import hidden as checker
from derive.games.finite import decisions
from derive.games.hidden.search import Search, TooNear, turns
from derive.games.hidden.solver import HiddenSolver, Mix, Standing
from derive.games.hidden.turn import Turn
from derive.games.language import STOP, FileGame, Position
from derive.games.rules import ActionName, State
from derive.games.solved import Value, no_such_state
from derive.games.strategy import (
    DRAWS,
    MIX,
    SCORE,
    Decisions,
    Slice,
    Strategy,
    of_best,
    stop_name,
)

if TYPE_CHECKING:
    from derive.games.closed_forms import Indifference

_SPARE_BITS = 32
_LEAST_WORK = 100_000
_WORK_IN_AN_OUTCOME = 40


class DiceSolver(HiddenSolver):
    def __init__(
        self, game: FileGame, digits: int | None, *, try_exact: bool = True, no_limits: bool = False
    ) -> None:
        super().__init__(game, digits, no_limits=no_limits)
        self._budget = self._budget.advising(self.spec.way_to_shrink)
        self._proof = proof = self._found(game)
        if proof.regret and digits is None:
            problem = (
                "no exact equilibrium was found, as it mixes with chances that seem irrational."
            )
            raise InputError(self.spec.place, f"{problem} Use games.certify.")
        if proof.regret:
            self._budget.advising("Ask for fewer.").check(limits.HIDDEN_DIGITS, digits or 0)
        self._plain = plain = proof.turn
        self.is_exact = try_exact and not proof.regret
        self.is_endless = not plain.is_whole
        self.explored = len(plain.moves)
        self.regret = proof.regret
        self.is_play_unique = proof.is_unique
        self.work = _LEAST_WORK + _WORK_IN_AN_OUTCOME * plain.outcomes
        self._busts = proof.chance_of(None)
        self._chances = {
            state: proof.chances(state) for state in sorted({s for s, _ in proof.flow})
        }
        self._choices = [state for state in self._chances if len(plain.moves[state]) > 1]

    def __getstate__(self) -> dict[str, Any]:
        """A table that is half read cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "decisions"}

    @cached_property
    def decisions(self) -> Decisions:
        plays = (self._chances[state] for state in self._choices)
        return self._table_of(MIX if len(own) > 1 else next(iter(own)) for own in plays)

    def _found(self, game: FileGame) -> checker.Proof:
        """The law is known to the cube root of the regret."""
        bits = 3 * (self._bits + _SPARE_BITS)
        parts = turns(game, self._budget)
        while True:
            with suppress(TooNear):
                attempt = partial(self._narrow_proof, Search(next(parts)))
                return self._refined(
                    attempt, bits, "symmetric equilibrium", self.spec.way_to_shrink
                )

    def _narrow_proof(self, search: Search, bits: int) -> checker.Proof:
        proof = search.proved(bits)
        chances = (ends for state, _ in proof.flow for ends in proof.chances(state).values())
        if proof.regret:
            self._require_narrow(proof.prize(None), *map(proof.chance_of, proof.prizes), *chances)
        return proof

    def play(self, state: State) -> dict[ActionName, Value]:
        """Where the equilibrium never comes, it is the first best reply."""
        number = self._place(state)
        if number not in self._chances:
            return {self.best_actions(state)[0]: self._number((fmpq(1), fmpq(1)))}
        return {name: self._number(ends) for name, ends in self._chances[number].items()}

    def worths(self, state: State) -> dict[ActionName, Value]:
        return self.worths_in([state])[0]

    def worths_in(self, states: Iterable[State]) -> list[dict[ActionName, Value]]:
        found = (self._proof.worths(number) for number in self._settled(states))
        return [{name: self._number(ends) for name, ends in each.items()} for each in found]

    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        return tuple(self._proof.best(*self._settled([state])))

    def states(self) -> tuple[State, ...]:
        return tuple(self._plain.states[state] for state in self._chances)

    def close_calls(self) -> tuple[State, ...]:
        """Those where an action that is never taken may be as good as one that is."""
        states = self._choices if self.regret else ()
        close = (at for at in states if len(self._proof.best(at)) > len(self._chances[at]))
        return tuple(self._plain.states[state] for state in close)

    def table(self) -> list[dict[str, Any]]:
        states = [self._plain.states[state] for state in self._choices]
        first = self._plain.states[0]
        fields = first._fields
        if isinstance(first, Position):
            fields = [f for f in fields[:4] if any(getattr(s, f) is not None for s in states)]
        actions = self._plain.play.program.actions
        taken = {name for state in self._choices for name in self._chances[state]}
        never = self._number((fmpq(0), fmpq(0)))
        rows = []
        for state, worths in zip(states, self.worths_in(states), strict=True):
            play = self.play(state)
            rows.append(
                {"state": state}
                | {name: getattr(state, name) for name in fields if name != "state"}
                | {"action": MIX if len(play) > 1 else next(iter(play))}
                | {"best_actions": self.best_actions(state), "value": worths[next(iter(play))]}
                | {f"{a.name}_chance": play.get(a.name, never) for a in actions if a.name in taken}
            )
        return rows

    @property
    def strategy(self) -> Strategy:
        return self.decisions.strategy

    @cached_property
    def thresholds(self) -> Mapping[str, int | Value]:
        named: dict[str, Any] = dict(decisions.file_thresholds(self.decisions, self.decisions, 1))
        for context, chances in self.mixes:
            if self.decisions.is_stop_or_draw and context.keys() <= {SCORE, DRAWS}:
                kind = f"stop_chance.{formatter.ratio(context[SCORE].lowest)}"
                draws = context[DRAWS].counts[0] if DRAWS in context else None
                named[stop_name(kind, draws=draws)] = chances[STOP]
        return named

    @cached_property
    def mixes(self) -> list[Mix]:
        plays = [self._chances[state] for state in self._choices]
        if not (rows := [row for row, play in enumerate(plays) if len(play) > 1]):
            return []
        kinds: dict[Any, int] = {}
        table = self._table_of(
            kinds.setdefault((*play.items(),) if len(play) > 1 else None, len(kinds))
            for play in plays
        )
        columns = table.deciding
        shown = np.array(rows)[one_of_each(table.groups(columns)[rows])].tolist()
        return [
            Mix(
                {column.name: column.cases(int(column.places[row])) for column in columns},
                self.play(self._plain.states[self._choices[row]]),
            )
            for row in shown
        ]

    @cached_property
    def standings(self) -> list[Standing]:
        proof = self._proof
        results = [result for result in proof.prizes if result is not None]
        highest = max((at for at, x in enumerate(results) if any(proof.chance_of(x))), default=0)
        return [
            Standing(x, self._number(proof.chance_of(x)), self._number(proof.prize(x)))
            for x in results[: highest + 2]
        ]

    def slice(self) -> tuple[Slice, list[State]]:
        """States along which a figure can compare the actions."""
        found = self.decisions.longest_slice(decisions.held(self.decisions))
        return found, [self._plain.states[self._choices[row]] for row in found.rows.tolist()]

    @cached_property
    def equation(self) -> "Indifference | None":
        mixed = [state for state, chances in self._chances.items() if len(chances) > 1]
        if len(mixed) != 1 or len(own := self._chances[mixed[0]]) > 2:
            return None
        from derive.games.closed_forms import indifference

        turn = Turn(self._plain, self._budget)
        pure = {state: [*chances][:1] for state, chances in self._chances.items()}
        laws = [turn.law_of(pure | {mixed[0]: [name]}) for name in own]
        if laws[0] is None or laws[1] is None:
            return None
        chance = self._number(next(iter(own.values())))
        return indifference.of_a_mix(self.spec, laws[0], laws[1], bounds(chance))

    def _table_of(self, verdicts: Iterable[ActionName]) -> Decisions:
        played = list(verdicts)
        best = {self._plain.states[at]: (x,) for at, x in zip(self._choices, played, strict=True)}
        return of_best(best, played, self._plain.play, is_exact=True)

    def _place(self, state: State) -> int:
        with suppress(TypeError, KeyError):
            if (number := self._plain.numbers[state]) < self.explored:
                return number
        raise no_such_state(state, self._plain.states[0])

    def _settled(self, states: Iterable[State]) -> list[int]:
        numbers = list(map(self._place, states))
        if not self._proof.settles([number for number in numbers if number not in self._chances]):
            raise LimitError("state", "it is too far from where the equilibrium goes to be solved.")
        return numbers
