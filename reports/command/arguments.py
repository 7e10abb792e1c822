"""The command's arguments, as a shell delivers them."""

import inspect
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from derive.errors import InputError
from derive.inputs import one_line, quote
from reports.request import DECLARED, GAME_OF, flag
from reports.request.document import PARTS

_GAME_HELP = "new21, d20, blackjack, a shipped example or a .toml or .py file."
_OUT = "out"

Texts = list[str] | None  # one for each time that the option is given
Command = TypeVar("Command", bound=Callable[..., None])

NoLimits = Annotated[
    bool, typer.Option("--no-limits", help="Lift the limits on a game's size, and wait.")
]
Out = Annotated[
    Texts, typer.Option(metavar="DIR", help=f"The folder to write to.  [default: {_OUT}]")
]
Set = Annotated[
    Texts,
    typer.Option(
        "--set",
        metavar="NAME=VALUES",
        help="A parameter of any game: 2, 1,2,5, 6..20 or 0..3:1/4. It can be repeated.",
    ),
]
Formula = Annotated[
    Texts,
    typer.Option(metavar="NAME=LOW..HIGH", help="The value as an exact formula in a parameter."),
]
Title = Annotated[Texts, typer.Option(metavar="TEXT", help="The report's title.")]
Author = Annotated[Texts, typer.Option(metavar="TEXT", help="Its author.")]
Date = Annotated[Texts, typer.Option(metavar="TEXT", help="Its date, as typed.")]
Parts = Annotated[
    Texts,
    typer.Option(metavar="LIST", help=f"What to print: any of {', '.join(PARTS)}.  [default: all]"),
]
Math = Annotated[
    Texts,
    typer.Option(
        metavar="github|dollars",
        help="Markdown for GitHub, or for pandoc, Quarto and Jupyter.  [default: github]",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, like results.json.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV, with a row for each setting.")]
Strategy = Annotated[bool, typer.Option("--strategy", help="Print the whole strategy table.")]

Game = Annotated[str, typer.Argument(metavar="GAME", help=_GAME_HELP)]
Games = Annotated[list[str] | None, typer.Argument(metavar="GAME", help=_GAME_HELP)]
Claims = Annotated[
    list[str],
    typer.Argument(metavar="NAME=FIGURE", help="Figures, and any game files that they are from."),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A report's folder.")]
Programs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE.py", help="The Python games that it was built from."),
]
Example = Annotated[str | None, typer.Argument(metavar="NAME", help="The one to print.")]


def taking(*option_names: str) -> Callable[[Command], Command]:
    """Give a command's ``**given`` a flag for each built-in parameter, and for these options."""

    def decorate(command: Command) -> Command:
        first, *rest, _ = inspect.signature(command).parameters.values()
        flags = map(_flag_for, [*GAME_OF, *option_names])
        # Typer reads the signature, and calls by name.
        vars(command)["__signature__"] = inspect.Signature([first, *flags, *rest])
        return command

    return decorate


def _flag_for(name: str) -> inspect.Parameter:
    declared = DECLARED[name]
    game = f"{GAME_OF[name]}: " if name in GAME_OF else ""
    text = f"{game}{declared.meaning}  [default: {declared.default}]"
    # Every value arrives as text, so that one reader gives all the errors.
    kind = Annotated[Texts, typer.Option(flag(name), metavar=declared.symbol, help=text)]
    return inspect.Parameter(
        name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=kind
    )


def options(given: Mapping[str, Texts]) -> dict[str, Any]:
    """The flags that were given. Of a repeated one, lists add up, and otherwise the last counts."""
    lists = [name for name, declared in DECLARED.items() if declared.is_list] + ["parts"]
    return {
        name: ", ".join(texts) if name in lists else texts[-1]
        for name, texts in given.items()
        if texts
    }


def folder(out: Texts) -> Path:
    return Path(out[-1] if out else _OUT)


def rejoined(arguments: list[str]) -> list[str]:
    """Undo the shell's splitting of an unquoted list, as in --players 2, 4, 8."""
    joined: list[str] = []
    for argument in arguments:
        if joined[1:] and _goes_on(joined[-2], joined[-1], argument):
            joined[-1] += f" {argument}"
        else:
            joined.append(argument)
    return joined


def _goes_on(option: str, start: str, word: str) -> bool:
    """Whether a word is the rest of an option's value, as in --set cost = 1, 2."""
    if option == "--players":
        return bool(re.fullmatch(r"[\d.,]+(-[\d,]*)?|-\d*", word))
    if option in ("--parts", "--format"):
        return start.endswith(",") and word[:1].isalpha()
    if option not in ("--set", "--formula"):
        return False
    if start.endswith(("=", ",", "..", ":", " to")):
        return bool(re.match(r"-?\.?\d|\w+=", word))
    return word == "to" or bool(re.match(r"[=,:]|\.\.(?!/)|[\d./]+$", word))


def is_file(claim: str) -> bool:
    return claim.lower().endswith((".toml", ".py"))


def figures(claims: list[str]) -> list[tuple[str, str]]:
    """Names and figures, even where the shell has split d20.value = 15 1/6 into words."""
    text = re.sub(r"\[.*?\]", lambda setting: "".join(setting[0].split()), " ".join(claims))
    words = re.sub(r"\s*=\s*", "=", text).split()
    pairs: list[tuple[str, str]] = []
    for word in words or [""]:
        if claim := re.fullmatch(r"([^=\[]*(?:\[.*?\])?)=(.*)", word):
            pairs.append((one_line(claim[1]), claim[2]))
        elif pairs and (word in ("x", "X") or not word[0].isalpha()):
            pairs[-1] = pairs[-1][0], f"{pairs[-1][1]} {word}"
        else:
            raise InputError("NAME=FIGURE", f"{quote(word)} has no figure. Write d20.value=15.17.")
    return pairs
