"""The ``report`` command."""

import gc
import io
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from derive.errors import InputError
from derive.inputs import one_line, quote, suggest
from reports import builder, chapters, progress, request
from reports.claims.truths import Truths
from reports.command import answers, notes
from reports.command import arguments as arg
from reports.errors import CheckError, OutputError, proofs_as_checks
from reports.request import Request, sources
from reports.request.programs import errors_at_their_line
from reports.typesetting import terminal

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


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
@arg.taking("digits", "formats", "seed")
def build(
    games: arg.Games = None,
    out: arg.Out = None,
    no_limits: arg.NoLimits = False,
    parameters: arg.Set = None,
    formula: arg.Formula = None,
    title: arg.Title = None,
    author: arg.Author = None,
    date: arg.Date = None,
    math: arg.Math = None,
    parts: arg.Parts = None,
    **given: arg.Texts,
) -> None:
    """Write a report that derives and checks the answers.

    Example: report build d20 --sides 12 --cost 0.50 --format pdf
    """
    given |= {"title": title, "author": author, "date": date, "math": math, "parts": parts}
    with _working():
        asked = _request(games or [], given, no_limits, parameters, formula)
        folder = arg.folder(out)
        solved = chapters.of(asked)
        report = builder.publish(asked, solved, folder)
    _print(section.summary(headline=True) + "\n" for section in chapters.sections(solved))
    written = {folder / path.relative_to(folder).parts[0]: None for path in report.paths}
    _print(f"Wrote {one_line(str(path))}{os.sep * path.is_dir()}" for path in written)
    notes.on_document(asked, [chapter.title for chapter in solved])


@app.command()
@arg.taking("digits")
def solve(
    game: arg.Game,
    as_json: arg.Json = False,
    as_csv: arg.Csv = False,
    strategy: arg.Strategy = False,
    no_limits: arg.NoLimits = False,
    parameters: arg.Set = None,
    formula: arg.Formula = None,
    **given: arg.Texts,
) -> None:
    """Print the answer and the strategy.

    Example: report solve blackjack --players 7 --digits 50
    """
    with _working():
        asked = _request([game], given, no_limits, parameters, formula)
        text = answers.text(asked, as_json=as_json, as_csv=as_csv, strategy=strategy)
    print(text)


@app.command()
@arg.taking()
def check(
    claims: arg.Claims,
    no_limits: arg.NoLimits = False,
    parameters: arg.Set = None,
    **given: arg.Texts,
) -> None:
    """Judge published figures. The status is 1 if any is wrong.

    Example: report check d20.value=15.67 blackjack.threshold.2=0.5706
    """
    figures = arg.figures([claim for claim in claims if not arg.is_file(claim)])
    files = list(filter(arg.is_file, claims))
    options = arg.options(given)
    with _working():
        names = [name for name, _ in figures]
        truths = Truths(names, files, no_limits=no_limits, parameters=parameters, **options)
        found = [
            each for name, figure in figures for each in answers.verdicts_on(truths, name, figure)
        ]
    _print(verdict.line for verdict in found)
    raise typer.Exit(max(verdict.status for verdict in found))


@app.command()
def verify(
    folder: arg.Folder = Path("out"), files: arg.Programs = None, no_limits: arg.NoLimits = False
) -> None:
    """Recompute a report. The status is 1 if it no longer matches.

    Example: report verify out
    """
    from reports.store import verification

    if sources.is_python(folder) and not folder.is_dir():
        folder, files = Path("out"), [folder, *(files or [])]
    with _working():
        found = verification.verify(folder, files or [], no_limits=no_limits)
    _print([*(f"Note: {note}" for note in found.notes), *found.failures])
    if found.failures:
        raise typer.Exit(1)
    also = "" if found.notes else f" and {found.files} files"
    print(f"All {found.values} values{also} match.")


@app.command()
def export(game: arg.Game, no_limits: arg.NoLimits = False, parameters: arg.Set = None) -> None:
    """Print a game as a model for the Storm model checker.

    Example: report export pig > pig.drn
    """
    with _working():
        lines = answers.exported(_request([game], {}, no_limits, parameters, None))
    _print(lines)


@app.command()
def examples(name: arg.Example = None) -> None:
    """List the shipped games, or print one.

    Example: report examples pig > my-game.toml
    """
    shipped = sources.examples()
    if name is None:
        games = {key: sources.shipped(key).game for key in shipped}
        _print(terminal.table([(key, game.title) for key, game in games.items() if game]))
    elif (key := sources.example_name(name).removesuffix(".toml").removesuffix(".py")) in shipped:
        print(shipped[key].read_text(encoding="utf-8"), end="")
    else:
        raise InputError("NAME", f"unknown example {quote(name)}. {suggest(key, shipped)}")


def run(arguments: list[str]) -> int:
    """Run the command, and return its exit status."""
    try:
        with notes.from_warnings(), proofs_as_checks(), errors_at_their_line():
            app(arg.rejoined(arguments), prog_name="report")
    except SystemExit as stop:
        return int(stop.code or 0)
    except InputError as error:
        return _fail(f"{notes.as_typed(error.place)}: {error.problem}", 2)
    except CheckError as error:
        return _fail(f"report: {error}", 1)
    except OutputError as error:
        return _fail(f"report: {error}", 3)
    return 0


def main() -> None:
    gc.freeze()  # or Python searches all that was imported for garbage, again and again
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


@contextmanager
def _working() -> Iterator[None]:
    """Show progress, and keep what a user's Python file prints out of our results."""
    with progress.shown(), redirect_stdout(sys.stderr):
        yield


def _request(
    games: list[str],
    given: dict[str, arg.Texts],
    no_limits: bool,
    parameters: arg.Texts,
    formula: arg.Texts,
) -> Request:
    options = arg.options(given)
    return request.make(
        games, no_limits=no_limits, parameters=parameters, formula=formula or None, **options
    )


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def _fail(message: str, status: int) -> int:
    print(message, file=sys.stderr)
    return status
