"""Finite games, solved a stage at a time, with exact values or proved bounds."""

from derive.games.finite.export import drn
from derive.games.finite.solver import FiniteSolver as Solver

__all__ = ["Solver", "drn"]
