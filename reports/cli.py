"""The ``report`` command."""

import io
import os
import re
import signal
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

import typer

from derive.errors import InputError
from derive.games.files.loading import from_text
from derive.text import describe, one_line, quote, suggest
from reports import (
    building,
    chapters,
    markup,
    progress,
    request,
    results,
    sources,
    terminal,
    verifying,
)
from reports.errors import CheckError, OutputError
from reports.request import DEFAULTS, GAME_OF_OPTION, Request, flag
from reports.truths import Truths

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_GAME_HELP = "new21, d20, blackjack, a shipped example or a .toml file."


def _option(key: str, metavar: str, text: str) -> Any:
    # Every value arrives as text, so that one reader gives all the errors.
    return typer.Option(flag(key), metavar=metavar, help=f"{text}  [default: {DEFAULTS[key]}]")


N = Annotated[str | None, _option("n", "N", "New 21: the highest final score that counts.")]
K = Annotated[str | None, _option("k", "K", "New 21: draw while the score is below this.")]
Points = Annotated[str | None, _option("max_points", "W", "New 21: the largest draw.")]
Sides = Annotated[str | None, _option("sides", "S", "d20: the sides of the die.")]
Cost = Annotated[
    str | None, _option("cost", "C", "d20: the cost of a re-roll, such as 0.5 or 1/3.")
]
Players = Annotated[
    str | None, _option("players", "LIST", "Blackjack: table sizes, such as 2..4,10.")
]
Digits = Annotated[str | None, _option("digits", "D", "Decimal places.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"stopping-games {metadata.version('stopping-games')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """When should I stop? Exact and certified answers for games of chance.

    Example: report build --players 1..5
    """


@app.command()
def build(
    games: Annotated[list[str] | None, typer.Argument(metavar="[GAME]...", help=_GAME_HELP)] = None,
    n: N = None,
    k: K = None,
    max_points: Points = None,
    sides: Sides = None,
    cost: Cost = None,
    players: Players = None,
    digits: Digits = None,
    formats: Annotated[
        str | None, _option("formats", "LIST", "Any of md, tex, html and pdf.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")] = Path("out"),
    seed: Annotated[str | None, _option("seed", "N", "The seed of the simulations.")] = None,
) -> None:
    """Write a report with the answers, their derivations and their checks.

    Example: report build d20 --sides 12 --cost 0.50 --format pdf
    """
    asked = _request(
        games or [],
        n=n,
        k=k,
        max_points=max_points,
        sides=sides,
        cost=cost,
        players=players,
        digits=digits,
        formats=formats,
        seed=seed,
    )
    with progress.shown():
        solved = chapters.of(asked)
        report = building.publish(asked, solved, out)
    _print(chapter.summary(headline=True) + "\n" for chapter in solved)
    figures = [path for path in report.paths if path.parent != out]
    _print(f"Wrote {one_line(str(path))}" for path in report.paths if path.parent == out)
    if figures:
        print(f"Wrote {len(figures)} files in {one_line(str(figures[0].parent))}")
    if building.is_wanted("report.tex", asked) and not all(
        markup.tex_can_set(c.title) for c in solved
    ):
        _note("pdflatex cannot set some characters of a title, so the LaTeX shows their codes.")


@app.command()
def solve(
    game: Annotated[str, typer.Argument(metavar="GAME", help=_GAME_HELP)],
    n: N = None,
    k: K = None,
    max_points: Points = None,
    sides: Sides = None,
    cost: Cost = None,
    players: Players = None,
    digits: Digits = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, like results.json.")] = False,
) -> None:
    """Print the answer and the strategy.

    Example: report solve blackjack --players 7 --digits 50
    """
    asked = _request(
        [game],
        n=n,
        k=k,
        max_points=max_points,
        sides=sides,
        cost=cost,
        players=players,
        digits=digits,
    )
    with progress.shown():
        (chapter,) = chapters.of(asked)
        values = chapters.values([chapter])
        text = (
            results.dumps(asked.to_json(), values, {})
            if as_json
            else chapter.summary(headline=False)
        )
    print(text.rstrip("\n"))


@app.command()
def check(
    claims: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=FIGURE...", help="Figures, and any .toml files that they are from."
        ),
    ],
    n: N = None,
    k: K = None,
    max_points: Points = None,
    sides: Sides = None,
    cost: Cost = None,
    players: Players = None,
) -> None:
    """Judge published figures. The status is 1 if any is wrong.

    Example: report check d20.value=15.67 blackjack.threshold.2=0.5706
    """
    files = [claim for claim in claims if claim.lower().endswith(".toml")]
    pairs = _pairs([claim for claim in claims if claim not in files])
    truths = Truths(
        request.make(
            files, n=n, k=k, max_points=max_points, sides=sides, cost=cost, players=players
        )
    )
    with progress.shown():
        verdicts = [truths.judge(name, figure) for name, figure in pairs]
    for (name, figure), verdict in zip(pairs, verdicts, strict=True):
        print(f"{name} = {describe(figure)}: {verdict}")
    if not all(verdict.ok for verdict in verdicts):
        raise typer.Exit(1)


@app.command()
def verify(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A report's folder.")] = Path(
        "out"
    ),
) -> None:
    """Recompute a report. The status is 1 if it no longer matches.

    Example: report verify out
    """
    with progress.shown():
        found = verifying.verify(folder)
    _print([*(f"Note: {note}" for note in found.notes), *found.failures])
    if found.failures:
        raise typer.Exit(1)
    print(
        f"All {found.values} values"
        + (" match." if found.notes else f" and {found.files} files match.")
    )


