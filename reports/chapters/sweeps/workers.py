"""Spreading a long job over the machine's cores, with the output and the warnings of one core."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from typing import Any, NamedTuple, TypeVar

from derive.errors import as_stored, is_stored
from reports.errors import OutputError

Job = TypeVar("Job")
Result = TypeVar("Result")

WORTH_SPREADING = 3_000_000  # steps of about a microsecond; workers take a second to start
_BATCHES_EACH = 8


class _Done(NamedTuple):
    result: Any
    printed: str
    complained: str
    warned: list[tuple[str, type[Warning]]]


def each(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """``map(work, jobs)``."""
    from concurrent.futures.process import BrokenProcessPool

    import joblib
    from joblib.externals.loky import get_reusable_executor

    cores = joblib.cpu_count()
    batch_size = len(jobs) // (cores * _BATCHES_EACH) + 1
    pool = joblib.Parallel(cores, return_as="generator", batch_size=batch_size)
    tasks = (joblib.delayed(_recorded)(work, job, is_stored=is_stored()) for job in jobs)
    try:
        for done in pool(tasks):
            sys.stdout.write(done.printed)
            sys.stderr.write(done.complained)
            for text, category in done.warned:
                warnings.warn(text, category, stacklevel=1)
            yield done.result
    except BrokenProcessPool:
        raise OutputError("a worker of the sweep was killed, perhaps for lack of memory.") from None
    finally:
        if cores > 1:  # idle workers would keep a caller's own subprocess from ending
            get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def _recorded(work: Callable[[Job], Result], job: Job, *, is_stored: bool) -> _Done:
    with (
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        warnings.catch_warnings(record=True) as caught,
        as_stored() if is_stored else nullcontext(),
    ):
        warnings.simplefilter("always")  # the caller's own filters decide
        result = work(job)
    warned = [(str(warning.message), warning.category) for warning in caught]
    return _Done(result, out.getvalue(), err.getvalue(), warned)
