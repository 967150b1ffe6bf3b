"""One note of an exported vault: how a memory is written into it, and read back."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import yaml
from markdown_it import MarkdownIt

from gitmem.core.memory import KINDS
from gitmem.markdown.frontmatter import FrontMatter
from gitmem.notes.plan import Item, Retirement
from gitmem.store.labels import LABELS
from gitmem.store.shapes import MEMORY_ID
from gitmem.util.dates import parse_time
from gitmem.util.errors import InputError
from gitmem.util.text import printable

GENERATOR = "gitmem"
_END_OF_TEXT = "\n\n<!-- links -->\n"
# What Obsidian or a common plug-in would obey: HTML, links, embeds, comments, tags, headings, scripts.
_ACTIVE = re.compile(r"<[^\s=]|\[\[|\]\(|\]:|%%|(?<!\S)#|\$\$|^(---|===)", re.MULTILINE)
_SCRIPT_SPAN = ("=", "$=")
# `key` and `pinned` are left to the store that had them: an import must not replace or outrank a memory.
_READ_APART = ("kind", "tags", "globs", "key", "pinned")
_INLINE = MarkdownIt("zero").enable(["backticks", "escape"])


def render(properties: dict[str, Any], text: str, links: list[str]) -> str:
    text = printable(text)
    fenced = _needs_fence(text)
    if fenced:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        text = f"{fence}text\n{text}\n{fence}"
    shown = {name: value for name, value in {**properties, "fenced": fenced}.items() if value}
    front = yaml.safe_dump({**shown, "generator": GENERATOR}, sort_keys=False, allow_unicode=True, width=1000)
    return f"---\n{front}---\n{text}{_END_OF_TEXT}" + "".join(f"- {link}\n" for link in links)


def read(front: FrontMatter, body: str) -> list[Item]:
    """The memory in a note. The index and the notes that stand for files hold none."""
    if not MEMORY_ID.fullmatch(front.text("id")):
        return []
    text = body.rsplit(_END_OF_TEXT.strip(), 1)[0].strip()
    if front.text("fenced"):
        text = "\n".join(text.split("\n")[1:-1])
    retirement = None if front.text("state") == "active" else Retirement(front.text("reason"))
    kind = front.text("kind").lower()
    item = Item(
        text,
        None,
        kind if kind in KINDS else "note",
        tuple(front.words("tags")),
        front.globs,
        {name: _label(front, name) for name, label in LABELS.items() if name not in _READ_APART},
    )
    with suppress(InputError):
        item = replace(item, time=parse_time(front.text("created")))
    return [replace(item, id=front.text("id"), retirement=retirement)]


def _label(front: FrontMatter, name: str) -> Any:
    if LABELS[name].shape is str:
        return front.text(name)
    # Not split at commas, which a guard may hold.
    value = front.values.get(name)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def _needs_fence(text: str) -> bool:
    # Line by line, since a span that crosses a line may not be one.
    lines = text.split("\n")
    if re.search("```|~~~", text) or any(line.count("`") % 2 for line in lines):
        return True
    tokens = [token for line in lines for token in _INLINE.parseInline(line)[0].children or ()]
    return any(
        token.content.lstrip().startswith(_SCRIPT_SPAN)
        if token.type == "code_inline"
        else _ACTIVE.search(token.content)
        for token in tokens
    )
