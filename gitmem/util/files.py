"""Writes a file so that no reader, crash or full disk leaves half of it."""

import os
from contextlib import suppress
from pathlib import Path


def replace_file(path: Path, content: bytes, *, private: bool = False, executable: bool = False) -> None:
    """A file that exists keeps its mode. A new `private` one is for its owner alone."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.touch(0o600 if private else 0o666)
        mode = draft.stat().st_mode
        with suppress(FileNotFoundError):
            mode = path.stat().st_mode
        if executable:
            mode |= (mode & 0o444) >> 2  # Whoever may read it may run it.
        with draft.open("wb") as file:
            # Before the content goes in: it may hold API keys.
            if mode != draft.stat().st_mode:
                draft.chmod(mode)
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
