"""Finding the true value behind a name such as ``blackjack.threshold.11``."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from derive import blackjack, inputs, limits
from derive.certified import Certified
from derive.errors import InputError, Undecided, note
from derive.inputs import listing, quote, suggest
from reports import chapters
from reports.claims.judging import Judgement, judge, read_figure
from reports.progress import announce
from reports.request import Request, settings, sources
from reports.request.declared import BUILT_IN
from reports.request.settings import Given
from reports.request.sources import Source
from reports.store.results import Value

_SPARE_DIGITS = (10, 100, 1000)


class Truths:
    """Values under the options of a request. Its games come first when a name is looked up."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.used: dict[str, Source] = {}
        self._values: dict[str, dict[str, Value]] = {}  # by the setting as typed

    def apply(self, parameters: Given, names: Iterable[str]) -> None:
        """Take --set, for the games that these names belong to."""
        for name in names:
            self._known_source(name.partition("[")[0].lower())
        self.request = replace(self.request, games=tuple(self.used.values()))
        self.request = self.request.with_settings(parameters)
        self.used = dict(zip(self.used, self.request.games, strict=True))

    def at_each_setting(self, name: str) -> list[str]:
        """The name with each setting that --set sweeps, unless it has its own."""
        if "[" in name or not (grid := self.request.swept(self._known_source(name.lower()))):
            return [name]
        return [name + settings.label(setting) for setting in settings.each(grid)]

    def judge(self, name: str, figure: str) -> Judgement:
        written = read_figure(figure, name)
        places = (
            written.value.denominator.bit_length() if written.places is None else written.places
        )
        limits.check(name, places, limits.DIGITS - _SPARE_DIGITS[-1], "digits")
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
        source = self._known_source(name := name.lower())
        if source.argument == "blackjack":
            if setting:
                raise InputError(typed, "give the players in the name: blackjack.threshold.3.")
            return _blackjack(name, digits)
        known = self._values.setdefault(setting, {})
        found = known.get(name)
        if found is None or (isinstance(found, Certified) and found.digits < digits):
            source = source.at(settings.read_one(typed, setting, source) if setting else {})
            values = chapters.plain(source, replace(self.request, digits=digits)).values
            if name not in values:
                raise _unknown(name, values)
            known |= values
        return known[name]

    def _known_source(self, name: str) -> Source:
        game, _, rest = name.partition(".")
        if source := self._source(game):
            return source
        known = ["new21.probability", "d20.value", "d20.threshold", "d20.stop_at"]
        others = [*sources.examples(), *(s.name for s in self.request.games if s.game)]
        raise _unknown(name, [*known, *_blackjack_names(rest), *(f"{o}.value" for o in others)])

    def _source(self, game: str) -> Source | None:
        if game not in self.used and (source := self._find(game)):
            sources.note_files_passed_over(source)
            self.used[game] = replace(source, name=game) if source.game else source
        return self.used.get(game)

    def _find(self, game: str) -> Source | None:
        # A file's own name, such as 骰子, stands for the name that we make of it.
        name = game if game.isascii() else sources.full_name_of(game) or sources.name_of(game)
        for source in self.request.games:
            if name in (source.name, source.full_name):
                return source
        if name not in BUILT_IN and (file := _local_file(name)):
            return sources.resolve(file)
        return sources.resolve(name) if name in (*BUILT_IN, *sources.examples()) else None


def _local_file(name: str) -> Path | None:
    files = [
        file
        for file in sources.local_files()
        if name in (sources.name_of(file.stem), sources.full_name_of(file.stem))
    ]
    # game.toml has a better claim to "game" than 骰子.toml has.
    files.sort(key=lambda file: sources.full_name_of(file.stem) is not None)
    if len(files) > 1:
        taken, others = quote(files[0].name), listing(quote(file.name) for file in files[1:])
        note(name, f"this is {taken}, not {others}. To choose, give the file as an argument.")
    return files[0] if files else None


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
