"""Changes to a memory. Each adds events; nothing is deleted."""

from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from gitmem.core.judged import verdict_of_code
from gitmem.core.lookup import find
from gitmem.core.memory import RULE, Memory
from gitmem.core.views import View, views
from gitmem.core.vocabulary import as_list, clean_labels, clean_text
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.freshness.citations import glob_of, parse_citation
from gitmem.store import labels
from gitmem.store.events import Event
from gitmem.store.fold import Record
from gitmem.store.links import Link
from gitmem.util import limits
from gitmem.util.errors import InputError, LinkError

Action = Callable[[Writer, View], object]
_DECIDING = ("remember", "edit", "confirm", "retire", "restore")


def change(ws: Workspace, ids: Sequence[str], action: Action) -> list[Memory]:
    """Apply `action` to each memory, in one commit for each store. A bad id changes nothing."""
    found = {view.memory.id: view for view in (find(ws, id) for id in ids)}
    # Guests sort first, so their refusal comes before any write.
    for scope in sorted({view.scope for view in found.values()}):
        with writing(ws, scope) as writer:
            for view in found.values():
                if view.scope == scope:
                    action(writer, find(ws, view.memory.id))
    return [find(ws, id).memory for id in found]


def files_and_globs(ws: Workspace, links: Sequence[str]) -> tuple[list[str], list[str]]:
    """A link to a folder, or a pattern, says where a memory applies and not what it rests on."""
    links = as_list(links)
    limits.require_within(
        len(links), limits.LINKS, "links", hint="Link only the code that the fact rests on."
    )
    globs = {
        link: glob_of(ws.repo, ws.judge.checkout, parse_citation(link, ws.cwd, ws.repo.root))
        for link in links
    }
    return [link for link in links if not globs[link]], [glob for glob in globs.values() if glob]


def cite(ws: Workspace, files: Sequence[str], text: str, scope: str) -> tuple[Link, ...]:
    citations = [parse_citation(file, ws.cwd, ws.repo.root) for file in as_list(files)]
    return ws.judge.link(citations, text, allow_ignored=scope == "private") if citations else ()


def _links_for(ws: Workspace, view: View, text: str, files: Sequence[str]) -> list[dict[str, Any]]:
    """`files` if given, or else the memory's own links found again in this checkout."""
    if files or view.memory.is_foreign:
        notes = ws.judge.relink([link for link in view.memory.links if link.is_note], text)
        return [link.stored() for link in (*cite(ws, files, text, view.scope), *notes)]
    if view.memory.kind == RULE and view.memory.freshness != "unchecked":  # A rule outlasts its code.
        return [link.stored() for link in ws.judge.relink_each(view.memory.links, text)[0]]
    try:
        return [link.stored() for link in ws.judge.relink(view.memory.links, text)]
    except LinkError as error:
        if view.memory.freshness == "unchecked":
            raise  # The code is there, and cannot be read.
        hint = f"Name the code it rests on now with -f, or run `git mem forget {view.memory.short_id}`."
        raise LinkError(error.message, hint=hint) from error


def confirm(writer: Writer, view: View, files: Sequence[str] = (), reason: str | None = None) -> None:
    require_active(view)
    memory, given = view.memory, files
    files = _apply_here(writer, view, given)
    only_labels = (given or memory.expired) and not (files or memory.links)
    if only_labels:
        return
    links = _links_for(writer.ws, view, memory.text, files)
    relinked = list(map(Link.from_stored, links))
    lost_note = sum(link.is_note for link in relinked) < sum(link.is_note for link in memory.links)
    if lost_note or (memory.links and not links and not memory.is_foreign):
        # From here on it stands alone, which only a new revision can say.
        supersede(writer, view, memory.text, relinked, reason, conditional=True)
    elif links:
        writer.add("confirm", view.record, {"revision": view.revision.id, "links": links, "reason": reason})
    else:
        raise LinkError(
            f"{memory.short_id} has no links here, so there is nothing to confirm.",
            hint=f"Tie it to code with `git mem confirm {memory.short_id} -f PATH`.",
        )


def _apply_here(writer: Writer, view: View, links: Sequence[str]) -> list[str]:
    """Whoever confirms or corrects a memory says that it holds today, and in the folders that they name.

    Returns the links that are files.
    """
    files, globs = files_and_globs(writer.ws, links)
    wanted: dict[str, Any] = {"globs": [*view.memory.globs, *globs]}
    if view.memory.expired:
        wanted["until"] = ""
    label(writer, view.record, clean_labels(wanted))
    return files


def supersede(
    writer: Writer, view: View, text: str, links: Sequence[Link], reason: str | None, *, conditional: bool
) -> None:
    """A revision with exactly these links. If `conditional`, the old one stays wherever it holds."""
    data: dict[str, Any] = {
        "text": text,
        "links": [link.stored() for link in links],
        "details": view.revision.details,
        "supersedes": [view.revision.id],
        "reason": reason,
        "conditional": conditional,
    }
    writer.add("edit", view.record, labels.stated(data))


def edit(
    writer: Writer,
    view: View,
    text: str,
    files: Sequence[str] = (),
    *,
    reason: str | None = None,
    everywhere: bool = False,
    details: dict[str, Any] | None = None,
) -> None:
    require_active(view)
    text, details = clean_text(text), view.revision.details if details is None else details
    if (text, details) == (view.memory.text, view.revision.details) and not (files or everywhere):
        if view.memory.freshness in ("stale", "touched"):
            confirm(writer, view, reason=reason)
        return
    links = _links_for(writer.ws, view, text, _apply_here(writer, view, files))
    data = {
        "text": text,
        "links": links or None,
        "details": details or None,
        "supersedes": [view.revision.id],
        "reason": reason,
    }
    if everywhere:
        data["supersedes"] = [revision.id for revision in view.record.live]
    else:
        data |= _condition(writer.ws, view, list(map(Link.from_stored, links)))
    writer.add("edit", view.record, data)


