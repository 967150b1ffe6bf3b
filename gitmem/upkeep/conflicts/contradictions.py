"""Pairs of memories that probably cannot both be true, and how to resolve them."""

from typing import NamedTuple

from gitmem.core import changes
from gitmem.core.lookup import Filter, find, select
from gitmem.core.memory import Memory
from gitmem.core.views import View
from gitmem.core.vocabulary import QUIET_KINDS
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.store.cache import queries
from gitmem.upkeep import edges
from gitmem.util.errors import InputError

_CLOSE = 0.6
_CLOSE_ON_SAME_CODE = 0.5


class Contradiction(NamedTuple):
    older: Memory
    newer: Memory
    reason: str
    similarity: float | None  # None when someone declared it

    @property
    def ids(self) -> frozenset[str]:
        return frozenset((self.older.id, self.newer.id))


def declared(ws: Workspace, about: View | None) -> list[Contradiction]:
    """Those that a `contradicts` edge names."""
    graph = edges.graph(ws, about.memory.id if about else None)
    held = {m.id: m for m in graph.memories if m.state == "active" and not m.withheld}
    pairs = {
        tuple(sorted((source, target), key=lambda id: held[id].created))
        for source, relation, target in graph.edges
        if relation == "contradicts" and {source, target} <= held.keys()
        if about is None or about.memory.id in (source, target)
    }
    return [Contradiction(held[a], held[b], "marked as a contradiction", None) for a, b in sorted(pairs)]


def likely(ws: Workspace, about: View | None) -> list[Contradiction]:
    """Those that the wording suggests, closest first."""
    from gitmem.core.close_pairs import close_numbers, holding
    from gitmem.upkeep.conflicts.clashes import clash

    numbers = select(ws, Filter(collection=about.record.collection if about else "memories"))
    close = close_numbers(ws, numbers, _CLOSE_ON_SAME_CODE, around=[about.number] if about else None)
    linked = set(queries.having(ws.cache, "path"))
    close = {pair: cosine for pair, cosine in close.items() if cosine >= _CLOSE or linked.issuperset(pair)}
    found = []
    for a, b, similarity in holding(ws, close):
        reason = _may_contradict(a, b, similarity) and clash(a.memory.text, b.memory.text)
        if reason:
            found.append(Contradiction(a.memory, b.memory, reason, similarity))
    return found


def _may_contradict(a: View, b: View, similarity: float) -> bool:
    if a.memory.kind in QUIET_KINDS or b.memory.kind in QUIET_KINDS or declared_compatible(a, b):
        return False
    return similarity >= _CLOSE or bool(_cited(a) & _cited(b))


def declared_compatible(a: View, b: View) -> bool:
    return any(
        event.data["value"].get("with") == other.record.id
        for view, other in ((a, b), (b, a))
        for event in view.record.annotations("compatible")
    )


def keep_both(ws: Workspace, a: View, b: View, reason: str | None) -> None:
    _require_two(a, b)
    if not declared_compatible(a, b):
        holder, named = (a, b) if edges.may_name(a, b) else (b, a)
        with writing(ws, holder.scope) as writer:
            data = {"name": "compatible", "value": {"with": named.record.id}, "reason": reason}
            writer.add("annotate", holder.record, data)
    edges.remove(ws, find(ws, a.memory.id), find(ws, b.memory.id), "contradicts")


def keep_one(ws: Workspace, kept: View, other: View, reason: str | None) -> None:
    _require_two(kept, other)
    # Across scopes the other is only forgotten: its readers may not see the one that is kept.
    same_place = (kept.scope, kept.record.collection) == (other.scope, other.record.collection)
    successor = kept.record.id if same_place else None
    changes.change(
        ws, [other.memory.id], lambda w, view: changes.retire(w, view, successor=successor, reason=reason)
    )


def _require_two(a: View, b: View) -> None:
    if a.number == b.number:
        raise InputError("Both ids name the same memory.", hint="Name the one to keep, then the other.")
    changes.require_active(a)
    changes.require_active(b)


def _cited(view: View) -> set[str]:
    return {str(link) for link in view.memory.links}
