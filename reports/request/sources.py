"""What a GAME argument stands for: a built-in game, a shipped example, a file or a Python game."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from derive import games
from derive.errors import InputError, note
from derive.games.language import FileGame, from_text, with_parameters
from derive.games.rules import Number
from derive.inputs import one_line, quote, suggest
from reports.request import programs
from reports.request.declared import BUILT_IN
from reports.request.programs import Program

GameArgument = str | os.PathLike[str] | games.Game
_LONGEST_NAME = 60
_EXAMPLES = Path(__file__).parents[1] / "examples"


@dataclass(frozen=True)
class Source:
    name: str  # the first part of the names of its values
    game: games.Game | None = None  # None for a built-in game
    argument: str | None = None  # as a command would name it; None for a game passed from Python
    full_name: str | None = None  # see ``full_name_of``
    program: Program | None = None  # the Python file that made the game
    setting: Mapping[str, Number] = field(default_factory=dict)  # all that ``at`` has changed

    @property
    def settable(self) -> tuple[str, ...]:
        """The names of the game's parameters."""
        if self.program:
            return tuple(self.program.defaults)
        if isinstance(self.game, FileGame):
            return tuple(self.game.spec.settable)
        return () if self.game else tuple(parameter.name for parameter in BUILT_IN[self.name])

    @property
    def rule_only(self) -> frozenset[str]:
        """The parameters that change a file's rule and leave its game alone."""
        if isinstance(self.game, FileGame) and not self.program:
            return frozenset(self.game.spec.rule_only)
        return frozenset()

    def spelling(self, typed: str) -> str | None:
        """The parameter that is meant, whatever the case, if the game has it."""
        plain = re.sub(r"[-\s]+", "_", typed.strip().lstrip("-"))
        alike = [name for name in self.settable if name.lower() == plain.lower()]
        return plain if plain in alike else alike[0] if len(alike) == 1 else None

    def at(self, values: Mapping[str, Number]) -> "Source":
        """The same game with other values for some parameters, named as in ``settable``."""
        if not values:
            return self
        setting, game = {**self.setting, **values}, self.game
        if self.program:
            game = self.program.game(setting)
        elif isinstance(game, FileGame):
            game = with_parameters(game, setting)
        return replace(self, game=game, setting=setting)


def examples() -> dict[str, Path]:
    """Each shipped game file or Python file, by its name."""
    files = [file for file in _EXAMPLES.glob("[!_]*") if file.suffix in (".toml", ".py")]
    return dict(sorted((example_name(file.stem), file) for file in files))


def is_python(argument: str | os.PathLike[str]) -> bool:
    return PurePath(argument).suffix.lower() == ".py"


def example_name(typed: str) -> str:
    return re.sub(r"[\s_]+", "-", typed.strip().lower())


def resolve(argument: GameArgument) -> Source:
    if isinstance(argument, FileGame):
        return from_file(argument, argument.spec.place)
    if isinstance(argument, games.Game):
        return Source(name_of(argument.title), argument, None, full_name_of(argument.title))
    if not isinstance(argument, str):
        return _load(argument)
    name, shipped = example_name(argument), examples()
    if (plain := name.replace("-", "")) in BUILT_IN:
        return Source(plain, None, plain)
    if name in shipped:
        if is_python(file := shipped[name]):
            return replace(from_program(programs.run(file), name), name=name)
        return from_file(from_text(file.read_text(encoding="utf-8"), file.name), name)
    is_path = os.path.isfile(argument) or PurePath(argument).parent != Path()  # noqa: PTH113
    if is_path or name.endswith((".toml", ".py")):
        return _load(argument)
    advice = f"{suggest(name, [*BUILT_IN, *shipped])} A file ends in .toml or .py."
    raise InputError("GAME", f"unknown game {quote(argument)}. {advice}")


def _load(path: str | os.PathLike[str]) -> Source:
    if isinstance(path, str | os.PathLike) and is_python(path):
        program = programs.run(Path(path))
        return from_program(program, program.file)
    return resolve(games.load(path))


def from_program(program: Program, argument: str) -> Source:
    stem = PurePath(program.file).stem
    return Source(name_of(stem), program.game({}), argument, full_name_of(stem), program)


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
    for file in [*local_files(), *sorted(Path().glob("*.py"))]:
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