def label(writer: Writer, record: Record, wanted: Mapping[str, Any]) -> None:
    """Give a memory these clean labels, unless it has them. Tags are added, and those in `untag` removed."""
    data = labels.changes(record.labels, wanted)
    if "tags" in data:
        total = len(labels.apply(record.labels, data)["tags"])
        limits.require_within(total, limits.TAGS, f"tags on {record.id[:8]}", hint="Remove some first.")
    require_narrow_guards(writer.ws, data, record.labels)
    if data:
        writer.add("label", record, data)


def require_narrow_guards(ws: Workspace, given: Mapping[str, Any], others: Mapping[str, Any]) -> None:
    """`others` are the labels that the memory has besides."""
    if given.get("on_command") or given.get("on_code"):
        from gitmem.core.guards import require_narrow

        require_narrow(ws.repo, given, given.get("globs", others.get("globs")) or ())


def retire(
    writer: Writer,
    view: View,
    *,
    successor: str | None = None,
    links: Sequence[Link] | None = None,
    reason: str | None = None,
    everywhere: bool = False,
    since: str | None = None,
) -> None:
    """Forget a memory, or replace it with the one whose bare id is `successor` and that has `links`."""
    if successor and view.memory.state == "replaced" and not everywhere:
        require_active(view)
    if view.memory.state != "active" and not (successor or everywhere):
        return
    data = {
        "revisions": [revision.id for revision in view.record.live],
        "successor": successor,
        "reason": reason,
    }
    condition = {} if everywhere else _condition(writer.ws, view, links)
    writer.add("retire", view.record, data | condition, since=since)


def replace(
    ws: Workspace, old: str, new: str, *, reason: str | None = None, everywhere: bool = False
) -> list[Memory]:
    successor = find(ws, new)
    require_active(successor)

    def action(writer: Writer, view: View) -> None:
        if view.number == successor.number:
            raise InputError(
                "A memory cannot replace itself.", hint="To change its text, use `git mem edit`."
            )
        require_same_place(view, successor.scope, successor.record.collection)
        links = successor.memory.links
        retire(writer, view, successor=successor.record.id, links=links, reason=reason, everywhere=everywhere)

    return [*change(ws, [old], action), views(ws, [successor.number])[0].memory]


def restore(writer: Writer, view: View, reason: str | None = None) -> None:
    """Undo the last change if it was an answer to `settle`, or else every retirement."""
    deciding = [e for e in view.record.events if e.type in _DECIDING or "answer" in e.data]
    answered = "answer" in deciding[-1].data and view.memory.state == "active"
    undone = _last_answer(deciding) if answered else view.record.retirements
    if undone:
        writer.add("restore", view.record, {"undoes": [event.id for event in undone], "reason": reason})


def _last_answer(deciding: list[Event]) -> list[Event]:
    """An answer's labels are written just before its verdict."""
    *earlier, last = deciding
    return [last, *takewhile(lambda event: event.type == "label", reversed(earlier))]


def undo_saving(writer: Writer, record: Record) -> None:
    """Unlike a memory that someone forgot, this one may be imported again."""
    revisions = [revision.id for revision in record.live]
    writer.add("retire", record, {"revisions": revisions, "undone": True, "reason": "its saving was undone"})


def was_undone(record: Record) -> bool:
    # The first release stored only a reason. Its dashboard took no reason from the user.
    return any(
        event.data.get("undone") or (event.origin.tool, event.data.get("reason")) == ("dashboard", "undone")
        for event in record.retirements
    )


def require_active(view: View) -> None:
    memory = view.memory
    if memory.successor:
        raise InputError(
            f"{memory.short_id} was replaced by {memory.successor}",
            hint=f"Use that one, or bring this one back with `git mem restore {memory.short_id}`.",
        )
    if memory.state != "active":
        raise InputError(
            f"{memory.short_id} is forgotten.", hint=f"Run `git mem restore {memory.short_id}` first."
        )


def require_same_place(old: View, scope: str, collection: str) -> None:
    """Whoever sees the old memory retire must be able to see its successor."""
    if (old.scope, old.record.collection) != (scope, collection):
        raise InputError(
            f"{old.memory.short_id} is among the {old.memory.scope} {old.record.collection}, and its successor is not.",
            hint="Keep both in one scope, or forget the old one instead.",
        )


def _condition(ws: Workspace, old: View, new_links: Sequence[Link] | None) -> dict[str, Any]:
    """What keeps a change away from checkouts that lack the code it was made for; see current_text.py."""
    if old.memory.expired:
        return {}
    if old.memory.freshness == "stale":
        return {"conditional": True}
    if new_links is None:
        waits = code_is_touched(ws, old)
    else:
        waits = not {link.blob for link in new_links} <= {link.blob for link in old.memory.links}
    return {"waits": True} if waits else {}


def code_is_touched(ws: Workspace, view: View) -> bool:
    """A memory can also be touched through its source."""
    is_touched = view.memory.freshness == "touched"
    return is_touched and verdict_of_code(ws, view.record, view.revision).freshness == "touched"
