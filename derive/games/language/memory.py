"""How much of the past a state has to remember.

There is one rule: what no later formula can read is forgotten, and goes back to its start.

- A variable, the latest draw, its fields and ``seen`` are kept if a formula can read them before
  they are set anew.
- The count of draws stops where no formula can tell higher counts apart.
- If a draw reads none of the old value of some variable, as in a game that keeps the latest draw,
  then that is forgotten as soon as the action is chosen. The states that agree in the rest lead to
  one state in which the draw is awaited, and so share it. Only one action's draw is shared, and
  none where a horizon may cut a move short.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from derive.games.language.program import NOTHING, Action, Program
from derive.games.language.tree import Formula

Names = frozenset[str]


class Memory(NamedTuple):
    kept: Names  # of the variables, draw and seen
    draws_cap: float  # where counting the draws stops; at 1 they are not counted at all
    seen_cap: int  # where counting each face stops; a deck knows its cards anyway
    shared: Mapping[str, Names]  # by action whose draw is shared: what is kept while it is awaited


def memory(program: Program, *watching: Formula) -> Memory:
    """The least that the rules can be played from, if ``watching`` are read in every state too."""
    bars = [bar for action in program.actions for bar in action.bars]
    kept = Names()
    more = _names([*watching, *bars]).union(program.shown)
    while True:
        more = more.union(*(_needed(program, action, more) for action in program.actions))
        if more == kept:
            break
        kept = more
    kept = (kept | {"draw"} if "seen" in kept else kept) - {"draws"}
    formulas = [*watching, *program.formulas()]
    cap = max(formula.draws_cap for formula in formulas)
    if program.opening is None and "draws" in _names(formulas):
        cap = max(cap, 2)  # so that the start, with no draw yet, stays apart
    # A state shows that its latest face was a repeat by a count of 2.
    seen_cap = 2 if "seen" in kept else 1 if "seen" in _names(formulas) else 0
    shared = {}
    for action in () if program.growing and program.stop else program.actions:
        needed = _needed(program, action, kept) - {"draws"}
        if _can_wait(program, action) and kept - program.of_the_face - needed:
            shared[action.name] = needed
            break
    return Memory(kept, cap, seen_cap, shared)


def updates(program: Program, action: Action, kept: Names) -> dict[str, Formula]:
    """Those of the action that anything reads."""
    wanted = _names(program.after(action)) | (kept if action.may_go_on else Names())
    return {name: formula for name, formula in action.updates.items() if name in wanted}


def _needed(program: Program, action: Action, kept: Names) -> Names:
    """What an action reads of the state in which it is chosen, or passes on from it."""
    later = _names(program.after(action)) | (kept if action.may_go_on else Names())
    inputs = action.faces.inputs if action.faces else ()
    read = _names([*inputs, action.reward, *updates(program, action, kept).values()])
    needed = read | (later - action.updates.keys())
    return needed - program.of_the_face if action.faces else needed


def _can_wait(program: Program, action: Action) -> bool:
    """Whether the reward and the discount can come before the draw, as nothing else is paid."""
    is_unpaid = action.end is None and (action.bust is None or program.bust_payoff == NOTHING)
    return action.faces is not None and not action.reward.names and is_unpaid


def _names(formulas: Iterable[Formula]) -> Names:
    return Names().union(*(formula.names for formula in formulas))
