"""The section's two files, as a commit, the index or the working tree has them."""

import os
import posixpath
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from gitmem.git.repository import Repository
from gitmem.section.document import Document, parse
from gitmem.section.entry import Entry, SectionError
from gitmem.section.markers import FILE
from gitmem.store.links import is_repository_path
from gitmem.util import limits
from gitmem.util.files import replace_file

# Given a path: the path that it leads to, and the content there.
Reader = Callable[[str], tuple[str, bytes | None]]
EMPTIED = 3  # Deleting the last one or two entries is review; deleting all of this many is a mishap.


class Section(NamedTuple):
    path: str  # of AGENTS.md, or of the file that it is a symlink to
    main: Document
    overflow_path: str
    overflow: Document | None

    @property
    def lines(self) -> tuple[Entry, ...]:
        return self.main.lines + (self.overflow.lines if self.overflow else ())

    def by_id(self, earlier: Mapping[str, Entry] | None = None) -> dict[str, Entry]:
        """Of two lines with one id, the one that stood there `earlier` counts, or else the first."""
        found: dict[str, Entry] = {}
        for line in self.lines:
            if line.id not in found or (earlier and line.same_as(earlier.get(line.id))):
                found[line.id] = line
        return found

    def texts(self) -> dict[str, str]:
        documents = ((self.path, self.main), (self.overflow_path, self.overflow))
        return {path: document.render() for path, document in documents if document}


def read_section(read: Reader) -> Section | None:
    path, content = read(FILE)
    if not content or b"gitmem:" not in content.lower():
        return None
    main = parse(decode(path, content), path)
    if main is None:
        return None
    overflow_path, more = read(main.overflow)
    if overflow_path == path:
        raise SectionError(f"The overflow file of {path} is that file itself.", hint="Name another one.")
    return Section(path, main, overflow_path, parse(decode(overflow_path, more), overflow_path))


def readable_section(read: Reader) -> Section | None:
    """None for a mangled section too."""
    try:
        return read_section(read)
    except SectionError:
        return None


def narrowed(read: Reader, ids: Collection[str]) -> Reader:
    """Without most lines of other memories, which would take far longer to parse than to skip.

    A few stay, so that a list with lines can be told from an emptied one.
    """
    wanted = {id.encode() for id in ids}

    def reader(name: str) -> tuple[str, bytes | None]:
        path, content = read(name)
        if content is None:
            return path, None
        first, *items = content.split(b"\n- [")
        kept = [
            item for item in items[EMPTIED:] if item[:16] in wanted or b"\n" in item or item[16:17] != b"]"
        ]
        return path, b"\n- [".join([first, *items[:EMPTIED], *kept])

    return reader


def decode(path: str, content: bytes | None) -> str:
    """The text with its BOM and line ends, which we must give back."""
    content = content or b""
    if len(content) > limits.SECTION_FILE_BYTES:
        raise SectionError(
            f"{path} is larger than {limits.SECTION_FILE_BYTES // 2**20} MiB.", hint="Shorten it."
        )
    try:
        text = content.decode()
    except UnicodeError:
        raise SectionError(f"{path} is not saved as UTF-8.", hint="Convert it to UTF-8.") from None
    if "\0" in text:
        raise SectionError(f"{path} is a binary file.", hint="Save it as UTF-8 text.")
    return text


def in_commit(repo: Repository, commit: str | None) -> Reader:
    return _following(lambda path: repo.read_object(f"{commit}:{path}") if commit else None)


def in_index(repo: Repository, stage: int = 0) -> Reader:
    # The long-lived reader would answer from the index as it first saw it.
    def read(path: str) -> bytes | None:
        done = repo.git.call("cat-file", "blob", f":{stage}:{path}")
        return None if done.returncode else done.stdout

    return _following(read)


def on_disk(root: Path) -> Reader:
    def resolve(path: str) -> str:
        real = Path(os.path.realpath(root / path))
        name = real.relative_to(root).as_posix() if real.is_relative_to(root) else ""
        if not is_repository_path(name):
            raise SectionError(
                f"{path} is a symlink that leads out of the repository's files.",
                hint="Make it a tracked file, so that teammates can review it.",
            )
        return name

    def read(path: str) -> bytes | None:
        real = root / resolve(path)
        if not real.is_file():
            return None
        with real.open("rb") as file:
            return file.read(limits.SECTION_FILE_BYTES + 1)

    def reader(path: str) -> tuple[str, bytes | None]:
        path, content = _following(read)(resolve(path))
        return resolve(path), content

    return reader


def _following(read: Callable[[str], bytes | None]) -> Reader:
    """Git stores a symlink as the path it names, and checks it out as that text where symlinks are off."""

    def reader(path: str) -> tuple[str, bytes | None]:
        content = read(path)
        for _ in range(8):
            if not content or len(content) > 1024 or b"\n" in content:
                break
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(content)))
            there = read(target) if is_repository_path(target) else None
            if there is None:
                break
            path, content = target, there
        return path, content

    return reader


def write_file(path: Path, text: str) -> None:
    """Replace the file whole, so that a full disk cannot cut the user's own text short."""
    if not path.exists() or path.stat().st_nlink > 1:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    else:
        replace_file(path, text.encode())
