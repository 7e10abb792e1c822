"""Commas that could stand within a number, as in 1,500 and 2,5, or between two."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.inputs import describe, listing

RUN = re.compile(r"(?<![\w.])-?\d[\d.]*+(?:,\d[\d.]*+)++")
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?")
DECIMAL = re.compile(r"-?\d+,\d+")

_SMALL_THOUSANDS_IN_A_ROW = re.compile(r"-?[1-9]\d?,\d{3}(?:,[1-9]\d?,\d{3})+")
_PAIR = re.compile(r"(-?\d+),\1")
_MARKS = re.compile(r"[(\[{]|[)\]}]|,(?!\s*+[)\]}])")
_NAMES_A_FACE = re.compile(r"\s*+=(?!=)")
_NEAR = 12  # characters before a bracket that can hold the name of a function


class Doubt(NamedTuple):
    place: int  # in the text
    problem: str


def doubts(text: str) -> Iterator[Doubt]:
    """Each run of digits and commas that is a valid list, and valid with fewer items too.

    A list of one is no reading, so (1,100) and [1,2,3] have only one.
    """
    brackets, commas = _brackets(text)
    runs = list(RUN.finditer(text))
    unpaired = [run for run in runs if not _PAIR.fullmatch(run[0])]
    if len(runs) - len(unpaired) > 1:  # cards in pairs, as in [1,1, 2,2], are never 1.1 and 2.2
        runs = unpaired
    for run in runs:
        opening = brackets.get(run.start() + run[0].index(","))
        if opening is None or _NAMES_A_FACE.match(text, run.end()):
            continue
        has_other_items = commas[opening] > run[0].count(",")
        if _is_call(text, opening):  # two plain numbers side by side make no sense in min or max
            is_doubtful = commas[opening] > 1 and not _is_whole(text, run)
        elif has_other_items:
            is_doubtful = bool(as_one_number(run[0]))
        else:
            is_doubtful = bool(_SMALL_THOUSANDS_IN_A_ROW.fullmatch(run[0]))
        if is_doubtful:
            yield Doubt(run.start(), _problem(run[0]))


def as_one_number(run: str) -> list[str]:
    """The ways to write the run without its commas.

    >>> as_one_number("1,500"), as_one_number("2,5"), as_one_number("1,000")
    (['1500', '1.500'], ['2.5'], ['1000'])
    """
    readings = [run.replace(",", "")] if THOUSANDS.fullmatch(run) else []
    if DECIMAL.fullmatch(run) and not (readings and run.endswith(",000")):
        readings.append(run.replace(",", "."))
    return readings


def _problem(run: str) -> str:
    apart = describe(run.replace(",", ", "))
    joined = listing(map(describe, as_one_number(run)), "or") if as_one_number(run) else ""
    return (
        f"a comma in {describe(run)} could separate numbers or stand within one. "
        f'Write "{apart}" with spaces, or {joined or "each number"} without a comma.'
    )


def _brackets(text: str) -> tuple[dict[int, int], dict[int, int]]:
    """The bracket that each comma is in, and how many each bracket holds, all by their places."""
    brackets: dict[int, int] = {}
    commas: dict[int, int] = {}
    opened: list[int] = []
    for mark in _MARKS.finditer(text):
        if mark[0] in "([{":
            opened.append(mark.start())
            commas[mark.start()] = 0
        elif opened and mark[0] == ",":
            brackets[mark.start()] = opened[-1]
            commas[opened[-1]] += 1
        elif opened:
            opened.pop()
    return brackets, commas


def _is_call(text: str, opening: int) -> bool:
    return bool(re.search(r"\b(min|max) ?$", text[max(opening - _NEAR, 0) : opening]))


def _is_whole(text: str, run: re.Match[str]) -> bool:
    """Whether the run is all that its brackets hold."""
    return text[run.start() - 1] == "(" and text[run.end() : run.end() + 1] == ")"
