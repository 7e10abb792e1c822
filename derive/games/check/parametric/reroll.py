"""The proof of the d20 puzzle's formula in its cost, for any number of sides.

Let a roll be worth V. If T <= V - c <= T + 1, the better of banking a face and paying for another
roll is to bank exactly the faces above T. If the mean of those worths is V again, then no action
beats V, and that play attains it. It ends, because T is below the top face. V is linear in c, so
the inequalities hold on a whole piece if they hold at its ends.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from derive.errors import ProofError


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
