"""How long this process waits for another gitmem to finish writing. A hook shortens it, since git waits too."""

from collections.abc import Iterator
from contextlib import contextmanager

from gitmem.util.errors import GitmemError

HOOK_SECONDS = 3
seconds: float = 300


class BusyError(GitmemError):
    code = "busy"


@contextmanager
def briefly() -> Iterator[None]:
    global seconds
    usual, seconds = seconds, HOOK_SECONDS
    try:
        yield
    finally:
        seconds = usual


def give_up() -> BusyError:
    global seconds
    if seconds <= HOOK_SECONDS:
        seconds = 0  # The hook's next step would wait for the same writer.
    return BusyError(
        "Another gitmem process is writing and has not finished, so this was skipped.",
        hint="If it is suspended, resume it (`fg`) or end it.",
    )
