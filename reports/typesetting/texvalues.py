"""``values.tex``: every named value, for a paper of the user's own."""

import re
import textwrap
from collections.abc import Iterable, Mapping

from derive import decimals, digits
from derive.certified import Certified, shorter
from derive.decimals import Value
from derive.inputs import read_number
from reports.typesetting import render, typeset

_DIGITS_IN_ALL = 1_000_000  # more would crowd TeX's memory
_UNBROKEN = 40


def document(values: Mapping[str, Value], asked: int) -> str:
    places = min(asked, typeset.BLOCK_PLACES, _DIGITS_IN_ALL // len(values))
    rows = [(name, _exact(value), _decimal(value, places)) for name, value in values.items()]
    template = render.environment().get_template("formats/values.j2")
    return template.render(rows=rows, places=places, spellings=_spellings(values)) + "\n"


def _spellings(names: Iterable[str]) -> dict[str, str]:
    """Other ways to write each setting: with decimals, and with its parameters in reverse.

    >>> _spellings(["d20.value", "d20.value[cost=1/2]"])
    {'[cost=0.5]': '[cost=1/2]'}
    """
    found = {}
    for setting in dict.fromkeys(name.partition("[")[2][:-1] for name in names if "[" in name):
        for text in setting, re.sub(r"-?\d+/\d+", _as_decimal, setting):
            for typed in text, ",".join(reversed(text.split(","))):
                if typed != setting:
                    found[f"[{typed}]"] = f"[{setting}]"
    return found


def _as_decimal(fraction: re.Match[str]) -> str:
    value = read_number(fraction[0], "setting").value
    return decimals.decimal(value, _UNBROKEN) if decimals.ends(value, _UNBROKEN) else fraction[0]


def _exact(value: Value) -> str | None:
    """Empty for a certified value, which has no exact form, and None for one too long for TeX."""
    if isinstance(value, Certified):
        return ""
    text = digits.ratio(value)
    if len(text) > 2 * typeset.BLOCK_PLACES:
        return None
    if value.denominator == 1 or digits.is_long(value):
        return rf"\result@show{{{_in_groups(text)}}}"
    return rf"\ensuremath{{{digits.tex(value)}}}"


def _decimal(value: Value, places: int) -> str | None:
    if isinstance(value, Certified):
        text = str(shorter(value, places))
    else:
        text = digits.decimal(value, 0 if isinstance(value, int) else places)
    return _in_groups(text) if len(text) <= 2 * typeset.BLOCK_PLACES else None


def _in_groups(text: str) -> str:
    """A line of text can break at a space, and the macros that compute with digits skip it."""
    if len(text) <= _UNBROKEN:
        return text
    first = text.find(".") + 6 if "." in text[:_UNBROKEN] else 5
    groups = [text[:first], *(text[at : at + 5] for at in range(first, len(text), 5))]
    return textwrap.fill(" ".join(groups), break_on_hyphens=False)
