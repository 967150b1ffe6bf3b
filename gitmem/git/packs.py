"""Looks after the objects of our ref, and leaves the user's own as they are.

Plumbing never starts git's automatic gc, and each write leaves a small pack. Left alone, a busy store would
slow git down.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gitmem.git.held_packs import INDEX_HEADER, PREFIX, folder_of, held
from gitmem.git.repository import OBJECT_ID, Repository
from gitmem.util.errors import GitError
from gitmem.util.files import replace_file

WRITES_PER_PACK = 32
SHARED_SUBJECT = "Share memories"  # of every commit that a push sends
_NAMES_OF_PACKS_BYTES = 2**20  # A multi-pack index starts with them.
_WALK_SECONDS = 10
_WALK_OPTIONS = ("--objects", "--no-object-names", "--missing=allow-any")


def tidy(repo: Repository) -> None:
    """Join the held packs every so often. The caller holds the store's lock."""
    # The write is safe already, so a full disk must not turn it into an error.
    with suppress(OSError, GitError):
        if len(held(repo)) >= WRITES_PER_PACK:
            join_held(repo)


def join_held(repo: Repository) -> None:
    """Leave the held packs to git's gc, as one pack. The ref must reach all that is to stay."""
    released = {keep.with_suffix(".idx") for keep in held(repo)}
    # First, or a gc could leave their objects out of its own pack, and then delete the joined one.
    for index in released:
        _delete(index.with_suffix(".keep"))
    if (repo.common_dir / "gc.pid").exists():
        return  # That gc would fail if a pack went away while it reads.
    ours = [index for index in _replaceable(repo) if index in released or index.name.startswith(PREFIX)]
    joining = _smallest(ours)
    if len(joining) > 1:
        repo.close()  # Our git processes have these packs open.
        _replace(repo, joining, [id for index in joining for id in _contents(repo, index)])
        repo.git.run("prune-packed", "--quiet")


def _smallest(indexes: Iterable[Path]) -> list[Path]:
    """Up to the last that is no larger than twice those before it. So packs stay few, and a large one rests."""
    by_size = sorted((index.stat().st_size, index) for index in indexes)
    count = total = 0
    for position, (size, _) in enumerate(by_size, 1):
        if size <= 2 * total:
            count = position
        total += size
    return [index for _, index in by_size[:count]]


def record_replaced(repo: Repository, tip: str) -> None:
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
        join_held(repo)
        recorded = _replaced_file(repo).read_text(encoding="ascii", errors="replace").split()
        doomed = {*_walk_replaced(repo), *filter(OBJECT_ID.fullmatch, recorded)}
        ours = doomed.union(_walk(repo, tip))
        doomed.difference_update(_walk(repo, "--all", "--reflog", "--indexed-objects"))
        # A clone that borrows ours cannot fetch without the commits and trees that it got. They hold no text.
        doomed.difference_update(_walk_replaced(repo, "--filter=blob:none", f"--grep=^{SHARED_SUBJECT}$"))
        objects = repo.common_dir / "objects"
        if not doomed:
            return
        # The remote's old tip is spared until its ref has moved, and stays recorded for then.
        spared = ours.difference(doomed).intersection(recorded)
        _record_only(repo, spared | doomed)  # If we are killed halfway, no walk finds the rest.
        _repack_without(repo, doomed, ours)
        for id in doomed:
            _delete(objects / id[:2] / id[2:])
        _record_only(repo, spared)
        repo.close()
        if any(objects.glob("info/commit-graph")) or any(objects.glob("info/commit-graphs/*")):
            repo.git.run("commit-graph", "write", "--reachable", "--split=replace", "--no-progress")


def _record_only(repo: Repository, ids: Iterable[str]) -> None:
    replace_file(_replaced_file(repo), "".join(f"{id}\n" for id in ids).encode())


def _replaced_file(repo: Repository) -> Path:
    return repo.common_dir / "gitmem" / "replaced-tips"


def _walk_replaced(repo: Repository, *options: str) -> list[str]:
    # Git's own gc may have dropped some already.
    walk = ("rev-list", "--ignore-missing", *_WALK_OPTIONS, *options, "--stdin")
    return repo.git.call(*walk, input=_replaced_file(repo).read_bytes()).stdout.decode().split()


def _repack_without(repo: Repository, doomed: set[str], ours: set[str]) -> None:
    """Rewrite the packs that hold a doomed object and none of the user's."""
    for index in _replaceable(repo):
        is_ours = index.name.startswith(PREFIX)
        # An index takes under 64 bytes an object, so a larger one is not ours alone.
        if is_ours or index.stat().st_size < 2000 + 64 * len(ours):
            ids = _contents(repo, index)
            if (is_ours or ours.issuperset(ids)) and not doomed.isdisjoint(ids):
                _replace(repo, [index], [id for id in ids if id not in doomed])


def _walk(repo: Repository, *starts: str) -> Iterable[str]:
    lines = repo.git.lines("rev-list", *_WALK_OPTIONS, *starts, seconds=_WALK_SECONDS)
    return (line.decode().strip() for line in lines)


def _replaceable(repo: Repository) -> list[Path]:
    """The index of each pack that nothing else refers to, such as a bitmap or a `.keep` file."""
    folder, listed = folder_of(repo), b""
    for multi_index in (*folder.glob("multi-pack-index"), *folder.glob("multi-pack-index.d/*.midx")):
        with multi_index.open("rb") as file:
            listed += file.read(_NAMES_OF_PACKS_BYTES)
    suffixes: dict[str, set[str]] = {}
    for path in folder.iterdir():
        suffixes.setdefault(path.stem, set()).add(path.suffix)
    return [
        folder / f"{stem}.idx"
        for stem, found in suffixes.items()
        if found - {".rev"} == {".idx", ".pack"} and stem.encode() not in listed
    ]


def _contents(repo: Repository, index: Path) -> list[str]:
    """The ids in a pack's index. `git show-index` would be one process for each of many packs."""
    content, width = index.read_bytes(), 32 if repo.hash_name == "sha256" else 20
    if not content.startswith(INDEX_HEADER):
        raise OSError(f"{index} is in an unknown format")
    start = len(INDEX_HEADER) + 256 * 4  # For each first byte, the number of ids up to it
    count = int.from_bytes(content[start - 4 : start])
    return [content[at : at + width].hex() for at in range(start, start + count * width, width)]


def _write_pack(repo: Repository, wanted: Iterable[str], *options: str) -> str:
    base = str(folder_of(repo) / PREFIX)
    listed = "".join(f"{name}\n" for name in wanted).encode()
    # Git's window of 10 takes nearly twice as long on a busy day's trees, for a pack that is hardly smaller.
    flags = ("--quiet", "--non-empty", "--delta-base-offset", "--window=4")
    return repo.git.run("pack-objects", *flags, *options, base, input=listed).decode()


def _replace(repo: Repository, indexes: Iterable[Path], kept: Iterable[str]) -> None:
    written = _write_pack(repo, kept).split()
    for index in indexes:
        if index.stem.removeprefix(f"{PREFIX}-") not in written:
            for suffix in (".idx", ".pack", ".rev"):
                _delete(index.with_suffix(suffix))


def _delete(file: Path) -> None:
    with suppress(FileNotFoundError):
        try:
            file.unlink()
        except PermissionError:  # Windows will not delete git's read-only objects.
            file.chmod(0o600)
            file.unlink()
