"""A store is a git directory and a ref whose tree holds events."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from gitmem.git import held_packs, packs
from gitmem.git.objects import read_blobs, write_commit
from gitmem.git.remotes import REF as REF
from gitmem.git.repository import Repository
from gitmem.store.events import Event, InvalidEventError, parse_event
from gitmem.util import limits, waiting
from gitmem.util.errors import GitmemError

if TYPE_CHECKING:
    from filelock import BaseFileLock

PURGED = "purged/"
MISSING = "missing"  # why a file is skipped, if git lacks its blob


class SkippedFile(NamedTuple):
    """A file on the ref that is kept, but skipped."""

    path: str
    reason: str


class Store:
    def __init__(self, scope: str, repo: Repository) -> None:
        self.scope = scope
        self.repo = repo
        self._lock: BaseFileLock | None = None

    def tip(self) -> str | None:
        return self.repo.resolve(REF)

    def damage(self, ref: str = REF) -> str | None:
        """What git says if the ref reaches a missing or corrupt object. The cache would hide that."""
        if self.repo.resolve(ref) is None and not (self.repo.common_dir / ref).is_file():
            return None
        options = ("--verify-objects", "--quiet", "--missing=allow-promisor")
        walk = self.repo.git.call("rev-list", *options, f"{ref}^{{commit}}", "--")
        said = walk.stderr.decode(errors="replace").partition("\n")[0]
        return (said or "git cannot read it") if walk.returncode else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Writers take turns, since racing for the ref costs thousands of retries. Re-entrant."""
        from filelock import FileLock, Timeout

        self._lock = self._lock or FileLock(self.repo.common_dir / "gitmem" / "write.lock")
        try:
            self._lock.acquire(timeout=waiting.seconds, poll_interval=0.005)
        except Timeout:
            raise waiting.give_up() from None
        except OSError as error:
            raise GitmemError(
                f"Nothing was saved: cannot write in {self.repo.common_dir} ({error.strerror}).",
                hint="Check its permissions and free space. From a sandbox, use the MCP tools or ask for access.",
            ) from error
        try:
            yield
        finally:
            self._lock.release()

    def append(self, events: Sequence[Event], message: str, identity: str) -> tuple[str | None, str]:
        """Add events in one durable commit, under the lock. Returns the tips before and after."""
        files = {event.path: event.body for event in events}
        while True:
            old = self.tip()
            parents = [old] if old else []
            new = write_commit(
                self.repo, files, base=old, parents=parents, message=message, identity=identity
            )
            if self._move(old, new):
                return old, new

    def advance(self, old: str | None, new: str) -> bool:
        """Move the ref, under the lock. False if a plain git command, which ignores that, moved it first."""
        held_packs.hold_loose(self.repo, new, old)
        return self._move(old, new)

    def _move(self, old: str | None, new: str) -> bool:
        moved = self.repo.move_ref(REF, new, old)
        if moved:
            packs.tidy(self.repo)
        return moved

    def files(self, commit: str) -> dict[str, str]:
        """Each file's blob id, by path."""
        entries = (
            entry.split("\t", 1)
            for entry in self.repo.git.fields("ls-tree", "-r", "-z", "--full-tree", commit)
        )
        return {path: info.split()[2] for info, path in entries}

    def changes(self, old: str | None, new: str) -> dict[str, str | None]:
        """The files that differ between two commits: the new blob id, or None where one is gone."""
        if old is None:
            return dict(self.files(new))
        fields = self.repo.git.fields("diff-tree", "-r", "-z", "--no-renames", old, new)
        return {
            path: None if info.endswith("D") else info.split()[3]
            for info, path in zip(fields[::2], fields[1::2], strict=True)
        }

    def read(self, files: Mapping[str, str]) -> Iterator[Event | SkippedFile]:
        """One result for each file, in order. A bad file never blocks the rest."""
        bodies = read_blobs(self.repo, list(files.values()), limits.EVENT_BYTES)
        for path, body in zip(files, bodies, strict=True):
            try:
                if not isinstance(body, bytes):
                    raise InvalidEventError(f"larger than {limits.EVENT_BYTES:,} bytes" if body else MISSING)
                event = parse_event(body)
                if event.path != path:
                    raise InvalidEventError("its content does not match its name")
            except InvalidEventError as error:
                yield SkippedFile(path.encode(errors="replace").decode(), str(error))
            else:
                yield event
