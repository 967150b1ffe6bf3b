"""The queue of memories that need a look, and the case that is made of each."""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gitmem.core import changes, stamps, usage
from gitmem.core.lookup import Filter, find, select
from gitmem.core.memory import RULE
from gitmem.core.views import View, active, in_full
from gitmem.core.vocabulary import QUIET_KINDS
from gitmem.core.workspace import Workspace
from gitmem.review.standing import is_hidden
from gitmem.store.cache import queries
from gitmem.util.errors import InputError

FEW = 3  # cases, for a reader who asks for no number
_JUDGED_AT_ONCE = 25
_VERDICT, _WHEN = "verdict", "when"  # what a case asks for


class Case(NamedTuple):
    id: str
    text: str
    freshness: str
    packet: str
    stamp: str  # of the text and the code that the packet shows

    def as_json(self) -> dict[str, str]:
        return {"id": self.id, "text": self.text, "freshness": self.freshness, "packet": self.packet}


def queue(ws: Workspace, *, scope: str | None = None) -> Iterator[View]:
    """Memories are judged only as they are taken."""
    possible = {*queries.having(ws.cache, "path"), *queries.having(ws.cache, "flag", ["dated"])}
    candidates = [number for number in select(ws, Filter(scope=scope)) if number in possible]
    return (view for view in _in_order(ws, candidates) if waits(ws, view))


def without_when(ws: Workspace, *, scope: str | None = None) -> Iterator[View]:
    """The memories that are served, and have no `when` line."""
    for view in _in_order(ws, select(ws, Filter(scope=scope))):
        memory = view.memory
        if not (memory.when or memory.withheld or memory.kind in QUIET_KINDS or is_hidden(ws, memory)):
            yield view


def named(ws: Workspace, ids: Sequence[str], *, when: bool = False) -> list[View]:
    """These memories, also if someone was unsure of them."""
    found = {view.number: view for view in (find(ws, id) for id in ids)}.values()
    for view in found:
        if not (when or needs_a_look(ws, view)):
            raise InputError(
                f"{view.memory.short_id} needs no settling.", hint="`git mem show` says how it stands."
            )
    return list(found)


def waits(ws: Workspace, view: View) -> bool:
    return needs_a_look(ws, view) and not (_left_unsure(ws, view) or _awaits_review(view))


def needs_a_look(ws: Workspace, view: View) -> bool:
    memory = view.memory
    if memory.state != "active" or memory.scope == "guest" or is_hidden(ws, memory):
        return False
    if memory.freshness == "touched" and any(relation == "derived-from" for relation, _ in view.record.edges):
        # It may read as touched only for its source's sake, and then that is the one to settle.
        return changes.code_is_touched(ws, view)
    return memory.freshness in ("stale", "touched")


def case(ws: Workspace, view: View, *, when: bool = False) -> Case:
    """With `when`, the case asks for a `when` line, and the text alone is enough for that."""
    from gitmem.upkeep.settling import packets

    memory = view.memory
    if when:
        stamp = json.dumps([_WHEN, [], stamps.text_stamp(memory)])
        return Case(memory.id, memory.text, memory.freshness, packets.title(view), stamp)
    packet, paths = packets.packet(ws, in_full(ws, view.number))
    paths = sorted({*paths, *(link.path for link in memory.links)})
    return Case(memory.id, memory.text, memory.freshness, packet, stamp_of(ws, view, paths))


def stamp_of(ws: Workspace, view: View, paths: list[str]) -> str:
    """For a reader who was shown these files, and is asked for a verdict."""
    return json.dumps([_VERDICT, paths, stamps.stamp(ws, view.memory, paths)])


def asks_for(stamp: str, verdict: str | None) -> bool:
    """A case that showed no code takes no verdict."""
    return verdict is None or json.loads(stamp)[0] == _VERDICT


def is_current(ws: Workspace, view: View, stamp: str) -> bool:
    """Whether the text and the code are as they were when a case got this stamp."""
    _, paths, given = json.loads(stamp)
    return stamps.is_current(ws, view.memory, given, paths)


def code_digest(ws: Workspace, view: View) -> str:
    """Of the linked code as it is now. An edit elsewhere in its files leaves this the same."""
    evidence = ws.judge.evidence(view.revision) if view.memory.links else []
    words = [item.now and item.now.text.split() for item in evidence]
    return hashlib.sha256(json.dumps(words).encode()).hexdigest()[:16]


def by_urgency(ws: Workspace, numbers: Collection[int]) -> list[int]:
    """Facts before rules; this session's own first, then the most used."""
    ids = queries.ids_by_number(ws.cache)
    own, uses = _own(ws), usage.uses(ws, [ids[number] for number in numbers])
    times = {number: uses[ids[number]].times for number in numbers if ids[number] in uses}
    rules = set(select(ws, Filter(kind=RULE)))
    return sorted(numbers, key=lambda number: (number in rules, number not in own, -times.get(number, 0)))


def _in_order(ws: Workspace, numbers: Sequence[int]) -> Iterator[View]:
    ordered = by_urgency(ws, numbers)
    for first in range(0, len(ordered), _JUDGED_AT_ONCE):
        yield from active(ws, ordered[first : first + _JUDGED_AT_ONCE])


def _own(ws: Workspace) -> set[int]:
    """The memories that this session saved, and those on files with uncommitted edits."""
    edited = []
    if ws.repo.root and ws.repo.head().commit:
        edited = ws.repo.git.fields("diff", "--name-only", "--no-renames", "-z", "HEAD", "--")
    saved = queries.having(ws.cache, "session", [ws.session]) if ws.session else []
    return {*saved, *queries.having(ws.cache, "path", edited)}


def _left_unsure(ws: Workspace, view: View) -> bool:
    undone = {id for event in view.record.events for id in event.data.get("undoes", ())}
    doubts = [event.data["value"] for event in view.record.annotations("unsure") if event.id not in undone]
    codes = [doubt.get("code") for doubt in doubts if doubt.get("revision") == view.revision.id]
    return bool(codes) and code_digest(ws, view) in codes


def _awaits_review(view: View) -> bool:
    """Whether a teammate has answered with a correction that is still only a proposal."""
    proposed = {change.id for change in view.memory.proposed}
    return any("answer" in event.data for event in view.record.events if event.id in proposed)
