"""What a GAME argument stands for: a built-in game, a shipped example, a file or a Python game."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from derive import games
from derive.errors import InputError
from derive.games.language import DEFINED, FileGame, from_text, with_parameters
from derive.games.rules import Number
from derive.inputs import listing, one_line, quote, suggest
from reports.request import programs
from reports.request.declared import BUILT_IN
from reports.request.programs import PythonFile

GameArgument = str | os.PathLike[str] | games.Game
_LONGEST_NAME = 60
_JOINED = str.maketrans("", "", "-_")
_EXAMPLES = Path(__file__).parents[1] / "examples"


@dataclass(frozen=True)
class Source:
    name: str  # the first part of the names of its values
    game: games.Game | None = None  # None for a built-in game
    argument: str | None = None  # as a command would name it; None for a game passed from Python
    full_name: str | None = None  # see ``full_name_of``
    program: PythonFile | None = None  # the Python file that made the game
    setting: Mapping[str, Number] = field(default_factory=dict)  # all that ``at`` has changed

    def __getstate__(self) -> dict[str, object]:
        """For a worker, where ``at`` makes a Python file's game anew."""
        return vars(self) | ({"game": None} if self.program else {})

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

    @property
    def unread(self) -> frozenset[str]:
        """The parameters that a file declares and never uses."""
        if isinstance(self.game, FileGame) and not self.program:
            return self.game.spec.unread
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
        setting = {**self.setting, **values}
        game = self.game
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
    if isinstance(argument, FileGame) and argument.spec.place != DEFINED:
        return from_file(argument, argument.spec.place)
    if isinstance(argument, games.Game):
        return Source(name_of(argument.title), argument, None, full_name_of(argument.title))
    if not isinstance(argument, str):
        return _load(argument)
    has_suffix = example_name(argument).endswith((".toml", ".py"))
    if has_suffix or PurePath(argument).parent != Path():
        return _load(argument)
    if source := named(argument):
        return source
    if os.path.isfile(argument):  # noqa: PTH113
        return _load(argument)
    advice = suggest(example_name(argument), [*BUILT_IN, *examples()])
    raise InputError(
        "GAME", f"unknown game {quote(argument)}. {advice} A file ends in .toml or .py."
    )


def named(typed: str) -> Source | None:
    """The game that a bare name stands for, in every command: ours, or a file in this folder.

    Where it could be either of two different games, it is refused.
    """
    name = example_name(typed)
    if name.replace("-", "") in BUILT_IN:
        name = name.replace("-", "")
    if name in (*BUILT_IN, *examples()):
        ours = shipped(name)
        if others := [file for file in _namesakes(name) if not _is_copy(file, ours)]:
            kind = "shipped example" if ours.game else "built-in game"
            file = one_line(others[0].name)
            way_out = f"Give {file} as an argument for yours, or rename it for ours."
            raise InputError(
                "GAME", f"{name} could be the {kind} or {file} in this folder. {way_out}"
            )
        return ours
    files = _local_files(name if name.isascii() else full_name_of(typed) or name_of(typed))
    if len(files) > 1:
        choices = listing((quote(file.name) for file in files), "or")
        raise InputError("GAME", f"{quote(typed)} could be {choices}. Give one as an argument.")
    return _load(files[0]) if files else None


def shipped(name: str) -> Source:
    """A built-in game or an example, whatever the current folder holds."""
    if name in BUILT_IN:
        return Source(name, None, name)
    if is_python(file := examples()[name]):
        return replace(from_program(programs.run(file), name), name=name)
    return from_file(from_text(file.read_text(encoding="utf-8"), file.name), name)


def _load(path: str | os.PathLike[str]) -> Source:
    if isinstance(path, str | os.PathLike) and is_python(path):
        program = programs.run(Path(path))
        return from_program(program, program.file)
    return resolve(games.load(path))


def from_program(program: PythonFile, argument: str) -> Source:
    stem = PurePath(program.file).stem
    return Source(name_of(stem), program.game({}), argument, full_name_of(stem), program)


def from_file(game: FileGame, argument: str) -> Source:
    stem = PurePath(game.spec.place).stem
    return Source(name_of(stem), game, argument, full_name_of(stem))


def _game_files() -> list[Path]:
    return sorted(Path().glob("*.[tT][oO][mM][lL]"))


def _local_files(name: str) -> list[Path]:
    """The game files in this folder whose values go by the name."""
    files = [f for f in _game_files() if name in (name_of(f.stem), full_name_of(f.stem))]
    # game.toml has a better claim to "game" than 骰子.toml has.
    return [file for file in files if full_name_of(file.stem) is None] or files


def _namesakes(name: str) -> list[Path]:
    """The games in this folder that are called as one of ours is. A mere script is none."""
    files = [*_game_files(), *sorted(Path().glob("*.py"))]
    alike = [f for f in files if name_of(f.stem).translate(_JOINED) == name.translate(_JOINED)]
    return [file for file in alike if not is_python(file) or programs.seems_to_define_game(file)]


def _is_copy(file: Path, ours: Source) -> bool:
    with suppress(InputError):
        if ours.program:
            return (
                programs.read(file).splitlines() == examples()[ours.name].read_bytes().splitlines()
            )
        if isinstance(ours.game, FileGame) and isinstance(own := games.load(file), FileGame):
            return own.table == ours.game.table
    return False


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
