"""Spreads work on many files over the machine's cores.

Workers are plain subprocesses that read pickled jobs. `multiprocessing` would either fork a server that has threads,
or run the main module of the caller's program again.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import cycle, islice
from typing import Any, TypeVar

from gitmem.util.progress import Progress

T = TypeVar("T")
Job = tuple[str, bytes, list[Any]]  # a path, its content, and what to work out about it

SLOW = 20  # links; with more, progress is shown
_BYTES_PER_WORKER = 100_000  # Parsing less is quicker than starting one.
_BYTES_PER_ITEM = 200  # One link takes about as long as parsing this much.
_MOST_WORKERS = 8
_YOUNG_OBJECTS = 100_000  # Outlines are many small objects, and Python would look for garbage at every 700th.


def for_each_file(
    function: Callable[[str, bytes, list[Any]], T], jobs: Sequence[Job], what: str, progress: Progress | None
) -> Iterator[tuple[Job, T]]:
    """Each job with its result. `function` must be pure, and stand at the top level of a module."""
    jobs = sorted(jobs, key=lambda job: -len(job[1]))  # So that each worker gets about as much.
    done, total = 0, sum(len(items) for _, _, items in jobs)
    work = sum(len(content) for _, content, _ in jobs) + _BYTES_PER_ITEM * total
    count = min(_cores(), _MOST_WORKERS, len(jobs), work // _BYTES_PER_WORKER)
    answers = _from_workers(function, jobs, count) if count > 1 else (None for _ in jobs)
    with closing(answers):
        for answer, job in zip(answers, jobs, strict=True):
            # What a worker could not do is done here, where an error reaches the caller.
            yield job, function(*job) if answer is None else answer
            done += len(job[2])
            if progress and total > SLOW:
                progress(what, done, total)


def _cores() -> int:
    if not sys.executable:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _from_workers(
    function: Callable[..., T], jobs: Sequence[Job], count: int
) -> Generator[T | None, None, None]:
    """The jobs are dealt out like cards. None stands for the answer of a worker that has died."""
    workers = [_start() for _ in range(count)]
    try:
        for first, worker in enumerate(workers):
            assert worker.stdin
            with suppress(OSError), worker.stdin:
                pickle.dump((function, jobs[first::count]), worker.stdin)
        yield from map(_next_answer, islice(cycle(workers), len(jobs)))
    finally:
        for worker in workers:
            with worker:
                worker.kill()


def _next_answer(worker: "subprocess.Popen[bytes]") -> Any:
    assert worker.stdout
    try:
        return pickle.load(worker.stdout)
    except (OSError, EOFError, ValueError, pickle.UnpicklingError):
        worker.kill()
        return None


def _start() -> "subprocess.Popen[bytes]":
    # Without -P, a file of the user's project could stand in for one of our modules.
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


if __name__ == "__main__":
    gc.set_threshold(_YOUNG_OBJECTS)
    work, dealt = pickle.load(sys.stdin.buffer)
    for job in dealt:
        sys.stdout.buffer.write(pickle.dumps(work(*job)))
        sys.stdout.buffer.flush()
