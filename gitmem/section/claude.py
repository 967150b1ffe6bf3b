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
    texts = {}
    for name in _FILES:
        try:
            path, content = on_disk(root)(name)
        except SectionError:
            return {}  # It leads out of the repository, so it is not ours to change.
        if path == section_path or (content is None and (root / name).is_symlink()):
            return {}
        if content is not None:
            texts[path] = decode(path, content)
    if any(_is_same_file(root / path, root / section_path) for path in texts):
        return {}
    if any(_imports(path, text, section_path) for path, text in texts.items()) or not (texts or create):
        return {}
    path, text = next(iter(texts.items()), (_FILES[0], ""))
    newline = newline_of(text)
    return {
        path: f"{with_gap(text, newline)}@{posixpath.relpath(FILE, posixpath.dirname(path) or '.')}{newline}"
    }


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
