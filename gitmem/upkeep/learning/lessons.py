"""A lesson is a row of a batch that a model wrote. It keeps the parts that could be saved, and loses the rest."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gitmem.core import saving
from gitmem.core.batch import read_row
from gitmem.core.scopes import clean_scope
from gitmem.core.vocabulary import clean_text
from gitmem.core.workspace import Workspace
from gitmem.util.errors import InputError
from gitmem.util.text import one_line

# Not `key` and `replaces`: accepting a lesson must not retire a memory. Guards come last, since links bound them.
_LISTS = ("files", "globs", "tags", "on_command", "on_code")
_PARTS = ("scope", "kind", "when", "until", *_LISTS)


class Lesson(NamedTuple):
    text: str
    parts: dict[str, Any]  # by the names in `_PARTS`; paths count from the repository's root
    lost: list[str]  # why, for each part that was left out


def read_lesson(ws: Workspace, written: Mapping[str, Any]) -> Lesson:
    """Raises InputError if the text itself cannot be saved."""
    given = {name.strip().lower(): value for name, value in written.items() if value}
    lesson = Lesson(clean_text(read_row({"text": given.pop("text", None)})["text"]), {}, [])
    saving.check(ws, *as_draft(ws, lesson))
    lesson.lost.extend(f"a lesson has no {one_line(name, 40)}." for name in given if name not in _PARTS)
    for name, value in _one_by_one(given):
        parts = lesson.parts | {name: [*lesson.parts.get(name, ()), value] if name in _LISTS else value}
        try:
            saving.check(ws, *as_draft(ws, lesson._replace(parts=parts)))
            lesson = lesson._replace(parts=parts)
        except InputError as error:
            lesson.lost.append(f"its {name} cannot be used. {error.message}")
    return lesson


def as_draft(ws: Workspace, lesson: Lesson) -> tuple[saving.Draft, str | None]:
    """With its scope. "team" is no choice of the model's: it leaves the scope to the user's setting."""
    fields = read_row(
        {name: value for name, value in lesson.parts.items() if name != "scope"} | {"text": lesson.text}
    )
    fields["files"] = [os.path.join(ws.repo.root or "", file) for file in fields.get("files", ())]
    scope = clean_scope(str(lesson.parts.get("scope", "")))
    return saving.Draft(**fields), None if scope == "team" else scope


def _one_by_one(given: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name in filter(given.__contains__, _PARTS):
        is_list = name in _LISTS and isinstance(given[name], list)
        for value in given[name] if is_list else [given[name]]:
            yield name, value
