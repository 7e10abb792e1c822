"""A sweep of 1,000 settings through the command, beside its solves alone."""

import csv
import io
import os
import tempfile
from contextlib import redirect_stdout
from fractions import Fraction
from pathlib import Path

from derive import games
from derive.games.language import from_text, with_parameters
from reports.command import cli

_REROLL = 'draw = "d100"\nscore = "latest"\ncost = 1'
# Made on import, which is before the clock starts.
_GAME = from_text(_REROLL, "reroll.toml")
_VARIANTS = [with_parameters(_GAME, {"cost": Fraction(n, 20)}) for n in range(1, 1_001)]


def solves():
    return [games.solve(game).value for game in _VARIANTS]


def sweep(on_one_core):
    if on_one_core and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as out:
        (path := Path(folder, "reroll.toml")).write_text(_REROLL)
        cli.run(["solve", str(path), "--set", "cost=1/20..50:1/20", "--csv"])
    return [Fraction(row["value_exact"]) for row in csv.DictReader(out.getvalue().splitlines())]
