"""`init`: choosing the remote that a store is shared through.

Open the workspace with `intake=False`: before the ref has arrived, every reviewed memory looks new.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from gitmem.core.views import views
from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.remotes import BRANCH, Remote
from gitmem.git.repository import Repository
from gitmem.sharing import outgoing, signpost, state, transport, wiring
from gitmem.sharing.branches import Push
from gitmem.sharing.transfer import USER_REMOTE_HINT, Transfer, pull, shared_store
from gitmem.store.cache import queries
from gitmem.store.ref import REF
from gitmem.util.errors import GitmemError, InputError
from gitmem.util.text import one_line

_CODE_REMOTES = ("origin", "upstream")
_PUT_UP = "Push a signpost to {}: an empty commit that stops a plain `git mem init` from publishing there"
_TAKE_DOWN = "Delete the signpost on {} that says the team keeps its memories private"
_NO_REMOTE = "There is no remote, so memories stay here. Once you add one, run `git mem init` again."
_SEVERAL_REMOTES = "There are several remotes. Choose one with `git mem init --remote NAME`."


class InitPlan(NamedTuple):
    scope: str
    remote: str | None
    address: str | None
    ref: str | None  # on the remote
    steps: list[str]  # empty when there is nothing to change
    publishes: list[str]  # the ids that the next push sends
    notes: list[str]
    reachable: bool = False
    memories_only: bool = False  # the remote holds none of the code
    signpost: str | None = None  # the remote that gets one or, unless `memories_only`, loses its own


class _Target(NamedTuple):
    name: str
    source: str  # what to give git: the name, or the URL of a remote that is still to be added
    address: str
    memories_only: bool = False


def plan_init(
    ws: Workspace,
    remote: str | None = None,
    *,
    branch: bool | None = None,
    scope: str = "team",
    prompts: bool = True,
) -> InitPlan:
    """What `init` would change. `remote` is a name or a URL. By default the remote decides `branch`."""
    store = shared_store(ws, scope)
    repo = store.repo
    target = _user_target(ws, repo, remote) if scope == "user" else _team_target(ws, remote)
    if target is None:
        notice = _SEVERAL_REMOTES if remotes.urls(repo) else _NO_REMOTE
        return InitPlan(scope, None, None, None, [], [], [notice])

    listed, reachable, notices = {}, True, _left_behind(repo, target)
    try:
        listed = transport.list_refs(repo, target.source, BRANCH, REF, *signpost.REFS, prompts=prompts)
    except GitmemError as error:
        reachable = False
        notices.append(f"{error.message} Memories will be exchanged once that works.")
    if scope == "team" and not (remote or target.memories_only):
        signpost.require_none(repo, target.name, listed)
    found = transport.memory_ref(listed)
    wanted = Remote.at(target.name, _ref_to_use(repo, target.name, found, branch))
    steps, seen = _remote_steps(repo, scope, wanted, target.address, has_memories=bool(found))
    signposted = None
    if target.memories_only:
        signposted = _lacking_signpost(repo, prompts)
        steps += [_PUT_UP.format(signposted)] if signposted else []
    elif listed.keys() & signpost.REFS:
        signposted = target.name
        steps.append(_TAKE_DOWN.format(signposted))
    return InitPlan(
        scope,
        target.source,
        target.address,
        wanted.ref,
        steps,
        [*outgoing.decide(ws, store, store.tip(), seen, Push.of_head(ws.repo)).memories],
        notices,
        reachable,
        target.memories_only,
        signposted,
    )


def audience(plan: InitPlan) -> list[str]:
    """Who will be able to read the memories, for the user to see before the first push."""
    if plan.remote is None:
        return []
    rows = [f"Everyone who can read {plan.address}. If that repository is public, so are they."]
    if plan.memories_only:
        rows.append("Each teammate must name this remote too. No memory is written to a file for review.")
    elif plan.scope == "team":
        rows.append("To keep them in a private repository instead: git mem init --remote URL")
    return rows


def titles(ws: Workspace, ids: list[str]) -> list[str]:
    """A row for each of the memories that a plan publishes."""
    numbers = [row[0] for id in ids for row in queries.starting_with(ws.cache, id)[:1]]
    return [f"[{view.memory.short_id}] {one_line(view.memory.text, 80)}" for view in views(ws, numbers)]


def init(ws: Workspace, plan: InitPlan, *, prompts: bool = True) -> Transfer | None:
    """Carry out a plan, and fetch. None if there is no remote, or planning could not reach it."""
    repo = shared_store(ws, plan.scope).repo
    if plan.remote is None or plan.ref is None:
        return None
    name = plan.remote
    if name not in remotes.urls(repo):
        name = wiring.ADDED_REMOTE if plan.scope == "team" else "origin"
        repo.git.run("config", "--local", "--", f"remote.{name}.url", plan.remote)
    wiring.wire(repo, Remote.at(name, plan.ref), memories_only=plan.memories_only)
    if plan.scope == "team":
        _move_signpost(repo, plan, name, prompts)
    if not plan.reachable:
        return None
    if not state.has_pushed(repo):
        state.record_push(repo)
    return pull(ws, plan.scope, prompts=prompts)


def _move_signpost(repo: Repository, plan: InitPlan, name: str, prompts: bool) -> None:
    """A failure goes into the plan's notes, since the rest of `init` holds without it."""
    try:
        if plan.memories_only:
            signpost.put_up(repo, plan.signpost, prompts=prompts)
        else:
            signpost.take_down(repo, name, is_there=bool(plan.signpost), prompts=prompts)
    except transport.RemoteError as error:
        plan.notes.append(f"The signpost on {plan.signpost} is unchanged; run this again. {error.message}")


