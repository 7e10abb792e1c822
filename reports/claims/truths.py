"""Finding the true value behind a name such as ``blackjack.threshold.11``."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from derive import blackjack, inputs, limits
from derive.certified import Certified
from derive.decimals import Value
from derive.errors import InputError, Undecided
from derive.inputs import quote, suggest
from reports import chapters, request
from reports.claims.judgements import Judgement, judge, read_figure
from reports.progress import announce
from reports.request import settings, sources
from reports.request.sources import Source

_SPARE_DIGITS = (10, 100, 1000)


class Truths:
    """The values of the games that some names belong to, under the options of a command."""

    def __init__(self, names: Iterable[str], files: Sequence[str], **options: Any) -> None:
        given = request.make(files).games if files else ()
        found = {_game_of(name): _source(name, given) for name in names}
        self.request = request.make(list(found.values()), **options)
        self._sources = dict(zip(found, self.request.games, strict=True))
        self._values: dict[str, dict[str, Value]] = {}  # by the setting as typed

    def at_each_setting(self, name: str) -> list[str]:
        """The name with each setting that --set sweeps, unless it has its own."""
        if "[" in name or not (grid := self.request.swept(self._sources[_game_of(name)])):
            return [name]
        return [name + settings.label(setting) for setting in settings.each(grid)]

    def judge(self, name: str, figure: str) -> Judgement:
        written = read_figure(figure, name)
        places = (
            written.value.denominator.bit_length() if written.places is None else written.places
        )
        limits.CLAIM_DIGITS.check(name, places)
        announce(f"Checking {name}")
        for spare in _SPARE_DIGITS:
            try:
                return judge(figure, self._truth(name, max(places, 0) + spare))
            except Undecided:
                continue
        problem = "is too close to the truth to tell which side it is on, or whether it is equal."
        raise Undecided(name, f"{quote(figure)} {problem}")

    def _truth(self, typed: str, digits: int) -> Value:
        name, _, setting = typed.removesuffix("]").partition("[")
        name, source = name.lower(), self._sources[_game_of(name)]
        if source.argument == "blackjack":
            if setting:
                raise InputError(typed, "give the players in the name: blackjack.threshold.3.")
            return _blackjack(name, digits)
        known = self._values.setdefault(setting, {})
        found = known.get(name)
        if found is None or (isinstance(found, Certified) and found.digits < digits):
            source = source.at(settings.read_one(typed, setting, source) if setting else {})
            chapter = chapters.plain(source, replace(self.request, digits=digits))
            if name not in chapter.values and name in chapter.withheld:
                raise InputError(name, f"cannot be judged: {chapter.withheld[name]}")
            if name not in chapter.values:
                raise _unknown(name, chapter.values)
            known |= chapter.values
        return known[name]


def _game_of(name: str) -> str:
    return re.split(r"[.\[]", name.lower())[0]


def _source(name: str, given: Sequence[Source]) -> Source:
    """The game of a value, called as the value calls it. A file that was given comes first."""
    game = _game_of(name)
    # A file's own name, such as 骰子, stands for the name that we make of it.
    ours = game if game.isascii() else sources.full_name_of(game) or sources.name_of(game)
    source = next((each for each in given if ours in (each.name, each.full_name)), None)
    source = source or sources.named(game)
    if source and source.game:
        return replace(source, name=game)
    if source and source.name == game:
        return source
    known = ["new21.probability", "d20.value", "d20.threshold", "d20.stop_at"]
    known += _blackjack_names(name.partition(".")[2])
    known += [f"{other}.value" for other in (*sources.examples(), *(each.name for each in given))]
    raise _unknown(name.lower(), known)


def _blackjack(name: str, digits: int) -> Value:
    match name.split(".")[1:]:
        case ["threshold", players] if players[:1].isdigit():
            return blackjack.threshold(players=inputs.whole(name, players, least=1), digits=digits)
        case ["win", players, seat] if players.isdecimal() and seat.isdecimal():
            count, index = (inputs.whole(name, text, least=1) for text in (players, seat))
            if index > count:
                raise InputError(name, f"a table of {quote(count)} has no seat {quote(index)}.")
            return _seats(players=count, digits=digits)[index - 1]
    raise _unknown(name, _blackjack_names(name))


_seats = lru_cache(maxsize=4)(blackjack.win_probabilities)


def _blackjack_names(typed: str) -> list[str]:
    players, seat = [*re.findall(r"\d+", typed), "", ""][:2]
    return [f"blackjack.threshold.{players or 2}", f"blackjack.win.{players or 2}.{seat or 1}"]


def _unknown(name: str, known: Iterable[str]) -> InputError:
    return InputError("NAME", f"unknown name {quote(name)}. {suggest(name, known)}")
