"""Puts a question to a model, and files its answer as proposals."""

from gitmem.core.workspace import Workspace
from gitmem.upkeep.models.readers import Reader
from gitmem.upkeep.thinking.proposals import Proposal, propose
from gitmem.upkeep.thinking.questions import AnswerError, Question
from gitmem.util.errors import SecretError


def ask(ws: Workspace, question: Question, reader: Reader) -> list[Proposal]:
    answer = reader.answers(question.prompt, question.schema)[0]
    ws.cache.catch_up()
    try:
        return propose(ws, question.task, [memory.id for memory in question.sources], answer, reader.name)
    except AnswerError as error:
        raise reader.unusable(error.message) from None
    except SecretError:
        raise reader.unusable("It looks like a secret.") from None
