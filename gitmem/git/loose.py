"""Writes a few objects as loose files, the way git does. Git would wait for the disk after each one."""

import os
import zlib
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import BinaryIO

from gitmem.git.repository import Repository

# These settings change how git writes a file, so with either of them git does the writing.
_SETTINGS = ("core.sharedrepository", "core.fsyncmethod")


def write_loose(repo: Repository, objects: Mapping[bytes, tuple[str, bytes]]) -> bool:
    """Durably write each (type, content), given by its binary id. False if git has to do it."""
    if os.name == "nt" or any(name in repo.config() for name in _SETTINGS):
        return False
    folder = f"{repo.common_dir}/objects"
    # Under such a name, `git gc` clears away what a killed writer leaves.
    drafts = {id: f"{folder}/tmp_obj_{os.urandom(6).hex()}" for id in objects}
    try:
        _write_synced({drafts[id]: _encoded(*objects[id]) for id in objects})
        for id, draft in drafts.items():
            with suppress(FileExistsError):
                os.mkdir(f"{folder}/{id[:1].hex()}")
            os.replace(draft, f"{folder}/{id[:1].hex()}/{id[1:].hex()}")
    except OSError:
        for draft in drafts.values():
            with suppress(OSError):
                os.unlink(draft)
        return False  # Git may know a way, or else says what is wrong.
    return True


def _encoded(type: str, content: bytes) -> bytes:
    # A busy day's tree is large, and mostly ids that hardly compress. It is packed soon anyway.
    level = 0 if type == "tree" else 1
    return zlib.compress(f"{type} {len(content)}\0".encode() + content, level)


def _write_synced(contents: Mapping[str, bytes]) -> None:
    with ExitStack() as opened:
        files = [opened.enter_context(open(path, "xb", opener=_read_only)) for path in contents]
        for file, content in zip(files, contents.values(), strict=True):
            _start_writing(file, content)
        for file in files:
            os.fsync(file.fileno())


def _read_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o444)


def _start_writing(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.flush()
    if hasattr(os, "posix_fadvise"):
        # On this advice Linux starts writing at once, so that the disk gets all the files together.
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
