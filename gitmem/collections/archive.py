"""The literature archive: what others published, kept apart from the project's own memories."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from gitmem.core import lookup
from gitmem.core.lookup import Filter
from gitmem.core.memory import Memory
from gitmem.core.render.memory import line
from gitmem.core.saving import Draft, save
from gitmem.core.vocabulary import clean_text
from gitmem.core.workspace import Workspace
from gitmem.util import limits
from gitmem.util.documents import to_json
from gitmem.util.errors import InputError

COLLECTION = "archive"
EVERY_ENTRY = Filter(collection=COLLECTION)
_SHORTEST_ID = 6  # Shorter runs of hex digits are often words or years.
EVIDENCE = ("full", "abstract", "unverified")
_ARXIV_ID = r"(\d{4}\.\d{4,5}|[a-z-]{2,20}(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?!\d)"
_ARXIV = re.compile(rf"arxiv(?:\.org/(?:abs|pdf|html)/|[:. ] ?){_ARXIV_ID}", re.IGNORECASE)
_DOI = re.compile(r"(?<![\w.])10\.\d{4,9}/[^\s?#\"]+")
# What publishers add to a DOI in their own addresses.
_DOI_VIEW = re.compile(r"(?:\.pdf|/(?:full|abstract|pdf|epdf|meta))$")
_MENTION = re.compile(
    rf"https?://[^\s<>\"\]]+|\bwww\.[^\s<>\"\]]+|{_DOI.pattern}|{_ARXIV.pattern}", re.IGNORECASE
)
_TRACKING = re.compile(r"utm_.*|fbclid|gclid|msclkid|igshid|mc_[ce]id|ref|ref_src|si", re.IGNORECASE)


class Added(NamedTuple):
    memory: Memory
    known: bool
    same_source: list[Memory]

    def as_json(self) -> dict[str, Any]:
        return {**to_json(self.memory), "known": self.known, "same_source": self.same_source}

    def text(self) -> str:
        outcome = "Already known" if self.known else "Saved"
        rows = [f"{outcome} [{self.memory.short_id}] in the {self.memory.scope} scope"]
        if self.same_source:
            rows += ["From the same source:", *(f"  {line(entry)}" for entry in self.same_source)]
        return "\n".join(rows)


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


def listed(
    ws: Workspace, filter: Filter = EVERY_ENTRY, *, source: str | None = None, all: bool = False
) -> list[Memory]:
    """Entries of every kind, newest first. With `source`, those that come from it or name it."""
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


def source_key(written: str) -> str:
    """The same for every spelling of one source. Anything else, such as a book, is known by its words."""
    written = _without_punctuation(written.strip().lstrip("<"))
    plain = unquote(written).lower()
    if found := _ARXIV.search(plain) or re.fullmatch(_ARXIV_ID, plain):
        return "arxiv:" + re.sub(r"\.[a-z]{2}/", "/", found[1])
    if found := _DOI.search(plain):
        return "doi:" + _DOI_VIEW.sub("", found[0].rstrip("/"))
    if re.fullmatch(r"(?:https?://)?[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#]\S*)?", written, re.IGNORECASE):
        url = urlsplit("//" + written.lower().removeprefix("https://").removeprefix("http://"))
        query = urlencode(sorted(pair for pair in parse_qsl(url.query) if not _TRACKING.fullmatch(pair[0])))
        return f"url:{url.netloc.removeprefix('www.')}{unquote(url.path).rstrip('/')}{'?' + query if query else ''}"
    return " ".join(plain.split())


def mentioned_sources(text: str) -> dict[str, str]:
    """The sources that a text names: each key, with its spelling."""
    spellings = (_without_punctuation(found[0]) for found in _MENTION.finditer(text))
    return {source_key(spelling): spelling for spelling in spellings}


def _without_punctuation(written: str) -> str:
    """Without the end of the sentence around it. A DOI may hold brackets of its own."""
    unopened = written.count(")") - written.count("(")
    end = len(written)
    while end and (written[end - 1] in ".,;:!?'>]`" or (written[end - 1] == ")" and unopened > 0)):
        unopened -= written[end - 1] == ")"
        end -= 1
    return written[:end]
