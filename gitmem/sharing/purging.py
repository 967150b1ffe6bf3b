"""`purge`: taking a memory out of its store for good, and agreeing to other people's purges."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.scopes import GUEST
from gitmem.core.secrets import find_secret, secret_values
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.remotes import BRANCH
from gitmem.git.repository import Repository
from gitmem.sharing import state, transfer, trees, union
from gitmem.sharing.branches import Push
from gitmem.sharing.intake import finish_purge, updating_cache
from gitmem.store.cache import queries
from gitmem.store.fold import Record
from gitmem.store.ref import Store
from gitmem.util.errors import GitError, GitmemError, InputError

_SEARCH_SECONDS = 30
_SHORTEST_LINE = 8


class Purged(NamedTuple):
    purged: list[str]
    pushed: list[str]  # the remotes that no longer have them
    unpushed: dict[str, str]  # by scope, why its remote has not heard yet
    files: list[str]  # that still hold the text, unless git ignores them
    commits: list[str]  # that add it
    searched_all_commits: bool
    memories: list[str]  # others that hold it, or that a model drew from it
    on_disk: bool  # this clone's git still stores an event, until it collects garbage


def purge(ws: Workspace, ids: Sequence[str], *, prompts: bool = True) -> Purged:
    """Remove memories from their store's history and the cache, and tell the remote at once."""
    begun = dict(filter(None, (purged_before(ws, id) for id in ids)))
    found = [_find_own(ws, id) for id in ids if not purged_before(ws, id)]
    wanted = _needles(view.record for view in found) | begun.keys()
    pushed, unpushed, on_disk = [], {}, False
    for scope in sorted({*(view.scope for view in found), *begun.values()}):
        store = ws.scopes.writable(scope)
        blobs = _remove(store, [view.record for view in found if view.scope == scope])
        finish_purge(ws, store)
        try:
            pushed += _tell_remote(ws, store, prompts)
        except GitmemError as error:
            unpushed[scope] = error.message
        on_disk = on_disk or any(map(store.repo.has_object, blobs))
    # A purge cannot reach the project's own history, so it says where the text still stands.
    encoded = [needle.encode() for needle in wanted]
    files = sorted(_files_holding(ws.repo, encoded)) if ws.repo.root else []
    commits, complete = _commits_adding(ws.repo, encoded)
    others = _related(ws, found, wanted)
    return Purged([*_ids(found), *begun], pushed, unpushed, files, commits, complete, _ids(others), on_disk)


def purged_before(ws: Workspace, written: str) -> tuple[str, str] | None:
    """The id and scope, if this names a purged memory and no other. Its purge may have been interrupted."""
    prefix = written.strip().strip("[]").lower().rpartition("#")[2]
    if not prefix or queries.starting_with(ws.cache, prefix):
        return None
    stores = (store for scope, store in ws.scopes.existing().items() if not scope.startswith(GUEST))
    marked = ((id, store.scope) for store in stores for id in trees.markers(store.repo, store.tip()))
    return next(((id, scope) for id, scope in marked if id.startswith(prefix)), None)


def incoming(ws: Workspace) -> list[Memory]:
    """The memories that others purged in such numbers that this clone waits for consent."""
    numbers = [
        number
        for scope, store in ws.scopes.existing().items()
        for id in state.load(store.repo).held
        for number, stored_in, _, _ in queries.starting_with(ws.cache, id)
        if stored_in == scope
    ]
    return [view.memory for view in views(ws, numbers)]


def accept(ws: Workspace, ids: Sequence[str]) -> list[str]:
    """Agree to these incoming purges. Returns the ids that went."""
    agreed = [id.rpartition("#")[2] for id in ids]
    gone: list[str] = []
    for store in ws.scopes.existing().values():
        known = state.load(store.repo)
        if known.held:
            remote = remotes.chosen(store.repo) or remotes.Remote.at("origin", "")
            with updating_cache(ws, store):
                gone += transfer.absorb(store, remote, known.merged, prompts=True, accept=agreed).purged
    return gone


def without_secrets(text: str) -> str:
    """For showing which memory is meant, without putting its secret on the screen again."""
    kind = find_secret(text)
    return f"(it holds {kind})" if kind else text


