"""Answers a query with what holds in this checkout, and names what does not."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from gitmem.core import usage
from gitmem.core.indexing import with_index
from gitmem.core.lookup import Filter, select
from gitmem.core.memory import Memory
from gitmem.core.views import View, in_full, views
from gitmem.core.vocabulary import QUIET_KINDS
from gitmem.core.workspace import Workspace
from gitmem.review.standing import NOT_MERGED, is_hidden
from gitmem.search.index import CUTOFF, SearchHit
from gitmem.search.terms import terms
from gitmem.store.cache import queries
from gitmem.util import limits
from gitmem.util.documents import to_json
from gitmem.util.errors import InputError

_MOST_EXAMINED = 4096
_SPARE = 4  # hits beyond the limit, which the files at hand may lift into it
_SHARE_OF_BEST = 0.55  # of the best score, which the other results need
_RUNNER_UP = 0.7 * CUTOFF  # the least that they need
_STRONG = 0.8  # of the best score. A weaker result is seldom the answer.
_AT_HAND = 0.05  # added for a link to a file that is being worked on


class Match(NamedTuple):
    score: float  # what the cut-off judges
    parts: dict[str, float]  # they add up to the score, and to what then only changes the order
    span: tuple[int, int]  # the part of the memory's text that matched
    opened: bool  # it was opened after this query before


class Recall(NamedTuple):
    memories: list[Memory]  # best first
    withheld: list[Memory]  # they match, but their code has changed
    left_out: dict[str, int]  # matches of the kinds that are shown only on request
    notice: str | None
    matches: dict[str, Match]  # by id, for `memories`
    changes: dict[str, list[str]]  # by id, if the best match is withheld: a few lines of the code's diff
    outside: Memory | None = None  # a better match, which the kind, tags or files filtered out
    best_withheld: float = 0.0  # the highest score among those that are withheld
    not_merged: int = 0  # matches that review keeps back

    def as_json(self) -> dict[str, Any]:
        def scored(memory: Memory) -> dict[str, Any]:
            score, parts, _, opened = self.matches[memory.id]
            why = {name: round(part, 3) for name, part in parts.items()}
            return {**to_json(memory), "score": round(score, 3), "why": why, "opened": opened}

        return {
            "memories": [scored(memory) for memory in self.memories],
            "withheld": [
                {"id": m.id, "reason": m.reason, "links": m.links, "diff": self.changes.get(m.id, [])}
                for m in self.withheld
            ],
            "left_out": self.left_out,
            "not_merged": self.not_merged,
            "outside": self.outside,
            "notice": self.notice,
        }


class _Search(NamedTuple):
    ws: Workspace
    query: str
    all: bool
    as_of: str | None
    min_score: float | None
    opened: list[str]


def recall(
    ws: Workspace,
    query: str,
    filter: Filter,
    *,
    limit: int,
    all: bool = False,
    as_of: str | None = None,
    min_score: float | None = None,
    learn: bool = True,
) -> Recall:
    """Without `learn`, the query is not logged, and what was opened after it before does not count."""
    query = _checked(query, limit, min_score)
    search = _Search(
        ws, query, all, as_of, min_score, _opened_after(ws, query) if learn and not as_of else []
    )
    found = _answer(search, filter, limit)
    wider = filter._replace(kind=None, tags=(), files=())
    if filter.kind or filter.tags or filter.files:
        found = found._replace(outside=_better(found, _answer(search, wider, 1)))
    if learn and not (all or as_of):
        usage.record_recall(ws, query, [memory.id for memory in found.memories])
    return found


def best_numbers(ws: Workspace, query: str, limit: int) -> list[int]:
    """The records that match well, retired ones too, by score. It reads none of them, so it is quick for many."""
    query = _checked(query, limit, None)
    groups = _groups(_Search(ws, query, True, None, None, []), "memories")
    hits = with_index(ws, lambda index: index.search(query, groups=groups, limit=limit))
    least = max(CUTOFF, _STRONG * max((hit.score for hit in hits), default=0))
    return [hit.number for hit in hits if hit.score >= least]


def _checked(query: str, limit: int, min_score: float | None) -> str:
    query = query.encode(errors="replace").decode().strip()
    if not query:
        raise InputError("The query is empty.", hint="Ask a question, or list the memories instead.")
    limits.require_within(len(query), limits.TEXT_CHARACTERS, "characters in the query", hint="Shorten it.")
    if limit < 1:
        raise InputError(f"The limit is {limit}.", hint="Ask for one memory or more.")
    limits.require_within(
        limit, limits.RESULTS, "results asked for", hint="`git mem list` shows every memory."
    )
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"The minimum score is {min_score}.", hint=f"Use 0 to 1; the default is {CUTOFF}.")
    return query


def _answer(search: _Search, filter: Filter, limit: int) -> Recall:
    shown, matches, passed_over = _gather(search, filter, limit + _SPARE)
    not_merged = [score for view, score in passed_over if view.memory.reason == NOT_MERGED]
    passed_over = [(view, score) for view, score in passed_over if view.memory.reason != NOT_MERGED]
    best = max((match.score for match in matches.values()), default=0)
    best_withheld = max((score for view, score in passed_over if view.memory.withheld), default=0)
    least = _least(search, best, max(best, best_withheld))
    shown = [
        m for m in _ordered(search, shown, matches) if matches[m.id].score >= least or matches[m.id].opened
    ]
    found = Recall(
        shown[:limit], [], {}, search.ws.index.notice, {m.id: matches[m.id] for m in shown[:limit]}, {}
    )
    for view, score in _would_be_results(search, found, passed_over, limit):
        _mention(search.ws, found, view, filter, is_best=score > best and not found.withheld)
    found = found._replace(
        best_withheld=best_withheld, not_merged=sum(score >= least for score in not_merged)
    )
    return _without_fillers(found, limit) if search.min_score is None else found


def strong_results(found: Recall) -> list[Memory]:
    """The first result, and any that match nearly as well as the best, which may be withheld."""
    least = _STRONG * max([found.best_withheld, *(match.score for match in found.matches.values())])
    return found.memories[:1] + [m for m in found.memories[1:] if found.matches[m.id].score >= least]


def _without_fillers(found: Recall, limit: int) -> Recall:
    """A withheld memory keeps its place, unless a strong result needs it."""
    kept = {m.id for m in found.memories[: max(limit - len(found.withheld), 0)] + strong_results(found)}
    memories = [memory for memory in found.memories if memory.id in kept]
    return found._replace(memories=memories, matches={m.id: found.matches[m.id] for m in memories})


def _would_be_results(
    search: _Search, found: Recall, passed_over: list[tuple[View, float]], limit: int
) -> list[tuple[View, float]]:
    """Those that were passed over, but score well enough to have had a place among the results."""
    scores = [match.score for match in found.matches.values()] + [score for _, score in passed_over]
    scores = sorted(scores, reverse=True)[:limit] or [0]
    least = (
        max(CUTOFF, _least(search, scores[0], scores[0])) if search.min_score is None else search.min_score
    )
    return [(view, score) for view, score in passed_over if score >= max(least, scores[-1])]


def _gather(
    search: _Search, filter: Filter, wanted: int
) -> tuple[list[Memory], dict[str, Match], list[tuple[View, float]]]:
    """The best memories that may be shown, how each matched, and the withheld or quiet ones among them."""
    shown: list[Memory] = []
    matches: dict[str, Match] = {}
    passed_over: list[tuple[View, float]] = []
    for view, hit in _candidates(search, filter, wanted):
        memory = view.memory
        if _is_out_of_sight(search, memory):
            continue
        if not search.all and (memory.withheld or _is_quiet(memory, filter)):
            passed_over.append((view, hit.score))
            continue
        parts = hit.parts | ({"files": _AT_HAND} if _is_at_hand(search.ws, search.query, memory) else {})
        matches[memory.id] = Match(hit.score, parts, _span(view, hit), memory.id in search.opened)
        shown.append(memory)
        if len(shown) == wanted:
            break
    return shown, matches, passed_over


def _is_out_of_sight(search: _Search, memory: Memory) -> bool:
    """Hidden until approved, retired, or about another branch's code: a reply does not even mention it."""
    if memory.reason == NOT_MERGED and not search.all:
        return False  # It is counted.
    absent = memory.state != "active" or memory.freshness == "elsewhere"
    return is_hidden(search.ws, memory) or (absent and not search.all)


