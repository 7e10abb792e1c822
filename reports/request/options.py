"""Everything that decides a report's content, checked once."""

import math
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from derive import inputs, limits
from derive.decimals import Places
from derive.errors import InputError
from derive.games.language import DEFINED, FileGame, from_text
from derive.inputs import quote
from reports.request import document, settings, sources
from reports.request.declared import BUILT_IN, DECLARED, GAME_OF, flag
from reports.request.document import Document
from reports.request.settings import FormulaRange, Given, Grid
from reports.request.sources import GameArgument, Source


@dataclass(frozen=True)
class Request:
    games: tuple[Source, ...]  # each at the parameters to which --set gives one value
    parameters: dict[str, Any]  # those of the built-in games
    digits: int
    seed: int
    formats: tuple[str, ...]
    no_limits: bool
    places: Places = None  # in text for people: ``digits``, if those were asked for
    grid: Grid = field(default_factory=dict)  # all that --set gives
    formula: FormulaRange | None = None
    document: Document = field(default_factory=Document)

    def parameters_of(self, source: Source) -> list[Any]:
        """A built-in game's values, in the order in which it declares them."""
        changed = {name: DECLARED[name].read(value) for name, value in source.setting.items()}
        return [(self.parameters | changed)[parameter.name] for parameter in BUILT_IN[source.name]]

    def swept(self, source: Source) -> Grid:
        """The parameters of a game that take several values, each in a solve of its own."""
        own = settings.own(self.grid, source)
        return {name: row for name, row in own.items() if not _is_fixed(source, name, row)}

    def grid_of(self, source: Source) -> Grid:
        """Every parameter of a game that --set names, and any that is a list by nature."""
        declared = () if source.game else BUILT_IN[source.name]
        lists = {each.name: self.parameters[each.name] for each in declared if each.is_list}
        return settings.own(self.grid, source) | lists

    def with_settings(self, parameters: Given | None, formula: Given | None = None) -> "Request":
        """The request under --set and --formula."""
        grid = {} if parameters is None else settings.read_grid(parameters, self.games)
        interval = None if formula is None else settings.read_interval(formula, self.games)
        games = []
        built_in = dict(self.parameters)
        for source in self.games:
            own = settings.own(grid, source)
            size = self.digits * math.prod(map(len, own.values()))
            limits.RESULT_DIGITS.check("--set", size, "Ask for fewer.")
            fixed = {name: row for name, row in own.items() if _is_fixed(source, name, row)}
            if source.game:
                source = source.at({name: value for name, (value,) in fixed.items()})
            else:
                built_in |= {name: _as_flag(name, row) for name, row in fixed.items()}
            games.append(source)
        settings.require_read("--set", grid, games)
        settings.require_read("--formula", [interval.name] if interval else [], games)
        return replace(self, games=tuple(games), parameters=built_in, grid=grid, formula=interval)

    def options(self) -> dict[str, str]:
        """Each parameter and option as text that reads back to the same value."""
        found = self.parameters | vars(self)
        return {name: parameter.write(found[name]) for name, parameter in DECLARED.items()}

    def command(self) -> list[str] | None:
        """The words of the command that builds this report. A game passed from Python has none."""
        arguments = [source.argument for source in self.games if source.argument]
        if len(arguments) < len(self.games):
            return None
        words = [] if arguments == list(BUILT_IN) else [_quoted(word) for word in arguments]
        always_shown = ["players", "seed", *(["digits"] if self.places else [])]
        for name, text in self.options().items():
            applies = name not in GAME_OF or GAME_OF[name] in arguments
            is_shown = text != DECLARED[name].default or name in always_shown
            if applies and is_shown and name not in self.overruled():
                words.append(f"{flag(name)} {shlex.quote(text)}")
        for name, row in self.grid.items():
            words.append(f"--set {shlex.quote(f'{name}={inputs.lists.write(row)}')}")
        if self.formula:
            words.append(f"--formula {shlex.quote(str(self.formula))}")
        words += [f"--{name} {shlex.quote(text)}" for name, text in self.document.given().items()]
        return ["report build", *words, *(["--no-limits"] if self.no_limits else [])]

    def overruled(self) -> list[str]:
        """The flags of built-in games whose place --set has taken."""
        return [
            name
            for source in self.games
            for name, row in settings.own(self.grid, source).items()
            if not source.game and _is_fixed(source, name, row)
        ]

    def to_json(self) -> dict[str, Any]:
        extras = {
            "no_limits": self.no_limits,
            "default_digits": self.places is None,
            "set": [f"{name}={inputs.lists.write(row)}" for name, row in self.grid.items()],
            "formula": self.formula and str(self.formula),
            **self.document.given(),
        }
        given = {key: extra for key, extra in extras.items() if extra}
        return {"games": list(map(_game_to_json, self.games)), **self.options(), **given}


