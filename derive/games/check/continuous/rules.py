"""The checker's own reading of a file with continuous draws, as functions of one number."""

import math
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly

from derive.certified import Unbounded, precision
from derive.errors import ProofError
from derive.exact import to_fmpq
from derive.games.check.continuous.curves import (
    NOTHING,
    ONE,
    Curve,
    End,
    X,
    between,
    bound,
    combined,
    common_pieces,
    is_positive,
    joined,
    number,
)
from derive.games.check.continuous.laws import LAWS, Summable
from derive.games.language import Call, Comparison, Formula, Name, Spec, Tree
from derive.games.language.evaluate import RELATIONS, evaluator
from derive.games.language.tree import joined_by
from derive.games.rules import Number

_VARIABLES = frozenset({"score", "draw"})


class Stage(NamedTuple):
    """The rules once some number of draws has been made."""

    payoff: Curve
    allowed: Curve  # the last draws that were no bust, in a sum
    alive: Curve  # the scores that are no bust
    free: Curve  # those from which the player may draw again


class Rules:
    """A ``rule`` is one more reason to stop."""

    def __init__(self, spec: Spec, bits: int, rule: Formula | None = None) -> None:
        assert spec.law
        self.spec = spec
        self.bits = 2 * bits  # of its own roundings, which then count for nothing
        self.law = LAWS[spec.law.name](*map(to_fmpq, spec.law.arguments))
        self.summed = self.law if spec.is_sum and isinstance(self.law, Summable) else None
        if spec.is_sum != (self.summed is not None and self.summed.low >= 0):
            raise ProofError("a sum has draws that the proof does not cover")
        self.origin = to_fmpq(spec.start or 0)
        self.discount = to_fmpq(spec.discount)
        self.cost = to_fmpq(spec.cost)
        self.stopping = [each for each in (spec.must_stop, rule) if each]
        self.has_rule = rule is not None
        self.alike_from = spec.draws_cap(rule)
        self._stages: dict[float, Stage] = {}

    def stage(self, draws: int) -> Stage:
        alike = min(draws, self.alike_from)
        if alike not in self._stages:
            self._stages[alike] = self._read(draws)
        stage = self._stages[alike]
        return stage._replace(free=NOTHING) if draws == self.spec.max_draws else stage

    def repeats_from(self, draws: int) -> bool:
        return self.spec.max_draws is None and draws >= self.alike_from

    def landings(self, region: Curve | None) -> Curve:
        """The scores that one draw can lead to from a region, or for None from the start."""
        law = self.summed
        if law is None:
            return self.law.support if region is None or region else NOTHING
        spans = [(self.origin, self.origin)] if region is None else [each[:2] for each in region]
        found = NOTHING
        for low, high in spans:
            if low is None:
                raise ProofError("a sum has no lowest score")
            top = None if high is None or law.high is None else high + law.high
            found = ONE.on(between(low + law.low, top), found)
        return found

    def sums_after(self, draws: int) -> Curve:
        """Those that so many draws can make, or any more if their stage repeats."""
        law = self.law
        assert law.low is not None
        top = None if law.high is None or self.repeats_from(draws) else draws * law.high
        return between(draws * law.low, top).moved(-self.origin)

    def opening(self, first: Curve) -> tuple[Curve, Curve | None]:
        """What stopping on the start is worth, and drawing if that is allowed."""
        start = self.spec.start
        stopping = number(to_fmpq(_at(self.spec.payoff, start, 0)))
        if any(_at(condition, start, 0) for condition in self.stopping):
            return stopping, None
        return stopping, first.times(self.discount) - number(self.cost)

    def best_opening(self, first: Curve) -> tuple[Curve, bool, bool]:
        """The value of the start, whether stopping may be best on it, and whether drawing may."""
        stopping, drawing = self.opening(first)
        if drawing is None:
            return stopping, True, False
        gain = (drawing - stopping)(self.origin)
        may_draw = gain >= -drawing.error
        if may_draw:
            stopping = stopping.give_or_take(drawing.error)
        return drawing if gain > 0 else stopping, gain <= drawing.error, may_draw

    def confirm_horizon(self, horizon: fmpq) -> None:
        """From any higher score, one more draw and then stopping gains nothing, at every count."""
        is_lone_sum = self.summed and self.spec.players == 1
        if not is_lone_sum or self.has_rule or horizon <= self.origin:
            raise ProofError("a horizon is used where none can hold")
        above = between(horizon, None)
        confirmed = set()
        for draws in range(1, int(self.spec.max_draws or self.alike_from) + 1):
            stage = self.stage(draws)
            if not stage.free.on(self.sums_after(draws)):
                break
            if (alike := min(draws, self.alike_from)) not in confirmed and stage.free.on(above):
                confirmed.add(alike)
                loss, _ = self._least_loss(draws, horizon)
                if loss and not is_positive(loss, fmpq(0), None):
                    raise ProofError("stopping is not proved best above the horizon")

    def ties_above(self, horizon: fmpq, draws: int) -> bool:
        """Whether drawing is worth exactly as much as stopping there, for a confirmed horizon."""
        loss, is_exact = self._least_loss(draws, horizon)
        return is_exact and not loss

    def _least_loss(self, draws: int, horizon: fmpq) -> tuple[fmpq_poly, bool]:
        """That of one more draw, by the height above the horizon, and whether it is exact."""
        stage = self.stage(draws)
        following = self.stage(draws + 1)
        later = following.payoff.on(following.alive)
        if any(cut > horizon for each in (stage.payoff, later) for cut in each.cuts):
            raise ProofError("the rules still change above the horizon")
        is_exact = not (stage.payoff.error or later.error)
        loss = stage.payoff.polys[-1](X + horizon) + self.cost
        term = later.polys[-1](X + horizon)
        for order in range(term.length()):
            moment = self.law.mean(Curve((), (X**order,)).on(following.allowed), self.bits)
            most = term * moment(horizon) + fmpq_poly(list(map(abs, term.coeffs()))) * moment.error
            loss -= most * self.discount / math.factorial(order)
            term = term.derivative()
            is_exact &= not moment.error
        return loss, is_exact

    def _read(self, draws: int) -> Stage:
        spec = self.spec
        allowed = alive = ONE
        for tree in joined_by("or", spec.bust.tree) if spec.bust else ():
            assert spec.bust
            part = spec.bust.with_tree(tree)
            if not (spec.is_sum and "draw" in part.names):
                alive = alive.without(self._holds(part, draws))
            elif "score" not in part.names:
                allowed = allowed.without(self._holds(part, draws))
            else:
                raise ProofError("a bust reads both the draw and the sum")
        if spec.is_sum and any("draw" in each.names for each in (spec.payoff, *self.stopping)):
            raise ProofError("a sum's rules read a draw that it has forgotten")
        free = reduce(Curve.without, (self._holds(each, draws) for each in self.stopping), alive)
        payoff = _Reading(spec.payoff, draws, self.bits).curve(spec.payoff.tree)
        return Stage(payoff, allowed, alive, free)

    def _holds(self, condition: Formula, draws: int) -> Curve:
        return _Reading(condition, draws, self.bits).truth(condition.tree)


