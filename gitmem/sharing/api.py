"""Sharing a store through a remote: init, push and pull.

`init` and `pull` skip the usual intake. Before the ref has arrived, it would adopt every line of AGENTS.md as new.
"""

from pathlib import Path
from typing import NamedTuple

from gitmem.cache import queries
from gitmem.core.views import views
from gitmem.core.workspace import Workspace
from gitmem.errors import GitmemError, InputError
from gitmem.features.projects import listing
from gitmem.git import remotes
from gitmem.git.remotes import BRANCH, Remote
from gitmem.git.repository import Repository
from gitmem.memories import Memories, current
from gitmem.section import driver
from gitmem.sharing import exchange, state, transport, wiring
from gitmem.sharing.exchange import Transfer as Transfer
from gitmem.sharing.intake import settling
from gitmem.sharing.transport import RemoteError as RemoteError
from gitmem.store.ref import REF, Store
from gitmem.text import counted, one_line

NEEDS_INIT = "Memories are not shared from this clone yet. `git mem init` gets the team's, and shares yours."


class NoRemoteError(GitmemError):
    code = "no-remote"


class Summary(NamedTuple):
    remote: str | None  # chosen at init
    needs_init: bool  # there is a remote, and none is chosen
    unpushed: int
    purged: list[str]  # by other people, in the last week
    held: list[str]  # their purges that await consent
    ignored: list[str]  # paths on the remote's ref that cannot be events
    failure: str | None  # why fetched memories could not be taken in


class Plan(NamedTuple):
    scope: str
    remote: str | None
    address: str | None
    ref: str | None  # on the remote
    steps: list[str]  # empty when there is nothing to change
    publishes: list[str]  # the ids that the next push sends
    notes: list[str]
    reachable: bool = False


def summary(memories: Memories) -> Summary:
    with current(memories) as ws:
        return summarize(ws)


def needs_init(ws: Workspace) -> bool:
    return not remotes.chosen(ws.repo) and bool(remotes.urls(ws.repo))


def summarize(ws: Workspace) -> Summary:
    repo, remote, known = ws.repo, remotes.chosen(ws.repo), state.load(ws.repo)
    seen = remote and repo.resolve(remote.tracking)
    unpushed = exchange.ahead(repo, repo.resolve(REF), seen) if remote and not known.failure else []
    return Summary(
        remote and remote.name,
        needs_init(ws),
        len(set(unpushed) - set(known.held)),
        sorted(exchange.recent_purges(known)),
        known.held,
        known.odd,
        known.failure,
    )


def describe(summary: Summary) -> list[str]:
    """The rows for `status`."""
    rows = [NEEDS_INIT] * summary.needs_init
    if summary.unpushed:
        rows.append(f"{counted(summary.unpushed)} not pushed to {summary.remote} yet (git mem push)")
    elif summary.remote and not (summary.failure or summary.held):
        rows.append(f"Shared through {summary.remote}; nothing to push")
    if summary.failure:
        rows.append(f"Fetched memories could not be taken in (git mem pull): {summary.failure}")
    if summary.ignored:
        names = one_line(", ".join(summary.ignored), 100)
        rows.append(f"Skipped {counted(len(summary.ignored), 'file')} on {summary.remote}'s ref: {names}")
    return rows + purge_news(summary.purged, summary.held)


def purge_news(purged: list[str], held: list[str]) -> list[str]:
    ids = ", ".join([id[:8] for id in purged[:5]] + ["…"] * (len(purged) > 5))
    rows = [f"{counted(len(purged))} purged from another clone, and now from this one ({ids})"] * bool(purged)
    if held:
        rows.append(
            f"The purge of {counted(len(held))} at once awaits your consent (git mem purge --incoming)"
        )
    return rows


def plan_init(
    memories: Memories,
    remote: str | None = None,
    *,
    branch: bool | None = None,
    scope: str = "team",
    prompts: bool = True,
) -> Plan:
    """What `init` would change. For the user's store, `remote` is a URL. By default the remote decides `branch`."""
    with current(memories, intake=False) as ws:
        repo = _store(ws, scope).repo
        needs_driver = scope == "team" and bool(repo.root) and not driver.is_installed(repo)
        local = ["Add a merge driver for AGENTS.md, in the git directory"] * needs_driver
        if scope == "user" and (remote or "") not in remotes.urls(repo):
            name, source = "origin", _user_url(ws, repo, remote)
            address = remotes.address(repo, repo.git.text("ls-remote", "--get-url", "--", source))
        elif picked := wiring.pick(repo, remote):
            name, source, address = picked, picked, wiring.address(repo, picked)
        else:
            how = "Choose one with `git mem init --remote NAME`."
            none = "There is no remote, so memories stay here. Once you add one, run `git mem init` again."
            return Plan(
                scope,
                None,
                None,
                None,
                local,
                [],
                [f"There are several remotes. {how}" if needs_init(ws) else none],
            )
        if scope == "user":
            _refuse_project_remote(ws, repo, address)

        before, notes = remotes.chosen(repo), []
        try:
            found = transport.find_ref(repo, source, prompts=prompts)
        except GitmemError as error:
            found = None
            notes.append(f"{error.message} Memories will be exchanged once that works.")
        if branch is None:
            branch = found == BRANCH or bool(before and before.name == name and before.ref == BRANCH)
        wanted = Remote.at(name, BRANCH if branch else REF)
        wired = before == wanted and wiring.agreed_address(repo, wanted) == address
        steps = [] if wired else [f"Share {scope} memories through {name} ({address}), as {wanted.ref}"]
        if found and not (wired and repo.resolve(wanted.tracking)):
            steps.append(f"Fetch the memories that {name} has")
        seen = repo.resolve(wanted.tracking) if wired or not before else None
        return Plan(
            scope,
            source,
            address,
            wanted.ref,
            steps + local,
            exchange.ahead(repo, repo.resolve(REF), seen),
            notes,
            not notes,
        )


