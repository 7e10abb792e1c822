"""How far a long solve has come, for whoever listens. By default nobody does."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[str, int, int | None], None]

LISTENER: ContextVar[Listener | None] = ContextVar("listener", default=None)


def tell(work: str, layers_done: int, layers: int | None) -> None:
    """None is a count of layers that is not known beforehand."""
    if listener := LISTENER.get():
        listener(work, layers_done, layers)
