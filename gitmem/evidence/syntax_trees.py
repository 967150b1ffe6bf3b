"""Outline a file from its syntax tree. Only token text is kept, so layout and quoting style drop out."""

import re
from functools import lru_cache

from ast_grep_py import SgNode, SgRoot

from gitmem.evidence.grammars import DATA_LANGUAGES, Grammar
from gitmem.evidence.outline import (
    Lines,
    Name,
    Outline,
    Statement,
    comment_words,
    name_parts,
    number,
    scalar,
    split_words,
    string,
    word_set,
)

_LAYOUT = frozenset({",", ";", "{", "}", "\\", "---", ""})
_BRACKETS = frozenset("()[]-")
# Formatters add and remove grouping brackets, so they are dropped and every operation gets its own.
_BARE = frozenset({"parenthesized_expression", "import_from_statement", "with_clause", "tuple_pattern"})
_OPERATIONS = word_set(
    """binary_expression binary_operator boolean_operator comparison_operator not_operator unary_operator
    unary_expression pointer_expression conditional_expression ternary_expression await_expression await
    cast_expression as_expression type_cast_expression named_expression"""
)
_ATTRIBUTES = frozenset({"attribute_item", "decorator"})  # Siblings that belong to what follows them.
_TYPES_WITH_BODY = frozenset({"struct_specifier", "class_specifier", "enum_specifier", "union_specifier"})
# Definitions for which the grammar gives no name, and how to find one in their text.
_NAMELESS = word_set(
    """destructor_declaration operator_declaration conversion_operator_declaration indexer_declaration
    deinit_declaration subscript_declaration"""
)
_SPECIAL_NAME = re.compile(r"~\w+|\boperator\b[^(\n]{1,40}|\b(?:this|deinit|subscript)\b")
_NAME_FIELDS = ("name", "declarator", "left", "key", "property", "pattern", "field")
_NAME = re.compile(r"[\w$@.:~?!-]+")
_TYPE_LAYOUT = re.compile(r"[\"',;]|(?<=[:<(])\s*\|")
_LONGEST_NAME = 100  # characters
# A chain of calls is split from this many tokens and calls on.
_CHAIN_TOKENS = 16
_CHAIN_CALLS = 4
_MANY_SIBLINGS = 32


def outline_tree(source: str, grammar: Grammar) -> Outline:
    return _Walker(grammar).read(_parse(source, grammar.language))


def top_level_lines(source: str, grammar: Grammar) -> list[Lines]:
    """Where its top-level statements are, with those that share a line as one. Empty if an error hides that."""
    root, found, is_open = _parse(source, grammar.language), list[Lines](), False
    nodes = root.children()
    for node, line in zip(nodes, _shared_lines(nodes), strict=True):
        first, last = (line, line) if line else _lines(node)
        found.append((found.pop()[0] if found and (is_open or found[-1][1] == first) else first, last))
        is_open = node.kind() in _ATTRIBUTES or (is_open and "comment" in node.kind())
    return [] if any(node.kind() == "ERROR" for node in (root, *nodes)) else found


@lru_cache(maxsize=1)
def _parse(source: str, language: str) -> SgNode:
    return SgRoot(source, language).root()


