"""Reads a file's content as a person would see it, and not as git stores it.

A blob may hold a Git LFS pointer or git-crypt's ciphertext, and a partial clone may not have it at all.
"""

import re
import zlib
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.util import limits
from gitmem.util.files import replace_file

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


class Copies:
    """Of the files that this clone linked, for diffs after git has dropped or never had the blob.

    They stay in the git directory, outside git's own objects, so that no push or clone carries them.
    """

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._directory = repo.common_dir / "gitmem" / "snapshots"

    def __contains__(self, blob: str) -> bool:
        """Whether a link to this blob was made in this clone."""
        return (self._directory / blob).exists()

    def keep(self, blob: str, content: bytes) -> None:
        if blob not in self:
            self._directory.mkdir(parents=True, exist_ok=True)
            # A private memory may link an ignored file of secrets.
            replace_file(self._directory / blob, zlib.compress(content, 1), private=True)

    def read(self, path: str, blob: str) -> bytes | None:
        try:
            content = zlib.decompress((self._directory / blob).read_bytes())
        except (OSError, zlib.error):
            content = b""
        return content or read_blob(self._repo, path, blob)