def titles(memories: Memories, ids: list[str]) -> list[str]:
    """A row for each of the memories that a plan publishes."""
    with current(memories, intake=False) as ws:
        numbers = [row[0] for id in ids for row in queries.starting_with(ws.cache, id)[:1]]
        return [f"[{view.memory.short_id}] {one_line(view.memory.text, 80)}" for view in views(ws, numbers)]


def init(memories: Memories, plan: Plan, *, prompts: bool = True) -> Transfer | None:
    """Carry out a plan, and fetch. None if there is no remote, or planning could not reach it."""
    with current(memories, intake=False) as ws:
        store = _store(ws, plan.scope)
        if ws.repo.root and plan.scope == "team":
            driver.install(ws.repo)
            listing.add(ws.repo.root)
        if plan.remote is None or plan.ref is None:
            return None
        name = plan.remote
        if name not in remotes.urls(store.repo):
            name = "origin"
            store.repo.git.run("config", "--local", "--", "remote.origin.url", plan.remote)
        wiring.wire(store.repo, Remote.at(name, plan.ref))
        return pull(memories, plan.scope, prompts=prompts) if plan.reachable else None


def undo_init(root: Path, *, write: bool) -> list[str]:
    """Undo what `init` did to the configuration and the refs. The memories stay."""
    repo = Repository.discover(root)
    steps = ["Stop sharing memories through the remote"] * wiring.has_traces(repo)
    steps += ["Remove the merge driver for AGENTS.md"] * driver.is_installed(repo)
    if write:
        driver.remove(repo)
        wiring.unwire(repo)
    return steps


def pull(memories: Memories, scope: str = "team", *, prompts: bool = True) -> Transfer:
    """Fetch and merge. It publishes nothing, so it works before `init` too."""
    with current(memories, intake=False) as ws:
        store = _store(ws, scope)
        remote = remotes.chosen(store.repo)
        if remote is None and (name := wiring.pick(store.repo)):
            remote = Remote.at(name, transport.find_ref(store.repo, name, prompts=prompts) or REF)
        with settling(ws, store):
            return exchange.pull(store, remote or _chosen(store), prompts=prompts)


def push(memories: Memories, scope: str = "team", *, prompts: bool = True) -> Transfer:
    """Merge what the remote has, and send it the rest."""
    with current(memories) as ws:
        store = _store(ws, scope)
        with settling(ws, store):
            return exchange.push(store, _chosen(store), prompts=prompts)


def _store(ws: Workspace, scope: str) -> Store:
    if scope == "private":
        raise InputError(
            "Private memories never leave this clone.",
            hint="To share one, use `git mem move ID --scope team`.",
        )
    return ws.scopes.writable(scope)


def _chosen(store: Store) -> Remote:
    if remote := remotes.chosen(store.repo):
        return remote
    if store.scope == "user":
        raise InputError("The user store has no remote.", hint=_USER_HINT)
    if remotes.urls(store.repo):
        raise InputError("No remote has been chosen for memories.", hint="Run `git mem init` first.")
    raise NoRemoteError(
        "This repository has no remote, so the memories stay here.",
        hint="Add one with `git remote add origin URL`, then run `git mem init`.",
    )


_USER_HINT = "Make an empty private repository, then run `git mem init --scope user --remote URL`."


def _user_url(ws: Workspace, repo: Repository, given: str | None) -> str:
    if not (url := given or remotes.urls(repo).get(wiring.pick(repo) or "")):
        raise InputError("The user store needs a remote of its own.", hint=_USER_HINT)
    if url in remotes.urls(ws.repo):
        return remotes.urls(ws.repo)[url]
    return str((ws.cwd / url).resolve()) if (ws.cwd / url).exists() else url


def _refuse_project_remote(ws: Workspace, user: Repository, address: str) -> None:
    """Both scopes use the same ref, so one remote would give the user's memories to the team."""
    places = [remotes.address(ws.repo, str(ws.repo.common_dir))]
    if user is not ws.repo and address in places + [
        wiring.address(ws.repo, name) for name in remotes.urls(ws.repo)
    ]:
        raise InputError(
            f"{address} belongs to this project, and its team would get your memories.", hint=_USER_HINT
        )
