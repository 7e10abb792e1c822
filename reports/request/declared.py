"""The parameters of the built-in games and the options of a report.

The command's flags, the stored request and the report's "how to repeat" all read these.
"""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from derive import inputs, limits
from derive.errors import InputError
from derive.exact import to_fraction
from derive.inputs import quote, suggest
from derive.parameters import Parameter, whole

FORMATS = ("md", "tex", "html", "pdf", "fragment")
_ALIASES = {"markdown": "md", "latex": "tex"}


def _digits(value: Any) -> int:
    return inputs.decimal_places(inputs.whole("digits", value, least=1))


def _cost(value: Any) -> Fraction:
    if isinstance(value, str):
        inputs.doubt_points(value, "cost")
    return to_fraction(inputs.cost(value))


def _table_sizes(value: inputs.lists.Values) -> tuple[inputs.lists.Number, ...]:
    def size(place: str, given: Any) -> int:
        players = inputs.whole(place, given, least=1)
        limits.PLAYERS_DIGITS.check_bits(place, players.bit_length())
        return players

    return tuple(sorted(inputs.lists.read("players", value, size, limits.TABLE_SIZES)))


def _seed(value: Any) -> int:
    seed = inputs.whole("seed", value, least=0)
    limits.SEED_DIGITS.check_bits("seed", seed.bit_length())
    return seed


def some_of(known: Sequence[str], noun: str, value: str | Iterable[str]) -> tuple[str, ...]:
    """The words that were given, in the order of ``known``."""
    is_one = isinstance(value, str) or not isinstance(value, Iterable)
    typed = str(value) if is_one else ",".join(map(str, value))
    names = {_ALIASES.get(name, name) for name in re.findall(r"[^\s,.]+", typed.lower())}
    for name in sorted(names or {""}):
        if name not in known:
            raise InputError(f"{noun}s", f"unknown {noun} {quote(name)}. {suggest(name, known)}")
    return tuple(name for name in known if name in names)


BUILT_IN: dict[str, tuple[Parameter, ...]] = {
    "new21": (
        whole("n", 21, least=0, symbol="N", meaning="the highest final score that counts."),
        whole("k", 17, least=0, symbol="K", meaning="draw while the score is below this."),
        whole("max_points", 10, least=1, symbol="W", meaning="the largest draw."),
    ),
    "d20": (
        whole("sides", 20, least=1, symbol="S", meaning="the sides of the die."),
        Parameter(
            "cost",
            "1",
            _cost,
            symbol="C",
            meaning="the cost of a re-roll, such as 0.5 or 1/3.",
        ),
    ),
    "blackjack": (
        Parameter(
            "players",
            "1..5",
            _table_sizes,
            inputs.lists.write,
            symbol="LIST",
            meaning="table sizes, such as 2..4,10.",
            is_list=True,
        ),
    ),
}
OPTIONS = (
    Parameter(
        "digits", "30", _digits, symbol="D", meaning="Decimal places. Without it, text has 6 or 12."
    ),
    Parameter("seed", "0", _seed, symbol="N", meaning="The seed of the simulations."),
    Parameter(
        "formats",
        "md,tex,html",
        partial(some_of, FORMATS, "format"),
        ",".join,
        symbol="LIST",
        meaning="Any of md, tex, html, pdf and fragment.",
        is_list=True,
    ),
)

GAME_OF = {parameter.name: game for game, own in BUILT_IN.items() for parameter in own}
DECLARED = {p.name: p for group in (*BUILT_IN.values(), OPTIONS) for p in group}


def flag(name: str) -> str:
    return "--format" if name == "formats" else "--" + name.replace("_", "-")
