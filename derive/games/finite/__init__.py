"""Finite games: one graph in arrays, with exact values or proved bounds on it."""

from derive.games.finite.solver import FiniteSolver as Solver

__all__ = ["Solver"]
