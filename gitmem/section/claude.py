"""Claude Code reads AGENTS.md only while it has no file of its own, or through an import in that file."""

import posixpath
import re
from pathlib import Path

from gitmem.section.entry import SectionError
from gitmem.section.escaping import CODE_SPAN
from gitmem.section.files import decode, on_disk
from gitmem.section.markers import FILE, closed_fences, newline_of, opens_section, with_gap
from gitmem.section.pointer import has_pointer

_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def with_import(root: Path, section_path: str, *, create: bool) -> dict[str, str]:
    """The file to write, if Claude Code would not see the section otherwise."""
    texts = _own_files(root, section_path)
    if texts is None or not (texts or create):
        return {}
    if any(_imports(path, text, section_path) for path, text in texts.items()):
        return {}
    path, text = next(iter(texts.items()), (_FILES[0], ""))
    newline, name = newline_of(text), posixpath.relpath(FILE, posixpath.dirname(path) or ".")
    return {path: f"{with_gap(text, newline)}@{name}{newline}"}


def _own_files(root: Path, section_path: str) -> dict[str, str] | None:
    """Claude Code's files, by path. None if one is the section's own file, or is not ours to change."""
    texts = {}
    for name in _FILES:
        try:
            path, content = on_disk(root)(name)
        except SectionError:
            return None  # It leads out of the repository.
        if path == section_path or (content is None and (root / name).is_symlink()):
            return None
        if content is not None:
            if _is_same_file(root / path, root / section_path):
                return None
            texts[path] = decode(path, content)
    return texts


def _is_same_file(one: Path, other: Path) -> bool:
    return other.exists() and one.samefile(other)


def _imports(path: str, text: str, section_path: str) -> bool:
    """Or holds a copy of the section, which an import would double."""
    if opens_section(text) or has_pointer(text):
        return True
    rows = text.split("\n")
    fenced = {number for fence in closed_fences(rows) for number in fence}
    prose = "\n".join(row for number, row in enumerate(rows) if number not in fenced)
    prose = CODE_SPAN.sub("", _COMMENT.sub("", prose))
    named = (name.rstrip(".,;:)") for name in re.findall(r"(?<![^\s\ufeff])@(\S+)", prose))
    folder = posixpath.dirname(path)
    return any(posixpath.normpath(posixpath.join(folder, name)) in (FILE, section_path) for name in named)