def _is_quiet(memory: Memory, filter: Filter) -> bool:
    return memory.kind in QUIET_KINDS and not filter.kind


def _ordered(search: _Search, shown: list[Memory], matches: dict[str, Match]) -> list[Memory]:
    """What was opened before comes first, and the rest by score, less a little for going unused."""
    for memory, nudge in zip(shown, usage.nudges(search.ws, shown), strict=True):
        if nudge < 1 and not search.as_of:
            matches[memory.id].parts["age"] = (nudge - 1) * matches[memory.id].score
    return sorted(shown, key=lambda m: (not matches[m.id].opened, -sum(matches[m.id].parts.values())))


def _least(search: _Search, best: float, best_of_all: float) -> float:
    """The lowest score worth showing. The best match that can be shown decides whether anything fits at all."""
    if search.min_score is not None:
        return search.min_score
    if best < CUTOFF:
        return CUTOFF
    # Beside a strong match, a weak one only costs the reader time.
    return _RUNNER_UP if search.all else max(_RUNNER_UP, best_of_all * _SHARE_OF_BEST)


def _mention(ws: Workspace, found: Recall, view: View, filter: Filter, *, is_best: bool) -> None:
    """Tell of a match that is not shown."""
    memory = view.memory
    if _is_quiet(memory, filter):
        found.left_out[memory.kind] = found.left_out.get(memory.kind, 0) + 1
        return
    found.withheld.append(in_full(ws, view.number).memory if memory.freshness == "stale" else memory)
    if is_best:
        found.changes[memory.id] = (ws.guest_judge(view.scope) or ws.judge).changed_lines(memory.links)


