"""What is asked for: one game, one parameter and a range, and the limits on answering it."""

from dataclasses import dataclass
from functools import cached_property

from derive import limits
from derive.algebra.ratio import Ratio
from derive.algebra.roots import Root
from derive.digits import brief
from derive.errors import InputError
from derive.games.budget import Budget
from derive.games.language import DRAW, Constant, Program, Spec, Tree, program_of
from derive.games.language.tree import walk
from derive.games.parametric.probe import Probe
from derive.games.rules import Number

_FOR_A_GCD = 4  # what lowest terms multiply the cost of an operation by


@dataclass
class Question:
    spec: Spec
    name: str
    low: Root
    high: Root
    budget: Budget

    @cached_property
    def program(self) -> Program:
        return program_of(self.spec)

    @cached_property
    def varies_weights(self) -> bool:
        return any(map(self._occurs_in, self.weights.values()))

    @cached_property
    def weights(self) -> dict[Number, Tree]:
        """Every face that can come up somewhere in the range."""
        faces = self.program.action(DRAW).faces
        assert faces
        possible = set(faces.values)
        trees = sorted(faces.weight_trees.items())
        return {face: tree for face, tree in trees if face in possible or self._occurs_in(tree)}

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

    def _occurs_in(self, tree: Tree) -> bool:
        return any(isinstance(part, Constant) and part.name == self.name for part in walk(tree))


def budget_for(place: str, *, no_limits: bool) -> Budget:
    way_out = "Narrow the range, or end the game sooner."
    return Budget(place, no_limits=no_limits, way_out=way_out, subject="formula")
