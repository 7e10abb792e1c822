"""Showing what the library doubts about its input as notes on standard error."""

import sys
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from derive.errors import InputWarning
from derive.inputs import describe
from reports import building
from reports.request import DECLARED, GAME_OF, Request, flag
from reports.request.sources import Source
from reports.typesetting import markup


def as_typed(place: str) -> str:
    """The place of an error or a note, with an option named by its flag."""
    return flag(place) if place in DECLARED else place


def show(text: str) -> None:
    print(f"Note: {text}", file=sys.stderr)


def idle_options(options: Mapping[str, str], games: Collection[Source]) -> None:
    """Say which flags belong to a built-in game that is not here, and what would serve."""
    arguments = [source.argument for source in games]
    for key, game in GAME_OF.items():
        if key in options and game not in arguments:
            idle = f"{flag(key)} belongs to {game}, so it changes nothing here."
            if name := next(filter(None, (source.spelling(key) for source in games)), None):
                idle += f" Use --set {name}={describe(options[key]).replace(', ', ',')}."
            show(idle)


def on_document(asked: Request, titles: Collection[str]) -> None:
    """Say where the files will not show what was asked for."""
    given = asked.document.given()
    if "math" in given and "md" not in asked.formats:
        show("--math belongs to --format md, so it changes nothing here.")
    heading = "".join([*titles, *given.values()])
    if building.has_tex(asked) and not markup.tex_can_set(heading):
        show("pdflatex cannot set some characters of a heading, so the LaTeX shows their codes.")


@contextmanager
def from_warnings() -> Iterator[None]:
    """Show each distinct ``InputWarning`` once, whatever the filters say. Others are left alone."""
    seen: set[str] = set()
    show_other = warnings.showwarning

    def show_warning(message: Warning | str, *details: Any, **named: Any) -> None:
        if not isinstance(message, InputWarning):
            show_other(message, *details, **named)
        elif (text := str(message)) not in seen:
            seen.add(text)
            place, colon, reading = text.partition(": ")
            show(as_typed(place) + colon + reading)

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show_warning
        yield
