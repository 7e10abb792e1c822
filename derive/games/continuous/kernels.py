"""One more draw: the mean of a function at the next score, and the fixed points of such steps.

A mean never enlarges an error. So it is taken of the polynomials, and the error is added back.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import count

from flint import fmpq, fmpq_poly

from derive import limits
from derive.algebra.piecewise import ONE, ZERO, Piecewise, constant, interval, intervals
from derive.algebra.polynomials import X, shorten, unit
from derive.algebra.signs import NOISE_BITS
from derive.certified import Unbounded
from derive.exact import to_fmpq, to_fraction
from derive.games.budget import Budget
from derive.games.continuous.laws import Density

Update = Callable[[Piecewise], Piecewise]

_STEPS_BETWEEN_TESTS = 3


class Latest:
    """The next score is the draw, so the mean is one number."""

    def __init__(self, law: Density, bits: int) -> None:
        self.law = law
        self.bits = bits

    def mean(self, function: Piecewise, allowed: Piecewise, region: Piecewise) -> Piecewise:
        return self.law.mean(function, self.bits)

    def mean_at(self, function: Piecewise, allowed: Piecewise, score: fmpq) -> Piecewise:
        return self.law.mean(function, self.bits)

    def fixed_point(self, update: Update, guess: Piecewise) -> Piecewise:
        """update(c) - c never rises, so a change of its sign encloses its only root.

        It is also convex, so the secant method climbs to the root from a ``guess`` below it.
        """

        def excess(point: fmpq) -> Piecewise:
            return update(constant(point)) - constant(point)

        noise = unit(self.bits - NOISE_BITS)
        zero = fmpq(0)
        point = guess(zero)
        last = None
        for _ in range(8 * self.bits):
            gap = excess(point)
            if abs(gap(zero)) <= gap.error + unit(self.bits) or (last and last[1] == gap(zero)):
                break
            move = gap(zero) * ((point - last[0]) / (last[1] - gap(zero)) if last else 1)
            point, last = shorten(point + move, self.bits)[0], (point, gap(zero))
            if point == last[0]:
                break
        for power in range(0, self.bits, 4):
            reach = noise * 2**power
            if excess(point - reach).enclosure[0] > 0 > excess(point + reach).enclosure[1]:
                # A convex function is zero only once on its way down, so an exact zero is the root.
                simple = to_fmpq(to_fraction(point).limit_denominator(2 ** (self.bits // 4)))
                exact = (each for each in (simple, point) if excess(each) == ZERO)
                return next(map(constant, exact), constant(point, reach))
        raise Unbounded("the worth of drawing again could not be enclosed")


class Sum:
    """The next score is this one plus the draw. Play goes on only between ``low`` and ``high``.

    The density is exp(-rate x) / scale, where the uniform law has the rate 0. So the mean at s is
    exp(rate s) / scale times a difference of two values of the integral of exp(-rate y) f(y).
    """

    def __init__(self, law: Density, low: fmpq, high: fmpq, bits: int, budget: Budget) -> None:
        self.law = law
        self.low = low
        self.high = high
        self.bits = bits
        self.budget = budget.advising("Use rounder numbers.")
        assert law.rate is not None
        self.rate = law.rate
        self.support = interval(law.low, law.high)
        self._exponentials: dict[fmpq, tuple[Piecewise, Piecewise, int]] = {}

    @cached_property
    def mirrored(self) -> "Sum":
        """A density is a mean one draw back, which is one draw on in the mirror."""
        return Sum(self.law, -self.high, -self.low, self.bits, self.budget)

    @cached_property
    def most_draws(self) -> fmpq:
        """By Wald's identity, a bound on the mean number of draws that pass ``high``."""
        law = self.law
        width = self.high - self.low
        if law.low is None or law.high is None:
            return 1 + width / law.scale
        return 2 * (width + law.high) / (law.low + law.high)

    def mean(self, function: Piecewise, allowed: Piecewise, region: Piecewise) -> Piecewise:
        """The mean from each score in the region, over the allowed draws."""
        self.budget.check(limits.CONTINUOUS_PIECES, len(function.polys))
        draws = allowed * self.support
        if not (draws and region):
            return ZERO
        far = self.high + draws.cuts[-1]
        middle = function.middle
        decay, growth, bits = self._weights(far)
        area = (middle.between(region.cuts[0], far) * decay).integral(self.low, far, bits)
        if self.rate:
            area = area.rounded(bits)
        total = ZERO
        for least, most in intervals(draws):
            assert least is not None
            total -= _shifted(area, least, region)
            if most is not None:
                total += _shifted(area, most, region)
            else:
                tail = middle.on(interval(far, None)).shifted(self.low)
                total += area.at(far) + self.law.mean(tail, bits) * constant(self.law.scale)
        return (total.on(region) * growth).rounded(self.bits).widened(function.error)

    def mean_at(self, function: Piecewise, allowed: Piecewise, score: fmpq) -> Piecewise:
        return self.law.mean(function.shifted(score).on(allowed), self.bits)

    def density(self, allowed: Piecewise) -> Piecewise:
        """The density of the score after one allowed draw from ``low``, as far as ``high``."""
        decay = _exponential(-self.rate, self.low, self.high, self.bits)
        region = (allowed * self.support).shifted(-self.low) * interval(self.low, self.high)
        return decay.on(region) * constant(1 / self.law.scale)

    def fixed_point(self, update: Update, guess: Piecewise) -> Piecewise:
        """Iterate until little changes. Only the last step is part of the proof.

        If it moves the guess by at most r, the distance d to the fixed point is at most r plus the
        mean of d one draw later. Unrolled, that is r for each draw that it takes to pass ``high``.
        """
        enough = 4 * self.most_draws + self.bits
        for step in count(1):
            before = guess.middle
            guess = update(guess.middle)
            if step % _STEPS_BETWEEN_TESTS == 0:
                moved = (guess.middle - before).size
                if moved <= unit(self.bits - NOISE_BITS) or step > enough:
                    break
        return before.widened((moved + guess.error) * self.most_draws.ceil())

    def _weights(self, far: fmpq) -> tuple[Piecewise, Piecewise, int]:
        """exp(-rate y), exp(rate s) / scale, and a precision that their product cannot spoil."""
        if far not in self._exponentials:
            bits = self.bits + int((3 * self.rate * (far - self.low) / 2).ceil())
            decay = _exponential(-self.rate, self.low, far, bits)
            growth = _exponential(self.rate, self.low, self.high, bits)
            self._exponentials[far] = decay, growth * constant(1 / self.law.scale), bits
        return self._exponentials[far]


def _shifted(function: Piecewise, step: fmpq, region: Piecewise) -> Piecewise:
    return function.between(region.cuts[0] + step, region.cuts[-1] + step).shifted(step)


def _exponential(rate: fmpq, low: fmpq, high: fmpq, bits: int) -> Piecewise:
    """exp(rate (x - low)) from ``low`` to ``high``. Once terms halve, one bounds all after it."""
    if not rate:
        return ONE
    reach = abs(rate) * (high - low)
    terms: list[fmpq] = []
    term = bound = fmpq(1)
    while bound > unit(bits) or len(terms) < 2 * reach:
        terms.append(term)
        term = term * rate / len(terms)
        bound = bound * reach / len(terms)
    series = Piecewise((), (fmpq_poly(terms)(X - low),), 2 * bound)
    return series.on(interval(low, high)).rounded(bits)
