"""Game files whose draws are uniform, exponential or normal, solved to proved digits."""

from derive.games.continuous.analysis import Analysis, Curve
from derive.games.continuous.solution import Solution
from derive.games.continuous.strategy import End, Line, Span, Strategy

__all__ = ["Analysis", "Curve", "End", "Line", "Solution", "Span", "Strategy"]
