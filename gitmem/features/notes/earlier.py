"""Links to the version of a file that another tool's memory was true of.

Linking today's version would vouch for what nobody checked.
"""

from gitmem.freshness.snapshots import Snapshots
from gitmem.git.repository import Repository
from gitmem.store.links import Link


def link_to(repo: Repository, path: str, blob: str, text: str) -> Link:
    """Where git still has that version, the text is anchored in it, so that a harmless edit spares it."""
    from gitmem.evidence.anchoring import make_anchor

    if (content := repo.read_object(blob)) is None:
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
