"""The lines of a strategy from the verdicts: ranges of scores whose ends are exact or certified."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from flint import fmpq

from derive.algebra.piecewise import ONE, ZERO, interval
from derive.algebra.polynomials import Limit
from derive.algebra.signs import Signed, joined
from derive.certified import Certified, Enclosure
from derive.exact import to_fraction
from derive.games.continuous.verdicts import Verdict, Verdicts, width
from derive.games.language import DRAW, STOP
from derive.games.solved import Value
from derive.games.strategy import DRAWS, SEAT, Cases, Line, Span, stop_name

_ACTIONS = {Verdict.DRAW: (DRAW,), Verdict.STOP: (STOP,)}
_ROUGH_PLACES = 6


def thresholds(lines: list[Line], players: int) -> dict[str, Value]:
    """Where to stop, by names such as "stop_at.draw.2", "stop_from.1" and "stop_to.1"."""
    named: dict[str, Value] = {}
    for seat, group in groupby(lines, lambda line: line.seat if players > 1 else None):
        own = list(group)
        for line in own:
            counts: list[int | None] = [None] if len(own) == 1 else []
            if len(own) > 1 or len(line.draws) > 1:
                counts += line.draws
            for kind, end in _named_ends(line):
                named |= {stop_name(kind, seat=seat, draws=draws): end for draws in counts}
    return named


def _named_ends(line: Line) -> Iterator[tuple[str, Value]]:
    if line.threshold() is not None:
        yield "stop_at", line.threshold()
    elif line.is_proved:
        for number, (low, high) in enumerate(line.stops, start=1):
            ends = (f"stop_from.{number}", low), (f"stop_to.{number}", high)
            yield from ((name, end) for name, end in ends if end is not None)


class _Range(NamedTuple):
    low: Enclosure | None
    high: Enclosure | None
    verdict: int


def lines(
    seat: int, play: Verdicts, narrow: fmpq, number: Callable[[Enclosure], Certified]
) -> Iterator[Line]:
    """Stages share a line if their ends agree to within ``narrow``. Each end then holds for all."""

    def end(ends: Enclosure | None) -> Value | None:
        if ends is None:
            return None
        return to_fraction(ends[0]) if ends[0] == ends[1] else number(ends)

    model = play.model
    groups: list[tuple[range, list[_Range]]] = []
    covered = barred = ZERO  # a line must not cover a score that one of its stages has no choice on
    for draws, stretches in enumerate(play.stages, start=1):
        if not (ranges := _ranges(stretches, narrow, model.law.scale)):
            continue
        if model.horizon is not None and stretches[-1].high == model.horizon:
            is_tie = ranges[-1].verdict == Verdict.TIE
            if is_tie and not model.checked.ties_above(model.horizon, draws):
                ranges.append(_Range(ranges[-1].high, None, Verdict.STOP))
            ranges[-1] = ranges[-1]._replace(high=None)
        reach = interval(*model.reach(draws, None)) * interval(None, model.horizon)
        own = interval(stretches[0].low, stretches[-1].high)
        without = reach * (ONE - own)
        covered = covered + own
        barred = barred + without
        is_next = groups and groups[-1][0].stop == draws and not covered * barred
        if is_next and (shared := _shared(groups[-1][1], ranges, 4 * narrow)):
            groups[-1] = range(groups[-1][0].start, draws + 1), shared
        else:
            groups.append((range(draws, draws + 1), ranges))
            covered = own
            barred = without
    for counts, ranges in groups:
        spans = [
            Span(end(low), end(high), _ACTIONS.get(Verdict(v), (STOP, DRAW)), v != Verdict.CLOSE)
            for low, high, v in ranges
        ]
        is_open = model.repeats and counts[-1] == len(play.stages)
        after = Cases(numbers=(counts[0], counts[-1]), is_open=is_open)
        yield Line({SEAT: Cases(numbers=(seat, seat)), DRAWS: after}, spans)


def _ranges(stretches: list[Signed], narrow: fmpq, scale: fmpq) -> list[_Range]:
    """A narrow doubt between two verdicts is their common end, or if they agree, a tangency.

    One beside a single verdict may hide a change of play, so that end is not exact either.
    """
    parts = joined(_widened(stretches, narrow, scale))
    ranges: list[_Range] = []
    start = None
    for before, part, after in zip([None, *parts], parts, [*parts[1:], None], strict=False):
        if part.sign:
            ranges.append(_Range(start or _point(part.low), _point(part.high), part.sign))
            start = None
        elif before and after and (before.high, part.high) == (part.low, after.low):
            start = _around(part)
            ranges[-1] = ranges[-1]._replace(high=start)
            if before.sign == after.sign and before.sign in _ACTIONS:
                ranges.append(_Range(start, start, Verdict.CLOSE if width(part) else Verdict.TIE))
        elif before and before.high == part.low:
            ranges[-1] = ranges[-1]._replace(high=_around(part))
        elif after and part.high == after.low:
            start = _around(part)
        elif width(part):  # a choice that is all in doubt is a choice all the same
            ranges.append(_Range(_point(part.low), _point(part.high), Verdict.CLOSE))
    return ranges


def _around(sliver: Signed) -> Enclosure:
    assert sliver.low is not None
    return sliver.low - width(sliver), sliver.low + 2 * width(sliver)


def _widened(stretches: list[Signed], narrow: fmpq, scale: fmpq) -> list[Signed]:
    """The same, but a doubt that did not get narrow is a close call between short decimals."""
    step = fmpq(10) ** (len(str(scale.p)) - len(str(scale.q)) - _ROUGH_PLACES)
    parts = list(stretches)
    for index, part in enumerate(stretches):
        if part.sign or width(part) <= narrow:
            continue
        assert part.low is not None
        assert part.high is not None
        low = (part.low / step).floor() * step
        high = (part.high / step).ceil() * step
        before = parts[index - 1]
        after = parts[(index + 1) % len(parts)]
        if before.high == part.low and (before.low is None or before.low < low):
            parts[index - 1] = before._replace(high=low)
            part = part._replace(low=low)
        if after.low == part.high and (after.high is None or high < after.high):
            parts[index + 1] = after._replace(low=high)
            part = part._replace(high=high)
        parts[index] = part._replace(sign=Verdict.CLOSE)
    return parts


def _point(place: Limit) -> Enclosure | None:
    return None if place is None else (place, place)


def _shared(one: list[_Range], other: list[_Range], narrow: fmpq) -> list[_Range] | None:
    """Ranges that hold for both stages. An exact outermost end only says which scores can occur."""
    if [part.verdict for part in one] != [part.verdict for part in other]:
        return None
    ends = [[end for part in ranges for end in part[:2]] for ranges in (one, other)]
    merged: list[Enclosure | None] = []
    for place, pair in enumerate(zip(*ends, strict=True)):
        a, b = pair
        is_outermost = place in (0, len(ends[0]) - 1)
        if is_outermost and all(end is None or end[0] == end[1] for end in pair):
            merged.append((max if place else min)(pair) if a and b else None)
        elif a and b and (hull := _hull(a, b))[1] - hull[0] <= narrow:
            merged.append(hull)
        else:
            return None
    return [_Range(merged[2 * i], merged[2 * i + 1], part.verdict) for i, part in enumerate(one)]


def _hull(one: Enclosure, other: Enclosure) -> Enclosure:
    """An exact end is kept strictly inside."""
    low = min(one[0], other[0])
    high = max(one[1], other[1])
    margin = high - low if one[0] == one[1] or other[0] == other[1] else 0
    return low - margin, high + margin
