"""`push` and `pull`. Each keeps the cache in step, and locks nothing while the network is in use."""

import random
import time
from contextlib import suppress
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.git import packs, remotes
from gitmem.git.process import DURABLE
from gitmem.git.remotes import BRANCH, Remote
from gitmem.git.repository import Repository
from gitmem.sharing import outgoing, signpost, state, transport, trees, union, wiring
from gitmem.sharing.branches import Push
from gitmem.sharing.intake import updating_cache
from gitmem.sharing.transport import RefusedError, RemoteError
from gitmem.store.ref import REF, Store
from gitmem.util.errors import GitmemError, InputError
from gitmem.util.text import counted

USER_REMOTE_HINT = "Make an empty private repository, then run `git mem init --scope user --remote URL`."
_ATTEMPTS = 30
_STALLS = 4


class Transfer(NamedTuple):
    """Each list holds memory ids."""

    remote: str | None
    sent: list[str]  # new, changed or purged here
    received: list[str]
    purged: list[str]  # by others, and now gone from here too
    held: list[str]  # purged by others, and kept until the user agrees
    waiting: dict[str, int]  # how many stay here, by what they wait for


class HeldPurgesError(GitmemError):
    code = "purges-held"

    def __init__(self, count: int) -> None:
        super().__init__(
            f"Someone purged {counted(count)} at once, and a push from here would bring them back.",
            hint="Look at them and decide with `git mem purge --incoming`.",
        )


class NoRemoteError(GitmemError):
    code = "no-remote"


def pull(ws: Workspace, scope: str = "team", *, prompts: bool = True) -> Transfer:
    """Fetch and merge. It publishes nothing, so it works before `init` too.

    Open the workspace with `intake=False`: before the ref has arrived, every reviewed memory looks new.
    """
    store = shared_store(ws, scope)
    name = wiring.pick(store.repo)
    if name and not remotes.chosen(store.repo):
        remote = Remote.at(name, transport.find_ref(store.repo, name, prompts=prompts) or REF)
    else:
        remote = _chosen_remote(store)
    with updating_cache(ws, store):
        remote, fetched = _fetch(store.repo, remote, prompts)
        merged = absorb(store, remote, fetched, prompts=prompts)
    return Transfer(remote.name, [], [*merged.received], [*merged.purged], [*merged.held], {})


def push(
    ws: Workspace,
    scope: str = "team",
    code: Push | None = None,
    *,
    prompts: bool = True,
    only_news: bool = False,
) -> Transfer:
    """Merge what the remote has, and send it what may go with `code`, by default the current branch.

    Unless `only_news`, the remote is asked even with nothing new: that is what restores a deleted ref.
    """
    store = shared_store(ws, scope)
    with updating_cache(ws, store):
        remote, code = _chosen_remote(store), code or Push.of_head(ws.repo)._replace(marked=True)
        return _push(ws, store, remote, code, prompts, only_news)


def shared_store(ws: Workspace, scope: str) -> Store:
    if scope == "private":
        raise InputError(
            "Private memories never leave this clone.",
            hint="To share one, use `git mem move ID --scope team`.",
        )
    return ws.scopes.writable(scope)


def _chosen_remote(store: Store) -> Remote:
    remote = remotes.chosen(store.repo)
    if remote:
        return remote
    if store.scope == "user":
        raise InputError("The user store has no remote.", hint=USER_REMOTE_HINT)
    if remotes.urls(store.repo):
        raise InputError("No remote has been chosen for memories.", hint="Run `git mem init` first.")
    raise NoRemoteError(
        "This repository has no remote, so the memories stay here.",
        hint="Add one with `git remote add origin URL`, then run `git mem init`.",
    )


def _push(
    ws: Workspace, store: Store, remote: Remote, code: Push, prompts: bool, only_news: bool
) -> Transfer:
    """It pushes first, and fetches only if the remote has moved. Each connection can be a touch on a hardware key."""
    repo = store.repo
    wiring.require_unmoved(repo, remote)
    seen, tried = repo.resolve(remote.tracking), list[str | None]()
    if _must_fetch_first(store, remote, seen):
        remote, seen = _fetch(repo, remote, prompts)
    received, purged = set[str](), set[str]()
    while True:
        merged = absorb(store, remote, seen, prompts=prompts)
        received.update(merged.received)
        purged.update(merged.purged)
        if merged.held:
            raise HeldPurgesError(len(merged.held))
        going = outgoing.decide(ws, store, merged.tip, seen, code)
        if merged.tip and going.has_news:
            if _send(store, remote, merged.tip, seen, going, prompts):
                break
        elif not seen or tried or only_news or _move_remote(repo, remote, seen, seen, prompts):
            break
        tried.append(seen)
        _pause_or_give_up(remote, tried)
        remote, seen = _fetch(repo, remote, prompts)
    if state.erasure_due(repo).exists():
        union.erase(store)
    return Transfer(
        remote.name, [*going.memories], sorted(received - purged), sorted(purged), [], dict(going.waiting)
    )


