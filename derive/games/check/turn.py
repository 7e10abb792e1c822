"""Holding the one turn of a race against the plain rules, as far as its cap."""

from collections import Counter
from collections.abc import Hashable
from fractions import Fraction

from derive.games.check.replay import differs, evenly, sample_size
from derive.games.race_rules import RaceRules
from derive.games.races.model import Move, Turn
from derive.games.rules import Draw, Effect, Ending, Number, Outcome, State
from derive.inputs import quote


def confirm(turn: Turn, rules: RaceRules) -> None:
    """Raise ``ProofError`` if a replayed node differs. They are sampled as a graph's are."""
    if turn.states[0] != (rules.turn.start, 0):
        differs(rules.turn.start, "start")
    size = len(turn.states)
    for node in evenly(size, sample_size(size, turn.outcomes)):
        if stage := turn.states[node]:
            _confirm_node(turn, rules, node, *stage)


def _confirm_node(turn: Turn, rules: RaceRules, node: int, state: State, collected: Number) -> None:
    def after(outcome: Outcome) -> Hashable:
        points = collected + rules.reward(state, outcome)
        is_over = isinstance(outcome.state, Ending)
        return min(points, turn.cap) if is_over else (outcome.state, points)

    offered = rules.offered(state, turn.cap - collected)
    moves = {number: turn.moves[number] for number in turn.offered[node]}
    if [(move.node, move.name) for move in moves.values()] != [(node, name) for name in offered]:
        differs(state, "actions")
    sure = {}  # by move: the points that it banks at once
    for number, move in moves.items():
        effect: Effect = offered[move.name]
        draw = effect if isinstance(effect, Draw) else Draw((effect,))
        weights = draw.whole_weights
        drawn = _drawn(turn, move)
        ours: Counter[Hashable] = Counter()
        stays = busts = 0
        for outcome, weight in zip(draw.outcomes, weights, strict=True):
            if (following := after(outcome)) == (state, collected):
                stays += weight
            else:
                ours[following] += weight * drawn.total
            busts += weight if outcome.state is Ending.BUST else 0
        total = sum(weights) - stays
        stays_alike = move.stays == Fraction(stays, sum(weights))
        busts_alike = drawn.busts * total == busts * drawn.total
        if not (stays_alike and busts_alike):
            differs(state, f"chances that {quote(move.name)} stays or goes bust")
        theirs = {~to if to < 0 else turn.states[to]: each * total for each, to in drawn.outcomes}
        if dict(ours) != theirs or len(theirs) < len(drawn.outcomes):
            differs(state, f"outcomes of {quote(move.name)}")
        if isinstance(effect, Outcome) and isinstance(effect.state, Ending):
            sure[number] = ~move.outcomes[0][1]
    most = max(sure.values(), default=0)
    if turn.in_hand[node] != most or (most and sure.get(turn.banking[node]) != most):
        differs(state, "points in hand")


def _drawn(turn: Turn, move: Move) -> Move:
    """The move itself, or that of the node which holds its large draw."""
    (weight, target), *others = move.outcomes
    if others or weight != move.total or target < 0 or turn.states[target]:
        return move
    (held,) = turn.offered[target]
    return turn.moves[held]
