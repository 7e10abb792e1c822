"""A line on the terminal that says what is being worked on. In a pipe or a library it is silent."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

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
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    # What a user's Python file prints passes through this console, and has to stay as it is.
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    columns = (
        SpinnerColumn("line"),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        console.show_cursor()  # Ctrl-C may leave no chance to bring it back
        task = bar.add_task("")
        drawn = -1.0

        def show(step: str) -> None:
            # FLINT keeps Rich's thread waiting, so draw before a long call, but not too often.
            nonlocal drawn
            is_new_stage = step.split()[0] != bar.tasks[0].description.partition(" ")[0]
            due = is_new_stage or bar.get_time() - drawn > 0.1
            bar.update(task, description=step, refresh=due)
            drawn = bar.get_time() if due else drawn

        token = _LISTENER.set(show)
        try:
            yield
        finally:
            _LISTENER.reset(token)
