"""Adds entries, and finds those that share a source."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitmem import limits
from gitmem.core.lookup import Filter, listed
from gitmem.core.memory import Memory
from gitmem.core.saving import Draft, save
from gitmem.core.vocabulary import clean_text
from gitmem.core.workspace import Workspace
from gitmem.documents import to_json
from gitmem.errors import InputError
from gitmem.features.archive.source_keys import mentioned_sources, source_key

COLLECTION = "archive"
EVIDENCE = ("full", "abstract", "unverified")


class Added(NamedTuple):
    memory: Memory
    known: bool
    same_source: list[Memory]

    def as_json(self) -> dict[str, Any]:
        return {**to_json(self.memory), "known": self.known, "same_source": self.same_source}


def add(
    ws: Workspace,
    text: str,
    *,
    source: str | None,
    evidence: str | None,
    kind: str | None,
    tags: Sequence[str],
    replaces: str | None,
    scope: str | None,
) -> Added:
    named = list(mentioned_sources(text := clean_text(text)).values())
    if not (source := (source or "").strip() or (named[0] if len(named) == 1 else "")):
        raise InputError(
            "Where is this from?", hint="Give its source: a DOI, an arXiv id or a URL (--source)."
        )
    limits.require_within(
        len(source), limits.SOURCE_CHARACTERS, "characters in the source", hint="Give its DOI."
    )
    if (evidence := (evidence or "").strip().lower()) not in EVIDENCE:
        raise InputError(
            "How much of the source did you read?",
            hint="Give its evidence: full, abstract or unverified (--evidence).",
        )
    details = {"source": source, "evidence": evidence}
    draft = Draft(
        text, kind=kind or (None if replaces else "finding"), tags=tags, replaces=replaces, details=details
    )
    ((view, known, _),) = save(ws, [draft], scope or (None if replaces else "user"), collection=COLLECTION)
    others = [
        entry
        for entry in citing(ws, _sources(view.memory), Filter(collection=COLLECTION))
        if entry.id != view.memory.id
    ]
    return Added(view.memory, known, others)


def citing(ws: Workspace, keys: set[str] | None, filter: Filter, *, retired: bool = False) -> list[Memory]:
    """The entries that come from one of these sources or name one; without `keys`, all."""
    found = (view.memory for view in listed(ws, filter, retired=retired))
    return [entry for entry in found if keys is None or keys & _sources(entry)]


def _sources(entry: Memory) -> set[str]:
    source = entry.details.get("source")
    return {*mentioned_sources(entry.text), *([source_key(source)] if isinstance(source, str) else [])}
