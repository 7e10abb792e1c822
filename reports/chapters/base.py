"""What every chapter provides. Each part is worked out when it is first asked for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from derive.certified import Certified
from derive.decimals import Places, Value, at_most
from derive.errors import InputError
from reports.chapters import evidence
from reports.chapters.evidence import Check, Route
from reports.progress import announce
from reports.request import Request
from reports.request.sources import Source
from reports.typesetting import terminal
from reports.typesetting.figures import Drawing


class Section(ABC):
    """Values about one game, with their summary, checks and figures.

    The macro ``body(section)`` of ``template`` sets it. The keys of its values and figures must
    differ from those of the chapter that carries it.
    """

    template: str

    def __init__(self, source: Source, request: Request) -> None:
        self.source = source
        self.request = request
        self.name = source.name
        self.digits = request.digits  # that are worked out and stored
        self.places = request.places  # that people are shown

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

    @property
    def unsolved(self) -> dict[str, str]:
        """The reason for each setting that has no values."""
        return {}

    def summary(self, *, headline: bool) -> str:
        """The answer and the strategy in plain words. A headline keeps to a few short lines."""
        places = at_most(self.places, terminal.HEADLINE_PLACES) if headline else self.places
        return "\n  ".join(self._summary(places, headline))

    @abstractmethod
    def _values(self) -> Iterator[tuple[str, Value]]: ...

    @abstractmethod
    def _summary(self, places: Places, headline: bool) -> Iterator[str]: ...

    def _routes(self) -> Iterator[Route]:
        return iter(())

    def _checks(self) -> Iterator[Check]:
        return evidence.run(self._routes())

    @abstractmethod
    def _figures(self) -> Iterator[tuple[str, Drawing]]: ...


class Chapter(Section):
    """A game's own section, which the ``extras`` follow. Its template has ``answer`` too."""

    title: str
    extras: Sequence[Section] = ()
    sweep_remark = ""  # what the headings of a sweep leave unsaid

    @property
    def work(self) -> int:
        """That of solving it, in steps of about a microsecond."""
        return 1_000

    @property
    def sections(self) -> list[Section]:
        return [self, *self.extras]

    @property
    def has_certified_values(self) -> bool:
        values = (value for section in self.sections for value in section.values.values())
        return any(isinstance(value, Certified) for value in values)

    @property
    def withheld(self) -> dict[str, str]:
        """By name, why a value that such a game would have is not given."""
        return {}

    def main_values(self) -> dict[str, Value]:
        """What a row of a sweep shows, by key."""
        return dict(self._values())

    def main_values_under(self, variant: Source) -> dict[str, Value]:
        """Those of a game that differs only in its rule. Override it to reuse the best play."""
        return type(self)(variant, self.request).main_values()

    def first_check(self) -> Check:
        """One check of the value, without the cost of the others."""
        return next(self._checks())

    def strategy_table(self, *, as_csv: bool = True) -> Sequence[Sequence[str]]:
        """The whole strategy: a heading row, and then the others. Text may be briefer than CSV."""
        raise InputError("--strategy", f"{self.name} has no table of its strategy.")


ChapterOf = Callable[[Source], Chapter]
