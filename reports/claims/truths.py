"""Finding the true value behind a name such as ``blackjack.threshold.11``."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from derive import blackjack, inputs, limits
from derive.errors import InputError
from derive.inputs import quote, suggest
from reports import chapters
from reports.claims.judging import Judgement, Undecided, judge, read_figure
from reports.progress import announce
from reports.request import Request, sources
from reports.request.sources import Source
from reports.store.results import Value

_SPARE_DIGITS = (10, 100, 1000)


class Truths:
    """Values under the options of a request. Its games come first when a name is looked up."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.used: dict[str, Source] = {}
        self._values = cache(self._solve)

    def judge(self, name: str, figure: str) -> Judgement:
        written = read_figure(figure, name)
        places = (
            written.value.denominator.bit_length() if written.places is None else written.places
        )
        limits.check(name, places, limits.DIGITS - _SPARE_DIGITS[-1], "digits")
        announce(f"Checking {name}")
        for spare in _SPARE_DIGITS:
            try:
                return judge(figure, self._truth(name.lower(), max(places, 0) + spare))
            except Undecided:
                continue
        raise InputError(
            name, f"{quote(figure)} is too close to the truth to tell which side it is on."
        )

    def _truth(self, name: str, digits: int) -> Value:
        game, _, rest = name.partition(".")
        source = self._source(game)
        if source and source.argument == "blackjack":
            return _blackjack(name, digits)
        if source is None:
            known = ["new21.probability", "d20.value", "d20.threshold", "d20.stop_at"]
            others = [*sources.examples(), *(s.name for s in self.request.games if s.game)]
            raise _unknown(name, [*known, *_blackjack_names(rest), *(f"{o}.value" for o in others)])
        values = self._values(game, 1 if source.game else digits)
        if name not in values:
            raise _unknown(name, values)
        return values[name]

    def _source(self, game: str) -> Source | None:
        if game not in self.used:
            named = [source for source in self.request.games if source.name == game]
            files = sorted(
                file for file in Path().glob("*.toml") if sources.name_of(file.name) == game
            )
            if named:
                self.used[game] = named[0]
            elif files and game not in sources.BUILT_IN:
                self.used[game] = sources.resolve(files[0])
            elif game in (*sources.BUILT_IN, *sources.examples()):
                self.used[game] = sources.resolve(game)
        return self.used.get(game)

    def _solve(self, game: str, digits: int) -> dict[str, Value]:
        (chapter,) = chapters.of(replace(self.request, games=(self.used[game],), digits=digits))
        return chapter.values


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
