"""Shows a memory's text as it was typed, since whoever decides on it must read what an agent gets."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from markupsafe import Markup, escape

from gitmem.util.text import printable

_IN_BACKTICKS = re.compile(r"(?<!`)(`[^`\n]+`)(?!`)")
_WORD = re.compile(r"\s*(?:[\w`]+|\S)")  # with the space before it
_ALIKE = 0.4  # With less in common, marks would cover nearly everything.
_CONTEXT = 30  # words that stay on each side of a difference


def prose(text: str) -> Markup:
    """Every character stays. What stands in backticks is styled as code."""
    return Markup(_IN_BACKTICKS.sub(r"<code>\1</code>", str(escape(printable(text)))))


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
