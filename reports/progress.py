"""A line on the terminal that says what is being worked on. In a pipe or a library it is silent."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from derive import progress as solving

_LONG = 0.5  # seconds into a step, from which on its layers are counted
_LISTENER: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def announce(step: str) -> None:
    if listener := _LISTENER.get():
        listener(step)


@contextmanager
def silenced() -> Iterator[None]:
    """Keep the steps within a step from replacing its line."""
    token = _LISTENER.set(None)
    try:
        yield
    finally:
        _LISTENER.reset(token)


@contextmanager
def shown() -> Iterator[None]:
    """Show what is announced, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    # What a user's Python file prints passes through this console, and has to stay as it is.
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    columns = (
        SpinnerColumn("line"),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
    )
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        console.show_cursor()  # Ctrl-C may leave no chance to bring it back
        task = bar.add_task("", total=None)
        drawn = -1.0
        announced = ""
        since = bar.get_time()

        def show(step: str) -> None:
            # FLINT keeps Rich's thread waiting, so draw before a long call, but not too often.
            nonlocal drawn, announced, since
            due = step.split()[0] != announced.partition(" ")[0] or bar.get_time() - drawn > 0.1
            announced = step
            since = bar.get_time()
            bar.tasks[0].total = None
            bar.update(task, description=step, refresh=due)
            drawn = bar.get_time() if due else drawn

        def count(work: str, done: int, layers: int | None) -> None:
            if bar.get_time() - since > _LONG:
                out_of = "" if layers is None else f" of {layers:,}"
                step = f"{announced}: {work.lower()}, layer {done:,}{out_of}"
                bar.tasks[0].total = layers
                bar.update(task, description=step, completed=min(done, (layers or 1) - 1))

        with ExitStack() as stack:
            stack.callback(_LISTENER.reset, _LISTENER.set(show))
            stack.callback(solving.LISTENER.reset, solving.LISTENER.set(count))
            yield
