"""What the team has approved: the entries on the default branch, and what its notes say.

Anyone can write to the ref, so approval is read from that branch and never stored in an event.
"""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmem.core import unreviewed
from gitmem.core.memory import Conflict, Memory
from gitmem.core.source_notes import vouched_entries
from gitmem.core.unreviewed import Outcome
from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.repository import file_stamp
from gitmem.section.entry import Entry
from gitmem.section.markers import FOLDER
from gitmem.store.cache import queries, review_tables
from gitmem.store.fold import Record
from gitmem.util.errors import GitError

TRUST = ("labelled", "approved", "all")
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
_PACKED = ("packed-refs", "reftable/tables.list")
_NOTE = "default branch"
_REMOTE_HEADS: WeakKeyDictionary[Workspace, tuple[str, str]] = WeakKeyDictionary()


class Default(NamedTuple):
    """The default branch."""

    branch: str | None = None
    commit: str | None = None
    ref: str | None = None  # the branch's, in full
    layout: str | None = None  # folder or list, if it has one that can be read
    version: str | None = None  # changes with its entries: the folder's tree, or a digest of the list
    failure: str | None = None  # why `commit` is not its latest
    stamp: str = ""  # of the files that hold the refs


class Reviewed(NamedTuple):
    entry: queries.Entry  # Its record is folded without the changes that await review.
    approved: frozenset[str] = frozenset()  # revisions
    proposed: tuple[Conflict, ...] = ()
    abandoned: bool = False


def trust(ws: Workspace) -> str:
    return ws.settings.choice("trust", TRUST)


def is_hidden(ws: Workspace, memory: Memory) -> bool:
    """Whether `gitmem.trust=approved` keeps it out of recall. Guests and collections have no review to pass."""
    return not memory.trusted and "#" not in memory.id and trust(ws) == "approved"


def default_branch(ws: Workspace, *, retry: bool = False) -> Default:
    """Also brings the cache's copy of its entries up to date. While no ref moves, this costs a few stats."""
    refs = _candidates(ws)
    stamp = repr([(name, file_stamp(f"{ws.repo.common_dir}/{name}")) for name in (*refs, *_PACKED)])
    known = _noted(ws.cache.note(_NOTE))
    if known.stamp == stamp and not (retry and known.failure):
        return known
    ref = next(filter(ws.repo.resolve, refs), None)
    branch = ref and ref.removeprefix(branch_prefix(ws))
    now = Default(branch, ref and ws.repo.resolve(ref), ref, stamp=stamp)
    review_tables.update_entries(ws.cache, _NOTE, lambda note: _update(ws, _noted(note), now))
    return _noted(ws.cache.note(_NOTE))


def default_entries(ws: Workspace, ids: Collection[str]) -> dict[str, list[Entry]]:
    """By id. A list is empty if the entry cannot be read, and longer than one if the id is repeated."""
    found: dict[str, list[Entry]] = {}
    for _, id, fields in review_tables.entries(ws.cache, ids):
        found.setdefault(id, [])
        if fields is not None:
            found[id].append(Entry.from_json(id, fields))
    return found


def reviewed(ws: Workspace, stored: Sequence[queries.Entry], *, as_proposed: bool = False) -> list[Reviewed]:
    """With `as_proposed`, every change applies, whether or not it has passed review."""
    team = {each.record.id: each.record for each in stored if _is_reviewable(each)}
    if not team:
        return [Reviewed(each) for each in stored]
    default = default_branch(ws)
    entries = default_entries(ws, team) if default.layout else {}
    outcomes = {} if as_proposed else _outcomes_here(ws, set(team), entries)
    entries |= vouched_entries(ws, default.commit, [team[id] for id in team.keys() - entries.keys()])
    guarded = not as_proposed and trust(ws) != "all"
    ours = _changes_made_here(ws, [team[id] for id in entries])

    def review(each: queries.Entry) -> Reviewed:
        if not _is_reviewable(each):
            return Reviewed(each)
        record, outcome = each.record, outcomes.get(each.record.id, Outcome())
        record = unreviewed.without_left_out(record, outcome)
        record, approved, proposed = unreviewed.as_approved(record, entries.get(record.id, ()), ours, guarded)
        record.events = each.record.events  # History and clocks take in everything.
        return Reviewed(each._replace(record=record), approved, proposed, outcome.abandoned)

    return list(map(review, stored))


def _changes_made_here(ws: Workspace, records: list[Record]) -> Collection[str]:
    events = [event.id for record in records if len(record.events) > 1 for event in record.events]
    return ws.local.written_here(events) if events else ()


