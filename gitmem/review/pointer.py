"""The block in AGENTS.md: a pointer to the folder, and the pinned memories. It is generated, and never read back."""

import html
import re
from collections.abc import Iterable

from gitmem.markdown.own_block import is_closed, own_blocks, rows
from gitmem.review.layout import FOLDER
from gitmem.review.memory_file import CONFLICT, MemoryFile, id_of, without_lines
from gitmem.util.errors import InputError
from gitmem.util.text import printable

SIGN = "gitmem:folder"
CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_TITLE = "# Notes for agents\n"
_POINTER = f"""\
<!-- {SIGN} -->

## Project memory

Facts about this project are in `{FOLDER}/`, one to a file.
Ask `git mem recall` for them: it withholds those whose code has changed.
Without gitmem, search that folder, and check each fact against the code.
"""
_PINNED = f"""\
Pinned facts follow. To change one, edit its file in `{FOLDER}/`.

<!-- markdownlint-disable -->
"""
_AFTER_PINNED = "<!-- markdownlint-restore -->\n"
_END = f"<!-- /{SIGN} -->\n"
# What a search for the block, or a client's `@path` import, would act on, even in code.
_ANYWHERE = r"<(?=!--)|(?<=--)>|(?<=\s)@"
_IN_CODE = re.compile(_ANYWHERE)
_IN_PROSE = re.compile(rf"{_ANYWHERE}|&(?=#?\w+;)|<(?=[A-Za-z/!?]|[^\s<>]{{0,64}}@)|(?<![^\W_])@|(?<=\])\(|`")
_PINNED_LINE = re.compile(r"^\s*[-*+] +\\?\[([0-9a-f]{16})\\?\](.*(?:\n(?![-*+<=>|]|\s*$).*)*)", re.MULTILINE)
_FORMATTING = re.compile(r"^\s*[-+] |[\s\\*_]", re.MULTILINE)


def has_pointer(text: str) -> bool:
    found = rows(text) if SIGN in text else []
    return any(SIGN in found[block.start] for block in own_blocks(found))


def with_pointer(text: str, pinned: Iterable[MemoryFile]) -> str:
    """All other text keeps its bytes. So does a block that says the same, whatever a formatter did to it."""
    lines = "".join(sorted(f"- [{id_of(file.path)}] {line(file)}\n" for file in pinned))
    newline = newline_of(text)
    parts = [_POINTER, _PINNED, lines, _AFTER_PINNED, _END] if lines else [_POINTER, _END]
    block = "\n".join(parts).replace("\n", newline)
    found = rows(text)
    blocks = own_blocks(found)
    if not blocks:
        return with_gap(text if text.strip("\ufeff \r\n") else text + _TITLE) + block
    if not is_closed(found, blocks[-1]):
        raise InputError(
            f"gitmem's text in the agents' file has no closing comment (see line {blocks[-1].start + 1}).",
            hint="Delete that text with its opening comment, and run `git mem sync --folder`.",
        )
    old = "".join(found[number] for each in blocks for number in each)
    if len(blocks) == 1 and SIGN in old and not CONFLICT.search(old) and _pins(old) == _pins(block):
        return text
    kept = ["" if any(number in each for each in blocks) else row for number, row in enumerate(found)]
    kept[blocks[0].start] = "\ufeff" * old.startswith("\ufeff") + block
    return "".join(kept)


def pinned_lines(text: str) -> list[tuple[str, str]]:
    """The id and the rest of each, as they stand."""
    found = rows(text)
    return _PINNED_LINE.findall("".join(found[number] for block in own_blocks(found) for number in block))


def line(file: MemoryFile) -> str:
    links = ", ".join(f"`{link.replace('`', '')}`" for link in dict.fromkeys(map(without_lines, file.links)))
    notes = "; ".join(filter(None, [file.labels["kind"], links]))
    return _inert(f"{file.text} ({notes})")


def is_line_of(written: str, text: str) -> bool:
    return gist(written).startswith(gist(_inert(text)) + "(")


def gist(markdown: str) -> str:
    """Without what a formatter changes: it wraps lines, and turns `__init__` into `**init**` and `*` into `\\*`."""
    return _FORMATTING.sub("", html.unescape(markdown)).lstrip("\ufeff")


def with_gap(text: str) -> str:
    """`text`, ready for a new paragraph."""
    newline = newline_of(text)
    if not text.lstrip("\ufeff") or text.endswith(newline * 2):
        return text
    return text + newline if text.endswith("\n") else text + newline * 2


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _pins(block: str) -> list[tuple[str, str]]:
    return [(id, gist(rest)) for id, rest in _PINNED_LINE.findall(block)]


def _inert(text: str) -> str:
    """One line of Markdown that links, imports and hides nothing."""

    def entity(found: re.Match[str]) -> str:
        return f"&#{ord(found[0])};"

    text, parts, position = text.replace("\n", "↵"), [], 0
    for span in CODE_SPAN.finditer(text):
        parts += [_IN_PROSE.sub(entity, text[position : span.start()]), _IN_CODE.sub(entity, span[0])]
        position = span.end()
    return printable("".join([*parts, _IN_PROSE.sub(entity, text[position:])]))
