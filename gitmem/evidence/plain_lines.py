"""Outline a file that has no grammar here, from its lines, brackets and indentation."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile

from gitmem.evidence.outline import Name, Outline, Statement, comment_words, name_parts, string

_TOKEN = re.compile(
    r"""\"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"(?:\\.|[^"\\\n])*"|(?<!\w)'[^'\n]*'"""
    r"""|\\\n|\n[ \t]*|(?<![^\s=])--?\w+(?:[.-]\w+)*|\w+(?:[./@-]\w+)*|[<>=!:?+]=|&&|\|\||\S"""
)
_COMMENT = re.compile(r""""[^"\n]*"|'[^'\n]*'|(?<!\S)((?:#|//(?=\s)).*)""")
_SECTION = re.compile(r"\[\[?([^\]\n]+)\]\]?\s*$")
_SECTIONED = frozenset({"toml", "ini", "cfg", "conf", "service", "editorconfig", "gitconfig", "flake8"})
_KEY = re.compile(
    r"""(?:(?:export|set|ENV|ARG|readonly|override)\s+)?(["']?[\w./%@-]+["']?)\s*(?:[:?+]?=|:(?!//))"""
    r"""|(?:ENV|ARG|FROM\s.*\s(?i:as)|(?i:create\s+(?:\w+\s+){0,3}?(?:table|view|index|function|trigger|type"""
    r"""|procedure)(?:\s+if\s+not\s+exists)?)|def|fn|fun|func|function|sub|class|module|message|service|enum"""
    r"""|type|interface|object|struct|trait|rpc|model)\s+["`]?([\w.]+)"""
)
_COMMENT_OPENERS = {"python": ["#"], "json": ["//", "/*"], "javascript": ["//", "/*", "<!--"]}
_DEEPEST_BRACKETS = 20


def outline_lines(source: str, filename: str, suffix: str) -> Outline:
    source, comments = _lift_comments(source, _comment_spans(source, filename, suffix))
    reader = _Reader(source, comments, suffix)
    for token in _TOKEN.findall("\n" + source):
        reader.read(token)
    reader.add_comments(None)
    return reader.outline.finish()


class _Reader:
    def __init__(self, source: str, comments: list[tuple[int, str]], suffix: str) -> None:
        self.outline = Outline("data")
        self.lines = source.split("\n")
        self.comments = comments
        self.suffix = suffix
        self.sql = suffix == "sql"
        self.line = 0
        self.indent = 0
        self.current: Statement | None = None
        # What a new statement can be nested in, from the outside in.
        self.section: Statement | None = None
        self.indented: list[tuple[int, Statement]] = []
        self.lists: list[Statement] = []
        self.unclosed = Counter[Statement]()  # round brackets

    def read(self, token: str) -> None:
        if token[0] == "\n" or token == "\\\n":
            self.next_line(token)
        elif self.current and token == ")" and self.unclosed[self.current] > 0:
            self.append(self.current, token)
        elif self.ends_statement(token):
            self.current = None
        elif self.lists and token in ")]}":
            self.current = self.lists.pop()
            self.append(self.current, token)
            self.current.last = self.line
        else:
            self.extend(self.current or self.start_statement(), token)

    def next_line(self, token: str) -> None:
        self.line += 1
        if token[0] == "\n" and not self.sql:
            self.current = None
            self.indent = len(token[1:].expandtabs())

    def ends_statement(self, token: str) -> bool:
        return bool(self.lists) if token == "," else token == ";" and self.sql

    def start_statement(self) -> Statement:
        if self.lists:
            entry = self.add(self.lists[-1])
            entry.entry = True
            return entry
        # Indentation means nothing in TOML.
        while self.indented and (self.indented[-1][0] >= self.indent or self.suffix == "toml"):
            self.indented.pop()
        text = self.lines[self.line - 1].strip()
        header = self.suffix in _SECTIONED and _SECTION.match(text)
        if header:
            self.section = self.add(None)
            self.section.name = name_parts(header[1])
            return self.section
        statement = self.add(self.indented[-1][1] if self.indented else self.section)
        statement.name = _key_of(text)
        self.indented.append((self.indent, statement))
        return statement

    def add(self, parent: Statement | None) -> Statement:
        self.add_comments(parent)
        return self.outline.add(parent, self.line, self.line)

    def add_comments(self, parent: Statement | None) -> None:
        while self.comments and self.comments[-1][0] <= self.line:
            line, text = self.comments.pop()
            comment = self.outline.add(parent, line, line + text.count("\n"))
            comment.comment = True
            comment.tokens = comment_words(text)

    def extend(self, statement: Statement, token: str) -> None:
        if token in "([{" and self.opens_list(statement, token):
            self.append(statement, token)
            self.lists.append(statement)
            self.current = None
            return
        if len(token) > 1 and token[0] in "\"'":
            statement.tokens.append(string(token))
        else:
            self.append(statement, token.lower() if self.sql else token)
        if statement.entry and token == "=" and len(statement.tokens) == 2:
            statement.name = name_parts(statement.tokens[0])
        self.line += token.count("\n")
        statement.last = self.line
        self.current = statement

    def opens_list(self, statement: Statement, bracket: str) -> bool:
        """Not in a section's header, in `$(VARIABLE)`, or in a length such as `varchar(20)`."""
        if statement is self.section or len(self.lists) >= _DEEPEST_BRACKETS:
            return False
        return statement.tokens[-1:] != ["$"] and not (self.sql and bracket == "(" and statement.entry)

    def append(self, statement: Statement, token: str) -> None:
        statement.tokens.append(token)
        if token in ("(", ")"):
            self.unclosed[statement] += 1 if token == "(" else -1


