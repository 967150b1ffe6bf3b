"""Reading and replacing files that belong to the user or to another program."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gitmem.util import damaged_files
from gitmem.util.errors import GitmemError
from gitmem.util.files import remove_drafts, replace_file
from gitmem.util.places import user_data_dir


class UnusableFileError(GitmemError):
    code = "unusable-file"


def read(path: Path) -> str | None:
    """Return the text with its line ends and BOM, or None if there is no such file."""
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None


def write(path: Path, content: str | bytes, *, private: bool = False, executable: bool = False) -> None:
    """Replace the file whole, or raise OSError and leave it as it was. Its mode, owner and links stay."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    try:
        if not path.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            replace_file(target, data, private=private, executable=executable)
        elif not path.is_file():
            path.write_bytes(data)  # A pipe or a device, such as /dev/stdout
        elif executable or _may_be_swapped(target):
            replace_file(target, data, executable=executable, durable=True)
        else:
            _overwrite(target, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _may_be_swapped(path: Path) -> bool:
    """A new file would part from the other names of a hard-linked one, and would ignore "read-only"."""
    return path.stat().st_nlink == 1 and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def _overwrite(path: Path, content: bytes) -> None:
    before = path.read_bytes()
    try:
        with path.open("r+b") as file:
            # The file grows first, so that a full disk is met before any of its text is gone.
            file.seek(len(before))
            file.write(content[len(before) :])
            file.flush()
            os.fsync(file.fileno())
            file.seek(0)
            file.write(content)
            file.truncate()
    except BaseException:
        with suppress(OSError), path.open("r+b") as file:
            file.truncate(len(before))
            file.write(before)
        raise


def reason(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "It is not saved as UTF-8"
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


def missing_folders(path: Path) -> list[Path]:
    """Return the folders that writing `path` would create."""
    return [folder for folder in path.resolve().parents if not folder.exists()]


def remove_empty(folders: list[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def load_state(name: str) -> dict[str, Any]:
    """Read one of gitmem's own JSON files in the user's data folder."""
    path = user_data_dir() / name
    try:
        return damaged_files.read_json(path, {"projects": list, "set_up": list, "files": dict})
    except OSError as error:
        raise UnusableFileError(
            f"Cannot read {path}: {reason(error)}", hint="Check its permissions."
        ) from None


def save_state(name: str, state: dict[str, Any]) -> None:
    """Only inside `changing_state`."""
    path = user_data_dir() / name
    if any(state.values()):
        write(path, json.dumps(state, indent=2) + "\n", private=True)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def changing_state(name: str) -> Iterator[dict[str, Any]]:
    """Yield the state under a lock, and save it even after a failure. An empty one leaves no file."""
    from filelock import FileLock

    path = user_data_dir() / name
    lock = path.with_suffix(".lock")
    made = path.with_name(".parents-made")
    count = len(missing_folders(path.parent))
    path.parent.mkdir(parents=True, exist_ok=True)
    if count:
        made.write_text(str(count))
    with FileLock(lock):
        remove_drafts(path.parent)
        state = load_state(name)
        try:
            yield state
        finally:
            save_state(name, state)
    if not path.exists():
        with suppress(OSError, ValueError):
            lock.unlink(missing_ok=True)
            if set(path.parent.iterdir()) <= {made}:
                count = int(read(made) or 0)
                made.unlink(missing_ok=True)
                remove_empty(list(path.parents)[: count + 1])
