"""Confirming that a state forgets nothing that a formula can tell apart.

The kept names are enough if whatever is read in a state is kept, and if each action works out all
that it reads, and all that is kept after it, from those names and from its own draw.
"""

import math
from collections.abc import Iterable

from derive.errors import ProofError
from derive.games.language import (
    NOTHING,
    Action,
    Call,
    Comparison,
    Constant,
    Formula,
    Name,
    Play,
    Program,
    Tree,
)


def confirm(play: Play, *watching: Formula) -> None:
    """Raise ``ProofError`` if the rules, or those ``watching``, need what the memory drops."""
    program = play.program
    memory = play.memory
    bars = [bar for action in program.actions for bar in action.bars]
    needed = _names([*bars, *watching])
    for action in program.actions:
        taken = sources(program, action, set(memory.kept))
        needed |= taken
        if action.name in memory.shared:
            _confirm_shared(program, action, taken - memory.shared[action.name] - {"draws"})
    if missing := needed - memory.kept - {"draws"}:
        raise ProofError(f"a position forgets {min(missing)}, which a formula reads")

    formulas = [*program.formulas(), *watching]
    if "seen" in memory.kept:  # a position shows it by the latest face, and a count of 2 for that
        knows_faces = memory.seen_cap >= 2 and "draw" in memory.kept
    else:
        knows_faces = memory.seen_cap >= 1 or "seen" not in _names(formulas)
    if not knows_faces:
        raise ProofError("a position forgets which faces have come up, which a formula reads")

    cap = memory.draws_cap
    merges_start = cap == 1 and program.opening is None and "draws" in _names(formulas)
    if cap < math.inf and (merges_start or not all(_is_blind(f.tree, cap) for f in formulas)):
        raise ProofError("a position stops counting draws that the rules still tell apart")


def sources(program: Program, action: Action, kept: set[str]) -> set[str]:
    """What an action takes from the state in which it is chosen."""
    taken = _names([action.reward, *(action.faces.inputs if action.faces else ())])
    for name in _names(program.after(action)) | (kept if action.may_go_on else set()):
        taken |= _names([action.updates[name]]) if name in action.updates else {name}
    return taken - {"draw", "seen", *program.fields} if action.faces else taken


def _confirm_shared(program: Program, action: Action, missing: set[str]) -> None:
    """Its reward and the discount come before the draw, which must then pay nothing."""
    pays = action.end is not None or (action.bust is not None and program.bust_payoff != NOTHING)
    if missing or pays or _names([action.reward]):
        raise ProofError("positions share a draw that is not the same for all of them")


def _names(formulas: Iterable[Formula]) -> set[str]:
    trees = [formula.tree for formula in formulas]
    for tree in trees:
        if isinstance(tree, Call | Comparison):
            trees += tree.operands
    return {tree.name for tree in trees if isinstance(tree, Name)}


def _is_blind(tree: Tree, cap: float) -> bool:
    """Whether ``draws`` is only ever held against numbers below ``cap``."""
    if not isinstance(tree, Call | Comparison):
        return tree != Name("draws")
    if isinstance(tree, Comparison) and all(
        operand == Name("draws") or (isinstance(operand, Constant) and operand.value < cap)
        for operand in tree.operands
    ):
        return True
    return all(_is_blind(operand, cap) for operand in tree.operands)
