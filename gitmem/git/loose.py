"""Writes a few objects as loose files, the way git does, but syncs them side by side.

`git unpack-objects` syncs one file after the other, and that was the largest part of a save.
"""

import os
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gitmem.git.repository import Repository

# These settings change how git writes a file, so with either of them git does the writing.
_SETTINGS = ("core.sharedrepository", "core.fsyncmethod")
_AT_ONCE = 8


def write_loose(repo: Repository, objects: Mapping[bytes, tuple[str, bytes]]) -> bool:
    """Durably write each (type, content), given by its binary id. False if git has to do it."""
    if os.name == "nt" or any(name in repo.config() for name in _SETTINGS):
        return False
    folder = repo.common_dir / "objects"
    try:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            list(pool.map(lambda id: _write(folder, id.hex(), *objects[id]), objects))
    except OSError:
        return False  # Git may know a way, or else says what is wrong.
    return True


def _write(objects: Path, id: str, type: str, content: bytes) -> None:
    folder = objects / id[:2]
    folder.mkdir(exist_ok=True)
    # Under this name, `git gc` clears away what a killed writer leaves.
    draft = folder / f"tmp_obj_{os.urandom(6).hex()}"
    # A busy day's tree is large, and mostly ids that hardly compress. It is packed soon anyway.
    level = 0 if type == "tree" else 1
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444), "wb") as file:
            file.write(zlib.compress(f"{type} {len(content)}\0".encode() + content, level))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(folder / id[2:])
    except OSError:
        draft.unlink(missing_ok=True)
        raise
