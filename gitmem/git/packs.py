"""Looks after the objects of our ref, and leaves the user's own as they are.

Plumbing never starts git's automatic gc, and a write leaves six loose objects. Unpacked, a busy store would
slow git down and then set off a full gc in the middle of the user's work.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.util.errors import GitError

WRITES_PER_PACK = 64
MOST_PACKS = 6
SHARED_SUBJECT = "Share memories"  # of every commit that a push sends
_PREFIX = "gitmem"
_WALK_SECONDS = 10
_WALK_OPTIONS = ("--objects", "--no-object-names", "--missing=allow-any")


def count_write(repo: Repository, ref: str) -> None:
    """Pack the ref's loose objects every so often. The caller holds the store's lock."""
    tally = repo.common_dir / "gitmem" / "unpacked"
    # The write is safe already, so a full disk must not turn it into an error.
    with suppress(OSError, GitError):
        with tally.open("ab") as file:
            file.write(b".")
            if file.tell() < WRITES_PER_PACK:
                return
        tally.unlink()
        _write_pack(repo, [ref], "--revs", "--unpacked", "--incremental")
        repo.git.run("prune-packed", "--quiet")
        ours = [index for index in _replaceable(repo) if index.name.startswith(_PREFIX)]
        if len(ours) > MOST_PACKS:
            _replace(repo, ours, [id for index in ours for id in _contents(repo, index)])


def note_replaced(repo: Repository, tip: str) -> None:
    """Keep the id of a history that no ref reaches any more. Its messages quote memories, so `erase` needs it."""
    with _replaced_file(repo).open("a", encoding="ascii") as file:
        file.write(f"{tip}\n")


def copy_borrowed(repo: Repository, tip: str, known: str | None) -> None:
    """In a clone made with `--reference`, keep our own copy of `tip`, since a purge in the other erases its."""
    if (repo.common_dir / "objects" / "info" / "alternates").exists():
        _write_pack(repo, [tip, *([f"^{known}"] if known else [])], "--revs")


def erase(repo: Repository, tip: str) -> None:
    """Delete what only replaced histories reach, as far as that is possible without touching the user's packs.

    `git gc --prune=now` would also take the commits that the user may still want to rescue.
    """
    with suppress(OSError, GitError):  # Then git's own gc gets to it in time.
        doomed = set(_walk_replaced(repo))
        ours = doomed.union(_walk(repo, tip))
        doomed.difference_update(_walk(repo, "--all", "--reflog", "--indexed-objects"))
        # A clone that borrows ours cannot fetch without the commits and trees that it got. They hold no text.
        doomed.difference_update(_walk_replaced(repo, "--filter=blob:none", f"--grep=^{SHARED_SUBJECT}$"))
        objects = repo.common_dir / "objects"
        if not doomed:
            return
        _repack_without(repo, doomed, ours)
        for id in doomed:
            _delete(objects / id[:2] / id[2:])
        _replaced_file(repo).unlink(missing_ok=True)
        repo.close()
        if any(objects.glob("info/commit-graph")) or any(objects.glob("info/commit-graphs/*")):
            repo.git.run("commit-graph", "write", "--reachable", "--split=replace", "--no-progress")


def _replaced_file(repo: Repository) -> Path:
    return repo.common_dir / "gitmem" / "replaced-tips"


def _walk_replaced(repo: Repository, *options: str) -> list[str]:
    if not _replaced_file(repo).exists():
        return []
    # Git's own gc may have dropped some already.
    walk = ("rev-list", "--ignore-missing", *_WALK_OPTIONS, *options, "--stdin")
    return repo.git.call(*walk, input=_replaced_file(repo).read_bytes()).stdout.decode().split()


def _repack_without(repo: Repository, doomed: set[str], ours: set[str]) -> None:
    """Rewrite the packs that hold a doomed object and none of the user's."""
    for index in _replaceable(repo):
        # An index takes under 64 bytes an object, so a larger one is not ours alone.
        if index.stat().st_size < 2000 + 64 * len(ours):
            held = _contents(repo, index)
            if ours.issuperset(held) and not doomed.isdisjoint(held):
                _replace(repo, [index], [id for id in held if id not in doomed])


def _walk(repo: Repository, *starts: str) -> Iterable[str]:
    lines = repo.git.lines("rev-list", *_WALK_OPTIONS, *starts, seconds=_WALK_SECONDS)
    return (line.decode().strip() for line in lines)


def _replaceable(repo: Repository) -> list[Path]:
    """The index of each pack that nothing else refers to, such as a bitmap or a `.keep` file."""
    folder = repo.common_dir / "objects" / "pack"
    if any(folder.glob("multi-pack-index*")):
        return []
    return [
        index
        for index in folder.glob("*.idx")
        if {file.suffix for file in folder.glob(f"{index.stem}.*")} - {".rev"} == {".idx", ".pack"}
    ]


def _contents(repo: Repository, index: Path) -> list[str]:
    rows = repo.git.run("show-index", f"--object-format={repo.hash_name}", input=index.read_bytes())
    return [row.split()[1] for row in rows.decode().splitlines()]


def _write_pack(repo: Repository, wanted: Iterable[str], *options: str) -> str:
    base = str(repo.common_dir / "objects" / "pack" / _PREFIX)
    listed = "".join(f"{name}\n" for name in wanted).encode()
    # Git's window of 10 takes nearly twice as long on a busy day's trees, for a pack that is hardly smaller.
    flags = ("--quiet", "--non-empty", "--delta-base-offset", "--window=4")
    return repo.git.run("pack-objects", *flags, *options, base, input=listed).decode()


def _replace(repo: Repository, indexes: Iterable[Path], kept: Iterable[str]) -> None:
    written = _write_pack(repo, kept).split()
    for index in indexes:
        if index.stem.removeprefix(f"{_PREFIX}-") not in written:
            for suffix in (".idx", ".pack", ".rev"):
                _delete(index.with_suffix(suffix))


def _delete(file: Path) -> None:
    with suppress(FileNotFoundError):
        try:
            file.unlink()
        except PermissionError:  # Windows will not delete git's read-only objects.
            file.chmod(0o600)
            file.unlink()
