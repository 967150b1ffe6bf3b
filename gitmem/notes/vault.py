"""The Markdown export: an Obsidian vault with a note for each memory and each linked file, and the way back."""

import hashlib
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from gitmem.core.memory import KINDS, Memory
from gitmem.core.scopes import SCOPES, clean_scope
from gitmem.core.views import View, views
from gitmem.core.vocabulary import as_list
from gitmem.core.workspace import Workspace
from gitmem.git import user_files
from gitmem.markdown.frontmatter import FrontMatter
from gitmem.notes.plan import Retirement, SourceItem
from gitmem.store.cache import queries
from gitmem.store.labels import LABELS
from gitmem.store.shapes import MEMORY_ID
from gitmem.util.errors import InputError
from gitmem.util.text import one_line, printable

# Lists what the last export wrote, so that the next one never touches a person's own work.
_MANIFEST = ".gitmem-export.json"
_INDEX = "Memories.md"
_OUR_NOTE = re.compile(rf"(memories|files)/[\w-]+\.md|{_INDEX}")
GENERATOR = "gitmem"
_END_OF_TEXT = "\n\n<!-- links -->\n"
# What Obsidian or a common plug-in would obey: HTML, links, embeds, comments, tags, headings, fences, scripts.
# Code spans are no exception, since where one ends depends on who parses it.
_ACTIVE = re.compile(r"<[^\s=]|\[\[|\]\(|\]:|%%|(?<![^\s`])#|\$\$|^(---|===)|```|~~~|`\s*\$?=", re.MULTILINE)
# `key` and `pinned` are left to the store that had them: an import must not replace or outrank a memory.
_READ_APART = ("kind", "tags", "globs", "key", "pinned")


class Vault(NamedTuple):
    path: Path
    memories: int
    private: int  # how many of them are not the team's
    kept: list[str]  # notes that someone changed, which were left alone


