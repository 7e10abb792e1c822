"""Races to a target, solved from one turn. ``derive.games.race_rules`` has their plain rules."""

from derive.games.races.solver import RaceSolver as Solver

__all__ = ["Solver"]
