"""Putting the solver's results to the checker. Each error is widened to what that can confirm."""

from dataclasses import replace

from flint import fmpq, fmpq_poly

from derive.algebra.piecewise import Piecewise, aligned, assembled
from derive.algebra.polynomials import unit
from derive.algebra.signs import Signed
from derive.certified import Unbounded, bounds
from derive.errors import ProofError
from derive.exact import to_fmpq
from derive.games.check import continuous as checker
from derive.games.continuous import verdicts
from derive.games.continuous.induction import Worth
from derive.games.continuous.verdicts import Verdict, Verdicts
from derive.games.solved import Value
from derive.games.strategy import Line

_MOST_LOST_BITS = 48  # by which the checker's bound may be wider, if nothing is wrong
_TRIES = 3
_CHOICES = {
    Verdict.DRAW: checker.Choice.DRAW,
    Verdict.STOP: checker.Choice.STOP,
    Verdict.TIE: checker.Choice.TIE,
    Verdict.CLOSE: checker.Choice.CLOSE,
}


def agreed(own: Piecewise, checked: checker.Curve) -> Piecewise:
    """A number, with an error that covers the checker's enclosure too."""
    gap = abs(own(fmpq(0)) - checked(fmpq(0)))
    if gap > 2 * own.error + checked.error:
        raise ProofError("a value differs from the one that the checker finds")
    return _covering(own, gap + checked.error)


def require_near(error: fmpq, expected: fmpq, bits: int) -> None:
    """A bound that is far wider than the solver's own is sound, but shows a fault."""
    if error > (expected + unit(bits)) * 2**_MOST_LOST_BITS:
        raise ProofError("a function of the solver's does not satisfy its equation")


def _covering(own: Piecewise, error: fmpq) -> Piecewise:
    return replace(own, error=max(own.error, error))


def of_turn(worth: Worth, prize: checker.Curve | None = None) -> checker.Turn:
    """A seat plays for a ``prize``."""
    model = worth.turn.model
    stages = worth.turn.stages
    draws_on = [
        _apart(value, stage.payoff) if worth.turn.chooses else stage.free
        for value, stage in zip(worth.values, stages, strict=True)
    ]
    paying = None if prize is None else (prize, 0)
    regions = [stage.free for stage in stages]
    turn = checker.Turn(model.checked, regions, worth.onward, draws_on, paying=paying)
    turn.confirm_regions(model.horizon)
    require_near(turn.residual, max(value.error for value in worth.values), model.bits)
    return turn


def best(worth: Worth, turn: checker.Turn) -> tuple[Worth, Verdicts]:
    """The choices are made with errors that leave the checker room to confirm them."""
    for _ in range(_TRIES):
        pairs = zip(worth.onward, turn.margins, strict=True)
        worth = replace(worth, onward=[_covering(own, 2 * margin) for own, margin in pairs])
        found = verdicts.best(worth)
        suppose(turn, found)
        if all(own.error >= margin for own, margin in zip(worth.onward, turn.margins, strict=True)):
            turn.confirm()
            return replace(worth, first=agreed(worth.first, turn.first)), found
    raise Unbounded("the choices stay too close for the checker")


def suppose(turn: checker.Turn, found: Verdicts) -> None:
    turn.suppose(list(map(_stretches, found.stages)))


def _stretches(stage: list[Signed]) -> list[checker.Stretch]:
    return [checker.Stretch(a, b, _CHOICES[Verdict(sign)]) for a, b, sign in stage if sign]


def _apart(one: Piecewise, other: Piecewise) -> Piecewise:
    """The set on which they differ."""
    pieces = aligned(one, other)
    return assembled(((high, fmpq_poly([int(p != q)])) for _, high, p, q in pieces), fmpq(0))


def confirm_lines(lines: list[Line], turn: checker.Turn) -> None:
    """One seat's. Each range is held to what the ends that it states leave no doubt of."""
    spans = {draws: line.spans for line in lines for draws in line.draws}
    for draws in range(1, len(turn.regions) + 1):
        stated = []
        covered = checker.NOTHING
        for low, high, actions, is_proved in spans.get(draws, ()):
            choice = checker.Choice.TIE if actions[1:] else checker.Choice(actions[0])
            choice = choice if is_proved else checker.Choice.CLOSE
            stated.append(checker.Stretch(_end(low, 1), _end(high, 0), choice))
            covered += checker.between(_end(low, 0), _end(high, 1))
        turn.confirm_stated(draws, stated, covered)


def _end(end: Value | None, side: int) -> fmpq | None:
    return None if end is None else to_fmpq(bounds(end)[side])
