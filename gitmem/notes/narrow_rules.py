"""Tells a rule about one part of a project from a rule for every task. In doubt, it is for every task."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from gitmem.notes.plan import Entry

_SPAN = re.compile(r"`(?:\./)?([\w.*{},/-]+)`")
_EVERY_TASK = re.compile(
    r"\b(every|each|any|all|before|after)( you| a| an| the| opening| making| starting)* "
    r"(commit|task|change|edit|pr|pull request|push|session|response|finish)(s|es|ting|ing)?\b",
    re.IGNORECASE,
)
_EVERYDAY_COMMAND = re.compile(r"\bcommands:|\brun( all| the)* (tests|test suite|linters?)\b", re.IGNORECASE)
_ONE_TASK = re.compile(
    r"\W*(when|how to|adding|creating|migrating|upgrading|releas(e|es|ing)|publishing|deploy(ing|ment)"
    r"|debugging|troubleshooting)\b",
    re.IGNORECASE,
)
# Every task touches these, so a heading or a rule that names one is no narrower for it.
_USUAL_FOLDERS = {
    "src",
    "lib",
    "app",
    "test",
    "tests",
    "docs",
    "scripts",
    "tools",
    "build",
    "code",
    "rules",
    "commands",
}


class Folders:
    """The folders of the repository. One with a name of the project, such as its package, is no subject."""

    def __init__(self, files: Iterable[str], project_names: Iterable[str] = ()) -> None:
        parents = {parent for file in files for parent in PurePosixPath(file).parents[:-1]}
        self._paths = {str(parent) for parent in parents}
        self._names = {parent.name.lower() for parent in parents if not str(parent).startswith(".")}
        self._names -= _USUAL_FOLDERS | _words(" ".join(project_names))

    def globs_in(self, text: str) -> tuple[str, ...]:
        """For the folders and the patterns that a text names."""
        paths = _paths_in(text)
        folders = [f"{path.rstrip('/')}/**" for path in paths if path.rstrip("/") in self._paths]
        return tuple(dict.fromkeys([*folders, *(path for path in paths if "*" in path)]))

    def is_subject_of(self, heading: str) -> bool:
        return bool(self._names & _words(heading))


def is_narrow(entry: Entry, folders: Folders) -> bool:
    if entry.item.globs:
        return True
    if _EVERY_TASK.search(entry.text):
        return False  # "Run `scripts/check.sh` before each commit"
    if _EVERYDAY_COMMAND.search(entry.text):
        return False  # "Run the tests with `scripts/test`": an agent needs that before it opens the file
    headings = entry.item.fact.headings if entry.item.fact else ()
    has_subject = any(_ONE_TASK.match(heading) or folders.is_subject_of(heading) for heading in headings)
    return bool(entry.files or _paths_in(entry.text) or has_subject)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w-]+", text.lower()))


def _paths_in(text: str) -> list[str]:
    """Code spans such as `web/ui/`, `api/app.py` and `*.sql`, but not `origin/main` or `src/`."""
    paths = (span for span in _SPAN.findall(text) if re.search(r"\w/$|/.*\.\w+$|\*\.\w|\w/\*|\w/.+/", span))
    return [path for path in paths if path.strip("/*") not in _USUAL_FOLDERS]
