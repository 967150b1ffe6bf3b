"""One query over every listed repository, each judged by its own checkout."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.core.recall import Recall
from gitmem.core.render.memory import COMMANDS
from gitmem.core.render.recall import recalled
from gitmem.git.repository import Repository
from gitmem.sharing import projects
from gitmem.sharing.projects import Project
from gitmem.util.errors import GitmemError, InputError, NoRepositoryError
from gitmem.util.text import one_line


class RecallEverywhere(NamedTuple):
    found: list[tuple[Project, Recall]]  # the project with the best match first
    notices: list[str]

    def as_json(self) -> dict[str, Any]:
        merged: dict[str, list[Any]] = {"memories": [], "withheld": []}
        for project, recall in self.found:
            document = recall.as_json()
            for key, rows in merged.items():
                rows += [{**row, "project": project.name} for row in document[key]]
        merged["memories"].sort(key=lambda row: -row["score"])
        return {**merged, "notice": "\n".join(self.notices) or None}

    def text(self, *, full: bool = False, why: bool = False) -> str:
        blocks = [
            one_line(f"{project.name} ({project.path}):")
            + "\n"
            + recalled(recall, COMMANDS, full=full, why=why)
            for project, recall in self.found
        ]
        return "\n\n".join([*(blocks or ["No memory fits, in any project."]), *self.notices])


def recall_all(ask: Callable[[Path], Recall], limit: int) -> RecallEverywhere:
    """Keep the `limit` best of all the answers to `ask`. One damaged repository does not hold the others."""
    answers: list[tuple[Project, Recall]] = []
    notices = []
    for project in _searched():
        if not project.exists:
            notices.append(f"{project.name} is gone. To drop it: git mem projects remove {project.name}")
            continue
        try:
            recall = ask(project.path)
        except GitmemError as error:
            notices.append(f"{project.name} was not searched. {error.message}")
            if isinstance(error, InputError) and not answers:
                raise  # The query is at fault, not the project.
        else:
            answers.append((project, recall))
            notices += [recall.notice] if recall.notice else []
    return RecallEverywhere(
        list(_best(answers, limit)), [one_line(notice) for notice in dict.fromkeys(notices)]
    )


def _searched() -> list[Project]:
    """This checkout comes first, listed or not, and stands in for the main one of its repository."""
    listed, root = projects.listed(), None
    with suppress(NoRepositoryError):
        root = Repository.discover().root
    if root is None:
        if not listed:
            raise InputError("No project is listed.", hint="Add one with `git mem projects add PATH`.")
        return listed
    main = projects.main_checkout(root)
    name = next((project.name for project in listed if project.path == main), main.name)
    return [Project(name, root, True), *(project for project in listed if project.path != main)]


def _best(answers: list[tuple[Project, Recall]], limit: int) -> Iterator[tuple[Project, Recall]]:
    """User memories are in every project, and a team's in each of its clones: each shows once."""
    home: dict[str, Project] = {}
    scores: dict[str, float] = {}
    for project, recall in answers:
        for id, match in recall.matches.items():
            home.setdefault(id, project)
            scores.setdefault(id, match.score)
    best = sorted(scores, key=lambda id: -scores[id])[:limit]
    order = list(dict.fromkeys([*(home[id] for id in best), *(project for project, _ in answers)]))
    for project, recall in sorted(answers, key=lambda answer: order.index(answer[0])):
        kept = [memory for memory in recall.memories if memory.id in best and home[memory.id] == project]
        if kept or recall.withheld:
            yield project, recall._replace(memories=kept, notice=None, outside=None)
