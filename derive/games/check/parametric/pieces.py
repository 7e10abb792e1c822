"""The proof of a formula in a parameter, which shares no code with the solver.

A piece comes in stretches, and a stretch gives a rational function for the value of each position.
All of this is confirmed from the plain rules, for every setting in the stretch at once:

- No action is worth more than the value of its position, and above the horizon no draw gains. So no
  strategy with a finite expected number of moves does better.
- The piece's play attains those values wherever it can come to, and from there it can always end.
  So it does end, and gets the piece's formula.

Last, the stretches follow one another, and hold each point of the range exactly once.

The d20 puzzle's formula in its cost has a proof of its own, for any number of sides.
Let a roll be worth V. If T <= V - c <= T + 1, the better of banking a face and paying for another
roll is to bank exactly the faces above T. If the mean of those worths is V again, then no action
beats V, and that play attains it. It ends, because T is below the top face. V is linear in c, so
the inequalities hold on a whole piece if they hold at its ends.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from derive.errors import ProofError
from derive.games.check.endings import leading_to
from derive.games.check.horizon import confirm as confirm_horizon
from derive.games.check.parametric.interval_signs import End, Interval
from derive.games.check.parametric.stretch import FixedRules, Quotient, StretchTerms
from derive.games.language import Program
from derive.games.rules import Number, State


class ClaimedStretch(NamedTuple):
    """A single point, or else an interval that is open below."""

    low: End
    high: End
    includes_high: bool
    values: Sequence[Quotient]  # by position


class ClaimedPiece(NamedTuple):
    value: Quotient
    play: Mapping[State, str]
    stretches: Sequence[ClaimedStretch]


class Claim(NamedTuple):
    positions: Sequence[State]
    horizon: Number | None
    pieces: Sequence[ClaimedPiece]


def confirm(program: Program, name: str, low: fmpq, high: fmpq, claim: Claim) -> None:
    """Raise ``ProofError`` unless the pieces give the value and a best play from low to high."""
    _confirm_cover(low, high, claim.pieces)
    rules = FixedRules(program, name, claim.positions, claim.horizon)
    for piece in claim.pieces:
        for start, stop, includes_high, values in piece.stretches:
            terms = StretchTerms(rules, Interval(start, stop, includes_high))
            if claim.horizon is not None:
                confirm_horizon(program, claim.horizon, terms.reading)
            _confirm_stretch(terms, piece, values)


def _confirm_cover(low: fmpq, high: fmpq, pieces: Sequence[ClaimedPiece]) -> None:
    stretches = [stretch for piece in pieces for stretch in piece.stretches]
    if not stretches or not all(piece.stretches for piece in pieces):
        raise ProofError("a piece of a formula is empty")
    point = stretches[0].low
    is_held = False
    is_whole = point.low == low == point.high
    for stretch in stretches:
        is_whole &= stretch.low == point and is_held == (stretch.low != stretch.high)
        point = stretch.high
        is_held = stretch.includes_high
    if not (is_whole and is_held and point.low == high == point.high):
        raise ProofError("the pieces of a formula leave a gap, or overlap")


def _confirm_stretch(terms: StretchTerms, piece: ClaimedPiece, values: Sequence[Quotient]) -> None:
    rules = terms.rules
    interval = terms.interval
    if len(values) != len(rules.states):
        raise ProofError("a position has no value")
    unit = reduce(_lcm, [denominator for _, denominator in values], piece.value[1])
    if not (side := interval.sign(unit)):
        raise ProofError("a formula divides by zero somewhere on its piece")
    unit *= side
    numerators = [numerator * (unit // denominator) for numerator, denominator in values]
    if interval.sign(numerators[rules.start] - piece.value[0] * (unit // piece.value[1])) != 0:
        raise ProofError("the formula of a piece is not the value of the start")
    attaining: list[set[str]] = []
    for node, own in enumerate(numerators):
        attaining.append(set())
        for action, excess in terms.excesses(node, own, numerators, unit):
            if excess.is_zero() or (interval.is_point and interval.sign(excess) == 0):
                attaining[node].add(action)
            elif not interval.is_never_positive(excess):
                raise ProofError("an action beats the formula somewhere on its piece")
    _confirm_play(terms, piece.play, attaining)


def _confirm_play(
    terms: StretchTerms, play: Mapping[State, str], attaining: list[set[str]]
) -> None:
    rules = terms.rules
    reached = [rules.start]
    sources = defaultdict[int, list[int]](list)
    ending = set()
    for node in reached:
        offered = rules.offered[node]
        action = play.get(rules.states[node]) if len(offered) > 1 else offered[0]
        if action is None or action not in attaining[node]:
            raise ProofError("the play of a piece does not attain its formula")
        targets, may_end = terms.targets(node, action)
        if may_end:
            ending.add(node)
        for target in targets:
            if target not in sources and target != rules.start:
                reached.append(target)
            sources[target].append(node)
    if len(leading_to(ending, sources)) < len(reached):
        raise ProofError("the play of a piece may never end")


def _lcm(one: fmpq_poly, other: fmpq_poly) -> fmpq_poly:
    return one if one == other else one * other // one.gcd(other)


class RerollPiece(NamedTuple):
    low: fmpq
    high: fmpq
    threshold: int
    value: fmpq_poly


def confirm_reroll(sides: int, low: fmpq, high: fmpq, pieces: Sequence[RerollPiece]) -> None:
    starts = [piece.low for piece in pieces]
    stops = [piece.high for piece in pieces]
    if [*starts, high] != [low, *stops] or any(piece.low >= piece.high for piece in pieces):
        raise ProofError("the pieces of a formula leave a gap, or overlap")
    for start, stop, threshold, value in pieces:
        again = value - fmpq_poly([0, 1])
        banked = (sides * (sides + 1) - threshold * (threshold + 1)) // 2
        if not 0 <= threshold < sides or sides * value != banked + threshold * again:
            raise ProofError("the play of a piece does not attain its formula")
        for worth in again(start), again(stop):
            if worth > threshold + 1 or (threshold and worth < threshold):
                raise ProofError("an action beats the formula somewhere on its piece")
