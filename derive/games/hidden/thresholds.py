"""A guess at the thresholds of an equilibrium with continuous draws. Nothing here is trusted.

On its threshold, the *lead* of stopping over drawing is zero, unless the threshold is at an end of
the scores with a choice. One common threshold is tried first, as that suits most sums.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property

from flint import fmpq, fmpq_mat

from derive import limits
from derive.algebra.piecewise import ONE, ZERO, Piecewise, constant, interval
from derive.algebra.polynomials import magnitude, shorten, unit
from derive.certified import Unbounded
from derive.games.continuous.induction import Induction, Worth, densities
from derive.games.continuous.kernels import Sum
from derive.games.continuous.model import Model

_ROUGH_BITS = 64
_NOISE_BITS = 32
_MOST_STEPS = 60
_MOST_HALVINGS = 8
_BRISK = fmpq(1, 2**8)  # a step that shrinks the misses by this needs no new derivatives


class Playing:
    """All play these thresholds, by stage. Scores that cannot be reached have their worth too."""

    def __init__(self, model: Model, thresholds: list[fmpq]) -> None:
        self.model = model
        self.thresholds = thresholds
        self.low, self.top = ends_of(model)
        window = interval(self.low, self.top)
        self.stages = [
            replace(s, alive=s.alive * window, free=s.free * window) for s in model.rules
        ]
        pairs = zip(self.stages, thresholds, strict=True)
        self.draws_on = [stage.free * interval(None, threshold) for stage, threshold in pairs]
        self.densities = self._densities()
        standing = (f.on(ONE - go) for f, go in zip(self.densities, self.draws_on, strict=True))
        stands = sum(standing, ZERO).integral(self.low, self.top, model.bits)
        busts = ONE - stands.at(self.top)
        others = model.spec.players - 1
        self.bust_prize = ZERO
        if model.spec.all_bust == "shared":
            self.bust_prize = self._power(busts, others) * constant(fmpq(1, others + 1))
        self.prize = (self._power(busts + stands, others) - self.bust_prize).on(window)

    def leads(self, indices: list[int]) -> list[fmpq]:
        """A sum never comes back, so lower scores than these thresholds are left out."""
        lowest = min(self.thresholds[at] for at in indices) if self.model.spec.is_sum else None
        worth = self._worth([go * interval(lowest, None) for go in self.draws_on])
        places = ((self.thresholds[at], at + 1) for at in indices)
        return [(self.prize_on(t) - worth.drawing(t, draws))(t) for t, draws in places]

    def prize_on(self, score: fmpq) -> Piecewise:
        """At the top it is the limit from below."""
        return self.prize.at(score) if score < self.top else self.prize.mirrored().at(-self.top)

    @cached_property
    def worth(self) -> Worth:
        """With the worth of drawing wherever there is a choice."""
        worth = self._worth(self.draws_on)
        following = [*range(1, len(self.stages)), -1]
        onward = [
            worth.turn.step(stage.free, self.stages[after], worth.values[after])
            for stage, after in zip(self.stages, following, strict=True)
        ]
        return replace(worth, onward=onward)

    def _worth(self, draws_on: list[Piecewise]) -> Worth:
        turn = Induction(self.model, self.stages, fmpq(1), fmpq(0))
        return turn.paying(self.prize).following(draws_on).solve()

    def _densities(self) -> list[Piecewise]:
        model = self.model
        if model.spec.is_sum:
            return densities(model, self.stages, lambda at, found: found.on(self.draws_on[at]))
        found: list[Piecewise] = []
        reaching = 1 / model.law.scale
        for stage, draws_on in zip(self.stages, self.draws_on, strict=True):
            again = model.law.mean(draws_on, model.bits)(self.low)
            is_last = len(found) + 1 == len(self.stages)
            height = constant(reaching / (1 - again) if is_last else reaching)
            found.append(height.rounded(model.bits).on(stage.alive))
            reaching *= again
        return found

    def _power(self, chance: Piecewise, exponent: int) -> Piecewise:
        if exponent == 1:
            return chance
        one = self._power(chance, exponent - 1 if exponent % 2 else exponent // 2)
        other = chance if exponent % 2 else one
        product = (one.middle * other.middle).rounded(self.model.bits)
        return product.widened(one.error + other.error + one.error * other.error)


def ends_of(model: Model) -> tuple[fmpq, fmpq]:
    """Those of the scores that can be stood on."""
    source = model.kernel if isinstance(model.kernel, Sum) else model.law
    assert source.low is not None
    assert source.high is not None
    return source.low, source.high


class Guess:
    """Thresholds are measured in widths of the law."""

    def __init__(self, model_at: Callable[[int], Model]) -> None:
        self._model_at = cache(model_at)
        model = self._model_at(_ROUGH_BITS)
        self._scale = model.law.scale
        self._stages = len(model.stages)
        self._choices = [at for at, stage in enumerate(model.stages) if stage.free]
        alive = [*(stage.alive for stage in model.stages[1:]), model.stages[-1].alive]
        self._last_gamble = max((at for at in self._choices if alive[at]), default=0)
        regions = [model.stages[at].free for at in self._choices]
        self._ends = [(each.cuts[0] / self._scale, each.cuts[-1] / self._scale) for each in regions]

    def thresholds(self, bits: int) -> list[fmpq]:
        """To about so many bits."""
        if not self._choices:
            return self._by_stage([])
        low = min(low for low, _ in self._ends)
        high = max(high for _, high in self._ends)

        def miss(common: fmpq, working: int) -> fmpq:
            (lead,) = self._leads([common] * len(self._choices), [self._last_gamble], working)
            return _miss(common, lead, (low, high))

        common = root(miss, low, high, bits)
        found = [min(max(common, low), high) for low, high in self._ends]
        return self._by_stage(self._by_newton(found, bits) if found[1:] else found)

    def _by_stage(self, found: list[fmpq]) -> list[fmpq]:
        by_stage = dict(zip(self._choices, found, strict=True))
        return [by_stage.get(at, fmpq(0)) * self._scale for at in range(self._stages)]

    def _leads(self, found: list[fmpq], stages: list[int], bits: int) -> list[fmpq]:
        model = self._model_at(-(-bits // _NOISE_BITS) * _NOISE_BITS)
        return Playing(model, self._by_stage(found)).leads(stages)

    def _misses(self, found: list[fmpq], bits: int) -> list[fmpq]:
        leads = self._leads(found, self._choices, bits)
        return list(map(_miss, found, leads, self._ends))

    def _by_newton(self, found: list[fmpq], bits: int) -> list[fmpq]:
        working = bits + 2 * _NOISE_BITS
        misses = self._misses(found, working)
        slopes = None
        for _ in range(_MOST_STEPS):
            if (size := max(map(abs, misses))) <= unit(bits - 4):
                return found
            slopes = slopes or self._slopes(found)
            step = slopes.solve(fmpq_mat(len(found), 1, misses)).entries()
            for halvings in range(_MOST_HALVINGS):
                moved = [
                    min(max(shorten(each - change * unit(halvings), working)[0], low), high)
                    for each, change, (low, high) in zip(found, step, self._ends, strict=True)
                ]
                if max(map(abs, misses := self._misses(moved, working))) < size:
                    break
            found = moved
            slopes = slopes if max(map(abs, misses)) < _BRISK * size else None
        raise Unbounded("Newton's method does not settle")

    def _slopes(self, found: list[fmpq]) -> fmpq_mat:
        """The leads have a corner where two thresholds meet, so those are first set apart."""
        self._model_at(_ROUGH_BITS).budget.check(limits.HIDDEN_THRESHOLDS, len(found))
        bits = _ROUGH_BITS + _NOISE_BITS
        step = unit(bits // 2)
        apart = [shorten(each, bits)[0] - 4 * step * at for at, each in enumerate(found)]
        before = self._misses(apart, bits)
        columns = []
        for at in range(len(found)):
            after = self._misses([*apart[:at], apart[at] + step, *apart[at + 1 :]], bits)
            changes = zip(before, after, strict=True)
            columns.append([shorten((new - old) / step, bits // 2)[0] for old, new in changes])
        slopes = fmpq_mat(columns).transpose()
        if not slopes.det():
            raise Unbounded("the leads do not settle the thresholds")
        return slopes


def _miss(threshold: fmpq, lead: fmpq, ends: tuple[fmpq, fmpq]) -> fmpq:
    """Zero where the lead is, or at an end that the lead points beyond."""
    return min(max(lead, threshold - ends[1]), threshold - ends[0])


def root(rising: Callable[[fmpq, int], fmpq], low: fmpq, high: fmpq, bits: int) -> fmpq:
    """By secants, or halving where those are slow. The function is told what precision to use."""
    point = shorten((low + high) / 2, bits)[0]
    tried: list[tuple[fmpq, fmpq]] = []
    working = _ROUGH_BITS
    most = bits + _NOISE_BITS
    for _ in range(4 * bits):
        value = rising(point, working)
        if working < most and abs(value) < unit(working - _NOISE_BITS):
            working = most
            continue
        low, high = (point, high) if value < 0 else (low, point)
        if min(abs(value), high - low) <= unit(bits):
            break
        tried.append((point, value))
        following = (low + high) / 2
        is_brisk = len(tried) < 3 or 2 * abs(value) < abs(tried[-3][1])
        if is_brisk and tried[1:] and value != tried[-2][1]:
            secant = point - value * (point - tried[-2][0]) / (value - tried[-2][1])
            following = secant if low <= secant <= high else following
        working = min(max(_NOISE_BITS - 4 * magnitude(value), working), most)
        point = following if following in (low, high) else shorten(following, working)[0]
    return point
