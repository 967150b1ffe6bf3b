"""What the first-parent commits of a branch did to some entries, from one path-limited log."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from gitmem.git.partial import prefetch
from gitmem.git.repository import Repository
from gitmem.section import folder
from gitmem.section.document import OVERFLOW
from gitmem.section.entry import Entry, SectionError
from gitmem.section.entry_file import id_of
from gitmem.section.files import EMPTIED, Section, in_commit, narrowed, readable_section
from gitmem.section.folder import Blob, Difference
from gitmem.section.markers import FILE, FOLDER, README
from gitmem.util import dates
from gitmem.util.progress import Progress, track

_LAST_SECOND = 253_402_300_798  # of the year 9999


class Logged(NamedTuple):
    id: str
    parent: str | None
    time: str
    author: str
    differences: list[Difference]


class Change(NamedTuple):
    commit: Logged
    before: Entry | None  # as it last stood and could be read
    after: Entry | None
    is_mishap: bool = False  # The whole layout was removed, emptied or mangled.


class _Listing(NamedTuple):
    """The wanted entries in one commit."""

    layout: str | None
    entries: dict[str, Entry | None]  # None for one that is there, but cannot be read
    size: int  # counts no further than is needed to tell that it was emptied
    is_whole: bool = True  # False if the overflow file is missing


def changes_of(
    repo: Repository, ids: Collection[str], tip: str, since: str | None, progress: Progress | None = None
) -> dict[str, list[Change]]:
    """The changes after `since`, oldest first. A shallow clone's first commit has none: its parent is unknown."""
    log = _log(repo, tip, since)
    if not any(_may_concern(each.path, ids) for commit in log for each in commit.differences):
        return {}
    listings = _listings(repo, ids, log, progress)
    before, found = next(listings), dict[str, list[Change]]()
    last_read = {id: entry for id, entry in before.entries.items() if entry}
    for commit, after in zip(log, listings, strict=True):
        for id, _ in after.entries.items() - before.entries.items():
            entry, old = after.entries[id], last_read.get(id)
            if entry and entry != old:
                found.setdefault(id, []).append(Change(commit, old, entry))
                last_read[id] = entry
        for id in before.entries.keys() - after.entries.keys():
            gone = Change(commit, last_read.pop(id, None), None, _is_mishap(before, after))
            found.setdefault(id, []).append(gone)
        before = after
    return found


def commit_time(seconds: str) -> str:
    return dates.timestamp(datetime.fromtimestamp(min(max(int(seconds or 0), 0), _LAST_SECOND), UTC))


def _is_mishap(before: _Listing, after: _Listing) -> bool:
    if after.layout is None or (before.layout, after.layout) == ("folder", "list"):
        return True
    return (before.is_whole and not after.is_whole) or (before.size >= EMPTIED and not after.size)


def _may_concern(path: str, ids: Collection[str]) -> bool:
    return not folder.is_entry_path(path) or id_of(path) in ids


def _log(repo: Repository, tip: str, since: str | None) -> list[Logged]:
    options = (
        "--first-parent",
        "--diff-merges=first-parent",
        "--reverse",
        "--raw",
        "--no-abbrev",
        "--no-renames",
    )
    revisions = (tip, f"^{since}") if since else (tip,)
    paths = (FOLDER, *_list_paths(repo, tip))
    fields = iter(
        repo.git.fields("log", "-z", *options, "--format=%H %ct %P%n%an <%ae>", *revisions, "--", *paths)
    )
    log: list[Logged] = []
    for field in fields:
        if field.lstrip().startswith(":"):
            log[-1].differences.append(folder.difference(field, next(fields)))
        else:
            numbers, _, author = field.strip().partition("\n")
            id, seconds, *parents = numbers.split()
            author = author.encode(errors="replace").decode()
            log.append(Logged(id, next(iter(parents), None), commit_time(seconds), author, []))
    shallow = repo.common_dir / "shallow"
    boundary = shallow.read_text(encoding="ascii").split() if shallow.exists() else []
    return [commit for commit in log if commit.id not in boundary]


