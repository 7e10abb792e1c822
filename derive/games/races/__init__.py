"""Races to a target, solved from one turn. ``derive.games.race_rules`` has their plain rules."""

from derive.games.races.solver import RaceAnalysis
from derive.games.races.solving import score, solve

__all__ = ["RaceAnalysis", "score", "solve"]
