"""A cap on a score that grows without end while there is no risk, as in Pig with three strikes.

Stopping is then not best at any score, so there is no horizon. But if only the payoffs read the
score, it can be held at a cap, and whatever passes the cap be paid at once. That game is finite. It
is worth at least as much as the real one, since a bust cannot take back what was paid. If its best
play never risks a bust at the cap, the same play gets the same in the real game, and so is best.
"""

import math
from dataclasses import replace

from derive.games import check, horizon
from derive.games.language import NOTHING, Action, Call, Constant, Program, Tree
from derive.games.language.tree import substituted

FIRST = 32
_HIGHEST = 2**20


def lowest(aim: Program, least: int) -> int | None:
    """The first cap from ``least`` up, by doubling, that the rules allow."""
    may_help = aim.variables[1:] and aim.most_draws == math.inf and horizon.has_few_cases(aim)
    if not (may_help and check.allows_cap(aim, max(least, _HIGHEST))):
        return None
    while not check.allows_cap(aim, least):
        least *= 2
    return least


def capped(program: Program, cap: int) -> Program:
    actions = (_capped(program, action, cap) for action in program.actions)
    return replace(program, actions=tuple(actions))


def _capped(program: Program, action: Action, cap: int) -> Action:
    score = str(program.growing)
    if score not in action.updates:
        return action
    new = {name: update.tree for name, update in action.updates.items()}
    held = Call("min", (new[score], Constant(cap)))

    def excess(paid: Tree) -> Tree:
        return Call("-", (substituted(paid, new), substituted(paid, new | {score: held})))

    extra = excess(program.payoff.tree)
    if action.bust:
        busts = substituted(action.bust.tree, new)
        extra = Call("if", (busts, excess(program.bust_payoff.tree), extra))
    reward = extra if action.reward == NOTHING else Call("+", (action.reward.tree, extra))
    updates = {**action.updates, score: action.updates[score].with_tree(held)}
    return action._replace(updates=updates, reward=program.payoff.with_tree(reward))