def _find_own(ws: Workspace, id: str) -> View:
    view = find(ws, id)
    if view.scope.startswith(GUEST):
        raise InputError(
            f"{view.memory.short_id} is a guest's, and read-only.", hint="Purge it in its own repository."
        )
    return view


def _remove(store: Store, records: list[Record]) -> list[str]:
    """Purge the records in this clone. Returns the blobs that held their events."""
    if not records:
        return []
    files = store.files(store.tip() or "")
    union.purge(store, {record.id for record in records})
    return [files[event.path] for record in records for event in record.events if event.path in files]


def _tell_remote(ws: Workspace, store: Store, prompts: bool) -> list[str]:
    """The remote that was told, if the store has one. An error says why it was not."""
    remote = remotes.chosen(store.repo)
    if not remote:
        if remotes.urls(store.repo):
            raise InputError("No remote has been chosen with `git mem init`.", hint="")
        return []
    if not ws.settings.flag("autoPush", default=True):
        raise InputError("gitmem.autoPush is off.", hint="")
    transfer.push(ws, store.scope, Push(), prompts=prompts)  # No code goes, so no branch's memories do.
    return [remote.name]


def _related(ws: Workspace, purged: list[View], needles: set[str]) -> list[View]:
    """The memories that repeat the text, and a model's proposals, which may say it in other words."""
    ids = {view.record.id for view in purged}
    drawn = [v for v in _holding(ws, ids) if any(id in str(v.memory.details.get("sources")) for id in ids)]
    return _holding(ws, needles - ids) + drawn


def _ids(found: list[View]) -> list[str]:
    return list(dict.fromkeys(view.memory.id for view in found))


def _holding(ws: Workspace, texts: set[str]) -> list[View]:
    return views(ws, sorted({number for text in texts for number in queries.containing(ws.cache, text)}))


def _needles(records: Iterable[Record]) -> set[str]:
    """Each secret, each wording's longest line, and the id, which finds a line of AGENTS.md despite its escapes."""
    found = set[str]()
    for record in records:
        found.add(record.id)
        found.update(secret_values([event.data for event in record.events]))
        found.update(
            max(revision.text.splitlines(), key=len).rstrip(".") for revision in record.revisions.values()
        )
    return {
        line.strip() for text in found for line in text.splitlines() if len(line.strip()) >= _SHORTEST_LINE
    }


def _commits_adding(repo: Repository, needles: list[bytes]) -> tuple[list[str], bool]:
    """Newest first, and whether the history was searched to its start."""
    commits: dict[str, None] = {}
    try:
        for commit, line in _added_lines(repo):
            if any(needle in line for needle in needles):
                commits[commit] = None
    except (TimeoutError, GitError):
        return list(commits), False
    return list(commits), True


def _files_holding(repo: Repository, needles: list[bytes]) -> set[str]:
    """In the working tree, the index or HEAD."""
    files = set[str]()
    for place in (["--untracked"], ["--cached"], ["HEAD"]):
        # On stdin, so that no other user of the machine sees the secret among our arguments.
        grep = repo.git.call("grep", "-l", "-z", "-F", "-f", "-", *place, "--", input=b"\n".join(needles))
        files.update(name.removeprefix("HEAD:") for name in os.fsdecode(grep.stdout).split("\0")[:-1])
    return files


def _added_lines(repo: Repository) -> Iterator[tuple[str, bytes]]:
    """Each line that a commit of the project adds or has in its message, with that commit."""
    branch = BRANCH.removeprefix("refs/heads/")
    refs = ("--exclude=refs/gitmem*", f"--exclude=refs/*/{branch}", "--all")
    patches = ("-p", "-U0", "--no-ext-diff", "--no-textconv")
    commit, in_patch = "", False
    for line in repo.git.lines("log", *refs, *patches, "--format=%x00%H%n%B", seconds=_SEARCH_SECONDS):
        if line.startswith(b"\0"):
            commit, in_patch = line[1:].decode().strip(), False
        elif line.startswith(b"diff --git "):
            in_patch = True
        elif line.startswith(b"+") or not in_patch:
            yield commit, line
