"""The equilibrium of a turn with continuous draws, as certified thresholds.

Where the latest draw is kept, only its rank matters. So any law but the uniform is solved as
uniform(0, 1), and the thresholds are then turned back into draws.
"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np
from flint import fmpq

from derive import inputs, limits
from derive.algebra.piecewise import Piecewise, constant, interval, intervals
from derive.algebra.signs import Signed
from derive.certified import Certified, Enclosure, Unbounded, bounds
from derive.errors import InputError, LimitError
from derive.exact import to_fraction
from derive.games.check import continuous as checker
from derive.games.continuous import ranges, reader
from derive.games.continuous.model import Model
from derive.games.continuous.one_player import best_of
from derive.games.continuous.positions import impossible
from derive.games.continuous.results import longest_number
from derive.games.continuous.solver import ENDLESS, WorthCurve
from derive.games.continuous.verdicts import Verdict, Verdicts
from derive.games.hidden.solver import HiddenSolver
from derive.games.hidden.thresholds import Guess, Playing, ends_of, root
from derive.games.language import DRAW, STOP, FileGame, Law, Position, Spec, spec_of
from derive.games.rules import ActionName, State
from derive.games.solved import Value
from derive.games.strategy import DRAWS, SCORE, Line, Strategy
from derive.inputs import quote

if TYPE_CHECKING:
    from derive.games.closed_forms import Indifference

_RANKS = Law("uniform", (0, 1), ())
_SPARE_BITS = 36
_POINTS = 200
_LEAST_WORK = 20_000
_WORK_IN_A_STEP = 400  # of the model's


class LawSolver(HiddenSolver):
    spec: Spec

    def __init__(
        self, game: FileGame, digits: int | None, *, try_exact: bool = True, no_limits: bool = False
    ) -> None:
        super().__init__(game, digits, no_limits=no_limits)
        spec = spec_of(game)
        assert spec.law
        if digits is None:
            raise InputError(
                spec.place, "continuous draws have no exact solver. Use games.certify."
            )
        self._budget.advising("Ask for fewer.").check(limits.HIDDEN_DIGITS, digits)
        self.is_ranked = not spec.is_sum and spec.law.name != "uniform"
        self._ranked = replace(spec, law=_RANKS) if self.is_ranked else spec
        # The slivers are as wide as the square root of the rounding.
        bits = 2 * (self._bits + _SPARE_BITS + longest_number(spec))
        self._refuse_misfits(Model(spec, bits, self._budget))
        way_out = f"Play may have to mix over a range of scores. {reader.WITH_DICE}"
        self._refined(self._solve, bits, "equilibrium of thresholds", way_out)
        self.scale = to_fraction(self._model.law.scale)
        self.work = _LEAST_WORK + _WORK_IN_A_STEP * self._model.work

    def _refuse_misfits(self, model: Model) -> None:
        spec = self.spec
        if spec.start is not None:
            problem = "players could tie on it, which continuous hidden scores do not allow."
            raise InputError(f"{spec.place}: start", f"{problem} Remove it.")
        for condition in (spec.bust, spec.must_stop) if self.is_ranked else ():
            if condition and condition.names - {"draws"}:
                problem = "with hidden scores, only a uniform latest draw can be tested."
                way_out = "Only ranks matter, so use uniform(0, 1), and give the chances as bounds."
                raise InputError(condition.place, f"{problem} {way_out}")
        if model.can_last(model.stages[-1].free):
            cause = "Drawing again is safe and free, so there is no reason to stop."
            raise LimitError(
                spec.place, f"no equilibrium was found. {cause} Add max_draws or a bust."
            )

    def _solve(self, bits: int) -> None:
        model_at = partial(Model, self._ranked, budget=self._budget)
        model = model_at(bits)
        self._playing = playing = Playing(model, Guess(model_at).thresholds(bits // 2))
        claim = checker.Claim(
            playing.top,
            [stage.free for stage in model.stages],
            playing.thresholds,
            playing.densities,
            playing.worth.onward,
            lambda curve: Piecewise(curve.cuts, curve.polys).rounded(bits),
        )
        proof = checker.Equilibrium(model.checked, claim)
        self._model = Model(self.spec, bits, self._budget) if self.is_ranked else model
        self._slivers = proof.slivers
        self._margin = proof.margin
        self._busts = constant(proof.busts(fmpq(0)), proof.busts.error).enclosure
        self.regret = proof.regret
        self.has_no_memory = proof.has_no_memory
        self.is_play_unique = not proof.has_no_memory
        stages = [
            self._stretches(s.free, *ends)
            for s, ends in zip(model.stages, proof.slivers, strict=True)
        ]
        self._verdicts = Verdicts(self._model, stages)
        widths = (4 * width for width in (*self._verdicts.slivers, proof.margin))
        self._require_narrow(self._busts, *((fmpq(0), width) for width in widths))

    def _stretches(self, region: Piecewise, low: fmpq, high: fmpq) -> list[Signed]:
        parts = (None, low, Verdict.DRAW), (low, high, Verdict.DOUBT), (high, None, Verdict.STOP)
        found = [
            Signed(*ends, verdict)
            for start, end, verdict in parts
            for ends in intervals(region * interval(start, end))
        ]
        if not (self.is_ranked and found):
            return found
        law = self._model.law
        if len(found) == 1 and found[0].sign:
            return [Signed(law.low, law.high, found[0].sign)]
        if len(found) < len(parts):
            raise Unbounded("a threshold cannot be told from the end of the law")
        low, high = checker.scores_at(self._model.checked, (low, high), self._draw_of(low))
        draws, doubt, stops = (verdict for _, _, verdict in parts)
        return [
            Signed(law.low, low, draws),
            Signed(low, high, doubt),
            Signed(high, law.high, stops),
        ]

    def _draw_of(self, rank: fmpq) -> fmpq:
        low, high = self._model.law.bulk
        while not self._rank(low)(low) <= rank <= self._rank(high)(high):
            low, high = 2 * low - high, 2 * high - low
        return root(lambda draw, _: self._rank(draw)(draw) - rank, low, high, self._model.bits // 2)

    def _rank(self, draw: fmpq) -> Piecewise:
        return self._model.law.mean(interval(None, draw), self._model.bits)

    @cached_property
    def strategy(self) -> Strategy:
        def number(ends: Enclosure) -> Certified:
            return cast(Certified, self._number(ends))

        lines = list(ranges.lines(1, self._verdicts, self._narrow, number))
        return Strategy(SCORE, (DRAWS,) if lines[1:] else (), lines, is_continuous=True)

    @cached_property
    def thresholds(self) -> Mapping[str, Value]:
        return ranges.thresholds(self.strategy.lines, 1)

    def table(self) -> list[dict[str, Any]]:
        return [
            {"draws": draws, "low": span.low, "high": span.high, "action": span.actions[0]}
            for line in self.strategy.lines
            for draws in line.draws
            for span in line.spans
        ]

    def states(self) -> NoReturn:
        raise InputError("states", ENDLESS)

    def close_calls(self) -> NoReturn:
        raise InputError("close_calls", ENDLESS)

    def play(self, state: State) -> dict[ActionName, Value]:
        *stopping, last = self._options(state)
        is_below = bool(stopping) and self._located(state)[0](fmpq(0)) < self._threshold(state)
        name = STOP if stopping and not is_below else last
        return {name: self._number((fmpq(1), fmpq(1)))}

    def best_actions(self, state: State) -> tuple[ActionName, ...]:
        return best_of(self._options(state))

    def worths(self, state: State) -> dict[ActionName, Value]:
        return {name: self._number(worth.enclosure) for name, worth in self._options(state).items()}

    def stops_from(self, draws: int) -> float:
        """The threshold after so many draws, as a float for a simulation."""
        stretches = self._verdicts.stages[min(draws, len(self._verdicts.stages)) - 1]
        first = next((part.low for part in stretches if part.sign != Verdict.DRAW), np.inf)
        return -np.inf if first is None else float(first)

    def curves(self, line: Line) -> list[WorthCurve]:
        """Stopping and drawing after the line's last draw: by score, or if it is ranked by rank."""
        playing = self._playing
        index = line.draws[-1] - 1
        functions = playing.prize, playing.worth.onward[index]
        curves = []
        for low, high in intervals(playing.model.stages[index].free):
            assert low is not None
            assert high is not None
            scores = [low + (high - low) * fmpq(2 * k + 1, 2 * _POINTS) for k in range(_POINTS)]
            stop, draw = ([float(f(s) + playing.bust_prize(s)) for s in scores] for f in functions)
            curves.append(WorthCurve(list(map(float, scores)), stop, draw))
        return curves

    def plotted_threshold(self, line: Line) -> list[float]:
        return [float(self._playing.thresholds[line.draws[-1] - 1])] if line.changes else []

    @cached_property
    def equation(self) -> "Indifference | None":
        lines = self.strategy.lines
        if len(lines) != 1 or len(lines[0].changes) != 1:
            return None
        from derive.games.closed_forms import indifference

        model = self._playing.model
        spec = self._ranked
        low, top = ends_of(model)
        if self.has_no_memory:
            if not model.is_unforced(low, top):
                return None
            busts = bounds(self._number(self._busts))
            return indifference.without_memory(spec, to_fraction(top), busts)
        if not model.is_plain(low, top):
            return None
        sliver = self._slivers[lines[0].draws[-1] - 1]
        ends = to_fraction(sliver[0]), to_fraction(sliver[1])
        return indifference.of_a_threshold(spec, to_fraction(top), ends)

    def _threshold(self, state: Position) -> fmpq:
        thresholds = self._playing.thresholds
        return thresholds[min(self._located(state)[1], len(thresholds)) - 1]

    def _located(self, state: Position) -> tuple[Piecewise, int]:
        """Its score as the solver has it, and its draws."""
        score = inputs.amount("score", state.score)
        if state.draws is None and (self.spec.max_draws or self.spec.draws_cap() > 1):
            raise impossible(state, "the rules count the draws, so it needs draws")
        draws = inputs.integer("draws", 1 if state.draws is None else state.draws, least=1)
        return self._rank(score) if self.is_ranked else constant(score), draws

    def _options(self, state: State) -> dict[str, Piecewise]:
        if not isinstance(state, Position):
            raise InputError("state", f"must be a games.Position, not {quote(state)}.")
        playing = self._playing
        spec = self.spec
        if state.score is None:
            least, most = self.enclose(None)
            return {DRAW: constant((least + most) / 2, (most - least) / 2)}
        place, draws = self._located(state)
        score = place(fmpq(0))
        exact: Fraction = to_fraction(inputs.amount("score", state.score))
        low, high = playing.model.reach(min(draws, len(playing.stages)), None)
        is_within = low is not None and low <= score <= min(playing.top, high or playing.top)
        is_within &= playing.model.repeats or draws <= len(playing.stages)
        if not is_within or reader.is_bust(spec, exact, draws):
            raise impossible(state, "its score is bust or out of reach")
        options = {STOP: playing.prize_on(score)}
        if draws != spec.max_draws and not reader.holds(spec.must_stop, exact, draws):
            options[DRAW] = playing.worth.drawing(score, draws)
        # In ranks, a prize is at most as steep as all the players make draws.
        error = 2 * self._margin + place.error * spec.players * len(playing.stages)
        return {name: (x + playing.bust_prize).widened(error) for name, x in options.items()}
