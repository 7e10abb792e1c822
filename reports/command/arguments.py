"""The command's arguments, as a shell delivers them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from derive.errors import InputError, note
from derive.inputs import one_line, quote
from reports.request import DEFAULTS, flag
from reports.request.options import read_formats
from reports.request.players import read as read_players

_GAME_HELP = "new21, d20, blackjack, a shipped example or a .toml file."
_OUT = "out"
_LISTS = {"players": read_players, "formats": read_formats}

Texts = list[str] | None  # one for each time that the option is given


def _option(key: str, metavar: str, text: str) -> Any:
    # Every value arrives as text, so that one reader gives all the errors.
    return typer.Option(flag(key), metavar=metavar, help=f"{text}  [default: {DEFAULTS[key]}]")


N = Annotated[Texts, _option("n", "N", "New 21: the highest final score that counts.")]
K = Annotated[Texts, _option("k", "K", "New 21: draw while the score is below this.")]
Points = Annotated[Texts, _option("max_points", "W", "New 21: the largest draw.")]
Sides = Annotated[Texts, _option("sides", "S", "d20: the sides of the die.")]
Cost = Annotated[Texts, _option("cost", "C", "d20: the cost of a re-roll, such as 0.5 or 1/3.")]
Players = Annotated[Texts, _option("players", "LIST", "Blackjack: table sizes, such as 2..4,10.")]
Digits = Annotated[Texts, _option("digits", "D", "Decimal places.")]
Formats = Annotated[Texts, _option("formats", "LIST", "Any of md, tex, html and pdf.")]
Seed = Annotated[Texts, _option("seed", "N", "The seed of the simulations.")]
Out = Annotated[
    Texts, typer.Option(metavar="DIR", help=f"The folder to write to.  [default: {_OUT}]")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, like results.json.")]

Game = Annotated[str, typer.Argument(metavar="GAME", help=_GAME_HELP)]
Games = Annotated[list[str] | None, typer.Argument(metavar="GAME", help=_GAME_HELP)]
Claims = Annotated[
    list[str],
    typer.Argument(metavar="NAME=FIGURE", help="Figures, and any .toml files that they are from."),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A report's folder.")]
Example = Annotated[str | None, typer.Argument(metavar="NAME", help="The one to print.")]


def options(context: typer.Context) -> dict[str, str]:
    """The options of a request that were given. Of a repeated one, lists add up."""
    return {
        key: _added_up(key, texts) if key in _LISTS else _last(key, texts)
        for key, texts in context.params.items()
        if key in DEFAULTS and texts
    }


def folder(out: Texts) -> Path:
    return Path(_last("out", out or [_OUT]))


def _added_up(key: str, texts: Sequence[str]) -> str:
    together = ", ".join(texts)
    try:
        _LISTS[key](together)
    except InputError as error:  # a later option may be there to overrule a bad one
        return _last(key, texts, f" Together they are refused: {error.problem}")
    return together


def _last(key: str, texts: Sequence[str], reason: str = "") -> str:
    if len(set(texts)) > 1:
        note(flag(key), f"it is repeated, and only the last, {quote(texts[-1])}, counts.{reason}")
    return texts[-1]


def rejoined(arguments: list[str]) -> list[str]:
    """Undo the shell's splitting of an unquoted list, as in --players 2, 4, 8."""
    joined: list[str] = []
    for argument in arguments:
        if joined[-2:-1] == ["--players"] and re.fullmatch(r"[\d.,]+(-[\d,]*)?|-\d*", argument):
            joined[-1] += f" {argument}"
        else:
            joined.append(argument)
    return joined


def figures(claims: list[str]) -> list[tuple[str, str]]:
    """Names and figures, even where the shell has split d20.value = 15 1/6 into words."""
    words = re.sub(r"\s*=\s*", "=", " ".join(claims)).split()
    pairs: list[tuple[str, str]] = []
    for word in words or [""]:
        name, equals, figure = word.partition("=")
        if equals:
            pairs.append((one_line(name), figure))
        elif pairs and not word[0].isalpha():
            pairs[-1] = pairs[-1][0], f"{pairs[-1][1]} {word}"
        else:
            raise InputError("NAME=FIGURE", f"{quote(word)} has no figure. Write d20.value=15.17.")
    return pairs
