"""What a model derives waits in the private store, outside recall, until someone accepts it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitmem.core import changes, stamps
from gitmem.core.lookup import Filter, find, listed
from gitmem.core.memory import Memory
from gitmem.core.saving import Draft, save
from gitmem.core.scopes import clean_scope
from gitmem.core.views import View, views
from gitmem.core.vocabulary import clean_label, clean_text
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.store.cache import queries
from gitmem.store.shapes import mismatch
from gitmem.upkeep import edges
from gitmem.upkeep.conflicts import contradictions
from gitmem.upkeep.conflicts.clashes import alike
from gitmem.upkeep.learning.lessons import Lesson, as_draft, read_lesson
from gitmem.upkeep.models.readers import Reader
from gitmem.upkeep.thinking.questions import (
    TASKS,
    VERDICTS,
    AnswerError,
    Question,
    mark_dreamt,
    read_answer,
    sources_for,
)
from gitmem.util.errors import InputError, SecretError, UnknownMemoryError
from gitmem.util.text import text_digest

LEARN = "learn"
_COLLECTION = "proposals"
_COMPARED_WITH = ("memories", "memories:history", _COLLECTION, f"{_COLLECTION}:retired")
_REWORDING = 0.8  # the cosine from which two texts may be one lesson
_SHAPE = {
    "task": frozenset([*TASKS, LEARN]),
    "model": str,
    "sources": [str],
    "digests": [str],
    "level?": str,
    "verdict?": frozenset(VERDICTS),
    "lesson?": dict,
    "learned_from?": [str],
}


class Proposal(NamedTuple):
    id: str
    short_id: str
    task: str  # distill, collide, judge or learn
    level: str | None  # fact, pattern, principle, insight or lesson
    verdict: str | None
    text: str
    model: str
    created: str
    sources: list[Memory]  # oldest first
    outdated: bool  # a source has changed or gone since
    lesson: dict[str, Any]  # its kind, links, guards and so on, as in a row of a batch
    learned_from: list[str]  # the sessions, commits or files that taught it


def propose(
    ws: Workspace, task: str, ids: Sequence[str], answer: dict[str, Any], model: str
) -> list[Proposal]:
    """File a model's answer. What only repeats a memory, or an earlier proposal, is dropped."""
    sources, said = sources_for(ws, task, ids), read_answer(task, answer)
    common = {
        "task": task,
        "model": clean_label(model, "model name"),
        "sources": [view.memory.id for view in sources],
        "digests": [stamps.text_stamp(view.memory) for view in sources],
    }
    with writing(ws, "private") as writer:
        if task == "judge":
            details = {**common, "verdict": said["verdict"]}
            writer.create(
                {"text": said.get("reason", said["verdict"]), "details": details}, collection=_COLLECTION
            )
        else:
            for digest, (level, text) in {text_digest(t): (name, t) for name, t in said.items()}.items():
                if not _with_digest(ws, digest):
                    writer.create(
                        {"text": text, "details": {**common, "level": level}}, collection=_COLLECTION
                    )
    if task == "collide":
        mark_dreamt(ws, sources)
    return [_proposal(ws, _named(ws, event.memory)) for event in writer.events]


def ask(ws: Workspace, question: Question, reader: Reader) -> list[Proposal]:
    """Put a question to a model, and file its answer."""
    answer = reader.answers(question.prompt, question.schema)[0]
    ws.cache.catch_up()
    try:
        return propose(ws, question.task, [memory.id for memory in question.sources], answer, reader.name)
    except AnswerError as error:
        raise reader.unusable(error.message) from None
    except SecretError:
        raise reader.unusable("It looks like a secret.") from None


def propose_lesson(ws: Workspace, lesson: Lesson, source: str, model: str) -> Proposal | None:
    """None if it is known: as a memory, as a rejected proposal, or as one that waits and now gains this source."""
    same = _saying_the_same(ws, lesson.text)
    with writing(ws, "private") as writer:
        if not same:
            details = {"task": LEARN, "model": clean_label(model, "model name"), "level": "lesson"}
            more = {"sources": [], "digests": [], "lesson": lesson.parts, "learned_from": [source]}
            writer.create({"text": lesson.text, "details": details | more}, collection=_COLLECTION)
        for view in filter(_is_waiting, same):
            sources = list(dict.fromkeys([*view.memory.details.get("learned_from", ()), source]))
            changes.edit(
                writer, view, view.memory.text, details=view.memory.details | {"learned_from": sources}
            )
    return None if same else _proposal(ws, _named(ws, writer.events[0].memory))


def _saying_the_same(ws: Workspace, text: str) -> list[View]:
    from gitmem.core.indexing import with_index  # It loads numpy, which the MCP server starts without.

    hits = with_index(ws, lambda index: index.similar(text, groups=_COMPARED_WITH, limit=5))
    close = views(ws, [hit.number for hit in hits if hit.score >= _REWORDING])
    exact = views(ws, _with_digest(ws, text_digest(text)))
    return exact or [view for view in close if alike(view.memory.text, text)]


def _with_digest(ws: Workspace, digest: str) -> list[int]:
    return queries.select(ws.cache, collection=None, retired=True, terms=[("text", [digest])])


def _is_waiting(view: View) -> bool:
    is_ours = (view.scope, view.record.collection, view.memory.state) == ("private", _COLLECTION, "active")
    return is_ours and not mismatch(view.memory.details, _SHAPE)


