"""The ways in which this project refuses input, doubts it, or finds a fault in itself."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derive.limits import Limit

_IS_STORED = ContextVar("is_stored", default=False)


class InputError(ValueError):
    """Input that cannot be used. The message gives the place, the cause and the way out."""

    def __init__(self, place: str, problem: str) -> None:
        super().__init__(place, problem)
        self.place = place
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}"


class LimitError(InputError):
    """A sensible request that is past a stated ``limit``, or else that could not be proved."""

    def __init__(self, place: str, problem: str, limit: "Limit | None" = None) -> None:
        super().__init__(place, problem)
        self.limit = limit


class FractionsTooLong(LimitError):
    """The game itself is within the limits, so proved bounds may serve."""


class Undecided(InputError):
    """A number is not known to enough digits for what is asked of it."""


class ProofError(ArithmeticError):
    """A checker rejects an answer, or a proof finds that one of its conditions fails."""


class InputWarning(UserWarning):
    """Something was done safely that the user should know of. The command shows it as a note."""


def note(place: str, message: str) -> None:
    warnings.warn(f"{place}: {message}", InputWarning, stacklevel=3)


def doubt(place: str, problem: str) -> None:
    """Refuse input that is valid as it stands, but may well be meant otherwise."""
    if not is_stored():
        raise InputError(place, problem)
    note(place, f"this is read as it was for the build. A new build would refuse it: {problem}")


def is_stored() -> bool:
    return _IS_STORED.get()


@contextmanager
def as_stored() -> Iterator[None]:
    """Take doubtful input as it stands, as the releases before 0.4.0 did for their reports."""
    token = _IS_STORED.set(True)
    try:
        yield
    finally:
        _IS_STORED.reset(token)
