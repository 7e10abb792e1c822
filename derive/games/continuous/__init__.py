"""Game files whose draws are uniform, exponential or normal, solved to proved digits."""

from derive.games.continuous.ranges import Line, Span, Strategy, is_same
from derive.games.continuous.solver import ContinuousAnalysis, Curve
from derive.games.continuous.solving import score, solve

__all__ = ["ContinuousAnalysis", "Curve", "Line", "Span", "Strategy", "is_same", "score", "solve"]
