"""Numbers and SymPy expressions as a report shows them."""

import re
import textwrap
from fractions import Fraction
from typing import Any

from derive import decimals, digits
from derive.certified import Certified, scientific, shorter
from derive.decimals import Places, Value, places_for
from reports.typesetting.markup import Math

LINE_PLACES = 30  # a longer number is set in groups
TABLE_PLACES = 100  # in several lines
BLOCK_PLACES = 10_000  # a longer number is whole only in results.json
_GREEK = re.compile(
    "alpha|beta|[Gg]amma|[Dd]elta|epsilon|zeta|eta|[Tt]heta|iota|kappa|Lambda|mu|nu|[Xx]i|[Pp]i|rho"
    "|[Ss]igma|tau|[Uu]psilon|phi|chi|[Pp]si|[Oo]mega"
)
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


def functions(*terms: Any) -> set[str]:
    """The names of those in SymPy's terms, some of which may be None."""
    from sympy import Function

    calls = (call for term in terms if term is not None for call in term.atoms(Function))
    return {type(call).__name__ for call in calls}


def decimal(value: Value, places: Places) -> str:
    """Rounded digits that fit in a line, as TeX."""
    places = places_for(value, places)
    text = None
    if _is_large(value):
        figures = min(places + 1, _LARGE_FIGURES)
        text = (
            scientific(value, figures)
            if isinstance(value, Certified)
            else digits.scientific(value, figures)
        )
    return digits.tex_decimal(text or decimals.decimal(value, min(places, LINE_PLACES)))


def equals(value: Value, places: Places) -> str:
    """The right-hand side of a formula: the exact form if it is short, and then the digits."""
    places = places_for(value, places)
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


def cell(value: Value, places: Places = 0) -> str:
    """A table's entry. Plain digits stay plain text."""
    places = min(places_for(value, places), TABLE_PLACES)
    if isinstance(value, int):
        text = tex(value)
    elif _is_large(value):
        text = decimal(value, places)
    else:
        text = _in_lines(digits.tex_decimal(_to_every_place(value, places)))
    return text if re.fullmatch(r"[\d.]+", text) else Math(text)


def _to_every_place(value: Value, places: int) -> str:
    if isinstance(value, Certified):
        return decimals.decimal(value, places)
    return digits.readable(value, places)


def _in_lines(number: str) -> str:
    whole, _, tail = number.partition(".")
    if not tail.isdecimal() or len(tail) <= LINE_PLACES + 1:  # a half gets one more
        return number
    lines = (r"\,".join(textwrap.wrap(line, 5)) for line in textwrap.wrap(tail, LINE_PLACES))
    body = rf" \\ \phantom{{{whole}.}}".join(lines)
    return rf"\begin{{array}}{{l}} {whole}.{body} \end{{array}}"


def name(typed: str, taken: str = "") -> str:
    r"""A user's name for a number, in TeX. A letter that is ``taken`` keeps the type of code.

    >>> print(*(name(typed, "s") for typed in ("beta", "mu_1", "p2", "s", "max_bet")))
    \beta \mu_{1} p_{2} \mathtt{s} \mathit{max\_bet}
    """
    stem, index = re.findall(r"^(.+?)(?:_?(\d+))?$", typed)[0]
    if _GREEK.fullmatch(stem):
        symbol = "\\" + stem
    elif len(stem) == 1:
        symbol = rf"\mathtt{{{stem}}}" if stem in taken else stem
    else:
        return r"\mathit{" + typed.replace("_", r"\_") + "}"
    return f"{symbol}_{{{index}}}" if index else symbol


def is_greek(typed: str) -> bool:
    return bool(_GREEK.fullmatch(typed.rstrip("0123456789").removesuffix("_")))


def inexact(value: float, figures: int) -> str:
    """A table's entry for a float, to significant figures."""
    text = f"{value:#.{figures}g}".replace(".e", "e").rstrip(".") if value else "0"
    return Math(digits.tex_decimal(re.sub(r"e\+?(-?)0*", r"e\1", text)))


def quality(value: Value) -> str:
    """The word for what ``equals`` shows."""
    if isinstance(value := decimals.as_known(value), Certified):
        return "certified"
    return "correctly rounded" if value.denominator > 1 and digits.is_long(value) else "exact"


def needs_block(value: Value, places: Places) -> bool:
    """Whether ``equals`` leaves out digits that were asked for."""
    places = places_for(value, places)
    value = decimals.as_known(value)
    if not isinstance(value, Certified) and value.denominator == 1:
        return digits.is_long(value)
    return _is_large(value) or (places > LINE_PLACES and not decimals.ends(value, LINE_PLACES))


def block_places(value: Value, places: Places) -> int:
    """How many places ``block`` gives."""
    places = places_for(value, places)
    places = min(places, BLOCK_PLACES)
    return shorter(value, places).digits if isinstance(value, Certified) else places


def block(value: Value, places: Places) -> list[str]:
    """Lines of digits in groups of ten."""
    places = places_for(value, places)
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