def _lacking_signpost(repo: Repository, prompts: bool) -> str | None:
    """The remote that a teammate's plain `init` would choose, unless it has a signpost."""
    with_code = [
        name for name in remotes.urls(repo) if name in _CODE_REMOTES or remotes.has_branches(repo, name)
    ]
    name = "origin" if "origin" in with_code else next(iter(with_code), None)
    with suppress(transport.RemoteError):
        if name and signpost.find(repo, name, prompts=prompts):
            return None
    return name


def _team_target(ws: Workspace, given: str | None) -> _Target | None:
    repo = ws.repo
    if given and given not in remotes.urls(repo) and re.search(r"[/\\:]", given):
        return _target_at_url(repo, _absolute(ws, given))
    name = wiring.pick(repo, given)
    if name is None:
        return None
    memories_only = remotes.is_memories_only(repo, name) or (given is not None and _lacks_code(repo, name))
    return _Target(name, name, wiring.address(repo, name), memories_only)


def _target_at_url(repo: Repository, url: str) -> _Target:
    address, added = wiring.address(repo, url), wiring.ADDED_REMOTE
    for name in remotes.urls(repo):
        if wiring.address(repo, name) == address:
            return _Target(name, name, address, memories_only=name not in _CODE_REMOTES)
    if added in remotes.urls(repo) and not remotes.is_memories_only(repo, added):
        raise InputError(
            f"There is a remote named {added} already.",
            hint="Add yours with `git remote add NAME URL`, then run `git mem init --remote NAME`.",
        )
    return _Target(added, url, address, memories_only=True)


def _lacks_code(repo: Repository, name: str) -> bool:
    """A second remote that this clone has neither fetched code from nor pushed code to."""
    if name in _CODE_REMOTES or len(remotes.urls(repo)) == 1:
        return False
    return not remotes.has_branches(repo, name)


def _left_behind(repo: Repository, target: _Target) -> list[str]:
    before = remotes.chosen(repo)
    if before is None or before.name == target.name or not repo.resolve(before.tracking):
        return []
    return [
        f"{before.name} keeps the memories that it has. To delete them: git push {before.name} :{before.ref}"
    ]


def _user_target(ws: Workspace, store: Repository, given: str | None) -> _Target:
    if given and given in remotes.urls(store):
        target = _Target(given, given, wiring.address(store, given))
    else:
        url = given or remotes.urls(store).get(wiring.pick(store) or "")
        if not url:
            raise InputError("The user store needs a remote of its own.", hint=USER_REMOTE_HINT)
        url = remotes.urls(ws.repo).get(url) or _absolute(ws, url)
        target = _Target("origin", url, wiring.address(store, url))
    # Both scopes use the same ref, so one remote would give the user's memories to the team.
    projects = [wiring.address(ws.repo, place) for place in (str(ws.repo.common_dir), *remotes.urls(ws.repo))]
    if store is not ws.repo and target.address in projects:
        raise InputError(
            f"{target.address} belongs to this project, and its team would get your memories.",
            hint=USER_REMOTE_HINT,
        )
    return target


def _absolute(ws: Workspace, url: str) -> str:
    return str((ws.cwd / url).resolve()) if (ws.cwd / url).exists() else url


def _ref_to_use(repo: Repository, name: str, found: str | None, branch: bool | None) -> str:
    """Unless the user says which, the branch is used once the remote or this clone uses it."""
    if branch is None:
        before = remotes.chosen(repo)
        branch = found == BRANCH or (before is not None and (before.name, before.ref) == (name, BRANCH))
    return BRANCH if branch else REF


def _remote_steps(
    repo: Repository, scope: str, wanted: Remote, address: str, *, has_memories: bool
) -> tuple[list[str], str | None]:
    """What is left to do, and the tip that this remote is known to have."""
    before, fetched = remotes.chosen(repo), repo.resolve(wanted.tracking)
    wired = before == wanted and wiring.agreed_address(repo, wanted) == address
    steps = [] if wired else [f"Share {scope} memories through {wanted.name} ({address}), as {wanted.ref}"]
    if has_memories and not (wired and fetched):
        steps.append(f"Fetch the memories that {wanted.name} has")
    return steps, fetched if wired or not before else None
