"""Memories as compact text, shared by the command and the MCP server.

Only a memory's own line starts with `[ID] `, and nothing that a memory says can forge one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem.store.labels import LABELS
from gitmem.util.text import and_more, counted, one_line, printable

if TYPE_CHECKING:
    from gitmem.core.comparing import Effects, RuleHit
    from gitmem.core.memory import Memory
    from gitmem.memories import Saved
    from gitmem.store.links import Link

SHOW_CHARACTERS = 6000
_CITATION = ("source", "evidence")  # of an archive entry


class Voice(NamedTuple):
    """How a reader acts: a person types commands, an agent calls tools."""

    replace: str
    if_stale: str
    settle: str
    if_hit: str
    full: str
    kind: str
    link: str


COMMANDS = Voice(
    replace="If it replaces one of these: git mem replace OLD {id}",
    if_stale="Still true: git mem confirm ID. Changed: git mem edit ID TEXT. No longer useful: git mem forget ID",
    settle="To confirm or correct: git mem settle",
    if_hit="Keep to it, or change the rule in the same pull request: git mem edit ID TEXT",
    full="git mem show --full {ids}",
    kind="--kind {kind}",
    link="git mem confirm {id} {options}",
)
TOOLS = Voice(
    replace="If it replaces one of these, call replace(old, {id}).",
    if_stale="Read the code, then confirm(id) if still true, or remember(text, replaces=id), or forget(id).",
    settle="To confirm or correct: call settle.",
    if_hit="Keep to it. If the user wants otherwise, change the rule too: remember(text, replaces=id).",
    full="show({ids}, full=true)",
    kind="kind={kind}",
    link="confirm({id}, files={files})",
)


def marks(memory: Memory) -> list[str]:
    """What a reader must know beside the text. A fresh, plain memory has none."""
    found = _state_marks(memory)
    if memory.globs:
        found.append(f"only for {one_line(', '.join(memory.globs), 100)}")
    if memory.until and not memory.expired:
        found.append(f"until {one_line(memory.until, 20)}")
    is_plain = "#" not in memory.id  # Guests and other collections have no review, and no scope to tell.
    is_served = memory.state == "active" and memory.freshness != "elsewhere"
    if is_plain and (memory.pending or (is_served and not memory.trusted)):
        found.append("unapproved")
    if memory.proposed:
        found.append(f"{memory.proposed[-1].action} proposed")
    if memory.conflicts:
        found.append("in conflict")
    if is_plain and memory.scope != "team":
        found.append(memory.scope)
    return found


def _state_marks(memory: Memory) -> list[str]:
    if memory.state == "active":
        if memory.freshness == "touched":
            return ["touched"]  # It is on many lines, so only `show` gives the reason.
        is_usual = memory.freshness in ("fresh", "unlinked")
        return [] if is_usual else [one_line(f"{memory.freshness}: {memory.reason}", 200)]
    found = [f"replaced by {memory.successor[:-8]}" if memory.successor else "forgotten"]
    if memory.reason and memory.freshness != "stale":
        found.append(one_line(memory.reason, 100))
    return found


def line(memory: Memory, text: str | None = None) -> str:
    """`[ID] title (kind; links; marks)`; `text`, already one line, takes the title's place."""
    remarks = [memory.kind] if memory.kind != "note" else []
    remarks += _first_link(memory)
    remarks += [one_line(str(memory.details[name]), 100) for name in _CITATION if name in memory.details]
    remarks += marks(memory)
    return f"[{memory.short_id}] {memory.title if text is None else text}" + (
        f" ({'; '.join(remarks)})" if remarks else ""
    )


def _first_link(memory: Memory) -> list[str]:
    """Nothing if the mark's reason names that file anyway."""
    reason_shown = "" if memory.freshness in ("fresh", "touched") else memory.reason or ""
    if not memory.links or memory.links[0].present.path in reason_shown:
        return []
    more = f" +{len(memory.links) - 1}" if len(memory.links) > 1 else ""
    return [one_line(str(memory.links[0]), 100) + more]


def indented(text: str, margin: str = "  ") -> str:
    return "\n".join((margin + row).rstrip() for row in printable(text).split("\n"))


