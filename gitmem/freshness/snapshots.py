"""Copies of the files that this clone linked, for diffs after git has dropped or never had the blob.

They stay in the git directory, outside git's own objects, so that no push or clone carries them.
"""

import zlib

from gitmem.freshness.blobs import read_blob
from gitmem.git.repository import Repository
from gitmem.util.files import replace_file


class Snapshots:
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
