"""Notes what an action changes in review's files, so that it can be undone."""

from collections.abc import Sequence
from pathlib import Path

from gitmem.core.workspace import Workspace
from gitmem.review.checkout import require_checkout
from gitmem.review.layout import FOLDER
from gitmem.util.errors import InputError

_PATTERNS = ("*.md", f"{FOLDER}/*")


class ReviewFiles:
    """Make it before the action."""

    def __init__(self, ws: Workspace) -> None:
        self._root, self._head = require_checkout(ws), ws.repo.head()
        self._before = {path: _read(path) for pattern in _PATTERNS for path in self._root.glob(pattern)}
        self._after: dict[Path, bytes | None] = {}

    def note_written(self, names: Sequence[str]) -> bool:
        """False if they cannot be put back: a setting or a symlink may lead to a file that was not read."""
        paths = [self._root / name for name in names]
        self._after = {path: _read(path) for path in paths}
        return all(map(self._was_covered, paths))

    def require_unchanged(self, ws: Workspace) -> None:
        if ws.repo.head() != self._head or any(_read(path) != after for path, after in self._after.items()):
            raise InputError(
                "Nothing was undone: the branch or review's files have changed since.",
                hint="Change the files back with git.",
            )

    def put_back(self) -> None:
        for path in self._after:
            before = self._before.get(path)
            if before is None:
                path.unlink(missing_ok=True)
            else:
                path.write_bytes(before)

    def _was_covered(self, path: Path) -> bool:
        is_markdown_on_top = path.parent == self._root and path.suffix == ".md"
        return (is_markdown_on_top or path.parent == self._root / FOLDER) and not path.is_symlink()


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None
