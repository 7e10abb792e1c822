"""Confirming that a position forgets nothing that a formula can tell apart."""

import math
from collections.abc import Iterable

from derive.errors import ProofError
from derive.games.language import Call, Comparison, Constant, Formula, Memory, Name, Spec, Tree


def confirm(spec: Spec, memory: Memory, rule: Formula | None = None) -> None:
    """Raise ``ProofError`` if the rules need a field that ``memory`` drops or caps."""
    now = [formula.tree for formula in spec.at_the_draw()]
    later = [formula.tree for formula in spec.after_the_draw(rule)]
    if not memory.keeps_draw and (_reads(later, "draw") or _reads(later, "seen")):
        raise ProofError("a position forgets the latest draw, which a formula reads")
    if memory.seen_cap < (2 if _reads(later, "seen") else _reads(now, "seen")):
        raise ProofError("a position forgets which faces have come up, which a formula reads")
    if memory.draws_cap == math.inf:
        return
    merges_start = memory.draws_cap == 1 and spec.start is not None and _reads(later, "draws")
    if (
        spec.max_draws
        or merges_start
        or not all(_is_blind(t, memory.draws_cap) for t in now + later)
    ):
        raise ProofError("a position stops counting draws that the rules still tell apart")


def _reads(trees: Iterable[Tree], name: str) -> bool:
    return any(
        _reads(tree.operands, name) if isinstance(tree, Call | Comparison) else tree == Name(name)
        for tree in trees
    )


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
