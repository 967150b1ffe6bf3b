"""Writes a file so that no reader, crash or full disk leaves half of it, and tells when one has changed."""

import os
from contextlib import suppress
from pathlib import Path

_DRAFT = ".gitmem-draft-"


def file_stamp(path: Path | str, *, link: bool = False) -> tuple[int, int, int, int] | None:
    """Changes whenever the file does. With `link`, a symlink is not followed."""
    try:
        stat = os.lstat(path) if link else os.stat(path)
    except OSError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def replace_file(
    path: Path, content: bytes, *, private: bool = False, executable: bool = False, durable: bool = False
) -> None:
    """A file that exists keeps its mode and owner. A new `private` one is for its owner alone."""
    draft = draft_beside(path)
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            # Before the content goes in: it may hold API keys.
            _copy_permissions(path, draft, executable=executable)
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def draft_beside(path: Path) -> Path:
    return path.with_name(_DRAFT + os.urandom(6).hex())


def remove_drafts(folder: Path) -> None:
    """Delete what a killed writer left there."""
    for draft in folder.glob(f"{_DRAFT}*"):
        draft.unlink(missing_ok=True)


def _copy_permissions(path: Path, draft: Path, *, executable: bool) -> None:
    new = draft.stat()
    old = path.stat() if path.exists() else new
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        with suppress(PermissionError):  # Only root may give a file away.
            os.chown(draft, old.st_uid, old.st_gid)
    # Whoever may read a program may run it.
    mode = old.st_mode | (old.st_mode & 0o444) >> 2 if executable else old.st_mode
    if mode != new.st_mode:
        draft.chmod(mode)
