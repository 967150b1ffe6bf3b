"""The commits on the default branch that changed the section, first parent by first parent."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from gitmem import dates
from gitmem.git.repository import Repository
from gitmem.progress import Progress, track
from gitmem.section.document import OVERFLOW
from gitmem.section.files import Section, in_commit, readable_section
from gitmem.section.markers import FILE

_LAST_SECOND = 253_402_300_798  # of the year 9999


class Landing(NamedTuple):
    commit: str
    parent: str | None
    time: str
    author: str
    before: Section | None  # None if there was none, or it could not be read
    after: Section | None


def commit_time(seconds: str) -> str:
    return dates.timestamp(datetime.fromtimestamp(min(max(int(seconds or 0), 0), _LAST_SECOND), UTC))


def landings(repo: Repository, start: str | None, tip: str, progress: Progress | None) -> list[Landing]:
    """Those after `start`, oldest first. A shallow clone's first commit is none: its parent is unknown."""
    sections: dict[str | None, Section | None] = {}

    def section(commit: str | None) -> Section | None:
        if commit not in sections:
            sections[commit] = readable_section(in_commit(repo, commit))
        return sections[commit]

    shallow = repo.common_dir / "shallow"
    boundary = shallow.read_text(encoding="ascii").split() if shallow.exists() else []
    paths, rows = set[str](), list[list[str]]()
    section(tip)
    # A section names its own files, and may have named others before.
    while (named := {FILE, OVERFLOW, *_paths(sections)}) != paths:
        paths, rows = named, [row for row in _log(repo, start, tip, named) if row[0] not in boundary]
        for row in track(rows, f"Reading the history of {FILE}", len(rows), progress):
            section(row[0])
    found: list[Landing] = []
    for commit, parents, seconds, author in rows:
        parent = parents.partition(" ")[0] or None
        before = found[-1].after if found else section(parent)
        found.append(Landing(commit, parent, commit_time(seconds), author, before, section(commit)))
    return found


def _paths(sections: dict[str | None, Section | None]) -> Iterator[str]:
    for section in filter(None, sections.values()):
        yield from (section.path, section.overflow_path)


def _log(repo: Repository, start: str | None, tip: str, paths: set[str]) -> list[list[str]]:
    # Plumbing, so that neither a mailmap nor a setting makes two clones see different things.
    options = ("--first-parent", "--reverse", "--no-commit-header", "--encoding=UTF-8")
    revisions = (tip, f"^{start}") if start else (tip,)
    listed = repo.git.run(
        "rev-list", *options, "--format=%H%x00%P%x00%ct%x00%an <%ae>", *revisions, "--", *paths
    )
    return [row.split("\0") for row in listed.decode(errors="replace").split("\n") if row]
