"""What each proposal would change in an approved entry, and whether a branch has accepted it."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from gitmem.core.approval import default_entries, records_of
from gitmem.core.memory import Conflict, Memory
from gitmem.core.unreviewed import labels_set_by
from gitmem.core.workspace import Workspace
from gitmem.section.entry import Entry, differing_labels, target
from gitmem.section.working_tree import entries_on_disk
from gitmem.store.fold import Record
from gitmem.store.links import Link

# Given ids: the entries that some branch has for them.
ReadEntries = Callable[[Collection[str]], dict[str, Entry]]


class Change(NamedTuple):
    proposal: Conflict
    links: list[str] | None  # None if they stay as approved
    is_accepted: bool  # the branch's entry has it


class Proposed(NamedTuple):
    memory: Memory  # Its text may be an edit of this clone's own, which is not approved.
    approved: Entry
    changes: list[Change]

    @property
    def is_accepted(self) -> bool:
        return all(change.is_accepted for change in self.changes)


def in_checkout(ws: Workspace) -> ReadEntries:
    return lambda ids: entries_on_disk(ws.repo.root, ids) if ws.repo.root else {}


def proposed_changes(ws: Workspace, memories: Sequence[Memory], read: ReadEntries) -> list[Proposed]:
    ids = {memory.id for memory in memories}
    if not ids:
        return []
    records, approved = records_of(ws, ids), default_entries(ws, ids)
    successors = {each.successor for memory in memories for each in memory.proposed if each.successor}
    here = read(ids | successors)
    found = []
    for memory in memories:
        for entry in approved.get(memory.id, [])[:1]:
            changes = [_change(records[memory.id], each, entry, here) for each in memory.proposed]
            found.append(Proposed(memory, entry, changes))
    return found


def _change(record: Record, proposal: Conflict, approved: Entry, here: dict[str, Entry]) -> Change:
    event = next(event for event in record.events if event.id == proposal.id)
    entry = here.get(record.id)
    if event.type == "retire":
        return Change(
            proposal, None, entry is None and (not proposal.successor or proposal.successor in here)
        )
    if event.type == "label":
        wanted = {name: record.labels[name] for name in labels_set_by(event)}
        return Change(
            proposal, None, bool(entry and entry.path and not differing_labels(entry.labels, wanted))
        )
    versions = [] if event.type == "confirm" else record.revisions[event.id].versions
    links = versions[-1].links if versions else list(map(Link.from_stored, event.data.get("links", ())))
    text = event.data.get("text", approved.text)
    is_accepted = bool(entry and entry.has_text(text) and entry.has_links(links))
    return Change(proposal, None if approved.has_links(links) else list(map(target, links)), is_accepted)
