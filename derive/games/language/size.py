"""Seeing from a game file's rules that it is too large, without unfolding all of it."""

from dataclasses import replace

from derive import limits
from derive.games.language.play import Play, Position
from derive.games.language.spec import Spec
from derive.games.rules import Draw


def refuse_if_too_large(spec: Spec) -> None:
    """Walk one turn, and multiply by the number of times that its states recur."""
    conditions = filter(None, (spec.bust, spec.must_stop))
    rounds = 1
    if spec.max_draws and not (spec.is_sum or spec.is_deck):
        # Each draw then has the same states as the first, unless a condition counts draws.
        rounds = 1 if any("draws" in f.names for f in conditions) else spec.max_draws
    if spec.players == 1 and rounds == 1:
        return
    turn = Play(replace(spec, players=1, max_draws=2 if rounds > 1 else spec.max_draws))
    positions, seen, scores, outcomes = [turn.start], {turn.start}, set(), 0
    for position in positions:
        if position.score is not None:
            scores.add(position.score)
        for action in turn(position).values():
            for state, _ in action.outcomes if isinstance(action, Draw) else [action]:
                outcomes += 1
                if isinstance(state, Position) and state not in seen:
                    seen.add(state)
                    positions.append(state)
        goes_on = positions[-1].draws == 2
        copies = _standings(spec, len(scores)) * (max(rounds // 2, 1) if goes_on else 1)
        if copies * len(positions) > limits.STATES or copies * outcomes > limits.OUTCOMES:
            most = f"{limits.STATES:,} states or {limits.OUTCOMES:,} outcomes"
            turn.refuse(f"the game is past the limit of {most}.")


def _standings(spec: Spec, scores: int) -> int:
    """How many ways a turn can begin, over all seats: a score to beat, and who holds it."""
    holders = [2**before - 1 if spec.ties == "split" else before for before in range(spec.players)]
    return 1 + scores * sum(holders)
