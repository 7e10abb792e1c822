"""Opening a game file as a ``Game``."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

from derive import limits
from derive.errors import InputError, LimitError
from derive.games.language import keys, syntax
from derive.games.language.numbers import key_of
from derive.games.language.play import Play
from derive.games.language.position import memory
from derive.games.language.race import raced
from derive.games.language.spec import Spec
from derive.games.language.tree import Formula
from derive.games.rules import Game, Rule
from derive.inputs import Amount, one_line, quote


@dataclass(frozen=True, repr=False, kw_only=True)
class FileGame(Game):
    """A game that remembers its file, and what was set in it. ``actions`` are the plain rules."""

    spec: Spec
    text: str
    table: dict[str, Any] = field(compare=False)
    settings: dict[str, Any]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.discount != self.spec.discount:
            raise InputError("discount", "a file's is set with games.load(path, parameters=...).")


def load(path: str | os.PathLike[str], parameters: Mapping[str, Amount] | None = None) -> Game:
    """Read a game file, with other values for some of its ``parameters``. It cannot run code."""
    if not isinstance(path, str | os.PathLike):
        raise InputError("path", f"must be the name of a game file, not {quote(path)}.")
    file = Path(path)
    try:
        with file.open("rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(one_line(str(file)), f"cannot be read: {reason}.") from None
    place = one_line(file.name)
    if len(data) > limits.FILE_BYTES:
        raise LimitError(place, f"the file is past the limit of {limits.FILE_BYTES:,} bytes.")
    return from_text(syntax.decode(data, place), place, parameters)


def from_text(text: str, file_name: str, parameters: Mapping[str, Any] | None = None) -> FileGame:
    text = syntax.tidy(text)
    return _game(text, syntax.parse(text, file_name), file_name, _settings(parameters))


def with_parameters(game: FileGame, values: Mapping[str, Any]) -> FileGame:
    return _game(game.text, game.table, game.spec.place, game.settings | _settings(values))


def spec_of(game: Game) -> Spec:
    assert isinstance(game, FileGame)
    return game.spec


def read_rule(game: Game, rule: Rule | str | None) -> Formula | Rule:
    """A function as it is. A file also takes a condition for stopping, by default its own."""
    if callable(rule):
        return rule
    if not isinstance(game, FileGame):
        raise InputError("rule", "must be a function from a state to the name of an action.")
    if isinstance(rule, str):
        return keys.read_rule(rule, game.table, game.spec, game.settings)
    if rule is None and game.spec.rule:
        return game.spec.rule
    raise InputError("rule", 'give a condition for stopping, such as "score >= 25".')


def _settings(parameters: Mapping[str, Any] | None) -> dict[str, Any]:
    if not isinstance(parameters, Mapping | None):
        problem = f'must map names to values, as in {{"cost": 2}}, not {quote(parameters)}.'
        raise InputError("parameters", problem)
    return {key_of(str(name)): value for name, value in (parameters or {}).items()}


def _game(text: str, table: dict[str, Any], file_name: str, settings: dict[str, Any]) -> FileGame:
    spec = keys.read(table, file_name, settings)
    play = Play(spec, memory(spec))
    game = FileGame(
        play.start,
        play,
        title=spec.title,
        description=spec.description,
        discount=spec.discount,
        players=spec.players,
        turn=attrgetter("seat"),
        spec=spec,
        text=text,
        table=table,
        settings=settings,
    )
    return raced(game, spec)