def _list_paths(repo: Repository, tip: str) -> set[str]:
    """AGENTS.md may be a symlink, and names its own overflow file."""
    read = narrowed(in_commit(repo, tip), ())
    section = readable_section(read)
    return {FILE, OVERFLOW, read(FILE)[0], section.overflow_path if section else OVERFLOW}


def _listings(
    repo: Repository, ids: Collection[str], log: list[Logged], progress: Progress | None
) -> Iterator[_Listing]:
    """That of the first commit's parent, and then each commit's."""
    start = log[0].parent
    files = _Folder(repo, ids, start, log)
    yield files.listing() or _list_at(repo, ids, start)
    for commit in track(log, "Reading the history of review", len(log), progress):
        files.apply(commit.differences)
        yield files.listing() or _list_at(repo, ids, commit.id)


def _list_at(repo: Repository, ids: Collection[str], commit: str | None) -> _Listing:
    section = readable_section(narrowed(in_commit(repo, commit), ids))
    if section is None:
        return _Listing(None, {}, 0)
    return _Listing("list", _lines(section, ids), len(section.lines), section.overflow is not None)


def _lines(section: Section, ids: Collection[str]) -> dict[str, Entry | None]:
    """Two different lines with one id cannot be read."""
    lines = [line for line in dict.fromkeys(section.lines) if line.id in ids]
    counts = Counter(line.id for line in lines)
    return {line.id: line if counts[line.id] == 1 else None for line in lines}


class _Folder:
    """The folder's files, followed from commit to commit. Only the wanted ones are read."""

    def __init__(self, repo: Repository, ids: Collection[str], start: str | None, log: list[Logged]) -> None:
        listed = repo.git.fields("ls-tree", "-r", "-z", "--full-tree", start, "--", FOLDER) if start else []
        first = [_as_addition(row) for row in listed]
        every = [*first, *(each for commit in log for each in commit.differences)]
        self._read = folder.read_files(repo, _wanted_blobs(every, ids))
        self._ids, self._paths = ids, set[str]()
        self._blobs: dict[str, dict[str, Blob]] = {}  # by id and path
        self._entries: dict[str, Entry | None] = {}
        self.apply(first)
        prefetch(repo, _list_blobs(every))

    def apply(self, differences: list[Difference]) -> None:
        for path, _, blob in differences:
            self._paths.discard(path)
            if blob and (path == README or folder.is_entry_path(path)):
                self._paths.add(path)
            if folder.is_entry_path(path) and id_of(path) in self._ids:
                self._put(id_of(path), path, blob)

    def listing(self) -> _Listing | None:
        if README not in self._paths:
            return None
        return _Listing("folder", dict(self._entries), len(self._paths) - 1)

    def _put(self, id: str, path: str, blob: Blob | None) -> None:
        blobs = self._blobs.setdefault(id, {})
        blobs.pop(path, None)
        self._entries.pop(id, None)
        if blob:
            blobs[path] = blob
        if blobs:
            readable = [self._read[b] for b in blobs.values() if not isinstance(self._read[b], SectionError)]
            only = readable[0] if len(readable) == 1 else None
            self._entries[id] = only if isinstance(only, Entry) else None


def _wanted_blobs(differences: list[Difference], ids: Collection[str]) -> list[Blob]:
    return [
        blob for path, _, blob in differences if blob and folder.is_entry_path(path) and id_of(path) in ids
    ]


def _list_blobs(differences: list[Difference]) -> set[str]:
    lists = (each for each in differences if not each.path.startswith(f"{FOLDER}/"))
    return {blob.id for each in lists for blob in (each.before, each.after) if blob}


def _as_addition(row: str) -> Difference:
    info, _, path = row.partition("\t")
    mode, _, id = info.split()
    return Difference(path, None, Blob(path, mode, id))
