"""A strategy: the best actions along one number, for each case of whatever else decides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from derive.certified import bounds
from derive.games.language import DRAW, STOP
from derive.games.rules import ActionName, Number

End = Any  # an exact number; with continuous draws also a certified one, or None for no end

# The fields of a game file that its wording knows. The lead is -1, 0 or 1: behind, level or ahead.
SCORE = "Score"
DRAWS = "Draws made"
SEAT = "Seat"
TO_BEAT = "Score to beat"
LEADERS = "Leaders"
LEAD = "Lead over the best"

MIX = "choose by chance"  # in place of an action, where an equilibrium takes several


def is_same(one: End, other: End) -> bool:
    """Whether two ends were found as one and the same score."""
    if one is None or other is None:
        return one is other
    return one is other or bounds(one) == bounds(other)


def stop_name(kind: str = "stop_at", *, seat: int | None = None, draws: int | None = None) -> str:
    """The name of a threshold among a game's values.

    >>> stop_name(seat=1, draws=2)
    'stop_at.seat.1.draw.2'
    """
    by_seat = "" if seat is None else f".seat.{seat}"
    by_draws = "" if draws is None else f".draw.{draws}"
    return kind + by_seat + by_draws


class Span(NamedTuple):
    """The best actions wherever there is a choice from ``low`` to ``high``."""

    low: End
    high: End
    actions: tuple[ActionName, ...]
    is_proved: bool = True  # if so, several actions tie; if not, they are too close to call


class Cases(NamedTuple):
    """The values of one field that a line, or a row of a card, is for."""

    words: tuple[str, ...] = ()
    numbers: tuple[Number, Number] | None = None  # from and to
    is_open: bool = False  # whether all higher numbers are included
    is_negated: bool = False  # whether it is for all words but these

    @property
    def lowest(self) -> Number:
        assert self.numbers
        return self.numbers[0]

    @property
    def counts(self) -> range:
        assert self.numbers
        return range(int(self.numbers[0]), int(self.numbers[1]) + 1)


class Line(NamedTuple):
    """The play along the axis, lowest first, while all else that decides stays the same."""

    context: Mapping[str, Cases]
    spans: list[Span]

    @property
    def seat(self) -> int:
        return self.context[SEAT].counts[0]

    @property
    def draws(self) -> range:
        return self.context[DRAWS].counts

    @property
    def is_open(self) -> bool:
        """Whether it holds after more draws too."""
        return self.context[DRAWS].is_open

    @property
    def is_proved(self) -> bool:
        return all(span.is_proved for span in self.spans)

    @property
    def is_threshold(self) -> bool:
        """Whether one action is best up to some point, and one from there on."""
        if len(self.spans) < 3:
            return True
        firsts = (span.actions[0] for span in self.spans)
        return sum(one != other for one, other in pairwise(firsts)) <= 1

    @property
    def stops(self) -> list[tuple[End, End]]:
        """The ends of each range in which stopping is best."""
        runs = groupby(self.spans, lambda span: STOP in span.actions)
        ranges = [list(run) for is_stop, run in runs if is_stop]
        return [(run[0].low, run[-1].high) for run in ranges]

    @property
    def changes(self) -> list[End]:
        """The scores at which a stopping range starts or ends, other than the outermost."""
        outer = self.spans[0].low, self.spans[-1].high
        ends = dict.fromkeys(end for pair in self.stops for end in pair)
        return [end for end in ends if not any(is_same(end, each) for each in outer)]

    def threshold(self, is_stop: Callable[[ActionName], bool] = lambda name: name == STOP) -> End:
        """The lowest score to stop on, if play is proved to go on below it and stop from there."""
        stops = [any(map(is_stop, span.actions)) for span in self.spans]
        if self.is_proved and stops[-1] and stops == sorted(stops):
            return self.spans[stops.index(True)].low
        return None


@dataclass(frozen=True)
class Strategy:
    """A span lies wholly below, at or above any score to beat."""

    axis: str | None  # None if no number decides, so that each line has one span
    fields: tuple[str, ...]  # that tell the lines apart
    lines: list[Line]
    stop_above: Number | None = None  # stopping is best above it, even where no line says so
    stop: ActionName = STOP
    # With continuous draws, several seats have lines only for a player who is ahead.
    is_continuous: bool = False
    opening: tuple[str, ...] = ()  # and these are best on the starting score, if it has a choice

    @property
    def is_stop_or_draw(self) -> bool:
        names = (name for line in self.lines for span in line.spans for name in span.actions)
        return self.axis == SCORE and all(name in (STOP, DRAW, MIX) for name in names)
