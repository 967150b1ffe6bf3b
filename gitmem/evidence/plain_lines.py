"""Outline a file that has no grammar here, from its lines, brackets and indentation."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from functools import cache

from gitmem.evidence.outline import Outline, Statement, name_parts
from gitmem.evidence.tokens import comment_words, string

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


def outline_lines(source: str, filename: str, suffix: str) -> Outline:
    outline = Outline("data")
    source, comments = _lift_comments(source, filename, suffix)
    lines = [row.strip() for row in source.split("\n")]
    sql = suffix == "sql"
    section: Statement | None = None
    indented: list[tuple[int, Statement]] = []
    brackets: list[Statement] = []
    current: Statement | None = None
    line = indent = 0
    unclosed = Counter[int]()  # round brackets, by statement

    def append(statement: Statement, token: str) -> None:
        statement.tokens.append(token)
        unclosed[id(statement)] += (token == "(") - (token == ")")

    def flush_comments(parent: Statement | None) -> None:
        while comments and comments[-1][0] <= line:
            at, text = comments.pop()
            comment = outline.add(parent, at, at + text.count("\n"))
            comment.comment, comment.tokens = True, comment_words(text)

    for token in _TOKEN.findall("\n" + source):
        if token[0] == "\n" or token == "\\\n":
            line += 1
            if token[0] == "\n" and not sql:
                current, indent = None, len(token[1:].expandtabs())
            continue
        if current and token == ")" and unclosed[id(current)] > 0:
            append(current, token)
            continue
        if (token == "," and brackets) or (token == ";" and sql):
            current = None
            continue
        if token in ")]}" and brackets:
            current = brackets.pop()
            append(current, token)
            current.last = line
            continue
        if current is None:
            text = lines[line - 1]
            header = suffix in _SECTIONED and not brackets and _SECTION.match(text)
            while indented and not brackets and (indented[-1][0] >= indent or suffix == "toml"):
                indented.pop()
            parent = brackets[-1] if brackets else indented[-1][1] if indented else section
            parent = None if header else parent
            flush_comments(parent)
            current = outline.add(parent, line, line)
            current.entry = bool(brackets)
            if header:
                section, current.name = current, name_parts(header[1])
            elif not brackets:
                indented.append((indent, current))
                if key := _KEY.match(text):
                    current.name = name_parts(key[1] or key[2])
        if token in "([{" and current is not section and len(brackets) < 20 and _opens(token, current, sql):
            append(current, token)
            brackets.append(current)
            current = None
            continue
        quoted = len(token) > 1 and token[0] in "\"'"
        append(current, string(token) if quoted else token.lower() if sql else token)
        if current.entry and token == "=" and len(current.tokens) == 2:
            current.name = name_parts(current.tokens[0])
        line += token.count("\n")
        current.last = line
    flush_comments(None)
    return outline.finish()


def _opens(bracket: str, statement: Statement, sql: bool) -> bool:
    """Whether a bracket starts a list of entries, and not `$(VARIABLE)` or a length in `varchar(20)`."""
    return statement.tokens[-1:] != ["$"] and not (sql and bracket == "(" and statement.entry)


def _lift_comments(source: str, filename: str, suffix: str) -> tuple[str, list[tuple[int, str]]]:
    """Return the source without comments, its lines still in place, and the comments from last to first."""
    alias = None if suffix == "toml" else _lexer_alias(filename)
    if alias:
        from pygments.lexers import get_lexer_by_name
        from pygments.token import Comment

        spans = [
            (start, start + len(text.rstrip("\n")))
            for start, kind, text in get_lexer_by_name(alias).get_tokens_unprocessed(source + "\n")
            if kind[:1] == Comment
            and kind not in (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
            and source.startswith(text.rstrip("\n"), start)  # Nested lexers can report wrong offsets.
        ]
    else:
        spans = [match.span(1) for match in _COMMENT.finditer(source) if match[1]]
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
        if aliases and any(fnmatchcase(filename, pattern) for pattern in patterns)
    ]
    if filename.endswith(".sql"):
        return "sql"
    # The Docker and Make lexers miss comments inside commands; `#` is all that those files need.
    return (
        matches[0] if len(matches) == 1 and matches[0] not in ("text", "docker", "make", "modula2") else None
    )
