"""What a GAME argument stands for: a built-in game, a shipped example, a file or a Python game."""

import hashlib
import os
import re
import unicodedata
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PurePath

from derive import games
from derive.errors import InputError, note
from derive.games.language import FileGame, from_text
from derive.inputs import one_line, quote, suggest
from reports.request.declared import BUILT_IN

GameArgument = str | os.PathLike[str] | games.Game
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Source:
    name: str  # the first part of the names of its values
    game: games.Game | None = None  # None for a built-in game
    argument: str | None = None  # as a command would name it; None for a Python game
    full_name: str | None = None  # see ``full_name_of``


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
        return Source(name_of(argument.title), argument, None, full_name_of(argument.title))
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
    stem = PurePath(game.spec.place).stem
    return Source(name_of(stem), game, argument, full_name_of(stem))


def local_files() -> list[Path]:
    """The game files in the current folder."""
    return sorted(Path().glob("*.[tT][oO][mM][lL]"))


def note_files_passed_over(source: Source) -> None:
    """Say so if a game that we ship was taken where a file of that name could be meant."""
    if source.argument != source.name or source.name not in (*BUILT_IN, *examples()):
        return
    ours = "shipped example" if source.game else "built-in game"
    for file in local_files():
        if example_name(file.stem).replace("-", "") == source.name.replace("-", ""):
            way_out = f"For your own file, give {one_line(file.name)} as an argument."
            note(source.name, f"this is the {ours}. {way_out}")


def name_of(text: str) -> str:
    """A name that is safe in a shell, in TeX and as a file name."""
    return _in_ascii(text)[:_LONGEST_NAME].strip("-") or "game"


def full_name_of(text: str) -> str | None:
    """A name with a hash of the text, if ``name_of`` drops more than accents and punctuation.

    >>> [(name_of(text), full_name_of(text)) for text in ("Café Pig!", "骰子")]
    [('cafe-pig', None), ('game', 'game-7e2c66c7')]
    """
    letters = unicodedata.normalize("NFKD", text)
    is_lost = any(not c.isascii() and unicodedata.category(c)[0] in "LNS" for c in letters)
    if not is_lost and 0 < len(_in_ascii(text).strip("-")) <= _LONGEST_NAME:
        return None
    spelling = "-".join(one_line(letters.lower()).split())
    return f"{name_of(text)}-{hashlib.sha256(spelling.encode()).hexdigest()[:8]}"


def _in_ascii(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_]+", "-", plain)
