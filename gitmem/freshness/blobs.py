"""Reads a file's content as a person would see it, and not as git stores it.

A blob may hold a Git LFS pointer or git-crypt's ciphertext, and a partial clone may not have it at all.
"""

import re
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.util import limits

_LFS_POINTER = re.compile(
    rb"version https://\S+/spec/v1\r?\n(?:ext-.+\n)*oid sha256:([0-9a-f]{64})\s+size \d+\s*"
)
_CIPHERTEXT = b"\0GITCRYPT\0"


def read_blob(repo: Repository, path: str, blob: str) -> bytes | None:
    """None if this clone cannot read it."""
    content = repo.read_object(blob, limits.linked_bytes(path))
    if content and len(content) > limits.linked_bytes(path):
        return content
    if content is not None and _filter_of(repo, path, "smudge|process"):
        done = repo.git.call("cat-file", "--filters", f"--path={path}", blob)
        content = None if done.returncode else done.stdout
    return None if content is None else _revealed(repo, path, content)


def read_file(repo: Repository, file: Path) -> bytes | None:
    """None if it cannot be read, or stands in for content that cannot."""
    content = _head_of(file, file.name)
    return None if content is None else _revealed(repo, file.name, content)


def _revealed(repo: Repository, path: str, content: bytes) -> bytes | None:
    pointer = _LFS_POINTER.fullmatch(content)
    if pointer:
        # LFS's own filter would download a missing object, while the user's commit waits.
        id, storage = pointer[1].decode(), repo.config().get("lfs.storage", ["lfs"])[-1]
        return _head_of(repo.common_dir / storage / "objects" / id[:2] / id[2:4] / id, path)
    return None if content.startswith(_CIPHERTEXT) else content


def may_be_encrypted(repo: Repository, path: str) -> bool:
    """Whether a filter may keep the file's content from those who can read the repository, as git-crypt does."""
    return _filter_of(repo, path, "clean|smudge|process") not in (None, "nbstripout")


def _filter_of(repo: Repository, path: str, commands: str) -> str | None:
    """The file's filter, if it has one of these commands here and is not LFS."""
    keys = (re.fullmatch(rf"filter\.(.+)\.(?:{commands})", key) for key in repo.config())
    filters = {key[1] for key in keys if key} - {"lfs"}
    name = repo.git.fields("check-attr", "-z", "filter", "--", path)[2] if filters else None
    return name if name in filters else None


def _head_of(file: Path, path: str) -> bytes | None:
    """Enough of a file to tell that it is over the limit for `path`."""
    try:
        with open(file, "rb") as opened:
            return opened.read(limits.linked_bytes(path) + 1)
    except OSError:
        return None
