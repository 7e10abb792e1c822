"""Symmetric equilibria, where several players take their turns unseen and then compare."""

from typing import TYPE_CHECKING

from derive.games.hidden.solver import HiddenSolver, Mix, Standing

if TYPE_CHECKING:
    from derive.games.hidden.with_dice import DiceSolver
    from derive.games.hidden.with_laws import LawSolver

__all__ = ["DiceSolver", "HiddenSolver", "LawSolver", "Mix", "Standing"]
