"""What the team has approved: the lines of the section on the default branch.

Anyone can write to the ref, so approval is read from that branch and never stored in an event.
"""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmem.cache import queries
from gitmem.cache.queries import Entry
from gitmem.core.current_text import as_conflict
from gitmem.core.memory import Conflict, Memory
from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.repository import file_stamp
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.events import Event
from gitmem.store.fold import Record, Revision, fold
from gitmem.store.links import Link

TRUST = ("labelled", "approved", "all")
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
_PACKED = ("packed-refs", "reftable/tables.list")
_REMOTE_HEADS: WeakKeyDictionary[Workspace, tuple[str, str]] = WeakKeyDictionary()


class Default(NamedTuple):
    """The default branch."""

    branch: str | None
    commit: str | None
    has_section: bool  # that can be read
    ref: str | None  # the branch's, in full


class Reviewed(NamedTuple):
    entry: Entry  # its record is folded without the changes that await review
    approved: frozenset[str]  # revisions
    proposed: tuple[Conflict, ...]


def trust(ws: Workspace) -> str:
    return ws.settings.choice("trust", TRUST)


def is_hidden(ws: Workspace, memory: Memory) -> bool:
    """Whether `gitmem.trust=approved` keeps it out of recall. Guests and collections have no review to pass."""
    return not memory.trusted and "#" not in memory.id and trust(ws) == "approved"


def default_branch(ws: Workspace) -> Default:
    """Also brings the cache's copy of its lines up to date. While no ref moves, this costs a few stats."""
    refs = _candidates(ws)
    stamp = repr([(name, file_stamp(f"{ws.repo.common_dir}/{name}")) for name in (*refs, *_PACKED)])
    stamped, *known = json.loads(ws.cache.note("landed") or '["", null, null, false, null]')
    if stamped == stamp:
        return Default(*known)
    ref, commit = next(((ref, commit) for ref in refs if (commit := ws.repo.resolve(ref))), (None, None))
    default, lines = Default(ref and ref.removeprefix(_prefix(ws)), commit, known[2], ref), None
    if commit != known[1]:
        has_section, lines = _landed_lines(ws, commit)
        default = default._replace(has_section=has_section)
    ws.cache.land(json.dumps([stamp, *default]), lines)
    return default


def reviewed(ws: Workspace, entries: Sequence[Entry], *, as_proposed: bool = False) -> list[Reviewed]:
    landed = {}
    if entries and default_branch(ws).has_section:
        landed = queries.landed_lines(ws.cache, [e.record.id for e in entries if e.scope == "team"])
    return [
        _review(ws, entry, as_proposed, *json.loads(landed[entry.record.id]))
        if entry.scope == "team" and entry.record.id in landed and entry.record.collection == "memories"
        else Reviewed(entry, frozenset(), ())
        for entry in entries
    ]


def lineage(record: Record, revisions: Collection[Revision]) -> set[str]:
    """The ids of these revisions, of all that they supersede, and of their twins."""
    found, frontier = set[str](), list(revisions)
    while frontier:
        if (revision := frontier.pop()).id not in found:
            found.add(revision.id)
            older = revision.event.data.get("supersedes", [record.first.id])
            frontier += [record.revisions[id] for id in older if id in record.revisions]
    return {id for id, revision in record.revisions.items() if revision.id in found}


def _prefix(ws: Workspace) -> str:
    """Where the chosen remote's branches are. A repository with no remote reviews on its own branch."""
    if remote := remotes.chosen(ws.repo):
        return f"refs/remotes/{remote.name}/"
    names = list(remotes.urls(ws.repo))
    return f"refs/remotes/{'origin' if 'origin' in names else names[0]}/" if names else "refs/heads/"


def _candidates(ws: Workspace) -> list[str]:
    prefix = _prefix(ws)
    if name := ws.settings.text("defaultBranch"):
        return [prefix + name]
    try:
        with open(f"{ws.repo.common_dir}/{prefix}HEAD", encoding="utf-8", errors="replace") as file:
            head = file.read().strip().removeprefix("ref: ")
    except OSError:
        head = ""
        if "extensions.refstorage" in ws.repo.config():
            head = _reftable_head(ws, prefix)
    names = (*_USUAL_BRANCHES, *ws.repo.config().get("init.defaultbranch", ()))
    return [head] * head.startswith(prefix) + [prefix + name for name in names]


def _reftable_head(ws: Workspace, prefix: str) -> str:
    key = f"{prefix}HEAD {file_stamp(ws.repo.common_dir / 'reftable/tables.list')}"
    if ws not in _REMOTE_HEADS or _REMOTE_HEADS[ws][0] != key:
        _REMOTE_HEADS[ws] = (key, ws.repo.git.maybe("symbolic-ref", "-q", f"{prefix}HEAD") or "")
    return _REMOTE_HEADS[ws][1]


def _landed_lines(ws: Workspace, commit: str | None) -> tuple[bool, dict[str, str]]:
    """Each line's kind and wordings, by id. No text, so a purged memory leaves nothing here."""
    from gitmem.section.files import in_commit, readable_section

    section = readable_section(in_commit(ws.repo, commit))
    lines: dict[str, list[str | None]] = {}
    for line in section.lines if section else ():
        lines.setdefault(line.id, [line.kind]).append(line.wording)
    return section is not None, {id: json.dumps(line) for id, line in lines.items()}


def _review(ws: Workspace, entry: Entry, as_proposed: bool, kind: str | None, *landed: str) -> Reviewed:
    from gitmem.section.lines import targets, wording, wordings

    record = entry.record
    matching = [r for r in record.revisions.values() if not wordings(r).isdisjoint(landed)]
    approved = frozenset(r.id for r in matching)
    if not matching or (len(record.events) == 1 and kind in (None, record.kind)):
        return Reviewed(entry, approved, ())
    if as_proposed or trust(ws) == "all":
        return Reviewed(entry, approved, ())
    ours = ws.local.written_here([event.id for event in record.events])
    accepted = lineage(record, matching + [r for id, r in record.revisions.items() if id in ours])

    def stands(event: Event) -> bool:
        if event.id in ours or not EVENT_TYPES[event.type].reviewed:
            return True
        if event.type == "restore":  # Undoing an edit or a confirmation would withdraw what was approved.
            return all(other.type == "retire" for other in record.events if other.id in event.data["undoes"])
        revision = record.revisions.get(event.data.get("revision", event.id))
        if event.type in ("remember", "edit", "confirm") and revision:
            if revision.id not in approved or not event.data.get("links") or event is revision.event:
                return revision.id in accepted
            # Other links would keep an approved text fresh while its own code changes.
            return wording(revision.text, targets(map(Link.from_stored, event.data["links"]))) in landed
        return event.type == "label" and (kind is None or event.data.get("kind", kind) == kind)

    kept = [event for event in record.events if stands(event)]
    if len(kept) == len(record.events) or (shown := fold(kept)) is None:
        return Reviewed(entry, approved, ())
    waiting = [r.event for r in record.heads if r.id not in accepted]
    waiting += [event for event in record.retirements if event.id not in ours]
    shown.events = record.events  # History and clocks take in everything.
    return Reviewed(entry._replace(record=shown), approved, tuple(map(as_conflict, waiting)))
