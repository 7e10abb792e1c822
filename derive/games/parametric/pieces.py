"""A formula as exact data: its pieces, with their ends and their play."""

from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction

from derive import inputs
from derive.algebra.ratio import Ratio
from derive.algebra.roots import Root
from derive.certified import Enclosure
from derive.errors import InputError
from derive.exact import to_fraction
from derive.games.rules import Number
from derive.games.strategy import Strategy
from derive.inputs import Amount, quote

_SPARE_BITS = 40


@dataclass(frozen=True, eq=False)
class Piece:
    """Between its ends, the value is one rational function, and one play attains it."""

    ends: tuple[Root, Root]
    includes_low: bool
    includes_high: bool
    value: Ratio
    strategy: Strategy  # for the positions that this play can come to

    def inner_ends(self) -> Enclosure:
        """Fractions at the ends or just inside them. An irrational point has only a near one."""
        low, high = self.ends
        width = high.ends[0] - low.ends[1]
        bits = _SPARE_BITS + ((1 / width).ceil().bit_length() if width > 0 else 0)
        return low.within(bits)[1], high.within(bits)[0]


@dataclass(frozen=True, eq=False)
class Pieces:
    """A game's value as a function of one parameter. Each point lies in exactly one piece."""

    name: str
    pieces: tuple[Piece, ...]
    horizon: Number | None = None  # the score above which stopping is best for the whole range

    def __call__(self, setting: Amount) -> Fraction:
        """The exact value at one setting of the parameter."""
        exact = inputs.amount(self.name, setting)
        point = Root.of(exact)
        place = bisect_left(self.pieces, True, key=lambda piece: not _is_past(piece, point))
        if place == len(self.pieces) or point < self.pieces[0].ends[0]:
            raise InputError(self.name, f"{quote(setting)} is outside the range of this formula.")
        return to_fraction(self.pieces[place].value.at(exact))


def _is_past(piece: Piece, point: Root) -> bool:
    return piece.ends[1] < point if piece.includes_high else not point < piece.ends[1]
