"""One step of look-ahead, by which a score that can grow needs no cut-off.

Write g for the payoff, b for the discount and r for a move's reward. Suppose that at every score s
above some horizon no move leads to a lower score, and that for each action

    E (r + b g(s')) <= g(s),    where s' is the state after it, and an ending pays what it pays.

Then the payoff plus the rewards is a supermartingale up there, so no plan beats stopping, provided
that it cannot sink too fast. So no amount may fall without bound as the score grows. Only a plain
sum is excused, in which each draw adds a constant and a bust pays nothing.

The score is whichever variable grows. Any others must take finitely many values whatever the score
does, and the inequality must hold in each of those cases.

The step is taken once, with s as an unknown of an ordered domain. Large scores give the horizon of
one game, a parameter gives one for a whole range of it, and SymPy's terms give the printed
inequality.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple, NoReturn

from flint import fmpq, fmpq_poly

from derive.errors import InputError
from derive.exact import to_fmpq
from derive.games.language import (
    ALWAYS,
    DRAW,
    NOTHING,
    Action,
    Face,
    Faces,
    Formula,
    Name,
    Program,
    Tree,
)
from derive.games.language.evaluate import (
    Ordered,
    Scope,
    Unsettled,
    as_number,
    compiled,
    require_size,
)
from derive.games.language.memory import memory
from derive.games.language.tree import joined_by
from derive.games.rules import Number, number

HIGHEST_DEGREE = 12  # in the score
_MOST_STEPS = 60_000  # parts of formulas that are read, or shifts of a polynomial
_MOST_CASES = 500  # of the other variables
_DICE_FACES = 30  # as a guess, for dice that depend on the state
_HIGHEST_ROOT = 400_000


class Step(NamedTuple):
    """Moving once more and then stopping, and stopping at once, in one kind of state."""

    drawing: Any
    stopping: Any
    is_exact: bool  # if not, a bust was left open, and ``drawing`` is only an upper bound
    must_not_fall: list[Any]
    wins_ties: bool  # whether a player who is indifferent would go on with it, until it is barred


class Scores(Ordered):
    """A domain in which ``score`` stands for every score above a horizon."""

    score: Any

    @abstractmethod
    def falls(self, unknown: Any) -> bool:
        """Whether it sinks without bound as the score grows."""


def counts(program: Program) -> float:
    """The number of draws from which on the step reads the same. It may be infinite."""
    formulas = (each for action in _moves(program) for each in _of_a_move(program, action))
    return max(formula.draws_cap for formula in (*formulas, program.payoff))


def steps(program: Program, domain: Ordered, score: Any) -> Iterator[Step]:
    """The step from ``score``, for each action and each kind of state that formulas tell apart.

    Raises ``Unsettled`` if a move may lead lower, or a formula has no one value in the domain.
    """
    read = _Reader(domain)
    names: list[str | None] = [action.name for action in program.actions]
    for case, draws in product(_cases(program, read), _counts(program)):
        now = _Partial(case, **{str(program.growing): score}, draws=draws)
        for action in _offered(program, case, read):
            drawing, is_exact, is_steady, amounts = _move(program, action, now, read)
            for latest in _latest_faces(program):
                stopping = read(program.payoff.tree, _Partial(now, **latest))
                is_excused = is_steady and _is_plain_sum(program)
                must_not_fall = [] if is_excused else [stopping, *amounts]
                is_earlier = names.index(action.name) < names.index(program.stop)
                wins_ties = bool(action.bars) and is_earlier
                yield Step(drawing, stopping, is_exact, must_not_fall, wins_ties)


def never_gains(program: Program, domain: Scores) -> bool:
    """Whether stopping is proved best at all the scores that the domain stands for."""
    with suppress(Unsettled):
        return all(
            domain.sign(step.drawing - step.stopping) < (0 if step.wins_ties else 1)
            and not any(map(domain.falls, step.must_not_fall))
            for step in steps(program, domain, domain.score)
        )
    return False


def may_have_one(program: Program) -> bool:
    return program.growing is not None and program.stop is not None and counts(program) < math.inf


def has_few_cases(program: Program) -> bool:
    """Whether a score grows, and every move can soon be read in every case of all else."""
    last = max(formula.draws_cap for formula in program.formulas())
    with suppress(Unsettled):
        if may_have_one(program) and _is_affordable(program, last):
            return _is_affordable(program, last * len(_cases(program, _Reader(_LargeScores()))))
    return False


def find(program: Program) -> Number | None:
    """A score above which stopping is best, if one step of look-ahead proves it."""
    domain = _LargeScores()
    if not (may_have_one(program) and _is_affordable(program) and never_gains(program, domain)):
        return None
    if domain.bound is not None:
        return number(domain.bound)
    start = next(start for name, start, _ in program.variables if name == program.growing)
    return min(0, start, *(program.counted.values if program.counted else ())) - 1


def ends_at_large_scores(program: Program) -> bool:
    """For one score: whether the rules themselves end every turn in which it keeps growing."""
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
    """For one score: whether some draw lowers it by a constant."""
    domain = _LargeScores()
    read = _Reader(domain)
    assert program.counted
    with suppress(Unsettled):
        after = _after(program, read, domain.score, program.counted.values[0], 1)
        return (domain.number(after["score"] - domain.score) or 0) < 0
    return False


def _moves(program: Program) -> list[Action]:
    return [action for action in program.actions if action.name != program.stop]


def _of_a_move(program: Program, action: Action) -> list[Formula]:
    return [*program.before(action), *program.after(action)]


def _counts(program: Program) -> range:
    return range(1 if program.opening else 0, int(counts(program)) + 1)


def _is_affordable(program: Program, cases: float = 1) -> bool:
    size = sum(
        (len(action.faces.values) or _DICE_FACES if action.faces else 1) * formula.size
        for action in _moves(program)
        for formula in _of_a_move(program, action)
    )
    return cases * counts(program) * size <= _MOST_STEPS


def _is_plain_sum(program: Program) -> bool:
    action, *others = _moves(program)
    pays_only_at_a_stop = program.bust_payoff == NOTHING and not action.end
    return not (others or program.variables[1:] or action.reward.names) and pays_only_at_a_stop


def _latest_faces(program: Program) -> list[dict[str, Number]]:
    """What the payoff may find of the last draw."""
    if not program.payoff.names & program.of_the_face:
        return [{}]
    if not (program.counted and program.counted.values):
        raise Unsettled
    return [_shown(program, face) for face in program.counted.listed]


def _shown(program: Program, face: Face) -> dict[str, Number]:
    return {**program.fields, **face.fields, "draw": face.value}


def _cases(program: Program, read: "_Reader") -> list[dict[str, Number]]:
    """All the values that the other variables can take together, whatever the score may be."""
    others = memory(replace(program, shown=())).kept - program.of_the_face - {program.growing}
    cases = [{name: start for name, start, _ in program.variables if name in others}]
    known = {tuple(cases[0].values())}
    for case in cases if others else ():
        # The opening is made with no draw yet, and whether or not its action is on offer.
        moves = list(product(_offered(program, case, read), _counts(program)))
        moves += [(program.action(program.opening), 0)] if program.opening else []
        for action, draws in moves:
            for _, before in _draws(program, action, _Partial(case, draws=draws), read):
                after = _Partial(before)
                for name in others & action.updates.keys():
                    after[name] = read.number(action.updates[name].tree, before)
                goes_on = not any(
                    read.surely(ending, after) for ending in (action.bust, action.end)
                )
                if goes_on and (values := tuple(map(after.__getitem__, case))) not in known:
                    known.add(values)
                    cases.append(dict(zip(case, values, strict=True)))
        if len(cases) > _MOST_CASES or not _is_affordable(program, len(cases)):
            raise Unsettled
    return cases


def _offered(program: Program, case: Scope, read: "_Reader") -> list[Action]:
    """The moves that may be on offer."""
    scope = _Partial(case)
    return [a for a in _moves(program) if not any(read.surely(bar, scope) for bar in a.bars)]


def _draws(
    program: Program, action: Action, now: Scope, read: "_Reader"
) -> Iterator[tuple[Any, Scope]]:
    """The weight of each face that can come up, and the scope once it has."""
    if action.faces is None:
        yield read.domain.lift(1), now
        return
    if action.faces.is_deck:
        raise Unsettled
    counted = _Partial(now, draws=min(now["draws"] + 1, int(counts(program))))
    for face in read.faces(action.faces, counted):
        weight = read(face.weight.tree, counted)
        if face.weight.names and read.domain.sign(weight) < 0:
            raise Unsettled
        if read.domain.number(weight) != 0:
            yield weight, _Partial(counted, **_shown(program, face))


def _move(
    program: Program, action: Action, now: Scope, read: "_Reader"
) -> tuple[Any, bool, bool, list[Any]]:
    """Its worth if stopping follows, whether that is exact, and whether it adds only constants.

    Last comes each amount that it pays at once.
    """
    domain = read.domain
    score = str(program.growing)
    discount = read(program.discount.tree, {})
    total = at_once = later = domain.lift(0)
    is_exact = is_steady = True
    amounts = []
    for weight, before in _draws(program, action, now, read):
        after = _Partial(before)
        for name in action.updates.keys() & now.keys():
            after[name] = read(action.updates[name].tree, before)
        paid = [read(action.reward.tree, before)]
        busts = read.verdict(action.bust, after)
        if busts is not False:
            consolation = read(program.bust_payoff.tree, after)
        if not busts:
            payoff = read(program.payoff.tree, after)
            ends = read.verdict(action.end, after)
            rise = after[score] - now[score]
            if ends is None or (not ends and domain.sign(rise) < 0):
                raise Unsettled
            is_steady &= domain.number(rise) is not None
        if busts is None:  # the player is granted the better of going bust and going on
            is_exact = False
            amounts += [consolation, payoff]
            going_on = payoff if ends else domain.multiply(discount, payoff)
            busts = domain.sign(going_on - consolation) <= 0
        if busts or ends:
            paid.append(consolation if busts else payoff)
        else:
            later += domain.multiply(weight, payoff)
        total += weight
        at_once += domain.multiply(weight, sum(paid[1:], paid[0]))
        amounts += paid
    if not domain.sign(total):
        raise Unsettled
    worth = domain.divide(at_once + domain.multiply(discount, later), total)
    return worth, is_exact, is_steady, amounts


class _Partial(dict[str, Any]):
    """A scope without the names that could have any value, such as ``seen``."""

    def __missing__(self, name: str) -> NoReturn:
        raise Unsettled


class _Reader:
    """Trees as unknowns of one domain. One that has no value somewhere proves nothing."""

    def __init__(self, domain: Ordered) -> None:
        self.domain = domain
        self._compiled: dict[int, tuple[Callable[[Scope], Any], Tree]] = {}

    def __call__(self, tree: Tree, scope: Scope) -> Any:
        if id(tree) not in self._compiled:  # the tree is kept, so that its id stays its own
            self._compiled[id(tree)] = compiled(tree, self.domain), tree
        try:
            return self.domain.unknown(self._compiled[id(tree)][0](scope))
        except ArithmeticError:
            raise Unsettled from None

    def number(self, tree: Tree, scope: Scope) -> Number:
        if (found := self.domain.number(self(tree, scope))) is None:
            raise Unsettled
        return as_number(found)

    def faces(self, source: Faces, scope: Scope) -> tuple[Face, ...]:
        if source.values:
            return source.listed
        names = {name for formula in source.inputs for name in formula.names}
        try:
            return source.at({name: self.number(Name(name), scope) for name in names}).listed
        except InputError:
            raise Unsettled from None

    def surely(self, condition: Formula | None, scope: Scope) -> bool:
        parts = joined_by("or", condition.tree) if condition else []
        return any(self.verdict(ALWAYS.with_tree(part), scope) for part in parts)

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
