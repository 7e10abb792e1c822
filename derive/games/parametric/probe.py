"""Reading a file's formulas with the parameter unknown, at one point or just above it.

Just above a point, every rational function has one sign: that of its first derivative that is not
zero there. So min, max, abs and comparisons all have one answer, and it stands until the next root
of anything that was compared. A probe gives the answers and remembers what they rest on.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from flint import fmpq_poly

from derive.games.language import Call, Comparison, Constant, Formula, Tree
from derive.games.language.evaluate import Evaluator, evaluator
from derive.games.parametric.ratio import ONE, PARAMETER, ZERO, Ratio
from derive.games.parametric.roots import Root, first_root

_HIGHEST_POWER_OF_SCORE = 12


class Probe:
    def __init__(self, name: str, point: Root, *, is_above: bool) -> None:
        self.name, self.point, self.is_above = name, point, is_above
        is_number = not is_above and point.fraction is not None
        self.parameter = Ratio.of(point.ends[0]) if is_number else PARAMETER
        self._relied_on: list[fmpq_poly] = []

    def sign(self, ratio: Ratio) -> int:
        top = self._sign(ratio.top)
        return top if ratio.bottom.is_one() else top * self._sign(ratio.bottom)

    def lasting_sign(self, ratio: Ratio) -> int:
        """``sign``, which ``reach`` will then keep true."""
        if ratio.degree > 0:
            self._relied_on.append(ratio.top)
        return self.sign(ratio)

    def reach(self, limit: Root) -> Root:
        """The first point at which a lasting sign becomes zero, or else ``limit``."""
        for polynomial in self._relied_on:
            limit = first_root(polynomial, self.point, limit, crossing=False)
        return limit

    def reader(self, formula: Formula) -> Evaluator:
        """It gives an ``Unknown`` or a plain number, and ``TypeError`` for what is not rational."""
        return evaluator(replace(formula, tree=self._with_unknown(formula.tree)))

    def _with_unknown(self, tree: Tree) -> Tree:
        if isinstance(tree, Call | Comparison):
            return replace(tree, operands=tuple(map(self._with_unknown, tree.operands)))
        if isinstance(tree, Constant) and tree.name == self.name:
            unknown: Any = Unknown([self.parameter], self)
            return Constant(unknown)
        return tree

    def _sign(self, polynomial: fmpq_poly) -> int:
        while not (sign := self.point.sign_of(polynomial)) and self.is_above and polynomial:
            polynomial = polynomial.derivative()
        return sign


def powers(value: Any) -> Sequence[Ratio]:
    return value.powers if isinstance(value, Unknown) else [Ratio.of(value)]


def _comparison(test: Callable[[int, int], bool]) -> Callable[..., bool]:
    return lambda self, other: test((self - other).sign(), 0)


class Unknown:
    """A polynomial in some s > 0, whose coefficients are rational functions of the parameter.

    Only a horizon's proof uses s, for the excess of the score over the horizon.
    """

    def __init__(self, powers: Sequence[Ratio], probe: Probe) -> None:
        if len(powers) > _HIGHEST_POWER_OF_SCORE + 1:
            raise TypeError("the power of the score is too high")
        self.powers, self.probe = powers, probe

    def sign(self) -> int:
        signs = set(map(self.probe.lasting_sign, self.powers)) - {0}
        if len(signs) > 1:
            raise TypeError("the sign may depend on the score")
        return signs.pop() if signs else 0

    def __add__(self, other: Any) -> "Unknown":
        pairs = zip_longest(self.powers, powers(other), fillvalue=ZERO)
        return Unknown([own + theirs for own, theirs in pairs], self.probe)

    def __mul__(self, other: Any) -> "Unknown":
        factors = powers(other)
        product = [ZERO] * (len(self.powers) + len(factors) - 1)
        for i, own in enumerate(self.powers):
            for j, factor in enumerate(factors):
                product[i + j] += own * factor
        return Unknown(product, self.probe)

    def __truediv__(self, other: Any) -> "Unknown":
        divisor, *higher = powers(other)
        if any(higher):
            raise TypeError("the divisor depends on the score")
        if not self.probe.lasting_sign(divisor):
            raise ZeroDivisionError
        return Unknown([power / divisor for power in self.powers], self.probe)

    def __pow__(self, exponent: int) -> "Unknown":
        if exponent == 0:
            return Unknown([ONE], self.probe)
        half = self ** (exponent // 2)
        return half * half * (self if exponent % 2 else 1)

    def __neg__(self) -> "Unknown":
        return self * -1

    def __abs__(self) -> "Unknown":
        return self * self.sign()

    def __sub__(self, other: Any) -> "Unknown":
        return self.__add__(other * -1)

    def __rsub__(self, other: Any) -> "Unknown":
        return (-self).__add__(other)

    def __rtruediv__(self, other: Any) -> "Unknown":
        return Unknown(powers(other), self.probe) / self

    def __bool__(self) -> bool:
        return self.sign() != 0

    __radd__, __rmul__ = __add__, __mul__
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def height_bits(self) -> int:
        """The size by which the evaluator refuses a huge result."""
        return max(power.bits + 8 * power.degree for power in self.powers)