def inbox(ws: Workspace) -> list[Proposal]:
    """Lessons that several sources taught come first; otherwise the oldest."""
    found = listed(ws, Filter(scope="private", collection=_COLLECTION))
    waiting = [_proposal(ws, view) for view in reversed(found) if _is_waiting(view)]
    return sorted(waiting, key=lambda proposal: -max(len(proposal.learned_from), 1))


def accept(
    ws: Workspace,
    ids: Sequence[str],
    text: str | None = None,
    scope: str | None = None,
    parts: dict[str, Any] | None = None,
) -> list[Memory]:
    """Returns the memories that were saved, or that a verdict was about. `text` rewords; the rest is for lessons."""
    chosen = {view.number: view for view in (_named(ws, id) for id in ids)}.values()
    found = [_proposal(ws, view) for view in chosen]
    if text is not None:
        if len(found) != 1 or found[0].verdict:
            raise InputError(
                "A new text goes with one proposal, and no verdict.", hint="Accept that one by itself."
            )
        found = [found[0]._replace(text=clean_text(text))]
    for proposal in found:
        if proposal.outdated:
            raise InputError(
                f"A source of {proposal.short_id} has changed since it was proposed.",
                hint="Reject it, and ask again.",
            )
        if scope and proposal.task != LEARN:
            raise InputError(
                f"{proposal.short_id} is no lesson, so its scope follows from its sources.",
                hint="Name only lessons, or leave out the scope.",
            )
    results = _save_lessons(
        ws, [each for each in found if each.task == LEARN], clean_scope(scope), parts or {}
    )
    results += [memory for each in found if each.task != LEARN for memory in _carry_out(ws, each)]
    _close(ws, list(chosen), "accepted")
    return results


def reject(ws: Workspace, ids: Sequence[str]) -> list[Proposal]:
    chosen = [_named(ws, id) for id in ids]
    _close(ws, chosen, "rejected")
    return [_proposal(ws, view) for view in chosen]


def _carry_out(ws: Workspace, proposal: Proposal) -> list[Memory]:
    ids = [memory.id for memory in proposal.sources]
    sources = [find(ws, id) for id in ids]
    reason = f"{proposal.verdict or proposal.level}, by the model {proposal.model}"
    match proposal.verdict:
        case "contradiction":
            edges.add(ws, [(sources[1], "contradicts", sources[0])], reason)
        case "newer-state":
            contradictions.keep_one(ws, sources[1], sources[0], reason)
        case "compatible":
            contradictions.keep_both(ws, sources[0], sources[1], reason)
        case _:
            return [_save_derived(ws, proposal, sources)]
    return [find(ws, id).memory for id in ids]


def _save_lessons(
    ws: Workspace, found: list[Proposal], scope: str | None, parts: dict[str, Any]
) -> list[Memory]:
    """Each is read again, since code that it links may have gone. Where it was learned stays private."""
    by_scope: dict[str | None, list[Draft]] = {}
    for proposal in found:
        lesson = read_lesson(ws, proposal.lesson | parts | {"text": proposal.text})
        if parts and lesson.lost:
            raise InputError(f"Nothing was saved: {lesson.lost[0]}", hint="Correct that, or leave it out.")
        draft, proposed_scope = as_draft(ws, lesson)
        by_scope.setdefault(scope or proposed_scope, []).append(
            draft._replace(details={"model": proposal.model})
        )
    return [saved.view.memory for name, drafts in by_scope.items() for saved in save(ws, drafts, name)]


def _save_derived(ws: Workspace, proposal: Proposal, sources: list[View]) -> Memory:
    shared = [tag for tag in sources[0].memory.tags if tag in sources[-1].memory.tags]
    details = {
        "model": proposal.model,
        "level": proposal.level,
        "sources": [view.memory.id for view in sources],
    }
    draft = Draft(proposal.text, tags=shared, details=details)
    saved = save(ws, [draft], edges.narrowest_scope(sources))[0].view
    edges.add(ws, [(saved, "derived-from", source) for source in sources])
    return find(ws, saved.memory.id).memory


def _close(ws: Workspace, chosen: Sequence[View], reason: str) -> None:
    ids = [view.memory.id for view in chosen]
    changes.change(ws, ids, lambda writer, view: changes.retire(writer, view, reason=reason))


def _named(ws: Workspace, id: str) -> View:
    try:
        view = find(ws, f"{_COLLECTION}#" + id.strip("[] ").removeprefix(f"{_COLLECTION}#"))
    except UnknownMemoryError:
        view = None
    if view is None or view.scope != "private" or mismatch(view.memory.details, _SHAPE):
        raise UnknownMemoryError(f"There is no proposal {id[:60]}", hint="`git mem inbox` lists them.")
    if view.memory.state != "active":
        raise InputError(
            f"{view.memory.short_id} was already {view.memory.reason or 'forgotten'}.",
            hint=f"`git mem restore {view.memory.short_id}` puts it back in the inbox.",
        )
    return view


def _proposal(ws: Workspace, view: View) -> Proposal:
    memory, details = view.memory, view.memory.details
    bare = [id.rpartition("#")[2] for id in details["sources"]]
    known = edges.by_id(ws, bare)
    sources = [known[id].memory for id in bare if id in known]
    judged = details["task"] == "judge"
    is_current = len(sources) == len(details["digests"]) and all(
        stamps.is_current(ws, source, stamp) and (judged or not source.withheld)
        for source, stamp in zip(sources, details["digests"], strict=True)
    )
    return Proposal(
        memory.id,
        memory.short_id,
        details["task"],
        details.get("level"),
        details.get("verdict"),
        memory.text,
        details["model"],
        memory.created,
        sources,
        not is_current,
        details.get("lesson") or {},
        details.get("learned_from") or [],
    )
