"""Finding a program, ending one, and telling a terminal. Windows differs in each."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO


def find_program(name: str, folders: Iterable[str] | None = None) -> str | None:
    """The full path of a program in `folders`, by default those of the PATH.

    Windows and `shutil.which` look in the current folder first, where a cloned repository could supply one.
    A relative entry of the PATH does the same anywhere, so it is skipped.
    """
    endings = [""]
    if sys.platform == "win32" and not os.path.splitext(name)[1]:
        endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    for folder in os.get_exec_path() if folders is None else folders:
        for ending in endings:
            path = os.path.join(folder, name + ending)
            if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None


def locate_program(command: str) -> str | None:
    """As `find_program`, for a command that may also be a path."""
    folder, name = os.path.split(command)
    return find_program(name, [os.path.abspath(folder)] if folder else None)


def end_with_children(pid: int) -> None:
    """For Windows, which has no process groups: a child that lived on would keep our pipes open."""
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.Error):
                process.terminate()


@contextmanager
def ending_within(seconds: float, end: Callable[[], None]) -> Iterator[None]:
    """Call `end` when the block ends. If it outlasts `seconds`, call it then too, and raise TimeoutError."""
    import threading

    late = threading.Event()

    def expire() -> None:
        late.set()
        end()

    timer = threading.Timer(seconds, expire)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        end()
    if late.is_set():
        raise TimeoutError


def is_terminal(stream: TextIO | None) -> bool:
    """As `isatty`, which on Windows is also true of NUL."""
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True
