"""Game files whose draws are uniform, exponential or normal, solved to proved digits."""

from derive.games.continuous.analysis import ContinuousAnalysis, Curve
from derive.games.continuous.solving import score, solve
from derive.games.continuous.strategy import Line, Span, Strategy, is_same

__all__ = ["ContinuousAnalysis", "Curve", "Line", "Span", "Strategy", "is_same", "score", "solve"]
