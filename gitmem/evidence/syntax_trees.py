"""Outline a file from its syntax tree. Only token text is kept, so layout and quoting style drop out."""

import re

from ast_grep_py import SgNode, SgRoot

from gitmem.evidence.grammars import DATA_LANGUAGES, Grammar
from gitmem.evidence.outline import Outline, Statement, name_parts
from gitmem.evidence.tokens import comment_words, number, scalar, split_words, string, word_set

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
_NAME_FIELDS = ("name", "declarator", "left", "key", "property", "pattern", "field")
_NAME = re.compile(r"[\w$@.:~?!-]+")


def outline_tree(source: str, grammar: Grammar) -> Outline:
    return _Walker(grammar).read(SgRoot(source, grammar.language).root())


class _Walker:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.data = grammar.language in DATA_LANGUAGES
        self.python = grammar.language == "python"
        self.outline = Outline("data" if self.data else "code")
        self.nameable = grammar.definitions | grammar.functions
        self.special = _BARE.union(_OPERATIONS, *grammar[1:], {"ERROR"})

    def read(self, root: SgNode) -> Outline:
        self.members(root.children(), None, entries=False)
        self.outline.statements = [link for whole in self.outline.statements for link in _links(whole)]
        self.outline.parsed = not self.outline.broken
        return self.outline.finish()

    def open(self, node: SgNode, parent: Statement | None) -> Statement:
        span = node.range()
        start, end = span.start.line + 1, span.end
        return self.outline.add(parent, start, max(start, end.line + (end.column > 0)))

    def members(self, nodes: list[SgNode], parent: Statement | None, *, entries: bool) -> None:
        carried = None
        for node in nodes:
            kind = node.kind()
            if not node.is_named():
                if kind not in _LAYOUT and kind not in _BRACKETS and kind.strip():
                    (parent or self.open(node, None)).tokens.append(node.text())
            elif "comment" in kind or (self.python and _is_docstring(node, kind)):
                self.comment(node, carried or parent)
            elif kind in self.grammar.blocks and kind not in self.grammar.clauses:
                self.members(node.children(), parent, entries=False)
            elif kind != "empty_statement":
                statement = self.open(node, carried if carried and kind in _ATTRIBUTES else parent)
                if carried and kind not in _ATTRIBUTES:
                    carried.last = self.outline.statements.pop().last
                    statement, carried = carried, None
                elif kind in _ATTRIBUTES and not carried:
                    carried, statement = statement, self.open(node, statement)
                statement.entry = entries
                self.visit(node, kind, statement, opened=True)

    def comment(self, node: SgNode, parent: Statement | None) -> None:
        statement = self.open(node, parent)
        statement.comment = True
        statement.tokens = comment_words(node.text())

    def visit(self, node: SgNode, kind: str, statement: Statement, *, opened: bool = False) -> None:
        children = node.children()
        if kind not in self.special:
            if "comment" in kind:
                self.comment(node, statement)
            elif children:
                for child in children:
                    self.visit(child, child.kind(), statement)
            else:
                self.leaf(node.text(), statement)
            return
        grammar = self.grammar
        if not node.is_named():
            self.leaf(node.text(), statement)
            return
        if kind in grammar.strings:
            self.string(node, kind, statement)
            return
        if kind in grammar.annotations and statement.tokens[:1] != ["type"]:
            if statement.tokens[-1:] in ([":"], ["->"]):
                statement.tokens.pop()
            statement.types += split_words(re.sub(r"[\"',;]|(?<=[:<(])\s*\|", " ", node.text()))
            return
        if kind in grammar.clauses and not opened:
            statement = self.open(node, statement)
            statement.entry = kind == "keyword_argument"
        if kind in self.nameable:
            statement = self.define(node, kind, statement)
        if kind in grammar.blocks:
            self.members(children, statement, entries=False)
        elif kind in grammar.lists and not _belongs_to_arrow(node, kind):
            if not self.data:
                statement.tokens.append("()" if "param" in kind or kind == "tuple" else "[]")
            self.members(children, statement, entries=True)
        elif kind == "ERROR":
            self.outline.broken = True
            self.rest(node, children, statement)
        elif kind in _OPERATIONS:
            statement.tokens.append("(")
            self.rest(node, children, statement)
            statement.tokens.append(")")
        elif kind in _BARE or kind in grammar.lists:
            self.rest(node, [child for child in children if child.kind() not in "()"], statement)
        else:
            self.rest(node, children, statement)

    def rest(self, node: SgNode, children: list[SgNode], statement: Statement) -> None:
        for child in children:
            self.visit(child, child.kind(), statement)
        if not children:
            self.leaf(node.text(), statement)

    def leaf(self, text: str, statement: Statement) -> None:
        if text in _LAYOUT or (self.data and text == "-"):
            return
        if text == "|" and statement.tokens[-1:] in (["="], [":"], ["<"]):
            return  # A union that is spread over lines starts with one.
        if text[0].isdigit():
            statement.tokens.append(number(text))
        elif text.isidentifier() or (len(text) < 4 and not text[0].isspace()):
            statement.tokens.append(text)
        else:
            statement.tokens += split_words(text)

    def string(self, node: SgNode, kind: str, statement: Statement) -> None:
        text = node.text()
        if kind == "concatenated_string":
            pieces = (child.text() for child in node.children() if "comment" not in child.kind())
            statement.tokens.append('"' + "".join(string(piece)[1:] for piece in pieces))
        elif kind == "block_scalar" and text[0] == ">":
            statement.tokens += split_words(text.partition("\n")[2])  # Its line breaks mean nothing.
        elif kind == "block_scalar":
            start = node.range().start.line + 1
            for line, content in enumerate(text.split("\n")[1:], start + 1):
                if words := split_words(content):
                    inner = self.outline.add(statement, line, line)
                    inner.tokens, inner.comment = words, words[0] == "#"
        else:
            statement.tokens.append(scalar(text) if kind == "plain_scalar" else string(text))

    def define(self, node: SgNode, kind: str, statement: Statement) -> Statement:
        name = self.name(node, kind)
        if name and statement.name and name != statement.name[-len(name) :]:
            statement = self.open(node, statement)
        statement.name = statement.name or name
        statement.function |= kind in self.grammar.functions
        return statement

    def name(self, node: SgNode, kind: str) -> tuple[str, ...]:
        if kind == "arrow_function" or (kind in _TYPES_WITH_BODY and not node.field("body")):
            return ()
        if kind == "impl_item":
            return _type_name(node.field("type"))
        if kind == "init_declaration":
            return ("init",)
        target = next(filter(None, map(node.field, _NAME_FIELDS)), None) or _first_identifier(node)
        while target and target.kind().endswith("declarator"):
            target = target.field("declarator") or next(iter(target.named_children()), None)
        text = target.text().strip("\"'") if target else ""
        if not (self.data or _NAME.fullmatch(text)) or len(text) > 100:
            return ()
        return _type_name(node.field("receiver")) + name_parts(text)