@app.command()
def examples(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The one to print.")] = None,
) -> None:
    """List the shipped game files, or print one.

    Example: report examples pig > my-game.toml
    """
    shipped = sources.examples()
    if name is None:
        _print(terminal.table([(key, from_text(text, key).title) for key, text in shipped.items()]))
    elif (key := sources.example_name(name).removesuffix(".toml")) in shipped:
        print(shipped[key], end="")
    else:
        raise InputError("NAME", f"unknown example {quote(name)}. {suggest(key, shipped)}")


def run(arguments: list[str]) -> int:
    """Run the command, and return its exit status."""
    try:
        app(_rejoined(arguments), prog_name="report")
    except SystemExit as stop:
        return int(stop.code or 0)
    except InputError as error:
        place = flag(error.place) if error.place in DEFAULTS else error.place
        return _fail(f"{place}: {error.problem}", 2)
    except CheckError as error:
        return _fail(f"report: {error}", 1)
    except OutputError as error:
        return _fail(f"report: {error}", 3)
    return 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Python's own handlers would wait for FLINT to finish, and would print a traceback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit flushes it again
        status = _fail(f"report: {error.strerror or error}.", 3)
    sys.exit(status)


def _request(games: list[str], **options: str | None) -> Request:
    """The request, with a note on anything in it that could mislead."""
    asked = request.make(games, **options)
    arguments = [source.argument for source in asked.games]
    for key, game in GAME_OF_OPTION.items():
        if options[key] is not None and game not in arguments:
            _note(f"{flag(key)} belongs to {game}, so it changes nothing here.")
    for source in asked.games:
        if source.game and source.argument == source.name and Path(f"{source.name}.toml").exists():
            _note(f"this is the shipped example. For your own file, write {source.name}.toml.")
    return asked


def _rejoined(arguments: list[str]) -> list[str]:
    """Undo the shell's splitting of an unquoted list, as in --players 2, 4, 8."""
    joined: list[str] = []
    for argument in arguments:
        if joined[-2:-1] == ["--players"] and re.fullmatch(r"[\d.,]+(-[\d,]*)?|-\d*", argument):
            joined[-1] += f" {argument}"
        else:
            joined.append(argument)
    return joined


def _pairs(claims: list[str]) -> list[tuple[str, str]]:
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


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def _note(text: str) -> None:
    print(f"Note: {text}", file=sys.stderr)


def _fail(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status
