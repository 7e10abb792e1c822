"""What makes a report its author's own: its heading, its parts, and its kind of Markdown."""

from dataclasses import dataclass, fields
from typing import Any

from derive.errors import InputError
from derive.inputs import one_line, quote, suggest
from reports.request.declared import some_of

PARTS = ("answer", "rules", "derivation", "strategy", "results", "checks", "about")
MATHS = ("github", "dollars")
_LONGEST = 300  # characters


@dataclass(frozen=True)
class Document:
    title: str = ""
    author: str = ""
    date: str = ""
    math: str = MATHS[0]
    parts: str = ",".join(PARTS)

    def given(self) -> dict[str, str]:
        """The options that differ from their defaults."""
        return {name: text for name, text in vars(self).items() if text != getattr(Document, name)}


NAMES = tuple(field.name for field in fields(Document))


def read(parts: Any = None, **given: Any) -> Document:
    """An option that is None takes its default."""
    texts = {name: _line(f"--{name}", text) for name, text in given.items() if text is not None}
    math = texts.pop("math", Document.math).lower()
    if math not in MATHS:
        raise InputError("--math", f"unknown notation {quote(math)}. {suggest(math, MATHS)}")
    try:
        chosen = PARTS if parts is None else some_of(PARTS, "part", parts)
    except InputError as error:
        raise InputError("--parts", error.problem) from None
    return Document(**texts, math=math, parts=",".join(chosen))


def _line(place: str, text: object) -> str:
    if not isinstance(text, str):
        raise InputError(place, f"must be text, not the {type(text).__name__} {quote(text)}.")
    if not (line := one_line(one_line(text))):  # dropping a control code can leave two spaces
        raise InputError(place, "is empty. Give some text, or drop the option.")
    if len(line) > _LONGEST:
        raise InputError(place, f"has {len(line):,} characters. Shorten it to {_LONGEST}.")
    return line


class Outline:
    """Which parts are printed, and the headings that those need."""

    def __init__(self, own: Document, dialect: str, chapters: int) -> None:
        self.parts = own.parts.split(",")
        body = set(self.parts) - {"answer", "about"}
        is_excerpt = own.parts != Document.parts and dialect in ("fragment", "dollars")
        self.has_title = bool(own.title) or not is_excerpt  # an author's own heading comes first
        self.has_body = bool(body)
        self.has_chapters = chapters > 1 or (self.shows("answer") and self.has_body)
        self.has_sections = len(body) > 1 or self.shows("answer")
        self.is_sheet = set(self.parts) <= {"answer", "rules", "strategy"}

    def shows(self, *parts: str) -> bool:
        """Whether any of them is printed."""
        return any(part in self.parts for part in parts)
