"""Makes any text one inert line of Markdown, and back.

Backslashes are never ours, so paths and patterns read as they were written.
"""

import re

from gitmem.util.text import is_hidden

_NEWLINE = "↵"
CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)", re.DOTALL)
# What our own reading, a search for the markers, or a client's `@path` import would act on, even in code.
_ANYWHERE = rf"{_NEWLINE}|&(?=#\d|lt;|gt;|amp;)|<(?=!--|U\+)|(?<=--)>|(?<=\s)@|\((?=\w+[;:,] *`)"
_IN_CODE = re.compile(_ANYWHERE)
_IN_PROSE = re.compile(
    rf"{_ANYWHERE}|&(?=#?\w+;)|<(?=[A-Za-z/!?]|[^\s<>]{{0,64}}@)|(?<![^\W_])@|(?<=\])\(|`",
)
_NAMED = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_SPELT = {name: character for character, name in _NAMED.items()} | {_NEWLINE: "\n"}
_ESCAPE = re.compile(rf"{_NEWLINE}|&(?:lt|gt|amp);|&#([0-9]{{1,7}});|<U\+([0-9A-F]{{4,6}})>")


def escape(text: str) -> str:
    parts, position = [], 0
    for span in CODE_SPAN.finditer(text):
        parts += [_IN_PROSE.sub(_entity, text[position : span.start()]), _IN_CODE.sub(_entity, span[0])]
        position = span.end()
    parts.append(_IN_PROSE.sub(_entity, text[position:]))
    return _visible("".join(parts))


def code(text: str) -> str:
    """A path or a symbol as a code span."""
    return f"`{_visible(_IN_CODE.sub(_entity, text).replace('`', '&#96;'))}`"


def unescape(line: str) -> str:
    return _ESCAPE.sub(_character, line)


def _entity(found: re.Match[str]) -> str:
    return _NAMED.get(found[0]) or f"&#{ord(found[0])};"


def _visible(text: str) -> str:
    def spell(found: re.Match[str]) -> str:
        return f"<U+{ord(found[0]):04X}>" if is_hidden(found[0]) else found[0]

    return re.sub(r"[^ -~]", spell, text.replace("\n", _NEWLINE))


def _character(found: re.Match[str]) -> str:
    if found[0] in _SPELT:
        return _SPELT[found[0]]
    point = int(found[1]) if found[1] else int(found[2], 16)
    return chr(point) if point <= 0x10FFFF and not 0xD800 <= point <= 0xDFFF else found[0]
