"""What the editor saves. A field that is not sent stays as it is."""

import re
from typing import Any

from gitmem.core import changes
from gitmem.core.views import View
from gitmem.core.vocabulary import clean_labels, clean_text
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.dashboard.visits import Reply, Visit
from gitmem.store.links import Link
from gitmem.util.errors import InputError

_BETWEEN_TAGS = re.compile(r"\s*,\s*|\s+(?=#)")


def add(visit: Visit, ws: Workspace, _: list[View]) -> Reply:
    labels = _labels(visit, None)
    is_pinned = labels.pop("pinned", False)
    text, scope = visit.text("text"), visit.text("scope") or None
    saved = visit.memories.remember(text, files=_lines(visit, "links"), scope=scope, **labels)
    if is_pinned:
        _label(ws, saved.memory.id, {"pinned": True})
    did = "Already known as" if saved.known else "Saved"
    return Reply(f"{did} {saved.memory.short_id}", location=visit.url("memory", saved.memory.id))


def replace(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    old, text = shown[0], clean_text(visit.text("text"))
    labels = _labels(visit, old)
    saved = visit.memories.remember(text, files=_links(visit, ws, old, text), replaces=old.memory.id)
    if not saved.replaced:
        raise InputError("That is the text that it has.", hint="To change only the rest, press Edit instead.")
    _label(ws, saved.memory.id, labels)
    lost = "".join(f"\nIt does not link {link}, which is gone." for link in saved.lost_links)
    return Reply(f"Replaced {old.memory.short_id} with {saved.memory.short_id}{lost}")


def edit(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    """New labels alone do not vouch for the code, so they leave a stale memory stale."""
    view = shown[0]
    changes.require_active(view)
    text = clean_text(visit.given.get("text", view.memory.text))
    links = _links(visit, ws, view, text)
    with writing(ws, view.scope) as writer:
        if links or text != view.memory.text:
            changes.edit(ws, writer, view, text, links)
        changes.label(writer, view.record, _labels(visit, view))
    return Reply(f"Edited {view.memory.short_id}" if writer.events else "Nothing was changed.")


def _links(visit: Visit, ws: Workspace, view: View, text: str) -> list[str]:
    """Empty if they were left alone. A line that stayed is found again by content, never by its line numbers."""
    written, before = _lines(visit, "links"), _lines(visit, "links_before")
    if "links" not in visit.given or written == before:
        return []
    if not written:
        raise InputError(
            "A linked memory needs a link.", hint="Name the code that it rests on now, or discard it."
        )
    kept = _line_links(view, before)
    links: list[str] = []
    for line in written:
        links += map(str, ws.judge.relink([kept[line]], text)) if line in kept else [line]
    return links


def _line_links(view: View, before: list[str]) -> dict[str, Link]:
    """The links to lines, by how the form spelt them. The lines may have moved since it was opened."""
    links = [link for link in view.memory.links if not link.is_note]
    spelt = before if len(before) == len(links) else list(map(str, links))
    return {line: link for line, link in zip(spelt, links, strict=True) if link.lines}


def _labels(visit: Visit, old: View | None) -> dict[str, Any]:
    given: dict[str, Any] = {"kind": visit.text("kind") or None, "when": visit.given.get("when")}
    if "pinned" in visit.given:
        given["pinned"] = bool(visit.text("pinned"))
    if "tags" in visit.given:
        given["tags"] = [tag for tag in _BETWEEN_TAGS.split(visit.text("tags")) if tag]
    labels = clean_labels(given, old.record.collection if old else "memories")
    if old and "tags" in labels:
        labels["untag"] = [tag for tag in old.memory.tags if tag not in labels["tags"]]
    return labels


def _label(ws: Workspace, id: str, labels: dict[str, Any]) -> None:
    changes.change(ws, [id], lambda writer, view: changes.label(writer, view.record, labels))


def _lines(visit: Visit, name: str) -> list[str]:
    return [line.strip() for line in visit.text(name).splitlines() if line.strip()]
