"""Thinking with a model. The calling agent or the user's endpoint answers; either way, the inbox decides."""

from collections.abc import Iterator, Sequence
from typing import Any

from gitmem.core.memory import Memory
from gitmem.errors import SecretError
from gitmem.features.thinking import proposals, subjects
from gitmem.features.thinking.proposals import Proposal
from gitmem.features.thinking.questions import AnswerError, Question, parse_reply
from gitmem.memories import Memories, current


def question(memories: Memories, task: str, *ids: str) -> Question:
    """What to ask a model: `distill` one memory, or `collide` or `judge` two."""
    with current(memories) as ws:
        return subjects.question(ws, task, ids)


def dreams(memories: Memories, most: int = 3, *, scope: str | None = None) -> list[Question]:
    """`collide` questions on related pairs that were never answered."""
    with current(memories) as ws:
        return subjects.dreams(ws, most, scope)


def propose(
    memories: Memories, task: str, ids: Sequence[str], answer: dict[str, Any], *, model: str
) -> list[Proposal]:
    """File a model's answer. The list is empty when nothing new follows."""
    with current(memories) as ws:
        return proposals.propose(ws, task, ids, answer, model)


def require_endpoint(memories: Memories) -> None:
    from gitmem.features.thinking.endpoint import configured

    with current(memories) as ws:
        configured(ws.repo)


def ask_endpoint(memories: Memories, questions: Sequence[Question]) -> Iterator[list[Proposal]]:
    """Each question's proposals, as they are filed. The first failure ends it, and stores nothing."""
    from gitmem.features.thinking.endpoint import configured

    with current(memories) as ws:
        endpoint, progress = configured(ws.repo), ws.progress
    for done, asked in enumerate(questions):
        if progress:
            progress(f"Asking {endpoint.model}", done, len(questions))
        try:
            answer = parse_reply(endpoint.ask(asked.prompt, asked.schema))
            filed = propose(memories, asked.task, [m.id for m in asked.sources], answer, model=endpoint.model)
        except (AnswerError, SecretError) as error:
            why = error.message if isinstance(error, AnswerError) else "It looks like a secret."
            raise endpoint.error(
                f"gave an answer that cannot be used. {why.rstrip('.')}", "Try again, or use a larger model."
            ) from None
        yield filed
    if progress and questions:
        progress(f"Asking {endpoint.model}", len(questions), len(questions))


def inbox(memories: Memories) -> list[Proposal]:
    """Oldest first."""
    with current(memories) as ws:
        return proposals.inbox(ws)


def accept(memories: Memories, *ids: str) -> list[Memory]:
    """Returns the memories that were saved, or that a verdict was about."""
    with current(memories) as ws:
        return proposals.accept(ws, ids)


def reject(memories: Memories, *ids: str) -> list[Proposal]:
    with current(memories) as ws:
        return proposals.reject(ws, ids)
