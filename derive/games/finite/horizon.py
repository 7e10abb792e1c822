"""Proofs about every large score at once, so that a sum which can grow needs no cut-off.

A formula is evaluated with the score as an unknown S. Each comparison is answered as it comes out
for all large S, and notes from where on that answer holds.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly

from derive.errors import InputError
from derive.exact import to_fmpq
from derive.games.language import Formula, Spec
from derive.games.language.evaluate import Evaluator, evaluator
from derive.games.rules import Number, number

_MOST_WORK = 400_000  # steps, as a formula counts them
_POLYNOMIAL_STEPS = 10  # for one operation on polynomials
_HIGHEST_DEGREE = 12


def stopping_horizon(spec: Spec) -> Number | None:
    """A score above which stopping is best, if one step of look-ahead proves it.

    Above it, drawing once and stopping never beats stopping, and no draw leads back below it.
    So the payoff less the costs is a supermartingale there, and no longer plan beats stopping.
    """
    cap, total = spec.draws_cap(), sum(spec.faces.values())
    if not spec.grows or spec.players > 1 or cap > _MOST_WORK:
        return None
    proof, last = _Proof(), int(cap)
    with suppress(_Unproved):
        for draws in range(1 if spec.start is None else 0, last + 1):
            mean: Any = 0
            for face, weight in spec.faces.items():
                then = proof.after(spec, face, min(draws + 1, last))
                busts = proof.holds(spec.bust, *then)
                if busts:
                    continue
                if then[0] < proof.score:
                    return None
                payoff = proof.value(spec.payoff, *then)
                # Where bust cannot be decided, grant the player the better of the two.
                mean += Fraction(weight, total) * (max(payoff, 0) if busts is None else payoff)
            for face in spec.faces if "draw" in spec.payoff.names else [0]:
                stopping = proof.value(spec.payoff, proof.score, face, draws)
                if spec.discount * mean - spec.cost > stopping or (
                    spec.new_score and _falls(stopping)
                ):
                    return None
        return proof.above(min(0, spec.start or 0, *spec.faces) - 1)
    return None


def ends_at_large_scores(spec: Spec) -> bool:
    """Whether the rules themselves end every turn whose score keeps growing."""
    proof, cap = _Proof(), spec.draws_cap()
    if cap > _MOST_WORK:
        return False
    with suppress(_Unproved):
        return all(
            proof.holds(spec.bust, *then)
            or (then[0] >= proof.score and proof.holds(spec.must_stop, *then))
            for then in (proof.after(spec, face, int(cap)) for face in spec.faces)
        )
    return False


def _falls(value: Any) -> bool:
    polynomial = _lift(value)
    return bool(polynomial.degree() > 0 and polynomial.leading_coefficient() < 0)


class _Unproved(Exception):
    """A formula is not a polynomial in the score, or the proof is getting too long."""


class _Proof:
    def __init__(self) -> None:
        self.work = 0
        self.bound: fmpq | None = None
        self.score = _Large(fmpq_poly([0, 1]), self)
        self.evaluators: dict[str, Evaluator] = {}

    def spend(self, steps: int) -> None:
        self.work += steps

    def after(self, spec: Spec, face: Number, draws: int) -> tuple[Any, Number, int]:
        """The score, the draw and the draws, once ``face`` has come up."""
        if spec.new_score:
            return self.value(spec.new_score, self.score, face, draws), face, draws
        return self.score + face, face, draws

    def value(self, formula: Formula, score: "_Large", draw: Number, draws: int) -> Any:
        self.spend(_POLYNOMIAL_STEPS * formula.size)
        if self.work > _MOST_WORK:
            raise _Unproved
        if formula.text not in self.evaluators:
            self.evaluators[formula.text] = evaluator(formula, self.spend)
        try:
            return self.evaluators[formula.text]((draw, score, draws))
        # Such as score % 2, which _Large does not define, or seen, which is not in this scope.
        except (TypeError, IndexError, InputError):
            raise _Unproved from None

    def holds(
        self, condition: Formula | None, score: "_Large", draw: Number, draws: int
    ) -> bool | None:
        with suppress(_Unproved):
            return bool(condition and self.value(condition, score, draw, draws))
        return None

    def sign(self, polynomial: fmpq_poly) -> int:
        """The sign for all large S. The bound moves up to where it stops changing."""
        if polynomial.is_zero():
            return 0
        sign = 1 if polynomial.leading_coefficient() > 0 else -1
        if polynomial.degree() == 1:
            self._raise_bound(-polynomial[0] / polynomial[1])
        elif polynomial.degree() > 1:
            # If no coefficient of p(S + start) has the other sign, p has no root above start.
            start = 0
            while any(sign * c < 0 for c in polynomial(fmpq_poly([start, 1])).coeffs()):
                start += 1 + start // 8
                if start > _MOST_WORK:
                    raise _Unproved
                self.spend(2 * _POLYNOMIAL_STEPS)
            self._raise_bound(fmpq(start))
        return sign

    def above(self, otherwise: Number) -> Number:
        return otherwise if self.bound is None else number(self.bound)

    def _raise_bound(self, bound: fmpq) -> None:
        self.bound = bound if self.bound is None else max(self.bound, bound)


def _lift(value: Any) -> fmpq_poly:
    return value.polynomial if isinstance(value, _Large) else fmpq_poly([to_fmpq(value)])


def _arithmetic(operation: Callable[[fmpq_poly, fmpq_poly], fmpq_poly]) -> Callable[..., "_Large"]:
    def method(self: "_Large", other: Any) -> "_Large":
        return _Large(operation(self.polynomial, _lift(other)), self.proof)

    return method


def _comparison(test: Callable[[int, int], bool]) -> Callable[..., bool]:
    return lambda self, other: test(self.proof.sign(self.polynomial - _lift(other)), 0)


@dataclass(eq=False)
class _Large:
    """A polynomial in a score that is as large as need be."""

    polynomial: fmpq_poly
    proof: _Proof

    def __post_init__(self) -> None:
        if self.polynomial.degree() > _HIGHEST_DEGREE:
            raise _Unproved

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__ = _arithmetic(operator.sub)
    __rsub__ = _arithmetic(lambda own, other: other - own)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def __truediv__(self, other: Number) -> "_Large":
        return self * (1 / Fraction(other))

    def __pow__(self, exponent: int) -> "_Large":
        if exponent > _HIGHEST_DEGREE:
            raise _Unproved
        return _Large(self.polynomial**exponent, self.proof)

    def __neg__(self) -> "_Large":
        return self * -1

    def __abs__(self) -> "_Large":
        return self * self.proof.sign(self.polynomial)

    def __bool__(self) -> bool:
        return self != 0

    def height_bits(self) -> int:
        return max(self.polynomial.numer().height_bits(), self.polynomial.denom().bit_length())
