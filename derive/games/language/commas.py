"""Commas that could stand within a number, as in 1,500 and 2,5, or between two."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.inputs import THOUSANDS, as_one_number, describe, listing

RUN = re.compile(r"(?<![\w.])-?\d[\d.]*+(?:,\d[\d.]*+)++")
DECIMAL = re.compile(r"-?\d+,\d+")

# A small number between two of three digits, as in 750,1,250, breaks the order of a list.
_SMALL_THOUSANDS = re.compile(r"(?<![\d.])\d{3},[1-9]\d?,\d{3}(?![\d.])")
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
        has_other_items = len(commas[opening]) > run[0].count(",")
        if _is_call(text, opening):  # two plain numbers side by side make no sense in min or max
            is_doubtful = len(commas[opening]) > 1 and not _is_whole(text, run)
        elif has_other_items:
            is_tight = not any(text[at + 1 : at + 2].isspace() for at in commas[opening])
            is_doubtful = bool(THOUSANDS.fullmatch(run[0]) if is_tight else as_one_number(run[0]))
        else:
            is_doubtful = bool(_SMALL_THOUSANDS.search(run[0]))
        if is_doubtful:
            yield Doubt(run.start(), _problem(run[0]))


def _problem(run: str) -> str:
    apart = describe(run.replace(",", ", "))
    joined = listing(map(describe, as_one_number(run)), "or") if as_one_number(run) else ""
    return (
        f"a comma in {describe(run)} could separate numbers or stand within one. "
        f'Write "{apart}" with spaces, or {joined or "each number"} without a comma.'
    )


def _brackets(text: str) -> tuple[dict[int, int], dict[int, list[int]]]:
    """The bracket that each comma is in, and the commas of each bracket, all by their places."""
    brackets: dict[int, int] = {}
    commas: dict[int, list[int]] = {}
    opened: list[int] = []
    for mark in _MARKS.finditer(text):
        if mark[0] in "([{":
            opened.append(mark.start())
            commas[mark.start()] = []
        elif opened and mark[0] == ",":
            brackets[mark.start()] = opened[-1]
            commas[opened[-1]].append(mark.start())
        elif opened:
            opened.pop()
    return brackets, commas


def _is_call(text: str, opening: int) -> bool:
    return bool(re.search(r"\b(min|max) ?$", text[max(opening - _NEAR, 0) : opening]))


def _is_whole(text: str, run: re.Match[str]) -> bool:
    """Whether the run is all that its brackets hold."""
    return text[run.start() - 1] == "(" and text[run.end() : run.end() + 1] == ")"