def spelled(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def saved(result: Saved, voice: Voice) -> str:
    from gitmem.core.render.evidence import anchored, suggested

    memory = result.memory
    rows = [f"{'Already known' if result.known else 'Saved'} [{memory.short_id}]"]
    if memory.scope != "team" and "#" not in memory.id:
        rows[0] += f" in the {memory.scope} scope"
    if memory.links:
        rows[0] += f" linked to {', '.join(one_line(str(link)) for link in memory.links)}"
    if result.known and (memory.kind != "note" or memory.when):  # This save may have changed them.
        rows.append(
            f"Its kind is {memory.kind}"
            + (f", and its when line: {one_line(memory.when)}" if memory.when else "")
        )
    if memory.globs:
        rows.append(one_line(f"It applies to {spelled(memory.globs)}", 400))
    rows += anchored(memory.links) + suggested(memory, result.named_files, voice.link)
    if memory.expired:
        rows.append(f"It is withheld, because its last day, {one_line(memory.until or '', 20)}, has passed.")
    elif result.known and memory.freshness == "stale":
        rows.append(f"It is stale, and stays withheld. {voice.if_stale}")
    if memory.kind == "history" and not (memory.when or memory.on_command or memory.on_code):
        rows.append(
            f"History reaches no agent unasked without `git mem label {memory.short_id} --when TEXT`."
        )
    if result.replaced:
        rows.append(f"It replaces {result.replaced.short_id}{where_it_applies(result.replaced)}")
    rows += [*lost_links(memory, result.lost_links), *map(str, result.trials)]
    return "\n".join(rows + _related(result, voice))


def lost_links(memory: Memory, links: Sequence[Link]) -> list[str]:
    if not links:
        return []
    names = one_line(spelled([str(link) for link in links]), 400)
    warning = "" if memory.links else " With no link, it can never go stale."
    return [f"[{memory.short_id}] is not linked to {names}: that is not in this checkout.{warning}"]


def _related(result: Saved, voice: Voice) -> list[str]:
    if not result.related:
        return []
    rows = ["Related:"]
    for other, differences in result.related:
        numbers = ", ".join(f"{old} → {new}" for old, new in differences)
        rows.append(f"  {line(other)}" + (f" differs: {numbers}" if numbers else ""))
    return [*rows, voice.replace.format(id=result.memory.short_id)]


def where_it_applies(before: Memory) -> str:
    """A change that was made for changed code applies only with that code."""
    if before.freshness == "stale":
        return " wherever its code has changed; other branches keep it"
    return "; a branch that lacks this code change may keep it" if before.freshness == "touched" else ""


def shown(memories: Sequence[Memory], voice: Voice, *, full: bool = False) -> str:
    """Whole texts, as far as the budget goes."""
    blocks, room, cut = [], SHOW_CHARACTERS, []
    for memory in memories:
        text = memory.text
        if not full and len(text) > room:
            cut.append(memory)
            text = text[:room] + "…" if room > len(memory.title) else memory.title + " …"
        room = max(0, room - len(text))
        rows = _particulars(memory) + _other_versions(memory)
        blocks.append(
            "\n".join([_heading(memory), indented(text), *(f"  · {one_line(row, 1000)}" for row in rows)])
        )
    if cut:
        ids = " ".join(memory.short_id for memory in cut)
        blocks.append(f"Cut at {SHOW_CHARACTERS:,} characters. For the rest: {voice.full.format(ids=ids)}")
    return "\n\n".join(blocks)


def stale(memories: Sequence[Memory], voice: Voice, limit: int | None = None) -> str:
    if not memories:
        return "No memory is stale."
    rows = [f"{counted(len(memories))} went stale:", *map(line, memories[:limit])]
    return "\n".join([*rows, *and_more(memories, limit), voice.settle])


def rule_at(hit: RuleHit) -> str:
    """The whole rule, on one line."""
    place = one_line(hit.path if hit.line is None else f"{hit.path}:{hit.line}")
    return f"[{hit.memory.short_id}] {one_line(hit.memory.text)} ({place})"


def effects(found: Effects, *, limit: int | None = None, unasked: bool = False) -> list[str]:
    """Agents read what git prints, so `unasked` names an unapproved memory and does not quote it."""

    def listed(heading: str, lines: list[tuple[Memory, str]], advice: str) -> list[str]:
        rows = [
            f"[{m.short_id}] (unapproved)" if unasked and not m.trusted else row for m, row in lines[:limit]
        ]
        rows += and_more(lines, limit, ": git mem check --staged")
        return ["\n".join([heading, *(f"  {row}" for row in rows), advice])] if rows else []

    outdated = [(memory, line(memory)) for memory in found.outdated]
    rules = [(hit.memory, rule_at(hit)) for hit in found.rules]
    return [
        *listed(f"this change outdates {counted(len(outdated))}:", outdated, COMMANDS.settle),
        *listed(f"this change alters the code of {counted(len(rules), 'rule')}:", rules, COMMANDS.if_hit),
    ]


def _heading(memory: Memory) -> str:
    who = one_line(memory.author.partition(" <")[0], 60)
    remarks = [memory.kind, *(["fresh"] if memory.freshness == "fresh" and memory.state == "active" else [])]
    remarks += marks(memory)
    if memory.pinned:
        remarks.append("pinned")
    return f"[{memory.short_id}] {'; '.join(remarks)}; by {who}, {memory.created[:10]}"


def _particulars(memory: Memory) -> list[str]:
    fields: dict[str, object] = {"Links": memory.links}
    if memory.freshness == "touched" and memory.state == "active":
        fields["Touched"] = memory.reason
    fields |= {label.heading: getattr(memory, name) for name, label in LABELS.items() if label.heading}
    fields |= {name.capitalize(): value for name, value in memory.details.items() if isinstance(value, str)}
    return [f"{name}: {spelled(value)}" for name, value in fields.items() if value]


def _other_versions(memory: Memory) -> list[str]:
    return [
        f"{heading} {other.action} by {other.author}: {other.text or other.successor or other.time[:10]}"
        for heading, others in (("Concurrent", memory.conflicts), ("Proposed", memory.proposed))
        for other in others
    ]
