"""What makes a report its author's own: the heading, and the Markdown that their tools read."""

from dataclasses import dataclass, fields
from typing import Any

from derive.errors import InputError
from derive.inputs import one_line, quote, suggest

MATHS = ("github", "dollars")
_LONGEST = 300  # characters


@dataclass(frozen=True)
class Document:
    title: str = ""
    author: str = ""
    date: str = ""
    math: str = MATHS[0]

    def given(self) -> dict[str, str]:
        """The options that differ from their defaults."""
        return {name: text for name, text in vars(self).items() if text != getattr(Document, name)}


NAMES = tuple(field.name for field in fields(Document))


def read(**given: Any) -> Document:
    """An option that is None takes its default."""
    texts = {name: _line(f"--{name}", text) for name, text in given.items() if text is not None}
    math = texts.pop("math", Document.math).lower()
    if math not in MATHS:
        raise InputError("--math", f"unknown notation {quote(math)}. {suggest(math, MATHS)}")
    return Document(**texts, math=math)


def _line(place: str, text: object) -> str:
    if not isinstance(text, str):
        raise InputError(place, f"must be text, not the {type(text).__name__} {quote(text)}.")
    if not (line := one_line(one_line(text))):  # dropping a control code can leave two spaces
        raise InputError(place, "is empty. Give some text, or drop the option.")
    if len(line) > _LONGEST:
        raise InputError(place, f"has {len(line):,} characters. Shorten it to {_LONGEST}.")
    return line
