"""What a game file means: the actions in each position, with no horizon, limit or shortcut."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from derive.errors import InputError
from derive.games.language.evaluate import Scope, as_number, evaluator
from derive.games.language.position import DRAW, STOP, Memory, Position, memory
from derive.games.language.spec import Spec
from derive.games.rules import Action, Draw, Ending, Number, Outcome


class Play:
    """Call it with a position for that position's actions."""

    def __init__(self, spec: Spec, memory: Memory) -> None:
        self.spec, self.memory = spec, memory
        self.new_score, self.bust, self.must_stop = (
            formula and evaluator(formula)
            for formula in (spec.new_score, spec.bust, spec.must_stop)
        )
        self.payoff = evaluator(spec.payoff)
        self.players = 1 if spec.target else spec.players  # a race's file describes one turn
        unseen = (0,) * len(spec.faces) if memory.seen_cap else None
        deck = spec.weights if spec.is_deck else unseen
        self.start = Position(spec.start, None, 0 if memory.draws_cap > 1 else None, deck)

    def __reduce__(self) -> tuple[Any, ...]:
        return Play, (self.spec, self.memory)

    def __call__(self, position: Position) -> dict[str, Action]:
        spec = self.spec
        if position.score is None:
            return {DRAW: self._draw(position, 0)}
        scope = self.scope(position)
        stop = self._stop(position, scope)
        if (
            (spec.max_draws and position.draws == spec.max_draws)
            or (spec.is_deck and not any(position.deck or ()))
            or (self.must_stop and self.must_stop(scope))
        ):
            return {STOP: stop}
        if spec.is_latest:  # the old score is given up, so all scores share the next draw
            return {STOP: stop, DRAW: Outcome(Position(None, None, *position[2:]), -spec.cost)}
        return {STOP: stop, DRAW: self._draw(position, -spec.cost)}

    def first_draw(self) -> Draw:
        return self._draw(self.start._replace(score=None) if self.spec.is_latest else self.start, 0)

    def scope(self, position: Position, banked: int = 0, opponent: int = 0) -> Scope:
        """What formulas find in a position."""
        score, draw, draws, deck, *_ = position
        is_repeat = False
        if deck and draw is not None:
            is_repeat = self._times_seen(deck, list(self.spec.faces).index(draw)) > 1
        return draw, score, 1 if draws is None else draws, banked, opponent, is_repeat

    def _draw(self, position: Position, reward: Number) -> Draw:
        spec, (before, _, draws, deck, seat, best, leaders) = self.spec, position
        if draws is not None and draws < self.memory.draws_cap:
            draws += 1
        busted = self._next_seat(seat, best, leaders, Outcome(Ending.BUST, reward))
        weights, outcomes = deck if deck and spec.is_deck else spec.weights, []
        for index, face in enumerate(spec.faces):
            if not weights[index]:
                continue
            rest = draws or 1, 0, 0, bool(deck and self._times_seen(deck, index))
            score = self._score_after(before, face, rest)
            if self.bust and self.bust((face, score, *rest)):
                outcomes.append(busted)
                continue
            shown = face if self.memory.keeps_draw else None
            after = Position(
                score, shown, draws, deck and self._after(deck, index), seat, best, leaders
            )
            outcomes.append(Outcome(after, reward))
        # A compulsory draw is the first, or its discount came with the choice to draw again.
        return Draw(tuple(outcomes), tuple(filter(None, weights)), sum(weights), before is None)

    def _score_after(self, before: Number | None, face: Number, rest: Scope) -> Number:
        if self.new_score:
            return as_number(self.new_score((face, before or 0, *rest)))
        if before is None:
            return face
        return before + face if self.spec.is_sum else max(before, face)

    def _times_seen(self, deck: tuple[int, ...], index: int) -> int:
        return self.spec.weights[index] - deck[index] if self.spec.is_deck else deck[index]

    def _after(self, deck: tuple[int, ...], index: int) -> tuple[int, ...]:
        count = deck[index] - 1 if self.spec.is_deck else min(deck[index] + 1, self.memory.seen_cap)
        return (*deck[:index], count, *deck[index + 1 :])

    def _stop(self, position: Position, scope: Scope) -> Outcome:
        score, _, _, _, seat, best, leaders = position
        if self.players == 1:
            return Outcome(Ending.END, as_number(self.payoff(scope)))
        assert score is not None
        if best is None or score > best or (score == best and self.spec.ties == "later"):
            best, leaders = score, (seat,)
        elif score == best and self.spec.ties == "split":
            leaders += (seat,)
        return self._next_seat(seat, best, leaders, Outcome(Ending.END, 0))

    def _next_seat(
        self, seat: int, best: Number | None, leaders: tuple[int, ...], unwon: Outcome
    ) -> Outcome:
        """The next turn. After the last, the leaders share the win, or else it is ``unwon``."""
        players = self.players
        if seat < players:
            return Outcome(self.start._replace(seat=seat + 1, best=best, leaders=leaders), 0)
        if not leaders:
            return unwon
        share = Fraction(1, len(leaders)) if len(leaders) > 1 else 1
        shares = (share if other in leaders else 0 for other in range(1, players + 1))
        return Outcome(Ending.END, tuple(shares))


def busts_at_once(spec: Spec) -> bool:
    """Whether every first draw of dice or cards goes bust."""
    if spec.bust and not spec.law:
        with suppress(InputError):  # from a draw that the rules never allow
            draw = Play(replace(spec, players=1), memory(spec)).first_draw()
            return all(outcome.state is Ending.BUST for outcome in draw.outcomes)
    return False
