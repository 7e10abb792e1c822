"""Opening a game file as a ``Game``."""

import os
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from derive import limits
from derive.errors import InputError, LimitError
from derive.games.language import spec, syntax
from derive.games.language.play import Play
from derive.games.language.position import memory
from derive.games.language.spec import Spec
from derive.games.rules import Game
from derive.inputs import one_line, quote


@dataclass(frozen=True, repr=False, kw_only=True)
class FileGame(Game):
    """A game that remembers its file. ``actions`` are the plain rules."""

    spec: Spec
    text: str


def load(path: str | os.PathLike[str]) -> Game:
    """Read a game file. Nothing in it can run code."""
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
    return from_text(syntax.decode(data, place), place)


def from_text(text: str, file_name: str) -> FileGame:
    text = syntax.tidy(text)
    rules = spec.read(syntax.parse(text, file_name), file_name)
    play = Play(rules, memory(rules))
    return FileGame(
        play.start,
        play,
        title=rules.title,
        players=rules.players,
        turn=attrgetter("seat"),
        spec=rules,
        text=text,
    )
