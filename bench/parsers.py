"""Our own parsers, each as a function of one text. fuzz.py and limits.py feed them.

A parser may refuse its text with a GitmemError. Any other exception is a fault.
"""

import json
from contextlib import suppress
from pathlib import Path

from gitmem.collections.archive import mentioned_sources
from gitmem.collections.lab import rows
from gitmem.core.batch import parse_batch
from gitmem.core.secrets import find_secret
from gitmem.evidence.anchor import parse_anchor
from gitmem.evidence.anchoring import make_anchor
from gitmem.evidence.judging import judge
from gitmem.freshness.citations import parse_citation
from gitmem.markdown.note import Note
from gitmem.markdown.own_block import without_own_block
from gitmem.notes import sources
from gitmem.review import agents_file as agents
from gitmem.review import memory_file, pointer
from gitmem.search.terms import terms
from gitmem.setup import jsonc
from gitmem.store.events import InvalidEventError, parse_event
from gitmem.store.fold import fold
from gitmem.store.links import is_repository_path
from gitmem.util import dates, globs
from gitmem.util.documents import to_json
from gitmem.util.errors import GitmemError
from gitmem_hooks import dialects

ROOT = Path(__file__).resolve().parent
CODE = b"TIMEOUT = 30\n\ndef fetch(url):\n    return get(url, timeout=TIMEOUT)\n"
FACT = "`fetch` gives up when TIMEOUT passes 30, and a is never 1"


def link(text):
    assert is_repository_path(parse_citation(text, ROOT, ROOT).path)


def event(text):
    with suppress(InvalidEventError):
        parsed = parse_event(text.encode())
        assert parse_event(parsed.body) == parsed
        fold([parsed])
        for stored in parsed.data.get("links", ()):
            if anchor := parse_anchor(stored.get("anchor")):
                judge(anchor, stored["path"], CODE.replace(b"30", b"60"))


def review_file(text):
    parsed = memory_file.parse(".gitmem/a.txt", text.encode(errors="replace"))
    assert memory_file.is_same(memory_file.parse(parsed.path, memory_file.render(parsed).encode()), parsed)


def agents_file(text):
    without_own_block(text)
    agents._imports("CLAUDE.md", text, "AGENTS.md")
    pointer.pinned_lines(pointer.with_pointer(text, ()))


def line(text):
    assert "\n" not in pointer.line(memory_file.MemoryFile("", text, {}, {"kind": "note"}))


def note(text):
    items = Note("note.md", text.replace("\r", "\n"), find_secret).facts
    assert all(item.text.strip() for item in items)


def export(text):
    sources.fill_from_json(sources.Source("export.json"), text)


def hook(text):
    if parsed := dialects.parse(text.encode()):
        json.loads(dialects.reply(parsed, "A fact"))


def shell_command(text):
    hook(json.dumps({"hook_event_name": "PostToolUse", "cwd": str(ROOT), "tool_input": {"command": text}}))


def table(text):
    json.dumps(to_json(rows.from_text(text)), allow_nan=False)


def settings(text):
    try:
        value = jsonc.parse(text)
    except ValueError:
        return
    if isinstance(value, dict) and "gitmem" not in value:
        added = jsonc.put(text, ("gitmem",), [1])
        assert json.dumps(jsonc.parse(added)) == json.dumps(value | {"gitmem": [1]})
        assert json.dumps(jsonc.parse(jsonc.delete(added, ("gitmem",)))) == json.dumps(value)


def claim(text):
    judge(make_anchor("a.py", CODE, text), "a.py", CODE.replace(b"30", b"60"))


def linked(path):
    def read(text):
        if anchor := make_anchor(path, text.encode(), FACT):
            assert parse_anchor(json.loads(json.dumps(anchor.to_json())))
            judge(anchor, path, text.encode() + b"\nb = 2\n")

    return read


# What reads one memory's text, a query or an argument, and what reads a whole file.
OF_TEXTS = {
    "link": link,
    "query": terms,
    "date": dates.parse_time,
    "glob": lambda text: globs.matches(text[:200], text),
    "sources": mentioned_sources,
    "line": line,
    "claim": claim,
}
OF_FILES = {
    "secrets": find_secret,
    "event": event,
    "review-file": review_file,
    "agents-file": agents_file,
    "note": note,
    "export": export,
    "batch": parse_batch,
    "hook": hook,
    "shell-command": shell_command,
    "table": table,
    "jsonc": settings,
    **{f"linked-{suffix}": linked(f"a.{suffix}") for suffix in ("py", "json", "md", "txt")},
}
PARSERS = OF_TEXTS | OF_FILES


def feed(name, text):
    with suppress(GitmemError):
        PARSERS[name](text)
