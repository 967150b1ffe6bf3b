"""Edits to JSON with comments that touch only the characters they must.

`delete` is the exact reverse of `put`, so a file looks as it did once our entry is gone.
"""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

# An integer is a position in an array.
Keys = tuple[str | int, ...]

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]+|//[^\r\n]*|/\*.*?\*/)*+(?=[\r\n])", re.DOTALL)
_LINE_BREAK_BEFORE = re.compile(r"\r?\n[ \t]*\Z")
_SCALARS = json.JSONDecoder()


@dataclass
class _Node:
    start: int  # of its key, if it has one
    value_start: int
    end: int = 0
    value: Any = None
    comma: int | None = None
    children: dict[str | int, "_Node"] = field(default_factory=dict)
    order: list["_Node"] = field(default_factory=list)


def parse(text: str) -> Any:
    """Return the document's value. Raises ValueError, naming the line."""
    return _tree(text).value


def only_comments(text: str) -> bool:
    return _skip(text, 0) == len(text)


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a member or append an item. Its parent must exist."""
    parent = _find(_tree(text), keys[:-1])
    old = parent.children.get(keys[-1])
    if old:
        indent = _indent(text, old.start) if _own_line(text, old.start) else None
        return text[: old.value_start] + _render(text, value, indent) + text[old.end :]
    label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
    if parent.order:
        return _put_after(text, parent.order[-1], label, value)
    return _put_first(text, parent, label, value)


def _put_first(text: str, parent: _Node, label: str, value: Any) -> str:
    at = parent.value_start + 1
    if parent is not _tree(text) and not _own_line(text, parent.start):
        return text[:at] + label + _render(text, value, None) + text[at:]
    outer = _indent(text, parent.start)
    inner = outer + _indent_unit(text)
    rest = _REST_OF_LINE.match(text, at)
    at, closing = (rest.end(), "") if rest else (at, _newline(text) + outer)
    return text[:at] + _newline(text) + inner + label + _render(text, value, inner) + closing + text[at:]


def _put_after(text: str, last: _Node, label: str, value: Any) -> str:
    after = last.end if last.comma is None else last.comma + 1
    # A file that uses trailing commas keeps doing so.
    before, behind = (",", "") if last.comma is None else ("", ",")
    if not _own_line(text, last.start):
        return f"{text[:after]}{before} {label}{_render(text, value, None)}{behind}{text[after:]}"
    indent, rest = _indent(text, last.start), _REST_OF_LINE.match(text, after)
    at = rest.end() if rest else after
    added = _newline(text) + indent + label + _render(text, value, indent) + behind
    return text[:after] + before + text[after:at] + added + text[at:]


def _render(text: str, value: Any, indent: str | None) -> str:
    """The value in the style of `text`. Without an indent, on one line."""
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    rendered = json.dumps(value, ensure_ascii=False, indent=_indent_unit(text))
    return rendered.replace("\n", _newline(text) + indent)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_unit(text: str) -> str:
    members = _tree(text).order
    return (_indent(text, members[0].start) if members else "") or "  "


def delete(text: str, keys: Keys) -> str:
    parent = _find(_tree(text), keys[:-1])
    node = parent.children[keys[-1]]
    start = node.start - 1 if text[node.start - 1] == " " else node.start
    end = node.end
    head = text[:start]
    tail = text[end:] if node.comma is None else text[end : node.comma] + text[node.comma + 1 :]
    line_break = _own_line(text, node.start)
    if line_break:
        head = text[: node.start - len(line_break)]
        # What follows on our line must not slide into a comment on the line above.
        if not tail.lstrip(" \t").startswith(("\r", "\n", "//")) and "//" in head[head.rfind("\n") + 1 :]:
            head = text[: node.start]
    if len(parent.order) == 1:
        if len(head) == parent.value_start + 1 and tail.lstrip().startswith(("}", "]")):
            tail = tail.lstrip()
    elif node.comma is None:  # The last one takes the comma before it along.
        comma = head.index(",", parent.order[-2].comma)
        head = head[:comma] + head[comma + 1 :]
    return head + tail


def _own_line(text: str, at: int) -> str:
    """Return the line break and indent before `at`, or nothing if it stands in mid-line."""
    found = _LINE_BREAK_BEFORE.search(text, max(text.rfind("\n", 0, at) - 1, 0), at)
    return found[0] if found else ""


def _indent(text: str, at: int) -> str:
    return _own_line(text, at).lstrip("\r\n")


def _find(node: _Node, keys: Keys) -> _Node:
    for key in keys:
        node = node.children[key]
    return node


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


# ~/.claude.json grows to megabytes, and one edit asks about it many times.
@lru_cache(maxsize=4)
def _tree(text: str) -> _Node:
    start = _skip(text, 0)
    try:
        root = _value(text, start, start)
    except RecursionError:
        raise ValueError("It is nested too deeply") from None
    end = _skip(text, root.end)
    if end != len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def _value(text: str, start: int, at: int) -> _Node:
    node = _Node(start, at)
    closer = {"{": "}", "[": "]"}.get(text[at : at + 1])
    if closer is None:
        node.value, node.end = _SCALARS.raw_decode(text, at)
        return node
    at = _skip(text, at + 1)
    while not text.startswith(closer, at):
        if node.order and node.order[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        key, value_start = _key(text, at) if closer == "}" else (len(node.order), at)
        child = node.children[key] = _value(text, at, value_start)
        node.order.append(child)
        at = _skip(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, _skip(text, at + 1)
    values = {key: child.value for key, child in node.children.items()}
    node.value, node.end = (values if closer == "}" else list(values.values())), at + 1
    return node


def _key(text: str, at: int) -> tuple[str, int]:
    if not text.startswith('"', at):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, at)
    key, end = _SCALARS.raw_decode(text, at)
    colon = _skip(text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip(text, colon + 1)
