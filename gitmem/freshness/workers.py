"""Spreads work on many files over the machine's cores.

Workers are plain subprocesses that read pickled jobs. `multiprocessing` would either fork a server that has threads,
or run the main module of the caller's program again.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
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
    """Each job with its result, in order. `function` must be pure, and stand at the top level of a module."""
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
    import pickle
    import queue
    from concurrent.futures import ThreadPoolExecutor

    workers = [_start() for _ in range(count)]
    idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def ask(job: Job) -> T | None:
        worker = idle.get()
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(pickle.dumps((function, job)))
            worker.stdin.flush()
            answer: T = pickle.load(worker.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            worker.kill()
            return None
        finally:
            idle.put(worker)
        return answer

    threads = ThreadPoolExecutor(count)
    try:
        yield from threads.map(ask, jobs)
    finally:
        for worker in workers:
            worker.kill()
        threads.shutdown()
        for worker in workers:
            worker.communicate()


def _start() -> "subprocess.Popen[bytes]":
    # Without -P, a file of the user's project could stand in for one of our modules.
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _serve() -> None:
    import gc
    import pickle

    gc.set_threshold(_YOUNG_OBJECTS)
    with suppress(EOFError):
        while True:
            function, job = pickle.load(sys.stdin.buffer)
            sys.stdout.buffer.write(pickle.dumps(function(*job)))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
