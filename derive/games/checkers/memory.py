"""Confirming that a position forgets nothing that a formula can tell apart."""

import math

from derive.errors import ProofError
from derive.games.language import Call, Comparison, Constant, Formula, Memory, Name, Spec, Tree


def confirm(spec: Spec, memory: Memory, rule: Formula | None = None) -> None:
    """Raise ``ProofError`` if the rules need a field that ``memory`` drops or caps."""
    # The bust is tested as the draw is made, so it alone needs no memory of that draw.
    later = [formula.tree for formula in (spec.must_stop, spec.payoff, rule) if formula]
    if not memory.keeps_draw and any(map(_reads_draw, later)):
        raise ProofError("a position forgets the latest draw, which a formula reads")
    if memory.draws_cap == math.inf:
        return
    trees = later + ([spec.bust.tree] if spec.bust else [])
    if spec.max_draws or not all(_is_blind(tree, memory.draws_cap) for tree in trees):
        raise ProofError(
            "a position stops counting the draws while the rules still tell them apart"
        )


def _reads_draw(tree: Tree) -> bool:
    if isinstance(tree, Call | Comparison):
        return any(map(_reads_draw, tree.operands))
    return tree == Name("draw")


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
