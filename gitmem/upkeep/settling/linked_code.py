"""The code that a memory is linked to, then and now, in pieces that can be read alone."""

from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.evidence.reading import decode, read_outline
from gitmem.freshness.excerpts import Evidence, Excerpt
from gitmem.freshness.snapshots import Snapshots
from gitmem.store.links import Link


def linked_code(ws: Workspace, view: View) -> list[Evidence]:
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
    path = path_now(item)
    old, new = versions(ws, item.link, path)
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


def versions(ws: Workspace, link: Link, path: str) -> tuple[bytes | None, bytes | None]:
    """The file that was linked, and the one at `path` now."""
    blob = ws.judge.checkout.blobs([path])[path]
    return Snapshots(ws.repo).read(link.path, link.blob), ws.judge.checkout.read(path, blob) if blob else None


def path_now(item: Evidence) -> str:
    return item.now.path if item.now else item.link.path