def _at(formula: Formula, score: Number | None, draws: int) -> Number:
    """By the plain rules."""
    found: Number = +evaluator(formula)({"score": score, "draw": score, "draws": draws})
    return found


class _Reading:
    def __init__(self, formula: Formula, draws: int, bits: int) -> None:
        self.formula = formula
        self.draws = draws
        self.bits = bits

    def curve(self, tree: Tree) -> Curve:
        part = self.formula.with_tree(tree)
        if not part.names & _VARIABLES:
            return number(to_fmpq(_at(part, None, self.draws)))
        match tree:
            case Name():
                return Curve((), (X,))
            case Comparison(relations, operands):
                sides = pairwise(map(self.curve, operands))
                return reduce(Curve.on, map(self._compared, relations, sides))
            case Call("if", (test, then, otherwise)):
                holds = self.truth(test)
                chosen = self.curve(then) if holds else NOTHING
                return chosen.on(holds, self.curve(otherwise) if ONE - holds else None)
            case Call("and", operands):
                return reduce(
                    lambda so_far, each: so_far and so_far.on(self.truth(each)), operands, ONE
                )
            case Call("or", operands):
                denied = (Call("not", (each,)) for each in operands)
                return ONE - self.curve(Call("and", tuple(denied)))
            case Call("not", (operand,)):
                return ONE - self.truth(operand)
        assert isinstance(tree, Call)
        return self._applied(tree.operator, list(map(self.curve, tree.operands)))

    def truth(self, tree: Tree) -> Curve:
        curve = self.curve(tree)
        if curve.error:
            raise ProofError("a condition changes at an irrational number")
        return Curve.set_of(curve)

    def _applied(self, operator: str, curves: list[Curve]) -> Curve:
        first = curves[0]
        last = curves[-1]
        constant = last.polys[0][0] if not last.cuts and last.polys[0].degree() < 1 else None
        match operator:
            case "+":
                return first + last
            case "-":
                return first - last
            case "*":
                return first * last
            case "neg":
                return NOTHING - first
            case "/" if constant:
                return first.times(1 / constant)
            case "**" if constant is not None and constant.q == 1 and constant >= 0:
                return reduce(Curve.__mul__, [first] * int(constant.p), ONE)
            case "abs":
                return self._larger(first, NOTHING - first)
            case "max":
                return reduce(self._larger, curves)
            case "min":
                return NOTHING - reduce(self._larger, (NOTHING - each for each in curves))
        raise ProofError(f"a formula applies {operator} to a continuous quantity")

    def _compared(self, relation: str, sides: tuple[Curve, Curve]) -> Curve:
        gap = sides[0] - sides[1]
        signs, doubt = self._signs(gap)
        if doubt or gap.error:
            raise ProofError("a condition changes at an irrational number")
        return combined(lambda sign: fmpq_poly([int(RELATIONS[relation](sign[0], 0))]), signs)

    def _larger(self, one: Curve, other: Curve) -> Curve:
        signs, doubt = self._signs(one - other)
        larger = combined(lambda sign, p, q: p if sign[0] > 0 else q, signs, one, other)
        return larger.give_or_take(max(one.error, other.error) + doubt)

    def _signs(self, gap: Curve) -> tuple[Curve, fmpq]:
        """Those of its polynomials, and a bound on it where one may be wrong."""
        starts: list[tuple[End, fmpq_poly]] = []
        doubt = fmpq(0)
        for low, high, poly in common_pieces(gap):
            roots = [pair for pair in self._roots(poly) if _is_in(pair, low, high)]
            edges = [low]
            for left, right in roots:
                doubt = max(doubt, bound(poly, left, right) if left < right else doubt)
                edges.append(left if _is_in((left, left), low, high) else low)
            lows = [low, *(right for _, right in roots)]
            highs = [*(left for left, _ in roots), high]
            for edge, start, end in zip(edges, lows, highs, strict=True):
                if starts and edge is not None and starts[-1][0] == edge:
                    starts.pop()
                value = poly(_point_in(start, end))
                starts.append((edge, fmpq_poly([(value > 0) - (value < 0)])))
        return joined(starts), doubt

    def _roots(self, poly: fmpq_poly) -> list[tuple[fmpq, fmpq]]:
        """An interval around each real one, in order. A rational one has no width."""
        found = []
        for factor, _ in poly.factor()[1] if poly.degree() > 0 else ():
            if factor.degree() == 1:
                found.append((-factor[0] / factor[1],) * 2)
                continue
            with precision(self.bits):
                roots: list[Any] = factor.complex_roots()
                balls = [root.real for root, _ in roots if root.imag.is_zero()]
                found += [(ball.lower().fmpq(), ball.upper().fmpq()) for ball in balls]
        found.sort()
        if any(one[1] >= other[0] for one, other in pairwise(found)):
            raise Unbounded("two roots of a formula could not be told apart")
        return found


def _is_in(ends: tuple[fmpq, fmpq], low: End, high: End) -> bool:
    """Whether some of it is strictly inside."""
    return (low is None or low < ends[1]) and (high is None or ends[0] < high)


def _point_in(low: End, high: End) -> fmpq:
    if low is None:
        return fmpq(0) if high is None else high - 1
    return low + 1 if high is None else (low + high) / 2
