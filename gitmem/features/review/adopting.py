"""Turns a line that a person wrote or changed into a memory's text and links."""

import re
from contextlib import suppress
from typing import Any

from gitmem import limits
from gitmem.core.secrets import find_secret
from gitmem.core.vocabulary import clean_text
from gitmem.errors import InputError, LinkError
from gitmem.freshness.citations import Citation
from gitmem.freshness.judge import Judge
from gitmem.section.lines import Line, targets
from gitmem.store.fold import Revision
from gitmem.store.links import Link, is_repository_path


def objection(line: Line) -> str | None:
    """Why this line cannot become a memory."""
    try:
        clean_text(line.text)
    except InputError as error:
        return error.message[0].lower() + error.message[1:-1]
    if kind := find_secret([line.text, *line.links]):
        return f"it holds what looks like {kind}"
    if len(line.links) > limits.LINKS:
        return f"it has more than {limits.LINKS} links"
    if not all(is_repository_path(_citation(link).path) for link in line.links):
        return "one of its links is not a path from the repository's root"
    return None


def content(judge: Judge, line: Line, earlier: Revision | None = None) -> dict[str, Any]:
    """The line's text, anchored in the judge's checkout."""
    known = earlier.versions[-1].links if earlier and earlier.versions else ()
    links = [_link(judge, written, line.text, known).stored() for written in dict.fromkeys(line.links)]
    return {"text": line.text.strip(), "links": links or None}


def _link(judge: Judge, written: str, text: str, known: tuple[Link, ...]) -> Link:
    # The section leaves line numbers out, so a range is found again by its content.
    for link in known:
        if link.lines and targets([link]) == (written,):
            with suppress(LinkError):
                if targets(found := judge.relink([link], text)) == (written,):
                    return found[0]
    citation = _citation(written)
    try:
        return judge.link([citation], text, allow_ignored=True)[0]
    except LinkError:
        # It stays the line's link, so the memory is approved; with no such code, it is withheld.
        return Link(citation.path, "0" * 40, citation.symbol)


def _citation(written: str) -> Citation:
    path, _, symbol = written.partition("::")
    if not symbol and (found := re.fullmatch(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", written)):
        first, last = int(found[2]), int(found[3] or found[2])
        return Citation(found[1], None, (first, last) if 1 <= first <= last else None)
    return Citation(path, symbol or None)
