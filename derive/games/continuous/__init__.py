"""Game files whose draws are uniform, exponential or normal, solved to proved digits."""

from derive.games.continuous.solver import ContinuousSolver as Solver
from derive.games.continuous.solver import WorthCurve

__all__ = ["Solver", "WorthCurve"]
