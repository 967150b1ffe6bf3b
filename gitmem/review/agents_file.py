"""Keeps the folder's pointer and the pinned memories current in AGENTS.md, or in the file that a setting names."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from gitmem.core.approval import records_of
from gitmem.core.workspace import Workspace
from gitmem.freshness.judge import Judge
from gitmem.freshness.linking import is_ignored
from gitmem.review.layouts import Layout
from gitmem.review.placing import Edit
from gitmem.section import pointer
from gitmem.section.entry import Entry, said_by, without_lines
from gitmem.section.lines import make_line
from gitmem.section.markers import FILE, FOLDER, opens_section
from gitmem.store.cache import queries
from gitmem.store.links import is_repository_path
from gitmem.util.errors import InputError
from gitmem.util.text import one_line

CODEX_READS = 32 * 2**10  # bytes, unless its project_doc_max_bytes is raised
_GENERATED = re.compile(r"do not edit|(?:auto-?|@)generated|generated (?:by|from|file)", re.IGNORECASE)
_HEADER_CHARACTERS = 300


class Pinned(NamedTuple):
    entries: list[Entry]  # that are pinned in the folder
    lines: list[Entry]  # for those that hold


def agents_file(ws: Workspace) -> str | None:
    name = ws.settings.text("agentsFile")
    if name is None:
        return FILE
    if name.lower() in ("", "none", "false"):
        return None
    if not is_repository_path(name):
        raise InputError(
            f"The setting gitmem.agentsFile is {name!r}, which is not a path from the repository's root.",
            hint="Change it with `git config gitmem.agentsFile AGENTS.md`, or set it to `none`.",
        )
    return name


def why_no_pointer(ws: Workspace, path: str, text: str) -> str | None:
    """Why a file must not get one. A file that has it, or has a list, was meant to."""
    if pointer.has_pointer(text) or opens_section(text):
        return None
    if is_ignored(ws.repo, path):
        return f"git ignores {path}"
    return f"{path} is generated" if _GENERATED.search(text[:_HEADER_CHARACTERS]) else None


def pinned(ws: Workspace, layout: Layout, edits: Mapping[str, Edit], judge: Judge) -> Pinned:
    """As they will be after these edits."""
    flagged = queries.load(ws.cache, queries.having(ws.cache, "flag", ["pinned"]))
    ids = {*layout.changed_ids(), *(stored.record.id for stored in flagged)}
    after = layout.entries(ids) | {id: edit.entry for id, edit in edits.items()}
    entries = [entry for entry in after.values() if entry and entry.pinned]
    withheld = _withheld(ws, entries, judge)
    return Pinned(entries, [_line(entry) for entry in entries if entry.id not in withheld])


def _withheld(ws: Workspace, entries: list[Entry], judge: Judge) -> set[str]:
    records = records_of(ws, [entry.id for entry in entries])
    said = list(filter(None, (said_by(entry, records.get(entry.id)) for entry in entries)))
    verdicts = zip(said, judge.verdicts(said), strict=True)
    return {revision.event.memory for revision, verdict in verdicts if not verdict.holds}


def refreshed(text: str, wanted: Pinned, *, create: bool = False) -> str:
    """Left alone while it says the same, whatever a formatter did to it."""
    if not pointer.has_pointer(text):
        return pointer.with_pointer(text, wanted.lines) if create else text
    now, lines = sorted(pointer.pinned_lines(text)), sorted(wanted.lines)
    is_current = len(now) == len(lines) and all(
        a.id == b.id and a.same_as(b) for a, b in zip(now, lines, strict=True)
    )
    return text if is_current and pointer.is_intact(text) else pointer.with_pointer(text, lines)


def overwritten(ws: Workspace, path: str, text: str, wanted: Pinned) -> list[str]:
    """What to say about the generated lines that a person has edited."""
    sources = {entry.id: _line(entry) for entry in wanted.entries}
    doubtful = [line for line in pointer.pinned_lines(text) if not line.same_wording(sources.get(line.id))]
    records = records_of(ws, [line.id for line in doubtful])
    purged = queries.purged_ids(ws.cache) if doubtful else set()
    return [
        f'A generated line in {path} was edited to "{one_line(line.text, 200)}". '
        f"That changes no memory: make the change in {FOLDER}/."
        for line in doubtful
        if line.id not in purged and not said_by(line, records.get(line.id))
    ]


def too_long(texts: Mapping[str, str | None], path: str | None) -> list[str]:
    size = len((texts.get(path or "") or "").encode())
    if size <= CODEX_READS:
        return []
    return [
        f"{path} has {size / 2**10:,.1f} KiB, and Codex reads only the first {CODEX_READS // 2**10}. "
        "Shorten it, unpin some memories, or move a list out with `git mem sync --folder`."
    ]


def _line(entry: Entry) -> Entry:
    return make_line(entry.id, entry.text, entry.kind, map(without_lines, entry.links))