def make(
    games: Sequence[GameArgument | Source],
    *,
    no_limits: bool = False,
    parameters: Given | None = None,
    formula: Given | None = None,
    **options: Any,
) -> Request:
    """A request from Python values or from text. An option that is None takes its default.

    The option of a built-in game that is not among the games acts as --set.
    """
    found = _resolved(games)
    present = {source.name for source in found if not source.game}
    given = {name: value for name, value in options.items() if value is not None}
    stray = {
        name: given.pop(name) for name in GAME_OF if name in given and GAME_OF[name] not in present
    }
    defaults = {name: parameter.default for name, parameter in DECLARED.items()}
    plain = _read(found, defaults | given | {"default_digits": "digits" not in given}, no_limits)
    grid = {} if parameters is None else settings.read_grid(parameters, plain.games)
    for option, typed in stray.items():
        name, row = settings.read_option(option, typed, plain.games)
        if grid.setdefault(name, row) != row:
            raise _given_twice(option)
    asked = plain.with_settings(grid, formula)
    for name in asked.overruled():
        if name in given and asked.parameters[name] != plain.parameters[name]:
            raise _given_twice(name)
    return asked


def from_json(stored: dict[str, Any], in_python: Mapping[str, Source]) -> Request:
    """A stored request. It runs nothing: the caller brings the Python games, by stored name."""
    if not stored["games"] or not all(isinstance(stored[name], str) for name in DECLARED):
        raise TypeError("a default must not stand in for what was lost")
    games = [in_python.get(game["name"]) or _game_from_json(game) for game in stored["games"]]
    plain = _read(games, stored, "no_limits" in stored)
    return plain.with_settings(stored.get("set"), stored.get("formula"))


def _resolved(games: Sequence[GameArgument | Source]) -> list[Source]:
    found = [game if isinstance(game, Source) else sources.resolve(game) for game in games]
    return found or list(map(sources.shipped, BUILT_IN))


def _given_twice(option: str) -> InputError:
    return InputError(option, f"--set gives {option} another value. Drop one of the two.")


def _read(games: Sequence[Source], given: Mapping[str, Any], no_limits: bool) -> Request:
    read = {name: parameter.read(given[name]) for name, parameter in DECLARED.items()}
    parameters = {name: read.pop(name) for name in GAME_OF}
    own = document.read(**{name: given.get(name) for name in document.NAMES})
    read["places"] = None if given.get("default_digits") else read["digits"]
    return Request(_distinct(games), parameters, no_limits=bool(no_limits), document=own, **read)


def _is_fixed(source: Source, name: str, row: Sequence[object]) -> bool:
    """Blackjack's chapter takes a whole list of table sizes, so that list is no sweep."""
    return len(row) == 1 or (not source.game and DECLARED[name].is_list)


def _as_flag(name: str, row: Sequence[object]) -> Any:
    try:
        return DECLARED[name].read(row if DECLARED[name].is_list else row[0])
    except InputError as error:
        raise type(error)(f"--set {name}", error.problem) from None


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
    named = {"name": source.name} | ({"argument": source.argument} if source.argument else {})
    if source.program and source.game:
        file = source.program.file
        fingerprint = source.program.fingerprint
        return named | {"python": source.game.title, "file": file, "fingerprint": fingerprint}
    if isinstance(source.game, FileGame):
        return named | {"file": source.game.spec.place, "text": source.game.text}
    return {"name": source.name} | ({"python": source.game.title} if source.game else {})


def _game_from_json(stored: dict[str, str]) -> Source:
    if "text" in stored:
        game = from_text(stored["text"], stored["file"])
        if stored["file"] == DEFINED:
            return sources.resolve(game)
        return sources.from_file(game, str(stored["argument"]))
    if stored["name"] not in BUILT_IN:
        raise InputError("games", f"unknown game {quote(stored['name'])}.")
    return sources.shipped(stored["name"])
