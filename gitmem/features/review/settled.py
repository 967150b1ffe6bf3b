"""Tells the pre-commit hook, without loading the library, that the section needs no look."""

from contextlib import suppress

from gitmem.git.remotes import REF
from gitmem.git.repository import Repository, file_stamp
from gitmem.section.markers import FILE, has_section

_NOTE = "gitmem/cache/settled"


def is_settled(repo: Repository) -> bool:
    """Whether only a change to a linked file could change the section."""
    if repo.root is None or not has_section(repo.root):
        return True
    try:
        return (repo.common_dir / _NOTE).read_bytes() == _state(repo)
    except OSError:
        return False


def mark_settled(repo: Repository) -> None:
    with suppress(OSError):
        (repo.common_dir / _NOTE).write_bytes(_state(repo))


def _state(repo: Repository) -> bytes:
    return ascii((repo.resolve(REF), repo.head().branch, file_stamp(f"{repo.root}/{FILE}"))).encode()
