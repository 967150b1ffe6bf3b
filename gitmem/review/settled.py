"""Tells the pre-commit hook, without loading the library, that review's files need no look."""

from contextlib import suppress

from gitmem.git.remotes import REF
from gitmem.git.repository import Repository, file_stamp
from gitmem.section.markers import FILE, FOLDER, has_folder, has_section

_NOTE = "gitmem/cache/settled"


def is_settled(repo: Repository) -> bool:
    """Whether only a change to a linked file could change them."""
    if repo.root is None or not (has_folder(repo.root) or has_section(repo.root)):
        return True
    try:
        return (repo.common_dir / _NOTE).read_bytes() == _state(repo)
    except OSError:
        return False


def mark_settled(repo: Repository) -> None:
    with suppress(OSError):
        (repo.common_dir / _NOTE).write_bytes(_state(repo))


def _state(repo: Repository) -> bytes:
    """A reset that takes an entry away changes the folder's time."""
    stamps = [file_stamp(f"{repo.root}/{name}") for name in (FILE, FOLDER)]
    return ascii((repo.resolve(REF), repo.head().branch, stamps)).encode()
