"""The first release could keep the memories as a list in AGENTS.md. `sync` turns its lines into files.

Until that is merged, the lines on the default branch count as files, so what was approved stays so.
"""

import os
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from gitmem.core.memory import KINDS
from gitmem.core.workspace import Workspace
from gitmem.markdown.own_block import is_closed, own_blocks, rows
from gitmem.review.committed import committed, folders
from gitmem.review.layout import AGENTS_FILE, FOLDER
from gitmem.review.memory_file import (
    CONFLICT,
    BadFileError,
    MemoryFile,
    file_for,
    id_of,
    path_for,
    with_unset_labels,
)
from gitmem.review.standing import records_of
from gitmem.store.fold import Record
from gitmem.store.links import is_repository_path
from gitmem.util import limits
from gitmem.util.text import text_digest

if TYPE_CHECKING:
    from gitmem.review.syncing import Moving

STEP = f"{AGENTS_FILE} has a list of memories, which is no longer kept current."
HOW = f"Run `git mem sync` to turn it into files in {FOLDER}/, and merge that."
_SIGN = "gitmem:begin"
# Not compiled here: every hook imports this module, and few projects have a list.
_OVERFLOW = r"""(?i)overflow *= *["']?(?:\./)?([\w./-]+\.md)"""
_ITEM = r"(?m)^[ \t]*(?:[-*+]|\d+[.)])[ \t]+(\S.*(?:\n(?![ \t]*(?:[-*+] |\d+[.)] |#|<!--|$)).*)*)"
_ID = r"\\?\[([0-9a-fA-F]{16})\\?\]\s*"
_NOTES = rf"(?i)\s\(({'|'.join(KINDS)})(?:[;:,]\s*(`[^`]+`(?:,\s*`[^`]+`)*))?\)"
_ESCAPE = r"↵|&(lt|gt|amp);|&#([0-9]{1,5});|<U\+([0-9A-F]{4,5})>"
_Reader = Callable[[str], tuple[str, str | None]]  # given a name: the file that it leads to, and its text


def has_list(ws: Workspace) -> bool:
    path = f"{ws.repo.root}/{AGENTS_FILE}"
    if not (ws.repo.root and os.path.isfile(path)):
        return False
    with open(path, encoding="utf-8", errors="replace") as file:
        return bool(_list_rows(rows(file.read(limits.SECTION_FILE_BYTES))))


def listed_at(ws: Workspace, commit: str) -> list[MemoryFile] | None:
    """None if that commit has no list that can be read."""

    def read(name: str) -> tuple[str, str | None]:
        text = (ws.repo.read_object(f"{commit}:{name}") or b"").decode(errors="replace")
        linked = ws.repo.read_object(f"{commit}:{text}") if re.fullmatch(r"[\w./-]+", text) else None
        return name, linked.decode(errors="replace") if linked else text

    try:
        texts = _texts(read)
    except BadFileError:
        return None
    return list(_as_files(ws, texts).values()) if texts else None


def moved_list(ws: Workspace) -> "Moving":
    """The files for the lines of the working tree's list, and the list's own files without it."""
    from gitmem.review import agents_file, pointer
    from gitmem.review.syncing import Moving

    root = ws.repo.root
    texts = _texts(lambda name: agents_file.read(root, name)) if root and has_list(ws) else {}
    after: dict[str, str | None] = {}
    for path, text in texts.items():
        found = rows(text)
        listed = _list_rows(found)
        rest = "".join(row for number, row in enumerate(found) if number not in listed)
        is_main = not after
        after[path] = pointer.with_pointer(text, ()) if is_main else rest if rest.strip() else None
    files, at_base = _as_files(ws, texts), _lines_at_base(ws) if texts else {}
    # A file that this branch never had cannot be deleted here, so its retirement waits for the merge.
    forgotten = records_of(ws, at_base.keys() - files.keys()).values()
    retirements = [event for record in forgotten for event in record.retirements]
    return Moving(_with_later_changes(ws, files, at_base), after, retirements)


