"""Everything that decides a report's content, checked once."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from derive import inputs, limits
from derive.digits import ratio
from derive.errors import InputError
from derive.exact import to_fraction
from derive.games.language.loading import FileGame, from_text
from derive.inputs import quote, suggest
from reports.request import commas, players, sources
from reports.request.sources import BUILT_IN, GameArgument, Source

FORMATS = ("md", "tex", "html", "pdf")
_ALIASES = {"markdown": "md", "latex": "tex"}

DEFAULTS: dict[str, Any] = {
    "n": "21",
    "k": "17",
    "max_points": "10",
    "sides": "20",
    "cost": "1",
    "players": "1..5",
    "digits": "30",
    "seed": "0",
    "formats": "md,tex,html",
}
GAME_OF_OPTION = {
    "n": "new21",
    "k": "new21",
    "max_points": "new21",
    "sides": "d20",
    "cost": "d20",
    "players": "blackjack",
}


@dataclass(frozen=True)
class Request:
    games: tuple[Source, ...]
    n: int
    k: int
    max_points: int
    sides: int
    cost: Fraction
    players: tuple[int, ...]
    digits: int
    seed: int
    formats: tuple[str, ...]

    def options(self) -> dict[str, str]:
        """Each option as text that reads back to the same value."""
        lists = {"players": players.write(self.players), "formats": ",".join(self.formats)}
        return {key: lists.get(key) or ratio(getattr(self, key)) for key in DEFAULTS}

    def command(self) -> list[str] | None:
        """The words of the command that builds this report. A Python game has none."""
        arguments = [source.argument for source in self.games if source.argument]
        if len(arguments) < len(self.games):
            return None
        words = [] if tuple(arguments) == BUILT_IN else [_quoted(word) for word in arguments]
        for key, text in self.options().items():
            applies = key not in GAME_OF_OPTION or GAME_OF_OPTION[key] in arguments
            if applies and (text != DEFAULTS[key] or key in ("players", "seed")):
                words.append(f"{flag(key)} {text}")
        return ["report build", *words]

    def to_json(self) -> dict[str, Any]:
        return {"games": [_game_to_json(source) for source in self.games], **self.options()}


def make(games: Sequence[GameArgument | Source], **options: Any) -> Request:
    """A request from Python values or from text. An option that is None takes its default."""
    given = DEFAULTS | {key: value for key, value in options.items() if value is not None}
    asked = _read(games, given)
    for key, read in asked.options().items():
        if isinstance(given[key], str) and key != "formats":
            (commas.note_list if key == "players" else commas.note_number)(key, given[key], read)
    return asked


def _read(games: Sequence[GameArgument | Source], given: Mapping[str, Any]) -> Request:
    least = {"n": 0, "k": 0, "max_points": 1, "sides": 1, "digits": 1, "seed": 0}
    numbers = {key: inputs.whole(key, given[key], least=bound) for key, bound in least.items()}
    inputs.decimal_places(numbers["digits"])
    limits.check_length("seed", numbers["seed"].bit_length(), limits.SEED_DIGITS)
    return Request(
        cost=to_fraction(inputs.cost(given["cost"])),
        players=players.read(given["players"]),
        formats=read_formats(given["formats"]),
        games=_distinct(
            [g if isinstance(g, Source) else sources.resolve(g) for g in games or BUILT_IN]
        ),
        **numbers,
    )


def from_json(stored: dict[str, Any]) -> Request:
    if not stored["games"] or not all(isinstance(stored[key], str) for key in DEFAULTS):
        raise TypeError("a default must not stand in for what was lost")
    return _read([_game_from_json(game) for game in stored["games"]], stored)


def flag(key: str) -> str:
    return "--format" if key == "formats" else "--" + key.replace("_", "-")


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


def read_formats(value: str | Iterable[str]) -> tuple[str, ...]:
    typed = (
        value
        if isinstance(value, str) or not isinstance(value, Iterable)
        else ",".join(map(str, value))
    )
    names = {_ALIASES.get(name, name) for name in re.findall(r"[^\s,.]+", str(typed).lower())}
    for name in sorted(names or {""}):
        if name not in FORMATS:
            raise InputError("formats", f"unknown format {quote(name)}. {suggest(name, FORMATS)}")
    return tuple(name for name in FORMATS if name in names)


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
