"""The briefing: what an agent should know before it starts, within a budget and worded as facts."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.collections.journal import last_summary
from gitmem.core.memory import Memory
from gitmem.core.render import TOUCHED, legend
from gitmem.core.render.memory import line
from gitmem.core.workspace import Workspace
from gitmem.delivery import selection
from gitmem.delivery.budget import BRIEFING_TOKENS, REST_TOKENS, fitting, rest, tokens
from gitmem.delivery.deliveries import record_delivery
from gitmem.delivery.loaded_files import LoadedFiles
from gitmem.delivery.selection import changed_on_branch
from gitmem.freshness.citations import repository_path
from gitmem.review.standing import is_hidden
from gitmem.review.tracked_notes import notes_saying
from gitmem.store.cache import queries
from gitmem.upgrade import lists
from gitmem.upkeep.conflicts.concurrent import in_conflict
from gitmem.util import limits
from gitmem.util.text import counted, one_line

_TEXT_TOKENS = 1500  # Clients cut a hook's reply at about 10,000 characters.
_SUMMARY_TOKENS = 170
_STALE_NAMED = 3


class Briefing(NamedTuple):
    text: str  # empty when there is nothing to say
    memories: list[Memory]  # those that the text quotes


def context(ws: Workspace, paths: Sequence[str] = ()) -> Briefing:
    """The briefing; with `paths`, about those files and folders instead of the branch's changes."""
    limits.require_within(len(paths), limits.PATHS, "paths", hint="Name their folder instead.")
    briefing = compose(ws, [repository_path(p.partition("::")[0], ws.cwd, ws.repo.root) for p in paths])
    # A person who looks at the briefing has delivered nothing to an agent.
    if briefing.text and ws.records_use and ws.tool != "cli":
        record_delivery(ws.repo.common_dir, ws.session or "", ws.tool, "context", briefing.text)
    return briefing


def for_subagent(ws: Workspace, loaded: LoadedFiles | None = None) -> Briefing:
    """A subagent gets its task from its parent, but not the rules that always apply."""
    room = BRIEFING_TOKENS - tokens(TOUCHED)
    rows, shown = _section(
        "gitmem: this repository's pinned memories:", _unsaid(ws, selection.pinned(ws), loaded), room
    )
    return Briefing("\n".join([*rows, *legend(shown)]), shown)


def compose(ws: Workspace, paths: Sequence[str] = (), loaded: LoadedFiles | None = None) -> Briefing:
    """It does not quote what the client has `loaded`."""
    places = {place.rstrip("/") for place in paths or changed_on_branch(ws)}
    active, near, unseen = selection.candidates(ws, places)
    closing = _last_session(ws) + _decisions(ws, active, near, partly=unseen > 0)
    total = unseen + sum(not (m.withheld or is_hidden(ws, m)) for m in active)
    if not total and not closing:
        return Briefing("", [])
    opening = f"gitmem has {counted(total)} for this checkout; `git mem recall QUERY` searches them."
    room = BRIEFING_TOKENS - tokens("\n".join([opening, *closing, TOUCHED, ""]))
    pinned = [memory for memory in active if memory.pinned]
    rows, shown = _quotations(_unsaid(ws, pinned, loaded), _unsaid(ws, near, loaded), room, asked=bool(paths))
    return Briefing("\n".join([opening, *rows, *legend(shown), *closing]), shown)


def _unsaid(ws: Workspace, memories: list[Memory], loaded: LoadedFiles | None) -> list[Memory]:
    if loaded is None:
        return memories
    return [memory for memory in memories if not loaded.include(notes_saying(ws, memory))]


def _quotations(
    pinned: list[Memory], near: list[Memory], room: int, *, asked: bool
) -> tuple[list[str], list[Memory]]:
    """The pinned memories, then those about the paths that were `asked` for, or that the branch changes."""
    pinned = selection.deliverable(pinned)
    relevant = sorted((m for m in selection.deliverable(near) if not m.pinned), key=selection.importance)
    heading = "About these paths:" if asked else "About the files that this branch changes:"
    # However many are pinned, the others keep a share of the room.
    reserved = tokens("\n".join(_section(heading, relevant, room // (2 if asked else 3))[0]))
    first, first_shown = _section("Pinned:", pinned, room - reserved)
    second, second_shown = _section(heading, relevant, room - tokens("\n".join([*first, ""])))
    if asked and not selection.deliverable(near):
        second = ["None is about these paths."]
    return first + second, first_shown + second_shown


def quoted(memory: Memory) -> str:
    """A memory on one line, and whole unless a client would cut it."""
    text = _within(memory.text, _TEXT_TOKENS)
    is_cut = text != one_line(memory.text)
    return line(memory, text) + (f" Whole: `git mem show --full {memory.short_id}`" if is_cut else "")


def first_ids(memories: Sequence[Memory], most: int) -> str:
    ids = ", ".join(memory.short_id for memory in memories[:most])
    return f"{ids}, …" if len(memories) > most else ids


def _within(text: str, room: int) -> str:
    text = one_line(text)
    if tokens(text) <= room:
        return text
    return one_line(text, len(text.encode()[: 3 * room].decode(errors="ignore")))


def _section(heading: str, memories: list[Memory], room: int) -> tuple[list[str], list[Memory]]:
    lines = [quoted(memory) for memory in memories]
    taken = fitting(lines, room - tokens(heading + "\n") - REST_TOKENS)
    left = [memory.short_id for place, memory in enumerate(memories) if place not in taken]
    rows = [heading, *(lines[place] for place in taken), *rest(left)] if memories else []
    return rows, [memories[place] for place in taken]


def _last_session(ws: Workspace) -> list[str]:
    summary = last_summary(ws)
    if summary is None:
        return []
    goal = summary.details.get("goal")
    # What to do next matters most, so a cut falls on the findings.
    parts = {
        "Goal": [goal] if goal else [],
        "Next steps": summary.details.get("next_steps", []),
        "Findings": summary.details.get("findings", []),
    }
    text = " ".join(
        f"{name}: {'; '.join(i.rstrip('.') for i in items)}." for name, items in parts.items() if items
    )
    heading = f"The last session on this branch ({summary.created[:10]}):"
    return [heading, f"[{summary.short_id}] {_within(text, _SUMMARY_TOKENS)}"]


def _decisions(ws: Workspace, active: list[Memory], near: list[Memory], *, partly: bool) -> list[str]:
    """Ids and counts only: a stale text misleads, and an unreviewed one is not ours to pass on."""
    nearby = {memory.id for memory in near}
    stale = sorted((m for m in active if m.freshness == "stale"), key=lambda m: m.id not in nearby)
    rows = []
    if stale:
        ids = first_ids(stale, _STALE_NAMED)
        count = ("At least " if partly else "") + counted(len(stale), "stale memory")
        rows.append(f"- {count}, withheld ({ids}): `git mem settle`")
    conflicts, proposals = len(in_conflict(ws)), queries.count_proposals(ws.cache)
    if conflicts:
        rows.append(f"- {counted(conflicts)} changed by two people at once: `git mem conflicts`")
    if proposals:
        rows.append(f"- {counted(proposals, 'proposal')}: `git mem inbox`")
    if lists.has_list(ws):
        rows.append(f"- {lists.STEP} {lists.HOW}")
    return ["Awaiting a decision:", *rows] if rows else []
