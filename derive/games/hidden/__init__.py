"""Symmetric equilibria, where several players take their turns unseen and then compare."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from derive.games.hidden.solver import HiddenSolver, Mix, Standing
from derive.games.language import FileGame

if TYPE_CHECKING:
    from derive.games.hidden.with_dice import DiceSolver
    from derive.games.hidden.with_laws import LawSolver

__all__ = ["DiceSolver", "HiddenSolver", "LawSolver", "Mix", "Solver", "Standing"]


def Solver(game: FileGame, digits: int | None, **options: bool) -> HiddenSolver:
    """Only the one for dice needs SciPy, so each is imported on first use."""
    name = "with_laws:LawSolver" if game.spec.law else "with_dice:DiceSolver"
    solver: HiddenSolver = resolve_name(f"{__name__}.{name}")(game, digits, **options)
    return solver
