"""The merge driver. It lives in this clone's configuration, so no tracked file names it."""

import re
from collections.abc import Sequence
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.section.document import OVERFLOW, parse
from gitmem.section.files import decode, on_disk, readable_section
from gitmem.section.markers import FILE
from gitmem.section.merging import aligned

# gitmem only prepares git's three files. So if it fails or is missing, the merge is an ordinary one.
_COMMAND = (
    "git mem merge-section %O %A %B 2>/dev/null; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)
_ATTRIBUTE = b" merge=gitmem"


def prepare(base: Path, ours: Path, theirs: Path) -> None:
    """Rewrite the three versions of a file so that they differ only where a person must decide."""
    paths = (base, ours, theirs)
    old, left, right = (parse(decode(FILE, path.read_bytes())) for path in paths)
    if left and right:
        # The base goes last: until then, a merge of the three still gives the right result.
        for path, document in reversed(list(zip(paths, aligned(old, left, right), strict=True))):
            if document:
                path.write_bytes(document.render().encode())


def is_installed(repo: Repository) -> bool:
    return "merge.gitmem.driver" in repo.config() and any(map(_is_ours, _attributes(repo)))


def install(repo: Repository) -> None:
    if repo.config().get("merge.gitmem.driver") != [_COMMAND]:
        repo.git.run("config", "--local", "--replace-all", "merge.gitmem.driver", _COMMAND)
    section = readable_section(on_disk(repo.root)) if repo.root else None
    paths = [FILE, OVERFLOW, *((section.path, section.overflow_path) if section else ())]
    # A pattern ends at a space, and `?` matches one.
    ours = [b"/" + re.sub(r"\s", "?", path).encode() + _ATTRIBUTE + b"\n" for path in dict.fromkeys(paths)]
    _write(repo, ours)


def remove(repo: Repository) -> None:
    if "merge.gitmem.driver" in repo.config():
        repo.git.call("config", "--local", "--remove-section", "merge.gitmem")
    _write(repo, [])


def _write(repo: Repository, ours: Sequence[bytes]) -> None:
    """Ours go first, so that the user's own lines keep their bytes and overrule them."""
    file, before = repo.common_dir / "info" / "attributes", _attributes(repo)
    rows = [*ours, *(row for row in before if not _is_ours(row))]
    if rows == before:
        return
    if rows:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(b"".join(rows))
    else:
        file.unlink()


def _attributes(repo: Repository) -> list[bytes]:
    file = repo.common_dir / "info" / "attributes"
    return file.read_bytes().splitlines(keepends=True) if file.is_file() else []


def _is_ours(row: bytes) -> bool:
    return row.rstrip().endswith(_ATTRIBUTE)
