"""Reading a file's formulas with the parameter unknown, at one point or just above it.

Just above a point, every rational function has one sign: that of its first derivative that is not
zero there. So min, max, abs and comparisons all have one answer, and it stands until the next root
of anything that was compared. A probe gives the answers and remembers what they rest on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from flint import fmpq_poly

from derive.algebra.ratio import ONE, PARAMETER, ZERO, Ratio
from derive.algebra.roots import Root, first_root
from derive.games.horizon import HIGHEST_DEGREE, Scores
from derive.games.language import Constant
from derive.games.language.evaluate import Unsettled, require_size
from derive.games.rules import Number, number


class Probe:
    def __init__(self, name: str, point: Root, *, is_above: bool) -> None:
        self.name = name
        self.point = point
        self.is_above = is_above
        is_number = not is_above and point.fraction is not None
        self.parameter = Ratio.of(point.ends[0]) if is_number else PARAMETER
        self._relied_on: list[fmpq_poly] = []

    def sign(self, ratio: Ratio) -> int:
        numerator = self._sign(ratio.numerator)
        return (
            numerator if ratio.denominator.is_one() else numerator * self._sign(ratio.denominator)
        )

    def lasting_sign(self, ratio: Ratio) -> int:
        """``sign``, which ``reach`` will then keep true."""
        if ratio.degree > 0:
            self._relied_on.append(ratio.numerator)
        return self.sign(ratio)

    def reach(self, limit: Root) -> Root:
        """The first point at which a lasting sign becomes zero, or else ``limit``."""
        for polynomial in self._relied_on:
            limit = first_root(polynomial, self.point, limit, crossing=False)
        return limit

    def _sign(self, polynomial: fmpq_poly) -> int:
        while not (sign := self.point.sign_of(polynomial)) and self.is_above and polynomial:
            polynomial = polynomial.derivative()
        return sign


@dataclass(frozen=True)
class Unknown:
    """A polynomial in some s > 0, whose coefficients are rational functions of the parameter."""

    powers: Sequence[Ratio]

    def __add__(self, other: "Unknown") -> "Unknown":
        pairs = zip_longest(self.powers, other.powers, fillvalue=ZERO)
        return Unknown([own + theirs for own, theirs in pairs])

    def __neg__(self) -> "Unknown":
        return Unknown([-power for power in self.powers])

    def __sub__(self, other: "Unknown") -> "Unknown":
        return self + -other


class AtProbe(Scores):
    """The domain in which a probe gives the signs. Its score is ``horizon`` + s."""

    def __init__(self, probe: Probe, horizon: Number = 0) -> None:
        self.probe = probe
        self.score = Unknown([Ratio.of(horizon), ONE])

    def constant(self, constant: Constant) -> Unknown | Number:
        is_parameter = constant.name == self.probe.name
        return Unknown([self.probe.parameter]) if is_parameter else constant.value

    def lift(self, number: Number) -> Unknown:
        return Unknown([Ratio.of(number)])

    def lower(self, unknown: Unknown) -> Number | None:
        first, *higher = unknown.powers
        return None if first.degree > 0 or any(higher) else number(first.numerator[0])

    def sign(self, unknown: Unknown) -> int:
        signs = set(map(self.probe.lasting_sign, unknown.powers)) - {0}
        if len(signs) > 1:
            raise Unsettled
        return signs.pop() if signs else 0

    def falls(self, unknown: Unknown) -> bool:
        signs = map(self.probe.lasting_sign, reversed(unknown.powers[1:]))
        return next(filter(None, signs), 0) < 0

    def multiply(self, left: Unknown, right: Unknown) -> Unknown:
        degree = len(left.powers) + len(right.powers) - 2
        if degree > HIGHEST_DEGREE:
            raise Unsettled
        product = [ZERO] * (degree + 1)
        for i, own in enumerate(left.powers):
            for j, factor in enumerate(right.powers):
                product[i + j] += own * factor
        require_size(max(power.bits + 8 * power.degree for power in product))
        return Unknown(product)

    def divide(self, numerator: Unknown, denominator: Unknown) -> Unknown:
        divisor, *higher = denominator.powers
        if any(higher):
            raise Unsettled
        if not self.probe.lasting_sign(divisor):
            raise ZeroDivisionError
        return self.multiply(numerator, Unknown([ONE / divisor]))
