"""Solving a game with continuous draws to proved digits. It has no exact solver."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from flint import fmpq, fmpq_poly, fmpz

from derive.algebra.piecewise import Piecewise, aligned, interval
from derive.certified import Certified, Enclosure, bounds
from derive.decimals import Places
from derive.errors import InputError
from derive.exact import to_fmpq, to_fraction
from derive.games.continuous import proofs, ranges
from derive.games.continuous.kernels import Sum
from derive.games.continuous.positions import Lookup
from derive.games.continuous.results import Results
from derive.games.language import DRAW, STOP, RuleTable, spec_of
from derive.games.rules import ActionName, Game, Rule, State
from derive.games.solved import Quantity, Value, first_threshold, turn_quantities
from derive.games.strategy import DRAWS, SCORE, SEAT, Advice, Line, Strategy, is_same, whole_advice

if TYPE_CHECKING:
    from sympy import Expr, Rel

    from derive.games.closed_forms.recurrence import Recurrence
    from derive.games.closed_forms.threshold import Equation

_POINTS = 200
_FIRST_VALUES = 4
_LEAST_WORK = 5_000
_WORK_IN_A_STEP = 200  # of the model's
ENDLESS = "continuous draws have endlessly many states and results. See table() for the play."


class WorthCurve(NamedTuple):
    """The worth of each action along scores at which neither jumps. It is only for drawing."""

    scores: list[float]
    stop: list[float]
    draw: list[float]


class _Ruled(NamedTuple):
    value: Certified
    ends: Enclosure

    def enclose(self, bits: int | None) -> Enclosure:
        return self.ends


class ContinuousSolver:
    is_exact = False
    decisions = None

    def __init__(
        self, game: Game, digits: int | None, *, try_exact: bool = True, no_limits: bool = False
    ) -> None:
        self._spec = spec_of(game)
        if digits is None:
            way_out = (
                "Use games.certify. reports.build, or report solve, also scores a file's rule."
            )
            raise InputError(self._spec.place, f"continuous draws have no exact solver. {way_out}")
        self._results = Results(self._spec, digits, no_limits=no_limits)
        self._lookup = Lookup(self._results)
        self._equations: dict[int, Equation | None] = {}
        model = self._results.model
        results = self._results.found
        self.title = game.title
        self.digits: int | None = digits
        self.work = _LEAST_WORK + _WORK_IN_A_STEP * model.work
        self.repeats = model.repeats
        # Of a player who stops at each close call. It is None if that play is too long to count.
        self.draws_as_played = None if results.draws is None else to_fraction(results.draws.size)
        first = model.stages[0]
        support = interval(model.law.low, model.law.high)
        self.busts_at_once = not (first.alive and first.allowed * support)
        self.horizon = None if model.horizon is None else to_fraction(model.horizon)
        # In a sum, nobody draws above this, and of several players nobody stands above it.
        self.top = to_fraction(model.kernel.high) if isinstance(model.kernel, Sum) else None
        self.scale = to_fraction(model.law.scale)
        self.counts_draws = len(model.stages) > 1 or not model.repeats
        self.error = to_fraction(max(value.error for value in results.values))

    @property
    def value(self) -> Value:
        return self.seat_values[0]

    def enclose(self, bits: int | None) -> Enclosure:
        return self._results.found.values[0].enclosure

    @cached_property
    def seat_values(self) -> tuple[Value, ...]:
        return tuple(self._results.number(value.enclosure) for value in self._results.found.values)

    def quantities(self) -> Iterator[Quantity]:
        return turn_quantities(self.seat_values, self._draws, self._busts, is_file=True)

    def under(self, rule: RuleTable | Rule) -> _Ruled:
        assert isinstance(rule, RuleTable)
        ends = self._results.rule_value(rule.formulas[0]).enclosure
        return _Ruled(self._results.number(ends), ends)

    def worths(self, state: State) -> dict[ActionName, Value]:
        return self._lookup.worths(state)

    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        return self._lookup.best_actions(state)

    def play(self, state: State) -> Mapping[ActionName, Value]:
        return {self.action(state): Fraction(1)}

    def action(self, state: State) -> ActionName:
        return self._lookup.action(state)

    def states(self) -> NoReturn:
        raise InputError("states", ENDLESS)

    def close_calls(self) -> NoReturn:
        raise InputError("close_calls", ENDLESS)

    def distribution(self) -> NoReturn:
        raise InputError("distribution", ENDLESS)

    def table(self) -> list[dict[str, Any]]:
        """A row for each range of scores. A seat in it is ahead."""
        return [
            {"seat": line.seat, "draws": draws, "low": span.low, "high": span.high}
            | {"action": span.actions[0], "best_actions": span.actions}
            for line in self.strategy.lines
            for draws in line.draws
            for span in line.spans
        ]

    @cached_property
    def strategy(self) -> Strategy:
        results = self._results
        lines = [
            line
            for seat, verdicts in enumerate(results.found.choices, start=1)
            for line in ranges.lines(seat, verdicts, results.narrow, results.number)
        ]
        for seat, proof in enumerate(results.found.proofs, start=1):
            proofs.confirm_lines([line for line in lines if line.seat == seat], proof)
        players = self._spec.players
        fields = [SEAT] if players > 1 else []
        if [line.seat for line in lines] != list(range(1, players + 1)):
            fields.append(DRAWS)
        opening = results.found.opening
        return Strategy(SCORE, tuple(fields), lines, is_continuous=True, opening=opening)

    @cached_property
    def thresholds(self) -> Mapping[str, Value]:
        return ranges.thresholds(self.strategy.lines, self._spec.players)

    @property
    def stop_at(self) -> int | Value | None:
        return first_threshold(self.thresholds)

    def advice(self, places: Places) -> Advice:
        return whole_advice(self.strategy, places).first_rows()

    @property
    def relation(self) -> "Rel | None":
        found = self.recurrence or self.equation(1)
        return found.relation if found else None

    def line(self, seat: int, draws: int) -> Line | None:
        """None says that the seat has no choice after so many draws."""
        for line in self.strategy.lines:
            is_later = line.is_open and draws > line.draws[0]
            if line.seat == seat and (draws in line.draws or is_later):
                return line
        return None

    def _draws(self) -> Certified | float:
        self._results.require_no_close_call()
        if self._results.found.is_endless:
            return math.inf
        return self._results.measure(self._results.found.draws, "the expected draws")

    def _busts(self) -> Certified:
        if self._spec.bust:
            self._results.require_no_close_call()
        return self._results.measure(self._results.found.busts, "the chance of bust")

    @property
    def error_exponent(self) -> int:
        """The error of the values, which is not zero, is at most this power of ten."""
        return -(len(str(fmpz(self.error.denominator // self.error.numerator))) - 1)

    @cached_property
    def largest_amount(self) -> Fraction:
        """The size of the value, or of the worth of a score next to a cut, if that is larger."""
        results = self._results.found
        sizes = [abs(value(fmpq(0))) for value in results.values] + [abs(self._results.model.cost)]
        for function in results.worths[0].values:
            sizes += [abs(poly(end)) for *ends, poly in function for end in ends if end is not None]
        return to_fraction(max(sizes))

    def curves(self, line: Line) -> list[WorthCurve]:
        """Stopping and drawing after the line's last draw, wherever there is a choice."""
        worth = self._results.found.worths[line.seat - 1]
        index = line.draws[-1] - 1
        stage = worth.turn.stages[index]
        curves = []
        low, high = self._shown(line)
        for start, end, payoff, is_free in aligned(stage.payoff, stage.free):
            left = low if start is None else max(low, to_fraction(start))
            right = high if end is None else min(high, to_fraction(end))
            if is_free and left < right:
                count = 1 + int(_POINTS * (right - left) / (high - low))
                scores = [left + (right - left) * Fraction(k, count) for k in range(count + 1)]
                onward = _closed(worth.onward[index], scores)
                stop = [float(payoff(to_fmpq(score))) for score in scores]
                curves.append(WorthCurve(list(map(float, scores)), stop, onward))
        return curves

    def _shown(self, line: Line) -> tuple[Fraction, Fraction]:
        """The line's own ends. Where it has none, the bulk of the law and each threshold."""
        ends = [end for span in line.spans for end in span[:2] if end is not None]
        marks = [bounds(end)[0] for end in ends]
        bulk = [*map(to_fraction, self._results.model.law.bulk), *marks]
        low = min(bulk) - self.scale
        high = max(bulk) + self.scale if self.top is None else self.top
        first = line.spans[0].low
        last = line.spans[-1].high
        return low if first is None else marks[0], high if last is None else marks[-1]

    def balanced(self, seat: int) -> Line | None:
        """The line that a seat's others are worked back from, if its top threshold stands alone.

        That is its last line. A sum never comes back to its lower thresholds, but a search does.
        """
        line = next((line for line in self.strategy.lines[::-1] if line.seat == seat), None)
        if line is None or [span.actions for span in line.spans[-2:]] != [(DRAW,), (STOP,)]:
            return None
        *lower, below, above = line.spans
        comes_back = lower and line.is_open and not self._spec.is_sum
        return line if is_same(below.high, above.low) and not comes_back else None

    def equation(self, seat: int) -> "Equation | None":
        """That of this threshold. With several seats, it needs a formula for ``failing``."""
        if seat not in self._equations:
            self._equations[seat] = self._equation(seat)
        return self._equations[seat]

    @cached_property
    def failing(self) -> "list[tuple[Fraction, Expr]]":
        """The chance that a seat which stops once ahead does not pass t, if that has a formula.

        Each piece has the score at which it starts.
        """
        from derive.games.closed_forms.passing import passing
        from derive.games.closed_forms.terms import polynomial_of

        model = self._results.model
        assert self.top is not None
        chance = self._results.found.worths[-2].turn.stages[0].payoff
        if not chance.error:
            pieces = ((low, poly) for low, _, poly in chance if low is not None)
            return [(to_fraction(low), polynomial_of(poly)) for low, poly in pieces]
        turn = model.is_plain(model.origin, to_fmpq(self.top)) and passing(self._spec, self.top)
        return [(Fraction(0), turn.failing), (self.top, polynomial_of(fmpq_poly()))] if turn else []

    def faces_chasers(self, seat: int) -> bool:
        """Whether from this seat's top threshold up, each later seat stops once it is ahead."""
        if (own := self.balanced(seat)) is None:
            return False
        low, _ = bounds(own.spans[-1].low)
        tops = (line.spans[-1] for line in self.strategy.lines if line.seat > seat)
        return all(
            top.actions == (STOP,) and (top.low is None or bounds(top.low)[1] <= low)
            for top in tops
        )

    def _equation(self, seat: int) -> "Equation | None":
        if (line := self.balanced(seat)) is None or (end := line.spans[-1].low) is None:
            return None
        from derive.games.closed_forms import threshold

        prize = None
        if self._spec.players > 1:
            prize = threshold.Prize(self.failing, self._spec.players - seat)
            if not (prize.failing and self.faces_chasers(seat) and prize.is_short):
                return None
        return threshold.derive(
            self._spec, line.draws[-1], bounds(end), repeats=line.is_open, prize=prize
        )

    @cached_property
    def fresh_values(self) -> dict[int, Certified]:
        """If all draws are alike, the value of one by the draws left: the first and last few."""
        spec = self._spec
        worth = self._results.found.worths[0]
        count = len(worth.values)
        model = self._results.model
        if spec.is_sum or count != spec.max_draws or spec.draws_cap() > 1:
            return {}
        lefts = (k for k in range(1, count + 1) if k <= _FIRST_VALUES or k >= count - 1)
        means = {k: model.law.mean(worth.values[-k], model.bits) for k in lefts}
        return {k: self._results.number(mean.enclosure) for k, mean in means.items()}

    @cached_property
    def recurrence(self) -> "Recurrence | None":
        """The formula that leads from each of those values to the next."""
        if not self.fresh_values:
            return None
        from derive.games.closed_forms import recurrence

        return recurrence.derive(self._spec, {k: bounds(v) for k, v in self.fresh_values.items()})


def _closed(function: Piecewise, scores: list[Fraction]) -> list[float]:
    """The function at scores in order, and at the last its limit from below."""
    *inner, last = map(to_fmpq, scores)
    return [*(float(function(score)) for score in inner), float(function.mirrored()(-last))]
