"""Reads a LINK as people write it: `path`, `path:START-END` or `path::Symbol`."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from gitmem.freshness.checkouts import Checkout, committed
from gitmem.freshness.working_tree import inner_repository
from gitmem.git.repository import Repository, file_stamp
from gitmem.store.links import is_repository_path
from gitmem.util.errors import LinkError

_FORMS = "A link is `path`, `path:START-END` or `path::Symbol`, relative to the current folder."

# Editors and code hosts copy lines as `a.py#L10-L25`.
_LINES = re.compile(r"(.+)(?:: ?L?|#L)([0-9]{1,9})(?: ?[-\u2013] ?L?([0-9]{1,9}))?")
# Brackets are missing, because `app/[id]` is a name.
_WILDCARD = re.compile(r"[*?]|\{.*,.*\}")


class Citation(NamedTuple):
    path: str  # from the repository's root
    symbol: str | None = None
    lines: tuple[int, int] | None = None


def parse_citation(written: str, cwd: Path, root: Path | None) -> Citation:
    path, symbol, lines = written, None, None
    numbered = _LINES.fullmatch(written.strip())
    if "\0" not in written and os.path.lexists(cwd / written):
        pass  # A file's own name may hold a colon.
    elif "::" in written:
        path, _, symbol = written.rstrip().partition("::")
        symbol = symbol.lstrip()
        if not symbol:
            raise LinkError(f"The link {written!r} names no symbol.", hint=_FORMS)
    elif numbered:
        path, lines = numbered[1], (int(numbered[2]), int(numbered[3] or numbered[2]))
        if not 1 <= lines[0] <= lines[1]:
            raise LinkError(
                f"The lines in {written!r} are not a range.", hint="Lines count from 1: `app.py:10-25`."
            )
    inside = repository_path(path, cwd, root)
    if not inside:
        raise LinkError(f"The link {written!r} names no file.", hint=_FORMS)
    return Citation(inside, symbol, lines)


def glob_of(repo: Repository, checkout: Checkout, citation: Citation) -> str | None:
    """The glob for a link that names a folder, or that is a pattern and no file's name."""
    if citation.symbol or citation.lines or repo.root is None:
        return None
    place = repo.root / citation.path
    if not os.path.lexists(place):
        return citation.path if _WILDCARD.search(citation.path) else None
    if place.is_symlink() or not place.is_dir():
        return None
    # A submodule is linked as itself.
    if inner_repository(repo.root, place / ".git") or checkout.blobs([citation.path])[citation.path]:
        return None
    return f"{git_spelling(repo, citation.path)}/**"


def repository_path(written: str, cwd: Path, root: Path | None) -> str:
    """A path as git would name it; empty for the root itself. It need not exist."""
    if root is None:
        raise LinkError("This repository has no working tree to link to.", hint="Run this in a checkout.")
    if not written.isprintable():
        raise LinkError(f"The path {written!r} holds characters that cannot be shown.", hint=_FORMS)
    full = os.path.abspath(os.path.join(cwd, written))
    # A symlink is linked as itself, but the folders above it must really be in the repository.
    folder, name = os.path.split(full)
    full, inside = os.path.join(os.path.realpath(folder), name), os.path.join(root, "")
    if os.path.join(full, "") == inside:
        return ""
    path = full.removeprefix(inside).replace(os.sep, "/")
    if not full.startswith(inside) or not is_repository_path(path):
        raise LinkError(f"{written} is outside the repository's files.", hint=f"Link a file under {root}.")
    return path


def git_spelling(repo: Repository, path: str) -> str:
    """A path that was typed in another letter case or Unicode form, as git has it. It may be a folder's."""
    if not path or repo.root is None or committed(repo).has(path):
        return path
    depth = path.count("/") + 1
    files = repo.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    known = dict.fromkeys("/".join(file.split("/")[:depth]) for file in files)
    alike = [other for other in known if _folded(other) == _folded(path)]
    if len(alike) != 1:
        return path
    # Where the file system tells the two apart, the typed one may be an ignored file of its own.
    typed, other = file_stamp(repo.root / path, link=True), file_stamp(repo.root / alike[0], link=True)
    return alike[0] if typed in (None, other) else path


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
