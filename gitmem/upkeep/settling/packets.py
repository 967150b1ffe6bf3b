"""A packet is all that a reader needs to say whether one memory still holds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.core.memory import RULE
from gitmem.core.render.memory import marks
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.evidence.named_terms import Terms, read_terms
from gitmem.evidence.reading import decode, is_text
from gitmem.freshness.excerpts import Evidence
from gitmem.freshness.linking import is_ignored
from gitmem.upkeep.settling import relevance
from gitmem.upkeep.settling.linked_code import linked_code, path_now, versions
from gitmem.upkeep.settling.listings import Listing, diff_rows, fitted
from gitmem.upkeep.settling.other_code import Piece, Search, clues_from, code_names
from gitmem.util import limits
from gitmem.util.text import one_line

_TEXT_CHARACTERS = 1200
_NOTE_CHARACTERS = 200
# How a listing's rows count against those of the linked code that changed.
_UNCHANGED_SHARE = 0.6
_FILE_SHARE = 0.5
_OTHER_CODE_SHARE = 0.18  # for each unit of its worth, up to the whole


class Packet(NamedTuple):
    text: str
    paths: list[str]  # of the files that it speaks of


def packet(ws: Workspace, view: View) -> Packet:
    lines = _heading(view)
    if not view.memory.links:
        return Packet("\n".join([*lines, "It is linked to no code."]), [])
    evidence, terms = linked_code(ws, view), read_terms(view.memory.text)
    paths = list(dict.fromkeys(map(path_now, evidence)))
    search = Search(ws, [path for path in paths if not is_ignored(ws.repo, path)], _commit_then(ws, view))
    listings = [_linked_listing(terms, item) for item in evidence]
    pieces = _other_code(search, terms, evidence, listings)
    listings = [_keeping_calls(listing, {piece.name for piece, _ in pieces}) for listing in listings]
    others = [_other_listing(terms, piece, worth) for piece, worth in pieces]
    listings += others or _files_that_lost_code(ws, terms, evidence)
    notes = [_last_change(ws, view, paths), _gone_note(ws, view), _absent_note(search, terms, evidence)]
    lines += [one_line(note, _NOTE_CHARACTERS) for note in filter(None, notes)]
    lines += _code(listings, limits.PACKET_CHARACTERS - len("\n".join(lines)) - 1)
    return Packet("\n".join(lines), paths + [piece.path for piece, _ in pieces])


def title(view: View) -> str:
    """On one line, so that a text cannot start another case."""
    return f"Case {view.memory.id}: {one_line(view.memory.text, _TEXT_CHARACTERS)}"


def _heading(view: View) -> list[str]:
    memory, lines = view.memory, [title(view)]
    if len(one_line(memory.text)) > _TEXT_CHARACTERS:
        lines.append("The text is cut. Answer unsure, unless you have read it whole with `show`.")
    if memory.kind == RULE and not memory.withheld:
        lines.append(one_line(f"A rule, flagged because {memory.reason}", 2 * _NOTE_CHARACTERS))
    elif marks(memory):
        lines.append(one_line(f"Flagged as {'; '.join(marks(memory))}", 2 * _NOTE_CHARACTERS))
    return lines


def _code(listings: Sequence[Listing], room: int) -> list[str]:
    """What fits, and a last line that names the listings of which nothing did."""
    lines = fitted(listings, room)
    if sum(line[0] == "@" for line in lines) == len(listings):
        return lines
    lines = fitted(listings, room - _NOTE_CHARACTERS - 1)
    missing = [item.heading.partition(" ")[0] for item in listings if f"@ {item.heading}" not in lines]
    return [*lines, one_line(f"Not shown: {', '.join(missing)}", _NOTE_CHARACTERS)]


def _linked_listing(terms: Terms, item: Evidence) -> Listing:
    then, now = item.then, item.now
    new = now.text if now else ""
    rows = diff_rows(then.text if then else new, new, now.lines[0] if now else 1)
    name = _name(path_now(item), item.symbol)
    if now is None:
        state = "linked, and gone from here"
    elif then is None:
        state = "linked, as it is now; this clone lacks the old version"
    else:
        state = "linked, unchanged" if then.text == new else "linked"
    share = _UNCHANGED_SHARE if item.freshness == "fresh" else 1
    return Listing(f"{name} ({state})", rows, [share * score for score in relevance.scores(terms, rows)])


def _other_code(
    search: Search, terms: Terms, evidence: Sequence[Evidence], listings: Sequence[Listing]
) -> list[tuple[Piece, float]]:
    shown = {
        (path_now(item), row.line)
        for item, listing in zip(evidence, listings, strict=True)
        for row in listing.rows
        if row.sign != "-"
    }
    symbols = [item.symbol for item in evidence if item.symbol]
    return search.best_pieces(
        clues_from(terms, symbols, [row for one in listings for row in one.rows]), shown
    )


def _keeping_calls(listing: Listing, names: set[str]) -> Listing:
    """Other code tells nothing without the new line that leads to it."""
    scores = list(listing.scores)
    for name in names:
        for at, row in enumerate(listing.rows):
            if row.sign == "+" and not row.is_comment and name in re.findall(r"\w+", row.text):
                scores[at] = max(scores)
                break
    return listing._replace(scores=scores)


def _other_listing(terms: Terms, piece: Piece, worth: float) -> Listing:
    share = min(1, _OTHER_CODE_SHARE * worth)
    scores = [share * score for score in relevance.scores(terms, piece.rows)]
    return Listing(f"{_name(piece.path, '.'.join(piece.symbol))} (not linked)", piece.rows, scores)


def _files_that_lost_code(ws: Workspace, terms: Terms, evidence: Sequence[Evidence]) -> list[Listing]:
    """Where nothing has plainly taken the place of code that is gone, what else changed in its file may tell."""
    links = {item.link.path: item.link for item in evidence if item.then and item.now is None}
    listings = []
    for path, link in links.items():
        then, now = versions(ws, link, path)
        rows = diff_rows(decode(then), decode(now)) if then and now and is_text(now) else []
        scores = [_FILE_SHARE * score for score in relevance.scores(terms, rows)]
        if rows:
            listings.append(Listing(f"{_name(path, None)} (the whole file)", rows, scores))
    return listings


def _name(path: str, symbol: str | None) -> str:
    return one_line(f"{path}::{symbol}" if symbol else path, _NOTE_CHARACTERS // 2)


def _commit_then(ws: Workspace, view: View) -> str | None:
    """Where the links were made, if this clone has that commit."""
    # A judged link also says where its code has moved to, and a stored one does not.
    stored = tuple(link._replace(now=()) for link in view.memory.links)
    heads = [version.event.origin.head for version in view.revision.versions if version.links == stored]
    return heads[-1] if heads and heads[-1] and ws.repo.read_object(heads[-1]) else None


def _last_change(ws: Workspace, view: View, paths: list[str]) -> str:
    """The reason of a stale memory or of a rule names the commit already."""
    then = _commit_then(ws, view)
    if view.memory.freshness != "touched" or view.memory.kind == RULE or then is None:
        return ""
    commit = ws.repo.git.maybe("log", "-1", '--format=%h "%s"', f"{then}..HEAD", "--", *paths)
    return f"The file's last commit: {commit}" if commit else "The change is not committed yet."


def _gone_note(ws: Workspace, view: View) -> str:
    needs_files = view.memory.kind != RULE and ws.judge.is_gone(view.memory.links)
    return 'A link is gone, so "true" or a new text needs "files".' if needs_files else ""


def _absent_note(search: Search, terms: Terms, evidence: Sequence[Evidence]) -> str:
    had = {word for item in evidence if item.then for word in re.findall(r"\w+", item.then.text)}
    names = search.absent(code_names(terms) & had)
    return f"No longer in any file of code: {', '.join(names)}" if names else ""