def records_of(ws: Workspace, ids: Collection[str]) -> dict[str, Record]:
    """The team's memories with these ids, folded from every event, approved or not."""
    stored = queries.load(ws.cache, queries.team_memories(ws.cache, ids))
    return {each.record.id: each.record for each in stored}


def _is_reviewable(stored: queries.Entry) -> bool:
    return stored.scope == "team" and stored.record.collection == "memories"


def _outcomes_here(ws: Workspace, ids: set[str], entries: dict[str, list[Entry]]) -> dict[str, Outcome]:
    """A checkout that has the change may be the very branch that proposes it."""
    outcomes = {id: Outcome(*row) for id, row in review_tables.outcomes(ws.cache, ids).items()}
    if not outcomes or ws.repo.root is None:
        return outcomes
    from gitmem.section.working_tree import entries_on_disk

    here = entries_on_disk(ws.repo.root, outcomes)

    def is_as_on_default_branch(id: str) -> bool:
        return any(map(here[id].same_as, entries.get(id, ()))) if id in here else not entries.get(id)

    return {id: outcome for id, outcome in outcomes.items() if is_as_on_default_branch(id)}


def _noted(note: str | None) -> Default:
    return Default(*json.loads(note or "[]"))


def _update(ws: Workspace, known: Default, now: Default) -> review_tables.Update:
    if now.commit == known.commit or _has_same_folder(ws, known, now):
        now = now._replace(layout=known.layout, version=known.version)
        return review_tables.Update(json.dumps(now), {}, is_whole=False)
    try:
        return _read(ws, known, now)
    except GitError as error:  # A partial clone may be offline. What was approved stays so.
        failed = known._replace(failure=error.message, stamp=now.stamp)
        return review_tables.Update(json.dumps(failed), {}, is_whole=False)


def _has_same_folder(ws: Workspace, known: Default, now: Default) -> bool:
    """Most commits leave it alone. This asks for its id, and does not read its long list of files."""
    if known.layout != "folder" or now.commit is None:
        return False
    return ws.repo.git.maybe("rev-parse", "--quiet", "--verify", f"{now.commit}:{FOLDER}") == known.version


def _read(ws: Workspace, known: Default, now: Default) -> review_tables.Update:
    from gitmem.core.default_entries import folder_rows, list_rows
    from gitmem.section.folder import folder_tree

    repo, purged = ws.repo, queries.purged_ids(ws.cache)
    tree = folder_tree(repo, now.commit)
    if tree is None:
        version, rows = list_rows(repo, now.commit, purged)
        now = now._replace(layout=version and "list", version=version)
        return review_tables.Update(json.dumps(now), rows, is_whole=True)
    old = known.version if known.layout == "folder" and repo.read_object(known.version or "") else None
    rows = folder_rows(repo, old, tree, purged)
    now = now._replace(layout="folder", version=tree)
    return review_tables.Update(json.dumps(now), rows, is_whole=old is None)


def branch_prefix(ws: Workspace) -> str:
    """Where the chosen remote's branches are. A repository with no remote reviews on its own branch."""
    remote = remotes.chosen(ws.repo)
    if remote:
        return f"refs/remotes/{remote.name}/"
    names = list(remotes.urls(ws.repo))
    return f"refs/remotes/{'origin' if 'origin' in names else names[0]}/" if names else "refs/heads/"


def remote_head(ws: Workspace) -> str | None:
    """The ref that the remote's HEAD pointed at, when git last asked."""
    return _head_under(ws, branch_prefix(ws))


def _head_under(ws: Workspace, prefix: str) -> str | None:
    try:
        with open(f"{ws.repo.common_dir}/{prefix}HEAD", encoding="utf-8", errors="replace") as file:
            head = file.read().strip().removeprefix("ref: ")
    except OSError:
        head = _reftable_head(ws, prefix) if "extensions.refstorage" in ws.repo.config() else ""
    return head if head.startswith(prefix) else None


def _candidates(ws: Workspace) -> list[str]:
    prefix, chosen = branch_prefix(ws), ws.settings.text("defaultBranch")
    if chosen:
        return [prefix + chosen]
    names = (*_USUAL_BRANCHES, *ws.repo.config().get("init.defaultbranch", ()))
    usual, head = [prefix + name for name in names], _head_under(ws, prefix)
    return [head, *usual] if head else usual


def _reftable_head(ws: Workspace, prefix: str) -> str:
    key = f"{prefix}HEAD {file_stamp(ws.repo.common_dir / 'reftable/tables.list')}"
    if ws not in _REMOTE_HEADS or _REMOTE_HEADS[ws][0] != key:
        _REMOTE_HEADS[ws] = (key, ws.repo.git.maybe("symbolic-ref", "-q", f"{prefix}HEAD") or "")
    return _REMOTE_HEADS[ws][1]
