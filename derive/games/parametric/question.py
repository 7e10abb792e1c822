"""What is asked for: one game, one parameter and a range, and the limits on answering it."""

from dataclasses import dataclass
from functools import cached_property

from derive import limits
from derive.algebra.ratio import Ratio
from derive.algebra.roots import Root
from derive.digits import brief
from derive.errors import InputError
from derive.games.budget import Budget
from derive.games.language import Face, FileSpec, Program, program_of
from derive.games.parametric.probe import Probe

_FOR_A_GCD = 4  # what lowest terms multiply the cost of an operation by


@dataclass
class Question:
    spec: FileSpec
    name: str
    low: Root
    high: Root
    budget: Budget

    @cached_property
    def program(self) -> Program:
        """With the amounts signed so that more is better."""
        program = program_of(self.spec)
        return program.negated() if self.spec.minimize else program

    @cached_property
    def faces(self) -> list[Face]:
        """Those of every draw, but for dice that depend on the state."""
        sources = (action.faces for action in self.program.actions if action.faces)
        return [face for source in sources for face in source.listed]

    def error(self, probe: Probe, problem: str) -> InputError:
        exact = probe.point.fraction
        point = f"about {probe.point.certified(6)}" if exact is None else brief(exact)
        where = "just above " if probe.is_above else ""
        return InputError(self.spec.place, f"when {self.name} is {where}{point}, {problem}")

    def spend(self, operations: int, value: Ratio | None = None) -> None:
        """Count operations on rational functions that are about as long as ``value``."""
        degree, bits = (value.degree, value.bits) if value else (0, 0)
        if value and not value.denominator.is_one():
            operations *= _FOR_A_GCD
        self.budget.check(limits.PIECE_DEGREE, degree)
        self.budget.charge(
            limits.PIECE_STEPS, operations * (1 + degree / 4 + degree**2 / 200) * (1 + bits / 1000)
        )

    def spend_on_roots(self, value: Ratio, *ends: Root) -> None:
        """Count the search for a change of sign, which shifts the polynomial to these ends."""
        bits = max(end.height_bits() for root in ends for end in root.ends)
        self.budget.charge(limits.PIECE_STEPS, 1 + value.degree**2 * (1 + bits / 60) ** 1.5 / 40)


def budget_for(place: str, *, no_limits: bool) -> Budget:
    way_out = "Narrow the range, or end the game sooner."
    return Budget(place, no_limits=no_limits, way_out=way_out, subject="formula")
