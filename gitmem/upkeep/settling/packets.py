"""A packet is all that a reader needs to say whether one memory still holds."""

import re
from collections.abc import Sequence

from gitmem.core.memory import RULE
from gitmem.core.render.memory import marks
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.evidence.named_terms import Terms, read_terms
from gitmem.evidence.reading import decode, read_outline
from gitmem.freshness.blobs import Copies
from gitmem.freshness.excerpts import Evidence, Excerpt
from gitmem.freshness.linking import is_ignored
from gitmem.upkeep.settling.listings import Listing, diff_rows, fitted, scores_of
from gitmem.upkeep.settling.other_code import Search, Unlinked, clues_from
from gitmem.util import limits
from gitmem.util.text import one_line

_TEXT_CHARACTERS = 1200
_REMARK_CHARACTERS = 200
# How a listing's rows count against those of the linked code that changed.
_UNCHANGED_SHARE = 0.6
_OTHER_CODE_SHARE = 0.18  # for each unit of its worth, up to the whole


def packet(ws: Workspace, view: View) -> tuple[str, list[str]]:
    """Its text, and the paths of the files that it speaks of."""
    lines = _heading(view)
    if not view.memory.links:
        return "\n".join([*lines, "It is linked to no code."]), []
    evidence, terms = _linked_code(ws, view), read_terms(view.memory.text)
    paths = list(dict.fromkeys(map(_path_now, evidence)))
    search = Search(ws, [path for path in paths if not is_ignored(ws.repo, path)], _commit_then(ws, view))
    listings = [_linked_listing(terms, item) for item in evidence]
    pieces = _other_code(search, terms, evidence, listings)
    listings = [_keeping_calls(listing, {piece.name for piece, _ in pieces}) for listing in listings]
    listings += [_other_listing(terms, piece, worth) for piece, worth in pieces]
    remarks = [_last_change(ws, view, paths), _gone_link(ws, view)]
    lines += [one_line(remark, _REMARK_CHARACTERS) for remark in filter(None, remarks)]
    lines += _code(listings, limits.PACKET_CHARACTERS - len("\n".join(lines)) - 1)
    return "\n".join(lines), paths + [piece.path for piece, _ in pieces]


def title(view: View) -> str:
    """On one line, so that a text cannot start another case."""
    return f"Case {view.memory.id}: {one_line(view.memory.text, _TEXT_CHARACTERS)}"


def _heading(view: View) -> list[str]:
    memory, lines = view.memory, [title(view)]
    if len(one_line(memory.text)) > _TEXT_CHARACTERS:
        lines.append("The text is cut. Answer unsure, unless you have read it whole with `show`.")
    if memory.kind == RULE and not memory.withheld:
        lines.append(one_line(f"A rule, flagged because {memory.reason}", 2 * _REMARK_CHARACTERS))
    elif marks(memory):
        lines.append(one_line(f"Flagged as {'; '.join(marks(memory))}", 2 * _REMARK_CHARACTERS))
    return lines


def _code(listings: Sequence[Listing], room: int) -> list[str]:
    """What fits, and a last line that names the listings of which nothing did."""
    lines = fitted(listings, room)
    if sum(line[0] == "@" for line in lines) == len(listings):
        return lines
    lines = fitted(listings, room - _REMARK_CHARACTERS - 1)
    missing = [item.heading.partition(" ")[0] for item in listings if f"@ {item.heading}" not in lines]
    return [*lines, one_line(f"Not shown: {', '.join(missing)}", _REMARK_CHARACTERS)]


def _linked_listing(terms: Terms, item: Evidence) -> Listing:
    then, now = item.then, item.now
    new = now.text if now else ""
    rows = diff_rows(then.text if then else new, new, now.lines[0] if now else 1)
    name = _name(_path_now(item), item.symbol)
    if now is None:
        state = "linked, and gone from here"
    elif then is None:
        state = "linked, as it is now; this clone lacks the old version"
    else:
        state = "linked, unchanged" if then.text == new else "linked"
    share = _UNCHANGED_SHARE if item.freshness == "fresh" else 1
    return Listing(f"{name} ({state})", rows, [share * score for score in scores_of(terms, rows)])


def _other_code(
    search: Search, terms: Terms, evidence: Sequence[Evidence], listings: Sequence[Listing]
) -> list[tuple[Unlinked, float]]:
    shown = {
        (_path_now(item), row.line)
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


def _other_listing(terms: Terms, piece: Unlinked, worth: float) -> Listing:
    share = min(1, _OTHER_CODE_SHARE * worth)
    scores = [share * score for score in scores_of(terms, piece.rows)]
    return Listing(f"{_name(piece.path, '.'.join(piece.symbol))} (not linked)", piece.rows, scores)


def _name(path: str, symbol: str | None) -> str:
    return one_line(f"{path}::{symbol}" if symbol else path, _REMARK_CHARACTERS // 2)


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


def _gone_link(ws: Workspace, view: View) -> str:
    needs_files = view.memory.kind != RULE and ws.judge.is_gone(view.memory.links)
    return 'A link is gone, so "true" or a new text needs "files".' if needs_files else ""


def _linked_code(ws: Workspace, view: View) -> list[Evidence]:
    """What has changed comes first. Code that several links rest on comes once."""
    found = [_widened(ws, item) for item in ws.judge.evidence(view.revision)]
    distinct: list[Evidence] = []
    for item in sorted(found, key=lambda item: -len(item.then.text if item.then else "")):
        if not any(_lies_in(item.then, other.then) and _lies_in(item.now, other.now) for other in distinct):
            distinct.append(item)
    return sorted(distinct, key=lambda item: item.freshness == "fresh")


def _lies_in(part: Excerpt | None, whole: Excerpt | None) -> bool:
    if part is None or whole is None:
        return part is whole
    return part.path == whole.path and whole.lines[0] <= part.lines[0] and part.lines[1] <= whole.lines[1]


def _widened(ws: Workspace, item: Evidence) -> Evidence:
    """Evidence can be a few statements, which mean little without the function around them."""
    if item.then is None:
        return item
    path = _path_now(item)
    blob = ws.judge.checkout.blobs([path])[path]
    old = Copies(ws.repo).read(item.link.path, item.link.blob)
    new = ws.judge.checkout.read(path, blob) if blob else None
    then, now = _symbol(item.link.path, old, item.symbol), _symbol(path, new, item.symbol)
    if then and not _lies_in(item.then, then):
        # The evidence is the whole file, or takes in the symbol's comments.
        return item._replace(symbol=None) if item.then.lines[0] == 1 else item
    return item._replace(then=then, now=now) if then and now else item


def _symbol(path: str, content: bytes | None, symbol: str | None) -> Excerpt | None:
    """The lines of a symbol; without one, of the whole file."""
    outline = read_outline(path, content) if content else None
    if content is None or outline is None:
        return None
    rows = decode(content).split("\n")
    if not symbol:
        return Excerpt(path, (1, len(rows)), "\n".join(rows))
    statements = [statement for name in outline.lookup(symbol) for statement in outline.body(name)]
    if not statements:
        return None
    first, last = min(s.first for s in statements), max(s.last for s in statements)
    return Excerpt(path, (first, last), "\n".join(rows[first - 1 : last]))


def _path_now(item: Evidence) -> str:
    return item.now.path if item.now else item.link.path
