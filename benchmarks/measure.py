"""Timing one job in a process of its own."""

import importlib
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from derive import LimitError

_QUICK = 0.25  # seconds


class Job(NamedTuple):
    function: str  # such as "ours.threshold"
    arguments: tuple = ()
    imports: tuple[str, ...] = ()  # loaded before the clock starts
    warm: bool = False  # whether to repeat it within one process, after a first run to warm up


class Refusal(NamedTuple):
    """The answer of a job that is past one of our limits."""

    reason: str


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    answer: Any


def measure(job: Job) -> Measurement:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_run, job).result()


def _run(job: Job) -> Measurement:
    module, name = job.function.split(".")
    function = getattr(importlib.import_module(f"benchmarks.{module}"), name)
    for library in job.imports:
        importlib.import_module(library)
    times: list[float] = []
    while not times or (job.warm and sum(times[1:]) < _QUICK):
        start = time.perf_counter()
        try:
            answer = function(*job.arguments)
        except LimitError as error:
            answer = Refusal(error.problem)
        times.append(time.perf_counter() - start)
    return Measurement(min(times), _peak_megabytes(), answer)


def _peak_megabytes() -> float:
    if sys.platform == "linux":  # there, getrusage also counts the process that started this one
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
