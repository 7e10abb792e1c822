"""Matching the Python games of a stored report with the files that the user has named."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from derive.errors import InputError
from derive.inputs import describe, one_line, quote
from reports.request import programs, sources
from reports.request.sources import Source
from reports.store.results import fingerprint


class ChangedFile(InputError):
    """A named file is not the one that the report was built from."""


def python_games(
    place: str, stored: Iterable[dict[str, Any]], files: Sequence[Path]
) -> dict[str, Source]:
    """The games by stored name. Nothing runs but our examples, and named files that match."""
    by_print = {fingerprint(programs.read(file)): file for file in files}
    in_python = [game for game in stored if "python" in game]
    own = [game for game in in_python if game.get("argument") not in sources.examples()]
    for game in own:
        if "fingerprint" not in game:
            problem = f"{quote(game['python'])} is defined in Python, so its rules are not stored"
            raise InputError(place, f"{problem} here. Run its script again and compare.")
    missing = [game for game in own if game["fingerprint"] not in by_print]
    for digest, file in by_print.items():
        if not any(game["fingerprint"] == digest for game in own):
            if missing:
                problem = f"this is not the {describe(missing[0]['file'])} of the build"
                raise ChangedFile(one_line(str(file)), f"{problem}: its fingerprint differs.")
            raise InputError(one_line(str(file)), "the report needs no such Python file. Drop it.")
    if missing:
        name = describe(missing[0]["file"])
        problem = f"the report was built from {name}, which runs only if you name it."
        raise InputError(place, f"{problem} Add {name} to the command.")

    def source(game: dict[str, Any]) -> Source:
        if game not in own:
            return sources.shipped(game["argument"])
        program = replace(programs.run(by_print[game["fingerprint"]]), file=str(game["file"]))
        return sources.from_program(program, str(game["argument"]))

    return {game["name"]: source(game) for game in in_python}
