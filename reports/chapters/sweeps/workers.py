"""Spreading a long job over the machine's cores, with the results and warnings of one core.

Workers are forked, because a user's game holds functions that cannot be pickled, and because a
script that calls ``reports.build`` must not be run again. Only Linux forks safely.
"""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from reports import progress
from reports.errors import OutputError

Job = TypeVar("Job")
Result = TypeVar("Result")

ALONE_SECONDS = 0.2  # a shorter job is over before workers would have paid for their start
_BATCHES_EACH = 16
_work: Callable[[Any], Any]  # set in each worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def each(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """``map(work, jobs)``."""
    deadline = time.monotonic() + ALONE_SECONDS
    for done, job in enumerate(jobs, start=1):
        yield work(job)
        if time.monotonic() >= deadline and (count := min(cores(), len(jobs) - done)) > 1:
            import multiprocessing

            if not multiprocessing.current_process().daemon:  # a daemon may have no children
                yield from _in_workers(work, jobs[done:], count)
                return


def _in_workers(work: Callable[[Job], Result], jobs: Sequence[Job], count: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start, (work,))
    try:
        with warnings.catch_warnings():
            # The other thread draws the progress line, which no worker touches.
            warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
            found = pool.map(_run, jobs, chunksize=len(jobs) // (count * _BATCHES_EACH) + 1)
        for result, doubts in found:
            for text, category in doubts:
                warnings.warn(text, category, stacklevel=1)
            yield result
    except BrokenProcessPool:
        raise OutputError("a worker of the sweep was killed, perhaps for lack of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    progress.leave()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(job: Any) -> tuple[Any, list[tuple[str, type[Warning]]]]:
    with warnings.catch_warnings(record=True) as caught:
        result = _work(job)
    return result, [(str(doubt.message), doubt.category) for doubt in caught]
