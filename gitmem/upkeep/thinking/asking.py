"""Puts questions to the user's endpoint, and files its answers as proposals."""

from collections.abc import Iterator, Sequence

from gitmem.core.workspace import Workspace
from gitmem.upkeep.thinking.endpoint import configured
from gitmem.upkeep.thinking.proposals import Proposal, propose
from gitmem.upkeep.thinking.questions import AnswerError, Question, parse_reply
from gitmem.util.errors import SecretError


def ask_endpoint(ws: Workspace, questions: Sequence[Question]) -> Iterator[list[Proposal]]:
    """Each question's proposals, as they are filed. The first failure ends it, and stores nothing."""
    endpoint = configured(ws.repo)
    for done, asked in enumerate(questions):
        if ws.progress:
            ws.progress(f"Asking {endpoint.model}", done, len(questions))
        try:
            answer = parse_reply(endpoint.ask(asked.prompt, asked.schema))
            ws.cache.catch_up()
            filed = propose(ws, asked.task, [memory.id for memory in asked.sources], answer, endpoint.model)
        except (AnswerError, SecretError) as error:
            why = error.message if isinstance(error, AnswerError) else "It looks like a secret."
            raise endpoint.error(
                f"gave an answer that cannot be used. {why.rstrip('.')}", "Try again, or use a larger model."
            ) from None
        yield filed
    if ws.progress and questions:
        ws.progress(f"Asking {endpoint.model}", len(questions), len(questions))
