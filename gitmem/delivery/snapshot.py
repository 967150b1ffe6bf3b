"""What the library last worked out for this checkout, kept so that most hooks need not load it.

Nothing here decides anything. A snapshot counts only while the refs and settings behind it are the same, and a
card or mention only while its files are. Otherwise `cards` asks the library again.
"""

import contextlib
import json
import os
import time
import zlib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import gitmem
from gitmem.delivery.guards import Guards
from gitmem.git import remotes
from gitmem.git.remotes import REF
from gitmem.git.repository import Repository, file_stamp
from gitmem.review import layout
from gitmem.util.files import replace_file
from gitmem.util.globs import matches

LAST_LINE = 10**9


class Span(NamedTuple):
    """Some lines of a file."""

    path: str
    first: int = 1
    last: int = LAST_LINE
    name: str = ""  # of the linked symbol or lines; empty for a whole file

    def overlaps(self, other: "Span") -> bool:
        return self.path == other.path and self.first <= other.last and other.first <= self.last


class Mention(NamedTuple):
    """What a hook may say about one memory."""

    number: int
    stamps: dict[str, str]  # of every file that its verdict rests on
    key: str = ""  # by which a session remembers it
    line: str = ""  # empty if it must not be delivered
    mark: str = ""  # `touched`, or `outdated` if it went stale since the last commit
    spans: Sequence[Span] = ()  # where its links are now
    globs: Sequence[str] = ()
    kind: str = ""
    has_when: bool = False
    sources: list[str] = []  # noqa: RUF012 (the notes that it was imported from, and that still say it)
    hit: str = ""  # the whole rule and a place, if an uncommitted edit altered its evidence

    @property
    def short_id(self) -> str:
        return self.line[1:].partition("]")[0]


class FileCard(NamedTuple):
    """The memories about one file."""

    stamps: dict[str, str]  # of every file that their verdicts rest on
    numbers: list[int]  # the most important first


class Snapshot(NamedTuple):
    stores: list[str]  # their git directories
    rules: list[object]
    basis: list[str | None]  # what decides which memories stand
    approvals: str  # a digest of review's files
    tips: list[str | None]
    change: int  # of the cache
    linked: list[str]
    linked_stamps: str  # a digest, since code may leave a file with any edit
    departed: dict[str, list[str]]  # for each clue to code that may have moved, the linked files that it left
    globs: list[str]
    guards: list[Guards]
    cards: dict[str, FileCard]  # by path
    mentions: dict[str, Mention]  # by number
    directory: str  # where it is kept, beside the search index

    def origins(self, repo: Repository, paths: Collection[str], commit: str | None = None) -> set[str]:
        """The linked files whose code may lie in these, on disk or in `commit`."""
        found = set(paths).intersection(self.linked)
        if self.departed and paths:
            from gitmem.freshness.clues import clues_in

            clues = clues_in(repo, paths, commit)
            found.update(*(left for clue, left in self.departed.items() if clues is None or clue in clues))
        return found

    def concerns(self, repo: Repository, path: str) -> bool:
        return (
            path in self.cards
            or any(matches(g, path) for g in self.globs)
            or bool(self.origins(repo, [path]))
        )

    def has_card(self, root: Path, path: str) -> bool:
        """False if it has to be worked out again."""
        return path in self.cards and _unchanged(root, FileCard(*self.cards[path]).stamps)

    def has_mention(self, root: Path, number: int) -> bool:
        return str(number) in self.mentions and _unchanged(root, Mention(*self.mentions[str(number)]).stamps)

    def level_index(self) -> Path | None:
        """The search index's directory, unless it lacks something that was saved."""
        from gitmem.search import overlap

        directory = Path(self.directory, "search")
        return directory if overlap.position(directory) >= self.change else None

    def numbers_on(self, path: str) -> list[int]:
        return FileCard(*self.cards[path]).numbers if path in self.cards else []

    def mentions_of(self, numbers: Iterable[int]) -> list[Mention]:
        """In this order, without those that must not be delivered."""
        mentions = (
            Mention(*self.mentions[key]) for key in dict.fromkeys(map(str, numbers)) if key in self.mentions
        )
        return [
            mention._replace(spans=[Span(*span) for span in mention.spans])
            for mention in mentions
            if mention.line
        ]


def key_of(text: str) -> str:
    """A short digest. hashlib would cost every hook its import."""
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def in_use(repo: Repository) -> bool:
    """Hooks also run in repositories where gitmem has never been used, and must leave no trace there."""
    return (repo.common_dir / "gitmem").is_dir() or repo.resolve(REF) is not None or layout.has_folder(repo)


def load(repo: Repository) -> Snapshot | None:
    """None unless it is current."""
    cache = repo.common_dir / "gitmem" / "cache"
    for generation in os.listdir(cache) if cache.is_dir() else ():
        known = read(repo, cache / generation)
        if known:
            now = (rules(repo), tips(repo, known.stores), stamps_of(repo, known.linked))
            known = known._replace(directory=str(cache / generation))  # The repository may have been moved.
            return known if now == (known.rules, known.tips, known.linked_stamps) else None
    return None


def read(repo: Repository, derived_dir: Path) -> Snapshot | None:
    try:
        known = Snapshot(*json.loads((derived_dir / _file_name(repo)).read_bytes()))
        return known._replace(guards=[Guards(*row) for row in known.guards])
    except (OSError, ValueError, TypeError):
        return None


def save(repo: Repository, derived_dir: Path, snapshot: Snapshot) -> None:
    """It holds memory text, so it lives where a purge wipes it."""
    with contextlib.suppress(OSError):
        derived_dir.mkdir(exist_ok=True)
        replace_file(derived_dir / _file_name(repo), json.dumps(snapshot).encode())


def has_current_approvals(repo: Repository, known: Snapshot) -> bool:
    """Only what is delivered depends on them, so a git hook need not ask."""
    return layout.is_same_basis(repo, known.basis)


def rules(repo: Repository) -> list[object]:
    settings = {key: value for key, value in repo.config().items() if key.startswith("gitmem.")}
    return [gitmem.__version__, settings, time.gmtime().tm_yday]  # A memory may end with the day.


def tips(repo: Repository, stores: list[str]) -> list[str | None]:
    remote = remotes.chosen(repo)
    return [remote and repo.resolve(remote.tracking), *(_tip(repo, Path(store)) for store in stores)]


def stamps_of(repo: Repository, paths: list[str]) -> str:
    return key_of(" ".join(stamp_of(f"{repo.root}/{path}") for path in paths))


def stamp_of(path: Path | str) -> str:
    found = file_stamp(path)
    # Where clocks tick in whole seconds, a second write within the tick would go unnoticed.
    if found and found[2] % 10**9 == 0 and time.time_ns() - found[2] < 2 * 10**9:
        return os.urandom(4).hex()
    return str(found)


def _unchanged(root: Path, stamps: dict[str, str]) -> bool:
    return all(stamp_of(root / name) == stamp for name, stamp in stamps.items())


def _tip(repo: Repository, store: Path) -> str | None:
    if store == repo.common_dir:
        return repo.resolve(REF)
    return Repository(store).resolve(REF) if (store / "HEAD").exists() else None


def _file_name(repo: Repository) -> str:
    return f"hooks-{zlib.crc32(os.fsencode(repo.git_dir)):08x}.json"
