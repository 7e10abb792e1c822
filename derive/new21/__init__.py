"""New 21: add uniform draws from 1 to ``max_points`` until the score reaches ``k``."""

from derive.new21.binomial import visit_chance as visit_chance
from derive.new21.root_sum import limit as limit
from derive.new21.solver import certified_probability, distribution, probability
from derive.new21.solver import fraction_digits as fraction_digits
from derive.new21.symbolic import Derivation, derivation

__all__ = ["Derivation", "certified_probability", "derivation", "distribution", "probability"]
