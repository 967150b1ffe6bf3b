"""Finds the team's records behind the section's lines."""

import json
from collections.abc import Collection

from gitmem.cache import queries
from gitmem.core.workspace import Workspace
from gitmem.section.lines import Line
from gitmem.store.fold import Record, Revision


def numbers_of(ws: Workspace, ids: Collection[str]) -> list[int]:
    sql = """SELECT number FROM records WHERE id IN (SELECT value FROM json_each(?))
        AND scope = 'team' AND +collection = 'memories'"""
    return [number for (number,) in ws.cache.rows(sql, [json.dumps(list(ids))])]


def records_of(ws: Workspace, ids: Collection[str]) -> dict[str, Record]:
    """With every event, approved or not."""
    return {entry.record.id: entry.record for entry in queries.load(ws.cache, numbers_of(ws, ids))}


def said_by(line: Line | None, record: Record | None) -> Revision | None:
    """The newest revision with this line's text and links. None if a person has changed them."""
    if line is None or record is None:
        return None
    matching = (revision for revision in record.revisions.values() if line.says(revision))
    return max(matching, key=lambda revision: (revision.event.clock, revision.id), default=None)
