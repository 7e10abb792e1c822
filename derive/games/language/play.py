"""What a game file means: the actions in each position, with no horizon, limit or shortcut."""

from fractions import Fraction
from typing import Any

from derive.games.language.evaluation import Scope, evaluator
from derive.games.language.position import DRAW, STOP, Memory, Position
from derive.games.language.spec import Spec
from derive.games.rules import Action, Draw, Ending, Number, Outcome


class Play:
    """Call it with a position for that position's actions."""

    def __init__(self, spec: Spec, memory: Memory) -> None:
        self.spec, self.memory = spec, memory
        self.bust = spec.bust and evaluator(spec.bust)
        self.must_stop = spec.must_stop and evaluator(spec.must_stop)
        self.payoff = evaluator(spec.payoff)
        deck = spec.weights if spec.is_deck else None
        self.start = Position(None, None, 0 if memory.draws_cap > 1 else None, deck)

    def __reduce__(self) -> tuple[Any, ...]:
        return Play, (self.spec, self.memory)

    def __call__(self, position: Position) -> dict[str, Action]:
        spec = self.spec
        if position.score is None:
            return {DRAW: self._draw(position, 0)}
        scope = position.draw, position.score, position.draws or 1
        stop = self._stop(position, scope)
        if (
            (spec.max_draws and position.draws == spec.max_draws)
            or (position.deck and not any(position.deck))
            or (self.must_stop and self.must_stop(scope))
        ):
            return {STOP: stop}
        if spec.is_sum:
            return {STOP: stop, DRAW: self._draw(position, -spec.cost)}
        # The old score is given up, so all scores share the next draw.
        return {STOP: stop, DRAW: Outcome(Position(None, None, *position[2:]), -spec.cost)}

    def _draw(self, position: Position, reward: Number) -> Draw:
        before, _, draws, deck, seat, best, leaders = position
        if draws is not None and draws < self.memory.draws_cap:
            draws += 1
        busted = self._next_seat(seat, best, leaders, Outcome(Ending.BUST, reward))
        weights, outcomes = deck or self.spec.weights, []
        for index, face in enumerate(self.spec.faces):
            if not weights[index]:
                continue
            score = face if before is None else before + face
            if self.bust and self.bust((face, score, draws or 1)):
                outcomes.append(busted)
                continue
            shown = face if self.memory.keeps_draw else None
            rest = deck and (*deck[:index], deck[index] - 1, *deck[index + 1 :])
            after = Position(score, shown, draws, rest, seat, best, leaders)
            outcomes.append(Outcome(after, reward))
        return Draw(tuple(outcomes), tuple(filter(None, weights)), sum(weights))

    def _stop(self, position: Position, scope: Scope) -> Outcome:
        score, _, _, _, seat, best, leaders = position
        if self.spec.players == 1:
            payoff = self.payoff(scope)
            return Outcome(Ending.END, int(payoff) if isinstance(payoff, bool) else payoff)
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
        players = self.spec.players
        if seat < players:
            return Outcome(self.start._replace(seat=seat + 1, best=best, leaders=leaders), 0)
        if not leaders:
            return unwon
        share = Fraction(1, len(leaders)) if len(leaders) > 1 else 1
        shares = (share if other in leaders else 0 for other in range(1, players + 1))
        return Outcome(Ending.END, tuple(shares))
