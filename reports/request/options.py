"""Everything that decides a report's content, checked once."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from derive.errors import InputError
from derive.games.language import FileGame, from_text
from derive.inputs import quote
from reports.request import commas, sources
from reports.request.declared import BUILT_IN, DECLARED, GAME_OF, flag
from reports.request.sources import GameArgument, Source


@dataclass(frozen=True)
class Request:
    games: tuple[Source, ...]
    parameters: dict[str, Any]  # those of the built-in games
    digits: int
    seed: int
    formats: tuple[str, ...]
    no_limits: bool

    def parameters_of(self, game: str) -> list[Any]:
        """A built-in game's values, in the order in which it declares them."""
        return [self.parameters[parameter.name] for parameter in BUILT_IN[game]]

    def options(self) -> dict[str, str]:
        """Each parameter and option as text that reads back to the same value."""
        values = self.parameters | vars(self)
        return {name: parameter.write(values[name]) for name, parameter in DECLARED.items()}

    def command(self) -> list[str] | None:
        """The words of the command that builds this report. A Python game has none."""
        arguments = [source.argument for source in self.games if source.argument]
        if len(arguments) < len(self.games):
            return None
        words = [] if arguments == list(BUILT_IN) else [_quoted(word) for word in arguments]
        for name, text in self.options().items():
            applies = name not in GAME_OF or GAME_OF[name] in arguments
            if applies and (text != DECLARED[name].default or name in ("players", "seed")):
                words.append(f"{flag(name)} {text}")
        return ["report build", *words, *(["--no-limits"] if self.no_limits else [])]

    def to_json(self) -> dict[str, Any]:
        lifted = {"no_limits": True} if self.no_limits else {}
        return {"games": list(map(_game_to_json, self.games)), **self.options(), **lifted}


def make(
    games: Sequence[GameArgument | Source], *, no_limits: bool = False, **options: Any
) -> Request:
    """A request from Python values or from text. An option that is None takes its default."""
    given = {
        name: parameter.default if options.get(name) is None else options[name]
        for name, parameter in DECLARED.items()
    }
    asked = _read(games, given, no_limits)
    for name, read in asked.options().items():
        if isinstance(given[name], str):
            note = commas.note_list if DECLARED[name].is_list else commas.note_number
            note(name, given[name], read)
    return asked


def from_json(stored: dict[str, Any]) -> Request:
    if not stored["games"] or not all(isinstance(stored[name], str) for name in DECLARED):
        raise TypeError("a default must not stand in for what was lost")
    return _read(list(map(_game_from_json, stored["games"])), stored, "no_limits" in stored)


def _read(
    games: Sequence[GameArgument | Source], given: Mapping[str, Any], no_limits: bool
) -> Request:
    values = {name: parameter.read(given[name]) for name, parameter in DECLARED.items()}
    parameters = {name: values.pop(name) for name in GAME_OF}
    found = [g if isinstance(g, Source) else sources.resolve(g) for g in games or list(BUILT_IN)]
    return Request(_distinct(found), parameters, no_limits=bool(no_limits), **values)


def _quoted(argument: str) -> str:
    return shlex.quote(f"./{argument}" if argument.startswith("-") else argument)


def _distinct(games: Sequence[Source]) -> tuple[Source, ...]:
    """The games under names that differ. One that shares its name takes its full one."""
    uses = Counter(source.name for source in games)
    by_name: dict[str, Source] = {}
    for source in games:
        if source.full_name and uses[source.name] > 1:
            source = replace(source, name=source.full_name)
        first = by_name.setdefault(source.name, source)
        if first is not source and (first.game or source.game):
            problem = f"two games are both called {quote(source.name)}. Rename or drop one."
            raise InputError("GAME", problem)
    return tuple(by_name.values())


def _game_to_json(source: Source) -> dict[str, str]:
    if isinstance(source.game, FileGame):
        file, text = source.game.spec.place, source.game.text
        return {"name": source.name, "argument": str(source.argument), "file": file, "text": text}
    return {"name": source.name} | ({"python": source.game.title} if source.game else {})


def _game_from_json(stored: dict[str, str]) -> Source:
    if "text" in stored:
        return sources.from_file(from_text(stored["text"], stored["file"]), str(stored["argument"]))
    if stored["name"] not in BUILT_IN:
        raise InputError("games", f"unknown game {quote(stored['name'])}.")
    return sources.resolve(stored["name"])