def _links(statement: Statement) -> list[Statement]:
    """Split a builder's long chain of calls, each of which sets something of its own."""
    tokens, depth, cuts = statement.tokens, 0, []
    if len(tokens) < 16 or statement.comment:
        return [statement]
    for at, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if token == "." and depth == 0 and tokens[at + 2 : at + 3] == ["("]:
            cuts.append(at)
    if len(cuts) < 4:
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


def _type_name(node: SgNode | None) -> tuple[str, ...]:
    """`Cache` from a Go receiver `(c *Cache[T])` or a Rust `impl` of `&'a store::Cache<T>`."""
    return tuple(re.findall(r"\w+", re.split(r"[<\[]", node.text())[0])[-1:]) if node else ()


def _is_docstring(node: SgNode, kind: str) -> bool:
    if kind == "expression_statement":
        children = node.children()
        return len(children) == 1 and children[0].kind() == "string"
    return kind == "string" and (parent := node.parent()) is not None and parent.kind() in ("block", "module")


def _belongs_to_arrow(node: SgNode, kind: str) -> bool:
    """`(x) => y` must read as `x => y`, which has no parameter list."""
    return (
        kind == "formal_parameters"
        and re.fullmatch(r"\(\s*[\w$]+\s*\)", node.text()) is not None
        and ((parent := node.parent()) is not None and parent.kind() == "arrow_function")
    )
