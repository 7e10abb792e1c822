"""Recomputing a stored report, and saying what no longer matches.

Its Python games run only from files that the user has named.
"""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from derive import digits
from derive.certified import Certified
from derive.decimals import Value
from derive.errors import InputError, as_stored
from derive.inputs import describe, listing, one_line, quote
from reports import builder, chapters, request
from reports.request import Request, programs, sources
from reports.request.sources import Source
from reports.store import results
from reports.store.output import OWN_NAME
from reports.store.results import fingerprint


@dataclass
class Findings:
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    values: int = 0
    files: int = 0


def verify(folder: Path, python_files: Sequence[Path] = (), *, no_limits: bool) -> Findings:
    path = folder if folder.is_file() else folder / results.FILE_NAME
    stored = results.load(path)
    with as_stored() if _is_early(stored) else nullcontext():
        return _verify(path, stored, python_files, no_limits=no_limits)


def _verify(
    path: Path, stored: dict[str, Any], python_files: Sequence[Path], *, no_limits: bool
) -> Findings:
    try:
        asked = _stored_request(path, stored, python_files)
    except ChangedFile as error:
        return Findings([str(error)])
    if asked.no_limits and not no_limits:  # a stored file must not lift the limits by itself
        problem = "the report was built with --no-limits, so it may take long. Add --no-limits."
        raise InputError(one_line(str(path)), problem)
    if not all(OWN_NAME.fullmatch(name) for name in stored["files"]):
        raise results.damaged(path, "it lists a file that no build writes")
    solved = chapters.of(replace(asked, no_limits=no_limits))  # a limit may since have been lowered
    fresh = builder.named_values(asked, solved)
    values = {name: results.entry(value, asked.digits) for name, value in fresh.items()}
    withheld = {name: why for chapter in solved for name, why in chapter.withheld.items()}
    versions = results.versions()
    changed = [name for name in versions if stored["versions"].get(name) != versions[name]]
    found = Findings(values=len(stored["values"]), files=len(stored["files"]))
    if changed:
        found.notes.append(f"The report was built with other versions of {listing(changed)}.")

    for name, entry in stored["values"].items():
        if name not in values and name in withheld:
            found.failures.append(f"{name} cannot be confirmed: {withheld[name]}")
        elif name not in values and _is_early(stored) and ".stop_at.draw." in name:
            found.notes.append(f"{describe(name)} is no longer given, as no score can reach it.")
            found.values -= 1
        elif _is_early(stored) and _was_a_loss(name, entry, asked, fresh):
            found.notes.append(f"{name} is now 0, as a wrong hire no longer counts as a bust.")
        elif name not in values:
            found.failures.append(f"{describe(name)} is not a value of this request.")
        elif entry != values[name] and not (changed and _is_now_exact(entry, fresh[name])):
            found.failures.append(f"{name} no longer matches: {_difference(entry, values[name])}.")
    # A later version may add names, so only under the same versions is a missing one a failure.
    differences = found.notes if changed else found.failures
    differences += [
        f"{name} is missing from {path.name}." for name in values if name not in stored["values"]
    ]
    if stored.get("unsolved", {}) != chapters.unsolved(solved):
        differences.append("The settings that cannot be solved, or their reasons, have changed.")

    if stored["files"]:
        # The report lists the versions in our order, which a JSON tool need not have kept.
        in_order = {name: stored["versions"].get(name, "unknown") for name in versions}
        made = builder.Page(asked, solved, in_order).files()
        expected = [] if changed else list(made)
        for name in dict.fromkeys([*stored["files"], *expected]):
            try:
                content = (path.parent / name).read_bytes()
            except OSError as error:
                found.failures.append(f"{name} cannot be read: {error.strerror}.")
                continue
            if results.fingerprint(content) != stored["files"].get(name):
                # It holds nothing but exact and certified values, so no version excuses an edit.
                group = found.failures if name == "values.tex" else differences
                group.append(f"{name} has been changed since the build.")
            elif content != made.get(name, content):
                differences.append(f"{name} differs from a fresh build.")
    return found


def _is_early(stored: dict[str, Any]) -> bool:
    """These releases took input that is now refused, and named thresholds that are out of reach."""
    return stored["versions"].get("stopping-games") in ("0.1.0", "0.2.0", "0.3.0")


def _was_a_loss(name: str, entry: dict[str, Any], asked: Request, fresh: dict[str, Value]) -> bool:
    """Whether this is the chance of not winning the shipped secretary game, under its old name."""
    is_shipped = any(source.argument == "secretary" for source in asked.games)
    if not (is_shipped and name.startswith("secretary.bust_chance")):
        return False
    winning = fresh.get(name.replace("bust_chance", "value"))
    return winning is not None and entry == results.entry(1 - winning, asked.digits)


def _stored_request(path: Path, stored: dict[str, Any], python_files: Sequence[Path]) -> Request:
    try:
        in_python = python_games(one_line(str(path)), stored["request"]["games"], python_files)
        try:
            return request.from_json(stored["request"], in_python)
        except InputError as error:
            raise results.damaged(path, f"in its request, {str(error).rstrip('.')}") from None
    except (KeyError, TypeError, AttributeError):
        raise results.damaged(path, "its request is incomplete") from None


def _is_now_exact(stored: dict[str, Any], fresh: Value) -> bool:
    """Whether the fraction has been found for what an earlier version could only certify."""
    if isinstance(fresh, Certified) or not isinstance(decimal := stored.get("decimal"), str):
        return False
    places = len(decimal.partition(".")[2])
    return stored == {"kind": "certified", "decimal": digits.decimal(fresh, places)}


def _difference(stored: dict[str, Any], fresh: dict[str, str]) -> str:
    key = next(key for key in [*fresh, *stored] if stored.get(key) != fresh.get(key))
    return (
        f"its {describe(key)} is stored as {quote(stored.get(key))} but is {quote(fresh.get(key))}"
    )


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