def export_vault(ws: Workspace, folder: Path, *, scope: str | None = None) -> Vault:
    """Write a vault, or bring one up to date."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a vault is a folder.", hint="Name a folder with -o.")
    scopes = as_list(clean_scope(scope)) or SCOPES
    exported = views(ws, queries.select(ws.cache, scopes=scopes, retired=True))
    notes = {name: text.encode(errors="replace") for name, text in _notes(exported).items()}
    before = _manifest(folder)
    after, kept = {}, []
    for name in sorted({*notes, *before}):
        path = folder / name
        content = path.read_bytes() if path.exists() else None
        if content is not None and content != notes.get(name) and _hash(content) != before.get(name):
            kept.append(name)
        elif name in notes:
            if content != notes[name]:
                user_files.write(path, notes[name])
            after[name] = _hash(notes[name])
        else:
            path.unlink(missing_ok=True)
    user_files.write(folder / _MANIFEST, json.dumps(after, indent=0))
    return Vault(folder, len(exported), sum(view.scope != "team" for view in exported), kept)


def _notes(exported: list[View]) -> dict[str, str]:
    memories = [view.memory for view in exported]
    links = {memory.id: _wikilink(_name(memory), memory.title) for memory in memories}
    related = _relations(exported, links)
    by_file: dict[str, list[str]] = defaultdict(list)
    notes = {}
    for memory in memories:
        for path in memory.paths_now:
            related[memory.id].append(f"Rests on {_wikilink(_file_note(path), path)}")
            by_file[path].append(links[memory.id])
        notes[f"memories/{_name(memory)}.md"] = _memory_note(memory, related[memory.id])
    for path, resting in by_file.items():
        notes[f"files/{_file_note(path)}.md"] = render(
            {"path": one_line(path)}, f"Memories about `{path}`", resting
        )
    memories.sort(key=lambda memory: (memory.state != "active", memory.kind))
    index = [f"{m.kind if m.state == 'active' else m.state}: {links[m.id]}" for m in memories]
    return notes | {_INDEX: render({}, "Every memory, by kind.", index)}


def _relations(exported: list[View], links: dict[str, str]) -> dict[str, list[str]]:
    """For each memory, the lines that lead to others."""
    related: dict[str, list[str]] = defaultdict(list)
    for view in exported:
        id, successor = view.memory.id, view.memory.successor
        if successor in links:
            related[id].append(f"Replaced by {links[successor]}")
            related[successor].append(f"Replaces {links[id]}")
        edges = (edge for edge in view.record.edges if edge[1] in links)
        related[id] += [f"{relation.replace('-', ' ').capitalize()} {links[to]}" for relation, to in edges]
    return related


def _name(memory: Memory) -> str:
    first_line = one_line(memory.text.partition("\n")[0], 100)
    return f"{_slug(first_line)}-{memory.short_id}"


def _memory_note(memory: Memory, links: list[str]) -> str:
    properties = {
        "id": memory.id,
        **{name: _property(getattr(memory, name)) for name in LABELS},
        "tags": [one_line(tag).replace(" ", "-") for tag in memory.tags],
        "scope": memory.scope,
        "state": memory.state,
        "freshness": memory.freshness,
        "reason": one_line(memory.reason or ""),
        "files": [one_line(str(link)) for link in memory.links],
        "author": one_line(memory.author),
        "created": memory.created[:19] + "Z",
        "updated": memory.updated[:19] + "Z",
        "details": memory.details,
    }
    return render(properties, memory.text, links)


def _property(label: str | tuple[str, ...] | bool | None) -> object:
    if isinstance(label, tuple):
        return [one_line(item) for item in label]
    return one_line(label) if isinstance(label, str) else label


def _file_note(path: str) -> str:
    return f"{_slug(path[-50:])}-{_hash(path.encode(errors='replace'))[:6]}"


def _slug(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))[:50].strip("-") or "memory"


def _wikilink(name: str, label: str) -> str:
    plain = " ".join(re.sub(r"[][|<>`*#^%$\\]", " ", one_line(label)).split())
    return f"[[{name}|{plain}]]" if plain else f"[[{name}]]"


def _manifest(folder: Path) -> dict[str, str]:
    try:
        listed = json.loads((folder / _MANIFEST).read_bytes())
        return {name: digest for name, digest in listed.items() if _OUR_NOTE.fullmatch(name)}
    except (OSError, ValueError, AttributeError):
        return {}


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def render(properties: dict[str, Any], text: str, links: list[str]) -> str:
    text = printable(text)
    fenced = bool(_ACTIVE.search(text))
    if fenced:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        text = f"{fence}text\n{text}\n{fence}"
    shown = {name: value for name, value in {**properties, "fenced": fenced}.items() if value}
    front = yaml.safe_dump({**shown, "generator": GENERATOR}, sort_keys=False, allow_unicode=True, width=1000)
    return f"---\n{front}---\n{text}{_END_OF_TEXT}" + "".join(f"- {link}\n" for link in links)


def read(front: FrontMatter, body: str) -> list[SourceItem]:
    """The memory in a note. The index and the notes that stand for files hold none."""
    if not MEMORY_ID.fullmatch(front.text("id")):
        return []
    text = body.rsplit(_END_OF_TEXT.strip(), 1)[0].strip()
    if front.text("fenced"):
        text = "\n".join(text.split("\n")[1:-1])
    retirement = None if front.text("state") == "active" else Retirement(front.text("reason"))
    kind = front.text("kind").lower()
    return [
        SourceItem(
            text,
            kind=kind if kind in KINDS else "note",
            tags=tuple(front.words("tags")),
            globs=front.globs,
            labels={name: _label(front, name) for name in LABELS if name not in _READ_APART},
            time=front.time("created"),
            id=front.text("id"),
            retirement=retirement,
        )
    ]


def _label(front: FrontMatter, name: str) -> Any:
    if LABELS[name].shape is str:
        return front.text(name)
    # Not split at commas, which a guard may hold.
    value = front.values.get(name)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
