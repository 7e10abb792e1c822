"""What each action is worth in a ``Position``. It has any score, and ``draws`` if those count."""

from fractions import Fraction
from typing import Any

from derive import inputs
from derive.algebra.piecewise import Piecewise, constant
from derive.errors import InputError
from derive.exact import to_fmpq, to_fraction
from derive.games.continuous import one_player, reader, seats
from derive.games.continuous.induction import Worth
from derive.games.continuous.results import Results
from derive.games.language import DRAW, STOP, Position
from derive.games.rules import ActionName
from derive.games.solved import Value
from derive.inputs import quote


class Lookup:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._spec = results.spec
        self._facing: dict[tuple[int, Fraction], Worth] = {}

    def action(self, state: Position) -> str:
        """The first of the best actions, except that a player who is behind draws if allowed."""
        actions = self.best_actions(state)
        is_contest = state.best is not None and state.score is not None
        return actions[-1 if is_contest and _exact(state.score) < _exact(state.best) else 0]

    def best_actions(self, state: Position) -> tuple[str, ...]:
        return one_player.best_of(self._options(state))

    def worths(self, state: Position) -> dict[ActionName, Value]:
        options = self._options(state).items()
        spec = self._spec
        is_start = state.score is not None and not self._draws(state)
        if is_start and state.seat < spec.players and spec.ties != "earlier":
            problem = "a later seat could tie on it, and ties of continuous sums are not solved."
            raise InputError("state", f"standing on the start is never best, but {problem}")
        return {name: self._results.measure(worth, "this worth") for name, worth in options}

    def _options(self, state: Position) -> dict[str, Piecewise]:
        if not isinstance(state, Position):
            raise InputError("state", f"must be a games.Position, not {quote(state)}.")
        spec = self._spec
        worth = self._worth(state)
        if state.score is None:
            if spec.start is not None or state.draws:
                raise impossible(state, "it needs a score")
            return {DRAW: worth.first}
        score = _exact(state.score)
        draws = self._draws(state)
        if not self._can_occur(score, draws):
            raise impossible(state, "its score is bust or out of reach")
        if spec.players == 1:
            options = {STOP: constant(to_fmpq(reader.exactly(spec.payoff, score, draws)))}
        elif state.best is not None and score == _exact(state.best):
            raise impossible(state, "level scores have no chance")
        else:
            options = {STOP: seats.standing(worth, to_fmpq(score))}
        if draws != spec.max_draws and not reader.holds(spec.must_stop, score, draws):
            model = self._results.model
            is_above = model.last_choice is not None and to_fmpq(score) > model.last_choice
            if is_above or (draws >= len(model.rules) and not model.repeats):
                raise impossible(state, "a lone score with a choice has no chance")
            options[DRAW] = worth.drawing(to_fmpq(score), draws)
        return options

    def _worth(self, state: Position) -> Worth:
        seat = inputs.integer("seat", state.seat, least=1)
        if seat > self._spec.players or (seat == 1 and state.best is not None):
            raise impossible(state, "there is no such seat, or nobody before it")
        worth = self._results.found.worths[seat - 1]
        if state.best is None:
            return worth
        key = seat, _exact(state.best)
        if key not in self._facing:
            self._facing[key] = seats.facing(worth, to_fmpq(key[1]))
        return self._facing[key]

    def _draws(self, state: Position) -> int:
        spec = self._spec
        if state.draws is not None:
            return inputs.integer("draws", state.draws, least=1 if spec.start is None else 0)
        if spec.max_draws or spec.draws_cap() > 1:
            raise impossible(state, "the rules count the draws, so it needs draws")
        is_start = spec.start is not None and _exact(state.score) == spec.start
        return 0 if is_start else 1

    def _can_occur(self, score: Fraction, draws: int) -> bool:
        model = self._results.model
        place = to_fmpq(score)
        if not draws:
            return score == self._spec.start
        if draws > len(model.rules) and not model.repeats:
            return False
        low, high = model.reach(min(draws, len(model.rules)), model.last_choice)
        is_within = (low is None or low <= place) and (high is None or place <= high)
        return is_within and not reader.is_bust(self._spec, score, draws)


def _exact(score: Any) -> Fraction:
    return to_fraction(inputs.amount("score", score))


def impossible(state: Position, reason: str) -> InputError:
    return InputError("state", f"{quote(state)} is not a state of this game: {reason}.")
