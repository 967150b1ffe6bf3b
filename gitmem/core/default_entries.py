"""Copies the default branch's entries into the cache. For the folder, only the files that changed are read."""

import hashlib
from collections.abc import Collection

from gitmem.git.repository import Repository
from gitmem.section import folder
from gitmem.section.entry import Entry, SectionError
from gitmem.section.entry_file import id_of
from gitmem.section.files import in_commit, read_section
from gitmem.section.markers import FILE
from gitmem.store.cache.review_tables import Row
from gitmem.util.text import printable

Rows = dict[str, Row | None]


def folder_rows(repo: Repository, old_tree: str | None, tree: str, purged: Collection[str]) -> Rows:
    differences = folder.between(repo, old_tree, tree)
    read = folder.read_files(repo, [each.after for each in differences if each.after])
    return {
        printable(path): _row(id_of(path), read[after], purged) if after else None
        for path, _, after in differences
    }


def list_rows(repo: Repository, commit: str | None, purged: Collection[str]) -> tuple[str | None, Rows]:
    """A digest of the list, or None if there is none that can be read, and its lines."""
    try:
        section = read_section(in_commit(repo, commit))
    except SectionError as error:
        message = f"{error.message} Until it is repaired, no memory is approved."
        return None, {FILE: Row("", None, (message, error.hint))}
    if section is None:
        return None, {}
    rows: Rows = {}
    for line in section.lines:
        place = f"{line.id} {_digest(line.source)}"
        rows[place] = _row(line.id, line, purged)
    if section.overflow is None and f"`{section.main.overflow}`" in section.main.before + section.main.after:
        message = f"{section.overflow_path} is missing or has no markers. Its memories are unapproved."
        rows[FILE] = Row("", None, (message, "Restore and commit it, or run `git mem sync --all`."))
    return _digest(" ".join(rows)), rows


def _row(id: str, entry: Entry | SectionError, purged: Collection[str]) -> Row:
    if id in purged:
        message = f"the purged memory {id[:8]} still has its entry."
        return Row(id, None, (message, "Run `git mem sync` and merge that. History keeps the text."))
    if isinstance(entry, SectionError):
        return Row(id, None, (entry.message, entry.hint))
    fields = entry._asdict()
    return Row(id, {name: value for name, value in fields.items() if value and name not in ("id", "source")})


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
