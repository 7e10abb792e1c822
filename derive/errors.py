"""The one way in which this project refuses input."""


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
