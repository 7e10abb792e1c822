"""The cost, the discount, the chances and the payoffs, as rational functions of the parameter."""

from typing import cast

from derive.algebra.ratio import ONE, ZERO, Ratio
from derive.errors import InputError, LimitError
from derive.games.language import DRAW, Formula, Tree
from derive.games.language.evaluate import Evaluator, Scope, Unsettled, evaluator
from derive.games.parametric.probe import AtProbe, Probe
from derive.games.parametric.question import Question
from derive.inputs import quote


class Terms:
    """They hold as far as the probe reaches, as does whether a chance is 0 or the discount 1."""

    def __init__(self, question: Question, probe: Probe) -> None:
        self.question = question
        self.probe = probe
        program = question.program
        self._domain = AtProbe(probe)
        self._payoff = evaluator(program.payoff, self._domain)
        self.reward = self._number("cost", program.action(DRAW).reward.tree)
        discount = self._number("discount", program.discount.tree)
        if min(probe.lasting_sign(discount), probe.lasting_sign(ONE - discount)) < 0:
            raise question.error(probe, "the discount is not between 0 and 1. Narrow the range.")
        self.discount = discount if probe.sign(discount) else ZERO
        self.chances = self._chances()

    def payoff(self, scope: Scope) -> Ratio:
        return self._read("payoff", self._payoff, scope)

    def _chances(self) -> list[Ratio]:
        question = self.question
        weights = []
        question.spend(3 * len(question.weights))
        for face, tree in question.weights.items():
            weight = self._number(f"weight of {quote(face)}", tree)
            if (sign := self.probe.lasting_sign(weight)) < 0:
                problem = f"the weight of {quote(face)} is negative. Narrow the range."
                raise question.error(self.probe, problem)
            weights.append(weight if sign else ZERO)
        if not (total := sum(weights, ZERO)):
            raise question.error(self.probe, "there is nothing to draw. Narrow the range.")
        return [weight / total for weight in weights]

    def _number(self, what: str, tree: Tree) -> Ratio:
        formula = Formula(what, self.question.spec.place, tree, is_condition=False)
        return self._read(what, evaluator(formula, self._domain), {})

    def _read(self, what: str, reader: Evaluator, scope: Scope) -> Ratio:
        question = self.question
        try:
            return cast(Ratio, self._domain.unknown(reader(scope)).powers[0])
        except Unsettled:
            name = question.name
            raise InputError(
                question.spec.place,
                f"the {what} has {name} in an exponent, or under //, % or isqrt, so it is not a "
                f"ratio of polynomials in {name}. Try values with --set {name}=... instead.",
            ) from None
        except LimitError:
            raise
        except InputError as error:
            raise question.error(self.probe, f"{error.problem} Narrow the range.") from None
