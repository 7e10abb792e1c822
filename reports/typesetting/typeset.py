"""Numbers and SymPy expressions as a report shows them."""

import re
from fractions import Fraction
from typing import Any

from derive import decimals, digits
from derive.certified import Certified, scientific, shorter
from derive.decimals import Value
from reports.typesetting.markup import Math

LINE_PLACES = 30  # a longer number is set in groups
BLOCK_PLACES = 10_000  # a longer number is whole only in results.json
_GROUP = 10
_GROUPS_IN_LINE = 5
_LARGE = 10**15
_LARGE_FIGURES = 12
_COMMAND_WIDTH = 72


def tex(value: Any) -> str:
    """An exact number or a SymPy expression, as TeX."""
    if isinstance(value, int | Fraction):
        return digits.tex(value)
    from reports.typesetting import expressions

    return expressions.tex(value)


def decimal(value: Value, places: int) -> str:
    """Rounded digits that fit in a line, as TeX."""
    text = None
    if _is_large(value):
        figures = min(places + 1, _LARGE_FIGURES)
        text = (
            scientific(value, figures)
            if isinstance(value, Certified)
            else digits.scientific(value, figures)
        )
    return digits.tex_decimal(text or decimals.decimal(value, min(places, LINE_PLACES)))


def equals(value: Value, places: int) -> str:
    """The right-hand side of a formula: the exact form if it is short, and then the digits."""
    value = decimals.as_known(value)
    if isinstance(value, Certified):
        shown = decimal(value, places)
        is_bound = shown.startswith(("{<}", "{>}"))
        return shown[1] + shown[3:] if is_bound else rf"\approx {shown}"
    if value.denominator == 1:
        return f"= {tex(value)}"
    is_whole = decimals.ends(value, min(places, LINE_PLACES)) and not _is_large(value)
    rounded = ("= " if is_whole else r"\approx ") + decimal(value, places)
    return rounded if digits.is_long(value) else f"= {tex(value)} {rounded}"


def cell(value: Value, places: int = 0) -> str:
    """A table's entry. Plain digits stay plain text."""
    if isinstance(value, int):
        text = tex(value)
    elif isinstance(value, Certified) or _is_large(value):
        text = decimal(value, places)
    else:
        text = digits.tex_decimal(digits.readable(value, min(places, LINE_PLACES)))
    return text if re.fullmatch(r"[\d.]+", text) else Math(text)


def inexact(value: float, figures: int) -> str:
    """A table's entry for a float, to significant figures."""
    text = f"{value:#.{figures}g}".replace(".e", "e").rstrip(".") if value else "0"
    return Math(digits.tex_decimal(re.sub(r"e\+?(-?)0*", r"e\1", text)))


def quality(value: Value) -> str:
    """The word for what ``equals`` shows."""
    if isinstance(value := decimals.as_known(value), Certified):
        return "certified"
    return "correctly rounded" if value.denominator > 1 and digits.is_long(value) else "exact"


def needs_block(value: Value, places: int) -> bool:
    """Whether ``equals`` leaves out digits that were asked for."""
    value = decimals.as_known(value)
    if not isinstance(value, Certified) and value.denominator == 1:
        return digits.is_long(value)
    return _is_large(value) or (places > LINE_PLACES and not decimals.ends(value, LINE_PLACES))


def block_places(value: Value, places: int) -> int:
    """How many places ``block`` gives."""
    places = min(places, BLOCK_PLACES)
    return shorter(value, places).digits if isinstance(value, Certified) else places


def block(value: Value, places: int) -> list[str]:
    """Lines of digits in groups of ten."""
    text = decimals.decimal(value, min(places, BLOCK_PLACES))
    sign = "-" if text.startswith("-") else ""
    whole, point, tail = text.removeprefix(sign).partition(".")
    if len(whole) > BLOCK_PLACES or "e" in text:
        return []
    lead = len(whole) % _GROUP or _GROUP
    *lines, last = _grouped(sign + whole[:lead], whole[lead:])
    if not point:
        return [*lines, last]
    first, *rest = _grouped(tail[:_GROUP], tail[_GROUP:])
    if len(whole) > _GROUP:
        return [*lines, last + point, first, *rest]
    return [f"{last}.{first}", *(" " * (len(last) + 1) + line for line in rest)]


def _is_large(value: Value) -> bool:
    if isinstance(value, Certified):
        return _is_large(value.lower) or _is_large(value.upper)
    return not -_LARGE < value < _LARGE


def _grouped(first: str, rest: str) -> list[str]:
    groups = [first, *(rest[at : at + _GROUP] for at in range(0, len(rest), _GROUP))]
    return [
        " ".join(groups[at : at + _GROUPS_IN_LINE]) for at in range(0, len(groups), _GROUPS_IN_LINE)
    ]


def command_lines(words: list[str]) -> list[str]:
    """A command in lines that a shell joins up again."""
    lines = [""]
    for word in words:
        if lines[-1] and len(lines[-1]) + len(word) > _COMMAND_WIDTH:
            lines.append("")
        lines[-1] += word + " "
        while len(lines[-1]) > _COMMAND_WIDTH + 1 and "'" not in word:
            lines[-1:] = lines[-1][:_COMMAND_WIDTH], lines[-1][_COMMAND_WIDTH:]
    return [line + "\\" for line in lines[:-1]] + [lines[-1].rstrip()]
