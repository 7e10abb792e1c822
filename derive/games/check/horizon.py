"""What one draw of look-ahead proves about every score above a bound, from the formulas' trees.

Stopping is best up there if one more draw never gains and no draw leads back down: the payoff less
the costs is then a supermartingale. docs/guarantees.md has the whole argument.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from derive.errors import ProofError
from derive.games.check.reading import (
    Names,
    Open,
    Reading,
    Value,
    above,
    as_number,
    degree_in_score,
)
from derive.games.language import ALWAYS, DRAW, NOTHING, STOP, Action, Formula, Program
from derive.games.rules import Number
from derive.inputs import describe

_MOST_CASES = 5_000  # faces times counts of draws, for a proof that is only worth a try
_NO_PARAMETER = Reading()


class _Step(NamedTuple):
    """Stopping, and drawing once more and then stopping, in one kind of position."""

    stopping: Value
    drawing: Value  # an upper bound, unless it is exact
    is_exact: bool
    can_bust: bool
    can_soar: bool  # whether a draw can raise the score by more than a constant


def confirm(program: Program, horizon: Number, reading: Reading = _NO_PARAMETER) -> None:
    """Raise ``ProofError`` unless stopping is best at every score above ``horizon``."""

    def holds(step: _Step) -> bool:
        may_lose_all = step.can_soar and reading.may_fall(step.stopping)
        return reading.sign(step.drawing - step.stopping) <= 0 and not may_lose_all

    with suppress(Open):
        if all(map(holds, _steps(program, horizon, reading))):
            return
    raise ProofError(f"stopping is not proved best above a score of {describe(horizon)}")


def gains_without_bound(program: Program, bound: Number) -> bool:
    """Whether drawing n more times is worth ever more as n grows, at every score above ``bound``.

    Either each draw gains at least a fixed amount and nothing can take it back, or each multiplies
    a positive payoff by at least a fixed factor above 1.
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
    if len(draw.faces.values) * last > _MOST_CASES:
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


def _steps(program: Program, bound: Number, reading: Reading) -> Iterator[_Step]:
    """Raises ``Open`` if a draw can lead back down."""
    draw = _the_draw(program)
    score = above(bound)
    assert draw.faces
    weights = {face: reading.value(tree, {}) for face, tree in draw.faces.weight_trees.items()}
    weights = {face: weight for face, weight in weights.items() if reading.sign(weight)}
    factor = reading.quotient(reading.value(program.discount.tree, {}), sum(weights.values()))
    formulas = [*program.before(draw), *program.after(draw), program.payoff]
    for draws in _counts(program, max(formula.draws_cap for formula in formulas)):
        paid: Value = 0
        verdicts = set()
        can_soar = False
        for face, weight in weights.items():
            after: dict[str, Value] = {"score": score, "draw": face, "draws": draws + 1}
            after["score"] = reading.value(draw.updates["score"].tree, after)
            busts = _verdict(draw.bust, after, reading)
            verdicts.add(busts)
            if busts:
                continue
            rise = after["score"] - score
            if reading.sign(rise) < 0:
                raise Open("a draw leads back down")
            can_soar |= as_number(rise) is None
            payoff = reading.value(program.payoff.tree, after)
            # Where the bust is open, the player is granted the better of the payoff and nothing.
            if busts is False or reading.sign(payoff) > 0:
                paid += payoff * weight
        drawing = factor * paid + reading.value(draw.reward.tree, {})
        for face in weights if "draw" in program.payoff.names else [0]:
            now: Names = {"score": score, "draw": face, "draws": draws}
            stopping = reading.value(program.payoff.tree, now)
            yield _Step(stopping, drawing, None not in verdicts, True in verdicts, can_soar)


def _the_draw(program: Program) -> Action:
    """The argument is for one score, a free stop, and a draw whose chances never change."""
    stop, draw, *others = program.actions
    is_plain = stop == Action(STOP, end=ALWAYS) and draw.end is None and not others
    has_one_score = [variable.name for variable in program.variables] == ["score"]
    has_dice = draw.faces is not None and not draw.faces.is_deck
    if not (is_plain and has_one_score and has_dice and program.bust_payoff == NOTHING):
        raise Open("the game is more than stopping and drawing on one score")
    return draw


def _counts(program: Program, last: float) -> range:
    if last == math.inf:
        raise Open("the formulas tell all counts of draws apart")
    return range(1 if program.opening else 0, int(last) + 1)


def _verdict(condition: Formula | None, names: Names, reading: Reading) -> bool | None:
    with suppress(Open):
        return condition is not None and reading.is_true(condition.tree, names)
    return None
