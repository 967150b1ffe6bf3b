"""Draws a memory's text: as Markdown, or with the words marked in which it differs from another.

Whoever decides on a text must see all that an agent would read. So no markup that hides words is
honoured: HTML, images, entities, link definitions and tables stay as they were typed.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from gitmem.util.text import printable

_WORD = re.compile(r"\s*(?:[\w`]+|\S)")  # with the space before it
_ALIKE = 0.4  # With less in common, marks would cover nearly everything.
_CONTEXT = 30  # words that stay on each side of a difference
Tokens = Sequence[Token]


class _Renderer(RendererHTML):
    def emphasis(self, tokens: Tokens, at: int, options: Any, env: Any) -> str:
        """In `__init__.py`, underscores are part of a name."""
        markup = tokens[at].markup
        return markup if markup.startswith("_") else self.renderToken(tokens, at, options, env)

    em_open = em_close = strong_open = strong_close = emphasis

    def heading_open(self, tokens: Tokens, at: int, options: Any, env: Any) -> str:
        return "<p><strong>"

    def heading_close(self, tokens: Tokens, at: int, options: Any, env: Any) -> str:
        return "</strong></p>"

    def fence(self, tokens: Tokens, at: int, options: Any, env: Any) -> str:
        return f"<pre><small>{escape(tokens[at].info)}</small>{escape(tokens[at].content)}</pre>"

    def link_open(self, tokens: Tokens, at: int, options: Any, env: Any) -> str:
        address = escape(tokens[at].attrs["href"])
        return f'<a class="link" rel="noreferrer noopener" target="_blank" href="{address}">'

    def link_close(self, tokens: Tokens, at: int, options: Any, env: Any) -> str:
        """The address and the title stand beside the link."""
        opening = next(token for token in reversed(tokens[:at]) if token.type == "link_open")
        return f"</a> <small>({escape(' '.join(map(str, opening.attrs.values())))})</small>"


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://"))


_INLINE_RULES = ["backticks", "emphasis"]
_BLOCK_RULES = ["blockquote", "fence", "heading", "link", "list", "newline"]
_INLINE = _Markdown("zero", renderer_cls=_Renderer).enable(_INLINE_RULES)
_BLOCKS = _Markdown("zero", {"breaks": True}, renderer_cls=_Renderer).enable(_INLINE_RULES + _BLOCK_RULES)


def prose(text: str) -> Markup:
    """For one line, which may stand inside a link."""
    return Markup(_INLINE.renderInline(printable(text)))


@lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    tokens = _BLOCKS.parse(printable(text))
    # The parser drops what is nested too deeply.
    if any(token.level >= _BLOCKS.options["maxNesting"] - 2 for token in tokens):
        return Markup("<pre>{}</pre>").format(printable(text))
    return Markup(_BLOCKS.renderer.render(tokens, _BLOCKS.options, {}))


@lru_cache(maxsize=256)
def differing(text: str, other: str) -> Markup:
    """`text`, with the words marked that `other` lacks. Long stretches that both have are cut."""
    own, theirs = (_WORD.findall(printable(each)) for each in (text, other))
    matcher = SequenceMatcher(None, own, theirs)
    if text == other or matcher.ratio() < _ALIKE:
        return escape(printable(text))
    parts = []
    for change, start, end, _, _ in matcher.get_opcodes():
        words = "".join(own[start:end])
        if change == "equal":
            parts.append(escape(_shortened(own[start:end])))
        elif words:
            parts.append(
                Markup("{}<mark>{}</mark>").format(words.removesuffix(words.lstrip()), words.lstrip())
            )
    return Markup("").join(parts)


def _shortened(shared: list[str]) -> str:
    is_long = len(shared) > 3 * _CONTEXT
    return "".join([*shared[:_CONTEXT], " […]", *shared[-_CONTEXT:]] if is_long else shared)
