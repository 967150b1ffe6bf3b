"""The links of an imported memory: to the code that it names, and to the note that it stands in."""

from collections.abc import Iterator
from contextlib import suppress

from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer
from gitmem.evidence.anchoring import make_anchor
from gitmem.freshness.citations import Citation
from gitmem.freshness.snapshots import Snapshots
from gitmem.git.repository import OBJECT_ID, Repository
from gitmem.notes.plan import Entry
from gitmem.store.links import Link, is_repository_path
from gitmem.util.errors import LinkError


def citations(entry: Entry) -> list[Citation]:
    files = () if entry.events else filter(is_repository_path, entry.files)
    return [*map(Citation, files), *(Citation(tie.path, None, tie.lines) for tie in entry.ties)]


def note_links(ws: Workspace, entry: Entry) -> Iterator[Link]:
    for tie in entry.ties:
        with suppress(LinkError):
            (link,) = ws.judge.link([Citation(tie.path, None, tie.lines)], entry.text, allow_ignored=True)
            if link.anchor:
                yield link.quoting(tie.quote)


def code_links(ws: Workspace, entry: Entry) -> Iterator[Link]:
    for path in filter(is_repository_path, entry.files):
        then = entry.item.blobs.get(path, "")
        if OBJECT_ID.fullmatch(then) and ws.judge.checkout.blobs([path])[path] != then:
            yield _link_to_earlier(ws.repo, path, then, entry.text)
            continue
        with suppress(LinkError):
            # Files found by name are never ignored ones, which spares asking git about each.
            allow_ignored = entry.scope == "private" or not entry.item.blobs
            yield from ws.judge.link([Citation(path)], entry.text, allow_ignored=allow_ignored)


def kept_code_links(writer: Writer, view: View) -> list[Link]:
    """As they are, since nobody has checked the code. The next event starts from the commit that they were made at."""
    links = [link for link in view.memory.links if not link.is_note]
    if links:
        writer.origin = writer.origin._replace(head=view.revision.versions[-1].event.origin.head)
    return links


def _link_to_earlier(repo: Repository, path: str, blob: str, text: str) -> Link:
    """The version that another tool's memory was true of. Today's would vouch for what nobody checked."""
    content = repo.read_object(blob)
    if content is None:
        # An edit that was never committed: this clone's own work, not some other branch's.
        Snapshots(repo).keep(blob, b"")
        return Link(path, blob)
    anchor = make_anchor(path, content, text)
    return Link(path, blob, anchor=anchor and anchor.to_json())


def commit_with(repo: Repository, links: list[Link]) -> str | None:
    """A commit no later than any of those versions. Freshness follows a link's history from there."""
    commits = []
    for link in links:
        search = ("log", "--format=%H", "--no-patch", f"--find-object={link.blob}")
        touching = repo.git.maybe(*search, "HEAD", "--", link.path)
        commits += (touching or "").split()[-1:]
    return repo.git.maybe("merge-base", "--octopus", *commits) if commits else None
