"""What the editor saves. A field that is not sent stays as it is."""

import re
from typing import Any

from gitmem.core import changes
from gitmem.core.all_memories import all_memories
from gitmem.core.memory import Memory
from gitmem.core.render.memory import spelled
from gitmem.core.views import View
from gitmem.core.vocabulary import clean_labels, clean_text
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.dashboard.visits import Reply, Visit
from gitmem.store.labels import LABELS
from gitmem.store.links import Link
from gitmem.upkeep.inbox.replies import named
from gitmem.util.errors import InputError
from gitmem.util.text import is_same_text

_BETWEEN_TAGS = re.compile(r"\s*,\s*|\s+(?=#)")
_LISTS = [name for name, label in LABELS.items() if label.shape == [str]]


def add(visit: Visit, ws: Workspace, _: list[View]) -> Reply:
    earlier, labels = all_memories(ws), _labels(visit, None)
    text, scope = visit.text("text"), visit.text("scope") or None
    memory = visit.memories.remember(text, files=_rows(visit, "links"), scope=scope, **_given(labels)).memory
    if labels.get("pinned"):
        memory = _label(ws, memory.id, {"pinned": True})
    known = next((each for each in earlier if each.id == memory.id), None)
    told = f"Already known as {named([memory])}\n{_differences(known, memory)}" if known else None
    return Reply(told or f"Saved {named([memory])}", location=visit.url("memory", memory.id))


def replace(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    old, text = shown[0], clean_text(visit.given.get("text", shown[0].memory.text))
    if is_same_text(text, old.memory.text, match_case=True):
        raise InputError("That is the text that it has.", hint="To change only the rest, press Edit instead.")
    labels, links = _labels(visit, old), _links(visit, ws, old, text)
    saved = visit.memories.remember(text, files=links, replaces=old.memory.id, **_given(labels))
    # Saving has checked every label that is set. What is left is to pin, and to clear.
    _label(ws, saved.memory.id, {name: value for name, value in labels.items() if name not in _given(labels)})
    lost = "".join(f"\nIt does not link {link}, which is gone." for link in saved.lost_links)
    return Reply(f"Replaced {old.memory.short_id} with {named([saved.memory])}{lost}")


def edit(visit: Visit, ws: Workspace, shown: list[View]) -> Reply:
    """New labels alone do not vouch for the code, so they leave a stale memory stale."""
    view = shown[0]
    changes.require_active(view)
    text = clean_text(visit.given.get("text", view.memory.text))
    links = _links(visit, ws, view, text)
    with writing(ws, view.scope) as writer:
        if links or text != view.memory.text:
            changes.edit(writer, view, text, links)
        changes.label(writer, view.record, _labels(visit, view))
    return Reply(
        f"Edited {named([view.memory._replace(text=text)])}" if writer.events else "Nothing was changed."
    )


def of_proposal(visit: Visit) -> dict[str, Any]:
    """What was changed in a model's proposal before accepting it, as `proposals.accept` takes that."""
    parts: dict[str, Any] = {
        name: visit.text(name) for name in ("kind", "when", "until") if name in visit.given
    }
    parts |= {name: _rows(visit, name) for name in _LISTS if name in visit.given}
    if "links" in visit.given:
        parts["files"] = _rows(visit, "links")
    return {"text": visit.given.get("text"), "scope": visit.text("scope") or None, "parts": parts or None}


def _differences(before: Memory, after: Memory) -> str:
    """Saving a known text gives its memory the new links and labels."""
    rows = []
    for name in ("links", *LABELS):
        old, new = (spelled(getattr(memory, name) or "none") for memory in (before, after))
        if old != new:
            rows.append(f"Changed its {name.replace('_', ' ')} from “{old}” to “{new}”.")
    return "\n".join(rows) or "Nothing about it was changed."


def _links(visit: Visit, ws: Workspace, view: View, text: str) -> list[str]:
    """Empty if they were left alone. A line that stayed is found again by content, never by its line numbers."""
    written, before = _rows(visit, "links"), _rows(visit, "links_before")
    if "links" not in visit.given or written == before:
        return []
    if not written:
        raise InputError(
            "A linked memory needs a link.", hint="Name the code that it rests on now, or discard it."
        )
    now = _links_as_spelt(view, before)
    links: list[str] = []
    for row in _merged(list(now), before, written):
        links += map(str, ws.judge.relink([now[row]], text)) if row in now and now[row].lines else [row]
    return links


def _links_as_spelt(view: View, before: list[str]) -> dict[str, Link]:
    """Its links, by how the form spelt them. Lines may have moved since it was opened."""
    links = [link for link in view.memory.links if not link.is_note]
    spelt = before if len(before) == len(links) else list(map(str, links))
    return dict(zip(spelt, links, strict=True))


def _labels(visit: Visit, old: View | None) -> dict[str, Any]:
    given: dict[str, Any] = {name: visit.given.get(name) for name in ("when", "until")}
    given["kind"] = visit.text("kind") or None
    if "pinned" in visit.given:
        given["pinned"] = bool(visit.text("pinned"))
    for name in filter(visit.given.__contains__, _LISTS):
        now = list(getattr(old.memory, name)) if old else []
        before = _rows(visit, f"{name}_before") if f"{name}_before" in visit.given else now
        given[name] = _merged(now, before, _rows(visit, name))
    labels = clean_labels(given, old.record.collection if old else "memories")
    if old and "tags" in labels:
        labels["untag"] = [tag for tag in old.memory.tags if tag not in labels["tags"]]
    return labels


def _merged(now: list[str], before: list[str], typed: list[str]) -> list[str]:
    """What was typed, and what someone else added while the editor was open."""
    return [*typed, *(value for value in now if value not in before and value not in typed)]


def _given(labels: dict[str, Any]) -> dict[str, Any]:
    """Those that `remember` takes."""
    return {name: value for name, value in labels.items() if value and name not in ("pinned", "untag")}


def _label(ws: Workspace, id: str, labels: dict[str, Any]) -> Memory:
    return changes.change(ws, [id], lambda writer, view: changes.label(writer, view.record, labels))[0]


def _rows(visit: Visit, name: str) -> list[str]:
    written = visit.text(name)
    rows = _BETWEEN_TAGS.split(written) if name.startswith("tags") else written.splitlines()
    return [row.strip() for row in rows if row.strip()]
