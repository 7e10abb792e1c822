"""Opening a game file as a ``Game``."""

import os
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path

from derive import limits
from derive.errors import InputError, LimitError
from derive.games.language import size, spec, syntax
from derive.games.language.evaluation import Scope
from derive.games.language.formula import Formula
from derive.games.language.play import Play, Position
from derive.games.language.spec import Spec
from derive.games.rules import Action, Game, Rule
from derive.inputs import one_line, quote


@dataclass(frozen=True, repr=False, kw_only=True)
class FileGame(Game):
    """A game that remembers its file. ``actions`` are the plain rules, without any horizon."""

    spec: Spec
    text: str

    def _finite(self) -> Game:
        size.refuse_if_too_large(self.spec)
        return self._playing(Play(self.spec, finite=not self.minimize))

    def _following(self, rule: Rule | str | None) -> Game:
        if callable(rule):
            return self._playing(Play(self.spec))._following(rule)
        if isinstance(rule, str):
            return self._playing(Play(self.spec, Formula(rule, "rule", condition=True)))
        if rule is None and self.spec.rule:
            return self._playing(Play(self.spec, self.spec.rule))
        raise InputError("rule", 'give a condition for stopping, such as "score >= 25".')

    def _playing(self, play: Play) -> Game:
        return Game(
            play.start,
            play,
            title=self.spec.place,
            minimize=self.minimize,
            players=self.players,
            turn=self.turn,
        )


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
    play = Play(rules)
    return FileGame(
        play.start,
        partial(_actions, play),
        title=rules.title,
        players=rules.players,
        turn=attrgetter("seat"),
        spec=rules,
        text=text,
    )


def _actions(play: Play, position: Position) -> Mapping[str, Action]:
    """One position's actions, with a scope of their own so that threads can share a game."""
    play = copy(play)
    play.scope = Scope()
    return play(position)
