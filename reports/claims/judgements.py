"""Verdicts on published figures, at the precision to which each is written."""

import re
from dataclasses import dataclass
from typing import Literal

from flint import fmpq, fmpz

from derive import digits, inputs
from derive.certified import Certified
from derive.errors import InputError, Undecided
from derive.exact import to_fmpq
from derive.inputs import Amount, Written, describe, quote, read_number

Verdict = Literal["exact", "correctly rounded", "truncated", "wrong"]

_FEWEST_FIGURES = 3  # of a truth that is too small to show at the precision of a wrong figure
_MOST_LEADING_ZEROS = 6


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
        lower = to_fmpq(truth.lower)
        upper = to_fmpq(truth.upper)
    else:
        lower = upper = inputs.exact("truth", truth)
    value = to_fmpq(written.value)
    places = written.places
    unit = ""
    if written.percent:
        value = 100 * value
        lower = 100 * lower
        upper = 100 * upper
        unit = "%"
        places = None if places is None else places - 2
    known = _Truth(lower, upper, figure)
    if places is None:
        return _judge_fraction(value, known, unit)
    return _judge_decimal(value, places, known, unit)


def read_figure(figure: str, place: str) -> Written:
    if not isinstance(figure, str):
        raise InputError(place, f"must be text, so that its precision shows, not {quote(figure)}.")
    bare = figure.strip().lstrip("≈~").removesuffix("...").removesuffix("…")
    # A figure is no sum, so 15-1/6 can only be a mixed number.
    return read_number(re.sub(r"(?<=\d) ?[-–] ?(?=\d+ ?/)", " ", bare), place)


@dataclass(frozen=True)
class _Decimal:
    """A count of units in a last place. Negative places are tens, hundreds and so on."""

    units: fmpz
    places: int

    def __str__(self) -> str:
        if self.places >= 0 or self.units == 0:
            return digits.point(self.units, max(self.places, 0))
        return self.scientific()  # trailing zeros would pass for digits of the truth

    @property
    def figures(self) -> int:
        return len(str(abs(self.units)))

    def scientific(self) -> str:
        return f"{digits.point(self.units, self.figures - 1)}e{self.figures - 1 - self.places}"

    def padded(self, places: int) -> str:
        return digits.point(self.units * fmpz(10) ** (places - self.places), places)


@dataclass(frozen=True)
class _Truth:
    """A value that is either exact or strictly between its bounds."""

    lower: fmpq
    upper: fmpq
    figure: str

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    def truncations(self, places: int) -> tuple[fmpz, fmpz]:
        """The least and the most that cutting off the later digits can leave."""
        low, high = (end * fmpq(10) ** places for end in (self.lower, self.upper))
        if self.is_exact:
            return _towards_zero(low), _towards_zero(high)
        return (
            low.floor() if low >= 0 else low.floor() + 1,
            high.ceil() if high <= 0 else high.ceil() - 1,
        )

    def roundings(self, places: int) -> tuple[fmpz, fmpz]:
        """The least and the most that rounding can give."""
        if self.is_exact:
            return (units := digits.rounded_units(self.lower, places)), units
        low, high = (end * fmpq(10) ** places + fmpq(1, 2) for end in (self.lower, self.upper))
        return low.floor(), high.ceil() - 1

    def rounded(self, places: int) -> _Decimal:
        """The truth to these places, or to one more if it cannot be told from half-way."""
        for count in places, places + 1:
            least, most = self.roundings(count)
            if least == most:
                return _Decimal(least, count)
        raise self.undecided()

    def significant(self, figures: int) -> _Decimal | None:
        """The truth to significant figures, if they are known."""
        if self.lower <= 0 <= self.upper:
            return None
        exponent = int(digits.scientific(self.lower, figures).partition("e")[2])
        try:
            return self.rounded(figures - 1 - exponent)
        except Undecided:
            return None

    def readings(self, places: int) -> list[str]:
        """What somebody who had the truth could have written, to these places or one more."""
        return [
            str(_Decimal(least, count))
            for count in (places, places + 1)
            for least, most in (self.roundings(count), self.truncations(count))
            if least == most
        ]

    def is_certainly(self, units: fmpz, candidates: tuple[fmpz, fmpz]) -> bool:
        """True if ``units`` is the only candidate, and False if it is none of them."""
        least, most = candidates
        if least < most and least <= units <= most:
            raise self.undecided()
        return bool(least == units)

    def undecided(self) -> Undecided:
        return Undecided("figure", f"judging {quote(self.figure)} needs more digits of the truth.")


def _judge_decimal(value: fmpq, places: int, truth: _Truth, unit: str) -> Judgement:
    given = _Decimal(digits.rounded_units(value, places), places)
    if truth.is_exact and value == truth.lower:
        return Judgement("exact", f"{given}{unit}")
    is_half = truth.is_exact and abs(value - truth.lower) * fmpq(10) ** places == fmpq(1, 2)
    if is_half or truth.is_certainly(given.units, truth.roundings(places)):
        is_coarse_zero = given.units == 0 and places < 0  # a bare 0 would claim the units
        written = given.scientific() if is_coarse_zero else str(given)
        return Judgement("correctly rounded", written + unit)
    right = truth.rounded(places)
    if truth.is_certainly(given.units, truth.truncations(places)):
        return Judgement("truncated", f"{right}{unit}")
    shown = str(right)
    place = _first_difference(given, right)
    # A figure of the wrong size has a last place that says little or nothing about the truth.
    is_too_coarse = right.units == 0 or (places < 0 and right.figures < given.figures)
    if is_too_coarse and (finer := truth.significant(max(given.figures, _FEWEST_FIGURES))):
        is_tiny = finer.places - finer.figures > _MOST_LEADING_ZEROS
        shown = finer.scientific() if is_tiny else str(finer)
        place = _first_difference(given, finer)
    return Judgement("wrong", shown + unit, place, _slip(str(given), truth.readings(places)))


def _judge_fraction(value: fmpq, truth: _Truth, unit: str) -> Judgement:
    if truth.lower == value == truth.upper:
        return Judgement("exact", digits.ratio(value) + unit)
    if truth.lower < value < truth.upper:
        raise truth.undecided()
    # Enough places to show the two apart.
    gap = max(truth.lower - value, value - truth.upper) or truth.upper - truth.lower
    places = max(gap.q.bit_length() - gap.p.bit_length(), 0) * 31 // 100 + 3
    given = _Decimal(_towards_zero(value * fmpz(10) ** places), places)
    # Bounds on both sides of a round number such as 1/2 are compared as that number.
    place = _first_difference(given, _Decimal(max(truth.truncations(places), key=abs), places))
    if truth.is_exact:
        slip = _slip(digits.ratio(value), [digits.ratio(truth.lower)])
        return Judgement("wrong", digits.ratio(truth.lower) + unit, place, slip)
    right = truth.rounded(places)
    if right.units == 0:
        right = truth.significant(_FEWEST_FIGURES) or right
    return Judgement("wrong", f"{right}{unit}", place)


def _first_difference(given: _Decimal, right: _Decimal) -> int | None:
    """None if only the sign differs."""
    places = max(given.places, right.places, 0)
    texts = [number.padded(places).lstrip("-") for number in (given, right)]
    one, other = (text.rjust(max(map(len, texts)), "0") for text in texts)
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
