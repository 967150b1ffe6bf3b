"""The YAML block on top of a note or rule, as the tools that write it really spell it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

from gitmem.util.dates import parse_time
from gitmem.util.errors import InputError

_BLOCK = re.compile(r"\A\s*---[ \t]*\n(?=[ \t]*(?:#.*\n)*(?:[\w\"' -]+:|---))")
_END = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
# A key with its value, which may go on in deeper lines.
_ENTRY = re.compile(r"^( *)([\w-]+):[ \t]+([^\s#].*(?:\n\1[ \t]+\S.*)*)$", re.MULTILINE)
# People write these as plain text, in which `#` starts no comment and `{a,b}` is a glob.
_FREE_TEXT = ("globs", "paths", "applyto", "filematchpattern", "description", "name", "title")
_CLOSING = {"[": "]", '"': '"', "'": "'"}
_BARE_GLOB_ITEM = re.compile(r"^([ \t]*-[ \t]+)(\*.*)$", re.MULTILINE)
_GLOB_KEYS = ("globs", "paths", "applyto", "filematchpattern")
_EVERYTHING = {"*", "**", "**/*"}


@dataclass(frozen=True)
class FrontMatter:
    """Keys are in lower case, and values are text, lists or mappings."""

    values: dict[str, Any] = field(default_factory=dict)

    def text(self, *keys: str) -> str:
        """The first of `keys` that has a text, also where it is nested under `metadata`."""
        nested = self.values.get("metadata")
        values = (nested if isinstance(nested, dict) else {}) | self.values
        found = (values.get(key) for key in keys)
        return next((value.strip() for value in found if value and isinstance(value, str)), "")

    def time(self, *keys: str) -> str | None:
        with suppress(InputError):  # An unclear date is not worth losing the note for.
            return parse_time(self.text(*keys))
        return None

    def words(self, key: str) -> list[str]:
        """A YAML list or comma-separated text. Commas inside braces belong to a glob."""
        value = self.values.get(key) or []
        texts = [entry for entry in (value if isinstance(value, list) else [value]) if isinstance(entry, str)]
        words = (word.strip(" \"'") for text in texts for word in re.findall(r"(?:\{[^{}]*\}|[^,])+", text))
        return [word for word in words if word]

    @property
    def globs(self) -> tuple[str, ...]:
        """The paths that a rule is for. None for a rule that applies everywhere."""
        written = "|".join(glob for key in _GLOB_KEYS for glob in self.words(key))
        # Some write `*.ts|*.tsx`. Inside brackets a bar belongs to the glob.
        globs = tuple(dict.fromkeys(map(str.strip, re.findall(r"(?:\([^()]*\)|[^|])+", written))))
        always = self.text("alwaysapply").lower() == "true" or self.text("inclusion").lower() == "always"
        everywhere = always or _EVERYTHING.intersection(globs)
        return () if everywhere else globs


def separate(note: str) -> tuple[FrontMatter, str]:
    """Return the front matter and the rest, in which empty lines keep the line numbers right."""
    opening = _BLOCK.match(note)
    if not opening:
        return FrontMatter(), note
    closing = _END.search(note, opening.end())
    if not closing:
        raise _broken("it has no closing `---`")
    source = _ENTRY.sub(_as_yaml, note[opening.end() : closing.start()])
    source = _BARE_GLOB_ITEM.sub(lambda m: m[1] + _quoted(m[2]), source)
    try:
        # BaseLoader builds only text, lists and mappings: `no` and `2024-13-01` stay as typed.
        values = yaml.load(source, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" near line {opening[0].count(chr(10)) + mark.line + 1}" if mark else ""
        raise _broken(f"it is not valid YAML{where}") from None
    if not isinstance(values, dict):
        raise _broken("it is not a list of `key: value` lines")
    body = "\n" * note.count("\n", 0, closing.end()) + note[closing.end() :]
    return FrontMatter({key.lower(): value for key, value in values.items()}), body


def _as_yaml(entry: re.Match[str]) -> str:
    """Quote a value that is meant as text but is not YAML, as in `title: Setup: the basics` or `globs: *.ts`."""
    indent, key, value = entry.groups()
    if value[0] in "|>" or _CLOSING.get(value[0], "") not in value[1:]:
        return entry[0]  # It goes on below, or else it is broken.
    if value[0] in _CLOSING or key.lower() not in _FREE_TEXT:
        with suppress(yaml.YAMLError, RecursionError):
            yaml.load(entry[0], yaml.BaseLoader)
            return entry[0]
    if value[0] == "[" and value.rstrip().endswith("]") and key.lower() != "title":
        value = value.rstrip()[1:-1]  # A list of unquoted globs.
    return f"{indent}{key}: {_quoted(value)}"


def _quoted(text: str) -> str:
    return "'" + text.strip().replace("'", "''") + "'"


def _broken(cause: str) -> InputError:
    return InputError(
        f"broken front matter: {cause}", hint="Fix or remove the block between the `---` lines."
    )
