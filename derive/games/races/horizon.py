"""The race as data. If the round is finished, that needs a total from which the first seat stops.

It is the least that the checker's argument allows: the second seat's chance of catching up must be
below what one more move risks. The turn is unfolded further until it shows that total.
"""

import math

from derive.errors import LimitError
from derive.games.races.float_bounds import Floats
from derive.games.races.model import Race, Turn
from derive.games.races.turn import Unfolding

_SAFETY = 1.001


def race_of(unfolding: Unfolding, least: int = 0) -> tuple[Race, Floats | None]:
    """Any horizon is ``least`` or more. With it come the floats that were set up on the way."""
    rules = unfolding.rules
    target = rules.target
    if rules.ending == "first":
        return Race(unfolding.turn(target), target, rules.players, rules.banks), None
    tie = int(2 * rules.tie_share)
    cap = max(target, least) + 2
    turn = unfolding.turn(cap)
    while True:
        floats = Floats(turn, turn.passed)
        if turn.results[-1] < cap:
            horizon = target + turn.results[-1]
            return Race(turn, target, 2, rules.banks, tie, horizon, horizon), floats
        horizon = max(_horizon(turn, floats, target, tie), least)
        seen = min(horizon, cap)
        gaps = horizon + max(_highest_total(turn, target, seen) - seen, 0)
        if gaps < cap:
            return Race(turn, target, 2, rules.banks, tie, horizon, gaps), floats
        cap = gaps + 1
        turn = _further(unfolding, cap)


def _further(unfolding: Unfolding, cap: int) -> Turn:
    try:
        return unfolding.turn(cap)
    except LimitError as error:
        cause = "No total was proved at which the first seat should stop, so"
        raise LimitError(error.place, f"{cause} {error.problem}", error.limit) from None


def _horizon(turn: Turn, floats: Floats, target: int, tie: int) -> int:
    """If the turn does not go far enough, this is a guess that lies beyond it."""
    cap = turn.cap
    risks = _risks(turn)
    if not risks[cap - 1]:
        return 2 * cap
    chances = floats.catching_up(cap - 1, tie)
    margin = 4 * floats.error
    with_a_bust = chances[target:0:-1] - margin
    shortfall = math.inf
    for horizon in range(target, cap):
        risk = min(risks[horizon - target + 1 :])
        catching_up = chances[horizon : horizon - target : -1] + margin
        if (catching_up * _SAFETY < risk * with_a_bust).all():
            return horizon
        if risk and with_a_bust.min() > 0:
            shortfall = float((catching_up / with_a_bust).max()) / risk
    decay = (chances[cap // 2] + margin) / (chances[-1] + margin)
    if decay <= 1 or shortfall == math.inf:
        return 2 * cap
    further = math.log(shortfall) / math.log(decay) * (cap - 1 - cap // 2)
    return cap + min(math.ceil(further), 2 * cap)


def _risks(turn: Turn) -> list[float]:
    """By the points in hand, the least chance of banking nothing after playing on."""
    by_points = [1.0] * turn.cap
    by_node = [1.0] * len(turn.states)
    for move in reversed(turn.moves):
        node, _, outcomes, total, _, _ = move
        risk = sum([w / total * (by_node[to] if to >= 0 else to == ~0) for w, to in outcomes])
        by_node[node] = min(by_node[node], risk)
        if not (move.is_sure_ending and ~outcomes[0][1] <= turn.in_hand[node]):
            by_points[turn.in_hand[node]] = min(by_points[turn.in_hand[node]], risk)
    latest = turn.cap // 2
    by_points[-1] = min(by_points[latest:])
    return by_points


def _highest_total(turn: Turn, target: int, horizon: int) -> int:
    """That the first seat can end on. Its bank is low enough for it not to have stopped before."""
    highest = 0
    for node, _, outcomes, *_ in turn.moves:
        if (held := turn.passed[node]) < horizon:
            points = max([turn.in_hand[to] if to >= 0 else ~to for _, to in outcomes])
            highest = max(highest, points + min(target, horizon - held) - 1)
    return highest
