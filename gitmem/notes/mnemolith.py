"""Reads the file that `mnemolith export` writes."""

import re
from collections.abc import Iterator
from typing import Any

from gitmem.notes.plan import Item, Retirement
from gitmem.store.shapes import mismatch
from gitmem.util.dates import parse_time
from gitmem.util.errors import InputError

FORMAT = "mnemolith-export"
_MEMORY = {
    "id": str,
    "text": str,
    "status?": str,
    "saved_at?": str,
    "session?": str,
    "files?": [{"path": str, "hash?": str}],
    "history?": [{"at?": str, "event": str, "details?": str}],
}
_EXPORT = {"projects": [{"name": str, "memories": [_MEMORY]}]}


def read(export: dict[str, Any]) -> Iterator[Item]:
    if export.get("format_version") != 1:
        raise InputError("a Mnemolith export in a format version other than 1", hint="Upgrade gitmem.")
    where = mismatch(export, _EXPORT)
    if where:
        raise InputError(f"a damaged Mnemolith export: bad value for {where}", hint="Export it again.")
    for project in export["projects"]:
        for memory in project["memories"]:
            yield Item(
                memory["text"],
                time=_time(memory.get("saved_at")),
                key=memory["id"],
                project=project["name"],
                session=memory.get("session") or None,
                # Its hashes are git's blob ids.
                blobs={file["path"]: file.get("hash") or "" for file in memory.get("files") or ()},
                retirement=_retirement(memory),
            )


def _retirement(memory: dict[str, Any]) -> Retirement | None:
    # A memory is `stale` there when a linked file changed in any way. Its links let gitmem judge that anew.
    status = memory.get("status") or "active"
    if status == "active" or (status == "stale" and memory.get("files")):
        return None
    last: Any = next(filter(lambda entry: "->" in entry["event"], reversed(memory.get("history") or [])), {})
    details = last.get("details") or ""
    successor = re.search(r"\bm\d+\b", details) if status == "replaced" else None
    reason = details.partition('". Why: ')[2] if successor else details
    return Retirement(reason, _time(last.get("at")), successor[0] if successor else None)


def _time(written: str | None) -> str | None:
    return parse_time(written) if written else None
