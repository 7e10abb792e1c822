"""The d20 puzzle: roll a die, then bank the face or pay to roll again, without limit."""

from derive.d20.solver import Solution, expected_value, solve
from derive.d20.symbolic import Derivation, derivation

__all__ = ["Derivation", "Solution", "derivation", "expected_value", "solve"]