def _lines_at_base(ws: Workspace) -> dict[str, MemoryFile]:
    default = folders(ws).default_commit
    base = default and ws.repo.git.maybe("merge-base", "HEAD", default)
    return {id_of(file.path): file for file in (base and listed_at(ws, base)) or ()}


def _with_later_changes(
    ws: Workspace, files: dict[str, MemoryFile], at_base: dict[str, MemoryFile]
) -> dict[str, MemoryFile]:
    """Git will see every file as new. So a line that this branch left alone follows the default branch."""
    left_alone = {id for id, file in at_base.items() if files.get(id) == file}
    on_default = {id: each.on_default[0] for id, each in committed(ws, left_alone).items() if each.on_default}
    return {id: file for id, file in files.items() if id not in left_alone} | on_default


def _list_rows(found: list[str]) -> range:
    lists = (block for block in own_blocks(found) if _SIGN in found[block.start].lower())
    return next(lists, range(0))


def _texts(read: _Reader) -> dict[str, str]:
    """AGENTS.md and its overflow file, where they have a list."""
    texts: dict[str, str] = {}
    name: str | None = AGENTS_FILE
    while name and len(texts) < 2:
        path, text = read(name)
        found = rows(text) if text and _SIGN in text.lower() else []
        listed = _list_rows(found)
        if not (text and listed) or path in texts:
            break
        if not is_closed(found, listed) or CONFLICT.search(text):
            raise BadFileError(
                f"The list of memories in {path} has conflict markers, or no `<!-- gitmem:end -->` below it.",
                hint="Mend that, keeping the lines of both sides, and run `git mem sync` again.",
            )
        texts[path], overflow = text, re.search(_OVERFLOW, found[listed.start])
        name = overflow[1] if overflow and is_repository_path(overflow[1]) else "AGENTS.more.md"
    return texts


def _as_files(ws: Workspace, texts: dict[str, str]) -> dict[str, MemoryFile]:
    lines = {id_of(line.path): line for text in texts.values() for line in _lines(text)}
    records = records_of(ws, lines)
    return {id: _completed(line, records[id]) if id in records else line for id, line in lines.items()}


def _lines(text: str) -> Iterator[MemoryFile]:
    """Each is `- [ID] text (kind; links)`, or only a text if a person added it."""
    found = rows(text.replace("\r\n", "\n"))
    for item in re.findall(_ITEM, "".join(found[number] for number in _list_rows(found))):
        body = " ".join(row.strip() for row in item.split("\n"))
        named = re.match(_ID, body)
        body = " " + body[named.end() if named else 0 :]
        notes = [each for each in re.finditer(_NOTES, body) if named or each.end() == len(body)][-1:]
        labels, links = {"kind": "note"}, {}
        for each in notes:
            labels["kind"] = each[1].lower()
            links = dict.fromkeys(map(_unescape, re.findall(r"`([^`]+)`", each[2] or "")), "")
            body = body[: each.start()] + body[each.end() :]
        words = _unescape(body.strip())
        yield MemoryFile(
            path_for(named[1].lower() if named else text_digest(words)[:16], words),
            words,
            links,
            with_unset_labels(labels),
        )


def _completed(line: MemoryFile, record: Record) -> MemoryFile:
    """A line had no room for blob ids or labels, and a formatter may have respelt its text."""
    from gitmem.review.pointer import gist

    alike = [r for r in record.revisions.values() if gist(r.text) == gist(line.text)]
    said = [revision for revision in alike if line._replace(text=revision.text).says(revision)]
    file = file_for(record, said[-1] if said else record.heads[-1])
    if not (said and file.targets == line.targets):
        file = file._replace(text=said[-1].text if said else line.text, links=line.links)
    return file._replace(labels=file.labels | {"kind": line.labels["kind"]})


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1] or found[0] == "↵":
            return {"lt": "<", "gt": ">", "amp": "&", None: "\n"}[found[1]]
        point = int(found[2]) if found[2] else int(found[3], 16)
        return found[0] if 0xD800 <= point <= 0xDFFF else chr(point)

    return re.sub(_ESCAPE, character, text)
