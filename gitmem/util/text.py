"""Memory text is data: these functions compare it, shorten it and make it safe to show."""

import hashlib
import re
import unicodedata
from collections.abc import Sized

MOST_LISTED = 10
_NOT_PLAIN = re.compile(r"[^\n\t -~]")
# Letters, with hyphens and apostrophes between them and a sentence's punctuation around them.
_PROSE_WORD = re.compile(r"\(?([^\W\d_]+(?:['\u2019-][^\W\d_]+)*)\)?[.,;:!?]?")
_HIDDEN_CATEGORIES = {"Cc", "Cf", "Cs", "Co", "Zl", "Zp"}
# Letters and marks by category, yet they draw nothing and can carry a hidden message.
_BLANKS = re.compile("[\u034f\u115f\u1160\u3164\uffa0\ufe00-\ufe0d\U000e0000-\U000e0fff]")


def is_hidden(character: str) -> bool:
    """Whether a reader cannot see this character, or a terminal would obey it."""
    return unicodedata.category(character) in _HIDDEN_CATEGORIES or bool(_BLANKS.match(character))


def printable(text: str) -> str:
    """Spell out escapes and invisible characters; keep line ends and tabs."""
    return _NOT_PLAIN.sub(lambda m: f"<U+{ord(m[0]):04X}>" if is_hidden(m[0]) else m[0], text)


def one_line(text: str, width: int | None = None) -> str:
    """Printable text on one line, cut at a word if it is longer than `width`."""
    line = " ".join(printable(text).split())
    if width is None or len(line) <= width:
        return line
    cut = line[: width - 1]
    return (cut.rpartition(" ")[0] if " " in cut[width // 2 :] else cut) + "…"


def title(text: str, width: int = 100) -> str:
    """The first line. One that only leads in, such as "Releasing:", runs on into the rest."""
    first_line = text.partition("\n")[0]
    return one_line(text if first_line.rstrip().endswith(":") else first_line, width)


def text_digest(text: str) -> str:
    """Equal for texts that differ only in case, spacing and a final full stop."""
    return hashlib.sha256(" ".join(_words(text)).lower().encode()).hexdigest()[:24]


def is_same_text(one: str, other: str, *, match_case: bool = False) -> bool:
    """Spacing and a final full stop never count. Case always counts in code: `McpError`, `-R`, `a_b`, `x.py`."""
    if match_case:
        return _words(one) == _words(other)
    return list(map(_lower_if_prose, _words(one))) == list(map(_lower_if_prose, _words(other)))


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).rstrip().removesuffix(".").removesuffix("。").split()


def _lower_if_prose(word: str) -> str:
    found = _PROSE_WORD.fullmatch(word)
    is_prose = found and (word.isupper() or found[1][1:] == found[1][1:].lower())
    return word.lower() if is_prose else word


def counted(number: int, singular: str = "memory", plural: str | None = None) -> str:
    plural = plural or (singular[:-1] + "ies" if singular.endswith("ry") else singular + "s")
    return f"{number:,} {singular if number == 1 else plural}"


def and_more(items: Sized, shown: int | None, tail: str = "") -> list[str]:
    """The line that ends a list which was cut after `shown`; no line if nothing was cut."""
    return [f"… and {len(items) - shown:,} more{tail}"] if shown is not None and len(items) > shown else []
