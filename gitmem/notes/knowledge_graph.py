"""Reads `memory.jsonl` of the reference MCP memory server: an entity or a relation on each line."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from gitmem.core.input_files import numbered_lines
from gitmem.notes.plan import Item, Skipped
from gitmem.util import limits

TOOL = "the MCP memory server"
_RECORD = re.compile(rb'"(?:entity|relation)Type"\s*:')


def is_graph_file(file: Path) -> bool:
    """By its content, since the server lets users choose the name."""
    if not (file.is_file() and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as stream:
        start = stream.read(8000)
    return bool(_RECORD.search(start)) or (file.suffix == ".jsonl" and not start.strip())


def read(text: str, source: str) -> tuple[list[Item], list[Skipped]]:
    """Like the server, it reads on after a bad line."""
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("["):  # Someone has made it one JSON document.
            return [item for record in json.loads(text) for item in _items(record, None)], []
    items, skipped = [], []
    for number, line in numbered_lines(text, limits.BATCH_MEMORIES, "lines"):
        try:
            items += _items(json.loads(line.rstrip(", ")), number)
        except (ValueError, RecursionError):
            skipped.append(Skipped(source, number, "not an entity or a relation, as JSON on one line"))
    return items, skipped


def _items(record: object, line: int | None) -> list[Item]:
    match record:
        case {"type": "relation", "from": str(subject), "relationType": str(verb), "to": str(target)}:
            return [Item(f"{subject} {verb.replace('_', ' ')} {target}", line)]
        case {"type": "entity", "name": str(name), "entityType": str(type), "observations": list(facts)}:
            if name.strip() and all(isinstance(fact, str) for fact in facts):
                return [Item(f"{name}: {fact}", line, tags=(type,)) for fact in facts or [type]]
    raise ValueError
