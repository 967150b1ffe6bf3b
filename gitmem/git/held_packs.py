"""Brings new objects into a repository so that no `git gc` or `git prune` beside us can take them.

With `--prune=now` git deletes every loose object that no ref reached when it began, even after our ref has moved.
It never deletes a pack that has a `.keep` file. So each write is such a pack, held until `packs.tidy` joins them.
"""

import hashlib
import os
import struct
import zlib
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from itertools import accumulate
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.util.errors import GitError

PREFIX = "gitmem"
INDEX_HEADER = b"\xfftOc\0\0\0\2"
_REASON = f"{PREFIX}\n".encode()  # what our `.keep` files say
_TYPES = {"commit": 1, "tree": 2, "blob": 3}
_SHARED_READERS = dict.fromkeys(("group", "true", "1"), 0o440) | dict.fromkeys(
    ("all", "world", "everybody", "2"), 0o444
)
_TRIES = 5

Objects = Mapping[bytes, tuple[str, bytes]]  # each type and content, by binary id


def folder_of(repo: Repository) -> Path:
    return repo.common_dir / "objects" / "pack"


def write(repo: Repository, objects: Objects) -> None:
    """Durably write these objects. Starting git for it would take longer than the whole save."""
    pack, index = _encode(objects, repo.hash_name)
    name = f"{PREFIX}-{pack[-len(next(iter(objects))) :].hex()}"
    # Git sees a pack once it has an index, so that comes last.
    files = {f"{name}.keep": _REASON, f"{name}.pack": pack, f"{name}.idx": index}
    try:
        _despite_pruning(lambda: _put_in_place(repo, files), FileNotFoundError)
    except OSError as error:
        raise GitError(
            f"Nothing was saved: cannot write in {folder_of(repo)} ({error.strerror}).",
            hint="Check that the disk has room and the git directory is writable.",
        ) from error


def hold_loose(repo: Repository, new: str, old: str | None) -> None:
    """Hold the loose objects that `new` adds to `old`, as a fetch leaves them. Fails if one is gone already."""
    wanted = f"{new}\n^{old}\n" if old else f"{new}\n"
    options = ["--revs", "--incremental", "--non-empty", "--quiet", "--stdout"]
    if not old:
        options.append(
            "--unpacked"
        )  # A new clone need not walk the trees of a long history that came as a pack.
    pack = repo.git.run("pack-objects", *options, input=wanted.encode())
    if pack:
        hold(repo, pack)


def hold(repo: Repository, pack: bytes) -> None:
    """Take in a pack that git made."""
    _despite_pruning(lambda: repo.git.run("index-pack", "--stdin", f"--keep={PREFIX}", input=pack), GitError)


def held(repo: Repository) -> list[Path]:
    """Our `.keep` files."""
    found = []
    for keep in folder_of(repo).glob("*.keep"):
        with suppress(FileNotFoundError):  # A fetch has just removed its own.
            if keep.name.startswith(PREFIX) or keep.read_bytes() == _REASON:
                found.append(keep)
    return found


def _despite_pruning(work: Callable[[], object], failure: type[Exception]) -> None:
    """`git prune` also deletes temporary files that are still being written."""
    for _ in range(_TRIES - 1):
        with suppress(failure):
            work()
            return
    work()


def _encode(objects: Objects, hash_name: str) -> tuple[bytes, bytes]:
    """A pack and its index, both in version 2 of `man gitformat-pack`."""

    def with_checksum(content: bytes) -> bytes:
        return content + hashlib.new(hash_name, content).digest()

    ids = sorted(objects)
    header = struct.pack(">4sII", b"PACK", 2, len(ids))
    # A busy day's tree is large, and mostly ids that hardly compress. It is packed again soon.
    entries = [_entry(*objects[id], level=0 if objects[id][0] == "tree" else 1) for id in ids]
    pack = with_checksum(header + b"".join(entries))

    by_first_byte = [0] * 256
    for id in ids:
        by_first_byte[id[0]] += 1
    index = [
        INDEX_HEADER,
        struct.pack(">256I", *accumulate(by_first_byte)),
        *ids,
        struct.pack(f">{len(ids)}I", *map(zlib.crc32, entries)),
        struct.pack(f">{len(ids)}I", *accumulate(map(len, entries[:-1]), initial=len(header))),
        pack[-len(ids[0]) :],
    ]
    return pack, with_checksum(b"".join(index))


def _entry(type: str, content: bytes, level: int) -> bytes:
    header, size = [_TYPES[type] << 4 | len(content) & 15], len(content) >> 4
    while size:
        header[-1] |= 128
        header.append(size & 127)
        size >>= 7
    return bytes(header) + zlib.compress(content, level)


def _put_in_place(repo: Repository, files: Mapping[str, bytes]) -> None:
    folder = folder_of(repo)
    folder.mkdir(exist_ok=True)
    # Under such a name, `git gc` clears away what a killed writer leaves.
    drafts = {name: folder / f"tmp_pack_{os.urandom(6).hex()}" for name in files}
    try:
        _write_synced(repo, {drafts[name]: content for name, content in files.items()})
        for name, draft in drafts.items():
            draft.replace(folder / name)
    except BaseException:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        raise


def _write_synced(repo: Repository, contents: Mapping[Path, bytes]) -> None:
    with ExitStack() as opened:
        files = [opened.enter_context(open(path, "xb", opener=_read_only)) for path in contents]
        for file, content in zip(files, contents.values(), strict=True):
            _share(repo, file.name)
            file.write(content)
            file.flush()
            if hasattr(os, "posix_fadvise"):
                # On this advice Linux starts writing at once, so that the disk gets all the files together.
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        for file in files:
            os.fsync(file.fileno())


def _read_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o444)


def _share(repo: Repository, path: str) -> None:
    """Let those read the file whom core.sharedRepository names."""
    setting = repo.config().get("core.sharedrepository", ["umask"])[-1].lower()
    if setting in _SHARED_READERS:
        os.chmod(path, os.stat(path).st_mode | _SHARED_READERS[setting])
    elif setting.isdigit() and int(setting):
        os.chmod(path, int(setting, 8) & 0o444)
