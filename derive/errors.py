"""The ways in which this project refuses input, doubts it, or finds a fault in itself."""

import warnings


class InputError(ValueError):
    """Input that cannot be used. The message gives the place, the cause and the way out."""

    def __init__(self, place: str, problem: str) -> None:
        super().__init__(place, problem)
        self.place = place
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}"


class LimitError(InputError):
    """A sensible request that is past a stated limit."""


class Undecided(InputError):
    """A number is not known to enough digits for what is asked of it."""


class ProofError(ArithmeticError):
    """A checker rejects an answer, or a proof finds that one of its conditions fails."""


class InputWarning(UserWarning):
    """Input was read in one of several possible ways. The command shows this as a note."""


def note(place: str, reading: str) -> None:
    warnings.warn(f"{place}: {reading}", InputWarning, stacklevel=3)
