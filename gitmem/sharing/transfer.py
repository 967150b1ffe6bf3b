"""`push` and `pull`: each finds the scope's store and remote, and keeps the cache in step."""

from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.remotes import Remote
from gitmem.sharing import exchange, transport, wiring
from gitmem.sharing.branches import Push
from gitmem.sharing.exchange import Transfer
from gitmem.sharing.intake import updating_cache
from gitmem.store.ref import REF, Store
from gitmem.util.errors import GitmemError, InputError

USER_REMOTE_HINT = "Make an empty private repository, then run `git mem init --scope user --remote URL`."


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
        return exchange.pull(store, remote, prompts=prompts)


def push(
    ws: Workspace,
    scope: str = "team",
    code: Push | None = None,
    *,
    prompts: bool = True,
    only_news: bool = False,
) -> Transfer:
    """Merge what the remote has, and send it what may go with `code`, by default the current branch.

    With `only_news` and none, no connection is opened.
    """
    store = shared_store(ws, scope)
    with updating_cache(ws, store):
        remote, code = _chosen_remote(store), code or Push.of_head(ws.repo)._replace(marked=True)
        return exchange.push(ws, store, remote, code, prompts=prompts, only_news=only_news)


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
