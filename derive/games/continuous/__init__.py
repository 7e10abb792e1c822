"""Game files whose draws are continuous, solved to proved digits."""

from derive.games.continuous.solver import ContinuousSolver as Solver
from derive.games.continuous.solver import WorthCurve

__all__ = ["Solver", "WorthCurve"]