class _Walker:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.data = grammar.language in DATA_LANGUAGES
        self.python = grammar.language == "python"
        self.outline = Outline("data" if self.data else "code")
        self.nameable = grammar.definitions | grammar.functions
        self.bare_blocks = grammar.blocks - grammar.clauses
        self.bare = _BARE | grammar.lists
        self.special = _BARE.union(_OPERATIONS, *grammar[1:], {"ERROR"})
        self.line: int | None = None  # The one line that the node being read is known to lie on.

    def read(self, root: SgNode) -> Outline:
        self.members(root.children(), None, entries=False)
        self.outline.statements = [link for whole in self.outline.statements for link in _split_chain(whole)]
        self.outline.parsed = not self.outline.broken
        return self.outline.finish()

    def open(self, node: SgNode, parent: Statement | None) -> Statement:
        first, last = (self.line, self.line) if self.line else _lines(node)
        return self.outline.add(parent, first, last)

    def members(self, nodes: list[SgNode], parent: Statement | None, *, entries: bool) -> None:
        """Make a statement of each node."""
        decorated = None  # The statement that a decorator has opened for the definition after it.
        outer_line = self.line
        known_lines = [outer_line] * len(nodes) if outer_line else _shared_lines(nodes)
        for node, line in zip(nodes, known_lines, strict=True):
            self.line = line
            kind = node.kind()
            if not node.is_named():
                self.keyword(node, kind, parent)
            elif self.is_comment(node, kind):
                self.comment(node, decorated or parent)
            elif kind in self.bare_blocks:
                self.members(node.children(), parent, entries=False)
            elif kind in _ATTRIBUTES:
                decorated = decorated or self.open(node, parent)
                self.fill(node, self.open(node, decorated), entries)
            elif kind != "empty_statement":
                self.fill(node, _extended(decorated, node) if decorated else self.open(node, parent), entries)
                decorated = None
        self.line = outer_line

    def fill(self, node: SgNode, statement: Statement, entry: bool) -> None:
        statement.entry = entry
        self.visit(node, statement, opened=True)
        special = _SPECIAL_NAME.search(node.text()) if node.kind() in _NAMELESS else None
        if special:
            statement.member = " ".join(special[0].split())

    def keyword(self, node: SgNode, kind: str, parent: Statement | None) -> None:
        if kind not in _LAYOUT and kind not in _BRACKETS and kind.strip():
            (parent or self.open(node, None)).tokens.append(node.text())

    def is_comment(self, node: SgNode, kind: str) -> bool:
        return "comment" in kind or (self.python and _is_docstring(node, kind))

    def comment(self, node: SgNode, parent: Statement | None) -> None:
        statement = self.open(node, parent)
        statement.comment = True
        statement.tokens = comment_words(node.text())

    def visit(self, node: SgNode, statement: Statement, *, opened: bool = False) -> None:
        """Add a node to a statement. `opened` says that the statement was made for this very node."""
        kind = node.kind()
        if kind not in self.special and "comment" not in kind:
            children = node.children()
            for child in children:
                self.visit(child, statement)
            if not children:
                self.leaf(node.text(), statement)
        elif kind not in self.special:
            self.comment(node, statement)
        elif not node.is_named():
            self.leaf(node.text(), statement)
        elif kind in self.grammar.strings:
            self.string(node, kind, statement)
        elif kind in self.grammar.annotations and statement.tokens[:1] != ["type"]:
            _annotate(statement, node.text())
        else:
            self.construct(node, kind, self.statement_for(node, kind, statement, opened))

    def statement_for(self, node: SgNode, kind: str, statement: Statement, opened: bool) -> Statement:
        """A clause starts a nested statement, and so does a second definition."""
        if kind in self.grammar.clauses and not opened:
            statement = self.open(node, statement)
            statement.entry = kind == "keyword_argument"
        if kind in self.nameable:
            name = self.name(node, kind)
            if name and statement.name and name != statement.name[-len(name) :]:
                statement = self.open(node, statement)
            statement.name = statement.name or name
            if not (statement.name or statement.member):
                statement.member = _member_name(node, kind)
            statement.function |= kind in self.grammar.functions
        return statement

    def construct(self, node: SgNode, kind: str, statement: Statement) -> None:
        children = node.children()
        if kind in self.grammar.blocks:
            self.members(children, statement, entries=False)
            return
        if kind in self.grammar.lists and not _belongs_to_arrow(node, kind):
            statement.tokens += self.brackets_of(kind)
            self.members(children, statement, entries=True)
            return
        self.outline.broken |= kind == "ERROR"
        if kind in self.bare:
            children = [child for child in children if child.kind() not in "()"]
        if kind in _OPERATIONS:
            statement.tokens.append("(")
        # Each call on this path lowers the depth at which a file is read by lines, so keep them few.
        for child in children:
            self.visit(child, statement)
        if not children:
            self.leaf(node.text(), statement)
        if kind in _OPERATIONS:
            statement.tokens.append(")")

    def brackets_of(self, kind: str) -> list[str]:
        if self.data:
            return []  # YAML can write a list with or without them.
        return ["()" if "param" in kind or kind == "tuple" else "[]"]

    def leaf(self, text: str, statement: Statement) -> None:
        if text.isidentifier():
            statement.tokens.append(text)
            return
        if text in _LAYOUT or (self.data and text == "-"):
            return
        if text == "|" and statement.tokens[-1:] in (["="], [":"], ["<"]):
            return  # A union that is spread over lines starts with one.
        if text[0].isdigit():
            statement.tokens.append(number(text))
        elif len(text) < 4 and not text[0].isspace():
            statement.tokens.append(text)
        else:
            statement.tokens += split_words(text)

    def string(self, node: SgNode, kind: str, statement: Statement) -> None:
        text = node.text()
        if kind == "concatenated_string":
            pieces = (child.text() for child in node.children() if "comment" not in child.kind())
            statement.tokens.append('"' + "".join(string(piece)[1:] for piece in pieces))
        elif kind == "block_scalar":
            self.block_scalar(text, _lines(node)[0], statement)
        else:
            statement.tokens.append(scalar(text) if kind == "plain_scalar" else string(text))

    def block_scalar(self, text: str, first_line: int, statement: Statement) -> None:
        """A YAML text of several lines. With `|` it is often a script, so each line is a statement."""
        style, _, content = text.partition("\n")
        if style[0] == ">":
            statement.tokens += split_words(content)
            return
        for line, row in enumerate(content.split("\n"), first_line + 1):
            words = split_words(row)
            if words:
                inner = self.outline.add(statement, line, line)
                inner.tokens = words
                inner.comment = words[0] == "#"

    def name(self, node: SgNode, kind: str) -> Name:
        if kind == "arrow_function" or (kind in _TYPES_WITH_BODY and not node.field("body")):
            return ()
        if kind == "impl_item":
            return _type_name(node.field("type"))
        if kind == "init_declaration":
            return ("init",)
        text = _written_name(node)
        if not (self.data or _NAME.fullmatch(text)) or len(text) > _LONGEST_NAME:
            return ()
        return _type_name(node.field("receiver")) + name_parts(text)