def absorb(
    store: Store, remote: Remote, fetched: str | None, *, prompts: bool, accept: list[str] | None = None
) -> union.Merged:
    """Merge a fetched tip, and keep for `status` what came of it."""
    repo = store.repo
    if fetched and fetched != store.tip():
        transport.complete(repo, remote.name, fetched, store.tip(), prompts=prompts)
        packs.copy_borrowed(repo, fetched, store.tip())
    with store.locked():
        merged = union.merge(store, fetched, accept=accept or ()) if fetched else union.Merged(store.tip())
        before, now = state.load(repo), time.time()
        if fetched and not state.shared_file(repo).exists():
            state.record_shared(repo, trees.compare(repo, None, fetched).theirs)
        elif merged.added:
            state.record_shared(repo, merged.added)
        purged = state.recent_purges(before) | dict.fromkeys(merged.purged, now)
        odd = before.odd if fetched == before.merged and not merged.odd else list(merged.odd[:100])
        state.save(repo, state.State(fetched, purged, list(merged.held), odd, None))
    return merged


def _must_fetch_first(store: Store, remote: Remote, seen: str | None) -> bool:
    if state.load(store.repo).failure:
        return True
    if seen:
        return False
    # The team may have chosen the branch since this clone ran `init`.
    branch = BRANCH.replace("refs/heads/", f"refs/remotes/{remote.name}/")
    return store.tip() is None or store.repo.resolve(branch) is not None


def _send(
    store: Store, remote: Remote, tip: str, seen: str | None, going: outgoing.Outgoing, prompts: bool
) -> bool:
    """False if a fetch must come first."""
    repo = store.repo
    if store.scope == "team" and not remotes.is_private(repo):
        _require_welcome(repo, remote, seen, prompts)
    sent = _commit_to_send(repo, tip, seen, going, prompts)
    if seen and not union.is_ancestor(repo, seen, sent):
        union.record_erasure(store, seen)
    if not _move_remote(repo, remote, sent, seen, prompts):
        return False
    with store.locked():
        if repo.resolve(remote.tracking) == seen:
            repo.move_ref(remote.tracking, sent, seen)
        state.record_shared(repo, going.paths)
        union.merge(store, sent)
        state.save(repo, state.load(repo)._replace(merged=sent, odd=[]))
    return True


def _require_welcome(repo: Repository, remote: Remote, seen: str | None, prompts: bool) -> None:
    """What speaks against sending memories to the code's remote. It is asked only before the first ones go."""
    may_be_first_branch = remote.ref == BRANCH and not seen and not remotes.has_branches(repo, remote.name)
    must_ask = may_be_first_branch or not state.has_pushed(repo)
    listed = transport.list_refs(repo, remote.name, prompts=prompts) if must_ask else {}
    signpost.require_none(repo, remote.name, listed)
    if may_be_first_branch and not any(ref.startswith("refs/heads/") for ref in listed):
        raise InputError(
            f"{remote.name} has no branch yet, and a host may make the first one its default.",
            hint="Memories go once the code is there.",
        )


def _move_remote(repo: Repository, remote: Remote, tip: str, seen: str | None, prompts: bool) -> bool:
    """False if the remote's ref is not at `seen`."""
    url = wiring.push_url(repo, remote)
    state.record_push(repo)
    try:
        # Forced, since a purge rewrites history. The lease makes it safe: all that it replaces is merged.
        return transport.push(repo, remote.name, url, remote.ref, tip, seen, prompts=prompts)
    except RefusedError as error:
        if seen is None and _has_moved_to_branch(repo, remote, prompts):
            return False
        state.record_push(repo, f"{error.message}\n{error.hint}")
        raise


def _pause_or_give_up(remote: Remote, tried: list[str | None]) -> None:
    if len(tried) == _ATTEMPTS or tried.count(tried[-1]) == _STALLS:
        raise RemoteError(
            f"{remote.name} would not update {remote.ref} in {len(tried)} tries: it is busy or locked there.",
            hint="Try again in a moment.",
        )
    time.sleep(random.uniform(0, 0.05 * len(tried)))


def _has_moved_to_branch(repo: Repository, remote: Remote, prompts: bool) -> bool:
    return remote.ref == REF and transport.find_ref(repo, remote.name, prompts=prompts) == BRANCH


def _fetch(repo: Repository, remote: Remote, prompts: bool) -> tuple[Remote, str | None]:
    fetched = transport.fetch(repo, remote.name, remote.ref, remote.tracking, prompts=prompts)
    if fetched:
        return remote, fetched
    if _has_moved_to_branch(repo, remote, prompts):
        if wiring.is_wired(repo, remote):
            wiring.wire(repo, remote._replace(ref=BRANCH))
        return _fetch(repo, remote._replace(ref=BRANCH), prompts)
    gone = repo.resolve(remote.tracking)
    if gone:
        repo.move_ref(remote.tracking, None, gone)
    return remote, None


def _commit_to_send(
    repo: Repository, tip: str, seen: str | None, going: outgoing.Outgoing, prompts: bool
) -> str:
    """What may go of `tip`, on top of `seen`. The local commits never travel: they reach and quote every event."""
    # After a purge the remote's history must not be a parent.
    parents = [seen] if seen and union.is_ancestor(repo, seen, tip) else []
    unsigned = union.commit(repo, going.kept_back, tip, parents, packs.SHARED_SUBJECT)
    if repo.git.maybe("config", "--type=bool", "commit.gpgSign") != "true":
        return unsigned
    command = ["commit-tree", "-S", "-m", packs.SHARED_SUBJECT, *(f"-p{parent}" for parent in parents)]
    with suppress(TimeoutError):
        seconds = None if prompts else transport.PATIENCE_SECONDS
        done = repo.git.call(*DURABLE, *command, f"{unsigned}^{{tree}}", seconds=seconds)
        if not done.returncode:
            return done.stdout.decode().strip()
    return unsigned  # If the signer fails, the remote decides: most take unsigned commits.
