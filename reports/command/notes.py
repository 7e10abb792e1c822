"""Showing the library's warnings as notes on standard error."""

import sys
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from derive.errors import InputWarning
from reports import builder
from reports.request import DECLARED, Request, flag
from reports.typesetting import markup


def as_typed(place: str) -> str:
    """The place of an error or a note, with an option named by its flag."""
    return flag(place) if place in DECLARED else place


def show(text: str) -> None:
    print(f"Note: {text}", file=sys.stderr)


def on_document(asked: Request, titles: Collection[str]) -> None:
    """Say where the files will not show what was asked for."""
    heading = "".join([*titles, *asked.document.given().values()])
    if builder.has_tex(asked) and not markup.tex_can_set(heading):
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
