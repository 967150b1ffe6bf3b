"""A file as a flat list of nested statements: the one shape that every language is reduced to.

Each token has one spelling, whatever formatter wrote it.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Literal, TypeVar, TypeVarTuple

Family = Literal["code", "data", "prose"]
Lines = tuple[int, int]  # The first and the last, counted from 1.
Name = tuple[str, ...]  # `Client.send` is ("Client", "send").

_NAME_SEPARATOR = re.compile(r"::|->|[.#\\]")
_ARGUMENTS = re.compile(r"(?<=\w)[<\[(]\w[\w\s,:*&]*[>\])]")

_WORDS = re.compile(r"""\w+(?:[.-]\w+)*|[<>=!]=|&&|\|\||\S""")
_QUOTED = re.compile(r"""([A-Za-z@$]{0,3})(#*)("{3}|'{3}|["'`])(.*)\3\2""", re.DOTALL)
_TYPED_SCALAR = re.compile(r"[-+]?\d[\d_.]*|true|false|null|yes|no|~", re.IGNORECASE)


def name_parts(name: str) -> Name:
    """Split `Type::method`, `Type#method` or `(*Type).method` as `Type.method` is split."""
    parts = (part.strip("\"'`()*&$@: ") for part in _NAME_SEPARATOR.split(name))
    return tuple(part for part in parts if part and part != "prototype")


def without_arguments(name: str) -> str:
    """`Box<T>::put`, `Box[T].put` and `put(item:)` without what is in the brackets."""
    return _ARGUMENTS.sub("", name)


class Statement:
    """A statement, header, parameter, list entry or sentence, without the statements nested in it."""

    __slots__ = (
        "comment", "digest", "end", "entries", "entry", "first", "function", "index", "keys", "last", "local", "member",
        "name", "parent", "path", "slot", "tokens", "types",
    )  # fmt: skip

    def __init__(self, index: int, parent: "Statement | None", first: int, last: int) -> None:
        self.index = index
        self.end = index + 1  # Statements from `index` up to `end` are this one and those inside it.
        self.parent = parent
        self.slot: int = len(parent.tokens) if parent else 0  # Tells f([a], []) from f([], [a]).
        self.first = first  # Lines, 1-based and inclusive, nested statements included.
        self.last = last
        self.tokens: list[str] = []  # A string is one token: a double quote, then its content.
        self.types: list[str] = []  # Annotations that do not change what the code does.
        self.name: Name = ()  # What it defines.
        self.member = ""  # The same, if that is no plain identifier. See `Outline.members`.
        self.path: Name = ()  # The names of everything around it, then its own.
        self.function = False
        self.local = False  # A step inside a function.
        self.entry = False  # A member of a list, mapping or parameter list.
        self.entries: list[Statement] = []
        self.comment = False
        self.keys: frozenset[str] | None = None  # Kept by `statement_keys`.
        self.digest = ""  # Kept by `statement_digest`.

    def ancestors(self) -> "Iterator[Statement]":
        parent = self.parent
        while parent:
            yield parent
            parent = parent.parent

    @property
    def size(self) -> int:
        return self.end - self.index


class Outline:
    def __init__(self, family: Family) -> None:
        self.family = family
        self.statements: list[Statement] = []
        self.parsed = False  # A grammar read it without errors, so the list of symbols is complete.
        self.broken = False  # A grammar read it and found errors.
        self.answers: dict[object, Any] = {}  # Kept by `per_outline`.

    def add(self, parent: Statement | None, first: int, last: int) -> Statement:
        statement = Statement(len(self.statements), parent, first, last)
        self.statements.append(statement)
        return statement

    def finish(self) -> "Outline":
        for index, statement in enumerate(self.statements):
            statement.index, statement.end = index, index + 1
            statement.path = statement.name
            if statement.parent:
                _adopt(statement.parent, statement)
        for statement in reversed(self.statements):
            parent = statement.parent
            if parent:
                parent.end = max(parent.end, statement.end)
                if not statement.comment:
                    parent.last = max(parent.last, statement.last)
        return self

    def append(self, part: "Outline", lines: list[int]) -> None:
        """Take over a finished outline's statements. `lines` has the line here for each of its lines."""
        offset = len(self.statements)
        for statement in part.statements:
            statement.index += offset
            statement.end += offset
            statement.first = lines[min(statement.first, len(lines)) - 1]
            statement.last = lines[min(statement.last, len(lines)) - 1]
        self.statements += part.statements
        self.broken |= part.broken

    @cached_property
    def symbols(self) -> dict[Name, list[Statement]]:
        """Definitions by full name. Overloads, accessors and reassignments share one."""
        found: dict[Name, list[Statement]] = {}
        for statement in self.statements:
            if statement.name:
                found.setdefault(statement.path, []).append(statement)
        return found

    @cached_property
    def members(self) -> dict[tuple[Name, str], list[Statement]]:
        """Definitions such as `#route` and `operator==`, by the symbol that they are in and their own name.

        Listing them as symbols would change the stored fingerprints of the class around them. So a member is
        stored as a run of that class's statements, with its name beside it.
        """
        found: dict[tuple[Name, str], list[Statement]] = {}
        for statement in self.statements:
            if statement.member and not (statement.name or statement.local):
                found.setdefault((statement.path, statement.member), []).append(statement)
        return found

    def block(self, head: Statement) -> list[Statement]:
        """A statement and those nested in it."""
        return self.statements[head.index : head.end]

    def body(self, path: Name, member: str = "") -> list[Statement]:
        """Every statement of a symbol or of one of its members, or of the file if the path is empty."""
        if not (path or member):
            return self.statements
        heads = self.members.get((path, member), []) if member else self.symbols.get(path, [])
        return [statement for head in heads for statement in self.block(head)]

    def lookup(self, symbol: str) -> list[Name]:
        """The full names that a person may mean: the shortest that end with what they typed."""
        wanted = name_parts(symbol)
        found = self._ending_with(wanted) if wanted else []
        found = [path for path in found if not self.symbols[path][0].local] or found
        shortest = min(map(len, found), default=0)
        return [path for path in found if len(path) == shortest]

    def _ending_with(self, wanted: Name) -> list[Name]:
        found = [path for path in self.symbols if path[-len(wanted) :] == wanted]
        if found or self.family == "code":
            return found  # In code, a slip of case may be another symbol.
        # Headings and keys are typed freely.
        loose = _loosely(wanted)
        return [path for path in self.symbols if _loosely(path[-len(wanted) :]) == loose]


def _adopt(parent: Statement, statement: Statement) -> None:
    statement.path = parent.path + statement.name
    statement.local = (parent.function or parent.local) and not (statement.function and statement.name)
    if statement.entry:
        parent.entries.append(statement)


def _loosely(path: Name) -> str:
    return re.sub(r"[\W_]+", "", "".join(path).casefold())


_Arguments = TypeVarTuple("_Arguments")
_Answer = TypeVar("_Answer")


def per_outline(work: Callable[[Outline, *_Arguments], _Answer]) -> Callable[[Outline, *_Arguments], _Answer]:
    """Keep a function's answers with the outline, so that all the links to one file share them."""

    def answer(outline: Outline, /, *arguments: *_Arguments) -> _Answer:
        key = work, arguments
        if key not in outline.answers:
            outline.answers[key] = work(outline, *arguments)
        found: _Answer = outline.answers[key]
        return found

    return answer


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def split_words(text: str) -> list[str]:
    return _WORDS.findall(text)


def comment_words(text: str) -> list[str]:
    return re.findall(r"\w+(?:[.-]\w+)*", text)


def string(text: str) -> str:
    match = _QUOTED.fullmatch(text)
    if not match:
        return '"' + text
    content = match[4].replace('\\"', '"').replace("\\'", "'")
    if "\n" in content:
        content = " ".join(content.split())
    # A prefix changes the meaning only of escapes and fields, but bytes are never text.
    prefix = match[1].lower().replace("u", "")
    if "f" in prefix or match[3] == "`":
        content = content.replace('"', "'")  # Formatters restyle the quotes of the code in its fields.
    matters = "b" in prefix or ("r" in prefix and "\\" in content)
    return f'"{content}\0{prefix}' if matters else '"' + content


def number(text: str) -> str:
    plain = text.lower().replace("_", "")
    return re.sub(r"(\.\d+?)0+$", r"\1", plain + "0" if plain.endswith(".") else plain)


def scalar(text: str) -> str:
    """An unquoted YAML value: the same as a quoted one, unless the quotes would change its type."""
    return text.lower() if _TYPED_SCALAR.fullmatch(text) else '"' + " ".join(text.split())