def _candidates(search: _Search, filter: Filter, wanted: int) -> Iterator[tuple[View, SearchHit]]:
    """What was opened before, then the rest by score. It searches deeper for as long as the caller reads."""
    ws, groups, allowed = search.ws, _groups(search, filter.collection), _allowed(search, filter)
    floor = _RUNNER_UP if search.min_score is None else search.min_score
    opened = _opened_numbers(search, allowed)

    def hits_among(numbers: Collection[int] | None, limit: int) -> list[SearchHit]:
        return with_index(
            ws, lambda index: index.search(search.query, groups=groups, allowed=numbers, limit=limit)
        )

    seen: set[int] = set()
    while True:
        ranked = [hit for hit in hits_among(allowed, wanted) if hit.score >= floor or hit.number in opened]
        exhausted = len(ranked) < wanted or wanted >= _MOST_EXAMINED
        missing = opened - {hit.number for hit in ranked} - seen
        if missing:
            ranked += hits_among(missing, len(missing))
        hits: dict[int, SearchHit] = {}
        for hit in ranked:
            hits.setdefault(abs(hit.number), hit)
        numbers = sorted((number for number in hits if number not in seen), key=lambda n: n not in opened)
        seen.update(numbers)
        for view in views(ws, numbers, as_of=search.as_of):
            yield view, hits[view.number]
        if exhausted:
            return
        wanted = min(wanted * 4, _MOST_EXAMINED)


def _groups(search: _Search, collection: str) -> list[str]:
    groups = [collection, *(f"{collection}:{kind}" for kind in QUIET_KINDS)]
    if search.all or search.as_of:
        groups.append(f"{collection}:retired")
    if search.as_of:
        groups.append(f"{collection}:earlier")
    return groups


def _opened_numbers(search: _Search, allowed: set[int] | None) -> set[int]:
    numbers = set(queries.numbers_of(search.ws.cache, (id.rpartition("#")[2] for id in search.opened)))
    return numbers if allowed is None else numbers & allowed


def _allowed(search: _Search, filter: Filter) -> set[int] | None:
    """The documents that the filter and the date let through; None for all."""
    if not (any(filter._replace(collection="")) or search.as_of):
        return None
    numbers = set(select(search.ws, filter, retired=True, guests=True))
    if not search.as_of:
        return numbers
    older = numbers.intersection(queries.created_by(search.ws.cache, search.as_of))
    return older | {-number for number in older}


def _better(filtered: Recall, unfiltered: Recall) -> Memory | None:
    named = {memory.id for memory in (*filtered.memories, *filtered.withheld)}
    best = max((match.score for match in filtered.matches.values()), default=0)
    others = (m for m in unfiltered.memories if m.id not in named and unfiltered.matches[m.id].score > best)
    return next(others, None)


def _span(view: View, hit: SearchHit) -> tuple[int, int]:
    """The hit's span in the text that this checkout shows, which may be one of several that are indexed."""
    offset = hit.text.find(view.memory.text)
    start, end = (edge - offset for edge in hit.span)
    return (start, end) if offset >= 0 and 0 <= start < len(view.memory.text) else (0, 0)


def _opened_after(ws: Workspace, query: str) -> list[str]:
    """The ids that were opened the last time someone asked this, in any order or inflection of its words."""
    asked = _gist(query)
    for earlier, answers in usage.answered_queries(ws):
        if _gist(earlier) == asked:
            return list(json.loads(answers))
    return []


def _is_at_hand(ws: Workspace, query: str, memory: Memory) -> bool:
    """Whether it links to a file that the query names, that is being edited, or that is in this subfolder."""
    root = ws.repo.root
    if not root or memory.is_foreign:
        return False
    for name in memory.paths_now:
        path = root / name
        if (path.suffix and path.name in query) or (ws.cwd != root and path.is_relative_to(ws.cwd)):
            return True
        # Git rewrites its index at each checkout and commit. Asking `git status` would start a process.
        with suppress(OSError):
            if os.lstat(path).st_mtime_ns > os.stat(ws.repo.index_file).st_mtime_ns:
                return True
    return False


@lru_cache(maxsize=2048)
def _gist(query: str) -> frozenset[str]:
    return frozenset(terms(query) or query.lower().split())
