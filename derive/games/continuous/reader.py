"""The interpreter that reads a formula as a piecewise polynomial in one continuous quantity."""

import operator
from functools import partial, reduce
from itertools import pairwise

from flint import fmpq, fmpq_poly

from derive import limits
from derive.algebra.piecewise import (
    IDENTITY,
    ONE,
    Piecewise,
    assembled,
    constant,
    maximum,
)
from derive.algebra.signs import Signed, signs
from derive.errors import InputError
from derive.exact import to_fmpq
from derive.games.language import Call, Comparison, Formula, Name, Spec, Tree
from derive.games.language.evaluate import ARITHMETIC, FUNCTIONS, RELATIONS, evaluator
from derive.games.language.tree import joined_by
from derive.games.rules import Number
from derive.inputs import quote

WITH_DICE = "A die of many sides, such as d100, is solved, and comes near a uniform draw."
CONTINUOUS = frozenset({"score", "draw"})


def read(formula: Formula, draws: int, bits: int) -> Piecewise:
    """The formula after so many draws. Both ``score`` and ``draw`` stand for the variable."""
    try:
        return _Reader(formula, draws, bits).function(formula.tree)
    except OverflowError:
        problem = "a product has a factor with a corner at an irrational number"
        raise refusal(formula, f"{problem}. Multiply inside min, max or abs") from None


def exactly(formula: Formula, score: Number | None, draws: int) -> Number:
    """The formula at one score, where < and <= differ."""
    value: Number = evaluator(formula)({"draw": score, "score": score, "draws": draws})
    return +value


def holds(condition: Formula | None, score: Number | None, draws: int) -> bool:
    return bool(condition and exactly(condition, score, draws))


def alternatives(formula: Formula) -> list[Formula]:
    """Conditions of which the formula asks that one holds."""
    return list(map(formula.with_tree, joined_by("or", formula.tree)))


def is_bust(spec: Spec, score: Number, draws: int) -> bool:
    """By its score alone, as a sum has forgotten its last draw."""
    busts = alternatives(spec.bust) if spec.bust else []
    on_score = (part for part in busts if not (spec.is_sum and "draw" in part.names))
    return any(holds(part, score, draws) for part in on_score)


def refusal(formula: Formula, problem: str) -> InputError:
    return InputError(formula.place, f"in {quote(formula.text)}, {problem}.")


class _Reader:
    def __init__(self, formula: Formula, draws: int, bits: int) -> None:
        self.formula = formula
        self.draws = draws
        self.bits = bits

    def function(self, tree: Tree) -> Piecewise:
        if (number := self.number(tree)) is not None:
            return constant(number)
        match tree:
            case Name(name) if name in CONTINUOUS:
                return IDENTITY
            case Comparison(relations, operands):
                sides = pairwise(map(self.function, operands))
                return reduce(operator.mul, map(self.compared, relations, sides))
            case Call("if", (test, then, otherwise)):
                holds = self.truth(test)
                if not holds.cuts:
                    return self.function(then if holds else otherwise)
                return self.function(then).on(holds, self.function(otherwise))
            case Call("and" | "or" as word, operands):
                undecided = ONE
                for operand in operands:
                    if undecided:  # as in the plain rules, a later operand may never be read
                        holds = self.truth(operand)
                        undecided *= ONE - holds if word == "or" else holds
                return ONE - undecided if word == "or" else undecided
            case Call("not", (operand,)):
                return ONE - self.truth(operand)
            case Call("/", (top, bottom)) if (divisor := self.number(bottom)) is not None:
                if not divisor:
                    raise refusal(self.formula, "there is a division by zero")
                return self.function(top) * constant(1 / divisor)
            case Call("**", (base, exponent)):
                return self.power(self.function(base), self.number(exponent))
            case Call("+" | "-" | "*" | "neg" as sign, operands):
                return self.small((ARITHMETIC | FUNCTIONS)[sign](*map(self.function, operands)))
            case Call("max" | "min" | "abs" as word, operands):
                return self.extreme(word, list(map(self.function, operands)))
        assert isinstance(tree, Call)
        raise self.misfit("division by" if tree.operator == "/" else f"{tree.operator} on")

    def number(self, tree: Tree) -> fmpq | None:
        part = self.formula.with_tree(tree)
        return None if part.names & CONTINUOUS else to_fmpq(exactly(part, None, self.draws))

    def truth(self, tree: Tree) -> Piecewise:
        values = self.function(tree)
        if values.error or any(poly.degree() > 0 for poly in values.polys):
            raise self.misfit("!= on")
        return assembled(((end, fmpq_poly([int(bool(p))])) for _, end, p in values), fmpq(0))

    def compared(self, relation: str, sides: tuple[Piecewise, Piecewise]) -> Piecewise:
        gap = sides[0] - sides[1]
        parts = []
        for low, high, poly in gap:
            if relation in ("==", "!=") and poly.degree() > 0:
                raise self.misfit(f"{relation} on")
            # At this precision the polynomial counts as short, so its rational roots are exact.
            bits = self.bits + 2 * poly.denom().bit_length()
            for stretch in signs(poly, low, high, fmpq(0), bits):
                if gap.error or (poly and _is_doubtful(stretch)):
                    problem = "the condition changes at an irrational number"
                    raise refusal(self.formula, f"{problem}. Compare with a decimal or a fraction")
                if stretch.sign or not poly:
                    holds = RELATIONS[relation](stretch.sign, 0)
                    parts.append((stretch.high, fmpq_poly([int(holds)])))
        return assembled(parts, fmpq(0))

    def power(self, base: Piecewise, exponent: fmpq | None) -> Piecewise:
        if exponent is None or exponent < 0 or exponent.q != 1:
            raise refusal(self.formula, "a continuous quantity needs a whole power of 0 or more")
        limits.CONTINUOUS_DEGREE.check(self.formula.place, int(exponent.p))
        return self.small(reduce(operator.mul, [base] * int(exponent.p), ONE))

    def extreme(self, word: str, parts: list[Piecewise]) -> Piecewise:
        larger = partial(maximum, bits=self.bits)
        if word == "min":
            return -reduce(larger, (-part for part in parts))
        return reduce(larger, parts if word == "max" else [parts[0], -parts[0]])

    def small(self, function: Piecewise) -> Piecewise:
        for poly in function.polys:
            limits.CONTINUOUS_DEGREE.check(self.formula.place, poly.degree())
            length = max(poly.numer().height_bits(), poly.denom().bit_length())
            limits.FORMULA_DIGITS.check_bits(self.formula.place, length)
        return function

    def misfit(self, operation: str) -> InputError:
        way_out = "Use + - *, whole powers, < <= > >=, min, max and abs"
        return refusal(self.formula, f"{operation} a continuous quantity is not solved. {way_out}")


def _is_doubtful(stretch: Signed) -> bool:
    return not stretch.sign and stretch.low != stretch.high
