"""One step of look-ahead, by which a score that can grow needs no cut-off.

Write g for the payoff, b for the discount and c for the cost. Suppose that at every score s above
some horizon no draw leads to a lower score, and

    b E g(s') - c <= g(s),    where s' is the score after one more draw, and a bust counts as 0.

Then the payoff less the costs is a supermartingale up there, so no plan beats stopping. A score
that a draw can raise by more than a constant may soar, and then g must not fall as well.

The step is taken once, with s as an unknown of an ordered domain. Large scores give the horizon of
one game, a parameter gives one for a whole range of it, and SymPy's terms give the printed
inequality.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from flint import fmpq, fmpq_poly

from derive.exact import to_fmpq
from derive.games.language import DRAW, Formula, Program, Tree, grows
from derive.games.language.evaluate import Ordered, Scope, Unsettled, compiled, require_size
from derive.games.rules import Number, number

HIGHEST_DEGREE = 12  # in the score
_MOST_STEPS = 60_000  # parts of formulas that are read, or shifts of a polynomial
_HIGHEST_ROOT = 400_000


class Step(NamedTuple):
    """Drawing once more and then stopping, and stopping at once, in one kind of position."""

    drawing: Any
    stopping: Any
    is_exact: bool  # if not, a bust was left open, and ``drawing`` is only an upper bound
    is_steady: bool  # whether every draw raises the score by a constant


class Scores(Ordered):
    """A domain in which ``score`` stands for every score above a horizon."""

    score: Any

    @abstractmethod
    def falls(self, unknown: Any) -> bool:
        """Whether it sinks without bound as the score grows."""


def counts(program: Program) -> float:
    """The number of draws from which on the step reads the same. It may be infinite."""
    draw = program.action(DRAW)
    formulas = [*program.before(draw), *program.after(draw), program.payoff]
    return max(formula.draws_cap for formula in formulas)


def steps(program: Program, domain: Ordered, score: Any) -> Iterator[Step]:
    """The step from ``score``, for each count of draws and latest face that formulas tell apart.

    Raises ``Unsettled`` if a draw may lead lower, or a formula has no one value in the domain.
    """
    draw = program.action(DRAW)
    last = int(counts(program))
    assert draw.faces
    read = _Reader(domain)
    weights = {face: read(tree, {}) for face, tree in draw.faces.weight_trees.items()}
    weights = {face: weight for face, weight in weights.items() if domain.number(weight) != 0}
    total = sum(weights.values(), domain.lift(0))
    factor = domain.divide(read(program.discount.tree, {}), total)
    for draws in range(1 if program.opening else 0, last + 1):
        paid = domain.lift(0)
        is_exact = True
        is_steady = True
        for face, weight in weights.items():
            after = _after(program, read, score, face, min(draws + 1, last))
            busts = read.verdict(draw.bust, after)
            if busts:
                continue
            rise = after["score"] - score
            if domain.sign(rise) < 0:
                raise Unsettled
            payoff = read(program.payoff.tree, after)
            # Where the bust is open, the player is granted the better of the payoff and nothing.
            if busts is False or domain.sign(payoff) > 0:
                paid += domain.multiply(weight, payoff)
            is_exact &= busts is not None
            is_steady &= domain.number(rise) is not None
        drawing = domain.multiply(factor, paid) + read(draw.reward.tree, {})
        for face in weights if "draw" in program.payoff.names else [0]:
            stopping = read(program.payoff.tree, _Partial(score=score, draw=face, draws=draws))
            yield Step(drawing, stopping, is_exact, is_steady)


def never_gains(program: Program, domain: Scores) -> bool:
    """Whether stopping is proved best at all the scores that the domain stands for."""
    with suppress(Unsettled):
        return all(
            domain.sign(step.drawing - step.stopping) <= 0
            and (step.is_steady or not domain.falls(step.stopping))
            for step in steps(program, domain, domain.score)
        )
    return False


def find(program: Program) -> Number | None:
    """A score above which stopping is best, if one step of look-ahead proves it."""
    domain = _LargeScores()
    if not (grows(program) and _is_affordable(program) and never_gains(program, domain)):
        return None
    if domain.bound is not None:
        return number(domain.bound)
    assert program.counted
    return min(0, program.variables[0].start, *program.counted.values) - 1


def ends_at_large_scores(program: Program) -> bool:
    """Whether the rules themselves end every turn whose score keeps growing."""
    draw = program.action(DRAW)
    domain = _LargeScores()
    last = max(formula.draws_cap for formula in program.formulas())
    if last == math.inf or not _is_affordable(program):
        return False
    assert draw.faces
    read = _Reader(domain)

    def ends(face: Number) -> bool:
        after = _after(program, read, domain.score, face, int(last))
        if read.verdict(draw.bust, after):
            return True
        rises = domain.sign(after["score"] - domain.score) >= 0
        return rises and any(read.verdict(bar, after) for bar in draw.bars)

    with suppress(Unsettled):
        return all(map(ends, draw.faces.values))
    return False


def may_sink(program: Program) -> bool:
    """Whether some draw lowers every score by a constant."""
    domain = _LargeScores()
    read = _Reader(domain)
    assert program.counted
    with suppress(Unsettled):
        after = _after(program, read, domain.score, program.counted.values[0], 1)
        return (domain.number(after["score"] - domain.score) or 0) < 0
    return False


def _is_affordable(program: Program) -> bool:
    assert program.counted
    draw = program.action(DRAW)
    size = sum(formula.size for formula in (*program.before(draw), *program.after(draw)))
    return counts(program) * len(program.counted.values) * size <= _MOST_STEPS


class _Partial(dict[str, Any]):
    """A scope without ``seen``, which could be either."""

    def __missing__(self, name: str) -> NoReturn:
        raise Unsettled


class _Reader:
    """Trees as unknowns of one domain. One that has no value somewhere proves nothing."""

    def __init__(self, domain: Ordered) -> None:
        self.domain = domain
        self._compiled: dict[int, Callable[[Scope], Any]] = {}

    def __call__(self, tree: Tree, scope: Scope) -> Any:
        if id(tree) not in self._compiled:
            self._compiled[id(tree)] = compiled(tree, self.domain)
        try:
            return self.domain.unknown(self._compiled[id(tree)](scope))
        except ArithmeticError:
            raise Unsettled from None

    def verdict(self, condition: Formula | None, scope: Scope) -> bool | None:
        with suppress(Unsettled):
            return condition is not None and self.domain.is_true(self(condition.tree, scope))
        return None


def _after(program: Program, read: _Reader, score: Any, face: Number, draws: int) -> Scope:
    scope = _Partial(score=score, draw=face, draws=draws)
    scope["score"] = read(program.action(DRAW).updates["score"].tree, scope)
    return scope


class _LargeScores(Scores):
    """Polynomials in a score that is as large as need be. ``bound`` says how large that was."""

    def __init__(self) -> None:
        self.score = fmpq_poly([0, 1])
        self.bound: fmpq | None = None
        self._shifts = 0

    def lift(self, number: Number) -> fmpq_poly:
        return fmpq_poly([to_fmpq(number)])

    def lower(self, unknown: fmpq_poly) -> Number | None:
        return number(unknown[0]) if unknown.degree() < 1 else None

    def multiply(self, left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
        product = left * right
        if product.degree() > HIGHEST_DEGREE:
            raise Unsettled
        with suppress(OverflowError):
            require_size(max(product.numer().height_bits(), product.denom().bit_length()))
            return product
        raise Unsettled

    def divide(self, numerator: fmpq_poly, denominator: fmpq_poly) -> fmpq_poly:
        if denominator.degree() != 0:
            raise Unsettled
        return numerator * (1 / denominator[0])

    def falls(self, unknown: fmpq_poly) -> bool:
        return bool(unknown.degree() > 0 and unknown.leading_coefficient() < 0)

    def sign(self, unknown: fmpq_poly) -> int:
        if unknown.is_zero():
            return 0
        sign = 1 if unknown.leading_coefficient() > 0 else -1
        if unknown.degree() > 0:
            root = self._last_root(sign * unknown)
            self.bound = root if self.bound is None else max(self.bound, root)
        return sign

    def _last_root(self, rising: fmpq_poly) -> fmpq:
        """That or above. If p(x + start) has no negative coefficient, p has no root past start."""
        if rising.degree() == 1:
            return -rising[0] / rising[1]
        start = 0
        while any(c < 0 for c in rising(fmpq_poly([start, 1])).coeffs()):
            start += 1 + start // 8
            self._shifts += 1
            if start > _HIGHEST_ROOT or self._shifts > _MOST_STEPS:
                raise Unsettled
        return fmpq(start)
