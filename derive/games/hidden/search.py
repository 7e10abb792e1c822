"""Finding an equilibrium with dice or cards, and having it proved.

Only as much of the turn is explored as play needs. Floats suggest the actions, their mix is solved,
and a best reply adds any that were missed. No action is dropped again, so this ends.
"""

import math
from collections import deque
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from derive import limits
from derive.algebra.polynomials import unit
from derive.certified import Unbounded
from derive.errors import LimitError
from derive.games import check, horizon
from derive.games.arrays import Flags
from derive.games.budget import Budget
from derive.games.check import hidden as checker
from derive.games.hidden import path
from derive.games.hidden.mixing import Mixing
from derive.games.hidden.turn import Flow, Turn
from derive.games.language import FileGame, Play
from derive.limits import Limit

_FIRST_STATES = 64
_GROWTH = 4
_LOST_BITS = 32
_ROUGH_GAP = 1e-4
_PLAINLY_BEYOND = 0.02  # the chance of leaving the explored part, at that gap


class TooNear(Exception):
    """Play goes beyond the part of the turn that was explored."""


class Search:
    """The actions found so far in the explored part of a turn."""

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        points = takewhile(self._stays_inside, path.follow(turn))
        (self._guess,) = deque(points, maxlen=1)
        chances = self._guess.chances
        graph = turn.graph
        is_likeliest = (
            chances == np.maximum.reduceat(chances, graph.first_action[:-1])[graph.action_nodes]
        )
        allowed = is_likeliest | (chances > self._guess.slacks)
        self._mixing = Mixing(turn, allowed).plainest(self._guess.flow)

    def _stays_inside(self, point: path.Point) -> bool:
        if point.gap < _ROUGH_GAP and 1 - point.up_to[-2] > _PLAINLY_BEYOND:
            raise TooNear
        return True

    def proved(self, bits: int) -> checker.Proof:
        turn = self.turn
        while True:
            flow, is_rounded = self._mixing.equilibrium(self._guess, bits)
            if turn.up_to(flow)[-2] < 1:
                raise TooNear
            proof = checker.Proof(turn.plain, turn.named(flow), bits if is_rounded else None)
            values, reply = turn.best_reply(proof.prizes)
            proof.confirm(values)
            missed = turn.reached(reply) & ~self._mixing.allowed
            if proof.regret <= (unit(bits - _LOST_BITS) if is_rounded else 0) or not missed.any():
                break
            self._mixing = Mixing(turn, self._mixing.allowed | missed)
        usable = proof.usable()
        if usable is None or not proof.settles({state for state, _ in proof.flow}):
            raise Unbounded("the regret is too large") if turn.plain.is_whole else TooNear
        proof.pin(self._detours(flow, reply, turn.flags(usable), is_needed=bool(proof.regret)))
        return proof

    def _detours(
        self, flow: Flow, reply: Flags, usable: Flags, *, is_needed: bool
    ) -> list[checker.Flow] | None:
        """Their base keeps to the play's own actions, wherever that comes."""
        turn = self.turn
        graph = turn.graph
        taken = graph.flags(np.array(list(flow)))
        is_met = graph.counts(taken)[graph.action_nodes] > 0
        base = turn.pure(np.where(is_met, taken, reply))
        others = turn.beside(base, usable)
        if is_needed:
            turn.budget.check(limits.HIDDEN_TIES, len(others))
        elif others and (len(others) > limits.HIDDEN_TIES or turn.plain.spec.players == 2):
            return None
        return [turn.named(turn.detour(base, action)) for action in others]


def turns(game: FileGame, budget: Budget) -> Iterator[Turn]:
    """Ever larger parts of the turn. Asking for one past the limits is refused."""
    assert isinstance(game.actions, Play)
    check.confirm_memory(game.actions)
    plain = checker.Turn(game.actions, game.spec)
    actions = 0

    def passed() -> Limit | None:
        sizes = (
            (limits.HIDDEN_OUTCOMES, plain.outcomes),
            (limits.HIDDEN_RESULTS, plain.result_count),
            (limits.HIDDEN_PAIRS, plain.result_count * actions),
        )
        return next((most for most, size in sizes if size > most and not budget.no_limits), None)

    while not (limit := passed()):
        states = _GROWTH * len(plain.moves) or _FIRST_STATES
        while not (plain.is_whole or len(plain.moves) == states or passed()):
            plain.explore()
            actions += len(plain.moves[-1])
        yield Turn(plain, budget)
        if len(plain.moves) > _FIRST_STATES and game.program.growing:
            _refuse_safe_draws(game)
    cause = ", and no equilibrium was found that stays within it"
    raise budget.advising(game.spec.way_to_end).refusal(limit, cause)


def _refuse_safe_draws(game: FileGame) -> None:
    """Play that can safely go on for ever always reaches the edge, which counts as a sure win."""
    program = game.program
    is_safe = not any(action.bust for action in program.actions)
    is_bounded = program.most_draws < math.inf or horizon.ends_at_large_scores(program)
    if is_safe and not is_bounded:
        cause = "as play can go on for ever with no risk of a bust"
        problem = f"no equilibrium was found, {cause}. {game.spec.way_to_end}"
        raise LimitError(game.spec.place, problem)
