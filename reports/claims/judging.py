"""Verdicts on published figures, at the precision to which each is written."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from flint import fmpq, fmpz

from derive import digits, inputs
from derive.certified import Certified
from derive.errors import InputError
from derive.exact import to_fmpq
from derive.inputs import Amount, Written, describe, quote, read_number

Verdict = Literal["exact", "correctly rounded", "truncated", "wrong"]


class Undecided(InputError):
    """The truth is not known to enough digits for a verdict."""


@dataclass(frozen=True)
class Judgement:
    """A verdict, and the ``right`` figure in the same form.

    For a wrong figure, ``first_difference`` is the decimal place of the first wrong digit (0 for
    the units, -1 for the tens), and ``slip`` names a dropped or swapped digit that explains it.
    """

    verdict: Verdict
    right: str
    first_difference: int | None = None
    slip: str | None = None

    @property
    def ok(self) -> bool:
        return self.verdict != "wrong"

    def __str__(self) -> str:
        if self.verdict == "truncated":
            return f"truncated. Rounded, it is {self.right}."
        if self.ok:
            return f"{self.verdict}."
        sentences = [f"wrong. The right figure is {self.right}."]
        if (place := self.first_difference) is not None:
            where = f"decimal place {place}" if place > 0 else f"digit {1 - place} before the point"
            sentences.append(f"The first digit that differs is {where}.")
        return " ".join(sentences + ([f"It looks like {self.slip}."] if self.slip else []))


def judge(figure: str, truth: Amount | Certified) -> Judgement:
    """Judge a figure as it was printed. At an exact half, either neighbour is correctly rounded.

    >>> print(judge("15.16", "91/6"))
    truncated. Rounded, it is 15.17.
    >>> judge("$15.67", "91/6").slip
    '15.167 with a 1 dropped'
    """
    written = read_figure(figure, "figure")
    if isinstance(truth, Certified):
        lower, upper = to_fmpq(truth.lower), to_fmpq(truth.upper)
    else:
        lower = upper = inputs.exact("truth", truth)
    value, places, unit = to_fmpq(written.value), written.places, ""
    if written.percent:
        value, lower, upper, unit = 100 * value, 100 * lower, 100 * upper, "%"
        places = None if places is None else places - 2
    known = _Truth(lower, upper, figure)
    if places is None:
        return _judge_fraction(value, known, unit)
    return _judge_decimal(value, places, known, unit)


def read_figure(figure: str, place: str) -> Written:
    if not isinstance(figure, str):
        raise InputError(place, f"must be text, so that its precision shows, not {quote(figure)}.")
    return read_number(figure.strip().lstrip("≈~").removesuffix("...").removesuffix("…"), place)


@dataclass(frozen=True)
class _Truth:
    """A value that is either exact or strictly between its bounds."""

    lower: fmpq
    upper: fmpq
    figure: str

    def truncated(self, places: int) -> fmpz:
        scale = fmpq(10) ** places
        return (
            _towards_zero(self.lower * scale) if self.lower == self.upper else self._floor(scale, 0)
        )

    def rounded(self, places: int) -> fmpz:
        if self.lower == self.upper:
            return digits.rounded_units(self.lower, places)
        return self._floor(fmpq(10) ** places, fmpq(1, 2))

    def undecided(self) -> Undecided:
        return Undecided("figure", f"judging {quote(self.figure)} needs more digits of the truth.")

    def _floor(self, scale: fmpq, shift: fmpq | int) -> fmpz:
        units = (self.lower * scale + shift).floor()
        if self.upper * scale + shift > units + 1:
            raise self.undecided()
        return units


def _judge_decimal(value: fmpq, places: int, truth: _Truth, unit: str) -> Judgement:
    def show(units: fmpz, places: int) -> str:
        return digits.point(units * fmpz(10) ** max(-places, 0), max(places, 0))

    units, rounded = digits.rounded_units(value, places), truth.rounded(places)
    given, right = show(units, places), show(rounded, places)
    exact = truth.lower == truth.upper
    if exact and value == truth.lower:
        return Judgement("exact", right + unit)
    if units == rounded or (exact and abs(value - truth.lower) * fmpq(10) ** places == fmpq(1, 2)):
        return Judgement("correctly rounded", given + unit)
    if units == truth.truncated(places):
        return Judgement("truncated", right + unit)
    readings = [right, show(truth.truncated(places), places)]
    with suppress(Undecided):
        readings += [show(cut(places + 1), places + 1) for cut in (truth.rounded, truth.truncated)]
    return Judgement("wrong", right + unit, _first_difference(given, right), _slip(given, readings))


def _judge_fraction(value: fmpq, truth: _Truth, unit: str) -> Judgement:
    if truth.lower == value == truth.upper:
        return Judgement("exact", digits.ratio(value) + unit)
    if truth.lower < value < truth.upper:
        raise truth.undecided()
    # Enough places to show the two apart.
    gap = max(truth.lower - value, value - truth.upper) or truth.upper - truth.lower
    places = max(gap.q.bit_length() - gap.p.bit_length(), 0) * 31 // 100 + 3
    given = digits.point(_towards_zero(value * fmpz(10) ** places), places)
    place = _first_difference(given, digits.point(truth.truncated(places), places))
    if truth.lower != truth.upper:
        return Judgement("wrong", digits.point(truth.rounded(places), places) + unit, place)
    slip = _slip(digits.ratio(value), [digits.ratio(truth.lower)])
    return Judgement("wrong", digits.ratio(truth.lower) + unit, place, slip)


def _first_difference(given: str, right: str) -> int | None:
    """None if only the sign differs. Both have the same number of places."""
    width = max(len(given), len(right))
    one, other = (text.lstrip("-").rjust(width, "0") for text in (given, right))
    if one == other:
        return None
    same = _common_length(one.replace(".", ""), other.replace(".", ""))
    return same - len(one.partition(".")[0]) + 1


def _slip(given: str, readings: list[str]) -> str | None:
    for reading in readings:
        at = _common_length(given, reading)
        pair = reading[at : at + 2]
        if pair[:1].isdigit() and reading[:at] + reading[at + 1 :] == given:
            article = "an" if pair[0] == "8" else "a"
            return f"{describe(reading)} with {article} {pair[0]} dropped"
        if re.fullmatch(r"\d\.?\d", swapped := reading[at : at + 2 + ("." in pair)]) and (
            reading[:at] + swapped[::-1] + reading[at + len(swapped) :] == given
        ):
            return f"{describe(reading)} with the {swapped[0]} and the {swapped[-1]} swapped"
    return None


def _towards_zero(value: fmpq) -> fmpz:
    return value.floor() if value > 0 else value.ceil()


def _common_length(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
