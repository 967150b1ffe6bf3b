"""Checks and tidies what a caller writes: texts, kinds, tags and short labels."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from gitmem.core.memory import KINDS
from gitmem.store.labels import LABELS
from gitmem.util import dates, limits
from gitmem.util.errors import InputError
from gitmem.util.text import is_hidden

ARCHIVE_KINDS = ("finding", "method", "survey", "resource", "gap", "lead", "rejected")
_KINDS_BY_COLLECTION = {"memories": KINDS, "archive": ARCHIVE_KINDS}
# Searches count these, and show them only on request.
QUIET_KINDS = ("history", "lead", "rejected")


def clean_text(text: str) -> str:
    text = text.replace("\r\n", "\n").removeprefix("\ufeff").strip()
    limits.require_within(
        len(text), limits.TEXT_CHARACTERS, "characters in the text", hint="Save one fact in each memory."
    )
    if all(character.isspace() or is_hidden(character) for character in text):
        raise InputError("The text is empty.", hint='Say the fact in a sentence: "Deploys need the VPN."')
    if text.encode(errors="replace").decode() != text:
        raise InputError("The text is not valid UTF-8.", hint="Convert it to UTF-8 first.")
    return text


def one_of(written: str, options: Collection[str], what: str) -> str:
    """The option that was meant: `Not met` and `not_met` are both `not-met`."""
    word = "-".join(written.lower().replace("_", " ").split())
    if word not in options:
        raise InputError(f"There is no {what} {word[:40]!r}.", hint=f"Use one of {', '.join(options)}.")
    return word


def clean_kind(kind: str, collection: str = "memories") -> str:
    return one_of(kind, _KINDS_BY_COLLECTION.get(collection, KINDS), "kind")


def clean_label(label: str, what: str) -> str:
    label = " ".join(label.split())
    limits.require_within(len(label), limits.LABEL_CHARACTERS, f"characters in a {what}", hint="Shorten it.")
    if not label or any(map(is_hidden, label)):
        raise InputError(
            f"The {what} {label!r} is empty or has invisible characters.", hint="Use a word or two."
        )
    return label


def clean_tags(tags: Iterable[str]) -> list[str]:
    cleaned = list(dict.fromkeys(clean_label(tag.removeprefix("#"), "tag").lower() for tag in as_list(tags)))
    limits.require_within(len(cleaned), limits.TAGS, "tags", hint="Keep the few that you would filter by.")
    return cleaned


def clean_labels(given: Mapping[str, Any], collection: str = "memories") -> dict[str, Any]:
    """The labels among `given`, as an event stores them. None stands for one that is not given."""
    return {name: _clean(name, given[name], collection) for name in LABELS if given.get(name) is not None}


def as_list(items: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None) -> list[str]:
    """Callers often give one string or path where a list is wanted. A blank one stands for none."""
    if isinstance(items, str | os.PathLike):
        items = [items] if os.fspath(items).strip() else []
    return [os.fspath(item) for item in items or ()]


def _clean(name: str, value: Any, collection: str) -> Any:
    if name == "kind":
        return clean_kind(value, collection)
    if name == "tags":
        return clean_tags(value)
    if name == "key":
        return clean_label(value, name)
    if name == "until":
        return dates.parse_time(str(value))[:10] if str(value).strip() else ""
    label = LABELS[name]
    if label.shape == [str]:
        items = dict.fromkeys(
            clean_label(item, f"value of `{name}`") for item in as_list(value) if item.strip()
        )
        limits.require_within(
            len(items), limits.TAGS, f"values of `{name}`", hint="Keep the few that matter."
        )
        return list(items)
    if label.shape is str:
        value = " ".join(value.split())
        limits.require_within(len(value), label.characters, f"characters in `{name}`", hint="Shorten it.")
    return value
