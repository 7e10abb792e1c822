"""What a GAME argument stands for: a built-in game, a shipped example, a file or a Python game."""

import os
import re
import unicodedata
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PurePath

from derive import games
from derive.errors import InputError
from derive.games.language.loading import FileGame, from_text
from derive.inputs import quote, suggest

BUILT_IN = ("new21", "d20", "blackjack")
GameArgument = str | os.PathLike[str] | games.Game


@dataclass(frozen=True)
class Source:
    name: str  # the first part of the names of its values
    game: games.Game | None = None  # None for a built-in game
    argument: str | None = None  # as a command would name it; None for a Python game


def examples() -> dict[str, str]:
    """The text of each shipped game file."""
    folder = resources.files("reports") / "examples"
    files = sorted(folder.iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".toml"): file.read_text(encoding="utf-8") for file in files}


def example_name(typed: str) -> str:
    return re.sub(r"[\s_]+", "-", typed.strip().lower())


def resolve(argument: GameArgument) -> Source:
    if isinstance(argument, FileGame):
        return from_file(argument, argument.spec.place)
    if isinstance(argument, games.Game):
        return Source(_slug(argument.title), argument)
    if not isinstance(argument, str):
        return resolve(games.load(argument))
    name, shipped = example_name(argument), examples()
    if (plain := name.replace("-", "")) in BUILT_IN:
        return Source(plain, None, plain)
    if name in shipped:
        return from_file(from_text(shipped[name], f"{name}.toml"), name)
    if name.endswith(".toml") or os.path.isfile(argument) or PurePath(argument).parent != Path():  # noqa: PTH113
        return resolve(games.load(argument))
    advice = suggest(name, [*BUILT_IN, *shipped])
    raise InputError("GAME", f"unknown game {quote(argument)}. {advice} A file ends in .toml.")


def from_file(game: FileGame, argument: str) -> Source:
    return Source(name_of(game.spec.place), game, argument)


def name_of(file_name: str) -> str:
    return _slug(PurePath(file_name).stem)


def _slug(text: str) -> str:
    """A name that is safe in a shell, in TeX and as a file name."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_]+", "-", plain)[:60].strip("-") or "game"
