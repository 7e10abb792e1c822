"""What every chapter provides. Each part is worked out when it is first asked for."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from reports.chapters.checks import Check
from reports.progress import announce
from reports.request import Request
from reports.request.sources import Source
from reports.store.results import Value
from reports.typesetting import terminal
from reports.typesetting.figures import Drawing

T = TypeVar("T")


class Chapter(ABC):
    title: str
    template: str

    def __init__(self, source: Source, request: Request) -> None:
        self.name, self.request, self.digits = source.name, request, request.digits

    @cached_property
    def values(self) -> dict[str, Value]:
        return {f"{self.name}.{key}": value for key, value in self._values()}

    @cached_property
    def checks(self) -> list[Check]:
        announce(f"Checking {self.name}")
        return list(self._checks())

    @cached_property
    def figures(self) -> dict[str, Drawing]:
        return {f"{self.name}-{key}": drawing for key, drawing in self._figures()}

    def summary(self, *, headline: bool) -> str:
        """The answer and the strategy in plain words. A headline keeps to a few short lines."""
        places = min(self.digits, terminal.HEADLINE_PLACES) if headline else self.digits
        return "\n  ".join(self._summary(places, headline))

    @abstractmethod
    def _values(self) -> Iterator[tuple[str, Value]]: ...

    @abstractmethod
    def _summary(self, places: int, headline: bool) -> Iterator[str]: ...

    @abstractmethod
    def _checks(self) -> Iterator[Check]: ...

    @abstractmethod
    def _figures(self) -> Iterator[tuple[str, Drawing]]: ...


def spaced(items: Sequence[T], most: int) -> list[T]:
    """At most ``most`` items, evenly spread, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]
