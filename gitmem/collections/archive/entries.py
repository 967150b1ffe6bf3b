"""Adds entries, and finds those that share a source."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from gitmem.collections.archive.source_keys import mentioned_sources, source_key
from gitmem.core import lookup
from gitmem.core.memory import Memory
from gitmem.core.saving import Draft, save
from gitmem.core.vocabulary import clean_text
from gitmem.core.workspace import Workspace
from gitmem.util import limits
from gitmem.util.documents import to_json
from gitmem.util.errors import InputError

if TYPE_CHECKING:
    from gitmem.core.recall import Recall

COLLECTION = "archive"
_SHORTEST_ID = 6  # Shorter runs of hex digits are often words or years.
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
    source: str | None = None,
    evidence: str | None = None,
    kind: str | None = None,
    tags: Sequence[str] = (),
    replaces: str | None = None,
    scope: str | None = None,
) -> Added:
    text = clean_text(text)
    details = {"source": _clean_source(source or "", text), "evidence": _clean_evidence(evidence or "")}
    if not replaces:  # A successor inherits these.
        kind, scope = kind or "finding", scope or "user"
    draft = Draft(text, kind=kind, tags=tags, replaces=replaces, details=details)
    (saved,) = save(ws, [draft], scope, collection=COLLECTION)
    entry = saved.view.memory
    others = [other for other in listed(ws) if other.id != entry.id and _sources(other) & _sources(entry)]
    return Added(entry, saved.known, others)


def recall(
    ws: Workspace,
    query: str,
    *,
    limit: int = 8,
    kind: str | None = None,
    tags: Sequence[str] = (),
    scope: str | None = None,
    all: bool = False,
    min_score: float | None = None,
) -> "Recall":
    from gitmem.core.recall import recall

    filter = lookup.Filter(kind, tags, scope=scope, collection=COLLECTION)
    return recall(ws, query, filter, limit=limit, all=all, as_of=None, min_score=min_score)


def listed(
    ws: Workspace,
    *,
    source: str | None = None,
    kind: str | None = None,
    tags: Sequence[str] = (),
    scope: str | None = None,
    all: bool = False,
) -> list[Memory]:
    """Entries of every kind, newest first. With `source`, those that come from it or name it."""
    filter = lookup.Filter(kind, tags, scope=scope, collection=COLLECTION)
    found = [view.memory for view in lookup.listed(ws, filter, retired=all)]
    return found if source is None else [entry for entry in found if source_key(source) in _sources(entry)]


def is_named_by(entry: Memory, query: str) -> bool:
    """Whether the query is its id, or any spelling of one of its sources."""
    id = query.strip().strip("[]").lower().removeprefix(f"{COLLECTION}#")
    is_its_id = len(id) >= _SHORTEST_ID and entry.id.startswith(f"{COLLECTION}#{id}")
    return is_its_id or source_key(query) in _sources(entry)


def _clean_source(source: str, text: str) -> str:
    """A text that names exactly one source needs none given."""
    source = source.strip()
    named = list(mentioned_sources(text).values())
    if not source and len(named) == 1:
        source = named[0]
    if not source:
        raise InputError(
            "Where is this from?", hint="Give its source: a DOI, an arXiv id or a URL (--source)."
        )
    limits.require_within(
        len(source), limits.SOURCE_CHARACTERS, "characters in the source", hint="Give its DOI."
    )
    return source


def _clean_evidence(evidence: str) -> str:
    evidence = evidence.strip().lower()
    if evidence not in EVIDENCE:
        raise InputError(
            "How much of the source did you read?",
            hint="Give its evidence: full, abstract or unverified (--evidence).",
        )
    return evidence


def _sources(entry: Memory) -> set[str]:
    source = entry.details.get("source")
    return {*mentioned_sources(entry.text), *([source_key(source)] if isinstance(source, str) else [])}
