"""What ``report solve`` prints, in each of its forms, and what ``check`` and ``export`` print."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from derive import games
from derive.errors import InputError, Undecided
from derive.inputs import describe, listing, one_line
from reports import builder, chapters
from reports.claims.truths import Truths
from reports.request import Request
from reports.request.programs import errors_at_their_line
from reports.store import results
from reports.typesetting import spreadsheet, terminal

_NO_MODEL = {
    "built in": "this one is built in. d20-puzzle is such a file.",
    "finite": "this one has several players.",
    "hidden": "this one has several players.",
    "races": "this one is a race.",
    "continuous": "this one has continuous draws.",
}


def text(asked: Request, *, as_json: bool, as_csv: bool, strategy: bool) -> str:
    given = {"--json": as_json, "--csv": as_csv, "--strategy": strategy, "--formula": asked.formula}
    for one, other in product(("--json", "--formula"), ("--csv", "--strategy")):
        if given[one] and given[other]:
            raise InputError(other, f"does not go with {one}. Drop one of the two.")
    if strategy:
        return _strategy(asked, as_csv)
    if as_csv:
        return _spreadsheet(asked)
    return _json(asked) if as_json else _summary(asked)


def _summary(asked: Request) -> str:
    (source,) = asked.games
    if (grid := asked.swept(source)) and not asked.formula:
        return chapters.sweep(source, asked, grid).summary(headline=False)
    (chapter,) = solved = chapters.of(asked)
    chapters.values(solved)
    return "\n".join(section.summary(headline=False) for section in chapter.sections)


def _json(asked: Request) -> str:
    solved = chapters.of(asked)
    values = builder.named_values(asked, solved)
    return results.dumps(asked.to_json(), values, {}, chapters.unsolved(solved)).rstrip()


def _spreadsheet(asked: Request) -> str:
    (source,) = asked.games
    sweep = chapters.sweep(source, asked, asked.grid_of(source))
    return spreadsheet.document(sweep.spreadsheet_rows()).rstrip("\n")


def _strategy(asked: Request, as_csv: bool) -> str:
    (source,) = asked.games
    if grid := asked.swept(source):
        raise InputError("--strategy", f"takes one setting. Give one value for {listing(grid)}.")
    table = chapters.plain(source, asked).strategy_table(as_csv=as_csv)
    rows = [list(map(one_line, row)) for row in table]
    return spreadsheet.document(rows).rstrip("\n") if as_csv else "\n".join(terminal.table(rows))


def exported(asked: Request) -> Iterator[str]:
    """The lines of a model for Storm."""
    (source,) = asked.games
    if grid := asked.swept(source):
        raise InputError("--set", f"export takes one setting. Give one value for {listing(grid)}.")
    kind = games.kind_of(source.game) if source.game else "built in"
    if not source.game or kind != "finite" or source.game.players > 1:
        problem = f"export takes a game with dice or cards for one player, and {_NO_MODEL[kind]}"
        raise InputError(source.name, problem)
    from derive.games import finite

    return finite.drn(source.game, no_limits=asked.no_limits)


class Verdict(NamedTuple):
    line: str
    status: int


def verdicts_on(truths: Truths, name: str, figure: str) -> Iterator[Verdict]:
    """One verdict, or in a sweep one for each setting. One that fails does not cost the others."""
    names = truths.at_each_setting(name)
    for each in names:
        claim = f"{each} = {describe(figure)}"
        try:
            with errors_at_their_line():
                found = truths.judge(each, figure)
        except InputError as error:
            if len(names) == 1 and not isinstance(error, Undecided):
                raise
            yield Verdict(f"{claim}: cannot be judged. {error}", 2)
        else:
            yield Verdict(f"{claim}: {found}", 0 if found.ok else 1)
