"""Turns a file that a person wrote or changed into a memory's links."""

import hashlib
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from gitmem.core.secrets import find_secret
from gitmem.core.vocabulary import clean_text
from gitmem.core.workspace import Workspace
from gitmem.freshness.citations import Citation
from gitmem.freshness.judge import Judge
from gitmem.git.partial import promisor
from gitmem.review.memory_file import MemoryFile, cause_of, target, without_lines
from gitmem.store.links import NO_EVIDENCE, Link, is_repository_path
from gitmem.util import limits
from gitmem.util.errors import InputError, LinkError

_NO_BLOB = "0" * 40
_RANGE = re.compile(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?")


def objection(file: MemoryFile) -> str | None:
    """Why this file cannot become a memory."""
    kind = find_secret([file.text, list(file.links), file.labels])
    if kind:
        return f"it holds what looks like {kind}"
    try:
        clean_text(file.text)
    except InputError as error:
        return cause_of(error)
    if len(file.links) > limits.LINKS:
        return f"it has more than {limits.LINKS} links"
    if not all(is_repository_path(_citation(link).path) for link in file.links):
        return "one of its links is not a path from the repository's root"
    return None


def needs_new_evidence(old: str, new: str, was_stale: bool) -> bool:
    """A typo fix revives nothing. Nor do added words, which leave the outdated claim standing."""
    from gitmem.evidence.named_terms import read_terms

    before, after = ({term.lower() for term in read_terms(" ".join(t.split())).exact} for t in (old, new))
    return bool(before - after) if was_stale else before != after


def links_of(
    ws: Workspace,
    file: MemoryFile,
    judge: Callable[[], Judge] | None,
    *,
    before: MemoryFile | None = None,
    earlier: Collection[Link] = (),
    keep: bool = False,
) -> list[dict[str, Any]] | None:
    """Anchor each link by a new blob id, or else `keep` the `earlier` evidence, or else use the commit's code.

    `judge` gives that of the commit that changed the file, and is None if the commit is unknown.
    """
    links: list[Link] = []
    for written, blob in file.links.items():
        known = [link for link in earlier if target(link) == without_lines(written)]
        is_new = not (
            (before and before.links.get(written) == blob) or any(k.blob.startswith(blob) for k in known)
        )
        found = _at_blob(ws, written, blob, file.text) if blob and is_new else []
        links += found or (known if keep else []) or [_at_commit(judge, written, file.text, known)]
    return list({repr(link): link.stored() for link in links}.values()) or None


def _at_blob(ws: Workspace, written: str, start: str, text: str) -> list[Link]:
    # Given a whole id that it lacks, a partial clone would ask its remote.
    content = ws.repo.read_object(f"{start[:20] if promisor(ws.repo) else start}^{{blob}}")
    if content is None:
        return []
    blob = hashlib.new(ws.repo.hash_name, b"blob %d\0%b" % (len(content), content)).hexdigest()
    try:
        judge = ws.judge.against(_OneBlob(blob, content))
        return list(judge.link([_citation(written)], text, allow_ignored=True))
    except LinkError:
        return []


def _at_commit(judge_there: Callable[[], Judge] | None, written: str, text: str, known: list[Link]) -> Link:
    citation = _citation(written)
    if judge_there is None:
        return Link(citation.path, _NO_BLOB, citation.symbol, anchor=NO_EVIDENCE)
    judge = judge_there()
    # Line numbers go out of date, so a range is found again by its content.
    for link in known:
        with suppress(LinkError):
            found = judge.relink([link], text)[0] if link.lines and not link.is_note else None
            if found and target(found) == target(link):
                return found
    try:
        return judge.link([citation], text, allow_ignored=True)[0]
    except LinkError:
        # It stays the file's link, so the memory is approved; with no such code, it is withheld.
        return Link(citation.path, _NO_BLOB, citation.symbol)


def _citation(written: str) -> Citation:
    path, _, symbol = written.partition("::")
    found = None if symbol else _RANGE.fullmatch(written)
    if found:
        first, last = int(found[2]), int(found[3] or found[2])
        return Citation(found[1], None, (first, last) if 1 <= first <= last else None)
    return Citation(path, symbol or None)


class _OneBlob:
    """A checkout that has this version of whichever file is asked for."""

    selector: tuple[str, ...] = ()

    def __init__(self, blob: str, content: bytes) -> None:
        self._blob, self._content = blob, content

    def blobs(self, paths: Collection[str]) -> dict[str, str | None]:
        return dict.fromkeys(paths, self._blob)

    def read(self, path: str, blob: str) -> bytes | None:
        return self._content

    def tip(self) -> str | None:
        return None