def _lines(node: SgNode) -> tuple[int, int]:
    span = node.range()
    first, end = span.start.line + 1, span.end
    return first, max(first, end.line + 1 if end.column else end.line)


def _shared_lines(siblings: list[SgNode]) -> list[int | None]:
    """For each, the line that it shares with many others, if any.

    Asked where a node is, the parser counts from the start of its line. Asking about each on a long line is quadratic.
    """
    if len(siblings) < _MANY_SIBLINGS:
        return [None] * len(siblings)
    line = siblings[0].range().start.line
    if line == siblings[-1].range().end.line:
        return [line + 1] * len(siblings)
    half = len(siblings) // 2
    return _shared_lines(siblings[:half]) + _shared_lines(siblings[half:])


def _extended(statement: Statement, node: SgNode) -> Statement:
    statement.last = _lines(node)[1]
    return statement


def _annotate(statement: Statement, annotation: str) -> None:
    if statement.tokens[-1:] in ([":"], ["->"]):
        statement.tokens.pop()
    statement.types += split_words(_TYPE_LAYOUT.sub(" ", annotation))


def _member_name(definition: SgNode, kind: str) -> str:
    name = "" if kind == "arrow_function" or kind in _TYPES_WITH_BODY else _written_name(definition)
    unpacks = name.startswith("{") or "," in name
    return name if len(name) <= _LONGEST_NAME and name.isprintable() and not unpacks else ""


def _written_name(definition: SgNode) -> str:
    target = next(filter(None, map(definition.field, _NAME_FIELDS)), None) or _first_identifier(definition)
    while target and target.kind().endswith("declarator"):
        target = target.field("declarator") or next(iter(target.named_children()), None)
    return target.text().strip("\"'") if target else ""


def _split_chain(statement: Statement) -> list[Statement]:
    """Split a builder's long chain of calls, each of which sets something of its own."""
    tokens, depth, cuts = statement.tokens, 0, []
    if len(tokens) < _CHAIN_TOKENS or statement.comment:
        return [statement]
    for at, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if token == "." and depth == 0 and tokens[at + 2 : at + 3] == ["("]:
            cuts.append(at)
    if len(cuts) < _CHAIN_CALLS:
        return [statement]
    links = [Statement(0, statement, statement.first, statement.last) for _ in cuts]
    for link, start, end in zip(links, cuts, [*cuts[1:], None], strict=True):
        link.tokens, link.slot, link.entry = tokens[start:end], 0, True
    statement.tokens = tokens[: cuts[0]]
    return [statement, *links]


def _first_identifier(node: SgNode) -> SgNode | None:
    for child in node.named_children():
        if child.kind() == "variable_declaration":
            return _first_identifier(child)
        if child.kind().endswith("identifier") or child.kind() == "name":
            return child
    return None


def _type_name(node: SgNode | None) -> Name:
    """`Cache` from a Go receiver `(c *Cache[T])` or a Rust `impl` of `&'a store::Cache<T>`."""
    return tuple(re.findall(r"\w+", re.split(r"[<\[]", node.text())[0])[-1:]) if node else ()


def _is_docstring(node: SgNode, kind: str) -> bool:
    if kind == "expression_statement":
        children = node.children()
        return len(children) == 1 and children[0].kind() == "string"
    return kind == "string" and _parent_kind(node) in ("block", "module")


def _belongs_to_arrow(node: SgNode, kind: str) -> bool:
    """`(x) => y` must read as `x => y`, which has no parameter list."""
    if kind != "formal_parameters" or not re.fullmatch(r"\(\s*[\w$]+\s*\)", node.text()):
        return False
    return _parent_kind(node) == "arrow_function"


def _parent_kind(node: SgNode) -> str:
    parent = node.parent()
    return parent.kind() if parent else ""
