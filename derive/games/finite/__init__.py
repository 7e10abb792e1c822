"""Finite games: one graph in arrays, with exact values or proved bounds on it."""

from derive.games.finite.solver import FiniteAnalysis
from derive.games.finite.solving import score, solve

__all__ = ["FiniteAnalysis", "score", "solve"]
