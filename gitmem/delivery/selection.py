"""Which memories may reach an agent unasked, and which bear on a file."""

from collections.abc import Collection, Iterable

from gitmem.core.memory import Memory
from gitmem.core.moved_code import resting_in
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, active
from gitmem.core.vocabulary import QUIET_KINDS
from gitmem.core.workspace import Workspace
from gitmem.git.default_branch import default_branch
from gitmem.review.standing import reviewed
from gitmem.store.cache import queries
from gitmem.util.globs import matches

# What is costliest not to know comes first.
_KIND_ORDER = {"rule": -1, "pitfall": 0, "interface": 1, "decision": 2}
# A client waits for the briefing, so in a large store only the newest of each group are judged.
_MOST_WEIGHED = 100


def is_trusted(memory: Memory) -> bool:
    """Anyone who can push can write to the ref, so other people's words wait for review."""
    return memory.trusted and memory.scope != "guest"


def deliverable(memories: Iterable[Memory]) -> list[Memory]:
    """Those that are trusted and hold in this checkout, in the order given."""
    return [memory for memory in memories if not why_never(memory)]


def why_never(memory: Memory) -> str:
    """Why nothing brings this memory, whatever an agent does. Empty if something may."""
    if memory.state != "active":
        return f"It is {memory.state}."
    if "#" in memory.id:
        return "Only this project's memories are delivered: no guest's, and no other collection's."
    if memory.withheld:
        return f"It is withheld as {memory.freshness}: {memory.reason}."
    if not is_trusted(memory):
        return "Someone else wrote it, and it has not passed review."
    if memory.kind in QUIET_KINDS and not (
        memory.pinned or memory.when or memory.on_command or memory.on_code
    ):
        return f"A memory of the kind {memory.kind} is delivered only if it has a `when` line or a guard, or is pinned."
    return ""


def importance(memory: Memory) -> tuple[bool, bool, bool, int]:
    """A sort key that puts the most important first."""
    return not memory.pinned, memory.freshness == "touched", not memory.links, _KIND_ORDER.get(memory.kind, 3)


def about(ws: Workspace, paths: Collection[str]) -> list[View]:
    """The active memories whose code is in these paths, or that have a glob that covers one."""
    # A user's memory may link to a file of the same name in another project.
    return [view for view in active(ws, _numbers_about(ws, paths)) if not view.memory.is_foreign]


def candidates(ws: Workspace, paths: Collection[str]) -> tuple[list[Memory], list[Memory], int]:
    """The active memories that a briefing weighs, those of them about `paths`, and how many more there are."""
    everything = queries.select(ws.cache, scopes=SCOPES)
    linked = everything if "" in paths else _numbers_about(ws, paths)
    numbers = {n: None for group in (_pinned_numbers(ws), linked, everything) for n in group[:_MOST_WEIGHED]}
    views, named = active(ws, list(numbers)), set(linked)
    near = [view.memory for view in views if view.number in named and not view.memory.is_foreign]
    return [view.memory for view in views], near, len(everything) - len(numbers)


def changed_on_branch(ws: Workspace) -> list[str]:
    """The files that differ from where this branch left the default one, uncommitted edits included."""
    git, head = ws.repo.git, ws.repo.head().commit
    if not head or not ws.repo.root:
        return []
    base = git.maybe("merge-base", head, default_branch(ws.repo).commit or head) or head
    changed = git.fields("diff", "--name-only", "--no-renames", "-z", base, "--")
    return changed + git.fields("ls-files", "--others", "--exclude-standard", "--directory", "-z")


def pinned(ws: Workspace) -> list[Memory]:
    flagged = active(ws, _pinned_numbers(ws)[:_MOST_WEIGHED])  # A pin may be only proposed.
    return deliverable(view.memory for view in flagged if view.memory.pinned)


def _pinned_numbers(ws: Workspace) -> list[int]:
    return queries.select(ws.cache, scopes=SCOPES, terms=[("flag", ["pinned"])])


def _numbers_about(ws: Workspace, paths: Collection[str]) -> list[int]:
    globs = {g for g in queries.term_values(ws.cache, "glob") if any(matches(g, path) for path in paths)}
    covering = queries.select(ws.cache, scopes=SCOPES, terms=[("glob", globs)]) if globs else []
    # The cache also has the globs that are only proposed.
    shown = (review.entry for review in reviewed(ws, queries.load(ws.cache, covering)))
    covering = [entry.number for entry in shown if globs.intersection(entry.record.globs)]
    resting = queries.select(ws.cache, scopes=SCOPES, among=resting_in(ws, paths)) if paths else []
    return list(dict.fromkeys(resting + covering))
