"""JSON that people bring, with one value swapped for an odd one: it is saved or refused, and never a bug."""

import json
import random
from contextlib import suppress
from pathlib import Path

import pytest

from gitmem.collections.lab import notebook, recording, replies
from gitmem.collections.lab.recording import Design
from gitmem.core.batch import parse_batch
from gitmem.notes.import_planning import plan_import
from gitmem.notes.importing import apply_import
from gitmem.notes.json_export import export_json
from gitmem.util.documents import to_json
from gitmem.util.errors import InputError
from support import workspace

ODD = [
    "null",
    "true",
    "-1",
    "1e999",
    "9" * 400,
    "9" * 5000,
    "[]",
    "[[1]]",
    "{}",
    '""',
    r'"\ud800"',
    r'"a\u0000"',
    '"../a"',
]


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


def damaged(document, most=1000):
    cases = [(*place, odd) for place in places(document) for odd in ODD]
    for parent, key, odd in random.Random(1).sample(cases, min(most, len(cases))):
        kept, parent[key] = parent[key], "<odd>"
        yield json.dumps(document).replace('"<odd>"', odd)
        parent[key] = kept


@pytest.mark.parametrize("tool", ["gitmem", "mnemolith"])
def test_an_export(memories, tmp_path, tool):
    if tool == "gitmem":
        memories.remember_batch(parse_batch('{"text": "TIMEOUT is 30", "files": ["config.py::TIMEOUT"]}'))
        document = json.loads(json.dumps(export_json(workspace(memories))))
        document["memories"] = [
            {key: document["memories"][0][key] for key in ("id", "text", "scope", "events")}
        ]
    else:
        document = json.loads((Path(__file__).parent / "samples/mnemolith.json").read_bytes())
    for number, text in enumerate(damaged(document, 60)):
        (file := tmp_path / f"{number}.json").write_text(text)
        with suppress(InputError):
            apply_import(workspace(memories), plan_import(workspace(memories), [file]))
    assert memories.list(all=True) and not memories.status().skipped


def test_a_batch(memories):
    line = {"text": "A fact", "files": ["config.py"], "tags": ["a"], "session": "s", "time": "2026-03-05"}
    for text in damaged(line):
        try:
            memories.remember_batch(parse_batch(text))
        except InputError as error:
            assert error.message.startswith("Line 1") and "nested" not in error.message
    assert memories.list() and not memories.status().skipped


def test_a_measurement(memories):
    recording.start(workspace(memories), "trial", Design(question="How fast?"))
    for text in damaged({"metric": "latency", "value": 1, "unit": "ms", "hits": 2}):
        try:
            recording.measure(workspace(memories), "trial", table=text)
        except InputError as error:
            assert error.hint
    series = notebook.one(workspace(memories), "trial")
    assert series.measurements and replies.shown(series) and json.dumps(to_json(series), allow_nan=False)
