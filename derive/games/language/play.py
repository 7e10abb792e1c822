"""The states and actions of a game file."""

import math
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

from flint import fmpq

from derive import limits
from derive.errors import LimitError
from derive.exact import to_fmpq
from derive.games.finite import horizon
from derive.games.language.evaluation import Scope
from derive.games.language.formula import Formula
from derive.games.language.spec import Spec
from derive.games.rules import Action, Draw, Ending, Number, Outcome
from derive.inputs import describe

STOP, DRAW = "stop", "draw"


class Position(NamedTuple):
    """A state of a game file. A field that makes no difference to the game keeps its default."""

    score: Number | None  # None while a compulsory draw is awaited
    draw: Number | None = None  # the latest
    draws: int | None = None
    deck: tuple[int, ...] | None = None  # how many of each card are left, lowest card first
    seat: int = 1
    best: Number | None = None  # the highest standing score
    leaders: tuple[int, ...] = ()  # the seats that would win with it

    def __str__(self) -> str:
        if self.score is None:
            return "the draw"
        after = f" after draw {self.draws}" if self.draws else ""
        return f"a score of {describe(self.score)}{after}"


class Play:
    """Call it with a position for its actions: those of ``rule`` alone, if there is one."""

    def __init__(self, spec: Spec, rule: Formula | None = None, *, finite: bool = False) -> None:
        self.spec, self.rule, self.scope = spec, rule, Scope()
        self.faces = tuple(spec.faces)
        self.chances = _chances(list(spec.faces.values()))
        after_draw = filter(None, (spec.must_stop, spec.payoff, rule))
        self.keeps_draw = any("draw" in formula.names for formula in after_draw)
        self.cap = math.inf if spec.max_draws or spec.is_deck else spec.draws_cap(rule)
        deck = tuple(map(int, spec.faces.values())) if spec.is_deck else None
        self.start = Position(None, None, 0 if self.cap > 1 else None, deck)

        self.horizon = horizon.stopping_horizon(spec) if finite else None
        if spec.max_draws or spec.is_deck:
            self.open_ended = False
        elif spec.grows:
            has_ceiling = self.horizon is not None or horizon.ends_at_large_scores(spec)
            self.open_ended = min(self.faces) < 0 or not has_ceiling
        else:
            self.open_ended = self.cap == math.inf
        self.highest = limits.SUM_DRAWS * max(self.faces[-1], -self.faces[0])
        self.most_work = limits.FILE_STEPS // (5 if self.open_ended else 1)
        whole = all(isinstance(amount, int) for amount in (*self.faces, spec.cost))
        self.outcome_work = (12 if whole else 80) + len(deck or ())

    def __call__(self, position: Position) -> dict[str, Action]:
        spec, scope = self.spec, self.scope
        if position.score is None:
            return {DRAW: self._draw(position, 0)}
        scope.score, scope.draw, scope.draws = position.score, position.draw, position.draws or 1
        self._spend(2)
        if (
            (spec.max_draws and position.draws == spec.max_draws)
            or (position.deck and not any(position.deck))
            or (spec.must_stop and spec.must_stop(scope))
            or (self.rule and self.rule(scope))
        ):
            return {STOP: self._stop(position)}
        actions: dict[str, Action] = {} if self.rule else {STOP: self._stop(position)}
        if spec.is_sum:
            # With one face nothing is left to chance, so the numbers stay small however long.
            if (
                spec.grows
                and len(self.faces) > 1
                and not -self.highest <= position.score <= self.highest
            ):
                self.refuse(f"a turn is past the limit of {limits.SUM_DRAWS:,} draws.")
            actions[DRAW] = self._draw(position, -spec.cost)
        else:  # the old score is forgotten, so all scores share the next draw
            actions[DRAW] = Outcome(Position(None, None, *position[2:]), -spec.cost)
        return actions

    def _draw(self, position: Position, reward: Number) -> Draw:
        spec, scope = self.spec, self.scope
        before, _, draws, deck, seat, best, leaders = position
        if draws is not None and draws < self.cap:
            draws += 1
        options: list[tuple[Number, Any]]
        if deck:
            left = [i for i, count in enumerate(deck) if count]
            options = [(self.faces[i], (*deck[:i], deck[i] - 1, *deck[i + 1 :])) for i in left]
            chances = _chances([deck[i] for i in left])
        else:
            options, chances = [(face, None) for face in self.faces], self.chances
        self._spend(len(options))
        # Past the horizon it is proved best to stop, after this draw as well.
        last = before is not None and self.horizon is not None and before > self.horizon
        busted = self._next_seat(position, best, leaders, Ending.BUST, reward)
        outcomes = []
        scope.draws = draws or 1
        for face, rest in options:
            scope.draw = face
            scope.score = score = face if before is None else before + face
            if spec.bust and spec.bust(scope):
                outcomes.append(busted)
            elif last:
                outcomes.append(Outcome(Ending.END, reward + spec.payoff(scope)))
            else:
                shown = face if self.keeps_draw else None
                after = Position(score, shown, draws, rest, seat, best, leaders)
                outcomes.append(Outcome(after, reward))
            if scope.work > self.most_work:
                self._spend(0)
        return Draw(tuple(outcomes), chances)

    def _stop(self, position: Position) -> Outcome:
        spec, (score, _, _, _, seat, best, leaders) = self.spec, position
        if spec.players == 1:
            return Outcome(Ending.END, 0 + spec.payoff(self.scope))  # adding turns True into 1
        assert score is not None
        if best is None or score > best or (score == best and spec.ties == "later"):
            best, leaders = score, (seat,)
        elif score == best and spec.ties == "split":
            leaders += (seat,)
        return self._next_seat(position, best, leaders, Ending.END, 0)

    def _next_seat(
        self,
        position: Position,
        best: Number | None,
        leaders: tuple[int, ...],
        ending: Ending,
        reward: Number,
    ) -> Outcome:
        players = self.spec.players
        if position.seat < players:
            return Outcome(
                self.start._replace(seat=position.seat + 1, best=best, leaders=leaders), 0
            )
        if not leaders:
            return Outcome(ending, reward)
        self._spend(2 * players)
        share = Fraction(1, len(leaders)) if len(leaders) > 1 else 1
        return Outcome(
            Ending.END, tuple(share if s in leaders else 0 for s in range(1, players + 1))
        )

    def _spend(self, outcomes: int) -> None:
        self.scope.work += outcomes * self.outcome_work
        if self.scope.work > self.most_work:
            self.refuse(
                f"the game has too many states: past the limit of {limits.FILE_STEPS:,} steps."
            )

    def refuse(self, cause: str) -> NoReturn:
        way_out = "Use fewer faces or players, or end the turn sooner."
        if self.open_ended:
            proof = "" if self.rule else ", and no look-ahead proves that stopping stays best"
            cause, way_out = f"the turn seems to have no end{proof}.", "Add must_stop or max_draws."
        raise LimitError(self.spec.place, f"{cause} {way_out}")


def _chances(weights: list[Number]) -> tuple[fmpq, ...] | None:
    if len(set(weights)) == 1:
        return None
    total = to_fmpq(sum(weights))
    return tuple(to_fmpq(weight) / total for weight in weights)