def _key_of(line: str) -> Name:
    key = _KEY.match(line)
    return name_parts(key[1] or key[2]) if key else ()


def _comment_spans(source: str, filename: str, suffix: str) -> list[tuple[int, int]]:
    alias = None if suffix == "toml" else _lexer_alias(filename)
    if alias is None:
        return [match.span(1) for match in _COMMENT.finditer(source) if match[1]]
    # Lexing is most of the cost of a minified file, so it ends where the last comment can start.
    last = max(map(source.rfind, _COMMENT_OPENERS[alias])) if alias in _COMMENT_OPENERS else len(source)
    if last < 0:
        return []
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment

    tokens = get_lexer_by_name(alias).get_tokens_unprocessed(source + "\n")
    return [
        (start, start + len(text.rstrip("\n")))
        for start, kind, text in takewhile(lambda token: token[0] <= last, tokens)
        if kind[:1] == Comment
        and kind not in (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
        and source.startswith(text.rstrip("\n"), start)  # Nested lexers can report wrong offsets.
    ]


def _lift_comments(source: str, spans: list[tuple[int, int]]) -> tuple[str, list[tuple[int, str]]]:
    """Return the source without comments, its lines still in place, and the comments from last to first."""
    kept, comments, position, line = [], [], 0, 1
    for start, end in spans:
        if start >= position:
            line += source.count("\n", position, start)
            comments.append((line, source[start:end]))
            breaks = source.count("\n", start, end)
            kept += [source[position:start], "\n" * breaks]
            position, line = end, line + breaks
    return "".join(kept) + source[position:], comments[::-1]


@cache
def _lexer_alias(filename: str) -> str | None:
    """Pygments' own look-up scans every installed package for plug-ins, which is slow and varies by machine."""
    from pygments.lexers import get_all_lexers

    matches = [
        aliases[0]
        for _, aliases, patterns, _ in get_all_lexers(plugins=False)
        if aliases and any(_fits(filename, pattern) for pattern in patterns)
    ]
    if filename.endswith(".sql"):
        return "sql"
    # The Docker and Make lexers miss comments inside commands; `#` is all that those files need.
    return (
        matches[0] if len(matches) == 1 and matches[0] not in ("text", "docker", "make", "modula2") else None
    )


def _fits(filename: str, pattern: str) -> bool:
    """Nearly all of the thousand patterns are plain, and compiling each would take a tenth of a second."""
    ending = pattern.removeprefix("*")
    if any(wildcard in ending for wildcard in "*?["):
        return fnmatchcase(filename, pattern)
    return filename == pattern or (ending != pattern and filename.endswith(ending))
