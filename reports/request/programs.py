"""Python files that define ``game``. One runs only when the user names it."""

import inspect
import re
import sys
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path, PurePath
from typing import Any

from derive import inputs
from derive.errors import InputError
from derive.games import Game
from derive.games.rules import Number
from derive.inputs import one_line, quote
from reports.store.results import fingerprint

_MODULE = "_stopping_game_"  # how the name of such a file's module starts


@dataclass(frozen=True)
class PythonFile:
    file: str
    fingerprint: str
    defined: Any  # a Game, or a function that returns one
    path: Path
    source: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker cannot import what the file defines, so it runs the same text again."""
        return _run_again, (self.path, self.source)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The keyword arguments that a number can stand for."""
        if isinstance(self.defined, Game):
            return {}
        found = {}
        for name, argument in inspect.signature(self.defined).parameters.items():
            if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
                continue
            if argument.default is argument.empty:
                raise InputError(self.file, f"give {name} a default, as in def game({name}=1).")
            if argument.kind is not argument.POSITIONAL_ONLY and _is_numeric(argument.default):
                found[name] = argument.default
        return found

    def game(self, setting: Mapping[str, Number]) -> Game:
        defaults = self.defaults
        made = self.defined
        if not isinstance(made, Game):
            arguments = {name: _like(defaults[name], name, setting[name]) for name in setting}
            with errors_at_their_line():
                made = made(**arguments)
        if not isinstance(made, Game):
            raise InputError(self.file, f"game() must return a games.Game, not {quote(made)}.")
        try:  # the solver's own call would fail in a frame of ours
            inspect.signature(made.actions).bind(made.start)
        except TypeError:
            raise InputError(self.file, "actions must take one argument, the state.") from None
        except ValueError:
            pass  # a built-in function may not tell
        return replace(made, title=PurePath(self.file).stem) if made.title == Game.title else made


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(one_line(str(path)), f"cannot be read: {reason}.") from None


def seems_to_define_game(path: Path) -> bool:
    """By its text alone, as a file must not run unless it is named."""
    return path.is_file() and bool(re.search(rb"(?m)^(def game\b|game\s*[:=])", read(path)))


def run(path: Path) -> PythonFile:
    return _run(path, read(path))


@cache
def _run_again(path: Path, source: bytes) -> PythonFile:
    """In silence, as all that it says has been said."""
    with redirect_stdout(None), redirect_stderr(None), warnings.catch_warnings(action="ignore"):
        return _run(path, source)


def _run(path: Path, source: bytes) -> PythonFile:
    """Run the file as a module, so that its ``__main__`` block stays out."""
    place = one_line(path.name)
    digest = fingerprint(source)
    name = _MODULE + digest[:16]
    file = str(path.resolve())
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, file), origin=file))
    module.__file__ = file
    try:
        code = compile(source, file, "exec", dont_inherit=True)
    except SyntaxError as error:
        problem = f"{type(error).__name__}: {error.msg}"
        raise InputError(*_at_line(place, error.lineno, problem, error.text)) from None
    except ValueError as error:  # null bytes, before Python 3.12
        raise InputError(place, f"{error}.") from None
    sys.modules[name] = module  # dataclasses look their module up
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        with errors_at_their_line():
            exec(code, vars(module))
    finally:
        sys.path.remove(folder)
    defined = getattr(module, "game", None)
    if not isinstance(defined, Game) and (not callable(defined) or inspect.isclass(defined)):
        way_out = "Write game = games.Game(start, actions), or a function game that returns one."
        problem = "defines no game" if defined is None else f"its game is {quote(defined)}"
        raise InputError(place, f"{problem}. {way_out}")
    return PythonFile(place, digest, defined, path.absolute(), source)


@contextmanager
def errors_at_their_line() -> Iterator[None]:
    """Turn what a user's file, or a module beside it, raises into an error at their line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        ran = [module for name, module in list(sys.modules.items()) if name.startswith(_MODULE)]
        folders = {Path(str(module.__file__)).parent for module in ran}
        frames = traceback.extract_tb(error.__traceback__) if ran else []
        theirs = [frame for frame in frames if Path(frame.filename).parent in folders]
        if not theirs:
            raise
        last = theirs[-1]
        kind = InputError
        problem = f"{type(error).__name__}: {error}".removesuffix(": ")
        if isinstance(error, InputError):
            kind = type(error)
            problem = str(error)
        raise kind(*_at_line(Path(last.filename).name, last.lineno, problem, last.line)) from None


def _at_line(file: str, line: int | None, problem: str, code: str | None) -> tuple[str, str]:
    place = one_line(file) + (f", line {line}" if line else "")
    return place, one_line(problem) + (f"\n    {one_line(code)}" if code else "")


def _is_numeric(default: object) -> bool:
    try:
        return default is None or isinstance(default, bool) or inputs.exact("", default) is not None
    except InputError:
        return False


def _like(default: object, name: str, value: Number) -> object:
    """The value in the default's type, short of a float, which would round it."""
    if isinstance(default, bool):
        if value not in (0, 1):
            raise InputError(f"--set {name}", f"must be true or false, not {quote(value)}.")
        return bool(value)
    if isinstance(default, Decimal):
        if (decimal := Decimal(value.numerator) / value.denominator) != value:
            problem = f"its default is a Decimal, which cannot hold {quote(value)}."
            raise InputError(f"--set {name}", problem)
        return decimal
    is_whole = value.denominator == 1 and not isinstance(default, Fraction | float | str)
    return int(value) if is_whole else Fraction(value)
