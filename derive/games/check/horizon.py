"""What one move of look-ahead proves about every score above a bound, from the formulas' trees.

Stopping is best up there if no move gains and none leads back down: the payoff plus the rewards is
then a supermartingale. The score is the variable that grows, and every case of the others is tried.
Where no such bound exists, the same reading may allow a cap. docs/guarantees.md has both arguments.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from derive.errors import InputError, ProofError
from derive.games.check.memory import sources
from derive.games.check.reading import (
    Names,
    Open,
    Reading,
    Value,
    above,
    as_number,
    degree_in_score,
)
from derive.games.language import DRAW, NOTHING, Action, Call, Face, Formula, Program
from derive.games.rules import Number
from derive.inputs import describe

_MOST_CASES = 500  # of the other variables
_MOST_FACES = 5_000  # times counts of draws
_NO_PARAMETER = Reading()


class _Step(NamedTuple):
    """Stopping, and moving once more and then stopping, in one kind of state."""

    stopping: Value
    drawing: Value  # an upper bound, unless it is exact
    is_exact: bool
    can_bust: bool
    can_soar: bool  # whether a move can raise the score by more than a constant
    amounts: list[Value]  # all that the move may pay


def confirm(program: Program, horizon: Number, reading: Reading = _NO_PARAMETER) -> None:
    """Raise ``ProofError`` unless stopping is best at every score above ``horizon``."""
    is_plain = _is_plain_sum(program)

    def holds(step: _Step) -> bool:
        may_sink = any(map(reading.may_fall, [step.stopping, *step.amounts]))
        may_lose_all = may_sink and (step.can_soar or not is_plain)
        return reading.sign(step.drawing - step.stopping) <= 0 and not may_lose_all

    with suppress(Open):
        if all(map(holds, _steps(program, horizon, reading))):
            return
    raise ProofError(f"stopping is not proved best above a score of {describe(horizon)}")


def gains_without_bound(program: Program, bound: Number) -> bool:
    """Whether drawing n more times is worth ever more as n grows, at every score above ``bound``.

    It is for one plain score. Either each draw gains at least a fixed amount and nothing can take
    it back, or each multiplies a positive payoff by at least a fixed factor above 1.
    """
    draw = program.action(DRAW)
    reading = _NO_PARAMETER
    assert draw.faces

    def adds(step: _Step) -> bool:
        is_kept = program.discount_factor == 1 and not step.can_bust
        return is_kept and reading.sign(step.drawing - step.stopping) > 0

    def multiplies(step: _Step) -> bool:
        income = reading.value(draw.reward.tree, {})
        gain = step.drawing - step.stopping - (income if reading.sign(income) > 0 else 0)
        keeps_pace = degree_in_score(gain) >= degree_in_score(step.stopping)
        return reading.sign(step.stopping) > 0 and reading.sign(gain) > 0 and keeps_pace

    last = max(formula.draws_cap for formula in program.formulas())
    if len(draw.faces.values) * last > _MOST_FACES or not _is_plain_sum(program):
        return False
    with suppress(Open):
        steps = list(_steps(program, bound, reading))
        is_barred = any(
            reading.is_true(bar.tree, {"score": above(bound), "draw": face, "draws": draws})
            for bar in draw.bars
            for draws in _counts(program, last)
            for face in draw.faces.values
        )
        is_free = not is_barred and all(step.is_exact for step in steps)
        return is_free and (all(map(adds, steps)) or all(map(multiplies, steps)))
    return False


def _may_cap(program: Program) -> bool:
    """Whether there is a free stop and no discount, and only the payoffs depend on the score."""
    own = [action.updates.get(str(program.growing)) for action in program.actions]
    excused = [program.payoff, program.bust_payoff, *own]
    others = (each for each in program.formulas() if not any(each is known for known in excused))
    is_unread = not any(program.growing in formula.names for formula in others)
    return is_unread and program.stop is not None and program.discount_factor == 1


def allows_cap(program: Program, cap: int) -> bool:
    """Whether all scores from the cap up are alike, but for a fixed worth of each further point.

    No move lowers them, a point is worth no more in a bust, and the opening stays within the cap.
    """
    score = str(program.growing)
    reading = _NO_PARAMETER
    high = above(cap - 1)

    def slope(paid: Formula, names: Names) -> Number:
        one, other = (reading.value(paid.tree, {**names, score: high + step}) for step in (0, 1))
        return _plain(other - one)

    if not _may_cap(program):
        return False
    with suppress(Open):
        counts = _counts(program, max(formula.draws_cap for formula in program.formulas()))
        cases = _cases(program, counts, reading)
        start = next(start for name, start, _ in program.variables if name == score)
        firsts: list[Value] = [start]
        if program.opening:
            now = cases[0] | {score: start, "draws": 0}
            firsts += [a[score] for a in _afters(program, program.action(program.opening), now)]
        slopes = {slope(program.payoff, {**c, "draws": d}) for c, d in product(cases, counts)}
        in_busts = set()
        for case, draws, action in product(cases, counts, _moves(program)):
            if any(_is_sure(bar, case, reading) for bar in action.bars):
                continue
            for after in _afters(program, action, {**case, score: high, "draws": draws}):
                if _plain(after[score] - high) < 0:
                    return False
                if action.bust:
                    in_busts.add(slope(program.bust_payoff, after))
                if not _is_sure(action.bust, after, reading):
                    slopes.add(slope(program.payoff, after))
        is_even = len(slopes) == 1 and max(in_busts, default=0) <= min(slopes) > 0
        return is_even and max(map(_plain, firsts)) <= cap
    return False


def _afters(program: Program, action: Action, now: Names) -> Iterator[dict[str, Value]]:
    for _, before in _outcomes(program, action, now, _NO_PARAMETER):
        yield _after(action, now, before, _NO_PARAMETER)


def _after(action: Action, now: Names, before: Names, reading: Reading) -> dict[str, Value]:
    changed = action.updates.keys() & now.keys()
    return {
        **before,
        **{name: reading.value(action.updates[name].tree, before) for name in changed},
    }


def _steps(program: Program, bound: Number, reading: Reading) -> Iterator[_Step]:
    """Raises ``Open`` if a move can lead back down."""
    moves = _moves(program)
    formulas = [each for a in moves for each in (*program.before(a), *program.after(a))]
    counts = _counts(program, max(formula.draws_cap for formula in (*formulas, program.payoff)))
    latest: list[dict[str, Value]] = [{}]
    if program.payoff.names & {"draw", *program.fields}:
        sources = [action.faces for action in moves if action.faces]
        if len(sources) != 1 or not sources[0].values:
            raise Open("the payoff reads a face that could be any")
        latest = [_of_face(program, face) for face in sources[0].listed]
    for case, draws, action in product(_cases(program, counts, reading), counts, moves):
        if any(_is_sure(bar, case, reading) for bar in action.bars):
            continue
        now = {**case, str(program.growing): above(bound), "draws": draws}
        step = _move(program, action, now, reading)
        for face in latest:
            yield step._replace(stopping=reading.value(program.payoff.tree, now | face))


def _move(program: Program, action: Action, now: Names, reading: Reading) -> _Step:
    """Without the worth of stopping."""
    score = str(program.growing)
    discount = reading.value(program.discount.tree, {})
    paid: Value = 0
    total: Value = 0
    verdicts = set()
    can_soar = False
    amounts = []
    for weight, before in _outcomes(program, action, now, reading):
        after = _after(action, now, before, reading)
        busts = _verdict(action.bust, after, reading)
        verdicts.add(busts)
        sequels = [] if busts is False else [reading.value(program.bust_payoff.tree, after)]
        if not busts:
            payoff = reading.value(program.payoff.tree, after)
            rise = after[score] - now[score]
            can_soar |= as_number(rise) is None
            if action.end and reading.is_true(action.end.tree, after):
                sequels.append(payoff)
            elif reading.sign(rise) < 0:
                raise Open("a draw leads back down")
            else:
                sequels.append(payoff * discount)
        reward = reading.value(action.reward.tree, before)
        amounts += [reward, *sequels]
        # Where the bust is open, the player is granted the better of the two.
        better = sequels[-1] if reading.sign(sequels[-1] - sequels[0]) > 0 else sequels[0]
        paid += (reward + better) * weight
        total += weight
    drawing = reading.quotient(paid, total)
    return _Step(0, drawing, None not in verdicts, True in verdicts, can_soar, amounts)


def _outcomes(
    program: Program, action: Action, now: Names, reading: Reading
) -> Iterator[tuple[Value, dict[str, Value]]]:
    """The weight of each face that can come up, and the names once it has."""
    if action.faces is None:
        yield 1, dict(now)
        return
    faces = action.faces
    counted = {**now, "draws": now["draws"] + 1}
    if faces.is_deck:
        raise Open("the chances of a deck change as it is drawn")
    if not faces.values:
        read = {name: as_number(counted[name]) for name in counted}
        try:
            faces = faces.at({name: value for name, value in read.items() if value is not None})
        except (KeyError, InputError):
            raise Open("the dice are not known") from None
    for face in faces.listed:
        weight = reading.value(face.weight.tree, counted)
        if reading.sign(weight) < 0:
            raise Open("a weight is negative")
        if reading.sign(weight):
            yield weight, counted | _of_face(program, face)


def _cases(program: Program, counts: range, reading: Reading) -> list[dict[str, Value]]:
    """The values of the other variables, closed under every move that is not sure to end play."""
    moves = _moves(program)
    read = {str(program.growing), *program.payoff.names}
    read |= {name for action in moves for bar in action.bars for name in bar.names}
    for _, action in product(program.variables, moves):
        read |= sources(program, action, read)
    first: dict[str, Value] = {name: start for name, start, _ in program.variables if name in read}
    del first[str(program.growing)]
    cases = [first]
    known = {tuple(first.values())}
    for case in cases if first else ():
        for action, draws in product(moves, range(counts.stop)):
            is_opening = action.name == program.opening and not draws
            is_barred = any(_is_sure(bar, case, reading) for bar in action.bars)
            if not is_opening and (is_barred or draws not in counts):
                continue
            for _, before in _outcomes(program, action, case | {"draws": draws}, reading):
                changed = action.updates.keys() & case.keys()
                new = {name: reading.value(action.updates[name].tree, before) for name in changed}
                following = case | {name: _plain(value) for name, value in new.items()}
                ends = (_is_sure(e, before | following, reading) for e in (action.bust, action.end))
                if not any(ends) and tuple(following.values()) not in known:
                    known.add(tuple(following.values()))
                    cases.append(following)
        if len(cases) > _MOST_CASES:
            raise Open("the other variables take too many values")
    return cases


def _moves(program: Program) -> list[Action]:
    """Every action but one, with which the player can always take the payoff."""
    ending = (action for action in program.actions if not action.may_go_on)
    stop = next((each for each in ending if each == Action(each.name, end=each.end)), None)
    if stop is None or program.growing is None:
        raise Open("the game has no free stop, or no variable that grows")
    return [action for action in program.actions if action is not stop]


def _is_plain_sum(program: Program) -> bool:
    """One score and one draw at a fixed cost, which pays only when the player stops."""
    moves = [action for action in program.actions if action.may_go_on]
    is_unpaid = not any(move.end or move.reward.names for move in moves)
    is_one_draw = len(program.actions) == 2 and len(moves) == len(program.variables) == 1
    return is_one_draw and is_unpaid and program.bust_payoff == NOTHING


def _of_face(program: Program, face: Face) -> dict[str, Value]:
    return {**program.fields, **face.fields, "draw": face.value}


def _plain(value: Value) -> Number:
    if (found := as_number(value)) is None:
        raise Open("another variable depends on the score")
    return found


def _is_sure(condition: Formula | None, names: Names, reading: Reading) -> bool:
    """Whether it holds, whatever the names that are left out may be."""
    trees = [condition.tree] if condition else []
    for tree in trees:
        if isinstance(tree, Call) and tree.operator == "or":
            trees += tree.operands
            continue
        with suppress(Open):
            if reading.is_true(tree, names):
                return True
    return False


def _counts(program: Program, last: float) -> range:
    if last == math.inf:
        raise Open("the formulas tell all counts of draws apart")
    return range(1 if program.opening else 0, int(last) + 1)


def _verdict(condition: Formula | None, names: Names, reading: Reading) -> bool | None:
    with suppress(Open):
        return condition is not None and reading.is_true(condition.tree, names)
    return None
