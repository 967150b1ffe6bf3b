"""The `git mem` command."""

import atexit
import gc
import io
import os
import sys


def _put_own_packages_first() -> None:
    """PYTHONPATH is set for the user's project, whose own `mcp` or `queue` must not take the place of ours."""
    named = os.environ.get("PYTHONPATH")
    if named:
        theirs = set(map(os.path.abspath, named.split(os.pathsep)))
        runs_from_there = any(os.path.join(folder, "gitmem_cli") in __path__ for folder in theirs)
        if not runs_from_there:
            sys.path.sort(key=lambda folder: folder in theirs)


def main() -> int:
    _put_own_packages_first()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Our matrices are tiny. BLAS threads would only spin, on cores that the user's build needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    args = sys.argv[1:]
    # Hooks cannot afford to load typer, nor to exit 2 on a usage error: agents take that for a veto.
    if args[:1] == ["hook"] and args[1:2] not in (["-h"], ["--help"]):
        # Looking for garbage while importing would take an eighth of a hook's time.
        gc.disable()
        from gitmem_hooks.entry import main as run_hook

        status = run_hook(args[1:])
        os._exit(status)  # The reply is out and the files are closed. Unloading would add a tenth.
    # Memories and outlines are many small objects, and Python would look for garbage at every 700th.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # It would look through them all once more at exit.
    from gitmem_cli.app import run

    return run(args)
